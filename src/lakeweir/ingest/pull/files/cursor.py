"""What a pull has seen of a sender's folder: pulls/files/<entity>/<origin>.json in the lake.

It only saves downloads. The ledger and landing say what has been taken.
"""

from datetime import datetime

from pydantic import Field

from lakeweir.core.records import Record, Value, digest
from lakeweir.project.pulls.files import Folder, Sftp


class Sighting(Value):
    """One version of a file in the sender's folder."""

    version: str
    since: datetime
    """When it was first seen, by our own clock."""
    sha256: str | None = None
    """Once it has been read."""
    delivery: str | None = None
    is_doubted: bool = False
    """A checksum file disagrees with it."""


class Taken(Value):
    """A file of one of the entity's deliveries."""

    delivery: str
    name: str
    """As the sender last called it."""
    sha256: str
    as_of: datetime | None
    supersedes: str | None
    is_ours: bool
    """It came from this folder, or has been found there."""
    is_alone: bool = True
    """Its delivery has no other file."""
    modified: float | None = None


class FileCursor(Record):
    files: dict[str, Sighting] = Field(default_factory=dict)
    checksums: dict[str, str] = Field(default_factory=dict)
    """The version of each checksum file that the files have been checked against."""
    taken: tuple[Taken, ...] = ()
    """Oldest first."""


def origin_of(pull: Folder | Sftp) -> str:
    """It stands in the id of each delivery, so two folders may use the same names."""
    return digest(pull.kind, pull.origin)[:6]


def cursor_path(pull: Folder | Sftp) -> str:
    return f"pulls/files/{pull.entity}/{origin_of(pull)}.json"
