"""Find dates that do not fit the entity's other dates, or the day on which they were delivered."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from statistics import median_low

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.holds.content.orders import WEEKEND, are_daily, are_firsts
from lakeweir.ingest.holds.profile import Column, Days, Findings, Span
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted
from lakeweir.project.rules.entities import Entity

_WEEK, _MONTH, _YEAR = 7, 28, 366

Ends = Sequence[tuple[date, str]]
"""The first and last date of each file, sorted, each with its delivery's id."""


def future_versions(entity: Entity, deliveries: Sequence[Accepted]) -> Findings:
    """Hold files with a `version` over a year ahead, except year 9999 and synthetic data."""
    for accepted in deliveries:
        profile, came = accepted.reading.profile, accepted.attempt.recorded_at.date()
        for days in profile.days if profile and not accepted.manifest.fingerprint else ():
            last = days.span.last
            if days.column == entity.version and (last - came).days > _YEAR and last.year < 9999:
                detail = (
                    f"{days.file} came on {came}, and has a {days.column} of {last}, "
                    "which would outrank every correction until then"
                )
                remedy = "Deliver it with the right version, and retire this one."
                hold = Hold(cause=Cause.FUTURE_AS_OF, detail=detail, remedy=remedy, file=days.file)
                yield accepted.delivery, hold


def unlike_days(column: Column[Days]) -> Findings:
    """Hold files whose day and month look swapped, judging by other files' dates."""
    certain = [(delivery, days) for delivery, days in column if _is_certain(days)]
    ends = sorted({(day, d) for d, days in certain for day in (days.span.first, days.span.last)})
    steps = [(later - earlier).days for (earlier, _), (later, _) in pairwise(ends)]
    if not _run_by_days([days for _, days in certain], steps):
        return
    is_daily = len(certain) > 1 and median_low(steps) <= WEEKEND
    has_daily_lines = is_daily or any(are_daily(days.span, days.count) for _, days in certain)
    for delivery, days in column:
        own, other = days.span, days.other_span
        if other is None or _is_certain(days) or other.days > _MONTH + 3:
            continue
        gap, neighbour = _nearest(ends, other)
        if days.count > 1:
            if are_firsts(own, days.count) and (not has_daily_lines or _is_covered(certain, other)):
                continue
            # Two dates a month apart are common, so they must fit the closer.
            is_flipped = own.days >= _MONTH and gap <= (2 * _MONTH if days.count > 2 else _WEEK)
        else:
            follows = is_daily and gap > 0 and _follows(ends, other)
            is_flipped = follows and _nearest(ends, own)[0] >= 3 * _WEEK
        if is_flipped:
            detail = (
                f"reads as {_said(own)}; in {days.other_order} it is {_said(other)}, "
                f"which fits the days of {neighbour}"
            )
            remedy = remedies.other_format("file.date_order", days.other_order or "")
            yield delivery, days.hold(Cause.OTHER_DATE_ORDER, detail, remedy, neighbour)


def _is_certain(days: Days) -> bool:
    """Whether a file's day and month order is clear: swapped, its dates fail or fit no better."""
    return days.other_span is None or 2 * days.other_span.days > days.span.days > 0


def _run_by_days(certain: list[Days], between: list[int]) -> bool:
    """Whether any dates are within two weeks of each other, so the data is not just monthly."""
    within = (days.span.days / (days.count - 1) for days in certain if days.count > 1)
    return any(0 < step <= 2 * _WEEK for steps in (within, between) for step in steps)


def _is_covered(certain: Column[Days], span: Span) -> bool:
    """Whether some file's date range already includes this whole span."""
    return any(days.span.first <= span.first and span.last <= days.span.last for _, days in certain)


def _nearest(ends: Ends, span: Span) -> tuple[int, str]:
    """Return the days to the nearest start or end of another delivery, and that delivery."""
    at = bisect_left(ends, (span.first, ""))
    return min(
        (max(0, (span.first - day).days, (day - span.last).days), delivery)
        for day, delivery in ends[max(at - 1, 0) : at + 1]
    )


def _follows(ends: Ends, span: Span) -> bool:
    """Whether a span starts just after another delivery's dates, allowing for a weekend."""
    at = bisect_left(ends, (span.first, ""))
    return at > 0 and (span.first - ends[at - 1][0]).days <= WEEKEND


def _said(span: Span) -> str:
    return f"{span.first} to {span.last}" if span.days else str(span.first)
