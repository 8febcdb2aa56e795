"""The health of an environment's data and of its services, read without waking any compute."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.intake.pulls import failed_pulls
from lakeweir.cloud.monitoring.overdue import read_overdue
from lakeweir.cloud.monitoring.raised import channel_problems
from lakeweir.cloud.runs.backlog import Backlog
from lakeweir.cloud.runs.launcher import next_run
from lakeweir.cloud.runs.launches import Launches
from lakeweir.core.causes import Cause
from lakeweir.core.ports import Entry, Store
from lakeweir.core.records import DamagedError, read_record
from lakeweir.guard.estimate import USAGE, Usage
from lakeweir.guard.generation import NO_JOB_YET, TO_FINISH, UNFINISHED, Generation, read_generation
from lakeweir.guard.months import when
from lakeweir.ingest.ledger import Ledger
from lakeweir.ingest.manifest import is_manifest
from lakeweir.pipeline.health import Health, NextRun, health_of
from lakeweir.pipeline.verdict import OpenProblem
from lakeweir.project.settings.senders import sender_container, split_sender
from lakeweir.reconcile.results import Result, Rung

_PATIENCE = timedelta(minutes=30)
_LONGEST_RUN = timedelta(hours=6)
_TIME_TO_VERIFY = _TIME_TO_DEPLOY = timedelta(hours=1)


def read_environment_health(env: CloudEnvironment) -> Health:
    return environment_health(env, list(env.landing.list()), Backlog.read)


def environment_health(
    env: CloudEnvironment, in_landing: Sequence[Entry], read_backlog: Callable[[Store], Backlog]
) -> Health:
    lake = env.lake
    health = health_of(env.landing, in_landing, lake, Ledger(lake).count, env.clock())
    ladder, is_behind = health.ladder, health.is_behind
    if overdue := read_overdue(lake):  # It is newer than what the last batch found.
        ladder = (*overdue.results, *health.without(_is_about_expected).ladder)
    hosting, run = [*_of_landing(env, in_landing, health)], None
    try:
        backlog = read_backlog(lake)
        is_behind |= backlog.since is not None
        generation = read_generation(lake)
        launches = Launches.of(lake, generation)
        held_back = env.why_nothing_may_start(generation)
        if not (held_back or launches.current):
            run = next_run(env, launches, backlog, health.current_state)
        hosting += _of_loading(env, generation, launches, run, held_back)
        hosting += (*_of_guard(env), *_of_pulls(env))
    except DamagedError as error:
        hosting.append(_problem("nothing can load", Cause.RECORD_DAMAGED, str(error), ""))
    hosting += channel_problems(lake, env.settings, env.clock())
    found = replace(health, ladder=ladder, is_behind=is_behind, next_run=run)
    return replace(found, hosting=tuple(hosting), environment=env.name)


def _of_landing(
    env: CloudEnvironment, in_landing: Sequence[Entry], health: Health
) -> Iterator[OpenProblem]:
    for folder, reason in sorted(env.unlisted.items()):
        subject = f"the container {sender_container(str(split_sender(folder)[0]))} cannot be read"
        detail, next_step = f"{reason}. No delivery in it is loaded.", "`weir deploy` makes it."
        yield _problem(subject, Cause.UNREADABLE_FILE, detail, next_step)
    long_ago = env.clock() - _TIME_TO_VERIFY
    old = {e.path for e in in_landing if is_manifest(e.path) and e.modified < long_ago}
    tried = (attempt.manifest_path for attempt in health.open_deliveries)
    if unseen := old and sorted(old.difference(tried)):
        detail = f"{len(unseen):,} in landing for over an hour, such as {unseen[0]}."
        yield _problem("nothing has verified some deliveries", Cause.NOT_HANDLED, detail)


def _of_loading(
    env: CloudEnvironment,
    generation: Generation | None,
    launches: Launches,
    run: NextRun | None,
    held_back: str | None,
) -> Iterator[OpenProblem]:
    batching, now, launch = env.settings.batch, env.clock(), launches.current
    is_late = run and run.at < now - _PATIENCE
    waiting = f"A run has been due since {when(run.at)}." if run else ""
    if generation and held_back == NO_JOB_YET:
        is_new = generation.guarded_since and now - generation.guarded_since < _TIME_TO_DEPLOY
        problem = _problem("nothing loads", Cause.DEPLOYING if is_new else Cause.NO_JOB, UNFINISHED)
        yield problem.changed(next_step=f"{TO_FINISH} {Cause.STOPPED_BY_GUARD.remedy}")
    elif held_back:
        yield _problem("nothing loads", Cause.STOPPED_BY_GUARD, held_back)
    elif launches.failures >= batching.attempts:
        subject = f"loading has stopped after attempt {launches.failures}"
        yield _problem(subject, Cause.LOADING_HALTED, launches.failure)
    elif launches.silent_since and launches.silent_since < now - _PATIENCE:
        yield _problem("the workspace does not answer", Cause.WORKSPACE_SILENT, launches.failure)
    elif launch and launch.at < now - _LONGEST_RUN:
        detail = f"Run {launch.run_id} was asked for at {when(launch.at)}."
        yield _problem("a run has not ended", Cause.RUN_STUCK, detail)
    elif is_late and generation is None:
        yield _problem("there is no workspace", Cause.NO_WORKSPACE, waiting)
    elif run and run.is_out_of_money:
        detail = f"Deliveries are archived, and wait until {when(run.at)}: {run.why}."
        yield _problem("nothing more loads this month", Cause.BUDGET_SPENT, detail)
    elif is_late:
        yield _problem("nothing has started the job", Cause.NOT_LAUNCHED, waiting)
    elif launches.failures and not launch:
        yield _problem("the last run failed", Cause.RUN_FAILED, launches.failure)


def _of_guard(env: CloudEnvironment) -> Iterator[OpenProblem]:
    usage = read_record(env.lake, USAGE, Usage) if env.budget else None
    if usage and usage.ticked_at < env.clock() - _PATIENCE:
        detail = f"Its last tick was at {when(usage.ticked_at)}."
        yield _problem("the spend guard is not running", Cause.GUARD_SILENT, detail)


def _of_pulls(env: CloudEnvironment) -> Iterator[OpenProblem]:
    for source, failure in failed_pulls(env):
        next_step = f"The timer tries again, from where it was. `weir pull {source}` tries now."
        yield _problem(f"{source} could not be pulled", Cause.PULL_FAILED, failure, next_step)


def _problem(subject: str, cause: Cause, detail: str, next_step: str | None = None) -> OpenProblem:
    step = cause.remedy if next_step is None else next_step
    return OpenProblem(kind="hosting", subject=subject, cause=cause, detail=detail, next_step=step)


def _is_about_expected(result: Result) -> bool:
    return result.rung == Rung.SOURCE_TO_FILE and result.check_name.endswith(".expected")
