"""The limits that hold for a table, whichever format it came in."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.core import limits
from lakeweir.ingest.readers.chunk import Chunk, UnreadableError, require
from lakeweir.ingest.readers.growth import Growth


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
    """Asked early, since each malformed row is then looked at, cell by cell."""
    cells = 0
    for chunk in chunks:
        if malformed := chunk.rows.num_rows - chunk.rows["_malformed"].null_count:
            cells += malformed * len(chunk.used_columns)
            growth.require(limits.AS_TEXT, cells)
        yield chunk


def _require_short_values(rows: pa.Table, name: str) -> None:
    numbers = rows["_source_row"].filter(
        pc.greater(pc.binary_length(rows[name]), limits.VALUE.most)
    )
    if len(numbers):
        raise UnreadableError(f"has {limits.VALUE}, in row {numbers[0].as_py():,} of {name}")
