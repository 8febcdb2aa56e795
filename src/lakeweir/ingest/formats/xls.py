"""Reads Excel's binary workbooks with xlrd, since calamine gives no number formats."""

import io
import re
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any

from lakeweir.ingest.formats._format import File, Format
from lakeweir.ingest.readers.workbook.cells import (
    Cells,
    Formatted,
    Sheet,
    SheetBuilder,
    from_serial,
)
from lakeweir.ingest.readers.workbook.reader import read_workbook
from lakeweir.ingest.readers.zipped import needs_a_password

_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_BARE = re.compile(rb"\x09(\x00\x04|[\x02\x04]\x06|\x08[\x06\x08\x10])\x00")
"""Matches the start of a workbook without an OLE container, as early Excel writes it."""
_DURATION = re.compile(r"(?i)\[(h+|m+|s+)\]")


def _is_xls(file: File) -> bool:
    """Whether the file is an Excel workbook. Word and Outlook files use the same container."""
    if file.head.startswith(_OFFICE):
        return _has_stream(_content(file).lower(), "workbook", "book", "encryptedpackage")
    return bool(_BARE.match(file.head))


def _content(file: File) -> bytes:
    file.copy.seek(0)
    return file.copy.read()


def _has_stream(content: bytes, *names: str) -> bool:
    return any(f"{name}\0".encode("utf-16-le") in content for name in names)


def _sheets(file: File) -> Iterator[Sheet]:
    import xlrd

    content = _content(file)
    if _has_stream(content, "EncryptedPackage"):
        raise needs_a_password()
    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        raise (needs_a_password() if "encrypted" in str(error) else error) from None
    for sheet in book.sheets():
        yield Sheet(sheet.name, bool(sheet.visibility), partial(_cells, sheet, file))


def _cells(sheet: Any, file: File) -> Cells:
    import xlrd

    book, builder = sheet.book, SheetBuilder(file.growth)
    # What a built-in currency format shows depends on who opens it, and xlrd says dollars.
    built_in = set(xlrd.formatting.std_format_strings.values())
    formats = {key: each.format_str or "" for key, each in book.format_map.items()}
    formats = {key: code for key, code in formats.items() if not ("$" in code and code in built_in)}
    codes = {at: formats.get(style.format_key, "") for at, style in enumerate(book.xf_list)}
    for row in sheet.get_rows():
        builder.add([_formatted(cell, codes.get(cell.xf_index, ""), book) for cell in row])
    return builder.cells()


def _formatted(cell: Any, code: str, book: Any) -> Formatted:
    import xlrd

    match cell.ctype:
        case xlrd.XL_CELL_TEXT | xlrd.XL_CELL_NUMBER:
            return cell.value, code
        case xlrd.XL_CELL_DATE if _DURATION.search(code):
            return timedelta(seconds=round(cell.value * 86_400, 3)), ""
        case xlrd.XL_CELL_DATE:
            return from_serial(cell.value, is_1904=bool(book.datemode)), ""
        case xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value), ""
        case xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(cell.value, "#VALUE!"), ""
    return None, ""


FORMAT = Format(
    name="xls",
    endings=(".xls",),
    signature=_is_xls,
    read=lambda file: read_workbook(_sheets(file), file.entity, "xls"),
    has_typed_numbers=True,
    most_in_a_function=20 * 2**20,
)
