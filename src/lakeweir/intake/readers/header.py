"""Finding the header below whatever title lines stand above it."""

from collections.abc import Sequence
from dataclasses import dataclass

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
        return self.matches, 0 if self.matches else sum(bool(c.strip()) for c in self.cells)


def find_header(rows: Sequence[Sequence[str]], entity: Entity) -> Header | None:
    """The first of the rows that name the most declared columns."""
    declared = [set(entity.bindings(name)) for name in entity.read_columns]
    best = None
    for index, cells in enumerate(rows):
        found = {binding(cell) for cell in cells if len(cell) < 500}
        header = Header(index, cells, sum(not found.isdisjoint(names) for names in declared))
        if header.rank > (best.rank if best else (0, 0)):
            best = header
        if header.matches == len(declared):
            break
    return best
