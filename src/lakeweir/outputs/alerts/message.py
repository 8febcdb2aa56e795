"""An alert's text as every channel shows it, escaped because senders choose the names in it."""

import re
from dataclasses import dataclass
from typing import Self

from lakeweir.core.errors import in_environment
from lakeweir.core.escaping import escape, escape_lines
from lakeweir.outputs.alerts.alert import Alert

_ENDINGS = "com|net|org|edu|gov|biz|info|app|dev|xyz|top|zip|mov|site|shop|link|online|cloud|click"
_ACTIVE = re.compile(
    rf"""(?P<ours>\brunbooks/[a-z-]+\.md\b|/providers/Microsoft\.)
    | :(?=//) | (?<=\bmailto): | (?<=\btel): | (?<=\bwww)\. | (?<=\\)\\(?=\w)
    | (?<=\w)\.(?=(?:{_ENDINGS}|(?!gz)[a-z][a-z])\b|[\w-]+(?::\d+)?/)""",
    re.IGNORECASE | re.VERBOSE,
)
_TAG = re.compile(r"<(?=\S)")


def inert(text: str) -> str:
    """Break up links, mentions and card functions, which apps find even in plain text.

    Slack's and Teams' mentions open with `<`, and a card's functions with two braces.
    """
    unlinked = _ACTIVE.sub(lambda found: found["ours"] or f"[{found[0]}]", text)
    return re.sub(r"\{(?=\{)", "{ ", _TAG.sub("< ", unlinked))


def clipped(text: str, most_bytes: int) -> str:
    """Cut text to a length in UTF-8 bytes, which is safe however a service counts characters."""
    if len(encoded := text.encode()) <= most_bytes:
        return text
    return encoded[: most_bytes - 3].decode(errors="ignore") + "…"


@dataclass(frozen=True)
class Message:
    alert: Alert
    """The original alert. Do not show its text, which is not escaped."""
    project: str
    environment: str
    title: str
    detail: str
    next_step: str

    @classmethod
    def of(cls, alert: Alert, project: str, environment: str) -> Self:
        detail, next_step = (
            inert(escape_lines(in_environment(text, environment)))
            for text in (alert.detail, alert.next_step)
        )
        return cls(alert, project, environment, inert(escape(alert.title)), detail, next_step)

    @property
    def heading(self) -> str:
        return f"[{self.project} {self.environment}] {self.title}"

    @property
    def paragraphs(self) -> list[str]:
        runbook = self.alert.runbook and f"Runbook: {self.alert.runbook}"
        return [each for each in (self.detail, self.next_step, runbook) if each.strip()]
