"""Reads a gzipped file of any other format, unpacking it as a stream."""

import gzip
import io
import re
import zlib
from collections import deque
from collections.abc import Iterator
from typing import Any, BinaryIO

from lakeweir.core import limits
from lakeweir.ingest.formats import read_file
from lakeweir.ingest.formats._format import File, Format, starts_with
from lakeweir.ingest.readers.chunk import Chunk
from lakeweir.ingest.readers.limits import Growth, UnreadableError

_STEP = 2**13
"""The most that gzip may read ahead. Later Pythons read more, which would move the limit."""


class _Unpacked(io.RawIOBase):
    """A gunzipped stream. If it expands suspiciously, it reads ahead to refuse a zip bomb early."""

    def __init__(self, packed: BinaryIO, growth: Growth) -> None:
        self._gzip = gzip.GzipFile(fileobj=_InSteps(packed), mode="rb")
        self._growth = growth
        self._ahead: deque[bytes] = deque()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._ahead:
            while self._unpack(len(buffer)) and self._growth.is_past_ratio:
                pass
        data = self._ahead.popleft()
        if rest := data[len(buffer) :]:
            self._ahead.appendleft(rest)
        size = len(data) - len(rest)
        buffer[:size] = data[:size]
        return size

    def _unpack(self, size: int) -> bool:
        self._ahead.append(data := self._gzip.read(size))
        self._growth.add(limits.UNPACKED, len(data))
        return bool(data)


class _InSteps(io.RawIOBase):
    def __init__(self, source: BinaryIO) -> None:
        self._source = source

    def read(self, size: int = -1) -> bytes:
        return self._source.read(min(size, _STEP))


def _unpack(file: File) -> Iterator[File]:
    unpacked = io.BufferedReader(_Unpacked(file.stream, file.growth), 2**20)
    yield file.holding(re.sub(r"(?i)\.gz$", "", file.name), unpacked)


def _read(file: File) -> Iterator[Chunk]:
    try:
        yield from read_file(next(_unpack(file)))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UnreadableError(f"is not a whole gzip file ({error})") from error


FORMAT = Format(
    name="gzip", endings=(".gz",), signature=starts_with(b"\x1f\x8b"), read=_read, unpack=_unpack
)
