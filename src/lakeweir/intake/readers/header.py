"""Finding the header below whatever title lines stand above it."""

from collections.abc import Sequence
from dataclasses import dataclass

from lakeweir.intake.binding import needed_columns
from lakeweir.project.headers import binding
from lakeweir.project.rules import Entity

ROWS_SEARCHED = 100


@dataclass(frozen=True)
class Header:
    index: int
    cells: Sequence[str]
    matches: int
    """How many declared columns it names."""

    @property
    def rank(self) -> tuple[int, int]:
        """Where no row names a declared column, the first of the fullest is the best guess."""
        return self.matches, 0 if self.matches else sum(
            any(map(str.isalnum, c)) for c in self.cells
        )


def find_header(rows: Sequence[Sequence[str]], entity: Entity) -> Header | None:
    """The first row that will do as the header, or else the first that comes nearest.

    Rows above it are dropped. So a fuller header further down, as where two exports were pasted
    together, must not win over one that will do.
    """
    declared = {name: set(entity.bindings(name)) for name in entity.read_columns}
    needed = needed_columns(entity)
    best = None
    for index, cells in enumerate(rows):
        found = {binding(cell) for cell in cells if len(cell) < 500}
        named = {name for name, headers in declared.items() if not found.isdisjoint(headers)}
        header = Header(index, cells, len(named))
        if needed <= named and 2 * len(named) > len(declared):
            return header
        if header.rank > (best.rank if best else (0, 0)):
            best = header
    return best
