"""The outbox: the folder in which a sender leaves its files. `sftp` has the remote kind."""

import os
import re
import stat
from collections.abc import Generator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Protocol
from urllib.parse import quote

from lakeweir.core.errors import DataError, ServiceError, UsageError
from lakeweir.project.layout import Layout
from lakeweir.project.pulls.files import Folder

# What could lead out of a folder on some system, or cannot stand in a manifest.
_UNFIT = re.compile(r"[/\\\x00-\x1f\x7f-\x9f\udc80-\udcff]|(?<=^.):")
_BLOCK = 2**20


@dataclass(frozen=True)
class Listed:
    raw_name: bytes
    size: int
    modified: float
    """In seconds since 1970, by the sender's clock."""
    changed: int | None = None
    """The file's ctime, which a sender cannot set. None over SFTP."""
    is_link: bool = False

    @property
    def name(self) -> str:
        """The name as text that is safe for a file on this machine."""
        text = self.raw_name.decode(errors="surrogateescape")
        return _UNFIT.sub(lambda found: quote(found[0], safe="", errors="surrogateescape"), text)

    @property
    def version(self) -> str:
        return f"{self.size}-{self.modified}-{self.changed}"

    def modified_by(self, now: datetime) -> datetime:
        """Return the time of the last change, capped at now in case the sender's clock is ahead."""
        return datetime.fromtimestamp(max(0, min(self.modified, now.timestamp())), now.tzinfo)


class NotReadError(DataError):
    """One file cannot be read, although the others may be."""

    def __init__(self, file: Listed, why: str) -> None:
        super().__init__(f"{file.name} cannot be read ({why}). Ask its sender to fix that.")


class Outbox(Protocol):
    """A sender's folder. A pull only ever lists and reads it."""

    def list(self) -> list[Listed]:
        """List the files and links. A missing folder raises, and is never taken for empty."""

    def look(self, file: Listed) -> Listed | None:
        """Return the file's current size and times, or None if it is gone."""

    def read(self, file: Listed) -> Generator[bytes]:
        """Yield the file's bytes, up to its listed size, or raise `NotReadError`."""


@dataclass(frozen=True)
class LocalOutbox:
    folder: Path

    @classmethod
    def of(cls, pull: Folder, layout: Layout) -> "LocalOutbox":
        folder = (layout.root / Path(pull.folder).expanduser()).resolve()
        if folder.is_relative_to(layout.landing.resolve()):
            raise UsageError(
                f"{pull.folder} is in landing, whose files are moved away. Name another folder."
            )
        return cls(folder)

    def list(self) -> list[Listed]:
        try:
            return list(filter(None, map(_listed, self.folder.iterdir())))
        except OSError as error:
            raise ServiceError(
                f"{self.folder} cannot be listed ({error.strerror}). Check `folder`, and that it "
                "is mounted."
            ) from error

    def look(self, file: Listed) -> Listed | None:
        return _listed(self._path(file))

    def read(self, file: Listed) -> Generator[bytes]:
        try:
            with self._path(file).open("rb") as source:
                while block := source.read(min(_BLOCK, file.size - source.tell())):
                    yield block
        except OSError as error:
            raise NotReadError(file, str(error.strerror)) from error

    def _path(self, file: Listed) -> Path:
        return self.folder / os.fsdecode(file.raw_name)


def _listed(path: Path) -> Listed | None:
    try:
        status = path.lstat()
    except FileNotFoundError:
        return None
    is_link = stat.S_ISLNK(status.st_mode)
    if not (is_link or stat.S_ISREG(status.st_mode)):
        return None
    times = status.st_mtime, status.st_ctime_ns
    return Listed(os.fsencode(path.name), status.st_size, *times, is_link)
