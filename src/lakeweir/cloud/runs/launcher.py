"""The launcher: it starts the job when a batch is due, one run at a time, and follows each run."""

import logging
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.logs import log
from lakeweir.cloud.runs.backlog import Backlog
from lakeweir.cloud.runs.launches import LAUNCHES, Launch, Launches, Order, Receipt, read_receipt
from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.core.ports import RefusedError, RunState, Workspace
from lakeweir.core.records import replace_record
from lakeweir.guard.enforcement import was_cleared_since
from lakeweir.guard.generation import Generation
from lakeweir.guard.rule import Facts, pace_of
from lakeweir.guard.storage import InLake
from lakeweir.pipeline.health import NextRun
from lakeweir.pipeline.state import CurrentState, read_current_state

_FIRST_PAUSE = timedelta(minutes=10)
"""The wait before a failed run is tried again. It doubles each time."""


@dataclass(frozen=True)
class Launcher:
    environment: CloudEnvironment
    generation: Generation
    workspace: Workspace

    def tick(self) -> None:
        """Follow the current run, and start the next one if it is due."""
        env, lake = self.environment, self.environment.lake
        with env.leases.hold("launcher") as is_held:
            if is_held:
                launches = self._follow(Launches.of(lake, self.generation))
                if launches.current is None and not self._held_back():
                    run = next_run(env, launches, Backlog.glance(lake), read_current_state(lake))
                    if run and run.at <= env.clock():
                        self._start(launches, Order(), run.why)

    def carry_out(self, order: Order, pause: Callable[[], None]) -> Receipt:
        """Start a run that a person asked for, once no other is going, and wait for its receipt."""
        lake, token = self.environment.lake, None
        while True:
            with self.environment.leases.hold("launcher") as is_held:
                if is_held:
                    launches = self._follow(Launches.of(lake, self.generation))
                    if (why := self._held_back()) and not read_receipt(lake, token or ""):
                        raise UsageError(why)
                    if token is None and launches.current is None:
                        token, launches = self._start(launches, order, "a person asked")
                    if launches.silent_since:
                        later = "The timer carries on with it." if token else "Try again."
                        raise ServiceError(f"{launches.failure} {later}")
                    if token and (launches.current is None or launches.current.token != token):
                        if receipt := read_receipt(lake, token):
                            return receipt
                        raise ServiceError(launches.failure or "Another run has taken over.")
            pause()

    def _held_back(self) -> str | None:
        return self.environment.why_nothing_may_start(self.generation)

    def _start(self, launches: Launches, order: Order, reason: str) -> tuple[str, Launches]:
        launch = Launch(token=secrets.token_hex(16), order=order, at=self.environment.clock())
        log("launch", token=launch.token, task=order.task, reason=reason)
        launched_at = launch.at if order.loads_the_project else launches.launched_at
        launches = self._save(launches, current=launch, launched_at=launched_at)
        return launch.token, self._follow(launches)

    def _follow(self, launches: Launches) -> Launches:
        launch = launches.current
        if launch is None:
            return launches
        if launch.run_id is None and self._held_back():
            return self._save(launches, current=None, silent_since=None)
        try:
            if launch.run_id is None:
                run_id = self.workspace.run_now(self.generation.job_id, launch.token)
                launch = launch.changed(run_id=run_id)
                launches = self._save(launches, current=launch)
                log("run_started", token=launch.token, job_run_id=run_id)
            state = self.workspace.run_state(launch.run_id or 0)
        except RefusedError as refusal:
            state = RunState(is_over=True, detail=str(refusal))
        except ServiceError as error:
            # The run may be under way, so the launch is kept, with its token.
            log("workspace_silent", logging.WARNING, token=launch.token, error=str(error))
            since = launches.silent_since or self.environment.clock()
            return self._save(launches, silent_since=since, failure=str(error))
        if state.is_over:
            return self._end(launches, launch, state)
        return self._save(launches, silent_since=None) if launches.silent_since else launches

    def _end(self, launches: Launches, launch: Launch, state: RunState) -> Launches:
        receipt = read_receipt(self.environment.lake, launch.token)
        ids = {"token": launch.token, "job_run_id": launch.run_id}
        if state.succeeded and receipt:
            log("run_ended", logging.INFO, **ids, run_id=receipt.run_id)
            # Checking or exporting does not show that loading works again.
            if not launch.order.loads_the_project:
                return self._save(launches, current=None, silent_since=None)
            # An error that is still recorded starts another run, which must count as an attempt.
            if not read_current_state(self.environment.lake).error:
                return self._save(launches.ended())
        # The guard or the second line ended it, which says nothing against the next one.
        if self._held_back() or was_cleared_since(self.environment.lake, launch.at):
            return self._save(launches.ended())
        log("run_failed", logging.ERROR, **ids, attempt=launches.failures + 1)
        if launch.run_id is not None:
            generation = self.generation
            with suppress(ServiceError):  # A run that was killed could not do this itself.
                self.workspace.stop_unshared_warehouse(generation.warehouse_id, generation.job_id)
        detail = "It ended without loading this lake." if state.succeeded else state.detail
        return self._save(
            launches.ended(),
            failures=launches.failures + 1,
            retry_at=self.environment.clock() + _FIRST_PAUSE * 2 ** min(launches.failures, 8),
            failure=f"Run {launch.run_id} failed. {detail}" if launch.run_id else detail,
        )

    def _save(self, launches: Launches, **changes: object) -> Launches:
        launches = launches.changed(**changes)
        replace_record(self.environment.lake, LAUNCHES, launches)
        return launches


def next_run(
    env: CloudEnvironment, launches: Launches, backlog: Backlog, state: CurrentState
) -> NextRun | None:
    """Return when the timer starts the next run and why, or None if it will start none."""
    wanted = _wanted(env, launches, backlog, state)
    if wanted is None or env.budget is None:
        return wanted
    facts = Facts.read(InLake(env.lake), env.require_policy(), env.clock())
    pace = pace_of(facts, launches.launched_at)
    if pace is None or (launches.retry_at and not pace.is_out_of_money):
        return wanted
    paced = NextRun(at=pace.not_before, why=pace.why, is_out_of_money=pace.is_out_of_money)
    return max(wanted, paced, key=lambda each: each.at)


def _wanted(
    env: CloudEnvironment, launches: Launches, backlog: Backlog, state: CurrentState
) -> NextRun | None:
    batching, now = env.settings.batch, env.clock()
    if state.shortfall or launches.failures >= batching.attempts:
        return None
    if launches.retry_at:
        return NextRun(at=launches.retry_at, why="the last run failed")
    wait = timedelta(minutes=batching.minutes)
    reasons: dict[str, datetime | None] = {
        "a delivery waits for the job to verify it": backlog.deferred_since,
        "the batch is large enough": backlog.reaching(batching.rows),
        f"deliveries and decisions wait up to {batching.minutes:,} minutes for more": (
            backlog.since and backlog.since + wait
        ),
        # The guard has cut its retries short.
        "the last run did not finish": now if state.error else None,
        # This waits as long as a delivery would, so that one run serves both.
        "something falls due": state.next_due and state.next_due + wait,
    }
    runs = (NextRun(at=at, why=why) for why, at in reasons.items() if at)
    return min(runs, key=lambda each: each.at, default=None)
