"""Send files to a backup, each content once, and read each one back."""

import io
from collections.abc import Collection, Mapping
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, BinaryIO, cast

from lakeweir.core import chain
from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import ChangedError, Entry, Store
from lakeweir.core.records import drafted
from lakeweir.ingest.integrity import Hashed, Stored
from lakeweir.pipeline.backup.inventory import FILES, Copied, Inventory

_IN_MEMORY = 2**24


class Sender:
    def __init__(self, lake: Store, backup: Store, before: Inventory, *, recheck: bool) -> None:
        self._lake, self._backup = lake, backup
        self._there = {entry.path: entry.size for entry in backup.list(FILES)}
        listed = () if recheck else (*before.lake.values(), *before.project.values())
        self._sound = {each.sha256 for each in listed if self._there.get(each.place) == each.bytes}
        self._read = {} if recheck else dict(before.lake)
        self.files = self.bytes = 0

    def send_content(self, content: bytes) -> Copied:
        copied = Copied(sha256=chain.sha256_of(content), bytes=len(content))
        self._keep(io.BytesIO(content), copied)
        return copied

    def send_latest(self, entry: Entry | None) -> tuple[Entry, Copied] | None:
        """Copy a file as it is by now, or return None if it has gone."""
        while entry:
            if copied := self._unchanged(entry):
                return entry, copied
            with suppress(ChangedError), SpooledTemporaryFile(_IN_MEMORY) as spool:
                with self._lake.open(entry) as source:
                    hashed = Hashed(source)
                    spool.writelines(iter(lambda: hashed.read(2**20), b""))  # noqa: B023
                    copied = Copied(sha256=hashed.finish(), bytes=hashed.size, etag=entry.etag)
                spool.seek(0)
                self._keep(spool, copied)
                self._read[entry.path] = copied
                return entry, copied
            entry = self._lake.stat(entry.path)
        return None

    def send_named(self, entry: Entry | None, stored: Stored) -> Copied | None:
        """Copy a file that a record names, or return None if it is not as the record says."""
        if entry is None or entry.size != stored.bytes:
            return None
        copied = Copied(sha256=stored.sha256, bytes=stored.bytes, etag=entry.etag)
        if self._unchanged(entry) == copied:
            return copied
        with suppress(ChangedError), self._lake.open(entry) as source:
            is_there = self._is_sound(copied)
            if (
                Hashed(source).finish() == copied.sha256
                if is_there
                else self._write(source, copied)
            ):
                self._read[entry.path] = copied
                return copied
        return None

    def remove_all_but(self, *kept: Mapping[str, Copied]) -> int:
        """Delete every content that these lists do not name, and return how many."""
        places: Collection[str] = {each.place for files in kept for each in files.values()}
        unwanted = [entry for entry in self._backup.list(FILES) if entry.path not in places]
        for entry in unwanted:
            self._backup.delete(entry)
        return len(unwanted)

    def _unchanged(self, entry: Entry) -> Copied | None:
        known = self._read.get(entry.path)
        return known if known and known.etag == entry.etag and known.sha256 in self._sound else None

    def _keep(self, content: IO[bytes], copied: Copied) -> None:
        if not (self._is_sound(copied) or self._write(cast(BinaryIO, content), copied)):
            raise ServiceError("A temporary file changed while it was being sent. Try again.")

    def _is_sound(self, copied: Copied) -> bool:
        """Whether the backup has this content. What no finished backup vouches for is read."""
        is_unproven = copied.sha256 not in self._sound and copied.place in self._there
        return self._reads_back(copied) if is_unproven else copied.sha256 in self._sound

    def _write(self, content: BinaryIO, copied: Copied) -> bool:
        with drafted(self._backup, copied.place) as draft:
            if Hashed(content, draft).finish() != copied.sha256:
                return False
            draft.replace()
        if not self._reads_back(copied):
            raise ServiceError(
                f"{copied.place} came back changed from the backup. Check that storage."
            )
        self.files += 1
        self.bytes += copied.bytes
        return True

    def _reads_back(self, copied: Copied) -> bool:
        stored = Stored(copied.place, copied.bytes, copied.sha256)
        if stored.damage(self._backup, self._backup.stat(copied.place), rehash=True):
            return False
        self._sound.add(copied.sha256)
        return True
