"""`UnreadableError`, and the size limits that refuse a file in any format."""

import errno
import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.core import limits
from lakeweir.core.limits import Limit
from lakeweir.ingest.readers.chunk import Chunk


class UnreadableError(Exception):
    """A file cannot be read. The message continues a sentence that starts with the file's name."""


def require(limit: Limit, count: int) -> None:
    if count > limit.most:
        raise UnreadableError(f"has {limit}")


def is_our_fault(error: Exception) -> bool:
    """Whether an error is the machine's, such as a full disk. EINVAL comes from a damaged file."""
    is_of_disk = isinstance(error, OSError) and error.errno not in (None, errno.EINVAL)
    return is_of_disk or isinstance(error, MemoryError | ImportError)


class Growth:
    """Guards against zip bombs, by limiting a file's unpacked size relative to the bytes sent."""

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
    """A stream of the delivered file, which counts the bytes that are read."""

    def __init__(self, source: BinaryIO, growth: Growth) -> None:
        self._source = source
        self._growth = growth

    def read(self, size: int = -1) -> bytes:
        data = self._source.read(size)
        self._growth.sent += len(data)
        return data


def bounded(chunks: Iterable[Chunk], growth: Growth) -> Iterator[Chunk]:
    malformed = 0
    for chunk in chunks:
        if len(chunk.columns) > limits.COLUMNS.most:
            kept = [*chunk.rows.column_names[:2], *chunk.used_columns]
            chunk = replace(chunk, rows=chunk.rows.select(kept))
        rows = chunk.rows
        require(limits.COLUMNS, len(chunk.columns))
        require(limits.NAME, max(map(len, chunk.columns), default=0))
        malformed += rows.num_rows - rows["_malformed"].null_count
        require(limits.MALFORMED_ROWS, malformed)
        sizes = [column.nbytes for column in rows.columns]
        # In memory a cell has an offset of four bytes, where text has one delimiter.
        growth.add(limits.AS_TEXT, sum(sizes) - 3 * rows.num_rows * rows.num_columns)
        for name, size in zip(chunk.columns, sizes[2:], strict=True):
            if size > limits.VALUE.most:
                _require_short_values(rows, name)
        yield chunk


def without_too_many_empty_cells(chunks: Iterable[Chunk], growth: Growth) -> Iterator[Chunk]:
    """Refuse a file whose malformed rows have too many cells, before slow steps visit each."""
    cells = 0
    for chunk in chunks:
        if malformed := chunk.rows.num_rows - chunk.rows["_malformed"].null_count:
            cells += malformed * len(chunk.used_columns)
            growth.require(limits.AS_TEXT, cells)
        yield chunk


def _require_short_values(rows: pa.Table, name: str) -> None:
    is_long = pc.greater(pc.binary_length(rows[name]), limits.VALUE.most)
    if len(numbers := rows["_source_row"].filter(is_long)):
        raise UnreadableError(f"has {limits.VALUE}, in row {numbers[0].as_py():,} of {name}")
