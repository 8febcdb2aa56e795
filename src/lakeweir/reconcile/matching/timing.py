"""What time, and the deliveries that have not come, say about a check's items."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from lakeweir.ingest.ledger.batch import Batch
from lakeweir.project.rules.business import Due
from lakeweir.project.rules.entities import Expected
from lakeweir.reconcile.calendar import Calendar, days_after
from lakeweir.reconcile.layers.expected import schedule_of

FUTURE_DAYS = 31
"""A value date may lie a little ahead. One that is further off than this is a mistake."""


@dataclass(frozen=True)
class Absences:
    """The days, up to today, for which an entity has no delivery."""

    missing: frozenset[date]
    awaited: frozenset[date]
    """Their grace has not ended."""

    @classmethod
    def of(cls, entity: str, expected: Expected, batch: Batch, calendar: Calendar) -> "Absences":
        tonight = calendar.end_of(calendar.day_of(batch.as_of))
        after_grace = replace(batch, as_of=tonight + timedelta(hours=expected.grace_hours))
        missing, absent = (
            frozenset(schedule_of(entity, expected, each, calendar).missing)
            for each in (batch, after_grace)
        )
        return cls(missing, absent - missing)


@dataclass(frozen=True)
class Reach:
    """The days of the items that some absent deliveries could hold the rest of."""

    theirs: list[date]
    ours: list[date]
    ours_with_lag: list[date]
    """An item that we have no line of goes by their day, which may be as late as its due day."""


@dataclass(frozen=True)
class Timing:
    calendar: Calendar
    as_of: datetime
    absences: Mapping[str, Absences]
    last_arrival: datetime | None = None

    @property
    def today(self) -> date:
        """The cut-off: a line dated later settles nothing."""
        return self.calendar.day_of(self.as_of)

    @property
    def horizon(self) -> date:
        """A run as of last year finds later lines, which were not ahead when they were sent."""
        known_until = max(self.as_of, self.last_arrival or self.as_of)
        return days_after(self.calendar.day_of(known_until), FUTURE_DAYS)

    def in_time_from(self, due: Due | None) -> date | None:
        return min(self.calendar.days_due_from(self.today, due)) if due else None

    def reach(
        self,
        days_of: Callable[[Absences], Iterable[date]],
        entities: tuple[Collection[str], Collection[str]],
        due: Due | None,
    ) -> Reach:
        ours, theirs = (
            {day for name in side if name in self.absences for day in days_of(self.absences[name])}
            for side in entities
        )
        return Reach(
            theirs=sorted({d for gap in theirs for d in self.calendar.days_due_from(gap, due)}),
            ours=sorted(ours),
            ours_with_lag=sorted({d for g in ours for d in self.calendar.days_until_due(g, due)}),
        )

    def deadlines(
        self,
        waiting: Iterable[date],
        later: Iterable[date],
        future: Iterable[date],
        due: Due | None,
    ) -> list[datetime]:
        """When items of those days fall due, begin to count, or come within the horizon.

        One that is past its due day waits for a delivery, whose schedule has that deadline.
        """
        last_days = [
            *(self.calendar.due_on(day, due) for day in waiting),
            *(days_after(day, -1) for day in later),
            *(days_after(day, -FUTURE_DAYS - 1) for day in future),
        ]
        return [self.calendar.end_of(day) for day in last_days if day >= self.today]
