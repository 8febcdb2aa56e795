"""Parse a date like 03/04/26 in any order of day, month and year. `times.sql` reads only one."""

import re
from collections.abc import Collection
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from lakeweir.ingest.holds.profile import Span

_NUMBERS = re.compile("([0-9]{4}|[0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4}|[0-9]{1,2})(?![0-9])")
WEEKEND = 3
"""Days from a Friday to a Monday."""


class Written(NamedTuple):
    first: str
    second: str
    third: str

    @classmethod
    def of(cls, text: str) -> "Written | None":
        return cls(*found.groups()) if (found := _NUMBERS.match(text)) else None

    @property
    def is_iso(self) -> bool:
        """Whether it starts with a year, whatever order the rules give."""
        return len(self.first) == 4


@lru_cache(maxsize=4096)
def read(written: Written, order: str, century: int | None) -> date | None:
    """Return the date in an order such as `dmy`, or None if it is no date in that order."""
    part = dict(zip(order, written, strict=True))
    if len(part["y"]) == 1:
        return None
    year = int(part["y"]) + ((century or 2000) if len(part["y"]) == 2 else 0)
    try:
        return date(year, int(part["m"]), int(part["d"]))
    except ValueError:
        return None


def swapped(order: str) -> str:
    return order.translate(str.maketrans("dm", "md"))


def span(days: Collection[date]) -> Span:
    return Span(first=min(days), last=max(days))


def are_firsts(days: Span, count: int) -> bool:
    """Whether the dates are the 1st of successive months or quarters, like 1 Feb and 1 Mar."""
    months = 12 * (days.last.year - days.first.year) + days.last.month - days.first.month
    return days.first.day == days.last.day == 1 and months in (count - 1, 3 * (count - 1))


def are_daily(days: Span, count: int) -> bool:
    return count > 2 and days.days <= WEEKEND * (count - 1)
