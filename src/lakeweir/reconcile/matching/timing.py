"""When a business check's items fall due, and which days absent deliveries could explain."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Row
from lakeweir.ingest.ledger import Batch
from lakeweir.project.rules.business import Due
from lakeweir.project.rules.entities import Expected
from lakeweir.reconcile.calendar import Calendar, days_after
from lakeweir.reconcile.layers.expected import schedule_of

FUTURE_DAYS = 31
"""How many days ahead a line may be dated. A later date is taken for a mistake."""


@dataclass(frozen=True)
class Absences:
    """The days, up to today, for which an entity has no delivery."""

    missing: frozenset[date]
    awaited: frozenset[date]
    """The days without a delivery whose grace period has not yet ended."""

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
    """The business days whose breaks could be settled by each side's absent deliveries."""

    theirs: list[date]
    ours: list[date]
    ours_with_lag: list[date]
    """`ours` extended to each due day, for items with only their line, which is dated later."""


@dataclass(frozen=True)
class Timing:
    calendar: Calendar
    as_of: datetime
    absences: Mapping[str, Absences]
    last_arrival: datetime | None = None

    @property
    def today(self) -> date:
        """The run's as-of day, which is the cut-off: a line dated later settles nothing."""
        return self.calendar.day_of(self.as_of)

    @property
    def horizon(self) -> date:
        """The latest date that a line can plausibly have: 31 days past as-of or last arrival."""
        known_until = max(self.as_of, self.last_arrival or self.as_of)
        return days_after(self.calendar.day_of(known_until), FUTURE_DAYS)

    def in_time_from(self, due: Due | None) -> date | None:
        return min(self.calendar.days_due_from(self.today, due)) if due else None

    def reach(self, kind: str, entities: Iterable[Collection[str]], due: Due | None) -> Reach:
        """Return the days whose breaks the `missing` or `awaited` deliveries could settle."""
        days = {name: getattr(absences, kind) for name, absences in self.absences.items()}
        ours, theirs = ({day for name in side for day in days.get(name, ())} for side in entities)
        return Reach(
            theirs=sorted({d for gap in theirs for d in self.calendar.days_due_from(gap, due)}),
            ours=sorted(ours),
            ours_with_lag=sorted({d for g in ours for d in self.calendar.days_until_due(g, due)}),
        )

    def deadlines(self, groups: list[Row], later: list[Row], due: Due | None) -> list[datetime]:
        """Return the times when items fall due, begin to count, or come within the horizon.

        An item that is past its due day waits for a delivery, whose schedule has that deadline.
        """
        dated = [g for g in groups if isinstance(g["business_day"], date)]
        waiting = {g["business_day"] for g in dated if g["state"] == "not_due"}
        breaks = (g for g in dated if g["state"] != "agreed")
        future = {g["business_day"] for g in breaks if g["cause"] == Cause.FUTURE_DATE}
        last_days = [
            *(self.calendar.due_on(day, due) for day in waiting),
            *(days_after(day, -1) for day in {group["business_day"] for group in later}),
            *(days_after(day, -FUTURE_DAYS - 1) for day in future),
        ]
        return [self.calendar.end_of(day) for day in last_days if day >= self.today]
