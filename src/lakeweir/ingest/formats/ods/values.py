"""The value of one cell of an OpenDocument workbook."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from xml.etree.ElementTree import Element

from lakeweir.ingest.formats.ods.styles import OFFICE, TABLE, TEXT
from lakeweir.ingest.readers.workbook.cells import number_of

_ERROR = re.compile(r"#[^\W\d_].*|\w+:\d{3}")
"""Such as `#N/A` or `Err:502`, in any language. Some writers give it the value 0."""
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_BLANKS = {f"{TEXT}s": " ", f"{TEXT}tab": "\t", f"{TEXT}line-break": "\n"}
_MOST_SPACES = 1000
"""For one tag, which could otherwise ask for any amount of memory."""


def value_of(cell: Element) -> object:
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
    """Of the day, or a longer span."""
    if not (found := _DURATION.fullmatch(text)):
        return text
    days, hours, minutes, seconds = (float(part or 0) for part in found.groups()[1:])
    span = timedelta(days, hours=hours, minutes=minutes, seconds=round(seconds, 3))
    if found[1] or span.days:
        return -span if found[1] else span
    return (datetime.min + span).time()  # noqa: DTZ901


def _shown(cell: Element) -> str:
    """A comment's paragraphs are one level further down."""
    return "\n".join("".join(_pieces(each)) for each in cell if each.tag == f"{TEXT}p")


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if blank := _BLANKS.get(child.tag):
            yield blank * min(int(child.get(f"{TEXT}c", 1)), _MOST_SPACES)
        else:
            yield from _pieces(child)
        yield child.tail or ""
