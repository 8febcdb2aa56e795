"""Holds a workbook in which only a cell's display format gives an amount's currency or sign."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import bound_columns, computed_from
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.rules.entities import Entity
from lakeweir.project.values import numbers
from lakeweir.project.values.currencies import meant_by

_NOT_SHOWN = re.compile(r'\[\$|(?:-[0-9A-Za-z-]+)?\]|\[[^$\]]*|[_*].|["\\]')
"""The parts of a format that are not displayed. `[$€-407]` shows €, and `_€` only a space."""


@lru_cache(maxsize=1000)
def has_currency_or_sign(number_format: str) -> bool:
    """Whether a number format displays a currency, or a direction such as `CR`."""
    return bool(_currency_sign(number_format) or _way(number_format))


class AmountFormats:
    def __init__(self, formats: pa.Table, names: Sequence[str], entity: Entity) -> None:
        self._entity = entity
        self._money = {
            names.index(column): name
            for name in entity.money_columns
            if name in entity.read_columns
            for column in bound_columns(entity, name, names)
        }
        self._cells = [
            formats.filter((pc.field("at") == at) & (pc.field("format") == each))
            for at, name in self._money.items()
            for each in formats["format"].unique().to_pylist()
            if self._foreign(name, each) or self._direction(name, each)
        ]

    def holds(self, records: pa.Table) -> Iterator[Hold]:
        """Yield a hold for each amount format that shows another currency, or carries the sign."""
        used = (c.filter(pc.is_in(c["row"], records["_source_row"]))[:1] for c in self._cells)
        formats = {(c["at"], c["format"]): c["row"] for first in used for c in first.to_pylist()}
        for (at, each), row in sorted(formats.items(), key=lambda item: item[1]):
            name = self._money[at]
            ways = {self._direction(name, other) for place, other in formats if place == at}
            if sign := self._foreign(name, each):
                detail = f"row {row}: {name} is formatted as {sign}, which is not its currency"
                remedy = remedies.other_currency(name)
                yield Hold(cause=Cause.OTHER_CURRENCY, detail=detail, remedy=remedy, row=row)
            elif ways in numbers.DIRECTIONS:
                detail = f"row {row}: only the format of {name} says {' or '.join(sorted(ways))}"
                remedy = "Have it exported with signs, or with debits and credits in two columns."
                yield Hold(cause=Cause.SCHEMA_DRIFT, detail=detail, remedy=remedy, row=row)

    def _foreign(self, name: str, number_format: str) -> str:
        currency = self._entity.currency_of(name)
        sign = _currency_sign(number_format)
        if not (sign and currency and currency.code):
            return ""
        return "" if currency.code in (meant_by(sign) or [currency.code]) else sign

    def _direction(self, name: str, number_format: str) -> str:
        """Return the format's `cr` or `dr`, if this is the main amount and no rule signs it."""
        if name != self._entity.money_columns[0] or name in computed_from(self._entity):
            return ""
        return _way(number_format)


def _way(number_format: str) -> str:
    positive = _NOT_SHOWN.sub("", number_format).partition(";")[0]
    word = re.sub(r"[0#?.,\s]", "", positive).lower()
    return word if any(word in pair for pair in numbers.DIRECTIONS) else ""


def _currency_sign(number_format: str) -> str:
    found = re.search(numbers.CURRENCY, _NOT_SHOWN.sub("", number_format))
    return found[0] if found else ""
