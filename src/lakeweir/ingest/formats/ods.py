"""Reads OpenDocument workbooks, without calamine, which takes their error cells for empty ones."""

import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from xml.etree.ElementTree import Element

from lakeweir.core import limits
from lakeweir.ingest.formats._format import File, Format
from lakeweir.ingest.readers.workbook.cells import Formatted, Sheet, SheetBuilder, extend, number_of
from lakeweir.ingest.readers.workbook.reader import read_workbook
from lakeweir.ingest.readers.zipped import elements, members, needs_a_password, xml_blocks

_SPACE = "{{urn:oasis:names:tc:opendocument:xmlns:{}:1.0}}"
OFFICE, TABLE, TEXT = map(_SPACE.format, ("office", "table", "text"))
_STYLE, _NUMBER = map(_SPACE.format, ("style", "datastyle"))
_MOST_ZEROS = 100

_ERROR = re.compile(r"#[^\W\d_].*|\w+:\d{3}")
"""An error such as `#N/A` or `Err:502`, in any language. Some writers give it the value 0."""
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_BLANKS = {f"{TEXT}s": " ", f"{TEXT}tab": "\t", f"{TEXT}line-break": "\n"}
_MOST_SPACES = 1000
"""Caps one tag's run of spaces, which could otherwise take any amount of memory."""

_KIND = b"application/vnd.oasis.opendocument.spreadsheet"
_CELLS = (f"{TABLE}table-cell", f"{TABLE}covered-table-cell")


class _Styles:
    def __init__(self) -> None:
        self.hidden: set[str] = set()
        self._codes: dict[str | None, str] = {}
        self._of_cells: dict[str | None, str] = {}

    def note(self, styles: Element) -> None:
        """Record the styles' number formats, and which hide a sheet. Parents must come first."""
        for each in styles:
            if each.tag in (f"{_NUMBER}number-style", f"{_NUMBER}currency-style"):
                self._codes[each.get(f"{_STYLE}name")] = self._code(each)
        for each in styles.findall(f"{_STYLE}style"):
            name, own = each.get(f"{_STYLE}name", ""), each.get(f"{_STYLE}data-style-name")
            inherited = self.number_format(each.get(f"{_STYLE}parent-style-name"))
            if each.get(f"{_STYLE}family") == "table-cell":
                self._of_cells[name] = self._codes.get(own, "") if own else inherited
            elif each.find(f"{_STYLE}table-properties[@{TABLE}display='false']") is not None:
                self.hidden.add(name)

    def number_format(self, style: str | None) -> str:
        return self._of_cells.get(style, "")

    def _code(self, style: Element) -> str:
        """Convert an ODS number style to Excel's format code for positive numbers."""
        if (condition := style.find(f"{_STYLE}map")) is not None:
            return self._codes.get(condition.get(f"{_STYLE}apply-style-name"), "")
        return "".join(_digits(e) if e.tag == f"{_NUMBER}number" else e.text or "" for e in style)


def _digits(number: Element) -> str:
    if (
        number.get(f"{_NUMBER}decimal-places", "0") != "0"
        or number.get(f"{_NUMBER}grouping") == "true"
    ):
        return "0.00"
    from_the_right = ["0"] * min(int(number.get(f"{_NUMBER}min-integer-digits", 1)), _MOST_ZEROS)
    for text in number:
        if 0 < (at := int(text.get(f"{_NUMBER}position", 0))) < len(from_the_right):
            from_the_right[at] += text.text or ""
    return "".join(reversed(from_the_right))


def _value_of(cell: Element) -> object:
    kind, formula = cell.get(f"{OFFICE}value-type"), cell.get(f"{TABLE}formula")
    if formula is not None:
        if kind is None and not len(cell):
            return f"={formula.partition('=')[2]}"
        if _ERROR.fullmatch(shown := _shown(cell)):
            return shown
    match kind:
        case "float" | "currency" | "percentage":
            return number_of(cell.attrib[f"{OFFICE}value"])
        case "date":
            return datetime.fromisoformat(cell.attrib[f"{OFFICE}date-value"])
        case "time":
            return _time(cell.attrib[f"{OFFICE}time-value"])
        case "boolean":
            return cell.attrib[f"{OFFICE}boolean-value"].lower() in ("true", "1")
    return cell.get(f"{OFFICE}string-value") or _shown(cell) or None


def _time(text: str) -> object:
    """Parse a duration, as a time of day if it is positive and under 24 hours."""
    if not (found := _DURATION.fullmatch(text)):
        return text
    days, hours, minutes, seconds = (float(part or 0) for part in found.groups()[1:])
    span = timedelta(days, hours=hours, minutes=minutes, seconds=round(seconds, 3))
    if found[1] or span.days:
        return -span if found[1] else span
    return (datetime.min + span).time()  # noqa: DTZ901


def _shown(cell: Element) -> str:
    """Return the displayed text. A comment's paragraphs are nested deeper, and so left out."""
    return "\n".join("".join(_pieces(each)) for each in cell if each.tag == f"{TEXT}p")


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if blank := _BLANKS.get(child.tag):
            yield blank * min(int(child.get(f"{TEXT}c", 1)), _MOST_SPACES)
        else:
            yield from _pieces(child)
        yield child.tail or ""


def _is_ods(file: File) -> bool:
    if "mimetype" not in file.members:
        return False
    # The media type should come first and uncompressed, but not every writer sees to that.
    is_named_so = "content.xml" in file.members and file.name.lower().endswith(".ods")
    return _KIND in file.head[:200] or is_named_so


def _sheets(file: File) -> Iterator[Sheet]:
    archive = zipfile.ZipFile(file.copy)
    parts = {each.filename: xml_blocks(archive, each, file.growth) for each in members(archive)}
    if b"encryption-data" in b"".join(parts.get("META-INF/manifest.xml", ())):
        raise needs_a_password()
    styles, builder, columns = _Styles(), SheetBuilder(file.growth), list[str | None]()
    for element in elements(parts["styles.xml"]) if "styles.xml" in parts else ():
        styles.note(element)
    for element in elements(parts["content.xml"]):
        if element.tag == f"{TABLE}table-row":
            builder.add(_row(element, columns, styles), _times(element, "rows"))
            element.clear()
        elif element.tag == f"{TABLE}table-column":
            times = min(_times(element, "columns"), limits.HEADER_FIELDS.most - len(columns))
            columns += [element.get(f"{TABLE}default-cell-style-name")] * times
        elif element.tag == f"{TABLE}table":
            # Charts and links copy cells into tables that are unnamed or named after a file.
            if (title := element.get(f"{TABLE}name")) and not title.startswith("'file:"):
                is_hidden = element.get(f"{TABLE}style-name") in styles.hidden
                yield Sheet(title, is_hidden, builder.cells)
            builder, columns = SheetBuilder(file.growth), []
        elif element.tag in (f"{OFFICE}styles", f"{OFFICE}automatic-styles"):
            styles.note(element)


def _row(element: Element, columns: list[str | None], styles: _Styles) -> list[Formatted]:
    """Read a row up to its last value. A cell without a style has its row's, or its column's."""
    row: list[Formatted] = []
    at, default = 0, element.get(f"{TABLE}default-cell-style-name")
    for cell in (each for each in element if each.tag in _CELLS):
        times = _times(cell, "columns")
        if (value := _value_of(cell)) is not None:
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
    has_typed_numbers=True,
    most_in_a_function=5 * 2**20,
)
