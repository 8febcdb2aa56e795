"""The report's grid of statuses by day, for the ladder and for the calendar of deliveries."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum
from itertools import pairwise

_MOST_DAYS, _MOST_MONTHS, _MOST_NOTES = 40, 36, 3
_LONGEST_GAP = 7


class Mark(StrEnum):
    """A cell's status, from best to worst. Where several fall on one day, the worst is shown."""

    LATER = "later"
    """The day is after the as-of day, so it is not over, and nothing about it has passed."""
    PASS = "pass"
    EXPLAINED = "explained"
    NOT_CHECKED = "not_checked"
    UNPLACED = "unplaced"
    """A check that covers the day failed, and does not say on which day."""
    MISSING = "missing"
    FAIL = "fail"


@dataclass(frozen=True)
class Finding:
    line: str
    day: date
    mark: Mark
    note: str


@dataclass(frozen=True)
class Cell:
    mark: Mark | None
    """None where there was nothing to check."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Grid:
    columns: tuple[date, ...]
    lines: Mapping[str, tuple[Cell, ...]]
    earlier: int
    """How many earlier days or months did not fit in the grid."""


@dataclass(frozen=True)
class Calendar:
    days: Grid
    months: Grid | None
    """The same grid by month, or None if every day fits in `days`."""


def calendar_of(lines: Sequence[str], findings: Iterable[Finding], as_of: date) -> Calendar:
    found = [
        replace(each, mark=Mark.LATER) if each.day > as_of and each.mark == Mark.PASS else each
        for each in findings
    ]
    days = _grid(lines, found, lambda day: day, _MOST_DAYS)
    months = _grid(lines, found, lambda day: day.replace(day=1), _MOST_MONTHS)
    return Calendar(days, months if days.earlier else None)


def _grid(
    lines: Sequence[str], findings: list[Finding], column_of: Callable[[date], date], most: int
) -> Grid:
    places: dict[tuple[str, date], list[Finding]] = {}
    for finding in findings:
        places.setdefault((finding.line, column_of(finding.day)), []).append(finding)
    every = sorted({column_of(day) for day in _unbroken({finding.day for finding in findings})})
    columns = tuple(every[-most:])
    cells = {line: tuple(_cell(places.get((line, c), [])) for c in columns) for line in lines}
    return Grid(columns, cells, len(every) - len(columns))


def _unbroken(days: set[date]) -> set[date]:
    """Fill in the days missing between `days`, except in gaps longer than a week."""
    gaps = ((day, (later - day).days) for day, later in pairwise(sorted(days)))
    short = ((day, gap) for day, gap in gaps if gap <= _LONGEST_GAP)
    return days | {day + timedelta(days=number) for day, gap in short for number in range(gap)}


def _cell(findings: list[Finding]) -> Cell:
    if not findings:
        return Cell(None)
    mark = max((finding.mark for finding in findings), key=list(Mark).index)
    notes = sorted({f.note for f in findings if f.mark == mark and f.note})
    more = [f"and {len(notes) - _MOST_NOTES:,} more"] if len(notes) > _MOST_NOTES else []
    return Cell(mark, (*notes[:_MOST_NOTES], *more))
