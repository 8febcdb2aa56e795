"""The sheets and cells of any kind of workbook, and the conversion of a cell to text."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from types import NoneType

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.core import limits
from lakeweir.ingest.readers.chunk import Dialect, number_text, texts
from lakeweir.ingest.readers.limits import Growth, require
from lakeweir.ingest.readers.workbook.number_formats import has_currency_or_sign

SHEET = Dialect(json.loads, partial(json.dumps, ensure_ascii=False))
ZEROS = re.compile(r"0(?:\\?[- ]|0)*0")
"""A display format such as `00000` or `00-00-00`."""

_EXCEL_DIGITS = 15
_MILLISECONDS_A_DAY = 86_400_000
_ARROW_TYPES = {
    str: pa.string(),
    float: pa.float64(),
    date: pa.date32(),
    datetime: pa.timestamp("us"),
}

Row = tuple[object, ...]
"""A row's values. Empty cells are None; errors and uncomputed formulas are their text."""

Formatted = tuple[object, str]
"""A value, and its number format as Excel would write it."""

_BYTES_FOR_A_CELL = 8


@dataclass(frozen=True)
class Cells:
    rows: Iterator[Row]
    """The sheet's rows from row 1, including empty ones."""
    formats: pa.Table
    """The `row`, column (`at`) and `format` of each number shown with a currency or a sign."""


@dataclass(frozen=True)
class Sheet:
    title: str
    is_hidden: bool
    read: Callable[[], Cells]


def formats_table(rows: Iterable[int], places: Iterable[int], formats: Sequence[str]) -> pa.Table:
    numbers = {"row": pa.array(rows, pa.int64()), "at": pa.array(places, pa.int64())}
    return pa.table({**numbers, "format": texts(formats)})


class LongNumber(str):
    """A number of more digits than Excel keeps."""

    def is_rounded(self, digits: int = _EXCEL_DIGITS) -> bool:
        return len(self) > digits and not self[digits:].strip("0")

    @property
    def as_shown(self) -> str:
        """The number as Excel shows it, `1.23457E+15`, which Silver refuses as a key."""
        return f"{Decimal(self).normalize():E}"


class Padded(str):
    """A whole number whose leading zeros are only a display format."""

    as_shown: str


def with_zeros(value: object, number_format: str) -> object:
    if not isinstance(value, int | float) or value < 0 or value % 1:
        return value
    pattern, padded = number_format.replace("\\", ""), Padded(int(value))
    digits = [*padded.zfill(pattern.count("0"))]
    shown = [digits.pop() if mark == "0" else mark for mark in reversed(pattern)]
    padded.as_shown = "".join([*digits, *reversed(shown)])
    return padded if padded.as_shown != padded else value


def number_of(text: str) -> int | float:
    """Parse a number. A long integer stays exact, since a float would round it."""
    return int(text) if len(text) > _EXCEL_DIGITS and text.lstrip("-").isdigit() else float(text)


def from_serial(days: float, *, is_1904: bool) -> datetime | time | float:
    """Convert an Excel serial number to a datetime or time. One out of range is returned as is."""
    start = date(1904, 1, 1) if is_1904 else date(1899, 12, 31 if 0 < days < 60 else 30)
    try:
        passed = timedelta(days // 1, milliseconds=round(days % 1 * _MILLISECONDS_A_DAY))
        moment = datetime.combine(start, time.min) + passed
    except (OverflowError, ValueError):
        return days
    return moment.time() if 0 <= days < 1 else moment


def text_of(cell: object, mark: str) -> str:
    match cell:
        case str():
            return cell
        case None:
            return ""
        case bool():
            return str(cell).lower()
        case int() | float() if 10**_EXCEL_DIGITS <= cell < 10**28 and cell % 1 == 0:
            return LongNumber(f"{Decimal(repr(cell)).normalize():f}")
        case float():
            # Excel shows 15 digits: what a formula leaves beyond them was never anyone's figure.
            digits = f"{cell + 0.0:.15g}" if abs(cell) < 1e11 else repr(cell)
            return number_text(Decimal(digits).normalize(), mark)
        case datetime() if cell.time() == time.min:
            return cell.date().isoformat()
        case _:
            return str(cell)


def column_text(cells: np.ndarray, mark: str) -> tuple[pa.Array, dict[int, str]]:
    """Convert a column to text: an array for ordinary cells, and a dict by index for the others."""
    kinds = np.fromiter(map(type, cells), object, len(cells))
    text = pa.nulls(len(cells), pa.string())
    for kind in _ARROW_TYPES.keys() & set(kinds):
        is_of_kind = kinds == kind
        typed = pa.array(cells[is_of_kind], _ARROW_TYPES[kind])
        text = pc.replace_with_mask(text, is_of_kind, _plain_text(typed, mark))
    is_left = text.is_null().to_numpy(zero_copy_only=False) & (kinds != NoneType)
    return text, {int(at): text_of(cells[at], mark) for at in np.flatnonzero(is_left)}


def _plain_text(typed: pa.Array, mark: str) -> pa.Array:
    """Convert cells in Arrow, giving null wherever the text would differ from `text_of`'s."""
    if pa.types.is_timestamp(typed.type):
        return pc.replace_substring_regex(typed.cast(pa.string()), r"( 00:00:00)?\.000000$", "")
    if not pa.types.is_floating(typed.type):
        return typed.cast(pa.string())
    is_whole = pc.and_(pc.equal(pc.trunc(typed), typed), pc.less(pc.abs(typed), 1e15))
    whole = pc.if_else(is_whole, typed, None).cast(pa.int64()).cast(pa.string())
    shortest = pc.if_else(is_whole, None, typed).cast(pa.string())
    is_short = pc.less_equal(pc.binary_length(shortest), _EXCEL_DIGITS)
    is_plain = pc.and_not(is_short, pc.match_substring_regex(shortest, "[a-z]"))
    return pc.coalesce(whole, pc.if_else(is_plain, pc.replace_substring(shortest, ".", mark), None))


class SheetBuilder:
    """Builds a sheet row by row, for the formats that give one cell and its format at a time."""

    def __init__(self, growth: Growth) -> None:
        self._growth = growth
        self._rows: list[Row] = []
        self._formats: list[tuple[int, int, str]] = []
        self._empty = 0

    def add(self, cells: Sequence[Formatted], times: int = 1) -> None:
        """Add a row. Empty rows count only once a value follows: a sheet may end in a million."""
        if not cells:
            self._empty += times
            return
        first = len(self._rows) + self._empty + 1
        require(limits.SHEET_ROWS, first + times - 1)
        row = [value for value, _ in cells]
        size = sum(len(value) for value in row if isinstance(value, str))
        self._growth.add(limits.UNPACKED, times * (size + _BYTES_FOR_A_CELL * len(row)))
        for at, (value, code) in enumerate(cells):
            if code and type(value) in (int, float):
                if ZEROS.fullmatch(code):
                    row[at] = with_zeros(value, code)
                elif value and has_currency_or_sign(code):
                    self._formats += ((number, at, code) for number in range(first, first + times))
        self._rows += [()] * self._empty + [tuple(row)] * times
        self._empty = 0

    def cells(self) -> Cells:
        rows, places, codes = zip(*self._formats, strict=True) if self._formats else ((), (), ())
        return Cells(iter(self._rows), formats_table(rows, places, codes))


def extend(row: list[Formatted], gap: int, cell: Formatted, times: int = 1) -> None:
    if gap < 0:
        raise ValueError("the cells of a row are out of order")
    require(limits.HEADER_FIELDS, len(row) + gap + times)
    row += [(None, "")] * gap + [cell] * times
