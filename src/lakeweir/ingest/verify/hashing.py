"""A stream that hashes and copies exactly the bytes that are read from it."""

import hashlib
import io
from typing import Any, BinaryIO

from lakeweir.core.ports import Draft


class Hashed(io.RawIOBase):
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
        """Take in whatever a reader left unread, and give the SHA-256 of it all."""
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
