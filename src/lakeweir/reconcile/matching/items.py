"""Stores a business check's lines summed by item, and updates only the days that changed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import pyarrow as pa

from lakeweir.core.ports import Row
from lakeweir.core.records import digest
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.matching.decisions import BreakDecision, Renamed, counted_once, matched_keys
from lakeweir.reconcile.matching.sides import SideSql, parts_of_key
from lakeweir.reconcile.matching.timing import Timing
from lakeweir.reconcile.memory import ItemsMade
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.totals import Measure, Totals

PERIODS = {"LATER": 1, "FAR": 2}
"""Period codes for lines dated after today (LATER) or implausibly late (FAR). Others have 0."""
_COLUMNS = (
    *("owner", "item_key", "period", "currency", "counterparty"),
    *("business_day", "first_day", "last_day", "our_lines", "their_lines", "empty_lines"),
    *("ours", "theirs", "amount", "gross", "is_matched", "place"),
)
_MOST_SPANS = 32


def items_table(check: str) -> str:
    return f"business.{check}__items"


def decided_table(check: str) -> str:
    return f"business.{check}__decided"


@dataclass(frozen=True)
class Items:
    name: str
    check: BusinessCheck
    sides: Sequence[SideSql]
    decisions: Sequence[BreakDecision]
    gold: Gold
    timing: Timing

    @property
    def queries(self) -> Queries:
        return self.gold.queries

    def state(self, totals: Totals) -> ItemsMade:
        """Return digests of the items' current inputs: the query, the matches and each day."""
        days: dict[str, list[object]] = {}
        for side, rows in zip(self.sides, totals.of(*map(self._by_day, self.sides)), strict=True):
            for row in rows:
                day = row["day"] or ""
                periods = day > str(self.timing.today), day > str(self.timing.horizon)
                days.setdefault(day, [periods]).append((side.is_ours, row))
        undated = {"cut_off": date.min, "horizon": date.min, "spans": (), "matches": None}
        query = self.queries.render("items", **self._context | undated)
        return ItemsMade(
            query=digest(query, [self.queries.tables.get(side.table) for side in self.sides]),
            matches=frozenset(digest(vars(each)) for each in self._renamed),
            days={day: digest(figures) for day, figures in days.items()},
        )

    def update(self, before: ItemsMade | None, now: ItemsMade) -> None:
        warehouse, table = self.queries.warehouse, items_table(self.name)
        if self.decisions:
            warehouse.replace_table(decided_table(self.name), self._decided_rows())
        if table not in self.queries.tables or (spans := _changed_spans(before, now)) is None:
            warehouse.replace_table(table, self.queries.render("items", **self._context, spans=()))
        elif before != now:
            # With no day changed, a new match is all that there is to do.
            context = self._context | {"spans": spans or [(date.max, date.min)]}
            warehouse.execute(self.queries.render("merge_items", **context))

    def decided(self) -> list[Row]:
        """Return the items that decisions name, each with its last day."""
        return self.queries.run("decided_items", **self._context | {"matches": None})

    def _by_day(self, side: SideSql) -> Measure:
        name = f"concat_ws(' ', {side.keyless_name}, {side.place})"
        line = (
            *side.key_parts,
            f"case when {side.is_keyless} then {name} end",
            *(f"cast({side.per} as string)", side.currency, f"({side.amount}) is null"),
        )
        return Measure(
            table=side.table,
            slice=self.gold.slice_of(side.table),
            by={"day": side.business_day},
            sums={"lines": "count(*)", "checksum": self.queries.checksum(line, [side.amount])},
            where=side.where,
        )

    @cached_property
    def goes_by(self) -> dict[tuple[str | None, str], str]:
        """The key under which each matched item is listed, by its counterparty and own key."""
        return {(each.counterparty, each.key): each.goes_by for each in self._renamed}

    @cached_property
    def _renamed(self) -> list[Renamed]:
        return matched_keys(counted_once(self.decisions), self.check)

    def _decided_rows(self) -> pa.Table:
        """Return the decisions as a table: a match has `goes_by`, and a write-off `amount`."""
        rows: list[Row] = [
            {"party": each.counterparty, "item_key": each.key, "goes_by": each.goes_by}
            for each in self._renamed
        ]
        rows += (
            write_off.model_dump()
            | {"currency": write_off.currency or "", "item_key": each.keys[0]}
            | {"party": each.party_in(self.check)}
            for each in self.decisions
            if (write_off := each.write_off)
        )
        parts = [f"part_{at}" for at in range(len(self.check.ours.key))]
        for row in rows:
            row.update(zip(parts, parts_of_key(row["item_key"], len(parts)), strict=True))
        scale = max(-row["amount"].as_tuple().exponent if "amount" in row else 0 for row in rows)
        texts = dict.fromkeys(("party", "item_key", "goes_by", "currency", *parts), pa.string())
        others = {"amount": pa.decimal128(38, max(scale, 0)), "has_empty_amount": pa.bool_()}
        return pa.Table.from_pylist(rows, pa.schema(texts | others))

    @cached_property
    def _context(self) -> dict[str, object]:
        return {
            "check": self.check,
            "sides": self.sides,
            "parts": len(self.check.ours.key),
            "items": items_table(self.name),
            "decided": decided_table(self.name),
            "matches": decided_table(self.name) if self._renamed else None,
            "cut_off": self.timing.today,
            "horizon": self.timing.horizon,
            "columns": _COLUMNS,
            **PERIODS,
        }


def _changed_spans(before: ItemsMade | None, now: ItemsMade) -> list[tuple[date, date]] | None:
    """Return the changed ranges of days, or None if all items must be added up again."""
    if before is None or before.query != now.query or not before.matches <= now.matches:
        return None
    changed = {day for day, _ in before.days.items() ^ now.days.items()}
    try:
        return _spans(list(map(date.fromisoformat, changed)))
    except ValueError:
        return None


def _spans(days: Collection[date]) -> list[tuple[date, date]]:
    """Join consecutive days into ranges. Very many become one range, to keep the query fast."""
    ordinals = {day.toordinal() for day in days}
    starts = sorted(day for day in days if day.toordinal() - 1 not in ordinals)
    ends = sorted(day for day in days if day.toordinal() + 1 not in ordinals)
    return list(zip(starts, ends if len(ends) <= _MOST_SPANS else ends[-1:], strict=False))
