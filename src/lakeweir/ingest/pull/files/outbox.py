"""The folder in which a sender leaves its files. It is only ever listed and read."""

import re
from collections.abc import Generator
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol
from urllib.parse import quote

from lakeweir.core.errors import DataError

# What could lead out of a folder on some system, or cannot stand in a manifest.
_UNFIT = re.compile(r"[/\\\x00-\x1f\x7f-\x9f\udc80-\udcff]|(?<=^.):")


@dataclass(frozen=True)
class Listed:
    raw_name: bytes
    size: int
    modified: float
    """In seconds since 1970, by the sender's clock."""
    changed: int | None = None
    """A time that no sender can set, where the system has one."""
    is_link: bool = False

    @property
    def name(self) -> str:
        """As text that is safe as the name of a file here."""
        text = self.raw_name.decode(errors="surrogateescape")
        return _UNFIT.sub(lambda found: quote(found[0], safe="", errors="surrogateescape"), text)

    @property
    def version(self) -> str:
        return f"{self.size}-{self.modified}-{self.changed}"

    def modified_by(self, now: datetime) -> datetime:
        """Never later than now, however far ahead the sender's clock is."""
        return datetime.fromtimestamp(max(0, min(self.modified, now.timestamp())), now.tzinfo)


class NotReadError(DataError):
    """One file cannot be read, and the others may be."""

    def __init__(self, file: Listed, why: str) -> None:
        super().__init__(f"{file.name} cannot be read ({why}). Ask its sender to fix that.")


class Outbox(Protocol):
    def list(self) -> list[Listed]:
        """Its files and links. A folder that is missing raises, and is never taken for empty."""

    def look(self, file: Listed) -> Listed | None:
        """As it is now."""

    def read(self, file: Listed) -> Generator[bytes]:
        """No more than was listed. Raises `NotReadError`."""
