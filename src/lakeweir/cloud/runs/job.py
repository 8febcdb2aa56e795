"""What one run of the job does: load a batch, check, export, close, or apply the catalog."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial

from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.intake.handler import Handler
from lakeweir.cloud.intake.pending import catch_up
from lakeweir.cloud.logs import log
from lakeweir.cloud.monitoring.overdue import refresh_overdue
from lakeweir.cloud.runs import exports
from lakeweir.cloud.runs.backlog import Backlog, read_loaded
from lakeweir.cloud.runs.launches import RECEIPT, Order, Receipt
from lakeweir.cloud.runs.replay import Replay
from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.core.ports import Warehouse, Workspace
from lakeweir.core.records import replace_record
from lakeweir.guard.estimate import save_metered
from lakeweir.guard.generation import Generation
from lakeweir.ingest.ledger import LEDGER, Accepted
from lakeweir.ingest.sweep import Progress
from lakeweir.ingest.sweep_result import Swept
from lakeweir.pipeline.closing import close_period
from lakeweir.pipeline.export import export, export_as_checked
from lakeweir.pipeline.export_files import NothingToExportError
from lakeweir.pipeline.run import Pipeline
from lakeweir.pipeline.state import (
    CURRENT_STATE,
    LOADED,
    LakeBehindError,
    Loaded,
    Tariff,
    forget_progress,
    read_current_state,
)
from lakeweir.project.load import Project
from lakeweir.transform.catalog import read_state
from lakeweir.transform.dbt import Dbt
from lakeweir.transform.project_files import project_version

_WHOLE_LADDER_EVERY = timedelta(hours=24)
"""How often the whole ladder is checked, even if deliveries keep the backlog from emptying."""


@dataclass
class NextBatch:
    """Chooses a job run's deliveries: those already loaded, plus the oldest of the backlog."""

    project: Project
    environment: CloudEnvironment
    loaded: Loaded
    """The records loaded so far. `take_in` adds this batch's."""
    replay: Replay | None = None
    is_capped: bool = False
    is_whole: bool = field(default=True, init=False)

    def take_in(self, run_id: str, progress: Progress) -> Swept:
        swept = Handler(self.project, self.environment, run_id, is_job=True).sweep()
        backlog = Backlog.read(self.environment.lake)
        if self.replay:
            backlog = backlog.within(self.replay.final_totals.loaded.records)
        batch = backlog.next_batch(self.environment.settings.batch.max_rows)
        self.is_capped = len(batch) < len(backlog.deliveries)
        paths = [accepted.path for accepted in batch] + [entry.path for entry in backlog.decisions]
        self.loaded = self.loaded.changed(records=self.loaded.records.union(paths))
        log("batch", run_id=run_id, deliveries=[f"{a.entity}/{a.delivery}" for a in batch])
        return swept

    def includes(self, accepted: Accepted) -> bool:
        return accepted.path in self.loaded.records

    def has_more(self) -> bool:
        now, last = self.environment.clock(), self.loaded.whole_ladder_at
        ledger = self.environment.lake.list(LEDGER)
        has_grown = any(entry.path not in self.loaded.records for entry in ledger)
        is_recent = last is not None and now - last < _WHOLE_LADDER_EVERY
        self.is_whole = not (self.is_capped or (has_grown and is_recent and not self.replay))
        if self.is_whole:
            self.loaded = self.loaded.changed(whole_ladder_at=now)
        return not self.is_whole


@dataclass(frozen=True)
class Job:
    project: Project
    environment: CloudEnvironment
    generation: Generation
    workspace: Workspace
    warehouse: Warehouse
    dbt: Dbt
    tariff: Tariff | None = None

    def run(self, order: Order, token: str) -> None:
        """Carry out an order. Bad data fails no run, since a retry would only cost money."""
        env, lake = self.environment, self.environment.lake
        warehouse_id = self.generation.warehouse_id
        if why := env.why_nothing_may_start(self.generation):
            raise ServiceError(why)
        with env.leases.hold("run") as is_held:
            if not is_held:
                raise ServiceError("Another run is writing to this lake.")
            replay = Replay.pending(lake, self.generation)
            feed = NextBatch(self.project, env, read_loaded(lake), replay)
            try:
                receipt = self._carry_out(order, feed, token)
                if env.budget:
                    with suppress(ServiceError):
                        save_metered(self.warehouse, warehouse_id, lake, env.clock())
            except LakeBehindError as error:
                # Only the job sees the warehouse, so this is how `status` and the timers know.
                state = read_current_state(lake).changed(shortfall=error.shortfall)
                replace_record(lake, CURRENT_STATE, state)
                receipt = Receipt(token=token, shortfall=error.shortfall)
            finally:
                self._stop_warehouse()
            if receipt.has_exported:
                exports.upload(self.project.layout.export, env.export)
            refresh_overdue(self.project, env)
            replace_record(lake, RECEIPT, receipt)
        log("done", token=token, task=order.task, run_id=receipt.run_id)
        if broken := [step.step for step in receipt.built if step.status == "error"]:
            raise ServiceError(f"{', '.join(broken)} did not build.")

    def _carry_out(self, order: Order, feed: NextBatch, token: str) -> Receipt:
        env = self.environment
        pipeline = Pipeline(
            self.project,
            env.landing,
            env.lake,
            self.warehouse,
            self.dbt,
            env.clock,
            feed,
            tariff=self.tariff,
            confirmation=order.confirmation,
            environment=env.name,
            forget_copies=partial(exports.delete, env.export),
        )
        if order.smoke:  # Each test has a new lake, and they share one catalog.
            forget_progress(self.warehouse)
        if order.task == "catalog":
            pipeline.cataloguer.trace()
            receipt = Receipt(token=token, applied=pipeline.cataloguer.try_to_apply())
        elif order.task == "load":
            receipt = self._load(order, pipeline, feed, token)
        elif order.closing:
            try:
                receipt = Receipt(token=token, closed=close_period(pipeline, order.closing))
            except UsageError as error:  # The job's own failure would only have it retried.
                receipt = Receipt(token=token, refusal=str(error))
        else:
            receipt = self._check(order, pipeline, token)
        # After a capped batch, the next would replace the tables again.
        if order.task != "catalog" and not receipt.is_capped:
            pipeline.cataloguer.apply_after_change(unasked=True)
        for warning in read_state(env.lake).warnings:
            log("catalog", logging.WARNING, warning=warning)
        return receipt

    def _check(self, order: Order, pipeline: Pipeline, token: str) -> Receipt:
        env, folder = self.environment, self.project.layout.export
        if order.task == "reconcile":
            exports.download(env.export, folder)
            pipeline.reconcile()
        else:
            export(pipeline, folder, silver=False)
        run_id = read_current_state(env.lake).run_id
        return Receipt(token=token, run_id=run_id, has_exported=order.task == "export")

    def _load(self, order: Order, pipeline: Pipeline, feed: NextBatch, token: str) -> Receipt:
        env = self.environment
        # Read first, since the run replaces the ladder's results for the last export.
        before = read_current_state(env.lake)
        if feed.replay:  # Tables may have outlived their workspace, and are not taken on trust.
            is_first = feed.loaded.generation is None
            order = Order(full_refresh=is_first, as_of=feed.replay.final_totals.as_of)
        outcome = pipeline.run(full_refresh=order.full_refresh, as_of=order.as_of)
        by = {"generation": self.generation.number, "project": project_version(self.project)}
        replace_record(env.lake, LOADED, loaded := feed.loaded.changed(**by))
        catch_up(env.lake, loaded)

        is_broken = any(step.status == "error" for step in outcome.built)
        if feed.replay and feed.is_whole and not is_broken:
            feed.replay.compare(loaded)
        may_export = env.settings.export and feed.is_whole and not is_broken
        exported = None
        if may_export and not (exports.is_intact(before) and exports.is_current(env)):
            with suppress(NothingToExportError):
                folder = self.project.layout.export
                reused = exports.reusable(env.export, before, outcome.changes)
                exported = export_as_checked(pipeline, folder, silver=False, reused=reused)
        return Receipt(
            token=token,
            run_id=outcome.run_id,
            attempts=outcome.swept.attempts,
            strays=outcome.swept.strays,
            built=outcome.built,
            is_capped=feed.is_capped or bool(feed.replay and Backlog.read(env.lake).deliveries),
            has_exported=exported is not None,
        )

    def _stop_warehouse(self) -> None:
        """Stop the warehouse unless others use it. Otherwise it stops itself once it is idle."""
        try:
            if not self.workspace.stop_unshared_warehouse(self.generation.warehouse_id):
                log("warehouse_left_running", reason="Others may be using it.")
        except ServiceError as error:
            log("warehouse_left_running", logging.WARNING, error=str(error))
