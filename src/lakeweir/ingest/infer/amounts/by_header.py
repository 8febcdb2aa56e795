"""Find the amount from a table's headers or, without those, from its columns' signs and places."""

import re
from itertools import groupby

from lakeweir.ingest.infer import vocabulary as words
from lakeweir.ingest.infer.amounts.directions import directed
from lakeweir.ingest.infer.amounts.formula import Formula, Term, one_way, plus
from lakeweir.ingest.infer.draft import Draft, DraftColumn
from lakeweir.project.values.currencies import named_in


def named_amount(draft: Draft) -> Formula | None:
    money = [c for c in draft.of_type("money") if c.filled and not c.label_has(words.BALANCE)]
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
    unnamed = [c for c in money if not c.label_has(words.PART, words.FOREIGN)]
    only = wholes or unnamed or money or [c for c in draft.of_type("money") if c.filled]
    if len(only) != 1 or _may_lack_a_part(only[0], draft):
        return None
    return Formula((plus(only[0]),), "the only amount")


def placed_amount(draft: Draft) -> Formula | None:
    """Guess the amount formula from signs and positions, when the money columns have no headers."""
    money, mark = [c for c in draft.of_type("money") if c.filled], draft.decimal_mark
    if not money or unexplained(draft) or not all(column.is_unnamed for column in money):
        return None
    signs = [{amount > 0 for amount in column.numbers(mark) if amount} for column in money]
    if len(money) == 1:
        idle = [c for c in draft.beside(money[0]) if c.is_unnamed and not c.filled]
        if len(idle) != 1 or len(signs[0]) != 1:
            return None
        other = Term(-1 if True in signs[0] else 1, (idle[0],), is_absolute=True)
        why = f"{idle[0].name} is for money that goes the other way"
        return Formula((plus(money[0]), other), why, is_either=True)
    if signs not in ([{False}, {True}], [{True}, {False}]):
        return None
    if either_of_two(draft):
        return Formula(tuple(map(plus, money)), "each row fills one, with its sign", is_either=True)
    first, last = (column.numbers(mark) for column in money)
    is_one_payment = len(first) == 1 and 0 < -(first[0] or 0) < (last[0] or 0)
    return Formula((plus(money[0]),), "a payment, before its balance") if is_one_payment else None


def either_of_two(draft: Draft) -> list[DraftColumn]:
    """Return the table's two money columns if no row fills both, as with paid in and paid out."""
    money = [c for c in draft.of_type("money") if any(c.numbers(draft.decimal_mark))]
    rows = zip(*(column.numbers(draft.decimal_mark) for column in money), strict=True)
    return money if len(money) == 2 and not any(map(all, rows)) else []


def unseen_side(column: DraftColumn, draft: Draft) -> DraftColumn | None:
    """Find an unused neighbour of a one-signed amount column, which may be its debit or credit."""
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
        if is_idle and is_like and not other.label_has(*others):
            return other
    return None


def unexplained(draft: Draft) -> list[DraftColumn]:
    """Return the numeric columns whose headers are not recognised, as in an unknown language."""
    numbers = [] if draft.is_money_given else draft.of_type("decimal", "integer")
    return [c for c in numbers if not c.label_has(words.MEASURE, words.CHANGE, words.IDENTIFIER)]


def _is_whole_amount(column: DraftColumn) -> bool:
    """Whether a header names a row's full amount, and not a fee, a tax or a unit price."""
    is_price = column.label_has(words.PRICE) and not column.label_has(words.TOTAL)
    includes = {"incl", "including", "inc"}.intersection(column.label.split("_"))
    is_part = column.label_has(words.PART) and not includes
    is_named = column.label_has(words.AMOUNT, words.TOTAL, words.GROSS, words.NET)
    return is_named and not (is_price or is_part)


def _best(columns: list[DraftColumn], draft: Draft) -> DraftColumn | None:
    """Pick the main amount column: the net if there is a fee, the total if there is VAT."""
    has_parts = draft.named(words.PART, "money") or draft.named(words.PRICE, "money")
    has_total = any(column.label_has(words.TOTAL) for column in columns)
    is_net = draft.named(words.FEE, "money") or not (draft.named(words.VAT, "money") or has_total)

    def rank(column: DraftColumn) -> tuple[object, ...]:
        return (
            not column.label_has(words.FOREIGN),
            column.label_has(words.NET) == bool(is_net),
            bool(has_parts and column.label_has(words.TOTAL)),
            bool(has_parts and column.label_has(words.GROSS)),
            bool(column.label_has(words.BOOKED) or named_in(column.label)),
            column.label_has(words.AMOUNT),
            "value" not in column.label,
            len(column.filled),
            "_" not in column.label,
        )

    top = max(map(rank, columns), default=None)
    equals = [column for column in columns if rank(column) == top]
    return equals[0] if len({tuple(column.values) for column in equals}) == 1 else None


def _less_its_fee(amount: DraftColumn, draft: Draft) -> Formula | None:
    """Return amount minus fee, if the amount is gross or a running balance can check the guess."""
    fees = draft.named(words.FEE, "money")
    if len(fees) != 1 or amount.label_has(words.NET):
        return None
    is_checked = fees[0].is_complete and draft.named(words.BALANCE, "money")
    if amount.label_has(words.GROSS) or (is_checked and fees[0] in draft.beside(amount)):
        return Formula((plus(amount), one_way(fees[0], -1, draft.decimal_mark)), "less its fee")
    return None


def _less_its_costs(product: Formula, draft: Draft) -> Formula | None:
    """Return quantity times price minus fees. None if there are fees but no buy/sell column."""
    fees = [one_way(fee, -1, draft.decimal_mark) for fee in draft.named(words.FEE, "money")]
    is_told = not fees or directed(product, draft).direction
    return Formula((*product.terms, *fees), product.why) if is_told else None


def _side(column: DraftColumn) -> int:
    """Return 1 for money in, -1 for money out, and 0 for any other column."""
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
        and not column.label_has(*others)
        and (column.type == "money" or not column.label_has(words.IDENTIFIER))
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
            -sum(column.label_has(words.FOREIGN) for column in pair),
            sum(column.label_has(words.NET) for column in pair),
            len(came.filled) + len(went.filled),
        )

    came, went = max(pairs, key=rank)
    out = one_way(went, -1, mark)
    # A card may write what it is owed as positive, and so its credits as negative.
    is_turned = out.sign < 0 and max(filter(None, came.numbers(mark)), default=0) < 0
    return Formula((Term(-1 if is_turned else 1, (came,)), out), "money in, less out")


def _stands_beside(amount: DraftColumn, sides: Formula, mark: str) -> bool:
    """Whether to prefer a complete amount column over the money-in and money-out columns."""
    own, split = [each or 0 for each in amount.numbers(mark)], sides.values(mark)
    only_signs = list(map(abs, own)) == list(map(abs, split)) and min(own) >= 0
    is_gapped = any(one and not other for one, other in zip(own, split, strict=True))
    are_both_paid = all(map(all, zip(*(c.numbers(mark) for c in sides.money), strict=True)))
    return amount.is_complete and not only_signs and (own == split or is_gapped or are_both_paid)


def _product(draft: Draft) -> Formula | None:
    quantities = [c for c in draft.named(words.QUANTITY, "integer", "decimal") if c.filled]
    prices = [c for c in draft.named(words.PRICE, "money") if not _is_whole_amount(c) and c.filled]
    prices = prices or [c for c in draft.of_type("decimal", "integer") if c.label == "rate"]
    if len(quantities) != 1 or len(prices) != 1:
        return None
    return Formula((plus(quantities[0], prices[0]),), "quantity times price")


def _repeats_a_total(total: DraftColumn, product: Formula, mark: str) -> bool:
    """Tell whether a column is an order's total, repeated on each of its lines."""
    rows = zip(total.numbers(mark), product.values(mark), strict=True)
    runs = ((said, [line for _, line in run]) for said, run in groupby(rows, lambda row: row[0]))
    return any(said and len(lines) > 1 and sum(lines) == said for said, lines in runs)


def _may_lack_a_part(column: DraftColumn, draft: Draft) -> bool:
    """Whether the only money column may not be the full amount: a unit price, or only debits."""
    counts = draft.named(words.QUANTITY, "integer", "decimal")
    if _is_whole_amount(column):
        return False
    if column.label_has(words.PRICE):
        return bool(counts or unexplained(draft))
    if column.label_has(words.PART, words.BALANCE):
        return bool(unexplained(draft) or draft.named(words.AMOUNT, "text"))
    is_unsigned = all(amount >= 0 for amount in column.numbers(draft.decimal_mark) if amount)
    # Quantities are small, so at least one is below ten.
    others = (c.numbers(draft.decimal_mark) for c in unexplained(draft))
    is_counted = is_unsigned and any(0 < (n or 0) < 10 for numbers in others for n in numbers)
    is_in_doubt = unseen_side(column, draft) or is_counted
    return bool(counts or (is_in_doubt and not column.label_has(words.MONEY)))
