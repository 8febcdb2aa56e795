"""xlsx workbooks: the named sheets, or every sheet that has the header."""

import json
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from decimal import Decimal
from itertools import islice
from typing import Any, BinaryIO

from lakeweir.intake.readers.chunk import (
    ROWS_PER_CHUNK,
    Chunk,
    UnreadableError,
    number_text,
    records,
    row_numbers,
    texts,
)
from lakeweir.intake.readers.header import ROWS_SEARCHED, Header, find_header
from lakeweir.project.headers import bronze_names
from lakeweir.project.rules import Entity

# It warns of styles and extensions that it drops, none of which hold values.
warnings.filterwarnings("ignore", module="openpyxl")


def read_workbook(file: BinaryIO, entity: Entity) -> Iterator[Chunk]:
    import openpyxl  # Slow to import, and most projects never need it.

    try:
        with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
            sheets = {sheet.title: sheet for sheet in book.worksheets}
            headers = {
                title: header
                for title, sheet in sheets.items()
                if (header := find_header([*islice(_rows(sheet, entity), ROWS_SEARCHED)], entity))
            }
            chosen = _choose(headers, entity)
            skipped = () if entity.file.sheet else tuple(t for t in headers if t not in chosen)
            for title in chosen:
                for rows in _read_sheet(_rows(sheets[title], entity), headers[title]):
                    yield Chunk(rows, title, skipped)
    except (UnreadableError, MemoryError):
        raise
    except Exception as error:  # A damaged workbook can fail in any layer of zip and XML.
        raise UnreadableError(f"is not an xlsx workbook that can be read ({error})") from error


def _choose(headers: dict[str, Header], entity: Entity) -> list[str]:
    if wanted := {title.strip().casefold() for title in entity.file.sheet}:
        chosen = [title for title in headers if title.strip().casefold() in wanted]
        if len(chosen) < len(wanted):
            raise UnreadableError(
                f"lacks a sheet that file.sheet names ({', '.join(entity.file.sheet)}); "
                f"its sheets are {', '.join(headers) or 'empty'}"
            )
        return chosen
    if not headers:
        raise UnreadableError("has no header on any sheet")
    # A sheet with most of the header is read, so a renamed column holds the delivery
    # and does not quietly drop that sheet.
    best = max(header.matches for header in headers.values())
    return [title for title, h in headers.items() if h.matches == best or 2 * h.matches > best]


def _read_sheet(rows: Iterator[list[str]], header: Header) -> Iterator[Any]:
    names = bronze_names(header.cells)
    rows, first_row = islice(rows, header.index + 1, None), header.index + 2
    while True:
        page = list(islice(rows, ROWS_PER_CHUNK))
        malformed = {}
        for index, cells in enumerate(page):
            if any(cell.strip() for cell in cells[len(names) :]):
                malformed[first_row + index] = json.dumps(cells, ensure_ascii=False)
                page[index] = []
        columns = {
            name: texts([cells[at] if at < len(cells) else None for cells in page])
            for at, name in enumerate(names)
        }
        yield records(row_numbers(first_row, len(page)), columns, malformed)
        if len(page) < ROWS_PER_CHUNK:
            return
        first_row += len(page)


def _rows(sheet: Any, entity: Entity) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some writers understate them, which would cut rows off.
    mark = entity.file.decimal_mark
    for cells in sheet.iter_rows(values_only=True):
        yield [_text(cell, mark) for cell in cells]


def _text(cell: object, mark: str) -> str:
    match cell:
        case str():
            return cell
        case None:
            return ""
        case bool():
            return str(cell).lower()
        case float():
            # Excel shows 15 digits: what a formula leaves beyond them was never anyone's figure.
            return number_text(
                Decimal(f"{cell:.15g}" if abs(cell) < 1e11 else repr(cell)).normalize(), mark
            )
        case datetime() if cell.time() == time.min:
            return cell.date().isoformat()
        case _:
            return str(cell)
