"""The record of one alert. It may name deliveries, files and checks, but never holds row data."""

from datetime import datetime
from typing import Annotated

from pydantic import BeforeValidator

from lakeweir.core.records import Value
from lakeweir.project.settings.channels import Topic

PROBLEM, RESOLVED, TEST = "problem", "resolved", "test"

# A file's name need not be UTF-8, and a record must.
_Text = Annotated[str, BeforeValidator(lambda text: str(text).encode(errors="replace").decode())]


class Alert(Value):
    key: str
    """The alert's id, which is unique in its outbox."""
    at: datetime
    kind: str
    """`problem`, `resolved` or `test`, or the kind of action that the guard took."""
    topic: Topic
    title: _Text
    subject: _Text
    cause: str = ""
    detail: _Text = ""
    next_step: _Text = ""
    runbook: str = ""
    resolves: tuple[str, ...] = ()
    """The keys of the alerts whose problem has closed."""
    about_channel: str | None = None
    """For an alert about a failing channel, that channel. The alert is not sent there."""
