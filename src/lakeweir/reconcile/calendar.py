"""Business days, due dates and time zone offsets in the project's calendar."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from lakeweir.project.rules.business import Due
from lakeweir.project.settings.environments import Settings

DAY = timedelta(days=1)
_QUARTER = timedelta(minutes=15)


def days_after(day: date, days: int) -> date:
    """Add days, stopping at `date.min` and `date.max`, which senders use to mean "never"."""
    return date.fromordinal(min(max(day.toordinal() + days, 1), date.max.toordinal()))


@dataclass(frozen=True)
class Calendar:
    zone: ZoneInfo
    holidays: frozenset[date]

    @classmethod
    def of(cls, settings: Settings) -> "Calendar":
        return cls(ZoneInfo(settings.timezone), frozenset(settings.holidays))

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def end_of(self, day: date) -> datetime:
        return datetime.combine(days_after(day, 1), time(), self.zone).astimezone(UTC)

    def is_business_day(self, day: date) -> bool:
        return day.weekday() < 5 and day not in self.holidays

    def due_on(self, day: date, due: Due | None) -> date:
        """Return the due date of an item dated `day`: the last day on which it is not late."""
        if due is None or due.business_days is None:
            return days_after(day, (due and due.days) or 0)
        for _ in range(due.business_days):
            day = days_after(day, 1)
            while day < date.max and not self.is_business_day(day):
                day += DAY
        return day

    def days_due_from(self, day: date, due: Due | None) -> Iterator[date]:
        """Yield `day` and each earlier day whose items are not overdue on `day`, latest first."""
        earlier = day
        while self.due_on(earlier, due) >= day:
            yield earlier
            if earlier == date.min:
                return
            earlier -= DAY

    def days_until_due(self, day: date, due: Due | None) -> list[date]:
        """Return every day from `day` to its due date, inclusive."""
        return [day + DAY * n for n in range((self.due_on(day, due) - day).days + 1)]

    def offsets(self, utc_days: Iterable[date]) -> list[tuple[datetime, int]]:
        """Return the zone's UTC offsets over those days, as (UTC start time, seconds ahead)."""
        changes: list[tuple[datetime, int]] = []
        for day in sorted(utc_days):
            start = datetime.combine(day, time(), UTC)
            can_convert = date.min < day < date.max  # At either end it could overflow.
            for moment in (start + _QUARTER * n for n in range(DAY // _QUARTER)):
                ahead = moment.astimezone(self.zone).utcoffset() if can_convert else None
                seconds = int(ahead.total_seconds()) if ahead else 0
                if not changes or changes[-1][1] != seconds:
                    changes.append((moment.replace(tzinfo=None), seconds))
        return changes
