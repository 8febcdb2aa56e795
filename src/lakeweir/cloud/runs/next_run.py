"""When the timer starts the next run, and why not sooner."""

from datetime import datetime, timedelta

from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.runs.backlog import Backlog
from lakeweir.cloud.runs.launches import Launches
from lakeweir.guard.rule.facts import Facts
from lakeweir.guard.rule.pace import pace_of
from lakeweir.guard.storage import InLake
from lakeweir.pipeline.health import NextRun
from lakeweir.pipeline.state.history import CurrentState


def next_run(
    environment: CloudEnvironment, launches: Launches, backlog: Backlog, current_state: CurrentState
) -> NextRun | None:
    """Return the next run, or None if nothing waits for one or only a person can start it."""
    wanted = _wanted(environment, launches, backlog, current_state)
    if wanted is None or environment.budget is None:
        return wanted
    facts = Facts.read(InLake(environment.lake), environment.require_policy(), environment.clock())
    pace = pace_of(facts, launches.launched_at)
    if pace is None or (launches.retry_at and not pace.is_out_of_money):
        return wanted
    paced = NextRun(at=pace.not_before, why=pace.why, is_out_of_money=pace.is_out_of_money)
    return max(wanted, paced, key=lambda each: each.at)


def _wanted(
    environment: CloudEnvironment, launches: Launches, backlog: Backlog, current_state: CurrentState
) -> NextRun | None:
    batching, now = environment.settings.batch, environment.clock()
    if current_state.shortfall or launches.failures >= batching.attempts:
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
        "the last run did not finish": now if current_state.error else None,
        # This waits as long as a delivery would, so that one run serves both.
        "something falls due": current_state.next_due and current_state.next_due + wait,
    }
    runs = (NextRun(at=at, why=why) for why, at in reasons.items() if at)
    return min(runs, key=lambda each: each.at, default=None)
