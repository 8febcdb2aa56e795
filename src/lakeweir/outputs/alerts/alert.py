"""An alert. It may name deliveries, files and checks, and never holds a row's data."""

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
    """Unique in its outbox."""
    at: datetime
    kind: str
    """One of those above, or the kind of the guard's action."""
    topic: Topic
    title: _Text
    subject: _Text
    """What it is about, for the log."""
    cause: str = ""
    detail: _Text = ""
    next_step: _Text = ""
    runbook: str = ""
    resolves: tuple[str, ...] = ()
    """The keys of the alerts whose problem has closed."""
    about_channel: str | None = None
    """The failing channel that it reports, and so is not sent to."""
