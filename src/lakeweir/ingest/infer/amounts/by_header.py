"""The amount that a table's headers point to, where no running balance proves one."""

import re
from itertools import groupby

from lakeweir.ingest.infer import vocabulary as words
from lakeweir.ingest.infer.amounts.directions import directed
from lakeweir.ingest.infer.amounts.formula import Formula, Term, one_way, plus
from lakeweir.ingest.infer.draft import Draft, DraftColumn
from lakeweir.project.values.currencies import named_in


def named_amount(draft: Draft) -> Formula | None:
    """None where there is no telling."""
    money = [c for c in draft.of_type("money") if c.filled and not words.BALANCE.search(c.label)]
    sides, product = _in_and_out(draft), _product(draft)
    wholes = [c for c in money if _is_whole_amount(c) and not (sides and c in sides.money)]
    best = _best(wholes, draft)
    if sides and not (best and _stands_beside(best, sides, draft.decimal_mark)):
        return sides
    if best and not (product and _repeats_a_total(best, product, draft.decimal_mark)):
        return _less_its_fee(best, draft) or Formula((plus(best),), "the amount, by its name")
    if product:
        is_adjusted = draft.named(words.DISCOUNT, "money", "decimal", "integer")
        return None if is_adjusted else _less_its_costs(product, draft)
    unnamed = [
        c for c in money if not (words.PART.search(c.label) or words.FOREIGN.search(c.label))
    ]
    only = wholes or unnamed or money or [c for c in draft.of_type("money") if c.filled]
    if len(only) != 1 or _may_lack_a_part(only[0], draft):
        return None
    return Formula((plus(only[0]),), "the only amount")


def unseen_side(column: DraftColumn, draft: Draft) -> DraftColumn | None:
    """A column beside unsigned amounts, and empty on their rows, may be for the other way."""
    own = column.numbers(draft.decimal_mark)
    numbers = list(filter(None, own))
    if _is_whole_amount(column) or len({amount > 0 for amount in numbers}) != 1:
        return None
    others = (words.LABEL, words.IDENTIFIER, words.FREE_TEXT, words.PART, words.MEASURE)
    for other in draft.beside(column):
        rows = zip(own, other.values, strict=True)
        used = [amount for amount, value in rows if (value or "").strip("0.,")]
        is_idle = not used or (other.is_number and not any(used))
        is_like = other.is_unnamed == column.is_unnamed
        if is_idle and is_like and not any(known.search(other.label) for known in others):
            return other
    return None


def unexplained(draft: Draft) -> list[DraftColumn]:
    """Numbers whose headers say nothing, as in a language that is not known."""
    known = (words.MEASURE, words.CHANGE, words.IDENTIFIER)
    numbers = [] if draft.is_money_given else draft.of_type("decimal", "integer")
    return [column for column in numbers if not any(k.search(column.label) for k in known)]


def _is_whole_amount(column: DraftColumn) -> bool:
    """As opposed to a part of one, or a price."""
    label = column.label
    is_price = words.PRICE.search(label) and not words.TOTAL.search(label)
    is_part = words.PART.search(label) and not {"incl", "including", "inc"} & {*label.split("_")}
    names = (words.AMOUNT, words.TOTAL, words.GROSS, words.NET)
    return any(name.search(label) for name in names) and not (is_price or is_part)


def _best(columns: list[DraftColumn], draft: Draft) -> DraftColumn | None:
    """What moves is net of a fee, and a total where it has other parts, such as VAT."""
    has_parts = draft.named(words.PART, "money") or draft.named(words.PRICE, "money")
    has_total = any(words.TOTAL.search(column.label) for column in columns)
    is_net = draft.named(words.FEE, "money") or not (draft.named(words.VAT, "money") or has_total)

    def rank(column: DraftColumn) -> tuple[object, ...]:
        label = column.label
        return (
            not words.FOREIGN.search(label),
            bool(words.NET.search(label)) == bool(is_net),
            bool(has_parts and words.TOTAL.search(label)),
            bool(has_parts and words.GROSS.search(label)),
            bool(words.BOOKED.search(label) or named_in(label)),
            bool(words.AMOUNT.search(label)),
            "value" not in label,
            len(column.filled),
            "_" not in label,
        )

    top = max(map(rank, columns), default=None)
    equals = [column for column in columns if rank(column) == top]
    return equals[0] if len({tuple(column.values) for column in equals}) == 1 else None


def _less_its_fee(amount: DraftColumn, draft: Draft) -> Formula | None:
    """Where the amount is called gross, or the fee follows it and a balance would show an error."""
    fees = draft.named(words.FEE, "money")
    if len(fees) != 1 or words.NET.search(amount.label):
        return None
    is_checked = fees[0].is_complete and draft.named(words.BALANCE, "money")
    if words.GROSS.search(amount.label) or (is_checked and fees[0] in draft.beside(amount)):
        return Formula((plus(amount), one_way(fees[0], -1, draft.decimal_mark)), "less its fee")
    return None


def _less_its_costs(product: Formula, draft: Draft) -> Formula | None:
    """Only where a column tells a purchase, which they add to, from a sale."""
    fees = [one_way(fee, -1, draft.decimal_mark) for fee in draft.named(words.FEE, "money")]
    is_told = not fees or directed(product, draft).direction
    return Formula((*product.terms, *fees), product.why) if is_told else None


def _side(column: DraftColumn) -> int:
    """1 for money in, -1 for money out, and 0 for any other column."""
    label = column.label.removeprefix("payment_")
    # `Debit in CHF` is no money in, and `Paid in GBP` is.
    sides = (
        bool(words.MONEY_IN.search(each)) - bool(words.MONEY_OUT.search(each))
        for each in (re.sub("_in_[a-z]{3}$", "", label), label)
    )
    return next(filter(None, sides), 0)


def _in_and_out(draft: Draft) -> Formula | None:
    mark, others = draft.decimal_mark, (words.BALANCE, words.MEASURE, words.LABEL)
    usable = [
        column
        for column in draft.columns
        if (column.is_number or not column.filled)
        and not any(o.search(column.label) for o in others)
        and (column.type == "money" or not words.IDENTIFIER.search(column.label))
    ]
    pairs = [
        (came, went)
        for came in usable
        for went in usable
        if (_side(came), _side(went)) == (1, -1) and "money" in (came.type, went.type)
    ]
    if not pairs:
        return None

    def rank(pair: tuple[DraftColumn, DraftColumn]) -> tuple[int, ...]:
        came, went = pair
        return (
            -len({*came.label.split("_")} ^ {*went.label.split("_")}),
            -sum(bool(words.FOREIGN.search(column.label)) for column in pair),
            sum(bool(words.NET.search(column.label)) for column in pair),
            len(came.filled) + len(went.filled),
        )

    came, went = max(pairs, key=rank)
    out = one_way(went, -1, mark)
    # A card may write what it is owed as positive, and so its credits as negative.
    is_turned = out.sign < 0 and max(filter(None, came.numbers(mark)), default=0) < 0
    return Formula((Term(-1 if is_turned else 1, (came,)), out), "money in, less out")


def _stands_beside(amount: DraftColumn, sides: Formula, mark: str) -> bool:
    """It has every row's amount, and the two sides do more than give it a sign."""
    own, split = [each or 0 for each in amount.numbers(mark)], sides.values(mark)
    only_signs = list(map(abs, own)) == list(map(abs, split)) and min(own) >= 0
    is_gapped = any(one and not other for one, other in zip(own, split, strict=True))
    are_both_paid = all(map(all, zip(*(c.numbers(mark) for c in sides.money), strict=True)))
    return amount.is_complete and not only_signs and (own == split or is_gapped or are_both_paid)


def _product(draft: Draft) -> Formula | None:
    quantities = [c for c in draft.named(words.QUANTITY, "integer", "decimal") if c.filled]
    prices = [c for c in draft.named(words.PRICE, "money") if not _is_whole_amount(c) and c.filled]
    prices = prices or [
        c for c in draft.named(words.RATE, "decimal", "integer") if c.label == "rate"
    ]
    if len(quantities) != 1 or len(prices) != 1:
        return None
    return Formula((plus(quantities[0], prices[0]),), "quantity times price")


def _repeats_a_total(total: DraftColumn, product: Formula, mark: str) -> bool:
    """As an order's total does that stands on each of its lines."""
    rows = zip(total.numbers(mark), product.values(mark), strict=True)
    runs = ((said, [line for _, line in run]) for said, run in groupby(rows, lambda row: row[0]))
    return any(said and len(lines) > 1 and sum(lines) == said for said, lines in runs)


def _may_lack_a_part(column: DraftColumn, draft: Draft) -> bool:
    """It may be a price beside its quantity, one side of two, or not the amount at all."""
    label, counts = column.label, draft.named(words.QUANTITY, "integer", "decimal")
    if _is_whole_amount(column):
        return False
    if words.PRICE.search(label):
        return bool(counts or unexplained(draft))
    if words.PART.search(label) or words.BALANCE.search(label):
        return bool(unexplained(draft) or draft.named(words.AMOUNT, "text"))
    is_unsigned = all(amount >= 0 for amount in column.numbers(draft.decimal_mark) if amount)
    # Quantities are small, so at least one is below ten.
    others = (c.numbers(draft.decimal_mark) for c in unexplained(draft))
    is_counted = is_unsigned and any(0 < (n or 0) < 10 for numbers in others for n in numbers)
    is_in_doubt = unseen_side(column, draft) or is_counted
    return bool(counts or (is_in_doubt and not words.MONEY.search(label)))
