"""The layout of a backup, and the list of what it holds.

weir-backup.json   the inventory: each file's path and hash, and the tables' totals
files/<hash>       each file's content, so that a new version never overwrites an old one
erasures/          the erasures that were decided since the backup was taken
leases/            the lock of a backup in progress

Replacing the inventory is the one step that turns the old backup into the new one.
"""

import io
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import BinaryIO

from pydantic import Field

from lakeweir.core import chain
from lakeweir.core.errors import DataError, UsageError
from lakeweir.core.ports import Draft, Entry, Store
from lakeweir.core.records import Exact, Record, Value, read_record
from lakeweir.pipeline.backup.destinations import Backups

INVENTORY, FILES = "weir-backup.json", "files"
_NO_TIME = datetime.fromtimestamp(0, UTC)


class Copied(Value):
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    bytes: int
    etag: str | None = None
    """The version that was read, by which the next backup knows that it is unchanged."""

    @property
    def place(self) -> str:
        return f"{FILES}/{self.sha256[:2]}/{self.sha256}"


class Inventory(Record):
    backups: Backups
    environment: str
    taken_at: datetime | None = None
    """None while the first backup is being taken."""
    lake: dict[str, Copied] = Field(default_factory=dict)
    project: dict[str, Copied] = Field(default_factory=dict)
    as_of: datetime | None = None
    totals: dict[str, Exact] = Field(default_factory=dict)
    caveats: tuple[str, ...] = ()
    """Why tables built from this backup may have other totals."""


def find_inventory(backup: Store) -> Inventory | None:
    return read_record(backup, INVENTORY, Inventory)


def read_inventory(backup: Store, place: str) -> Inventory:
    """Read the inventory of a finished backup, or raise."""
    if (inventory := find_inventory(backup)) is None:
        raise UsageError(f"{place} holds no backup: it has no {INVENTORY}.")
    if inventory.taken_at is None:
        raise DataError(f"The first backup to {place} never finished, so it cannot be restored.")
    return inventory


class CopiedLake:
    """A read-only `Store` of the lake's records as a backup holds them."""

    def __init__(self, backup: Store, files: Mapping[str, Copied]) -> None:
        self._backup, self._files = backup, files
        self._documents: dict[str, bytes] = {}

    def list(self, folder: str = "", *, deep: bool = True) -> Iterator[Entry]:
        prefix = f"{folder}/" if folder else ""
        below = (path for path in self._files if path.startswith(prefix))
        return filter(None, (self.stat(p) for p in below if deep or "/" not in p[len(prefix) :]))

    def stat(self, path: str) -> Entry | None:
        copied = self._files.get(path)
        return Entry(path, copied.bytes, copied.sha256, _NO_TIME) if copied else None

    def open(self, entry: Entry) -> BinaryIO:
        if entry.path not in self._documents:
            document = chain.read_document(self._backup, self._files[entry.path].place)
            if document is None or chain.sha256_of(document) != entry.etag:
                raise DataError(
                    f"The backup's copy of {entry.path} is damaged. Add --recheck to repair it."
                )
            self._documents[entry.path] = document
        return io.BytesIO(self._documents[entry.path])

    def draft(self, path: str) -> Draft:
        raise io.UnsupportedOperation(path)

    def delete(self, entry: Entry) -> None:
        raise io.UnsupportedOperation(entry.path)
