"""One run from start to end, on any store and any engine: `weir run` and `weir reconcile`.

intake     Verify what is in landing, and enter it in the ledger. Stop here if nothing is new.
land       Check the hash chain, and seal the new ledger records. Put them into Bronze.
erase      Apply erasures, purges and `retention` to the lake, if there are any.
plan       Hold deliveries that contradict others, and work out which tables to build.
build      Build Silver, and then the project's dbt models.
reconcile  Run the ladder over what has changed.
shred      After an erasure, have the engine and the exports let go of the old rows.
record     Write what happened to the lake, and copy it to the `ops` tables.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, partial

from lakeweir.core.errors import NothingBuiltError, WeirError
from lakeweir.core.ports import Clock, Store, Warehouse
from lakeweir.ingest.ledger import Batch, Ledger, carry_over, open_attempts, retire_superseded
from lakeweir.ingest.senders import Senders
from lakeweir.ingest.verify import refresh_readings, remove_replaced
from lakeweir.pipeline.holds import Screening
from lakeweir.pipeline.outcome import Outcome
from lakeweir.pipeline.planning.increments import changes_of, increments_of
from lakeweir.pipeline.planning.plan import Plan, make_plan
from lakeweir.pipeline.planning.rule_changes import RuleChanges
from lakeweir.pipeline.quarantine import publish_quarantine
from lakeweir.pipeline.state.confirmations import Confirmation
from lakeweir.pipeline.state.history import Journal, Tariff, inputs_version, read_current_state
from lakeweir.pipeline.state.ledger_index import LakeBehindError, LedgerIndex, update_index
from lakeweir.pipeline.state.lost_records import check_for_lost_records, seal_records
from lakeweir.pipeline.state.progress import (
    Progress,
    forget_hand_builds,
    read_progress,
    write_progress,
)
from lakeweir.pipeline.steps.build import Silver, build_nodes, drop_tables
from lakeweir.pipeline.steps.catalog import Cataloguer
from lakeweir.pipeline.steps.erase import EraseStep
from lakeweir.pipeline.steps.intake import Feed, intake_warnings
from lakeweir.pipeline.steps.ladder import LadderStep
from lakeweir.pipeline.steps.land import SCHEMAS, hand_over, land, landed_already
from lakeweir.pipeline.steps.ops import refresh_ops
from lakeweir.project.layout import LOCAL
from lakeweir.project.load import Project
from lakeweir.project.scaffold import ensure_dbt_project
from lakeweir.reconcile.changes import Changes
from lakeweir.reconcile.layers import check_open_deliveries
from lakeweir.reconcile.queries import Queries
from lakeweir.transform.catalog import Tables
from lakeweir.transform.dbt import Dbt, declared_models, refresh_generated, with_additions
from lakeweir.transform.graph import Graph
from lakeweir.transform.nodes import graph_of, own_nodes
from lakeweir.transform.results import Built, Step
from lakeweir.transform.silver import Increment

Report = Callable[[str, int, int], None]
"""A progress callback. It takes the activity's name, the parts done and the total."""


@dataclass(frozen=True)
class _Landed:
    batch: Batch
    inputs: str
    ledger_index: LedgerIndex
    is_whole_ledger: bool


@dataclass(frozen=True)
class _Planned:
    plan: Plan
    edits: RuleChanges
    increments: Mapping[str, Increment]
    silver: Silver
    screening: Screening
    before: Progress
    started: Progress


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
    erases: bool = True
    forget_copies: Callable[[], None] = lambda: None
    """Deletes the exports and reports that may hold values which an erasure has just removed."""

    @property
    def cataloguer(self) -> Cataloguer:
        return Cataloguer(self.project, self.lake, self.warehouse, self.dbt)

    def run(self, *, full_refresh: bool = False, as_of: datetime | None = None) -> Outcome:
        """Take in what is in landing, and bring the tables up to date if anything has changed."""
        tables = self.warehouse.tables()
        progress = check_for_lost_records(self.lake, self.warehouse, tables, self.confirmation)
        ensure_dbt_project(self.project.layout, self.project.settings.name)
        refresh_generated(self.project, self.dbt.project)
        journal = Journal("run", self.lake, self.clock, as_of, self.tariff)
        with self._recording_failure(journal):
            with journal.step("intake"):
                carry_over(self.project, self.lake)
                swept = self.feed.take_in(journal.run_id, partial(self.report, "Verifying"))
            is_forced = full_refresh or self.confirmation
            if is_forced or not self._is_up_to_date(journal, progress, tables, as_of):
                built, changes = self._load(journal, progress, tables, full_refresh)
            elif self._note_open_deliveries(journal) or swept.attempts:
                built, changes = (), Changes()  # Nothing to build, but something to record.
            else:
                if not self.cataloguer.is_listed(tables):  # Edited, or the last run died early.
                    self.cataloguer.trace()
                    self._copy_records(journal)
                return Outcome(None, swept)
        self.record(journal)
        return Outcome(journal.run_id, swept, built, changes=changes)

    def _load(
        self, journal: Journal, before: Progress, tables: Tables, full_refresh: bool
    ) -> tuple[tuple[Step, ...], Changes]:
        """Land, plan, build and reconcile. Return the nodes' steps, and what they changed."""
        self.report("Landing", 0, 0)
        with journal.step("land"):
            landed = self._land(journal, before, tables, full_refresh)
        self.report("Planning", 0, 0)
        with journal.step("plan"):
            planned = self._plan(journal, before, landed, full_refresh)
        with journal.step("build"):
            built, changes, progress = self._build(journal, planned)
            queries = Queries(self.warehouse)
            self._close_build(journal, planned, built, queries.tables)
            journal.update(inputs=landed.inputs, identities=progress.identities)
        has_more = self.feed.has_more()
        ladder = self._ladder_step(journal, planned.plan.batch, queries)
        changes = ladder.after(changes if self.is_as_left else Changes(), has_more=has_more)
        if self._eraser and not (has_more or journal.current_state.unbuilt):
            self._eraser.finish(journal, self.forget_copies)
        due = journal.current_state.next_due, self._eraser.next_due() if self._eraser else None
        journal.update(error=None, next_due=min(filter(None, due), default=None))
        # Only now may the next run stop early. A failed gate would fail again; an error may not.
        has_error = any(step.status == "error" for step in built.failed.values())
        if landed.is_whole_ledger and not has_more and not has_error:
            write_progress(self.warehouse, progress.changed(inputs=landed.inputs))
        return tuple(built.steps.values()), changes

    def _land(
        self, journal: Journal, before: Progress, tables: Tables, full_refresh: bool
    ) -> _Landed:
        """Choose the batch of deliveries that this run loads, and load it into Bronze."""
        seal_records(self.lake, before)
        self.warehouse.create_schemas(SCHEMAS)
        as_read = Ledger(self.lake).accepted()
        retire_superseded(self.landing, self.lake, as_read, self.clock())
        read_again = refresh_readings(
            self.project, self.lake, journal.run_id, self.clock(), rehash=full_refresh
        )
        if read_again != as_read:
            seal_records(self.lake, before)
        in_bronze = {} if full_refresh else landed_already(before, journal.current_state, tables)
        while True:
            # Taken before the batch is: whatever is recorded meanwhile is then seen as new.
            inputs = inputs_version(self.project.layout, self.lake)
            batch = self._read_batch(journal)
            ledger_index = update_index(self.lake)
            is_whole_ledger = len(batch.deliveries) == Ledger(self.lake).count()
            land(self.project, self.warehouse, batch, in_bronze)
            if not (self._eraser and self._eraser.apply(batch, before)):
                break
            seal_records(self.lake, before)
            in_bronze = {}
            journal.current_state = read_current_state(self.lake)  # It may have quoted a value.
        remove_replaced(self.lake, as_read, read_again)  # Bronze may have been a view of them.
        if self._eraser:
            self._eraser.delete_dropped()
            journal.update(erased=tuple(self._eraser.said))
        return _Landed(batch, inputs, ledger_index, is_whole_ledger)

    @cached_property
    def _eraser(self) -> EraseStep | None:
        given = self.project, self.lake, self.warehouse, self.cataloguer, self.clock
        step = EraseStep(*given, self.environment)
        return step if self.erases and step.is_wanted else None

    def _plan(
        self, journal: Journal, before: Progress, landed: _Landed, full_refresh: bool
    ) -> _Planned:
        """Place the holds, choose what to build, and note in the warehouse that it has begun."""
        graph, tables = self.read_graph(journal), self.warehouse.tables()
        silver = Silver(self.project, self.warehouse, tables, self.clock)
        senders = Senders(self.project.settings.senders_of(self.environment))
        given = self.project, self.lake, self.warehouse, landed.batch, graph, silver.build_view
        screening = Screening(*given, senders, afresh=full_refresh)
        batch = screening.before_build()
        plan = make_plan(graph, batch, before, tables, full_refresh=full_refresh)
        if plan.needs_dbt:  # dbt starts anyway, so go by its files and not by the cached graph.
            graph = self.read_graph(journal, afresh=True)
            plan = make_plan(graph, batch, before, tables, full_refresh=full_refresh)
        if not before.tables:  # A deleted database must not let a change of rules pass unasked.
            before = before.changed(identities=journal.current_state.identities)
        edits = RuleChanges(self.project, self.lake, plan)
        started = edits.started(before).changed(ledger_index=landed.ledger_index)
        drop_tables(self.warehouse, set(before.tables.values()) - set(started.tables.values()))
        hand_over(self.warehouse, plan, before)
        increments = increments_of(plan, before, edits.unconfirmed(before, self.confirmation))
        write_progress(self.warehouse, started)
        forget_hand_builds(self.warehouse)
        return _Planned(plan, edits, increments, silver, screening, before, started)

    def _build(self, journal: Journal, planned: _Planned) -> tuple[Built, Changes, Progress]:
        """Build the planned nodes, and note in the warehouse which of them succeeded."""
        plan, edits, silver = planned.plan, planned.edits, planned.silver
        held_back, report = edits.held_back(planned.started), partial(self.report, "Building")
        if len(plan.selected) > len(held_back):
            journal.update(build_id=journal.run_id)
        built = build_nodes(plan, silver, planned.increments, self.dbt, held_back, report)
        changes = changes_of(plan, planned.before, silver.staged, self.warehouse)
        progress, replaced = edits.finished(plan.finished(planned.started, built.failed))
        progress = progress.changed(run_id=journal.run_id)
        drop_tables(self.warehouse, replaced)
        write_progress(self.warehouse, progress)
        return built, changes, progress

    def _close_build(
        self, journal: Journal, planned: _Planned, built: Built, tables: Tables
    ) -> None:
        """Publish the quarantine, save the holds, and enter the build's results in the journal."""
        for table in tables:
            if table.endswith("__stage"):  # Left by a model that broke before its gates.
                self.warehouse.drop(table)
        plan, graph = planned.plan, planned.plan.graph
        untouched = {node.name for node in graph.values()} - {n.name for n in plan.selected}
        earlier = [gate for gate in journal.current_state.gates if gate.node in untouched]
        journal.steps += built.steps.values()
        journal.gates += [*intake_warnings(self.project, plan.batch), *built.gates]
        journal.update(
            as_of=plan.batch.as_of,
            built_by=journal.run_id,
            gates=tuple(sorted(earlier + journal.gates, key=lambda gate: gate.model)),
            quarantine=publish_quarantine(self.warehouse, self.project.entities, tables),
        )
        planned.screening.after_build(journal.current_state.quarantine).save(self.lake)
        unbuilt = (s for n, s in built.failed.items() if graph[n].table or s.status == "error")
        journal.update(unbuilt=tuple(unbuilt))

    def record(self, journal: Journal) -> None:
        journal.record()
        self.warehouse.create_schemas(SCHEMAS)
        self._copy_records(journal)

    def reconcile(self, *, rehash: bool = True) -> None:
        """Run the whole ladder over the tables as they are, and build nothing."""
        progress = check_for_lost_records(self.lake, self.warehouse, self.warehouse.tables())
        journal = Journal("reconcile", self.lake, self.clock, None, self.tariff)
        if journal.current_state.run_id is None:
            raise NothingBuiltError
        journal.as_of = journal.current_state.as_of or journal.as_of
        seal_records(self.lake, progress)
        # New decisions apply here too, so the warehouse must note that it has seen them.
        if progress.tables and (ledger_index := update_index(self.lake)) != progress.ledger_index:
            write_progress(self.warehouse, progress.changed(ledger_index=ledger_index))
        ladder = self._ladder_step(journal, self._read_batch(journal), Queries(self.warehouse))
        ladder.afresh(rehash=rehash)
        self.record(journal)

    def is_idle(self) -> bool:
        """Tell whether a run would find nothing to do, if landing held no manifest."""
        journal, tables = Journal("run", self.lake, self.clock, None), self.warehouse.tables()
        return (
            self._is_up_to_date(journal, read_progress(self.warehouse, tables), tables, None)
            and not self._note_open_deliveries(journal)
            and self.cataloguer.is_listed(tables)
        )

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
        """Update the ladder's results for unaccepted deliveries. Return whether they changed."""
        before = journal.current_state.ladder
        journal.ladder = list(check_open_deliveries(open_attempts(self.lake)))
        journal.update(ladder=(*journal.ladder, *journal.current_state.ladder_of_lake))
        return journal.current_state.ladder != before

    def _read_batch(self, journal: Journal) -> Batch:
        batch = Batch.read(self.lake, journal.as_of)
        return replace(batch, deliveries=tuple(filter(self.feed.includes, batch.deliveries)))

    def read_graph(self, journal: Journal, *, afresh: bool = False) -> Graph:
        """Return the build graph, and note its models in the journal."""
        own = own_nodes(self.dbt, self.lake, afresh=afresh)
        graph = graph_of(self.project, self.warehouse.dialect, own)
        declared = declared_models(graph, self.project, self.dbt.project)
        self.cataloguer.trace(graph)
        journal.update(models=with_additions(declared, self.lake))
        return graph

    def _ladder_step(self, journal: Journal, batch: Batch, queries: Queries) -> LadderStep:
        self.report("Reconciling", 0, 0)
        return LadderStep(self.project, self.lake, self.clock, journal, batch, queries)

    def _copy_records(self, journal: Journal) -> None:
        self.cataloguer.relist(journal.current_state, refresh_ops(self.lake, self.warehouse))

    @contextmanager
    def _recording_failure(self, journal: Journal) -> Iterator[None]:
        try:
            yield
        except LakeBehindError:
            raise  # Recording it would copy the doubted records into the `ops` tables.
        except BaseException as error:
            journal.update(error=str(error) or "it was interrupted")
            with suppress(WeirError, OSError):  # The first failure is the one to report.
                self.record(journal)
            raise
