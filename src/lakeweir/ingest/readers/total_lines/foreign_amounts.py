"""Finds undated lines that repeat the amount of the line above in another currency."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.ingest.readers.table.columns import flags
from lakeweir.ingest.readers.table.lines import Line
from lakeweir.ingest.readers.table.shape import RecordShape
from lakeweir.project.values.currencies import FAMILIAR, ISO_CODES
from lakeweir.project.values.numbers import CURRENCY_SIGNS
from lakeweir.project.values.shapes import number

_MOST = 100
"""The most undated lines to examine in one chunk."""
_SIGNS = [sign for sign in CURRENCY_SIGNS if not sign.isalpha()]
_CURRENCY = re.compile(rf"(?<![A-Za-z])[A-Z]{{3}}(?![A-Za-z])|{'|'.join(map(re.escape, _SIGNS))}")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_SIEVE = rf"\d[.,]\d|\b(?:{'|'.join(sorted(ISO_CODES))})(?:\b|\d)|\p{{Sc}}"


def foreign_amounts(
    rows: pa.Table, shape: RecordShape, date: str, currency: str | None
) -> Iterator[int]:
    """Yield undated rows that restate the amount above in a currency other than `currency`."""
    is_undated = flags(rows[date].is_null())
    is_paid = np.any([flags(rows[name].is_valid()) for name in shape.columns.amounts], axis=0)
    places = np.flatnonzero(is_undated & is_paid)
    if not len(places):
        return
    typed = (*shape.columns.numbers, *shape.dates)
    names = [name for name in shape.names if name not in typed][:50]
    undated = rows.select(names).take(places)
    hints = [flags(pc.match_substring_regex(undated[name], _SIEVE)) for name in names]
    hinted = places[np.any(hints, axis=0)] if hints else places[:0]
    # If the date is given only once a day, a currency in an undated line proves little.
    is_usual = 2 * len(hinted) < len(places)
    for at in hinted[:_MOST]:
        above, line = (_line(rows, place, shape) for place in (max(at - 1, 0), at))
        texts = [_texts(each, shape, names) for each in (above, line)]
        figures = _figures(texts[1])
        named = _currencies(texts[1], is_priced=bool(figures)) - {currency}
        is_foreign = bool(named - (_currencies(texts[0], is_priced=True) if at else set()))
        if _restates(line, above, figures, is_foreign=is_foreign, is_usual=is_usual):
            yield line.row


def _restates(
    line: Line, above: Line, figures: set[Decimal], *, is_foreign: bool, is_usual: bool
) -> bool:
    """Whether a line repeats the amount above in another currency, and is not a new purchase."""
    own, booked = ({abs(a) for a in each.amounts.values() if a} for each in (line, above))
    booked = booked if above.row != line.row else set()
    rates = [figure for figure in figures - own if figure % 1]
    pairs = [pair for a in own for b in booked - own for pair in ((a, b), (b, a))]
    if any(_converts(rate, *pair) for rate in rates for pair in pairs):
        return True
    is_again = bool(own & figures) or (bool(own & booked) and not is_usual)
    return bool(own) and is_foreign and (is_again or not (figures or is_usual))


def _converts(rate: Decimal, amount: Decimal, result: Decimal) -> bool:
    last_place = Decimal(1).scaleb(int(rate.as_tuple().exponent))
    error = min(amount * last_place / 2, result / 250) + Decimal("0.01")
    return abs(amount * rate - result) <= error


def _line(rows: pa.Table, at: int, shape: RecordShape) -> Line:
    (row,) = rows.slice(at, 1).to_pylist()
    return shape.line(row["_source_row"], [row[name] or "" for name in shape.names], is_whole=True)


def _texts(line: Line, shape: RecordShape, names: Sequence[str]) -> str:
    cells = zip(shape.names, line.cells, strict=True)
    return " ".join(c[:200] for name, c in cells if name in names and name != shape.columns.balance)


def _figures(text: str) -> set[Decimal]:
    """Return the numbers in a text, by both decimal marks, as a foreign amount may use either."""
    read = (number(found, mark) for found in _FIGURE.findall(text)[:10] for mark in ".,")
    return {figure for figure in read if figure}


def _currencies(text: str, *, is_priced: bool) -> set[str | None]:
    """Return the currencies in a text. Without a figure, `TOP` or `ALL` is more likely a word."""
    codes = ISO_CODES if is_priced else FAMILIAR
    found = (CURRENCY_SIGNS.get(each, (each,))[0] for each in _CURRENCY.findall(text))
    return {code for code in found if code in codes}
