"""A small table of totals below the records, under headings of its own."""

from collections.abc import Iterable

from lakeweir.ingest.readers.table.labels import Role, role_of
from lakeweir.ingest.readers.table.lines import Line
from lakeweir.project.values.shapes import MOMENT

MOST_LINES = 12


def appendix(from_the_end: Iterable[Line]) -> list[Line]:
    """The headings and all that is below them. No line there is dated or has a key."""
    below: list[Line] = []
    found: list[Line] = []
    for line in from_the_end:
        if line.has_key or any(MOMENT.fullmatch(cell) for cell in line.cells if len(cell) < 50):
            return found
        below.insert(0, line)
        if _is_of_headings(line) and any(each.values for each in below):
            found = [*below]
    return found


def _is_of_headings(line: Line) -> bool:
    cells = [cell for cell in line.cells if cell]
    roles = {role_of(cell)[0] for cell in cells} - {None, Role.NOTE}
    has_digits = any(letter.isdigit() for cell in cells for letter in cell)
    return len(cells) > 2 and bool(roles) and not has_digits
