"""What a generator is asked for."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta


@dataclass(frozen=True)
class Request:
    rows: int
    """About how many rows to deliver, over all entities and days."""
    days: int
    seed: int
    start: date
    holidays: tuple[date, ...]
    plant: bool
    """Whether to plant faults."""

    @property
    def dates(self) -> list[date]:
        return [self.start + timedelta(days=day) for day in range(self.days)]

    @property
    def as_of(self) -> datetime:
        """The time for which the answer key holds: noon UTC on the day after the last."""
        return datetime.combine(self.start + timedelta(days=self.days), time(12), UTC)
