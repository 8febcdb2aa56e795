"""The outcomes that a pull reports, and the stored record of each source's latest pull."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Literal

from lakeweir.core.errors import WeirError
from lakeweir.core.ports import Store
from lakeweir.core.records import Record, read_record, replace_record

_FOLDER = "pulls/turns"
_NEVER = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Pulled:
    source: str
    entity: str
    delivery: str
    status: Literal["delivered", "in landing", "accepted"]

    def describe(self) -> str:
        already = "" if self.status == "delivered" else "already "
        return f"{self.entity} {self.delivery}: {already}{self.status}."


@dataclass(frozen=True)
class PulledFile(Pulled):
    file: str
    supersedes: str | None

    def describe(self) -> str:
        replaces = f" It supersedes {self.supersedes}." if self.supersedes else ""
        return super().describe() + replaces


@dataclass(frozen=True)
class Passed:
    """The outcome when a pull has nothing to deliver: nothing is new, or a file must wait."""

    source: str
    entity: str
    status: Literal["waiting", "unchanged"]
    detail: str
    file: str | None = None

    def describe(self) -> str:
        return f"{self.entity}: {self.detail}."


Outcome = Pulled | Passed | WeirError


class PullAttempt(Record):
    began_at: datetime = _NEVER
    has_ended: bool = True
    """Stored as false first, since a Function that runs out of time leaves no other trace."""
    failure: str | None = None


def latest_attempt(lake: Store, source: str) -> PullAttempt:
    return read_record(lake, f"{_FOLDER}/{source}.json", PullAttempt) or PullAttempt()


def record_attempt(lake: Store, source: str, attempt: PullAttempt) -> None:
    replace_record(lake, f"{_FOLDER}/{source}.json", attempt)


def pull_failures(lake: Store) -> dict[str, str]:
    """Return the latest failure of each source, including any that the rules no longer have."""
    sources = (PurePosixPath(entry.path).stem for entry in lake.list(_FOLDER))
    return {source: why for source in sources if (why := latest_attempt(lake, source).failure)}
