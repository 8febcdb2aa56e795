"""Turns a business check's items into a result, by comparing its exceptions with its tolerance."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.core.escaping import MASKED
from lakeweir.core.ports import Row
from lakeweir.project.rules.business import Tolerance
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.queries import Queries, grouped
from lakeweir.reconcile.results import Result, Rung

BREAKS = "ops.reconciliation_breaks"
GENERAL_CAUSES = {
    *(Cause.EMPTY_AMOUNT, Cause.CURRENCY_MISMATCH, Cause.COUNTERPARTY_MISMATCH),
    *(Cause.STALE_VERSION, Cause.QUARANTINED, Cause.FUTURE_DATE),
    *(Cause.DELIVERY_MISSING, Cause.AMOUNT_MISMATCH),
}


@dataclass(frozen=True)
class Exposure:
    """The unsigned total of one counterparty's exceptions, in one currency on one day."""

    counterparty: str | None
    day: date | None
    exceptions: Decimal
    gross: Decimal
    tolerance: Tolerance
    empty_lines: int = 0
    """How many lines have no amount. They could be worth anything, so no tolerance covers them."""

    @property
    def is_over(self) -> bool:
        if self.empty_lines:
            return True
        if self.tolerance.percent is None:
            return self.exceptions > (self.tolerance.amount or 0)
        return self.exceptions * 100 > self.tolerance.percent * self.gross

    def __str__(self) -> str:
        where = " on ".join(str(part) for part in (self.counterparty, self.day) if part)
        if self.empty_lines:
            lines = "1 line has" if self.empty_lines == 1 else f"{self.empty_lines:,} lines have"
            return f"{where}: {lines} no amount"
        if self.tolerance.percent is None:
            return f"{where}: exceptions {self.exceptions:,f}, limit {self.tolerance.amount:,f}"
        share = f"= {self.exceptions * 100 / self.gross:.3f}% of" if self.gross else "against no"
        limit = f"limit {self.tolerance.percent:f}%"
        return f"{where}: exceptions {self.exceptions:,f} {share} gross, {limit}"


def exposures(groups: Iterable[Row], tolerance: Tolerance) -> list[Exposure]:
    """Return the exposures in one currency's groups: those over the limit first, then by size."""
    by_place = grouped(groups, lambda group: (group["counterparty"], group["business_day"]))
    found = (
        Exposure(
            *place,
            exceptions=exact_sum(row["size"] for row in rows if row["state"] == "exception"),
            gross=exact_sum(row["gross"] for row in rows),
            tolerance=tolerance,
            empty_lines=sum(row["empty_lines"] for row in rows if row["state"] == "exception"),
        )
        for place, rows in by_place.items()
        if any(row["state"] == "exception" for row in rows)
    )
    return sorted(found, key=lambda each: (not each.is_over, -each.exceptions, str(each)))


def by_currency(groups: Iterable[Row]) -> list[tuple[str | None, list[Row]]]:
    split = grouped(groups, lambda group: group["currency"])
    return sorted(split.items(), key=lambda pair: pair[0] or "")


def result_of(name: str, currency: str | None, groups: list[Row], tolerance: Tolerance) -> Result:
    figures = exact_sum(g["ours"] for g in groups), exact_sum(g["theirs"] for g in groups)
    result = Result.of(Rung.BUSINESS, name, figures, currency)
    breaks = [group for group in groups if group["state"] != "agreed"]
    if not breaks:
        return result
    weighed = [group for group in breaks if group["state"] == "exception"] or breaks
    sizes = {
        cause: exact_sum(group["size"] for group in weighed if group["cause"] == cause)
        for cause in {group["cause"] for group in weighed}
    }
    cause = min(sizes, key=lambda each: (-sizes[each], each))
    count = sum(group["items"] for group in breaks)
    said = "1 difference, with" if count == 1 else f"{count:,} differences, each with"
    over = [each for each in exposures(groups, tolerance) if each.is_over]
    days = sorted({each.day for each in over}, key=str)
    explained = result.explained(cause, f"{said} a cause").changed(days_over=tuple(days))
    if not over:
        return explained
    more = f"; and {len(over) - 1:,} more over the limit" if len(over) > 1 else ""
    cause = Cause.EMPTY_AMOUNT if over[0].empty_lines else cause
    masked = f"{replace(over[0], counterparty=over[0].counterparty and MASKED)}{more}"
    return explained.failing(cause, [f"{over[0]}{more}"]).changed(masked_detail=masked)


def groups_of(name: str, queries: Queries) -> tuple[list[Row], list[Row]]:
    """Return a check's totals by counterparty, currency, day and cause: (to cut-off, later)."""
    groups = queries.run("business_groups", check=name)
    later = [group for group in groups if group["state"] == "later"]
    return [group for group in groups if group["state"] != "later"], later
