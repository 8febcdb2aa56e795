"""Turns the rows below a sheet's header into chunks of text."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.core import limits
from lakeweir.ingest.binding import bound_columns
from lakeweir.ingest.readers import chunk
from lakeweir.ingest.readers.chunk import ROWS_PER_CHUNK, Chunk, pages, records, texts
from lakeweir.ingest.readers.limits import require
from lakeweir.ingest.readers.table.columns import key_columns
from lakeweir.ingest.readers.table.faults import damaged_ids
from lakeweir.ingest.readers.table.header import Header
from lakeweir.ingest.readers.workbook.cells import (
    SHEET,
    LongNumber,
    Padded,
    Row,
    column_text,
    text_of,
)
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import bronze_names

_DOUBLE_DIGITS = 16


def below_header(rows: Iterator[Row], header: Header, entity: Entity) -> Iterator[Chunk]:
    names, first = bronze_names(header.cells), header.first_record + 1
    table = _Table(names, entity)
    most = min(ROWS_PER_CHUNK, chunk.SIZE_OF_CHUNK // len(names))
    for page in pages(islice(rows, header.first_record, None), len, most):
        yield from table.chunks(page, first)
        first += len(page)


class _Table:
    def __init__(self, names: Sequence[str], entity: Entity) -> None:
        self._names, self._mark = names, entity.file.decimal_mark
        bound = {name: bound_columns(entity, name, names) for name in entity.read_columns}
        self._keys = set(key_columns(entity, names))
        self._typed = {c for name in bound if entity.types[name] != "text" for c in bound[name]}
        self._ids = self._keys | {c for columns in bound.values() for c in columns} - self._typed

    def chunks(self, page: Sequence[Row], first: int) -> Iterator[Chunk]:
        widths = np.fromiter(map(len, page), np.int64, len(page))
        cells = np.fromiter(chain(*page, [None]), object)
        starts = np.cumsum(widths) - widths
        columns, holds, is_padded = {}, [], False
        for place, name in enumerate(self._names):
            column = cells[np.where(place < widths, starts + place, -1)]
            text, odd = column_text(column, self._mark)
            for at in _rounded(odd) if name in self._ids else ():
                holds.append(damaged_ids(first + at, name))
                odd[at] = LongNumber(odd[at]).as_shown if name in self._keys else odd[at]
            for at, cell in () if name in self._typed else odd.items():
                if isinstance(cell, Padded):
                    odd[at], is_padded = cell.as_shown, is_padded or name in self._ids
            columns[name] = _with(text, odd)
        longer = {at: page[at] for at in np.flatnonzero(widths > len(columns)).tolist()}
        malformed = {first + at: line for at, line in self._malformed(longer, columns)}
        for rows in _by_size(first, len(page), columns, malformed):
            yield Chunk(rows, holds=tuple(holds[:1]), has_padded_ids=is_padded)

    def _malformed(
        self, longer: Mapping[int, Row], columns: Mapping[str, pa.Array]
    ) -> Iterator[tuple[int, str]]:
        for at, row in longer.items():
            if (beyond := row[len(columns) :]).count(None) < len(beyond):
                line = [text[at].as_py() or "" for text in columns.values()]
                line += (text_of(cell, self._mark) for cell in beyond)
                require(limits.RECORD, sum(map(len, line)))
                if not SHEET.fits(line, len(columns)):
                    yield at, SHEET.join(line)


def _by_size(
    first: int, count: int, columns: Mapping[str, pa.Array], malformed: Mapping[int, str]
) -> Iterator[pa.Table]:
    sizes = sum(
        np.asarray(pc.utf8_length(text).fill_null(0), np.int64) for text in columns.values()
    )
    require(limits.RECORD, int(np.max(sizes, initial=0)))
    numbers = np.arange(first, first + count)
    parts = (np.cumsum(sizes) - sizes) // chunk.SIZE_OF_CHUNK
    for part in np.unique(parts) if count else [0]:
        is_broken = np.isin(numbers, [*malformed])
        is_intact = (parts == part) & ~is_broken
        broken = {row: malformed[row] for row in numbers[(parts == part) & is_broken].tolist()}
        intact = {name: text.filter(is_intact) for name, text in columns.items()}
        yield records(pa.array(numbers[is_intact]), intact, broken)


def _with(text: pa.Array, others: Mapping[int, str]) -> pa.Array:
    is_other = np.zeros(len(text), bool)
    is_other[[*others]] = True
    return pc.replace_with_mask(text, is_other, texts([*others.values()])) if others else text


def _rounded(cells: Mapping[int, str]) -> list[int]:
    """Return the positions of ids that look rounded: to 15 digits by Excel, or 16 by a script."""
    numbers = {at: cell for at, cell in cells.items() if isinstance(cell, LongNumber)}
    is_exact = any(len(n) == _DOUBLE_DIGITS and not n.is_rounded() for n in numbers.values())
    return [
        at
        for at, number in numbers.items()
        if number.is_rounded(_DOUBLE_DIGITS) or (number.is_rounded() and not is_exact)
    ]
