"""Which page of the project's `runbooks/` an alert sends its reader to, and its topic."""

from lakeweir.pipeline.verdict import OpenProblem
from lakeweir.project.settings.channels import Topic

_DELIVERY, _BAD_LOAD = "rejected-or-missing-delivery", "bad-load-and-backfill"
_BY_KIND = {
    "hosting": _BAD_LOAD,
    "run": _BAD_LOAD,
    "delivery": _DELIVERY,
    "gate": "failed-gate",
    "model": "failed-gate",
    "ladder": "reconciliation-break",
}
_BY_CAUSE = {
    "DELIVERY_MISSING": _DELIVERY,
    "MUCH_QUARANTINED": _DELIVERY,
    "NO_FIRST_DAY": _DELIVERY,
    "NO_MANIFEST": _DELIVERY,
    "POISON_MESSAGE": "poison-queue",
    "NOT_HANDLED": "poison-queue",
    "GUARD_SILENT": "guard-silent",
    "UNGUARDED": "guard-silent",
    "NOT_LAUNCHED": "guard-silent",
    "RECORD_DAMAGED": "guard-silent",
    "DEPLOYING": "first-deployment",
    "NO_JOB": "first-deployment",
    "NO_WORKSPACE": "rebuild",
    "STOPPED_BY_GUARD": "kill-switch-fired",
    "BUDGET_SPENT": "budget-alert",
    "PULL_FAILED": "failed-pull",
    "MAIL_FAILED": "rotating-a-secret",
    "CHANNEL_FAILED": "rotating-a-secret",
}
_TOPIC_BY_RUNBOOK: dict[str, Topic] = {_DELIVERY: "deliveries", "budget-alert": "spend"}


def page(name: str) -> str:
    return f"runbooks/{name}.md"


def runbook_of(problem: OpenProblem) -> str:
    return page(_name_of(problem))


def topic_of(problem: OpenProblem) -> Topic:
    if problem.is_break:
        return "breaks"
    return _TOPIC_BY_RUNBOOK.get(_name_of(problem), "pipeline")


def _name_of(problem: OpenProblem) -> str:
    return _BY_CAUSE.get(problem.cause, _BY_KIND[problem.kind])
