"""The record of which problems have been alerted on, and of which channels are failing."""

from collections.abc import Iterator
from datetime import UTC, datetime

from pydantic import Field, model_validator

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Store
from lakeweir.core.records import Record, Value, read_record
from lakeweir.outputs.alerts import Alert, Failure, Outbox
from lakeweir.pipeline.verdict import OpenProblem
from lakeweir.project.settings.channels import MAIL
from lakeweir.project.settings.environments import Environment

RAISED = "state/alerts.json"


class Incident(Value):
    """An open problem that has been alerted on. It stays one incident if its cause changes."""

    of: str
    """The `kind` of its problems, such as "delivery" or "hosting"."""
    alerts: tuple[Alert, ...]
    """Its first alert and its latest few, without their text."""
    keys: frozenset[str]
    check: tuple[str, str] | None = None
    """The ladder check that found it, as (rung, table or business check)."""


class Raised(Record):
    """The alerts raised so far. A problem that closes is forgotten, and is new if it comes back."""

    first_seen: dict[str, datetime] = Field(default_factory=dict)
    sent: frozenset[str] = frozenset()
    """The keys of the problems that were handed to the outbox."""
    open: dict[str, Incident] = Field(default_factory=dict)
    outbox: Outbox = Outbox()

    @model_validator(mode="before")
    @classmethod
    def _with_the_mails_failure(cls, stored: object) -> object:
        """Upgrade a record from release 0.1.0, moving its mail failure into the outbox."""
        if isinstance(stored, dict) and (why := stored.get("failure")):
            failure = Failure(why=why, since=datetime.fromtimestamp(0, UTC))
            return stored | {"outbox": Outbox(failures={MAIL: failure})}
        return stored


def read_raised(lake: Store) -> Raised:
    return read_record(lake, RAISED, Raised) or Raised()


def channel_problems(lake: Store, settings: Environment, now: datetime) -> Iterator[OpenProblem]:
    channels = settings.all_channels
    for name, why in (read_raised(lake).outbox.trouble(now) if channels else {}).items():
        if channel := channels.get(name):
            secret = channel.url.secret if channel.url else "WEIR_SMTP_PASSWORD"
            yield OpenProblem(
                kind="hosting",
                subject=f"alerts cannot be sent to {name}",
                cause=Cause.MAIL_FAILED if channel.type == MAIL else Cause.CHANNEL_FAILED,
                detail=why,
                about=name,
                next_step=f"Its alerts wait. Check weir.yml and the secret {secret}; "
                "`weir doctor --test-alerts` tries it.",
            )


def channel_of(problem: OpenProblem) -> str | None:
    return problem.about if problem.cause in (Cause.MAIL_FAILED, Cause.CHANNEL_FAILED) else None
