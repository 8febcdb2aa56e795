"""Finds the keyless lines that decisions name, after the lines' names have changed.

Such a line is named by its content. That name changes when its table gets another column, and a
decision of format version 1 has only the line's file and row. In both cases the line is found by
its file and row, which is followed to the copy or version that is current today.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal

from lakeweir.core.ports import Row
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.gold import PLACE, Gold
from lakeweir.reconcile.matching.decisions import KEYLESS, BreakDecision
from lakeweir.reconcile.matching.sides import SideSql

_BEFORE_DELIVERY = re.compile(r" row \d+ in ")


def with_current_names(
    decisions: Sequence[BreakDecision], sides: Sequence[SideSql], gold: Gold
) -> list[BreakDecision]:
    named = {(key, d.place_of(key)) for d in decisions for key in d.keys if KEYLESS.match(key)}
    if not named:
        return list(decisions)
    lines = _Lines(named, sides, gold)
    meant: dict[tuple[str, str | None], list[Row]] = {}
    for decision in decisions:
        # Only the first has the line's own amount. A later one may be about what a match left.
        for key, amount in decision.items:
            found = lines.meant_by(key, decision.place_of(key), amount)
            meant.setdefault((key, decision.counterparty), found)
    return [each for decision in decisions for each in _renamed(decision, meant)]


class _Lines:
    """The keyless lines that some (key, place) pairs could refer to."""

    def __init__(
        self, named: Collection[tuple[str, str]], sides: Sequence[SideSql], gold: Gold
    ) -> None:
        self._sides, self._gold = sides, gold
        self._keys, places = sorted({key for key, _ in named}), {place for _, place in named}
        self._moves: dict[str, set[str]] = defaultdict(set)
        self._found = self._query(places)
        known = {line["item_key"] for line in self._found}
        self._follow({place for key, place in named if key not in known})
        if self._moves:
            self._found = self._query(places.union(*self._moves.values()))

    def meant_by(self, key: str, place: str, amount: Decimal | None) -> list[Row]:
        """Return the lines that an outdated key now refers to. Empty if it is current or gone."""
        if not KEYLESS.match(key) or any(line["item_key"] == key for line in self._found):
            return []
        owner, places = key.split()[0], {place, *self._moves[place]}
        lines = [
            line
            for line in self._found
            # Format version 1 named a line of a table without lineage by its day and amount.
            if line["item_key"].startswith(f"{key} " if line["place"] is None else owner)
            and line["place"] in (None, *places)
        ]
        # Two tables can have a line at one place. The amount tells whether one was meant, or both.
        if amount in (None, exact_sum(line["amount"] for line in lines)):
            return lines
        return [line for line in lines if line["amount"] == amount][:1]

    def _query(self, places: Collection[str]) -> list[Row]:
        context = {"sides": self._sides, "prefixes": self._keys, "places": sorted(places)}
        return self._gold.queries.run("keyless_lines", **context)

    def _follow(self, places: Collection[str]) -> None:
        queries = self._gold.queries
        deliveries = {id_ for place in places for id_ in _BEFORE_DELIVERY.split(place)[1:]}
        # A model that lists no `upstream` may be built from any entity.
        behind = {name for side in self._sides for name in side.entities or self._gold.entities}
        entities = {
            name: self._gold.entities[name]
            for name in sorted(behind)
            if {f"silver.{name}", f"set_aside.{name}"} <= queries.tables.keys()
        }
        if deliveries and entities:
            for row in queries.run(
                "moved_rows",
                entities=entities,
                place=PLACE,
                places=sorted(places),
                among_deliveries=queries.among_deliveries(deliveries),
            ):
                self._moves[row["was"]].add(row["is_now"])


def _renamed(
    decision: BreakDecision, meant: Mapping[tuple[str, str | None], list[Row]]
) -> Iterator[BreakDecision]:
    items: list[tuple[str, Decimal | None]] = []
    for key, amount in decision.items:
        lines = meant[key, decision.counterparty]
        if len(lines) > 1 and amount in (None, exact_sum(line["amount"] for line in lines)):
            items += [(line["item_key"], line["amount"]) for line in lines]
        else:
            items.append((lines[0]["item_key"] if lines else key, amount))
    if write_off := decision.write_off:
        for key, amount in items:
            yield decision.changed(keys=(key,), write_off=write_off.changed(amount=amount))
    else:
        keys, amounts = zip(*items, strict=True)
        yield decision.changed(keys=keys, amounts=() if None in amounts else amounts)
