"""What a statement has: money in and out in two columns, and a balance that rolls forward."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise, permutations

from lakeweir.project.spellings import number
from lakeweir.propose import vocabulary
from lakeweir.propose.columns import amounts
from lakeweir.propose.draft import Choice, Draft, DraftColumn, Reason, guess
from lakeweir.propose.writing import in_sql

Line = tuple[Decimal, Decimal]
"""An amount, and the balance after it."""
_MOST_PAIRED = 4
_VERBS = ("paid", "money", "amount")


def add_signed_amounts(draft: Draft) -> None:
    money = {tuple(column.name.split("_")): column for column in draft.of_type("money")}
    for words, paid_in in money.items():
        for inward, outward in vocabulary.PAID_IN_AND_OUT:
            paid_out = money.get(tuple(outward if word == inward else word for word in words))
            if paid_out and inward in words and _in_one_currency(paid_in, paid_out):
                stem = [word for word in words[: words.index(inward)] if word not in _VERBS]
                name = draft.free_name("_".join([*stem, "amount"]))
                signed = _signed(name, paid_in, paid_out, draft.decimal_mark)
                _hold_to_its_sign(paid_out, draft.decimal_mark)
                after = max(map(draft.columns.index, (paid_in, paid_out)))
                draft.columns.insert(after + 1, signed)


def add_directed_amount(draft: Draft) -> None:
    """Where amounts have no sign, and another column says which way they went."""
    money = [c for c in draft.of_type("money") if not vocabulary.BALANCE.search(c.name)]
    if not money or min(amounts(money[0], draft.decimal_mark), default=-1) < 0:
        return
    for column in draft.of_type("text"):
        said = tuple(sorted({value.upper() for value in column.filled}))
        for ways in (ways for ways in vocabulary.DIRECTIONS if tuple(sorted(ways)) == said):
            column.options |= {"allowed": list(ways), "required": True}
            _hold_to_its_sign(money[0], draft.decimal_mark)
            draft.columns.append(_directed(money[0], column, ways[1], draft))


def choose_balance(draft: Draft) -> None:
    """Only where the sample bears it out."""
    money = draft.of_type("money")
    per = [c for c in draft.of_type("text") if vocabulary.ACCOUNT.search(c.name) and c.is_complete]
    for balance in (column for column in money if vocabulary.BALANCE.search(column.name)):
        others = [column for column in money if column is not balance]
        others.sort(key=lambda column: "compute" not in column.options)
        fits = {
            amount: _share_rolling(_accounts(amount, balance, per, draft))
            for amount in (*others, *_differences(others, draft))
        }
        if fits and fits[amount := max(fits, key=fits.__getitem__)] > 1 / 2:
            if amount not in others:
                _adopt(amount, draft)
            rule: dict[str, object] = {"column": balance.name, "amount": amount.name}
            rule |= {"per": [column.name for column in per]} if per else {}
            draft.options["balance"] = Choice(rule, Reason("finds a missing line or file"))
            balance.currency = amount.currency
            return


def _differences(money: list[DraftColumn], draft: Draft) -> Iterator[DraftColumn]:
    """A balance may move by an amount less its fee, or in a ledger by debits less credits."""
    read = [column for column in money if "compute" not in column.options][:_MOST_PAIRED]
    for first, second in permutations(read, 2):
        if _in_one_currency(first, second):
            signed = _signed(draft.free_name("net_amount"), first, second, draft.decimal_mark)
            signed.reasons = [guess("what the running balance moves by")]
            yield signed


def _adopt(amount: DraftColumn, draft: Draft) -> None:
    """In the place of a guess that has every sign the other way round."""
    mark = draft.decimal_mark
    turned = [-_amount(value, mark) for value in amount.values]
    for at, column in enumerate(draft.columns):
        if "compute" in column.options and [_amount(v, mark) for v in column.values] == turned:
            amount.name, draft.columns[at] = column.name, amount
            return
    draft.columns.append(amount)


def _hold_to_its_sign(column: DraftColumn, mark: str) -> None:
    """A later file that wrote the other sign would turn money out into money in."""
    found = amounts(column, mark)
    if min(found, default=0) >= 0:
        column.options["min"] = 0
    elif max(found) <= 0:
        column.options["max"] = 0


def _in_one_currency(*columns: DraftColumn) -> bool:
    return len({str(column.currency.value) for column in columns if column.currency}) <= 1


def _signed(name: str, paid_in: DraftColumn, paid_out: DraftColumn, mark: str) -> DraftColumn:
    outgoing = amounts(paid_out, mark)
    is_negative = 2 * sum(amount < 0 for amount in outgoing) > len(outgoing)
    pairs = list(zip(paid_in.values, paid_out.values, strict=True))
    sums = (_amount(a, mark) + _amount(b, mark) * (1 if is_negative else -1) for a, b in pairs)
    values = [f"{amount:f}".replace(".", mark) for amount in sums]
    came, went = in_sql(paid_in.name), in_sql(paid_out.name)
    compute = f"coalesce({came}, 0) {'+' if is_negative else '-'} coalesce({went}, 0)"
    if (None, None) in pairs:  # Such a row may have no currency either, which a zero would need.
        compute = f"case when coalesce({came}, {went}) is not null then {compute} end"
    options = _computed(compute, max(paid_in.scale, paid_out.scale))
    currency = paid_in.currency or paid_out.currency
    return DraftColumn(name, values, "money", options, [guess("money in, less out")], currency)


def _directed(amount: DraftColumn, way: DraftColumn, out: str, draft: Draft) -> DraftColumn:
    compute = "case when {0} = '{1}' then -{2} else {2} end".format(
        in_sql(way.name), out, in_sql(amount.name)
    )
    pairs = zip(amount.values, way.values, strict=True)
    values = [
        f"-{value}" if value and (went or "").upper() == out else value for value, went in pairs
    ]
    options = _computed(compute, amount.scale)
    reasons = [guess(f"negative where {way.name} says that it went out")]
    name = draft.free_name(f"signed_{amount.name}")
    return DraftColumn(name, values, "money", options, reasons, amount.currency)


def _computed(compute: str, scale: int) -> dict[str, object]:
    return {"compute": compute, "scale": scale} if scale > 2 else {"compute": compute}


def _amount(text: str | None, mark: str) -> Decimal:
    return number(text or "", mark) or Decimal(0)


def _accounts(
    amount: DraftColumn, balance: DraftColumn, per: list[DraftColumn], draft: Draft
) -> list[list[Line]]:
    accounts = defaultdict(list)
    mark = draft.decimal_mark
    for moved, left, *account in zip(
        amount.values, balance.values, *(c.values for c in per), strict=True
    ):
        if left:
            accounts[tuple(account)].append((_amount(moved, mark), _amount(left, mark)))
    return list(accounts.values())


def _share_rolling(accounts: list[list[Line]]) -> float:
    """Oldest first or newest first. The sample may itself lack a line."""
    steps = [step for lines in accounts for step in pairwise(lines)]
    forward = sum(before + moved == after for (_, before), (moved, after) in steps)
    backward = sum(before + moved == after for (moved, after), (_, before) in steps)
    return max(forward, backward) / (len(steps) or 1)
