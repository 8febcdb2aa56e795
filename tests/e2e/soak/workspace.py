"""One generation's Databricks workspace: its job, as the launcher and the guard see it."""

from dataclasses import dataclass
from datetime import datetime

from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import RefusedError, RunState
from lakeweir.guard.generation import Generation
from lakeweir.guard.ports import Activity, Compute, Kind
from tests.e2e.soak.scheduler import MINUTE, Process

_ID = "/subscriptions/soak/resourceGroups/soak/providers/Microsoft.Databricks/workspaces/soak"
_JOB = Compute(Kind.JOB, "1", "the job")
CONTROLS = {"max_concurrent_runs": 1, "queue": False}


@dataclass
class Run:
    start: datetime
    process: Process | None = None
    end: datetime | None = None
    failure: str | None = None


class Workspace:
    """A `Workspace`, and a `Fleet`."""

    def __init__(self, number, scheduler, faults, random, job):
        """`job` is called with this workspace and a run's token."""
        self._scheduler, self._faults, self._random, self._job = scheduler, faults, random, job
        self._runs, self._tokens = [], {}
        self.job_controls, self.gone_at = dict(CONTROLS), None
        self.generation = Generation(
            **dict.fromkeys(("warehouse_id", "catalog", "lake_url"), "soak"),
            number=number,
            job_id=int(_JOB.id),
            workspace_id=_ID,
            workspace_url=f"https://workspace-{number}",
        )

    @property
    def active(self):
        return {id_: run for id_, run in enumerate(self._runs) if run.end is None}

    def delete(self):
        if self.gone_at is None:
            self.gone_at = self._scheduler.seconds + self._random.uniform(1, 12) * MINUTE
            for run in self.active.values():
                self._cancel(run, "teardown during a run")

    # For the launcher

    def run_now(self, job_id, token):
        return self._write(f"asks for the run {token}", lambda: self._start(token))

    def run_state(self, run_id):
        def state():
            if run_id >= len(self._runs):
                raise RefusedError(f"There is no run {run_id}.")
            run = self._runs[run_id]
            return RunState(run.end is not None, run.failure is None, run.failure or "")

        return self._read(state)

    def stop_unshared_warehouse(self, warehouse_id, job_id=None):
        return self._read(lambda: True)

    # For the guard

    def require_full_view(self):
        self._read(lambda: None)

    def survey(self, kind):
        def runs():
            return [Compute(kind, str(id_), _JOB.name, "running") for id_ in self.active]

        return self._read(runs) if kind == Kind.RUN else [_JOB] * (kind == Kind.JOB)

    def runs(self, since):
        return self._read(
            lambda: [Activity(_JOB.name, r.start, r.end, int(_JOB.id)) for r in self._runs]
        )

    def queries(self, since):
        return []

    def controls(self, compute):
        return self._read(lambda: dict(self.job_controls))

    def change(self, compute, controls):
        self._write(f"sets {controls}", lambda: self.job_controls.update(controls))

    def stop(self, compute):
        run = self._runs[int(compute.id)]
        self._write(f"cancels run {compute.id}", lambda: self._cancel(run, "kill during a run"))

    def _start(self, token):
        if token not in self._tokens:
            self._tokens[token] = len(self._runs)
            self._runs.append(self._new_run(token))
        return self._tokens[token]

    def _new_run(self, token):
        scheduler, run = self._scheduler, Run(self._scheduler.now)

        def end(failure):
            run.end, run.failure = scheduler.now, failure

        def work():
            scheduler.sleep(self._random.uniform(1, 6) * MINUTE)
            if self._faults.strikes("failed job"):
                later = self._random.uniform(0, MINUTE)
                scheduler.start("Databricks", lambda: scheduler.kill(run.process), after=later)
            self._job(self, token)

        if len(self.active) >= self.job_controls["max_concurrent_runs"]:
            end("MAX_CONCURRENT_RUNS_EXCEEDED")
        else:
            run.process = scheduler.start(f"run {len(self._runs)}", work, on_end=end)
        return run

    def _cancel(self, run, fault):
        if run.end is None and run.process.died_at is None:
            self._faults.note(fault)
            self._scheduler.kill(run.process)

    def _read(self, effect):
        return self._faults.read("The workspace", lambda: self._unless_deleted(effect))

    def _write(self, what, effect):
        return self._faults.write("The workspace", what, lambda: self._unless_deleted(effect))

    def _unless_deleted(self, effect):
        if self.gone_at is not None:
            raise ServiceError("The workspace does not answer.")
        return effect()
