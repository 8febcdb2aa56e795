"""Finds the days on which an expected delivery did not come."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from fnmatch import fnmatchcase

from lakeweir.core.causes import Cause
from lakeweir.ingest.ledger import Accepted, Batch
from lakeweir.project.rules.entities import Expected
from lakeweir.reconcile.calendar import DAY, Calendar
from lakeweir.reconcile.results import Result, Rung

_ANYONE = "*"


@dataclass(frozen=True)
class Schedule:
    entity: str
    due: int
    """How many deliveries should be here by now: one for each sender and day."""
    gaps: tuple[tuple[date, str], ...]
    """The day and sender of each missing delivery, earliest first."""
    unheard: tuple[str, ...]
    """The senders with no dated delivery yet, and so no first day to expect deliveries from."""
    next_deadline: datetime | None

    @property
    def missing(self) -> tuple[date, ...]:
        return tuple(sorted({day for day, _ in self.gaps}))

    def check(self) -> Iterator[Result]:
        name = f"{self.entity}.expected"
        gaps = {f"nothing{_from(sender)} for {day}": 1 for day, sender in self.gaps}
        if not gaps and (self.unheard or not (self.due or self.next_deadline)):
            senders = " or".join(map(_from, self.unheard))
            why = f"has had no delivery{senders} with an as_of to count from"
            yield Result.not_checked(Rung.SOURCE_TO_FILE, name, why, Cause.NO_FIRST_DAY)
            return
        result = Result.of(Rung.SOURCE_TO_FILE, name, (self.due, self.due - len(gaps)))
        yield result.failing(Cause.DELIVERY_MISSING, gaps)


def schedule_of(entity: str, expected: Expected, batch: Batch, calendar: Calendar) -> Schedule:
    deliveries = batch.of(entity)
    last = expected.until or date.max - 2 * DAY
    dated = [(calendar.day_of(a.as_of), a) for a in deliveries if a.as_of]
    if dated and all(accepted.manifest.fingerprint for _, accepted in dated):
        last = min(last, max(day for day, _ in dated))  # A synthetic world has a last day.

    due, gaps, unheard, deadlines = 0, [], [], []
    for sender, covered in _covered_days(entity, expected, batch, calendar).items():
        day = expected.since or min(covered, default=None)
        if day is None:
            unheard.append(sender)
        while day and day <= last:
            if expected.every == "day" or calendar.is_business_day(day):
                overdue_at = calendar.end_of(day) + timedelta(hours=expected.grace_hours)
                if overdue_at > batch.as_of:
                    deadlines.append(overdue_at)
                    break
                due += 1
                if day not in covered:
                    gaps.append((day, sender))
            day += DAY
    gaps.sort(key=lambda gap: gap[0])
    return Schedule(entity, due, tuple(gaps), tuple(unheard), min(deadlines, default=None))


def _covered_days(
    entity: str, expected: Expected, batch: Batch, calendar: Calendar
) -> dict[str, set[date]]:
    """Return the days that each sender has delivered for, by `as_of`. Retired ones do not count.

    A correction that does not say its own day or sender has those of what it supersedes.
    """
    deliveries = {accepted.delivery: accepted for accepted in batch.of(entity)}
    covered: dict[str, set[date]] = {sender: set() for sender in expected.senders or [_ANYONE]}
    for accepted in deliveries.values():
        ids = back_to_the_original(accepted, deliveries)
        times = (deliveries[each].as_of for each in ids if each in deliveries)
        as_of = next(filter(None, times), None)
        if by := accepted.attempt.sender:  # A pattern may leave out the sender's name.
            ids = [form for each in ids for form in (each, each.removeprefix(f"{by}/"))]
        sender = next((s for each in ids for s in covered if fnmatchcase(each, s)), None)
        if as_of and sender and not batch.retirement(accepted):
            covered[sender].add(calendar.day_of(as_of))
    return covered


def back_to_the_original(accepted: Accepted, deliveries: Mapping[str, Accepted]) -> list[str]:
    """Return a delivery's id, then the id it supersedes, and so on. The last may not exist."""
    ids = [accepted.delivery]
    while ids[-1] in deliveries:
        earlier = deliveries[ids[-1]].manifest.supersedes
        if earlier is None or earlier in ids:
            break
        ids.append(earlier)
    return ids


def _from(sender: str) -> str:
    return "" if sender == _ANYONE else f" from {sender}"
