"""When things fall due."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from lakeweir.project.business import Due
from lakeweir.project.settings import Settings

DAY = timedelta(days=1)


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
        return datetime.combine(day + DAY, time(), self.zone).astimezone(UTC)

    def is_business_day(self, day: date) -> bool:
        return day.weekday() < 5 and day not in self.holidays

    def due_on(self, day: date, due: Due | None) -> date:
        """The last day on which an item of that day is still in time."""
        if due is None or due.business_days is None:
            return day + DAY * ((due and due.days) or 0)
        for _ in range(due.business_days):
            day += DAY
            while not self.is_business_day(day):
                day += DAY
        return day

    def days_due_from(self, day: date, due: Due | None) -> Iterator[date]:
        """That day and earlier ones, latest first, while their items fall due on it or later."""
        earlier = day
        while self.due_on(earlier, due) >= day:
            yield earlier
            earlier -= DAY
