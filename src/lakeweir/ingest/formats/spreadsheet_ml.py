"""Reads Excel 2003 XML workbooks, which banks often name `.xls`."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from xml.etree.ElementTree import Element

from lakeweir.ingest.formats._format import File, Format, opens_with
from lakeweir.ingest.readers.workbook.cells import Formatted, Sheet, SheetBuilder, extend, number_of
from lakeweir.ingest.readers.workbook.reader import read_workbook
from lakeweir.ingest.readers.zipped import counted_xml, elements

_SPACE = "urn:schemas-microsoft-com:office:spreadsheet"
_SS = f"{{{_SPACE}}}"
_NO_DAY = "1899-12-31T"


def _sheets(file: File) -> Iterator[Sheet]:
    codes: dict[str | None, str] = {}
    builder, last = SheetBuilder(file.growth), 0
    for element in elements(counted_xml(file.stream, file.growth)):
        if element.tag == f"{_SS}Style":
            shown = element.find(f"{_SS}NumberFormat")
            codes[element.get(f"{_SS}ID")] = "" if shown is None else shown.get(f"{_SS}Format", "")
        elif element.tag == f"{_SS}Row":
            number = int(element.get(f"{_SS}Index", last + 1))
            if number <= last:
                raise ValueError(f"row {number:,} comes after row {last:,}")
            builder.add([], number - last - 1)
            builder.add(_row(element, codes))
            last = number
            element.clear()
        elif element.tag == f"{_SS}Worksheet":
            is_hidden = "Hidden" in element.findtext("{*}WorksheetOptions/{*}Visible", "")
            yield Sheet(element.get(f"{_SS}Name", "Sheet"), is_hidden, builder.cells)
            builder, last = SheetBuilder(file.growth), 0


def _row(element: Element, codes: Mapping[str | None, str]) -> list[Formatted]:
    row: list[Formatted] = []
    column = 0
    for cell in element.iterfind(f"{_SS}Cell"):
        column = int(cell.get(f"{_SS}Index", column + 1))
        code = codes.get(cell.get(f"{_SS}StyleID"), "")
        extend(row, column - len(row) - 1, (_value(cell), code))
        column += int(cell.get(f"{_SS}MergeAcross", 0))
    return row


def _value(cell: Element) -> object:
    data = cell.find(f"{_SS}Data")
    if data is None:
        return cell.get(f"{_SS}Formula")
    text = "".join(data.itertext()).strip()
    match text and data.get(f"{_SS}Type"):
        case "Number":
            return number_of(text)
        case "DateTime":
            moment = datetime.fromisoformat(text)
            return moment.time() if text.startswith(_NO_DAY) else moment
        case "Boolean":
            return text == "1"
    return text or None


FORMAT = Format(
    name="SpreadsheetML",
    endings=(),
    signature=opens_with(rf"(?s)(<[?!].*?>\s*)?<(\w+:)?Workbook\b[^>]*{_SPACE}"),
    read=lambda file: read_workbook(_sheets(file), file.entity, "XML"),
    has_typed_numbers=True,
)
