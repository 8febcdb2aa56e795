"""The report's deliveries: what arrived on which day, what was refused, and what never came."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from lakeweir.core.ports import Store
from lakeweir.core.records import read_record
from lakeweir.ingest.ledger import (
    Accepted,
    Attempt,
    Batch,
    Ledger,
    Verification,
    in_words,
    verified_against,
)
from lakeweir.outputs.report.bounded import Bounded, first
from lakeweir.outputs.report.grid import Calendar, Finding, Mark, calendar_of
from lakeweir.outputs.report.masked_health import masked_attempt
from lakeweir.pipeline.health import Health
from lakeweir.pipeline.state import RUNS, Run
from lakeweir.project.load import Project
from lakeweir.reconcile import calendar
from lakeweir.reconcile.layers import schedule_of

_MOST_ATTEMPTS = 200


@dataclass(frozen=True)
class TurnedAway:
    attempt: Attempt
    day: date
    is_open: bool
    good_copy: Attempt | None
    """The accepted delivery with the same id, or else the one that replaced it."""


@dataclass(frozen=True)
class Deliveries:
    calendar: Calendar
    accepted: int
    verification: Verification
    turned_away: Bounded[TurnedAway]
    statuses: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Arrivals:
    """The ledger's accepted, refused and missing deliveries, each placed on a business day."""

    project: Project
    lake: Store
    health: Health
    as_of: datetime

    @cached_property
    def batch(self) -> Batch:
        return Batch.read(self.lake, self.as_of)

    @property
    def today(self) -> date:
        return self._calendar.day_of(self.as_of)

    def day_of(self, accepted: Accepted) -> date:
        """Return the business day of a delivery's `as_of`, or else of its arrival."""
        return self._calendar.day_of(accepted.as_of or accepted.attempt.recorded_at)

    def was_checked(self, accepted: Accepted) -> bool:
        """Whether the last run checked a delivery. One accepted during that run may not count."""
        run, attempt = self._last_run, accepted.attempt
        if self.health.current_state.error:
            return False
        if not self.health.is_behind:
            return True
        if run is None or not run.steps:
            return False
        return attempt.run_id == run.run_id or attempt.recorded_at <= run.steps[0].started_at

    @cached_property
    def missing(self) -> list[tuple[str, date]]:
        return [
            (name, day)
            for name, entity in self.project.entities.items()
            if entity.expected
            for day in schedule_of(name, entity.expected, self.batch, self._calendar).missing
        ]

    @cached_property
    def turned_away(self) -> list[TurnedAway]:
        """The attempts that were not accepted: the open ones first, and then the latest."""
        accepted = {(each.entity, each.delivery): each for each in self.batch.deliveries}
        replacing = {(a.entity, a.manifest.supersedes): a for a in self.batch.deliveries}
        open_ones = {(a.manifest_path, a.recorded_at): a for a in self.health.open_deliveries}
        recorded = {(a.manifest_path, a.recorded_at): a for a in Ledger(self.lake).attempts([])}
        found = []
        for identity, attempt in (recorded | open_ones).items():
            twin = accepted.get((attempt.entity or "", attempt.delivery))
            day = self.day_of(twin) if twin else self._calendar.day_of(attempt.recorded_at)
            is_open = identity in open_ones
            copies = (
                () if is_open else (twin, replacing.get((attempt.entity or "", attempt.delivery)))
            )
            good = next((c.attempt for c in copies if c and self.batch.counts(c)), None)
            found.append(TurnedAway(masked_attempt(attempt), day, is_open, good))
        return sorted(found, key=lambda each: (each.is_open, each.day), reverse=True)

    @cached_property
    def _calendar(self) -> calendar.Calendar:
        return calendar.Calendar.of(self.project.settings)

    @cached_property
    def _last_run(self) -> Run | None:
        return read_record(self.lake, f"{RUNS}/{self.health.current_state.run_id}.json", Run)


def deliveries_of(arrivals: Arrivals) -> Deliveries:
    findings = list(_findings(arrivals))
    # A manifest can name any entity, and those that the rules lack share a line.
    lines = sorted({*arrivals.project.entities, *(finding.line for finding in findings)})
    statuses = Counter(str(each.attempt.status) for each in arrivals.turned_away)
    return Deliveries(
        calendar_of(lines, findings, arrivals.today),
        len(arrivals.batch.deliveries),
        Verification.of(arrivals.batch.deliveries),
        first(_MOST_ATTEMPTS, arrivals.turned_away),
        tuple(statuses.most_common()),
    )


def _findings(arrivals: Arrivals) -> Iterator[Finding]:
    for accepted in (a for a in arrivals.batch.deliveries if not arrivals.batch.is_held(a)):
        is_retired = bool(arrivals.batch.retirement(accepted))
        note = f"{accepted.delivery}: {accepted.reading.rows:,} rows{', retired' * is_retired}"
        note += f", {in_words(verified_against(accepted))}"
        note += f", from {accepted.attempt.sender}" * bool(accepted.attempt.sender)
        mark = Mark.EXPLAINED if is_retired else Mark.PASS
        yield Finding(accepted.entity, arrivals.day_of(accepted), mark, note)
    for each in arrivals.turned_away:
        attempt = each.attempt
        is_declared = attempt.entity in arrivals.project.entities
        what = attempt.cause.meaning if attempt.cause else attempt.status
        yield Finding(
            str(attempt.entity) if is_declared else "(no such entity)",
            each.day,
            Mark.FAIL if each.is_open else Mark.EXPLAINED,
            f"{attempt.delivery}: {what}",
        )
    for entity, day in arrivals.missing:
        yield Finding(entity, day, Mark.MISSING, "")
