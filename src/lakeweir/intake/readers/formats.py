"""Amounts that a workbook shows in another currency, though only their cells' format says so."""

import re
from collections.abc import Sequence

import pyarrow as pa

from lakeweir.intake import remedies
from lakeweir.intake.binding import bound_columns
from lakeweir.intake.causes import Cause
from lakeweir.intake.holds import Hold
from lakeweir.intake.readers.cells import Book
from lakeweir.project import numbers
from lakeweir.project.currencies import meant_by
from lakeweir.project.rules import Entity

_NOT_SHOWN = re.compile(r'\[\$|(?:-[0-9A-Za-z-]+)?\]|\[[^$\]]*|[_*].|["\\]')
"""Of `[$€-407]`, only the € is. `_€` is a space as wide as one."""


class OtherCurrencies:
    def __init__(self, book: Book, title: str, names: Sequence[str], entity: Entity) -> None:
        signs = {each: _sign_in(each) for each in book.formats}
        booked = {
            names.index(column): (name, currency.code)
            for name in entity.read_columns
            if (currency := entity.currency_of(name)) and currency.code
            for column in bound_columns(entity, name, names)
        }
        foreign = {
            (at, each): (name, code, sign)
            for at, (name, code) in booked.items()
            for each, sign in signs.items()
            if code not in (meant_by(sign) or [code])
        }
        cells = book.number_formats(title) if foreign else ()
        self._rows = {row: foreign[at, each] for row, at, each in cells if (at, each) in foreign}

    def among(self, records: pa.Table) -> list[Hold]:
        """Only records count: a total may well be converted."""
        numbered = records["_source_row"].to_pylist() if self._rows else ()
        row = next((row for row in numbered if row in self._rows), None)
        if row is None:
            return []
        name, code, sign = self._rows[row]
        detail = f"row {row}: {name} is formatted as {sign}, and the rules book it in {code}"
        remedy = remedies.other_currency(name)
        return [Hold(cause=Cause.OTHER_CURRENCY, detail=detail, remedy=remedy, row=row)]


def _sign_in(number_format: str) -> str:
    found = re.search(numbers.CURRENCY, _NOT_SHOWN.sub("", number_format))
    return found[0] if found else ""
