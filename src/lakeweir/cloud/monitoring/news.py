"""Turning open problems into alerts: one when a problem is new, and one when it has closed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from lakeweir.cloud.monitoring.raised import RAISED, Incident, Raised, channel_of, read_raised
from lakeweir.core.causes import Cause, Group
from lakeweir.core.ports import Store
from lakeweir.core.records import digest, replace_record
from lakeweir.guard.months import when
from lakeweir.outputs.alerts import PROBLEM, RESOLVED, Alert, Post
from lakeweir.outputs.redaction import without_values
from lakeweir.pipeline.health import Health
from lakeweir.pipeline.verdict import OpenProblem
from lakeweir.project.settings.channels import Topic
from lakeweir.reconcile.results import Result, Verdict

TIME_TO_PASS = timedelta(hours=1)

_STILL_ARRIVING = (Cause.FILE_MISSING, Cause.SHORT_READ, Cause.LEFT_TO_JOB)
_OF_LOADING = (
    *(Cause.STOPPED_BY_GUARD, Cause.LOADING_HALTED, Cause.WORKSPACE_SILENT, Cause.RUN_STUCK),
    *(Cause.NO_WORKSPACE, Cause.BUDGET_SPENT, Cause.NOT_LAUNCHED, Cause.RUN_FAILED),
    *(Cause.DEPLOYING, Cause.NO_JOB),
)
"""The causes that stop loading. Only the first is reported, so they share one incident."""
_TOPICS: dict[str, Topic] = {Group.REJECTED.runbook: "deliveries", "budget-alert": "spend"}
"""The alert topic of a problem, by its runbook."""
_MOST_REMEMBERED = 50
_CLOSING = "`weir status` lists all that is open, with the details."


@dataclass(frozen=True)
class Found:
    """An open problem, and how long it has to clear by itself before it is alerted on."""

    problem: OpenProblem
    grace: timedelta = timedelta()

    @classmethod
    def of(cls, problem: OpenProblem) -> "Found":
        may_pass = problem.kind == "delivery" and problem.cause in _STILL_ARRIVING
        return cls(problem, TIME_TO_PASS * bool(may_pass or channel_of(problem)))

    @property
    def keys(self) -> list[str]:
        problem = self.problem
        parts = problem.parts or ("",)
        return [digest(problem.kind, problem.subject, problem.cause, part) for part in parts]


def follows_from_a_gate(problem: OpenProblem) -> bool:
    return problem.is_held_back and not problem.parts


def tell(lake: Store, post: Post, found: Sequence[Found], health: Health | None) -> dict[str, str]:
    """Store and send alerts for new and closed problems. Without `health`, none is closed."""
    before = read_raised(lake)
    raised = _with_news(before, found, _is_open_in(health, found), post.clock())
    if raised != before:
        replace_record(lake, RAISED, raised)
    return post.send(
        raised.outbox, lambda outbox: replace_record(lake, RAISED, raised.changed(outbox=outbox))
    )


def _with_news(
    before: Raised, found: Sequence[Found], is_open: Callable[[str, Incident], bool], now: datetime
) -> Raised:
    incidents = {name: each for name, each in before.open.items() if is_open(name, each)}
    occasion = now, len(before.outbox.taken)
    closed = (each for name, each in before.open.items() if name not in incidents)
    news = [alert for each in closed for alert in _recoveries(each, now)]
    showing = {_incident_of(each.problem) for each in found}
    hidden = (key for name, each in incidents.items() if name not in showing for key in each.keys)
    keys = (*hidden, *(key for each in found for key in each.keys))
    seen = {key: before.first_seen.get(key, now) for key in keys}
    sent = set(before.sent.intersection(seen))
    for each in found:
        name = _incident_of(each.problem)
        is_due = any(key not in sent and seen[key] + each.grace <= now for key in each.keys)
        # Release 0.1.0 stored what it had sent, but no incident, so one is opened for that too.
        if is_due or (name not in incidents and not sent.isdisjoint(each.keys)):
            alert = _alert(each.problem, digest(each.keys, occasion), now)
            if is_due:
                news.append(alert)
                sent.update(each.keys)
            if each.problem.cause != Cause.POISON_MESSAGE:
                incidents[name] = _noted(incidents.get(name), each, alert, sent)
    outbox = before.outbox.plus(news)
    return Raised(first_seen=seen, sent=frozenset(sent), open=incidents, outbox=outbox)


def _noted(incident: Incident | None, found: Found, alert: Alert, sent: set[str]) -> Incident:
    first, *later = (*(incident.alerts if incident else ()), alert.changed(detail="", next_step=""))
    keys = sent.intersection((*found.keys, *(incident.keys if incident else ())))
    problem, alerts = found.problem, (first, *later[-_MOST_REMEMBERED:])
    check = _check_of(problem.result) if problem.result else None
    return Incident(of=problem.kind, alerts=alerts, keys=keys, check=check)


def _check_of(result: Result) -> tuple[str, str]:
    return str(result.rung), result.check_name.partition(".")[0]


def _incident_of(problem: OpenProblem) -> str:
    match problem.kind:
        case "hosting" if problem.cause in _OF_LOADING:
            return "loading"
        case "delivery":
            return digest(problem.kind, problem.about)
    return digest(problem.kind, problem.subject)


def _is_open_in(health: Health | None, found: Iterable[Found]) -> Callable[[str, Incident], bool]:
    """Return a test of whether an incident is open. What could not be checked stays open."""
    if health is None or any(each.cause == Cause.RECORD_DAMAGED for each in health.hosting):
        return lambda name, incident: True
    names = set(map(_incident_of, (*health.problems, *(each.problem for each in found))))
    unchecked = {_check_of(each) for each in health.ladder if each.status == Verdict.NOT_CHECKED}

    def is_open(name: str, incident: Incident) -> bool:
        hiding = (incident.check, (incident.check[0], "backlog")) if incident.check else ()
        return name in names or not unchecked.isdisjoint(hiding)

    return is_open


def _alert(problem: OpenProblem, key: str, now: datetime) -> Alert:
    problem = without_values(problem)
    return Alert(
        key=key,
        at=now,
        kind=PROBLEM,
        topic="breaks" if problem.is_for_finance else _TOPICS.get(problem.runbook, "pipeline"),
        title=f"{problem.subject} ({problem.cause})",
        subject=problem.subject,
        cause=problem.cause,
        detail=problem.detail,
        next_step=f"{problem.next_step}\n\n{_CLOSING}".lstrip(),
        runbook=f"runbooks/{problem.runbook}.md",
        about_channel=channel_of(problem),
    )


def _recoveries(incident: Incident, now: datetime) -> Iterator[Alert]:
    """Yield a "Resolved" alert for each topic on which the incident was reported."""
    for topic in dict.fromkeys(each.topic for each in incident.alerts):
        told = [each for each in incident.alerts if each.topic == topic]
        yield told[-1].changed(
            key=f"{told[-1].key} resolved",
            at=now,
            kind=RESOLVED,
            title=f"Resolved: {told[-1].title}",
            detail=f"It is no longer open. It was reported at {when(told[0].at)}.",
            runbook="",
            resolves=tuple(each.key for each in told),
        )
