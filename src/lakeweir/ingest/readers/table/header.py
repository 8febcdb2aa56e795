"""Finds a table's header below any title lines, by the column names in the rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from lakeweir.ingest.binding import needed_columns
from lakeweir.ingest.readers.table.outline import Rows, top_of_table
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import binding, bindings_of_bronze, bronze_names

ROWS_SEARCHED = 100


@dataclass(frozen=True)
class Header:
    first_record: int
    """The index of the first record, which is the number of rows above it."""
    cells: Sequence[str]
    matches: int
    """How many declared columns it names."""
    titles: Sequence[tuple[int, Sequence[str]]] = ()
    """The lines above it that are not empty, each with its row."""
    is_written: bool = True
    """The file itself has a header line, as opposed to names from `file.header`."""


def find_header(rows: Rows, entity: Entity) -> Header | None:
    header = (_declared_header if entity.file.header else _header_among)(rows, entity)
    if header is None:
        return None
    above = ([cell.strip() for cell in row] for row in rows[: max(0, header.first_record - 1)])
    return replace(header, titles=[(n, row) for n, row in enumerate(above, start=1) if any(row)])


def _declared_header(rows: Rows, entity: Entity) -> Header:
    """Build the header from `file.header`, or use the file's own if it has the same names.

    A header that is shorter than the records has the first of the names, or the last.
    """
    names = entity.file.header
    index, first = next(((at, row) for at, row in enumerate(rows) if "".join(row).strip()), (0, ()))
    if set(map(binding, names)) <= set(map(binding, first)):
        return Header(index + 1, first, len(names))
    bindings = [*map(binding, names)]
    for at, row in enumerate(rows):
        written = [binding(cell[:500]) for cell in row[: len(names)]]
        if len(written) > 1 and written in (bindings[: len(written)], bindings[-len(written) :]):
            return Header(at + 1, names, len(names))
    return Header(_end_of_titles(rows, len(names)), names, len(names), is_written=False)


def _end_of_titles(rows: Rows, width: int) -> int:
    """Count the title lines above a headerless table: narrow lines with an empty row after them."""
    narrow = [*takewhile(lambda row: 2 * len(row) <= width + 1 or not any(row), rows)]
    empty = [at for at, row in enumerate(narrow, start=1) if not any(row)]
    return max(empty, default=0) if len(narrow) < len(rows) and width > 3 else 0


def _header_among(rows: Rows, entity: Entity) -> Header | None:
    """Pick the header: the first row that names enough declared columns, or else the closest.

    Rows above it are dropped. So a fuller header further down, as where two exports were pasted
    together, must not win over one that will do.
    """
    above = set(map(binding, entity.file.above_header))
    headers = {name: entity.parts(name) for name in entity.read_columns}
    declared = {name: parts for name, parts in headers.items() if above.isdisjoint(parts[0])}
    needed = needed_columns(entity) & declared.keys()
    best = None
    for index, cells in enumerate(rows):
        names = bronze_names(cell if len(cell) < 500 else "" for cell in cells)
        found = {each for name in names for each in bindings_of_bronze(name)}
        named = {name for name, parts in declared.items() if not any(map(found.isdisjoint, parts))}
        header = Header(index + 1, cells, len(named))
        if needed <= named and 2 * len(named) > len(declared):
            return header
        if header.matches > (best.matches if best else 0):
            best = header
    if best is None and (top := top_of_table(rows)) is not None:
        return Header(top + 1, rows[top], 0)
    return best
