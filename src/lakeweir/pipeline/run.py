"""`weir run` and `weir reconcile`, whatever the store and the engine."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import count

from lakeweir.core.errors import NothingBuiltError, WeirError
from lakeweir.core.ports import Clock, Store, Warehouse
from lakeweir.ingest.ledger.batch import Batch
from lakeweir.ingest.ledger.carry_over import carry_over
from lakeweir.ingest.ledger.held import open_attempts
from lakeweir.ingest.ledger.records import Ledger
from lakeweir.ingest.ledger.register import set_aside_superseded
from lakeweir.ingest.senders import Senders
from lakeweir.ingest.verify.bronze import Stamp
from lakeweir.ingest.verify.reread import refresh_readings, remove_replaced
from lakeweir.pipeline.feed import Feed
from lakeweir.pipeline.holds import Screening
from lakeweir.pipeline.outcome import Outcome
from lakeweir.pipeline.planning.changes import changes_of
from lakeweir.pipeline.planning.increments import increments_of
from lakeweir.pipeline.planning.plan import Plan, make_plan
from lakeweir.pipeline.planning.rule_changes import RuleChanges
from lakeweir.pipeline.quarantine import publish_quarantine
from lakeweir.pipeline.state.confirmations import Confirmation
from lakeweir.pipeline.state.history import Journal, Tariff, inputs_version
from lakeweir.pipeline.state.ledger_index import update_index
from lakeweir.pipeline.state.lost_records import check_for_lost_records
from lakeweir.pipeline.state.progress import (
    Progress,
    forget_hand_builds,
    read_progress,
    write_progress,
)
from lakeweir.pipeline.steps.catalog import Cataloguer
from lakeweir.pipeline.steps.ladder import LadderStep
from lakeweir.pipeline.steps.land import SCHEMAS, hand_over, land, landed_already
from lakeweir.pipeline.steps.notices import intake_warnings
from lakeweir.pipeline.steps.ops import refresh_ops
from lakeweir.pipeline.steps.silver import Silver
from lakeweir.project.layout import LOCAL
from lakeweir.project.load import Project
from lakeweir.project.scaffold.create import ensure_dbt_project
from lakeweir.reconcile.changes import Changes
from lakeweir.reconcile.layers.landing import check_open_deliveries
from lakeweir.reconcile.queries import Queries
from lakeweir.transform.catalog.assembly import Tables
from lakeweir.transform.dbt.generate import refresh_generated
from lakeweir.transform.dbt.lineage import with_additions
from lakeweir.transform.dbt.meta import declared_models
from lakeweir.transform.dbt.runner import Dbt
from lakeweir.transform.graph import Graph, Node
from lakeweir.transform.nodes import graph_of, own_nodes
from lakeweir.transform.results import Built, Step
from lakeweir.transform.silver.increment import Increment

Report = Callable[[str, int, int], None]
"""Told what is being done, and how much of it is."""


@dataclass(frozen=True)
class Pipeline:
    project: Project
    landing: Store
    lake: Store
    warehouse: Warehouse
    dbt: Dbt
    clock: Clock
    feed: Feed
    report: Report = lambda doing, done, total: None
    tariff: Tariff | None = None
    confirmation: Confirmation | None = None
    environment: str = LOCAL
    is_as_left: bool = True
    """False if something other than Lakeweir is known to have written to the warehouse."""

    @property
    def cataloguer(self) -> Cataloguer:
        return Cataloguer(self.project, self.lake, self.warehouse, self.dbt)

    def run(self, *, full_refresh: bool = False, as_of: datetime | None = None) -> Outcome:
        tables = self.warehouse.tables()
        progress = check_for_lost_records(self.lake, self.warehouse, tables, self.confirmation)
        ensure_dbt_project(self.project.layout, self.project.settings.name)
        refresh_generated(self.project, self.dbt.project)
        journal = Journal("run", self.lake, self.clock, as_of, self.tariff)
        with self._recording_failure(journal):
            with journal.step("intake"):
                carry_over(self.project, self.lake)
                swept = self.feed.take_in(journal.run_id, partial(self.report, "Verifying"))
            is_asked = full_refresh or self.confirmation
            if is_asked or not self._is_up_to_date(journal, progress, tables, as_of):
                built, changes = self._build(journal, progress, tables, full_refresh=full_refresh)
            elif self._note_open_deliveries(journal) or swept.attempts:
                built, changes = (), Changes()
            else:
                if not self.cataloguer.is_listed(tables):  # Edited, or the last run died early.
                    self.cataloguer.trace()
                    self._copy_records(journal)
                return Outcome(None, swept)
        self.record(journal)
        return Outcome(journal.run_id, swept, built, changes=changes)

    def is_idle(self) -> bool:
        """Whether a run would find nothing to do, if landing held no manifest."""
        journal, tables = Journal("run", self.lake, self.clock, None), self.warehouse.tables()
        return (
            self._is_up_to_date(journal, read_progress(self.warehouse, tables), tables, None)
            and not self._note_open_deliveries(journal)
            and self.cataloguer.is_listed(tables)
        )

    def reconcile(self, *, rehash: bool = True) -> None:
        progress = check_for_lost_records(self.lake, self.warehouse, self.warehouse.tables())
        journal = Journal("reconcile", self.lake, self.clock, None, self.tariff)
        if journal.current_state.run_id is None:
            raise NothingBuiltError
        journal.as_of = journal.current_state.as_of or journal.as_of
        if progress.tables and (ledger_index := update_index(self.lake)) != progress.ledger_index:
            write_progress(
                self.warehouse, progress.changed(ledger_index=ledger_index)
            )  # Decisions apply here too.
        self._ladder_step(journal, self._freeze(journal), Queries(self.warehouse)).afresh(
            rehash=rehash
        )
        self.record(journal)

    def _build(
        self, journal: Journal, progress: Progress, tables: Tables, *, full_refresh: bool
    ) -> tuple[tuple[Step, ...], Changes]:
        self.report("Landing", 0, 0)
        with journal.step("land"):
            self.warehouse.create_schemas(SCHEMAS)
            stamp = Stamp(journal.run_id, self.clock())
            as_read = Ledger(self.lake).accepted()
            set_aside_superseded(self.landing, self.lake, as_read, self.clock())
            read_again = refresh_readings(self.project, self.lake, stamp, rehash=full_refresh)
            # Taken before the batch is: whatever is recorded meanwhile is then seen as news.
            inputs = inputs_version(self.project.layout, self.lake)
            batch = self._freeze(journal)
            ledger_index = update_index(self.lake)
            is_all = len(batch.deliveries) == Ledger(self.lake).count()
            landed = {} if full_refresh else landed_already(progress, journal.current_state, tables)
            land(self.project, self.warehouse, batch, landed)
            remove_replaced(self.lake, as_read, read_again)  # Bronze may have been a view of them.

        self.report("Planning", 0, 0)
        with journal.step("plan"):
            graph, tables = self._graph(journal), self.warehouse.tables()
            silver = Silver(self.project, self.warehouse, tables, self.clock)
            given = self.project, self.lake, self.warehouse, batch, graph, silver.build_view
            senders = Senders(self.project.settings.senders_of(self.environment))
            screening = Screening(*given, senders, afresh=full_refresh)
            batch = screening.before_build()
            plan = make_plan(graph, batch, progress, tables, full_refresh=full_refresh)
            if plan.needs_dbt:  # Then go by what it makes of its files now, and not by memory.
                graph = self._graph(journal, afresh=True)
                plan = make_plan(graph, batch, progress, tables, full_refresh=full_refresh)
            if not progress.tables:
                progress = progress.changed(identities=journal.current_state.identities)
            edits = RuleChanges(self.project, self.lake, plan)
            started = edits.started(progress).changed(ledger_index=ledger_index)
            for table in set(progress.tables.values()) - set(started.tables.values()):
                self._drop(table)
            hand_over(self.warehouse, plan, progress)
            unconfirmed = edits.unconfirmed(progress, self.confirmation)
            increments = increments_of(plan, progress, unconfirmed)
            write_progress(self.warehouse, started)
            forget_hand_builds(self.warehouse)

        with journal.step("build"):
            built = self._build_nodes(journal, plan, silver, increments, edits.held_back(started))
            unbuilt = built.failed
            changes = changes_of(plan, progress, silver.staged, self.warehouse)
            progress, replaced = edits.finished(plan.finished(started, unbuilt))
            progress = progress.changed(run_id=journal.run_id)
            for table in replaced:
                self._drop(table)
            write_progress(self.warehouse, progress)
            queries = Queries(self.warehouse)
            for table in queries.tables:
                if table.endswith("__stage"):  # Left by a model that broke before its gates.
                    self.warehouse.drop(table)
            self._note_build(journal, plan, built, queries.tables)
            screening.after_build(journal.current_state.quarantine).save(self.lake)
            models = (s for node, s in unbuilt.items() if graph[node].table or s.status == "error")
            journal.update(inputs=inputs, unbuilt=tuple(models), identities=progress.identities)
        has_more = self.feed.has_more()
        changes = changes if self.is_as_left else Changes()
        changes = self._ladder_step(journal, batch, queries).after(changes, has_more=has_more)
        journal.update(error=None)
        # A failed gate will fail again until something changes. An error may not.
        if is_all and not has_more and all(step.status != "error" for step in unbuilt.values()):
            write_progress(self.warehouse, progress.changed(inputs=inputs))
        return tuple(built.steps.values()), changes

    def _freeze(self, journal: Journal) -> Batch:
        batch = Batch.read(self.lake, journal.as_of)
        return replace(batch, deliveries=tuple(filter(self.feed.includes, batch.deliveries)))

    def _graph(self, journal: Journal, *, afresh: bool = False) -> Graph:
        own = own_nodes(self.dbt, self.lake, afresh=afresh)
        graph = graph_of(self.project, self.warehouse.dialect, own)
        declared = declared_models(graph, self.project, self.dbt.project)
        self.cataloguer.trace(graph)
        journal.update(models=with_additions(declared, self.lake))
        return graph

    def _build_nodes(
        self,
        journal: Journal,
        plan: Plan,
        silver: Silver,
        increments: Mapping[str, Increment],
        held_back: list[Node],
    ) -> Built:
        """Silver, and then whatever of dbt's lies below nothing that failed."""
        done, total = count(1), len(plan.selected) - len(held_back)

        def on_done() -> None:
            self.report("Building", next(done), total)

        if total:
            self.report("Building", 0, total)
            journal.update(build_id=journal.run_id)
        built = silver.build([n for n in plan.selected if n.is_generated], increments, on_done)
        stopped = plan.below({*built.failed, *(node.id for node in held_back)})
        own = [node for node in plan.selected if not node.is_generated]
        skipped = {
            node.id: Step(step=node.name, status="skipped", started_at=self.clock(), seconds=0)
            for node in own
            if node.id in stopped
        }
        parts = [built, Built(skipped, [])]
        if nodes := [node for node in own if node.id not in stopped]:
            parts.append(self.dbt.build(nodes, self.warehouse, on_done))
        return Built.together(parts)

    def _note_build(self, journal: Journal, plan: Plan, built: Built, tables: Tables) -> None:
        warnings = list(intake_warnings(self.project, plan.batch))
        untouched = {node.name for node in plan.graph.values()} - {n.name for n in plan.selected}
        earlier = [gate for gate in journal.current_state.gates if gate.node in untouched]
        journal.steps += built.steps.values()
        journal.gates += warnings + built.gates
        journal.update(
            as_of=plan.batch.as_of,
            built_by=journal.run_id,
            gates=tuple(sorted(earlier + journal.gates, key=lambda gate: gate.model)),
            quarantine=publish_quarantine(self.warehouse, self.project.entities, tables),
        )

    def _ladder_step(self, journal: Journal, batch: Batch, queries: Queries) -> LadderStep:
        self.report("Reconciling", 0, 0)
        return LadderStep(self.project, self.lake, self.clock, journal, batch, queries)

    def _is_up_to_date(
        self, journal: Journal, progress: Progress, tables: Collection[str], as_of: datetime | None
    ) -> bool:
        current_state = journal.current_state
        expected = (table for node, table in progress.tables.items() if node not in progress.behind)
        return (
            progress.inputs == inputs_version(self.project.layout, self.lake)
            and progress.run_id == current_state.built_by
            and as_of in (None, progress.as_of)
            and current_state.holds_at(journal.as_of)
            and all(table in tables for table in expected)
            and not (current_state.error or current_state.is_in_doubt)
        )

    def _note_open_deliveries(self, journal: Journal) -> bool:
        """Brings the first rung up to date by itself. Says whether that changed it."""
        before = journal.current_state.ladder
        journal.ladder = list(check_open_deliveries(open_attempts(self.lake)))
        journal.update(ladder=(*journal.ladder, *journal.current_state.ladder_of_lake))
        return journal.current_state.ladder != before

    def _drop(self, table: str) -> None:
        """A table whose model is gone would otherwise go on showing old figures."""
        self.warehouse.drop(table)
        if table.startswith("silver."):
            self.warehouse.drop(table.replace("silver.", "set_aside.", 1))

    def record(self, journal: Journal) -> None:
        journal.record()
        self.warehouse.create_schemas(SCHEMAS)
        self._copy_records(journal)

    def _copy_records(self, journal: Journal) -> None:
        self.cataloguer.relist(journal.current_state, refresh_ops(self.lake, self.warehouse))

    @contextmanager
    def _recording_failure(self, journal: Journal) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            journal.update(error=str(error) or "it was interrupted")
            with suppress(WeirError, OSError):  # The first failure is the one to report.
                self.record(journal)
            raise
