"""Finding the header below whatever title lines stand above it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lakeweir.intake.binding import needed_columns
from lakeweir.project.headers import binding, bindings_of_bronze, bronze_names
from lakeweir.project.rules import Entity
from lakeweir.project.spellings import is_figure

ROWS_SEARCHED = 100

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Header:
    first_record: int
    """How many rows come before the records."""
    cells: Sequence[str]
    matches: int
    """How many declared columns it names."""
    titles: Sequence[tuple[int, Sequence[str]]] = ()
    """The lines above it that are not empty, each with its row."""

    @property
    def rank(self) -> tuple[int, int]:
        """Where no row names a declared column, the first of the fullest is the best guess."""
        return self.matches, 0 if self.matches else sum(
            any(map(str.isalnum, c)) for c in self.cells
        )


def find_header(rows: Rows, entity: Entity) -> Header | None:
    if entity.file.header:
        return _declared_header(rows, entity)
    header = _header_among(rows, entity)
    if header is None:
        return None
    above = ([cell.strip() for cell in row] for row in rows[: header.first_record - 1])
    return replace(header, titles=[(n, row) for n, row in enumerate(above, start=1) if any(row)])


def _declared_header(rows: Rows, entity: Entity) -> Header:
    """Unless the file has one of these very names after all, perhaps in another order."""
    names = entity.file.header
    index, first = next(((at, row) for at, row in enumerate(rows) if "".join(row).strip()), (0, ()))
    if set(map(binding, names)) <= set(map(binding, first)):
        return Header(index + 1, first, len(names))
    return Header(0, names, len(names))


def _header_among(rows: Rows, entity: Entity) -> Header | None:
    """The first row that will do as the header, or else the first that comes nearest.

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
        is_better = header.rank > (best.rank if best else (0, 0))
        if is_better and (named or not _describes_the_file(cells, rows[index + 1 :])):
            best = header
    return best


def _describes_the_file(cells: Sequence[str], below: Rows) -> bool:
    """Some formats start with a line of numbers and codes that is wider than their table."""
    is_widest = len(below) > 1 and all(len(row) < len(cells) for row in below)
    return is_widest and any(is_figure(cell[:50]) for cell in cells[:50])
