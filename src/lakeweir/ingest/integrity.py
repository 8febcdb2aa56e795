"""Hash a file as it is read, and check that the archive and Bronze are as the ledger says."""

import hashlib
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Draft, Entry, Store
from lakeweir.ingest.ledger.records import Accepted


class Hashed(io.RawIOBase):
    """A stream that hashes and copies exactly the bytes that are read from it."""

    def __init__(self, source: BinaryIO, copy: Draft | None = None) -> None:
        self._source = source
        self._copy = copy
        self._hash = hashlib.sha256()
        self.size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._take(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def buffered(self) -> BinaryIO:
        return io.BufferedReader(self, 2**20)

    def finish(self) -> str:
        """Read whatever is left, and return the SHA-256 of the whole stream."""
        while self._take(2**20):
            pass
        if self._copy:
            self._copy.close()
        return self._hash.hexdigest()

    def _take(self, count: int) -> bytes:
        data = self._source.read(count)
        self._hash.update(data)
        self.size += len(data)
        if self._copy:
            self._copy.write(data)
        return data


@dataclass(frozen=True)
class Stored:
    path: str
    bytes: int
    sha256: str

    def damage(self, lake: Store, entry: Entry | None, *, rehash: bool) -> tuple[Cause, str] | None:
        """Say how a stored file differs from the ledger: in size, or with `rehash` in hash."""
        if entry is None:
            return Cause.FILE_MISSING, f"{self.path} is gone"
        if entry.size != self.bytes:
            cause = Cause.SHORT_READ if entry.size < self.bytes else Cause.SIZE_MISMATCH
            return cause, f"{self.path} has {entry.size} bytes, and had {self.bytes}"
        if rehash:
            with lake.open(entry) as source:
                if Hashed(source).finish() != self.sha256:
                    return Cause.HASH_MISMATCH, f"{self.path} has been changed"
        return None


def originals(deliveries: Iterable[Accepted]) -> Iterator[Stored]:
    for accepted in (each for each in deliveries if not each.purged):
        for file, path in zip(accepted.manifest.files, accepted.archive, strict=True):
            stored = accepted.transcript_of(file) or file
            yield Stored(path, stored.bytes, stored.sha256)


def parts(deliveries: Iterable[Accepted]) -> Iterator[Stored]:
    for accepted in deliveries:
        for part in accepted.reading.parts:
            yield Stored(part.path, part.bytes, part.sha256)
