"""The business rung: one system against another, with a cause for every difference."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from lakeweir.ports import Row
from lakeweir.project.business import BusinessCheck, Tolerance
from lakeweir.project.numbers import exact_sum
from lakeweir.reconcile.calendar import Calendar
from lakeweir.reconcile.decisions import BreakDecision, matched_keys
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.results import QUERY_FAILED, Result, Rung, Verdict
from lakeweir.reconcile.sides import SideSql, sides_of

BREAKS = "ops.reconciliation_breaks"


@dataclass(frozen=True)
class Exposure:
    """The exceptions of one counterparty, currency and day. They add up without their signs."""

    counterparty: str | None
    day: date | None
    exceptions: Decimal
    gross: Decimal
    tolerance: Tolerance

    @property
    def is_over(self) -> bool:
        if self.tolerance.percent is None:
            return self.exceptions > (self.tolerance.amount or 0)
        return self.exceptions * 100 > self.tolerance.percent * self.gross

    def __str__(self) -> str:
        where = " on ".join(str(part) for part in (self.counterparty, self.day) if part)
        if self.tolerance.percent is None:
            return f"{where}: exceptions {self.exceptions:,f}, limit {self.tolerance.amount:,f}"
        share = f"= {self.exceptions * 100 / self.gross:.3f}% of" if self.gross else "against no"
        limit = f"limit {self.tolerance.percent:f}%"
        return f"{where}: exceptions {self.exceptions:,f} {share} gross, {limit}"


def exposures(groups: Iterable[Row], tolerance: Tolerance) -> list[Exposure]:
    """Of one currency's groups: those over the limit first, and then the largest."""
    by_place: dict[tuple[str | None, date | None], list[Row]] = defaultdict(list)
    for group in groups:
        by_place[group["counterparty"], group["business_day"]].append(group)
    found = (
        Exposure(
            *place,
            exceptions=exact_sum(row["size"] for row in rows if row["state"] == "exception"),
            gross=exact_sum(row["gross"] for row in rows),
            tolerance=tolerance,
        )
        for place, rows in by_place.items()
    )
    return sorted(found, key=lambda each: (not each.is_over, -each.exceptions, str(each)))


def by_currency(groups: Iterable[Row]) -> list[tuple[str | None, list[Row]]]:
    split: dict[str | None, list[Row]] = defaultdict(list)
    for group in groups:
        split[group["currency"]].append(group)
    return sorted(split.items(), key=lambda pair: pair[0] or "")


def judge(name: str, currency: str | None, groups: list[Row], tolerance: Tolerance) -> Result:
    figures = exact_sum(g["ours"] for g in groups), exact_sum(g["theirs"] for g in groups)
    result = Result.of(Rung.BUSINESS, name, figures, currency)
    breaks = [group for group in groups if group["state"] != "agreed"]
    if not breaks:
        return result
    weighed = [group for group in breaks if group["state"] == "exception"] or breaks
    sizes = {
        g["cause"]: exact_sum(x["size"] for x in weighed if x["cause"] == g["cause"])
        for g in weighed
    }
    cause = min(sizes, key=lambda each: (-sizes[each], each))
    detail = f"{sum(group['items'] for group in breaks):,} differences, each with a cause"
    explained = result.model_copy(
        update={"status": Verdict.EXPLAINED, "cause": cause, "detail": detail}
    )
    return explained.failing(cause, _worst([e for e in exposures(groups, tolerance) if e.is_over]))


def _worst(over: list[Exposure]) -> list[str]:
    more = f"; and {len(over) - 1:,} more over the limit" if len(over) > 1 else ""
    return [f"{each}{more}" for each in over[:1]]


class Matcher:
    def __init__(
        self,
        gold: Gold,
        calendar: Calendar,
        as_of: datetime,
        missing: Mapping[str, Sequence[date]],
        decisions: Sequence[BreakDecision],
    ) -> None:
        self._gold, self._calendar, self._missing, self._decisions = (
            gold,
            calendar,
            missing,
            decisions,
        )
        self._today = calendar.day_of(as_of)
        self._matched: list[str] = []
        self.deadlines: list[datetime] = []
        """When items that are still in time will no longer be."""

    def check(self, name: str, check: BusinessCheck, stale: Collection[str]) -> Iterator[Result]:
        """A side among the `stale` tables would show breaks that are only a failed build's."""
        queries, sides = self._gold.queries, sides_of(check, self._gold)
        for side in sides:
            if side.table in stale:
                yield Result.not_checked(Rung.BUSINESS, name, f"{side.table} is not up to date")
                return
        in_time = [*self._calendar.days_due_from(self._today, check.due)] if check.due else []
        own = [decision for decision in self._decisions if decision.check == name]
        sql = queries.render(
            "match",
            sides=sides,
            parts=len(check.ours.key),
            causes=check.causes,
            in_time_from=min(in_time, default=None),
            undelivered=[self._undelivered(side, check) for side in sides],
            matches=matched_keys(own, name),
            write_offs=[(d.keys[0], d.write_off) for d in own if d.write_off],
        )
        queries.warehouse.replace_table(f"business.{name}", sql)
        groups = queries.run("business_groups", check=name)
        if any(isinstance(group["ours"], float) for group in groups):
            why = "an amount is a float; keep money in decimals"
            yield Result.not_checked(Rung.BUSINESS, name, why, QUERY_FAILED)
            return
        self._matched.append(name)
        waiting = {group["business_day"] for group in groups if group["state"] == "not_due"}
        self.deadlines += [
            self._calendar.end_of(self._calendar.due_on(d, check.due)) for d in waiting
        ]
        if not groups:
            yield Result.not_checked(Rung.BUSINESS, name, "neither side has any lines")
        for currency, rows in by_currency(groups):
            yield judge(name, currency, rows, check.tolerance)

    def publish_breaks(self) -> None:
        queries = self._gold.queries
        sql = queries.render("breaks", checks=self._matched, today=self._today)
        queries.warehouse.replace_table(BREAKS, sql)
        for table in queries.warehouse.tables():
            if table.startswith("business.") and table.partition(".")[2] not in self._matched:
                queries.warehouse.drop(table)

    def _undelivered(self, side: SideSql, check: BusinessCheck) -> list[date]:
        """The days whose items could have been in a delivery that this side is missing."""
        due = None if side.is_ours else check.due
        missing = (day for entity in side.entities for day in self._missing.get(entity, ()))
        return sorted({day for gap in missing for day in self._calendar.days_due_from(gap, due)})
