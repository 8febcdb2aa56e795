"""Detect an amount that has slipped into the next column, or was split at an unquoted comma."""

import re
from collections.abc import Iterator

import pyarrow.compute as pc

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import bound_columns
from lakeweir.ingest.holds.content.detector import Cells, Detector, Page, Seen
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.values import numbers

_OF_WORDS = re.compile("^#|note|memo|comment|remark|descr|name")
_REMEDY = "Have the file exported again, with each value in its own column."


class Shifts(Detector):
    def start(self) -> None:
        self._amount = f"-?(?:{numbers.digits(self.entity.file.decimal_mark)})"
        self._cents = f".*[{self.entity.file.decimal_mark}][0-9]{{2}}"

    def add(self, page: Page) -> None:
        headers = page.columns
        for name in () if self.found else self.money:
            for header in bound_columns(self.entity, name, headers[:-1]):
                after = headers[headers.index(header) + 1]
                if (cells := self._words(page, after)) and cells.filled:
                    self.found += self._shifted(name, page.declared(name), after, cells)
                    self.found += self._split(name, page.declared(name), after, cells)

    def _words(self, page: Page, header: str) -> Cells | None:
        """Return a column's cells if it is text, or None if it may hold amounts of its own."""
        if cells := page.undeclared.get(header):
            has_words = any(seen.text[0].isalpha() for seen in cells.sample)
            return cells if has_words or _OF_WORDS.search(header) else None
        texts = (name for name, column in self.entity.read_columns.items() if column.type == "text")
        name = next((name for name in texts if bound_columns(self.entity, name, [header])), None)
        return page.declared(name) if name else None

    def _shifted(self, name: str, amounts: Cells, after: str, cells: Cells) -> Iterator[Hold]:
        if not cells.may_hold(self.entity.file.decimal_mark.encode()):
            return
        is_short = pc.fill_null(pc.less_equal(pc.binary_length(amounts.text), 4), True)
        if not self._figures(cells.where(is_short)):
            return  # As nearly always, and at little cost.
        is_whole = pc.match_substring_regex(amounts.text, "^-?[1-9][0-9]{0,2}$")
        is_rest = pc.match_substring_regex(cells.text, "^[0-9]{3}[.]")
        is_broken = pc.or_kleene(amounts.text.is_null(), pc.and_(is_whole, is_rest))
        seen = self._figures(cells.where(is_broken))
        # A column that has such figures in many rows, or beside sound amounts, is meant to.
        if seen and seen.times == self._figures(cells).times and 2 * seen.times < amounts.filled:
            detail = f"{after} is {seen.said}, which looks like all or the rest of {name}"
            yield self.hold(Cause.SCHEMA_DRIFT, seen.row, detail, _REMEDY)

    def _split(self, name: str, amounts: Cells, after: str, cells: Cells) -> Iterator[Hold]:
        """Find amounts split at an unquoted decimal comma, which leaves cents in a text column."""
        are_cents = all(re.fullmatch("[0-9]{2}", seen.text) for seen in cells.sample)
        are_whole = not any(re.search("[.,][0-9]{1,2}$", seen.text) for seen in amounts.sample)
        is_every_row = cells.filled == amounts.filled > 2
        if are_cents and are_whole and is_every_row and _OF_WORDS.search(after):
            seen = cells.seen()
            detail = f"{name} is always whole, and {after} is {seen.said}, as if its decimals"
            yield self.hold(Cause.SCHEMA_DRIFT, seen.row, detail, _REMEDY)

    def _figures(self, cells: Cells) -> Seen:
        return cells.matching(self._cents).matching(self._amount).seen()
