"""Runs the pipeline in an environment's Databricks job, which is billed."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from lakeweir.app.bootstrap.azure import open_launcher, open_warehouse
from lakeweir.app.session.azure import AzureSession
from lakeweir.app.session.queries import Reader
from lakeweir.cloud.runs import Backlog, Order, Receipt, Task, exports, read_launches, read_loaded
from lakeweir.core.errors import NothingBuiltError, ServiceError, UsageError
from lakeweir.guard.generation import Generation, require_generation
from lakeweir.ingest.manifest import unnamed_files
from lakeweir.ingest.sweep_result import Swept
from lakeweir.pipeline.closing import Closed, Closing
from lakeweir.pipeline.export_files import Exported
from lakeweir.pipeline.outcome import Outcome
from lakeweir.pipeline.state import Confirmation, LakeBehindError
from lakeweir.transform.catalog import Applied, read_state
from lakeweir.transform.project_files import project_version


@dataclass(frozen=True)
class AzureRunner:
    session: AzureSession

    def reader(self) -> AbstractContextManager[Reader]:
        session, generation = self.session, self._require_may_start()
        self._require_built()
        session.note(
            f"This wakes the SQL warehouse of {session.env}, which is billed until it stops itself."
        )
        return open_warehouse(session.environment, generation, session.credential)

    def run(
        self, *, full_refresh: bool, as_of: datetime | None, confirmation: Confirmation | None
    ) -> Outcome:
        session = self.session
        if not (full_refresh or as_of or confirmation) and self._is_up_to_date():
            return Outcome(None, Swept((), tuple(e.path for e in unnamed_files(session.landing))))
        self._ask_to_spend()
        waiting = len(Backlog.read(session.lake).deliveries)
        order = Order(full_refresh=full_refresh, as_of=as_of, confirmation=confirmation)
        receipts = [self.run_job(order)]
        while receipts[-1].is_capped and all(s.status != "error" for s in receipts[-1].built):
            receipts.append(self.run_job(Order(as_of=as_of)))
        if not self._is_deployed():
            differs = "ran the project as deployed, which differs from this one."
            session.note(f"The job of {session.env} {differs}")
        attempts = tuple(attempt for receipt in receipts for attempt in receipt.attempts)
        built = {step.step: step for receipt in receipts for step in receipt.built}
        last = receipts[-1]
        return Outcome(last.run_id, Swept(attempts, last.strays), tuple(built.values()), waiting)

    def require_may_run(self) -> None:
        """Ask now for a run that is to follow, so that nothing is recorded without it."""
        self._ask_to_spend()
        self.session.yes = True

    def has_current_export(self) -> bool:
        return exports.is_current(self.session.environment)

    def reconcile(self) -> None:
        self._run_task("reconcile")

    def close(self, closing: Closing) -> Closed:
        receipt = self._run_task("close", closing)
        if receipt.closed is None:
            raise UsageError(self.session.advice(receipt.refusal or "The job closed nothing."))
        if not self._is_deployed():
            differs = "went by the project as deployed, which differs from this one."
            self.session.note(f"The job of {self.session.env} {differs}")
        return receipt.closed

    def export(self, folder: Path, *, silver: bool) -> Exported:
        session = self.session
        if silver:
            raise UsageError(
                f"The export of {session.env} is shared with its readers, so --silver cannot add "
                "to it. `weir sql --csv` gives you a Silver table."
            )
        if session.health().current_state.shortfall or not self.has_current_export():
            self._run_task("export")
        if session.health().is_behind:
            waiting = "Deliveries or decisions are waiting, and are not in it. See `weir run`."
            session.note(session.advice(waiting))
        return exports.fetch(session.environment.export, folder)

    def apply_catalog(self, *, dry_run: bool) -> Applied:
        """Have the job write the catalog's comments and tags, since only a table's owner may."""
        session, applied = self.session, self._run_task("catalog").applied
        if not self._is_deployed():
            session.note(
                f"The job of {session.env} has the project as deployed, which may differ from this."
            )
        if applied is None:
            why = read_state(session.lake).apply_error
            raise ServiceError(f"The catalog was not applied: {why}")
        return applied

    def _run_task(self, task: Task, closing: Closing | None = None) -> Receipt:
        self._require_built()
        self._ask_to_spend()
        return self.run_job(Order(task=task, closing=closing))

    def run_job(self, order: Order) -> Receipt:
        session = self.session
        generation, pause = require_generation(session.lake, session.env), session.pauses()
        with session.progress() as report:
            report(f"Running in {session.env}; Ctrl-C leaves it running", 0, 0)
            launcher = open_launcher(session.environment, generation, session.credential)
            receipt = launcher.carry_out(order, pause)
        if receipt.shortfall:
            raise LakeBehindError(receipt.shortfall)
        return receipt

    def _require_may_start(self) -> Generation:
        generation = require_generation(self.session.lake, self.session.env)
        if why := self.session.environment.why_nothing_may_start(generation):
            raise UsageError(why)
        return generation

    def _ask_to_spend(self) -> None:
        self._require_may_start()
        self.session.require_consent(
            f"This starts the job of {self.session.env} and its SQL warehouse, which are billed."
        )

    def _require_built(self) -> None:
        if read_loaded(self.session.lake).generation is None:
            raise NothingBuiltError

    def _is_up_to_date(self) -> bool:
        """Whether a run would change nothing, so that the job need not start."""
        health, launches = self.session.health(), read_launches(self.session.lake)
        next_due = health.current_state.next_due
        return self._is_deployed() and not (
            health.is_behind
            or launches.current
            or launches.failures
            or (next_due and next_due <= self.session.environment.clock())
            or any(problem.kind in ("run", "model") for problem in health.problems)
            or health.current_state.is_in_doubt
        )

    def _is_deployed(self) -> bool:
        return read_loaded(self.session.lake).project == project_version(self.session.loaded)
