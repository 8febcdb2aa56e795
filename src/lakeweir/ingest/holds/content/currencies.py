"""Signs that a file's amounts are in another currency than the rules would book them in."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce

import pyarrow.compute as pc

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import bound_columns, idle_columns
from lakeweir.ingest.holds.content.detector import (
    Cells,
    Detector,
    Page,
    Seen,
    Source,
    are_a_habit,
    together,
)
from lakeweir.ingest.holds.content.labels import Labels
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.verify.drift import other_currency
from lakeweir.project.rules.entities import Entity
from lakeweir.project.values import numbers
from lakeweir.project.values.currencies import HEADER_WORDS, meant_by, named_in


class Currencies(Detector):
    def __init__(self, entity: Entity, source: Source) -> None:
        super().__init__(entity, source)
        self._money = [name for name in entity.money_columns if name in entity.read_columns]
        self._codes = {n: c.code for n in self._money if (c := entity.currency_of(n)) and c.code}
        # A declared `currency` that no rule reads changes nothing of how the money is booked.
        self._idle = [
            name
            for name in idle_columns(entity)
            if HEADER_WORDS.fullmatch(name.removesuffix("_code"))
        ]
        self._all = Seen()
        self._foreign: dict[str, Seen] = defaultdict(Seen)
        self._agreeing: dict[str, int] = defaultdict(int)
        self._found: list[Hold] = []

    def add(self, page: Page) -> None:
        first = page.rows["_source_row"][0].as_py()
        self._all = together([self._all, Seen("", first, page.rows.num_rows)])
        for name, code in self._codes.items():
            self._add_signs(name, code, page.declared(name))
        if self._money and not self._found:
            self._found += [*self._of_columns(page), *self._of_headers(page)][:1]

    def holds(self) -> Iterator[Hold]:
        yield from self._found
        for name, seen in self._foreign.items():
            # An accountant signs only the first amount of a column.
            is_heading = seen.row == self._all.row and not self._agreeing[name]
            if seen and (is_heading or self._are_no_typos(name, seen)):
                detail = f"{name} is {seen.said}, and the rules book it in {self._codes[name]}"
                by_row = _by_row("NAME", self._codes[name])
                remedy = f"If every file is in that currency, change `currency`. If not, {by_row}."
                yield self.hold(Cause.OTHER_CURRENCY, seen.row, detail, remedy)

    def _are_no_typos(self, name: str, seen: Seen) -> bool:
        """Where amounts in the rules' currency are signed too, no bare one is in doubt."""
        return are_a_habit(seen, self._all.times) and seen.times > self._agreeing[name]

    def _add_signs(self, name: str, code: str, cells: Cells) -> None:
        if cells.is_within("%", "9"):
            return
        signed = cells.matching(f".*(?:{numbers.CURRENCY}).*").matching(".*[0-9].*")
        signs = pc.replace_substring_regex(signed.text, r"[-−–—△▲+()0-9.,'’\s\p{Zs}]", "")
        for seen in Cells(signs, signed.rows, cells.sample_size).distinct():
            if code in (meant := meant_by(seen.text)):
                self._agreeing[name] += seen.times
            elif meant:
                sighting = seen._replace(
                    text=signed.text[pc.index(signs, seen.text).as_py()].as_py()
                )
                self._foreign[name] = together([self._foreign[name], sighting])

    def _of_columns(self, page: Page) -> Iterator[Hold]:
        headers = page.rows.column_names[2:]
        idle = {
            c: page.declared(n) for n in self._idle for c in bound_columns(self.entity, n, headers)
        }
        for column, name, seen in Labels(self.entity, page, page.undeclared | idle).foreign():
            own = f"in {self._codes[name]}" if name in self._codes else "in another currency"
            detail = f"the column {column} says {seen.said}, and the rules book {name} {own}"
            label = re.sub(r"\W+", "_", column).strip("_")
            remedy = (
                f"If it is the currency of {name}, {_by_row(label, self._codes.get(name))}. "
                "If it is only information, declare it as "
                f'`noted_{label}: {{type: text, from: "{column}"}}`.'
            )
            yield self.hold(Cause.OTHER_CURRENCY, seen.row, detail, remedy)

    def _of_headers(self, page: Page) -> Iterator[Hold]:
        """A new `Amount (EUR)` that has the money of rows whose own amounts are empty."""
        for column, cells in page.undeclared.items():
            if not named_in(column) or not (
                code := other_currency(self.entity, self._money[0], column)
            ):
                continue
            empty = reduce(pc.and_, (page.declared(name).text.is_null() for name in self._money))
            if seen := cells.where(empty).matching(".*[1-9].*").seen():
                detail = f"the only amount is {seen.said} under {column}, which is not read"
                remedy = f"Declare {column} as money, with `currency: {{code: {code}}}`."
                yield self.hold(Cause.OTHER_CURRENCY, seen.row, detail, remedy)


def _by_row(column: str, earlier: str | None) -> str:
    """Earlier files lack the column, and keep the currency that they were booked in."""
    rule = f"{{type: text, default: {earlier}}}" if earlier else "text"
    return f"declare `{column}: {rule}` and set `currency: {{column: {column}}}`"
