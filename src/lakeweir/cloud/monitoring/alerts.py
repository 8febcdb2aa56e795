"""The alert timer: it chooses which problems to alert on, and logs each alert."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta

from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.intake.events import poisoned_since
from lakeweir.cloud.logs import log
from lakeweir.cloud.monitoring.health import environment_health
from lakeweir.cloud.monitoring.news import TIME_TO_PASS, Found, follows_from_a_gate, tell
from lakeweir.cloud.monitoring.unguarded import TIME_TO_DEPLOY, still_unguarded
from lakeweir.cloud.runs.backlog import Backlog
from lakeweir.core.causes import Cause
from lakeweir.core.errors import in_environment
from lakeweir.core.escaping import escape
from lakeweir.guard.months import when
from lakeweir.outputs.alerts import LOG, Alert, Post, Route
from lakeweir.outputs.redaction import without_values
from lakeweir.pipeline.health import Health
from lakeweir.pipeline.verdict import OpenProblem

_RETRIED = ("run", "model")
_NO_NEWS = (Cause.RUN_FAILED, Cause.STOPPED_BY_GUARD, Cause.DEPLOYING)
_HANDLED_ELSEWHERE = (Cause.RUN_FAILED, Cause.LOADING_HALTED, Cause.STOPPED_BY_GUARD)
_POISON_IS_NEWS = timedelta(hours=24)


def send_alerts(env: CloudEnvironment, routes: Sequence[Route]) -> None:
    with env.leases.hold("alerts") as is_held:
        if is_held:
            health = environment_health(env, list(env.landing.list()), Backlog.glance)
            found = [*_of_unguarded(env), *_of_health(health), *_of_poison(env)]
            log_trouble(tell(env.lake, Post(routes, env.clock), found, health))


def log_trouble(trouble: Mapping[str, str], **ids: object) -> None:
    """Log each failing alert channel, which triggers Azure Monitor's `mail-failed` rule."""
    for channel, why in trouble.items():
        log("mail_failed", logging.ERROR, channel=channel, error=why, **ids)


def _log(alert: Alert) -> None:
    """Log an alert, for Azure Monitor's `page` and `forwarded` rules."""
    subject, runbook = escape(alert.subject), alert.runbook
    if alert.cause:
        codes = {"cause": alert.cause, "topic": alert.topic, "runbook": runbook}
        log("alert", logging.WARNING, kind=alert.kind, subject=subject, **codes)
    else:
        log("guard", logging.WARNING, kind=alert.kind, reason=subject, runbook=runbook)


TO_THE_LOG = Route(LOG, _log)


def _of_health(health: Health) -> Iterator[Found]:
    """Yield the problems to alert on, except what a retry may fix or a failed gate explains."""
    problems = health.problems
    retried = [problem for problem in problems if problem.kind in _RETRIED]
    causes = {problem.cause for problem in problems}
    for problem in problems:
        if problem.cause == Cause.LOADING_HALTED:
            details = (f"{p.subject}: {p.detail}" for p in map(without_values, retried))
            yield Found(problem.changed(detail="\n".join((problem.detail, *details))))
        elif problem in retried:
            if causes.isdisjoint(_HANDLED_ELSEWHERE):  # Nobody is going to try again.
                yield Found(problem, TIME_TO_PASS)
        elif problem.cause not in _NO_NEWS and not follows_from_a_gate(problem):
            yield Found.of(problem)


def _of_unguarded(env: CloudEnvironment) -> Iterator[Found]:
    for sighting in still_unguarded(env):
        workspace = sighting.workspace
        problem = OpenProblem(
            kind="hosting",
            subject=f"the workspace {workspace.name} is unguarded",
            cause=Cause.UNGUARDED,
            detail=f"Since {when(sighting.since)} the generation record has not named "
            f"{workspace.id}, so nothing stops its compute.",
            next_step=in_environment(Cause.UNGUARDED.remedy, env.name),
            parts=(workspace.host,),
        )
        may_be_deploying = env.clock() < sighting.since + TIME_TO_DEPLOY
        yield Found(problem, TIME_TO_DEPLOY * may_be_deploying)


def _of_poison(env: CloudEnvironment) -> Iterator[Found]:
    for poisoned in poisoned_since(env.lake, env.clock() - _POISON_IS_NEWS):
        problem = OpenProblem(
            kind="hosting",
            subject=f"the event for {poisoned.path} kept failing"
            if poisoned.path
            else "the queue held a message that is no event",
            cause=Cause.POISON_MESSAGE,
            detail="The Function app's log says why, and the lake keeps it under poison/.",
        )
        yield Found(problem)
