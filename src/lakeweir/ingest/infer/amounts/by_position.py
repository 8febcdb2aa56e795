"""The amount that signs and places point to, where neither headers nor a balance show one."""

from lakeweir.ingest.infer.amounts.by_header import unexplained
from lakeweir.ingest.infer.amounts.formula import Formula, Term, plus
from lakeweir.ingest.infer.draft import Draft, DraftColumn


def placed_amount(draft: Draft) -> Formula | None:
    """None where a person could not tell either."""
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
    """The only two columns of money, if each row fills one."""
    money = [c for c in draft.of_type("money") if any(c.numbers(draft.decimal_mark))]
    rows = zip(*(column.numbers(draft.decimal_mark) for column in money), strict=True)
    return money if len(money) == 2 and not any(map(all, rows)) else []
