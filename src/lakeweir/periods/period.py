"""A period, which is a calendar month."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from lakeweir.core.errors import UsageError


class Period(str):
    """A month, written as `2026-01`. Periods sort as their text does."""

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(r"([12][0-9]{3})[-/](0?[1-9]|1[0-2])", text.strip())
        if not found:
            raise UsageError(f"Expected a month such as 2026-01, found {text!r}")
        return cls(f"{found[1]}-{found[2]:0>2}")

    @property
    def first_day(self) -> date:
        return date.fromisoformat(f"{self}-01")

    @property
    def last_day(self) -> date:
        first = self.first_day
        return first.replace(day=monthrange(first.year, first.month)[1])

    def until(self, last: str) -> Iterator["Period"]:
        """Yield this period and the following ones, up to and including the last."""
        period = Period(self)
        while period <= last:
            yield period
            period = Period(f"{period.last_day + timedelta(days=1):%Y-%m}")

    def start(self, zone: str) -> datetime:
        return _midnight(self.first_day, zone)

    def end(self, zone: str) -> datetime:
        """Return the first moment after the period."""
        return _midnight(self.last_day + timedelta(days=1), zone)


def _midnight(day: date, zone: str) -> datetime:
    return datetime.combine(day, time(), ZoneInfo(zone)).astimezone(UTC)
