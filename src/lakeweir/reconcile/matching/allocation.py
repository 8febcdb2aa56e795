"""Moves money between the items of a check, for lines that pay several of them.

A line that names several keys is first booked under the first. What that item has too much of then
settles the others, in the order in which they are named. A match can also say what is left on each
of its items. Either way the moves add up to zero, so the check's totals stay as they are.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import pyarrow as pa

from lakeweir.core.dialect import BETWEEN_MATCHES
from lakeweir.reconcile.matching.decisions import counted_once
from lakeweir.reconcile.matching.items import Items, items_table
from lakeweir.reconcile.totals import Measure, Totals

_Item = tuple[str, str, str]
"""An item's key, its currency, and its counterparty where the check compares those."""
_ZERO = Decimal(0)


def allocated_table(check: str) -> str:
    return f"business.{check}__allocated"


@dataclass(frozen=True)
class _SharedLine:
    day: str
    items: tuple[_Item, ...]
    difference: Decimal
    """What it adds to ours less theirs."""


def allocate(items: Items, totals: Totals) -> bool:
    """Write the moves to the check's table of allocations, and return whether there are any."""
    lines = sorted(_shared_lines(items, totals), key=lambda line: (line.day, line.items))
    matches = [each for each in counted_once(items.decisions) if each.moves]
    if not lines and not matches:
        return False
    stored = items.queries.run("open_items", items=items_table(items.name))
    before = {
        _item(items, r["item_key"], r["currency"], r["counterparty"]): r["amount"] for r in stored
    }
    moves: dict[_Item, Decimal] = defaultdict(Decimal)
    for line in lines:
        _spread(line, before, moves)
    for match in matches:
        named = [(_item(items, k, match.currency, match.counterparty), by) for k, by in match.moves]
        if all(item in before for item, _ in named):  # Without one of its items, it has lapsed.
            for item, by in named:
                moves[item] += by
    if moves:
        items.queries.warehouse.replace_table(allocated_table(items.name), _as_table(moves))
    return bool(moves)


def _shared_lines(items: Items, totals: Totals) -> Iterator[_SharedLine]:
    for side in (side for side in items.sides if side.named_keys):
        keys = str(side.named_keys)
        measure = Measure(
            table=side.table,
            slice=items.gold.slice_of(side.table),
            by={"keys": keys, "currency": side.currency, "per": side.per, "day": side.business_day},
            sums={"amount": f"sum({side.amount})"},
            where=f"{side.names_several} and ({side.where or 'true'})",
        )
        for row in totals.of(measure)[0]:
            if row["amount"] and (day := row["day"] or "") <= str(items.timing.today):
                named = row["keys"].split(BETWEEN_MATCHES)
                own = dict.fromkeys(_item(items, key, row["currency"], row["per"]) for key in named)
                yield _SharedLine(day, tuple(own), row["amount"] * (1 if side.is_ours else -1))


def _spread(line: _SharedLine, before: dict[_Item, Decimal], moves: dict[_Item, Decimal]) -> None:
    sign, (first, *others) = Decimal(1).copy_sign(line.difference), line.items

    def surplus(item: _Item) -> Decimal:
        return sign * (before.get(item, _ZERO) + moves.get(item, _ZERO))

    spare = min(abs(line.difference), surplus(first))
    for item in others:
        if (part := min(spare, -surplus(item))) > 0:
            moves[first] -= sign * part
            moves[item] += sign * part
            spare -= part


def _item(items: Items, key: str, currency: str | None, counterparty: str | None) -> _Item:
    party = items.check.party(counterparty)
    return items.goes_by.get((party, key), key), currency or "", party or ""


def _as_table(moves: dict[_Item, Decimal]) -> pa.Table:
    """The amounts are text, so that the query can cast them to the type of its own."""
    rows = [(*item, f"{amount:f}") for item, amount in moves.items()]
    return pa.table(list(zip(*rows, strict=True)), ["_key", "_currency", "_party", "_by"])
