"""Runs every check of the ladder, reusing earlier results for tables that have not changed."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import groupby

from lakeweir.core.causes import Cause
from lakeweir.core.ports import QueryError, Store
from lakeweir.ingest.ledger import Batch, open_attempts
from lakeweir.project.load import Project
from lakeweir.project.meta import Model
from lakeweir.reconcile.calendar import Calendar
from lakeweir.reconcile.changes import ANYWHERE
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.layers.agreement import agreements, check_money_is_declared
from lakeweir.reconcile.layers.balance import Statement
from lakeweir.reconcile.layers.bronze_to_silver import check_silver, check_undeclared
from lakeweir.reconcile.layers.conversion import check_conversion
from lakeweir.reconcile.layers.empty_amounts import check_empty_amounts
from lakeweir.reconcile.layers.expected import schedule_of
from lakeweir.reconcile.layers.exports import check_export
from lakeweir.reconcile.layers.file_to_bronze import check_bronze
from lakeweir.reconcile.layers.landing import check_open_deliveries, is_about_open_delivery
from lakeweir.reconcile.layers.measures import Figures
from lakeweir.reconcile.layers.quarantined import check_quarantine, subject_of
from lakeweir.reconcile.layers.source_to_file import check_accepted
from lakeweir.reconcile.matching.applied import check_orphaned, check_unused
from lakeweir.reconcile.matching.coverage import coverage_of
from lakeweir.reconcile.matching.decisions import BreakDecision, in_force, under_current_checks
from lakeweir.reconcile.matching.matcher import Matcher
from lakeweir.reconcile.matching.timing import Absences, Timing
from lakeweir.reconcile.memory import Kept
from lakeweir.reconcile.results import Result, Rung


@dataclass(frozen=True)
class Ladder:
    project: Project
    lake: Store
    kept: Kept
    batch: Batch
    models: Sequence[Model]
    unbuilt: Collection[str]
    """The names of the models that failed or were skipped."""
    publish: Callable[[Matcher], None] = field(default=Matcher.publish_breaks)

    def run(
        self, build_id: str | None, *, rehash: bool = False
    ) -> tuple[list[Result], datetime | None]:
        """Run every check. Return the results, and when time alone could next change one.

        `rehash` also reads every byte of the archive.
        """
        project, batch, gold = self.project, self.batch, self.gold
        calendar = Calendar.of(project.settings)
        expected = {name: e.expected for name, e in project.entities.items() if e.expected}
        schedules = [schedule_of(name, each, batch, calendar) for name, each in expected.items()]
        results = list(check_open_deliveries(open_attempts(self.lake)))
        results += [result for schedule in schedules for result in schedule.check()]
        for name in project.entities:
            results += (layers := self._check_layers(name, rehash=rehash))
            results += self._check_whole_entity(name, layers)
        results += check_undeclared(project, self.lake, batch)

        results += self._check_agreements()
        for model in (model for model in self.models if model.name not in self.unbuilt):
            name, empty = f"{model.name}.empty_amounts", check_empty_amounts(model, gold.queries)
            checked = _guarded(Rung.GOLD_TO_REPORT, name, empty)
            results += self.kept.results((name, model), [model.table], checked)
        results += self._check_conversions()
        if project.settings.money_on_one_fact:
            results += check_money_is_declared(gold)
        results += check_export(self.lake, self.kept, project.layout.root, build_id)

        absences = {n: Absences.of(n, each, batch, calendar) for n, each in expected.items()}
        last_arrival = max((each.attempt.recorded_at for each in batch.deliveries), default=None)
        timing = Timing(calendar, batch.as_of, absences, last_arrival)
        decisions = in_force(BreakDecision.read_all(self.lake))
        decisions = under_current_checks(decisions, project.business_checks)
        results += check_orphaned(decisions, project.business_checks)
        matcher = Matcher(gold, timing, decisions, self.kept)
        tables = {model.name: model.table for model in self.models}
        stale = {tables.get(name, f"silver.{name}") for name in self.unbuilt}
        for name, check in project.business_checks.items():
            results += _guarded(Rung.BUSINESS, name, matcher.check(name, check, stale))
        for split in coverage_of(project.business_checks, project.coverage, gold):
            if split.table not in stale:
                results += _guarded(Rung.BUSINESS, split.check_name, split.check(self.kept.totals))
        results += check_unused(matcher.applied)
        self.publish(matcher)
        self.kept.decisions = tuple(matcher.applied)

        deadlines = [*matcher.deadlines, *(schedule.next_deadline for schedule in schedules)]
        next_deadline = min(filter(None, deadlines), default=None)
        return _in_order(gold.marking_checksums(results)), next_deadline

    def check_batch(self, before: Sequence[Result]) -> list[Result]:
        """Check only that the layers agree, for use while more batches wait to be loaded.

        Any other check would miss what has yet to be loaded. So no rung is green, and what those
        found before stays.
        """
        layers = (result for name in self.project.entities for result in self._check_layers(name))
        problems = [r for r in before if r.is_problem and not is_about_open_delivery(r)]
        results = (*problems, *layers, *self._check_agreements())
        by_check = {(r.rung, r.check_name, r.currency): r for r in results}
        why = "the whole ladder waits until every accepted delivery is loaded"
        backlog = (Result.not_checked(rung, "backlog", why) for rung in Rung)
        landing = check_open_deliveries(open_attempts(self.lake))
        return _in_order([*landing, *self.gold.marking_checksums(by_check.values()), *backlog])

    def _check_layers(self, name: str, *, rehash: bool = False) -> list[Result]:
        entity = self.project.entities[name]
        figures = Figures(name, entity, self.kept)
        return [
            *check_accepted(name, entity, self.batch.of(name), self.lake, rehash=rehash),
            *self.kept.results(("layers", name, entity), figures.tables, self._in_tables(figures)),
        ]

    def _in_tables(self, figures: Figures) -> Iterator[Result]:
        name, batch = figures.name, self.batch
        # A failure on kept totals is confirmed on the whole tables, and its totals are not kept.
        for _ in range(1 if self.kept.is_afresh else 2):
            silver = check_silver(figures, batch, is_built=name not in self.unbuilt)
            results = [
                *_guarded(Rung.FILE_TO_BRONZE, name, check_bronze(figures, batch.of(name))),
                *_guarded(Rung.BRONZE_TO_SILVER, name, silver),
            ]
            if not any(result.is_problem for result in results):
                break
            figures = figures.forget()
        yield from results

    def _check_whole_entity(self, name: str, layers: Sequence[Result]) -> Iterator[Result]:
        entity, subject = self.project.entities[name], subject_of(name)
        figures = Figures(name, entity, self.kept)
        of_tables = [result for result in layers if result.rung != Rung.SOURCE_TO_FILE]
        shares = check_quarantine(figures, self.batch.of(name), of_tables)
        checked = _guarded(Rung.BRONZE_TO_SILVER, subject, shares)
        yield from self.kept.results((subject, entity, of_tables), figures.tables, checked)
        if entity.balance:
            statement = Statement(name, entity, entity.balance, self.kept.queries)
            rolled = statement.check(is_built=name not in self.unbuilt)
            checked = _guarded(Rung.SOURCE_TO_FILE, statement.check_name, rolled)
            yield from self.kept.results((statement.check_name, entity), figures.tables, checked)

    def _check_agreements(self) -> Iterator[Result]:
        for model, declared in groupby(agreements(self.gold), lambda each: each.model):
            checked = (
                result
                for each in declared
                for result in _guarded(each.rung, model.name, each.check(self.kept.totals))
            )
            read = [model.table, *model.upstream.values()]
            tables = read if model.is_compared_by_row else [ANYWHERE]
            yield from self.kept.results(model, tables, checked)

    def _check_conversions(self) -> Iterator[Result]:
        for model in self.models:
            if reporting := model.reporting_currency:
                name, read = f"{model.name}.converts", [model.table, f"silver.{reporting.rates}"]
                checked = _guarded(Rung.SILVER_TO_GOLD, name, check_conversion(self.gold, model))
                yield from self.kept.results((name, model), read, checked)

    @cached_property
    def gold(self) -> Gold:
        models = {model.table: model for model in self.models}
        return Gold(models, self.project.entities, self.kept.queries)


def _in_order(results: Iterable[Result]) -> list[Result]:
    return sorted(results, key=lambda result: list(Rung).index(result.rung))


def _guarded(rung: Rung, subject: str, results: Iterable[Result]) -> Iterator[Result]:
    """Report a failed query as NOT_CHECKED, so that it neither passes nor stops other checks."""
    try:
        yield from results
    except QueryError as error:
        yield Result.not_checked(rung, subject, str(error).partition("\n")[0], Cause.QUERY_FAILED)
