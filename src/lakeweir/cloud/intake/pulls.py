"""Running an environment's scheduled pulls."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.logs import describe, log
from lakeweir.core.errors import WeirError
from lakeweir.ingest.pull import PullAttempt, latest_attempt, record_attempt

if TYPE_CHECKING:
    from lakeweir.ingest.pull import Puller

_TICK = timedelta(minutes=5)
_FUNCTION_TIMEOUT = timedelta(minutes=30)
_RETRY = timedelta(minutes=30)
_DIED = "The last pull did not end. A Function has 30 minutes and 2 GB for it."


def _is_due(attempt: PullAttempt, every: timedelta, now: datetime) -> bool:
    wait = min(every, _RETRY) if attempt.failure else every
    # Ticks are a little early or late, and a pull must not wait for the next one each time.
    return now + _TICK / 2 >= attempt.began_at + (wait if attempt.has_ended else _FUNCTION_TIMEOUT)


def failed_pulls(env: CloudEnvironment) -> Iterator[tuple[str, str]]:
    """Yield each scheduled source whose latest pull failed, and why."""
    for source in env.settings.pulls:
        if failure := latest_attempt(env.lake, source).failure:
            yield source, failure


def pull_what_is_due(env: CloudEnvironment, puller: Puller, run_id: str) -> None:
    """Run the pulls that are due, longest waiting first. After five minutes, start no more."""
    began = env.clock()
    latest = {source: latest_attempt(env.lake, source) for source in env.settings.pulls}
    for source, last in sorted(latest.items(), key=lambda named: named[1].began_at):
        if _is_due(last, env.settings.pulls[source], began) and env.clock() < began + _TICK:
            _attempt(env, puller, source, last, run_id)


def _attempt(
    env: CloudEnvironment, puller: Puller, source: str, last: PullAttempt, run_id: str
) -> None:
    from lakeweir.ingest.pull import BusyError

    failure = last.failure if last.has_ended else _DIED
    attempt = PullAttempt(began_at=env.clock(), has_ended=False, failure=failure)
    record_attempt(env.lake, source, attempt)
    try:
        failure = "\n".join(_failures(puller, source, run_id)) or None
    except BusyError:
        record_attempt(env.lake, source, last)
        return
    except Exception as error:
        failure = describe(error)
    if failure:
        log("pull_failed", logging.ERROR, source=source, error=failure, run_id=run_id)
    record_attempt(env.lake, source, attempt.changed(has_ended=True, failure=failure))


def _failures(puller: Puller, name: str, run_id: str) -> Iterator[str]:
    for source in (each for each in puller.project.sources if each.name == name):
        for outcome in puller.pull(source):
            if isinstance(outcome, WeirError):
                yield str(outcome)
            else:
                log("pulled", **asdict(outcome), run_id=run_id)
