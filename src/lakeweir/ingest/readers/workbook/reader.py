"""Workbooks of any kind: the named sheets, or every sheet that has the header."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from lakeweir.core import limits
from lakeweir.ingest.readers.chunk import Chunk, UnreadableError, is_our_fault, require
from lakeweir.ingest.readers.summaries import without_summaries
from lakeweir.ingest.readers.table.header import ROWS_SEARCHED, Rows, find_header
from lakeweir.ingest.readers.table.sections import in_sections
from lakeweir.ingest.readers.workbook.cells import SHEET, Cells, Sheet, text_of
from lakeweir.ingest.readers.workbook.number_formats import AmountFormats
from lakeweir.ingest.readers.workbook.rows import below_header
from lakeweir.ingest.readers.workbook.sheets import (
    choose,
    left_out,
    overflow_sheets,
    totals_apart,
    unread_sheets,
)
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import bronze_names


def read_workbook(sheets: Iterable[Sheet], entity: Entity, kind: str) -> Iterator[Chunk]:
    """`kind` is what a message calls it. The workbook is opened as `sheets` are asked for."""
    try:
        yield from _read(sheets, entity)
    except BaseException as error:  # A damaged workbook can fail in any layer, of any library.
        is_panic = type(error).__name__ == "PanicException"  # Rust's has no class to import.
        is_damage = isinstance(error, Exception) and not is_our_fault(error)
        if isinstance(error, UnreadableError) or not (is_damage or is_panic):
            raise
        raise UnreadableError(f"is not an {kind} workbook that can be read ({error})") from error


def _read(sheets: Iterable[Sheet], entity: Entity) -> Iterator[Chunk]:
    cells: dict[str, Cells] = {}
    starts: dict[str, Rows] = {}
    hidden: set[str] = set()
    for sheet in (each for each in sheets if not entity.file.leaves_out(each.title)):
        if sheet.title in cells:
            raise UnreadableError(f"has two sheets named {sheet.title}")
        starts[sheet.title], cells[sheet.title] = _start_of(sheet.read(), entity.file.decimal_mark)
        hidden |= {sheet.title} if sheet.is_hidden else set()
    headers = {t: header for t, rows in starts.items() if (header := find_header(rows, entity))}
    chosen = choose(hidden, headers, entity)
    find_unread = overflow_sheets if entity.file.sheet else unread_sheets
    unread = tuple(find_unread(hidden, starts, headers, chosen, entity))
    omitted = tuple(left_out(hidden, starts, headers, chosen))
    apart = tuple(totals_apart(starts, chosen, entity))
    cells = {title: cells[title] for title in chosen}  # Each is in memory until it is read.
    for title in chosen:
        header, own = headers[title], cells.pop(title)
        sections = in_sections(below_header(own.rows, header, entity), header, entity, SHEET)
        formats = AmountFormats(own.formats, bronze_names(header.cells), entity)
        for chunk in without_summaries(sections, entity, SHEET):
            holds = (*unread, *chunk.holds, *formats.holds(chunk.rows))
            totals, apart = (*chunk.grand_totals, *apart), ()
            yield replace(
                chunk, sheet=title, holds=holds, grand_totals=totals, sheets_left_out=omitted
            )


def _start_of(cells: Cells, mark: str) -> tuple[Rows, Cells]:
    """The first rows as text, and the cells as they were."""
    first = [*islice(cells.rows, ROWS_SEARCHED)]
    start = [[text_of(cell, mark) for cell in row] for row in first]
    require(limits.RECORD, max((sum(map(len, row)) for row in start), default=0))
    return start, replace(cells, rows=chain(first, cells.rows))
