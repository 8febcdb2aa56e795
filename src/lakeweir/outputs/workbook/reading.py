"""Reads a filled-in workbook as rows of text, wherever its header and columns have gone."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from pathlib import Path

from lakeweir.core.errors import UsageError
from lakeweir.ingest.formats import read_xlsx
from lakeweir.ingest.readers import UnreadableError
from lakeweir.outputs.workbook.cells import unguarded
from lakeweir.outputs.workbook.columns import COLUMNS, NAMES
from lakeweir.project.rules.file_options import DELIMITERS

_NEEDED = ("item_key", "action", "row_id")
_ENTRIES = tuple(column.name for column in COLUMNS if column.is_entry)
_READ = {*_NEEDED, *_ENTRIES, "difference"}
_ROWS_SEARCHED = 50
_ANSI = {ord(bytes([n]).decode("cp1252", "ignore") or chr(n)): n for n in range(0x80, 0xA0)}
"""The bytes that Windows-1252 shows as other characters than Latin-1 does."""
Table = Sequence[Sequence[object]]


@dataclass(frozen=True)
class Sheet:
    file: Path
    rows: dict[int, dict[str, str]]
    """Each row's cells by column name, under the number that a spreadsheet gives the row."""
    added: tuple[str, ...]
    """The columns that somebody added and filled in."""


def read_sheet(file: Path) -> Sheet:
    if not file.is_file():
        raise UsageError(f"{file} is not a file.")
    try:
        tables = _tables(file.read_bytes())
        found = [(table, at) for table in tables if (at := _header_of(table)) is not None]
    except (UnreadableError, UnicodeError, csv.Error) as error:
        raise UsageError(f"{file} cannot be read: {error}. Save it as .xlsx or .csv.") from error
    if not found:
        raise UsageError(
            f"{file} has no header row with {', '.join(_NEEDED)}. "
            "Fill in a file from `weir break export`, and save it as .xlsx or .csv."
        )
    if len(found) > 1:
        raise UsageError(f"{file} has {len(found)} sheets of breaks. Keep only the one to import.")
    ((table, start),) = found
    header, body = [*map(_name, table[start])], table[start + 1 :]
    if twice := sorted(name for name in _READ if header.count(name) > 1):
        raise UsageError(f"{file} has two columns named {twice[0]}. Rename the one that you added.")
    places = {name: at for at, name in enumerate(header) if name in _READ}
    rows = {
        number: {name: _text(row[at]) if at < len(row) else "" for name, at in places.items()}
        for number, row in enumerate(body, start=start + 2)
        if row != table[start]
    }
    own = (at for at, name in enumerate(header) if name not in NAMES)
    filled = (at for at in own if any(_text(row[at]) for row in body if at < len(row)))
    return Sheet(file, rows, tuple(_text(table[start][at]) for at in filled))


def _tables(content: bytes) -> Iterator[Table]:
    """Yield a workbook's sheets, or a text file split at each delimiter that gives a header."""
    if content.startswith(b"PK"):
        yield from map(_ungarbled, read_xlsx(content))
        return
    text = _decoded(content)
    for delimiter in DELIMITERS:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        if _header_of([*islice(rows, _ROWS_SEARCHED)]) is not None:
            # Unless it is strict, a quote that is never closed swallows the rows below it.
            yield [*csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)]
            return


def _ungarbled(table: Table) -> Table:
    """Repair a CSV export that was opened as ANSI, which leaves its byte order mark in a cell."""

    def repaired(cell: object) -> object:
        with suppress(ValueError):  # What was typed since is right as it is.
            if isinstance(cell, str):
                return bytes(map(ord, cell.translate(_ANSI))).decode("utf-8-sig")
        return cell

    cells = (str(cell) for row in table[:_ROWS_SEARCHED] for cell in row)
    if not any(cell.startswith(codecs.BOM_UTF8.decode("cp1252")) for cell in cells):
        return table
    return [[*map(repaired, row)] for row in table]


def _decoded(content: bytes) -> str:
    """Decode any of the three encodings in which Excel saves text."""
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return content.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252")


def _header_of(table: Table) -> int | None:
    rows = enumerate(table[:_ROWS_SEARCHED])
    return next((at for at, row in rows if set(map(_name, row)).issuperset(_NEEDED)), None)


def _name(cell: object) -> str:
    return re.sub(r"[\s_-]+", "_", _text(cell).lower())


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime) and cell.time() == time():
        cell = cell.date()
    return "" if cell is None else unguarded(str(cell).replace("\r\n", "\n").strip())
