"""OpenDocument workbooks, read here since calamine takes their error cells for empty ones."""

import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lakeweir.core import limits
from lakeweir.ingest.formats._format import File, Format
from lakeweir.ingest.formats.ods.styles import OFFICE, TABLE, Styles
from lakeweir.ingest.formats.ods.values import value_of
from lakeweir.ingest.readers.workbook.cells import Sheet
from lakeweir.ingest.readers.workbook.gathered import Formatted, Gathered, extend
from lakeweir.ingest.readers.workbook.reader import read_workbook
from lakeweir.ingest.readers.zipped import elements, members, needs_a_password, xml_blocks

_KIND = b"application/vnd.oasis.opendocument.spreadsheet"
_CELLS = (f"{TABLE}table-cell", f"{TABLE}covered-table-cell")


def _is_ods(file: File) -> bool:
    if "mimetype" not in file.members:
        return False
    return _KIND in file.head[:200] or ("content.xml" in file.members and _is_named_so(file))


def _is_named_so(file: File) -> bool:
    """Its kind should come first and unpacked, and not every writer sees to that."""
    return file.name.lower().endswith(".ods")


def _sheets(file: File) -> Iterator[Sheet]:
    archive = zipfile.ZipFile(file.copy)
    parts = {each.filename: xml_blocks(archive, each, file.growth) for each in members(archive)}
    if b"encryption-data" in b"".join(parts.get("META-INF/manifest.xml", ())):
        raise needs_a_password()
    styles, gathered, columns = Styles(), Gathered(file.growth), list[str | None]()
    for element in elements(parts["styles.xml"]) if "styles.xml" in parts else ():
        styles.note(element)
    for element in elements(parts["content.xml"]):
        if element.tag == f"{TABLE}table-row":
            gathered.add(_row(element, columns, styles), _times(element, "rows"))
            element.clear()
        elif element.tag == f"{TABLE}table-column":
            times = min(_times(element, "columns"), limits.HEADER_FIELDS.most - len(columns))
            columns += [element.get(f"{TABLE}default-cell-style-name")] * times
        elif element.tag == f"{TABLE}table":
            # A chart or a link keeps a copy of its cells in a table without a name, or of a file's.
            if (title := element.get(f"{TABLE}name")) and not title.startswith("'file:"):
                is_hidden = element.get(f"{TABLE}style-name") in styles.hidden
                yield Sheet(title, is_hidden, gathered.cells)
            gathered, columns = Gathered(file.growth), []
        elif element.tag in (f"{OFFICE}styles", f"{OFFICE}automatic-styles"):
            styles.note(element)


def _row(element: Element, columns: list[str | None], styles: Styles) -> list[Formatted]:
    """Up to its last value. A cell without a style has its row's, or its column's."""
    row: list[Formatted] = []
    at, default = 0, element.get(f"{TABLE}default-cell-style-name")
    for cell in (each for each in element if each.tag in _CELLS):
        times = _times(cell, "columns")
        if (value := value_of(cell)) is not None:
            extend(row, at - len(row), (value, ""), times)
            for place in range(at, at + times) if isinstance(value, int | float) else ():
                style = cell.get(f"{TABLE}style-name", default)
                style = style or (columns[place] if place < len(columns) else None)
                row[place] = value, cell.get(f"{OFFICE}currency") or styles.number_format(style)
        at += times
    return row


def _times(element: Element, what: str) -> int:
    times = int(element.get(f"{TABLE}number-{what}-repeated", 1))
    if times < 1:
        raise ValueError(f"{what} are repeated {times} times")
    return times


FORMAT = Format(
    name="ods",
    endings=(".ods",),
    signature=_is_ods,
    read=lambda file: read_workbook(_sheets(file), file.entity, "ods"),
    options=("sheet", "leave_out", "header", "above_header", "skip_rows"),
    has_typed_numbers=True,
    most_in_a_function=5 * 2**20,
)
