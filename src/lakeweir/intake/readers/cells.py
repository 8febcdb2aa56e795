"""A workbook's cells, as text."""

import json
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing
from datetime import datetime, time
from decimal import Decimal
from functools import cached_property, partial
from itertools import compress, repeat
from operator import is_not
from typing import Any, BinaryIO

from lakeweir import limits
from lakeweir.intake.readers.chunk import Dialect, number_text, require

SHEET = Dialect(json.loads, partial(json.dumps, ensure_ascii=False))

_EXCEL_DIGITS = 15
_ZEROS = re.compile(r"0(?:\\?[- ]|0)*0")
"""A display format such as `00000` or `00-00-00`."""

# It warns of styles and extensions that it drops, none of which hold values.
warnings.filterwarnings("ignore", module="openpyxl")


class Book:
    """A formula gives the result that was saved with it.

    One that a script wrote has none, and openpyxl reads it as an empty cell. Here it stays
    `=B2*C2`, so that Silver quarantines the row and does not take the amount for null.
    """

    def __init__(self, file: BinaryIO, decimal_mark: str) -> None:
        self._file = file
        self._mark = decimal_mark
        self._opened = ExitStack()
        self._formulas = self._open(results=False)
        self.titles: list[str] = [sheet.title for sheet in self._formulas.worksheets]
        self.hidden = {s.title for s in self._formulas.worksheets if s.sheet_state != "visible"}
        self.formats: list[str] = list(self._formulas._number_formats)
        """Its own. What a built-in one shows depends on who opens it."""

    def rows(self, title: str) -> Iterator[list[str]]:
        """Every row from the first, the empty ones too."""
        results = enumerate(self._result_rows(title))
        for index, cells in enumerate(self._values(title)):
            require(limits.SHEET_ROWS, index + 1)
            if not cells:
                yield []
                continue
            if len(cells) > limits.COLUMNS.most:
                cells = cells[: _filled_width(cells)]
            if any(map(_is_formula, cells)):
                saved = next(row for at, row in results if at == index)
                cells = map(_result, cells, saved)
            row = [_text(cell, self._mark) for cell in cells]
            require(limits.RECORD, sum(map(len, row)))
            yield row

    def number_formats(self, title: str) -> Iterator[tuple[int, int, str]]:
        """The row, the place in it, and the format of each number or formula. It is a slow pass."""
        for row, cells in enumerate(_sheet(self._formulas, title).iter_rows(), start=1):
            for at, cell in enumerate(cells):
                if cell.value and cell.data_type in ("n", "f"):
                    yield row, at, cell.number_format

    def close(self) -> None:
        self._opened.close()

    def _values(self, title: str) -> Iterator[Any]:
        """Formats are slow to look up, and few workbooks have one that adds zeros."""
        sheet = _sheet(self._formulas, title)
        if any(map(_ZEROS.fullmatch, self.formats)):
            return (tuple(map(_with_zeros, row)) for row in sheet.iter_rows())
        return iter(sheet.values)

    def _result_rows(self, title: str) -> Iterator[Any]:
        """A second pass, which starts only if the sheet has a formula."""
        yield from _sheet(self._results, title).iter_rows()

    @cached_property
    def _results(self) -> Any:
        return self._open(results=True)

    def _open(self, *, results: bool) -> Any:
        import openpyxl  # Slow to import, and most projects never need it.

        book = openpyxl.load_workbook(self._file, read_only=True, data_only=results)
        return self._opened.enter_context(closing(book))


class LongNumber(str):
    """A number of more digits than Excel keeps."""

    def is_rounded(self, digits: int = _EXCEL_DIGITS) -> bool:
        return len(self) > digits and not self[digits:].strip("0")

    @property
    def as_shown(self) -> str:
        """`1.23457E+15`, which Silver takes for no key."""
        return f"{Decimal(self).normalize():E}"


class Padded(str):
    """A whole number whose leading zeros are only a display format."""

    as_shown: str


def _with_zeros(cell: Any) -> object:
    if type(cell.value) is not int or cell.value < 0 or not _ZEROS.fullmatch(cell.number_format):
        return cell.value
    pattern, padded = cell.number_format.replace("\\", ""), Padded(cell.value)
    digits = [*padded.zfill(pattern.count("0"))]
    shown = [digits.pop() if mark == "0" else mark for mark in reversed(pattern)]
    padded.as_shown = "".join([*digits, *reversed(shown)])
    return padded if padded.as_shown != padded else cell.value


def _sheet(book: Any, title: str) -> Any:
    sheet = book[title]
    sheet.reset_dimensions()  # Some writers understate them, which would cut rows off.
    return sheet


def _filled_width(cells: tuple[object, ...]) -> int:
    """Formatting a whole row gives it empty cells up to the sheet's last column."""
    return max(compress(range(1, len(cells) + 1), map(is_not, cells, repeat(None))), default=0)


def _is_formula(cell: Any) -> bool:
    """Array and table formulas are objects, which have the range that they fill."""
    return cell.startswith("=") if isinstance(cell, str) else hasattr(cell, "ref")


def _result(cell: object, saved: Any) -> object:
    was_never_calculated = saved.value is None and saved.data_type == "n"
    if was_never_calculated and _is_formula(cell):
        return cell if isinstance(cell, str) else getattr(cell, "text", "=TABLE()")
    return saved.value if _is_formula(cell) else cell


def _text(cell: object, mark: str) -> str:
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
            return number_text(
                Decimal(f"{cell:.15g}" if abs(cell) < 1e11 else repr(cell)).normalize(), mark
            )
        case datetime() if cell.time() == time.min:
            return cell.date().isoformat()
        case _:
            return str(cell)
