"""The cells of a sheet that is read one cell at a time, each with its format."""

from collections.abc import Sequence

from lakeweir.core import limits
from lakeweir.ingest.readers.chunk import require
from lakeweir.ingest.readers.growth import Growth
from lakeweir.ingest.readers.workbook.cells import ZEROS, Cells, Row, formats_table, with_zeros
from lakeweir.ingest.readers.workbook.number_formats import is_telling

Formatted = tuple[object, str]
"""A value, and its number format as Excel would write it."""
EMPTY: Formatted = (None, "")

_BYTES_FOR_A_CELL = 8


class Gathered:
    def __init__(self, growth: Growth) -> None:
        self._growth = growth
        self._rows: list[Row] = []
        self._formats: list[tuple[int, int, str]] = []
        self._empty = 0

    def add(self, cells: Sequence[Formatted], times: int = 1) -> None:
        """Empty rows count only once a value follows: a sheet may end in a million of them."""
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
                elif value and is_telling(code):
                    self._formats += ((number, at, code) for number in range(first, first + times))
        self._rows += [()] * self._empty + [tuple(row)] * times
        self._empty = 0

    def cells(self) -> Cells:
        rows, places, codes = zip(*self._formats, strict=True) if self._formats else ((), (), ())
        return Cells(iter(self._rows), formats_table(rows, places, codes))


def extend(row: list[Formatted], gap: int, cell: Formatted, times: int = 1) -> None:
    """With so many empty cells, and then this one."""
    if gap < 0:
        raise ValueError("the cells of a row are out of order")
    require(limits.HEADER_FIELDS, len(row) + gap + times)
    row += [EMPTY] * gap + [cell] * times
