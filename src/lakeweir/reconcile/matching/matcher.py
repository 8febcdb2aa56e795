"""Runs the business checks, and publishes their open breaks."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from lakeweir.core.causes import Cause
from lakeweir.core.ports import QueryError
from lakeweir.core.records import digest
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.matching.allocation import allocate, allocated_table
from lakeweir.reconcile.matching.applied import apply
from lakeweir.reconcile.matching.business import BREAKS, by_currency, groups_of, result_of
from lakeweir.reconcile.matching.decisions import Applied, BreakDecision
from lakeweir.reconcile.matching.items import PERIODS, Items, decided_table, items_table
from lakeweir.reconcile.matching.keyless import with_current_names
from lakeweir.reconcile.matching.sides import SideSql, comparable, side_fault, sides_of
from lakeweir.reconcile.matching.timing import Timing
from lakeweir.reconcile.memory import Kept, Outcome
from lakeweir.reconcile.queries import finest_type, scale_of
from lakeweir.reconcile.results import Result, Rung


class Matcher:
    def __init__(
        self, gold: Gold, timing: Timing, decisions: Sequence[BreakDecision], kept: Kept
    ) -> None:
        self._gold, self._timing, self._decisions, self._kept = gold, timing, decisions, kept
        self._made: dict[str, str] = {}
        """For each check that has a result, a digest of its inputs."""
        self._money_types: list[str] = []
        self.written: set[str] = set()
        self.applied: list[Applied] = []
        """The decisions of the checks run so far, each with whether it applies."""
        self.deadlines: list[datetime] = []
        """The times at which an item's cause will change without new data, as by falling due."""

    def check(self, name: str, check: BusinessCheck, stale: Collection[str]) -> Iterator[Result]:
        """Run one check, unless a side is `stale`: a failed build would show false breaks."""
        queries, sides = self._gold.queries, sides_of(check, self._gold)
        for side in sides:
            if side.table in stale:
                yield Result.not_checked(Rung.BUSINESS, name, f"{side.table} is not up to date")
                return
        try:
            if any(set(side.show) - queries.tables.get(side.table, {}).keys() for side in sides):
                raise QueryError(f"{name} shows a column that its table lacks")
            compared = comparable(sides, self._timing.calendar, self._gold, self._kept.totals)
            outcome = self._outcome(name, check, compared)
        except QueryError as error:
            if fault := side_fault(name, check, sides, queries):
                raise QueryError(fault) from error
            raise
        self.applied += outcome.applied
        self.deadlines += outcome.deadlines
        yield from outcome.results

    def breaks_sql(self, suffix: str = "") -> str:
        """Return the query for the open breaks. Their checks' names lose the `suffix`."""
        checks = {name: name.removesuffix(suffix) for name in self._made}
        money, today = finest_type(self._money_types), self._timing.today
        return self._gold.queries.render("breaks", checks=checks, money_type=money, today=today)

    def publish_breaks(self) -> None:
        queries, kept, today = self._gold.queries, self._kept, self._timing.today
        key = digest(self._made, today)
        if kept.outcome(key) and BREAKS in queries.tables and not self.written:
            return
        queries.warehouse.replace_table(BREAKS, self.breaks_sql())
        own = {table for name in self._made for table in _tables_of(name)}
        for table in queries.tables.keys() | self.written:
            if table.startswith("business.") and table not in own:
                queries.warehouse.drop(table)
        kept.items = {name: kept.items[name] for name in self._made}
        kept.keep(key, Outcome(tables=(), results=()))

    def _outcome(self, name: str, check: BusinessCheck, sides: Sequence[SideSql]) -> Outcome:
        kept, queries, timing = self._kept, self._gold.queries, self._timing
        own = [decision for decision in self._decisions if decision.check == name]
        items = Items(name, check, sides, own, self._gold, timing)
        query = _match_sql(items, money_type=None)
        key = digest(query, check.model_dump(), repr(sides), own, timing.today, timing.horizon)
        outcome = kept.outcome(key) if f"business.{name}" in queries.tables else None
        if outcome is None:
            items = replace(items, decisions=with_current_names(own, sides, self._gold))
            before = kept.items.pop(name, None)
            self.written |= _tables_of(name)
            items.update(before, now := items.state(kept.totals))
            kept.items[name] = now
            outcome = self._make(items)
        if all(result.cause != Cause.QUERY_FAILED for result in outcome.results):
            kept.keep(key, outcome)
            self._made[name] = key
            self._money_types += queries.types_of(sides[0].table, [sides[0].amount])
        return outcome

    def _make(self, items: Items) -> Outcome:
        name, check, queries = items.name, items.check, self._gold.queries
        money = None
        if allocate(items, self._kept.totals):
            (kind,) = queries.types_of(items.sides[0].table, [items.sides[0].amount])
            money = f"decimal(38, {scale_of(kind) or 0})"
        queries.warehouse.replace_table(f"business.{name}", _match_sql(items, money))
        groups, later = groups_of(name, queries)
        if any(isinstance(group["ours"], float) for group in groups):
            why = "an amount is a float; keep money in decimals"
            failed = Result.not_checked(Rung.BUSINESS, name, why, Cause.QUERY_FAILED)
            return Outcome(tables=(), results=(failed,))
        results = [result_of(name, *each, check.tolerance) for each in by_currency(groups)]
        if not results:
            results = [Result.not_checked(Rung.BUSINESS, name, "neither side has any lines")]
        return Outcome(
            tables=[table for side in items.sides for table in side.tables],
            results=results,
            deadlines=self._timing.deadlines(groups, later, check.due),
            applied=apply(items.decisions, items),
        )


def _match_sql(items: Items, money_type: str | None) -> str:
    """Return the query that gives each stored item its cause and state."""
    check, timing = items.check, items.timing
    entities = [side.entities for side in items.sides]
    return items.queries.render(
        "match",
        check=check,
        sides=items.sides,
        parts=len(check.ours.key),
        items=items_table(items.name),
        write_offs=any(each.write_off for each in items.decisions) and decided_table(items.name),
        allocated=money_type and allocated_table(items.name),
        money_type=money_type,
        in_time_from=timing.in_time_from(check.due),
        awaited=timing.reach("awaited", entities, check.due),
        missing=timing.reach("missing", entities, check.due),
        **PERIODS,
    )


def _tables_of(check: str) -> set[str]:
    return {f"business.{check}", items_table(check), decided_table(check), allocated_table(check)}
