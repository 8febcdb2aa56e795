"""The files that the ledger vouches for, and whether the lake still holds them unchanged."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Entry, Store
from lakeweir.ingest.ledger.records import Accepted
from lakeweir.ingest.verify.hashing import Hashed


@dataclass(frozen=True)
class Stored:
    path: str
    bytes: int
    sha256: str

    def damage(self, lake: Store, entry: Entry | None, *, rehash: bool) -> tuple[Cause, str] | None:
        """Without `rehash`, only what a listing shows."""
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
    for accepted in deliveries:
        for file, path in zip(accepted.manifest.files, accepted.archive, strict=True):
            yield Stored(path, file.bytes, file.sha256)


def parts(deliveries: Iterable[Accepted]) -> Iterator[Stored]:
    for accepted in deliveries:
        for part in accepted.reading.parts:
            yield Stored(part.path, part.bytes, part.sha256)
