"""The guard's decisions. Each is taken once, and is sent to people as an alert."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from lakeweir.core.records import Exact, Value
from lakeweir.outputs.alerts import Alert, Outbox

Runbook = Literal["budget-alert", "kill-switch-fired", "guard-silent", "trial-ending", "teardown"]

_USUAL_RUNBOOKS: dict[str, Runbook] = {
    "alert": "budget-alert",
    "kill": "kill-switch-fired",
    "resume": "kill-switch-fired",
    "page": "kill-switch-fired",
    "warning": "kill-switch-fired",
    "teardown": "teardown",
    "resolved": "guard-silent",
}
_OPENINGS = {"resume": "Resumed", "resolved": "Resolved"}


class Action(Value):
    kind: Literal["alert", "kill", "resume", "page", "warning", "teardown", "resolved"]
    """A page needs a person now: money is being spent that the guard cannot stop."""
    key: str
    """Identifies the decision, so that a later tick does not take or announce it again."""
    at: datetime
    reason: str
    detail: str = ""
    threshold: Exact | None = None
    runbook: Runbook = Field(default_factory=lambda action: _USUAL_RUNBOOKS[action["kind"]])
    resolves: tuple[str, ...] = ()
    """For a "resolved" action, the keys of the warnings that it closes."""

    @property
    def headline(self) -> str:
        text = f"compute is stopped: {self.reason}" if self.kind == "kill" else self.reason
        opening = _OPENINGS.get(self.kind)
        return f"{opening}: {text}" if opening else text[0].upper() + text[1:]

    @property
    def alert(self) -> Alert:
        return Alert(
            key=self.key,
            at=self.at,
            kind=self.kind,
            topic="spend",
            title=self.headline,
            subject=self.reason,
            detail=self.detail,
            runbook="" if self.resolves else f"runbooks/{self.runbook}.md",
            resolves=self.resolves,
        )


def _with_alerts(stored: object) -> object:
    """Convert the unsent actions that release 0.1.0 stored to alerts."""
    if not (isinstance(stored, dict) and isinstance(unsent := stored.get("unsent"), list)):
        return stored
    alerts = [
        Action.model_validate(each).alert if isinstance(each, dict) and "reason" in each else each
        for each in unsent
    ]
    return stored | {"unsent": alerts}


StoredOutbox = Annotated[Outbox, BeforeValidator(_with_alerts)]
