"""Reads xlsx workbooks. calamine gives the values, and a survey of the XML adds what it omits."""

import io
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, cast

from lakeweir.core import limits
from lakeweir.ingest.formats._format import File, Format
from lakeweir.ingest.formats.xlsx.parts import Parts
from lakeweir.ingest.formats.xlsx.survey import Survey, survey
from lakeweir.ingest.readers.limits import Growth
from lakeweir.ingest.readers.workbook.cells import Cells, Row, Sheet, with_zeros
from lakeweir.ingest.readers.workbook.reader import read_workbook, refusing_damage

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook


def read_xlsx(content: bytes) -> list[list[Row]]:
    """Return every sheet's rows as they stand, from row 1, for a workbook that is no delivery."""
    from python_calamine import CalamineWorkbook

    growth, sheets = Growth(), []
    growth.sent = len(content)
    with refusing_damage("xlsx"):
        parts = Parts(zipfile.ZipFile(io.BytesIO(content)), growth)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            for title in parts.sheets:
                found = survey(parts, title)
                sheets.append(
                    [*_rows(book.get_sheet_by_name(title, load_merged_cells=False), found)]
                )
    return sheets


def _sheets(file: File) -> Iterator[Sheet]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    parts = Parts(zipfile.ZipFile(file.copy), file.growth)
    file.copy.seek(0)
    with CalamineWorkbook.from_filelike(file.copy) as book:
        for each in (each for each in book.sheets_metadata if each.name in parts.sheets):
            is_hidden = each.visible != SheetVisibleEnum.Visible
            yield Sheet(each.name, is_hidden, partial(_cells, book, parts, each.name))


def _cells(book: "CalamineWorkbook", parts: Parts, title: str) -> Cells:
    found = survey(parts, title)  # First, since calamine ends the process if memory runs out.
    rows = _rows(book.get_sheet_by_name(title, load_merged_cells=False), found)
    return Cells(map(parts.as_written, rows) if parts.escapes else rows, found.formats)


def _rows(sheet: "CalamineSheet", found: Survey) -> Iterator[Row]:
    """Yield the sheet's rows from column A, with the cells that calamine misreads corrected."""
    margin: list[object] = [None] * (sheet.start or (0, 0))[1]
    values = cast(Iterator[list[object]], sheet.iter_rows(preserve_errors=True, empty_as_none=True))
    odd = {*found.errors, *found.values, *found.zeros}
    for number, width in enumerate(found.widths, start=1):
        row = next(values, [])
        if margin or len(row) != width:
            row = (margin + row + [None] * width)[:width]
        if number in odd:
            row = _fixed(row, number, found)
        # Formatting a whole row gives it empty cells up to the sheet's last column.
        while width > limits.COLUMNS.most and row and row[-1] is None:
            row.pop()
        yield tuple(row)
    if any(row.count(None) < len(row) for row in values):
        raise ValueError("it has cells outside its rows")


def _fixed(row: list[object], number: int, found: Survey) -> list[object]:
    from python_calamine import CellError

    for at, value in found.values.get(number, ()):
        row[at] = value
    for at, zeros in found.zeros.get(number, ()):
        row[at] = with_zeros(row[at], zeros)
    return [cell.value if isinstance(cell, CellError) else cell for cell in row]


FORMAT = Format(
    name="xlsx",
    endings=(".xlsx", ".xlsm"),
    signature=lambda file: "xl/workbook.xml" in file.members,
    read=lambda file: read_workbook(_sheets(file), file.entity, "xlsx"),
    has_typed_numbers=True,
    most_in_a_function=20 * 2**20,
)
