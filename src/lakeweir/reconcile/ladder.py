"""Climbing the ladder: all of it, or as much as one batch touched."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby

from lakeweir.intake.batch import Batch
from lakeweir.intake.held import open_attempts
from lakeweir.ports import QueryError, Store, Warehouse
from lakeweir.project.load import Project
from lakeweir.project.meta import Model
from lakeweir.reconcile.agreement import Agreement, agreements, check_money_is_declared
from lakeweir.reconcile.applied import check_orphaned, check_unused
from lakeweir.reconcile.balance import Statement
from lakeweir.reconcile.bronze_to_silver import check_silver
from lakeweir.reconcile.business import Matcher
from lakeweir.reconcile.calendar import Calendar
from lakeweir.reconcile.decisions import in_force, read_break_decisions, under_current_checks
from lakeweir.reconcile.empty_amounts import check_empty_amounts
from lakeweir.reconcile.expected import schedule_of
from lakeweir.reconcile.exports import check_export
from lakeweir.reconcile.file_to_bronze import check_bronze
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.landing import check_open_deliveries, is_about_open_delivery
from lakeweir.reconcile.measures import BronzeFigures
from lakeweir.reconcile.memory import Remembered, Unchanged
from lakeweir.reconcile.quarantined import check_quarantine, subject_of
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import QUERY_FAILED, Result, Rung
from lakeweir.reconcile.scope import Scope
from lakeweir.reconcile.source_to_file import check_accepted
from lakeweir.reconcile.timing import Absences, Timing
from lakeweir.reconcile.undeclared import check_undeclared

_LAYERS = (Rung.FILE_TO_BRONZE, Rung.BRONZE_TO_SILVER)


@dataclass(frozen=True)
class Ladder:
    project: Project
    lake: Store
    warehouse: Warehouse
    models: Sequence[Model]
    build_id: str | None
    unbuilt: Collection[str]
    """The names of the models that failed or were skipped."""

    def climb(
        self, batch: Batch, unchanged: Unchanged, *, rehash: bool = False
    ) -> tuple[list[Result], datetime | None]:
        """Every check, lowest rung first, and when time alone will next change one of them.

        `rehash` also reads every byte of the archive.
        """
        project, queries = self.project, Queries(self.warehouse)
        calendar = Calendar.of(project.settings)
        schedules = [
            schedule_of(name, entity.expected, batch, calendar)
            for name, entity in project.entities.items()
            if entity.expected
        ]
        results = list(check_open_deliveries(open_attempts(self.lake)))
        results += [result for schedule in schedules for result in schedule.check()]
        memory = unchanged.recall(self.lake)
        for name, entity in project.entities.items():
            results += check_accepted(name, entity, batch.of(name), self.lake, rehash=rehash)
            layers = unchanged.standing(_LAYERS, name, [f"silver.{name}"])
            bronze = BronzeFigures(name, entity, queries)
            results += (layers := layers or self._check_remembering(bronze, batch, memory.bronze))
            rung, subject = Rung.BRONZE_TO_SILVER, subject_of(name)
            results += unchanged.standing([rung], subject, [f"silver.{name}"]) or _guarded(
                rung, subject, check_quarantine(name, entity, batch.of(name), layers, queries)
            )
            if entity.balance:
                statement = Statement(name, entity, entity.balance, queries)
                results += self._check_balance(statement, unchanged)
        results += check_undeclared(project, self.lake, batch)

        gold = Gold({model.table: model for model in self.models}, project.entities, queries)
        for _, of_model in groupby(agreements(gold), lambda each: each.model.name):
            results += _check_model(list(of_model), unchanged)
        for model in (model for model in self.models if model.name not in self.unbuilt):
            empty = check_empty_amounts(model, self.warehouse, unchanged)
            results += _guarded(Rung.GOLD_TO_REPORT, f"{model.name}.empty_amounts", empty)
        if project.settings.money_on_one_fact:
            results += check_money_is_declared(gold)
        results += check_export(self.lake, queries, project.layout.root, self.build_id)

        absences = {
            name: Absences.of(name, entity.expected, batch, calendar)
            for name, entity in project.entities.items()
            if entity.expected
        }
        last_arrival = max((each.attempt.recorded_at for each in batch.deliveries), default=None)
        timing = Timing(calendar, batch.as_of, absences, last_arrival)
        decisions = in_force(read_break_decisions(self.lake))
        decisions = under_current_checks(decisions, project.business_checks)
        results += check_orphaned(decisions, project.business_checks)
        matcher = Matcher(gold, timing, decisions, unchanged, memory.matches)
        for name, check in project.business_checks.items():
            results += _guarded(Rung.BUSINESS, name, matcher.check(name, check, self._stale_tables))
        results += check_unused(matcher.applied)
        matcher.publish_breaks()
        memory.changed(matches=matcher.made, decisions=tuple(matcher.applied)).save(self.lake)

        deadlines = [*matcher.deadlines, *(schedule.next_deadline for schedule in schedules)]
        results.sort(key=lambda result: list(Rung).index(result.rung))
        return gold.marking_checksums(results), min(filter(None, deadlines), default=None)

    def check_batch(self, batch: Batch, scope: Scope, before: Sequence[Result]) -> list[Result]:
        """The deliveries and days that a batch touched, while more batches are to follow.

        A part says nothing of the whole. So no rung is green, and no earlier problem is cleared.
        """
        project, queries = self.project, Queries(self.warehouse)
        results: list[Result] = []
        for name, entity in project.entities.items():
            if ids := scope.deliveries.get(name):
                deliveries = [accepted for accepted in batch.of(name) if accepted.delivery in ids]
                bronze = BronzeFigures(name, entity, queries, scope.rows_of(name, queries))
                results += check_accepted(name, entity, deliveries, self.lake, rehash=False)
                results += self._check_layers(bronze, batch, ids)
        gold = Gold({model.table: model for model in self.models}, project.entities, queries)
        for agreement in agreements(gold, scope):
            results += _guarded(agreement.rung, agreement.model.name, agreement.check())

        problems = [r for r in before if r.is_problem and not is_about_open_delivery(r)]
        by_check = {(r.rung, r.check_name, r.currency): r for r in (*results, *problems)}
        why = "the whole ladder waits until every accepted delivery is loaded"
        results = [
            *check_open_deliveries(open_attempts(self.lake)),
            *gold.marking_checksums(by_check.values()),
            *(Result.not_checked(rung, "backlog", why) for rung in Rung),
        ]
        return sorted(results, key=lambda result: list(Rung).index(result.rung))

    def _check_remembering(
        self, bronze: BronzeFigures, batch: Batch, memory: dict[str, Remembered]
    ) -> list[Result]:
        """Leaves the entity's figures in `memory` only if they hold."""
        known = memory.pop(bronze.name, None)
        for figures in (replace(bronze, known=known), bronze) if known else (bronze,):
            results = self._check_layers(figures, batch)
            if not any(result.is_problem for result in results):
                memory[bronze.name] = figures.to_remember()
                break
        return results

    def _check_layers(
        self, bronze: BronzeFigures, batch: Batch, only: Collection[str] | None = None
    ) -> list[Result]:
        name = bronze.name
        deliveries = [a for a in batch.of(name) if only is None or a.delivery in only]
        silver = check_silver(bronze, batch, is_built=name not in self.unbuilt, only=only)
        return [
            *_guarded(Rung.FILE_TO_BRONZE, name, check_bronze(bronze, deliveries)),
            *_guarded(Rung.BRONZE_TO_SILVER, name, silver),
        ]

    def _check_balance(self, statement: Statement, unchanged: Unchanged) -> Iterable[Result]:
        name, rung = statement.name, Rung.SOURCE_TO_FILE
        earlier = unchanged.standing([rung], name, [f"silver.{name}"])
        return [result for result in earlier if result.check_name == statement.check_name] or (
            _guarded(rung, statement.check_name, statement.check(is_built=name not in self.unbuilt))
        )

    @property
    def _stale_tables(self) -> set[str]:
        tables = {model.name: model.table for model in self.models}
        return {tables.get(name, f"silver.{name}") for name in self.unbuilt}


def _check_model(declared: list[Agreement], unchanged: Unchanged) -> list[Result]:
    model, rung = declared[0].model, declared[0].rung
    names = {name for each in declared for name in each.measures}
    earlier = unchanged.standing([rung], model.name, [model.table, *model.upstream.values()])
    return [result for result in earlier if result.check_name in names] or [
        result for each in declared for result in _guarded(rung, model.name, each.check())
    ]


def _guarded(rung: Rung, subject: str, results: Iterable[Result]) -> Iterator[Result]:
    """One check that cannot run stops no other, and is never green."""
    try:
        yield from results
    except QueryError as error:
        yield Result.not_checked(rung, subject, str(error).partition("\n")[0], QUERY_FAILED)
