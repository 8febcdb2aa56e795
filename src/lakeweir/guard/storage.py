"""Where the guard keeps its records: in the lake, or in memory for a dry run or a simulation."""

from dataclasses import dataclass, field
from typing import Protocol, cast

from lakeweir.core import records
from lakeweir.core.ports import Entry, Store
from lakeweir.core.records import R, Record


class Memory(Protocol):
    def read(self, path: str, kind: type[R]) -> R | None: ...

    def write(self, path: str, record: Record) -> None: ...

    def forget(self, path: str, record: Record) -> None:
        """Delete the record at `path`, but only if it still equals `record`."""


@dataclass(frozen=True)
class InLake:
    """Records in the lake. A write fails if the record has changed since it was read."""

    lake: Store
    _seen: dict[str, Entry | None] = field(default_factory=dict)

    def read(self, path: str, kind: type[R]) -> R | None:
        self._seen[path], record = records.read_version(self.lake, path, kind)
        return record

    def write(self, path: str, record: Record) -> None:
        if path not in self._seen:
            records.refuse_if_newer(self.lake, path)
        seen = self._seen[path] if path in self._seen else self.lake.stat(path)
        self._seen[path] = records.replace_version(self.lake, path, record, seen)

    def forget(self, path: str, record: Record) -> None:
        entry = self.lake.stat(path)
        if entry and records.read_entry(self.lake, entry, type(record)) == record:
            self.lake.delete(entry)


@dataclass(frozen=True)
class Scratch:
    """Records in memory. Reads fall back to `under`, if given, which is never written to."""

    under: Memory | None = None
    _records: dict[str, Record | None] = field(default_factory=dict)

    def read(self, path: str, kind: type[R]) -> R | None:
        if path in self._records:
            return cast("R | None", self._records[path])
        return self.under.read(path, kind) if self.under else None

    def write(self, path: str, record: Record) -> None:
        self._records[path] = record

    def forget(self, path: str, record: Record) -> None:
        if self.read(path, type(record)) == record:
            self._records[path] = None
