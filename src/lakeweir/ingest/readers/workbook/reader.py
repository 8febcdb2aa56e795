"""Reads a workbook of any kind: the sheets that the rules name, or all that have the header."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice

from lakeweir.core import limits
from lakeweir.ingest.readers.chunk import Chunk
from lakeweir.ingest.readers.limits import UnreadableError, is_our_fault, require
from lakeweir.ingest.readers.table.header import ROWS_SEARCHED
from lakeweir.ingest.readers.table.outline import Rows
from lakeweir.ingest.readers.table.sections import in_sections
from lakeweir.ingest.readers.total_lines import without_total_lines
from lakeweir.ingest.readers.workbook.cells import SHEET, Cells, Sheet, text_of
from lakeweir.ingest.readers.workbook.number_formats import AmountFormats
from lakeweir.ingest.readers.workbook.rows import below_header
from lakeweir.ingest.readers.workbook.sheets import SheetChoice
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import bronze_names


def read_workbook(sheets: Iterable[Sheet], entity: Entity, kind: str) -> Iterator[Chunk]:
    """Read a workbook's sheets as chunks. `kind` names its format in errors, such as `xlsx`."""
    with refusing_damage(kind):
        yield from _read(sheets, entity)


@contextmanager
def refusing_damage(kind: str) -> Iterator[None]:
    try:
        yield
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
    choice = SheetChoice(starts, hidden, entity)
    unread, omitted = tuple(choice.holds()), tuple(choice.left_out())
    apart = tuple(choice.grand_totals())
    cells = {title: cells[title] for title in choice.chosen}  # Frees the memory of the others.
    for title in choice.chosen:
        header, own = choice.headers[title], cells.pop(title)
        sections = in_sections(below_header(own.rows, header, entity), header, entity, SHEET)
        formats = AmountFormats(own.formats, bronze_names(header.cells), entity)
        for chunk in without_total_lines(sections, entity, SHEET):
            holds = (*unread, *chunk.holds, *formats.holds(chunk.rows))
            totals, apart = (*chunk.grand_totals, *apart), ()
            yield replace(
                chunk, sheet=title, holds=holds, grand_totals=totals, sheets_left_out=omitted
            )


def _start_of(cells: Cells, mark: str) -> tuple[Rows, Cells]:
    """Return the first rows as text, and the cells with those rows put back."""
    first = [*islice(cells.rows, ROWS_SEARCHED)]
    start = [[text_of(cell, mark) for cell in row] for row in first]
    require(limits.RECORD, max((sum(map(len, row)) for row in start), default=0))
    return start, replace(cells, rows=chain(first, cells.rows))
