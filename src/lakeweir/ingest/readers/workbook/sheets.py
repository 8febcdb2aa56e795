"""Chooses which sheets of a workbook to read, and holds it if another looks like data."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.limits import UnreadableError
from lakeweir.ingest.readers.table.extents import GrandTotal
from lakeweir.ingest.readers.table.header import find_header
from lakeweir.ingest.readers.table.labels import is_bare_total
from lakeweir.ingest.readers.table.outline import Rows
from lakeweir.ingest.readers.table.shape import RecordShape
from lakeweir.ingest.readers.workbook.cells import SHEET
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import bronze_names
from lakeweir.project.values.shapes import number

_WIDEST = 50
_SEQUEL = re.compile(
    r"[\W_]*(?:(?:[^\W\d_]+[\W_]*)?\d{1,3}(?: ?(?:of|/) ?\d+)?"
    r"|cont(?:['’]?d|inued|inuation|inuaci[oó]n)?|overflow|forts(?:etzung)?|suite|vervolg|続き)\W*"
)
_FIRST = re.compile(r"(?<=[^\d\W_])[\W_]*0*1(?: ?(?:of|/) ?\d+)?\W*$")


class SheetChoice:
    def __init__(self, starts: Mapping[str, Rows], hidden: Set[str], entity: Entity) -> None:
        """Choose the sheets to read, given the first rows of each by title in `starts`."""
        self._starts, self._hidden, self._entity = starts, hidden, entity
        self.headers = {t: found for t in starts if (found := find_header(starts[t], entity))}
        self.chosen = self._choose()
        self._main = self.headers[self.chosen[0]]

    def holds(self) -> Iterator[Hold]:
        return self._unlisted_sequels() if self._entity.file.sheet else self._unread_data()

    def left_out(self) -> Iterator[str]:
        """Yield the sheets with records that are skipped only because `file.sheet` omits them."""
        for title, header in self.headers.items():
            is_alike = header.matches >= self._main.matches and title not in self._hidden
            if is_alike and title not in self.chosen and self._records(title):
                yield title

    def grand_totals(self) -> Iterator[GrandTotal]:
        """Yield the totals on unread sheets, such as a summary, unless `file.sheet` is set."""
        file = self._entity.file

        def figures(cells: Sequence[str]) -> list[Decimal]:
            found = (number(cell, file.decimal_mark) for cell in cells if len(cell) < 50)
            return [figure for figure in found if figure is not None]

        for title in () if file.sheet else (t for t in self._starts if t not in self.chosen):
            rows = [cells[:_WIDEST] for cells in self._starts[title]]
            totals = (row for row in rows if is_bare_total(next(filter(None, row), "")[:200]))
            if stated := [figure for row in totals for figure in figures(row)]:
                hold = Hold(
                    cause=Cause.FILE_TOTAL_MISMATCH,
                    detail=f"gives the total {stated[-1]:f} on the sheet {title}, and its records "
                    "do not add up to that",
                    remedy="Have the file exported again. If that sheet is about something else, "
                    "list those that hold the records in file.sheet.",
                )
                yield GrandTotal(hold, stated, [figure for row in rows for figure in figures(row)])

    def _choose(self) -> list[str]:
        headers, listed = self.headers, self._entity.file.sheet
        if wanted := {title.strip().casefold() for title in listed}:
            chosen = [title for title in headers if title.strip().casefold() in wanted]
            if len(chosen) < len(wanted):
                raise UnreadableError(
                    f"lacks a sheet that file.sheet names ({', '.join(listed)}); "
                    f"its sheets are {', '.join(headers) or 'empty'}"
                )
            return chosen
        if not headers:
            raise UnreadableError("has no header on any sheet")
        # A sheet with most of the header is read, so a renamed column holds the delivery
        # and does not quietly drop that sheet.
        best = max(header.matches for header in headers.values())
        fitting = [t for t, h in headers.items() if h.matches == best or 2 * h.matches > best]
        return [title for title in fitting if title not in self._hidden] or fitting

    def _unread_data(self) -> Iterator[Hold]:
        """Hold the workbook for a sheet that looks like data, and is hidden or lacks the header."""
        main = self._shape(self.chosen[0])
        for title, header in self.headers.items():
            is_hidden = title in self._hidden
            if title in self.chosen and not is_hidden:
                continue
            # Its header may be in other words, or missing, and its columns still in the same order.
            has_most = 2 * header.matches >= self._main.matches
            shapes = [main, self._shape(title)] if has_most else [main]
            is_data = any(_is_record(row, each) for each in shapes for row in self._starts[title])
            if is_data or (is_hidden and has_most and self._records(title)):
                why = "is hidden" if is_hidden else "lacks the header"
                yield Hold(
                    cause=Cause.UNREAD_ROWS,
                    detail=f"has a sheet, {title}, that looks like data and {why}",
                    remedy="List the sheets that hold the records in file.sheet, and any header "
                    "that was renamed under its column's `from`.",
                )

    def _unlisted_sequels(self) -> Iterator[Hold]:
        """Hold the workbook for a sheet that continues one in `file.sheet`, and is not listed."""
        for title in (t for t in self._starts if t not in self.chosen and t not in self._hidden):
            for first in (each for each in self.chosen if _continues(title, each)):
                header = self.headers.get(title)
                if header and header.matches >= self.headers[first].matches:
                    rows = self._records(title)
                else:  # The rest of a table may come without its header.
                    rows = [r for r in self._starts[title][:1] if _is_record(r, self._shape(first))]
                if any(row not in self._starts[first] for row in rows):
                    detail = f"has a sheet, {title}, that continues {first} and is not read"
                    remedy = remedies.UNLISTED_SHEET
                    yield Hold(cause=Cause.UNREAD_ROWS, detail=detail, remedy=remedy)

    def _records(self, title: str) -> Rows:
        return [*filter(any, self._starts[title][self.headers[title].first_record :])]

    def _shape(self, title: str) -> RecordShape:
        header = self.headers[title]
        below = [*enumerate(self._starts[title][header.first_record :])]
        return RecordShape(self._entity, SHEET.table(below, bronze_names(header.cells)))


def _is_record(cells: Sequence[str], shape: RecordShape) -> bool:
    return shape.looks_like_a_record(shape.line(1, cells, is_whole=True))


def _continues(title: str, first: str) -> bool:
    """Whether one title continues the other, as `Data (2)` does `Data`, or `Part 2` `Part 1`."""
    title, stem = title.strip().casefold(), _FIRST.sub("", first.strip().casefold())
    rest = title.removeprefix(stem)
    is_same_word = rest[:1].isalnum() and rest[0].isdigit() == stem[-1:].isdigit()
    return rest != title and not is_same_word and bool(_SEQUEL.fullmatch(rest))
