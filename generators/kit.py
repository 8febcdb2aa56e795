"""What both generators need: exact money, ids, time, and choosing where to plant a fault."""

from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

# Monday to Sunday.
_WEEK = (0.85, 0.85, 0.9, 0.95, 1.1, 1.3, 1.05)


def chance(seed: int, *purpose: object) -> np.random.Generator:
    """A stream of its own for each purpose, so that planting a fault leaves the world as it was."""
    return np.random.default_rng([seed, crc32(repr(purpose).encode())])


def share_of_week(day: date) -> float:
    """How busy a day is; the seven average 1."""
    return _WEEK[day.weekday()]


def money(pence: Ints, missing: Mask | None = None) -> pa.Array:
    """Whole minor units as decimals with two places."""
    words = np.column_stack([pence, pence >> 63]).astype("<i8")
    exact = pa.Array.from_buffers(pa.decimal128(18, 2), len(pence), [None, pa.py_buffer(words)])
    return exact if missing is None else pc.if_else(missing, None, exact)


def ids(prefix: str, numbers: Ints) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")


def labels(names: Sequence[str], choices: Ints) -> pa.Array:
    return pa.array(names, pa.string()).take(pa.array(choices))


def times(seconds: Ints, missing: Mask | None = None) -> pa.Array:
    """Seconds since 1970 as UTC timestamps."""
    return pa.array(seconds, pa.timestamp("s", "UTC"), mask=missing)


def keys(rows: pa.Table, columns: Iterable[str]) -> pa.Array:
    """As the answer key spells them."""
    parts = (pc.fill_null(rows[column].cast(pa.string()), "") for column in columns)
    return pc.binary_join_element_wise(*parts, "/")


def with_text(rows: pa.Table, column: str, at: Ints, text: str | None) -> pa.Table:
    """The table with that text in those rows of a column, which becomes a column of text."""
    chosen = np.zeros(rows.num_rows, bool)
    chosen[at] = True
    spoiled = pc.if_else(chosen, pa.scalar(text, pa.string()), rows[column].cast(pa.string()))
    return rows.set_column(rows.column_names.index(column), column, spoiled)


def start_of(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def noon_of(day: date) -> datetime:
    """A delivery's as-of time, which lies in that day in any zone that the project might use."""
    return datetime.combine(day, time(12), UTC)


def business_days_after(day: date, count: int, holidays: Sequence[date]) -> date:
    while count:
        day += timedelta(days=1)
        count -= day.weekday() < 5 and day not in holidays
    return day


class Victims:
    """Deals out rows for faults, no row twice, so that each fault's effects can be foretold."""

    def __init__(self, rng: np.random.Generator, rows: int, *, plant: bool) -> None:
        self._rng = rng
        self._free = np.full(rows, plant)

    def take(self, per_million: int, among: Mask | None = None, at_least: int = 0) -> Ints:
        free = np.flatnonzero(self._free if among is None else self._free & among)
        wanted = max(at_least, self._rng.binomial(len(free), per_million / 1e6))
        taken = np.sort(self._rng.choice(free, min(wanted, len(free)), replace=False))
        self._free[taken] = False
        return taken
