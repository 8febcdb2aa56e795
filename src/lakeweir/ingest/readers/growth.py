"""How much a file has grown in the reading, against how much of it has been read."""

import gzip
import io
from collections import deque
from typing import Any, BinaryIO

from lakeweir.core import limits
from lakeweir.core.limits import Limit
from lakeweir.ingest.readers.chunk import UnreadableError

_STEP = 2**13
"""gzip reads further ahead in later Pythons, which would move the limit."""


class Growth:
    """Every layer counts against the bytes that were sent, so packing twice gains nothing."""

    def __init__(self) -> None:
        self.sent = 0
        self._grown = {limits.UNPACKED: 0, limits.AS_TEXT: 0}

    def add(self, limit: Limit, size: int) -> None:
        self._grown[limit] += size
        self.require(limit, self._grown[limit])

    def require(self, limit: Limit, size: int) -> None:
        if size > max(limits.ANY_RATIO_UP_TO, limit.most * self.sent):
            raise UnreadableError(f"has {limit}")

    @property
    def is_past_ratio(self) -> bool:
        return self._grown[limits.UNPACKED] > limits.UNPACKED.most * self.sent


class Sent(io.RawIOBase):
    """The file itself."""

    def __init__(self, source: BinaryIO, growth: Growth) -> None:
        self._source = source
        self._growth = growth

    def read(self, size: int = -1) -> bytes:
        data = self._source.read(size)
        self._growth.sent += len(data)
        return data


class Unpacked(io.RawIOBase):
    """Past the ratio it unpacks ahead, so that no time goes on parsing what will be refused."""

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
