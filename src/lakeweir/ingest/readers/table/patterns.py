"""The patterns of `skip_rows` and `above_header`, which see a line however it was saved."""

import re
from collections.abc import Iterable, Sequence

from lakeweir.core import limits
from lakeweir.project.rules.file_options import DELIMITERS


class LinePattern:
    """Searches a line's cells, joined by a space or by a delimiter that the pattern holds."""

    def __init__(self, pattern: str) -> None:
        self._search = re.compile(pattern).search
        self._delimiters = [each for each in DELIMITERS if each in pattern.replace(r"\t", "\t")]

    def search(self, cells: Sequence[str]) -> re.Match[str] | None:
        """The cells are trimmed."""
        line = " ".join(filter(None, cells))
        if len(line) > limits.SEARCHED_LINE.most:
            return None  # As plain a pattern as `.*Total` takes the square of a line's length.
        found = self._search(line)
        for delimiter in self._delimiters:
            found = found or self._search(delimiter.join(cells).rstrip(delimiter))
        return found

    def value(self, lines: Iterable[Sequence[str]]) -> str | None:
        """Its group, in the first of these lines that has it."""
        found = (self.search([cell.strip() for cell in cells]) for cells in lines)
        return next((match[1].strip() for match in found if match and match[1]), None)
