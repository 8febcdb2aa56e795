"""Rung 1 for what never came: an entity may say on which days it expects a delivery."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from lakeweir.intake.batch import Batch
from lakeweir.project.rules import Expected
from lakeweir.reconcile.calendar import DAY, Calendar
from lakeweir.reconcile.results import Result, Rung

DELIVERY_MISSING = "DELIVERY_MISSING"


@dataclass(frozen=True)
class Schedule:
    entity: str
    due: tuple[date, ...]
    """The days whose deliveries should be here by now."""
    missing: tuple[date, ...]
    next_deadline: datetime | None

    def check(self) -> Iterator[Result]:
        name = f"{self.entity}.expected"
        if not self.due and not self.next_deadline:
            why = "has had no delivery to count from; give `expected.since`"
            yield Result.not_checked(Rung.SOURCE_TO_FILE, name, why)
            return
        result = Result.of(
            Rung.SOURCE_TO_FILE, name, (len(self.due), len(self.due) - len(self.missing))
        )
        yield result.failing(DELIVERY_MISSING, {f"nothing for {day}": 1 for day in self.missing})


def schedule_of(entity: str, expected: Expected, batch: Batch, calendar: Calendar) -> Schedule:
    """A delivery counts for the day of its `as_of`, and for no day once it is retired."""
    dated = [(calendar.day_of(a.as_of), a) for a in batch.of(entity) if a.as_of]
    covered = {day for day, accepted in dated if not batch.retirement(accepted)}
    day = expected.since or min((day for day, _ in dated), default=None)
    last = expected.until or date.max - 2 * DAY
    if dated and all(accepted.manifest.fingerprint for _, accepted in dated):
        last = min(last, max(day for day, _ in dated))  # A synthetic world has a last day.

    due, deadline = [], None
    while day and day <= last and deadline is None:
        if expected.every == "day" or calendar.is_business_day(day):
            overdue_at = calendar.end_of(day) + timedelta(hours=expected.grace_hours)
            if overdue_at <= batch.as_of:
                due.append(day)
            else:
                deadline = overdue_at
        day += DAY
    return Schedule(entity, tuple(due), tuple(day for day in due if day not in covered), deadline)
