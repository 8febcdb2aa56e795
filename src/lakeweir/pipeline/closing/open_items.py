"""Find what is unsettled, and could change a period's figures. In doubt, a thing bears on it."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from lakeweir.core.causes import Cause
from lakeweir.core.errors import WeirError
from lakeweir.core.ports import Row, Store
from lakeweir.ingest.ledger import Accepted, Attempt, Batch
from lakeweir.ingest.manifest import Manifest, is_manifest, read_manifest
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.ingest.without_manifest import to_be_taken
from lakeweir.periods import OpenItem, Origin, Period, PeriodTable
from lakeweir.pipeline.health import Health
from lakeweir.pipeline.verdict import OpenProblem
from lakeweir.project.load import Project
from lakeweir.project.parsing import in_utc
from lakeweir.reconcile.calendar import Calendar
from lakeweir.reconcile.layers import back_to_the_original, is_about_quarantine, schedule_of
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Result, Rung


@dataclass(frozen=True)
class OpenItems:
    period: Period
    project: Project
    landing: Store
    health: Health
    """How things stand today."""
    batch: Batch
    unloaded: Sequence[Accepted]
    tables: Mapping[str, PeriodTable]
    queries: Queries

    def find(self, at_end: Sequence[Result]) -> tuple[OpenItem, ...]:
        """Return the open items. `at_end` is the ladder, with the period's end as its cut-off."""
        failed = (result for result in at_end if result.is_problem and self._check_bears(result))
        attempts = filter(self._delivery_bears, self.health.open_deliveries)
        narrowed = replace(self.health, ladder=tuple(failed), open_deliveries=tuple(attempts))
        problems = (_item(problem) for problem in narrowed.problems if problem.kind != "period")
        items = (*self._waiting(), *self._missing(), *problems, *self._quarantined())
        return tuple(each.changed(next_step=self.health.advice(each.next_step)) for each in items)

    def settled_since(self, at_end: Sequence[Result]) -> tuple[tuple[str, str | None], ...]:
        failed = (r for r in at_end if r.is_problem and r.rung == Rung.BUSINESS)
        return tuple((r.check_name, r.currency) for r in failed if not self._check_bears(r))

    def _check_bears(self, result: Result) -> bool:
        if result.rung == Rung.BUSINESS:
            # A break that has been settled since the cut-off is listed, and stops nothing.
            name = result.check_name, result.currency
            return any(
                each.is_problem and not (result.days_over and _days(result).isdisjoint(_days(each)))
                for each in self.health.ladder
                if (each.rung, each.check_name, each.currency) == (Rung.BUSINESS, *name)
            )
        if is_about_quarantine(result):
            return result.check_name.partition(":")[2] not in self._origins
        return result.cause != Cause.DELIVERY_MISSING

    def _delivery_bears(self, attempt: Attempt) -> bool:
        own = {each.delivery: each for each in self.batch.of(attempt.entity or "")}
        if attempt not in self.batch.holds.attempts or attempt.delivery not in own:
            return self._may_bear(self._manifest(attempt.manifest_path))
        if (counts := self._counts.get(attempt.entity or "")) is None:
            as_of = own[attempt.delivery].as_of
            return as_of is None or as_of < self._end
        replaced = back_to_the_original(own[attempt.delivery], own)
        return any(_has_rows_within(counts.get(delivery)) for delivery in replaced)

    def _may_bear(self, manifest: Manifest | None) -> bool:
        """Judge a delivery whose rows are unknown. Only a daily one says which day it is for."""
        entity = manifest and self.project.entities.get(manifest.entity)
        if not (manifest and manifest.as_of and entity and entity.expected) or manifest.supersedes:
            return True
        return in_utc(manifest.as_of, self.project.timezone_of(manifest.entity)) < self._end

    def _waiting(self) -> Iterator[OpenItem]:
        listed = list(self.landing.list())
        tried = {attempt.manifest_path for attempt in self.health.open_deliveries}
        untried = (e.path for e in listed if is_manifest(e.path) and e.path not in tried)
        names = [
            *(f"{a.entity} {a.delivery}" for a in self.unloaded if self._may_bear(a.manifest)),
            *(
                f"{manifest.entity} {manifest.delivery}" if manifest else f"landing/{path}"
                for path in untried
                if self._may_bear(manifest := self._manifest(path))
            ),
            *(f"landing/{path}" for path in to_be_taken(self.project, self.landing, listed)),
        ]
        for name in names:
            subject, detail = f"{name} is not loaded", "It may hold rows of the period."
            yield OpenItem(
                subject=subject,
                cause=Cause.NOT_LOADED,
                detail=detail,
                next_step=Cause.NOT_LOADED.remedy,
            )

    def _missing(self) -> Iterator[OpenItem]:
        """Find the days without a delivery, including a last day whose grace has not run out."""
        calendar, first = Calendar.of(self.project.settings), self.period.first_day
        everything = replace(self.batch, deliveries=(*self.batch.deliveries, *self.unloaded))
        for name, entity in self.project.entities.items():
            if expected := entity.expected:
                due = replace(everything, as_of=self._end + timedelta(hours=expected.grace_hours))
                missing = schedule_of(name, expected, due, calendar).missing
                if days := [str(day) for day in missing if day >= first]:
                    yield OpenItem(
                        subject=f"{name} lacks a delivery",
                        cause=Cause.DELIVERY_MISSING,
                        detail=f"Nothing came for {', '.join(days)}.",
                        next_step=Cause.DELIVERY_MISSING.remedy,
                    )

    def _quarantined(self) -> Iterator[OpenItem]:
        for name, counts in self._counts.items():
            for delivery, row in sorted(counts.items()):
                undated = row["quarantined_undated"] * _has_rows_within(row)
                if rows := row["quarantined_within"] + undated:
                    yield OpenItem(
                        subject=f"{name} {delivery} has rows in quarantine",
                        cause=Cause.QUARANTINED,
                        detail=f"{rows:,} row{'s' * (rows > 1)} that may be of the period.",
                        next_step="Have them corrected, or see `weir quarantine list`.",
                    )

    def _manifest(self, path: str) -> Manifest | None:
        with suppress(WeirError, NotAcceptedError, OSError):
            entry = self.landing.stat(path)
            return read_manifest(self.landing, entry) if entry else None
        return None

    @property
    def _end(self) -> datetime:
        return self.period.end(self.project.settings.timezone)

    @cached_property
    def _origins(self) -> dict[str, Origin]:
        origins = (table.origin for table in self.tables.values())
        return {origin.entity: origin for origin in origins if origin and origin.dating}

    @cached_property
    def _counts(self) -> dict[str, dict[str, Row]]:
        """Count each delivery's rows in the period, for entities with a hold or a quarantine."""
        held = (attempt.entity for attempt in self.batch.holds.attempts)
        counts = {}
        for name in sorted(self._origins.keys() & {*held, *self.health.current_state.quarantine}):
            given = {"origin": self._origins[name], "period": self.period}
            rows = self.queries.run("deliveries_within", **given)
            counts[name] = {row["delivery"]: row for row in rows}
        return counts


def _has_rows_within(counts: Row | None) -> bool:
    return counts is None or bool(counts["within"]) or not counts["dated"]


def _days(result: Result) -> set[object]:
    return set(result.days_over)


def _item(problem: OpenProblem) -> OpenItem:
    result, cause = problem.result, Cause.lookup(problem.cause)
    is_safe = cause is not None and cause.is_safe and not problem.is_break
    masked = (result and result.masked_detail) or problem.masked_detail or ""
    check = shlex.quote(result.check_name) if result else "CHECK"
    return OpenItem(
        subject=problem.masked_subject,
        cause=problem.cause,
        detail=problem.detail if is_safe else masked,
        next_step=problem.next_step.replace("explain CHECK", f"explain {check}"),
    )
