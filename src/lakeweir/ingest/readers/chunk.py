"""`Chunk`, the batch of all-text rows that every format yields, and the functions to build one."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import reduce
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.ingest.holds.profile import Listing, Statement
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import SkippedRow
from lakeweir.ingest.readers.buffers import Characters
from lakeweir.ingest.readers.table.extents import Extent, GrandTotal

ROWS_PER_CHUNK = 50_000
SIZE_OF_CHUNK = 16_000_000
"""The most characters and cells in a chunk, counted together."""

_REMARK = re.compile(r"(?s)(?!.*\d[.,]\d\d\b)\W*[^\W\d_]{2}.*")
T = TypeVar("T")


@dataclass(frozen=True)
class Section:
    row: int
    """The row number of the section's header, or 0 for the object around a JSON array."""
    titles: Sequence[tuple[int, Sequence[str]]]
    """The lines above the header, each with its row."""


@dataclass(frozen=True)
class Dialect:
    """How a CSV file or a sheet splits a line into cells, and joins those of a malformed row."""

    split: Callable[[str], Sequence[str]]
    join: Callable[[Sequence[str]], str]
    delimiter: str = ""
    """Empty for a sheet, whose rows end at their last value."""
    spare: int = 0
    """How many trailing fields a row may omit."""

    def fits(self, cells: Sequence[str], width: int) -> bool:
        """Whether a row has the right number of cells. A sheet may have remarks in its margin."""
        if self.delimiter or len(cells) <= width:
            return width - self.spare <= len(cells) <= width or not self.delimiter
        margin = (cell for cell in cells[width:] if cell.strip())
        return not cells[width].strip() and all(map(_REMARK.fullmatch, margin))

    def table(self, lines: Sequence[tuple[int, Sequence[str]]], names: Sequence[str]) -> pa.Table:
        intact = {row: cells for row, cells in lines if self.fits(cells, len(names))}
        malformed = {row: self.join(cells) for row, cells in lines if row not in intact}
        columns = {
            name: texts([cells[at] if at < len(cells) else "" for cells in intact.values()])
            for at, name in enumerate(names)
        }
        return records(pa.array(list(intact), pa.int64()), columns, malformed)


@dataclass(frozen=True)
class Chunk:
    rows: pa.Table
    """`_source_row`, `_malformed` (the raw text of a broken record), then the sender's columns."""
    format: str = ""
    has_typed_numbers: bool = False
    sheet: str | None = None
    """The sheet or zip member that the rows come from, as in `file.zip#book.xlsx#Sheet1`."""
    member: str | None = None
    skipped_rows: tuple[SkippedRow, ...] = ()
    doubts: tuple[str, ...] = ()
    holds: tuple[Hold, ...] = ()
    """Reasons to hold the delivery. Each detail is worded to follow the file's name."""
    extents: tuple[Extent, ...] = ()
    grand_totals: tuple[GrandTotal, ...] = ()
    statements: tuple[Statement, ...] = ()
    listings: tuple[Listing, ...] = ()
    verified: tuple[str, ...] | None = None
    """The file's own figures that its records were checked against: `balances`, `totals` or
    `trailers`. Empty where they had none, and None where another chunk says."""
    headers: tuple[str, ...] = ()
    """The header cells that first appear in this chunk, as they were written."""
    sections: tuple[Section, ...] = ()
    """The sections that start in this chunk."""
    layouts: tuple[tuple[str, ...], ...] = ()
    """The column names of each section that has rows in this chunk."""
    has_line_breaks: bool = False
    sheets_left_out: tuple[str, ...] = ()
    has_padded_ids: bool = False
    is_unterminated: bool = False
    """This is the file's last chunk, and it ends with neither a line break nor a closing quote."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.rows.column_names[2:])

    @property
    def used_columns(self) -> list[str]:
        """The columns that have a header or a value. Any other is a spreadsheet's leftover."""
        rows = self.rows
        return [c for c in self.columns if c[0] != "#" or rows[c].null_count < rows.num_rows]

    def with_nulls(self, nulls: Sequence[str]) -> "Chunk":
        """Replace texts such as `N/A` with null. Rows that become all null are kept."""
        rows = self.rows
        for at, name in enumerate(self.columns if nulls else (), start=2):
            is_null = pc.is_in(rows[name], texts(nulls))
            rows = rows.set_column(at, name, pc.if_else(is_null, None, rows[name]))
        return replace(self, rows=rows)


def records(
    numbers: pa.Array,
    columns: Mapping[str, pa.Array],
    malformed: Mapping[int, str] | None = None,
    *,
    keep_empty: bool = False,
) -> pa.Table:
    """Build rows as Bronze keeps them: text trimmed, and empty text null.

    An empty row of a sheet is no record. An object or a Parquet row of nulls is: `keep_empty`.
    """
    cleaned = {name: _clean(text) for name, text in columns.items()}
    intact = pa.nulls(len(numbers), pa.string())
    rows = pa.table({"_source_row": numbers, "_malformed": intact, **cleaned})
    if not keep_empty and all(text.null_count for text in cleaned.values()):
        rows = rows.filter(reduce(pc.or_, map(pc.is_valid, cleaned.values())))
    if malformed:
        empty = dict.fromkeys(cleaned, pa.nulls(len(malformed), pa.string()))
        broken = {"_source_row": list(malformed), "_malformed": texts([*malformed.values()])}
        rows = pa.concat_tables([rows, pa.table(broken | empty)])
    return rows


def pages(items: Iterable[T], size: Callable[[T], int], most: int) -> Iterator[list[T]]:
    """Batch the items, up to `most` or a chunk's size at a time. The last batch may be empty."""
    page: list[T] = []
    filled = 0
    for item in items:
        page.append(item)
        filled += size(item)
        if len(page) >= most or filled >= SIZE_OF_CHUNK:
            yield page
            page, filled = [], 0
    yield page


def with_last(items: Iterable[T]) -> Iterator[tuple[T, bool]]:
    waiting: list[T] = []
    for item in items:
        if waiting:
            yield waiting.pop(), False
        waiting.append(item)
    if waiting:
        yield waiting.pop(), True


def cells_of(
    rows: pa.Table, names: Sequence[str], dialect: Dialect | None
) -> Iterator[tuple[int, Sequence[str], bool]]:
    """Yield each row's number, its trimmed cells, and whether it has the header's fields."""
    for start in range(0, rows.num_rows, 10_000):
        part = rows.select(["_source_row", "_malformed", *names]).slice(start, 10_000)
        for row, raw, *cells in zip(*(column.to_pylist() for column in part.columns), strict=True):
            if raw is not None and dialect:
                cells = [cell.strip() for cell in dialect.split(raw)]
            yield row, [cell or "" for cell in cells], raw is None


def texts(values: Sequence[str | None]) -> pa.Array:
    return pa.array(values, pa.string())


def number_text(number: Decimal, mark: str) -> str:
    """Write a typed cell's number as text, with the entity's decimal mark."""
    if not number.is_finite() or abs(number.adjusted()) > 400:
        return str(number)
    return f"{number:f}".replace(".", mark)


def _clean(text: pa.Array) -> pa.Array:
    if isinstance(text, pa.ChunkedArray):
        return pa.chunked_array(map(_clean, text.chunks), text.type)
    if _may_be_padded(found := Characters.of(text)):
        found = Characters.of(text := pc.utf8_trim_whitespace(text))
    if (lengths := found.lengths).all():
        return text
    if text.null_count or text.offset:
        return pc.if_else(pc.equal(text, ""), None, text)
    is_filled = pa.py_buffer(np.packbits(lengths > 0, bitorder="little"))
    return pa.Array.from_buffers(text.type, len(text), [is_filled, *text.buffers()[1:]])


def _may_be_padded(text: Characters) -> bool:
    """Whether any value may need trimming. As int8, all but printable ASCII is 32 or less."""

    def may_be_space(codes: np.ndarray) -> bool:
        return bool(codes.view(np.int8).min(initial=127) <= ord(" "))

    return may_be_space(text.codes) and (may_be_space(text.firsts) or may_be_space(text.lasts))
