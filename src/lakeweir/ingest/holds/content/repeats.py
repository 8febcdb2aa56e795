"""Detect a run of lines that a file holds twice, as when an export was appended to itself."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds.content.detector import Detector, Page
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.verify.totals import text_of
from lakeweir.project.rules.entities import TIMES

_KEPT = 20_000
"""How many leading rows are compared in full. Later rows are searched only for the first row."""
_LONG = 20
"""A repeated run with this many distinct rows is too long to be chance."""
_TELLING = 7
_ORDER = 4
"""A repeated run of up to this many lines on one date may just be two equal orders."""
_TRIED = 10
_REMEDY = "Have the file exported again, with each line once."


class Repeats(Detector):
    """Detects a repeated run of lines, while allowing for chance repeats like two equal orders."""

    def start(self) -> None:
        self._kept: list[pa.Table] = []
        self._headers: list[int] = []
        self._wanted = _KEPT
        self._last = 0

    def add(self, page: Page) -> None:
        if self.entity.key:
            return
        self._headers += page.headers
        self._last = page.extent.last
        rest = self._keep(page.rows)
        for _ in range(_TRIED):
            if (at := _place_of(self._kept[0], rest)) < 0:
                break
            self._wanted = 2 * _LONG
            rest = self._keep(rest[at:])

    def holds(self) -> Iterator[Hold]:
        if not self._kept:
            return
        rows = pa.concat_tables(self._kept, promote_options="default")
        numbers, lines = rows["_source_row"].to_numpy(), _identities(rows)
        for start, copy, length in _runs(lines):
            different = len(set(lines[start : start + length]))
            is_adjacent = length >= copy - start
            if different < _LONG and not is_adjacent:
                continue
            weight = self._weight(rows, start, copy, length, different)
            # Among very many lines, an order that was entered twice is to be expected.
            if different + weight >= _TELLING and (weight or 100 * length >= len(lines)):
                detail = f"the lines from row {numbers[start]} on come again, in the same order"
                yield self.hold(Cause.REPEATED_ROWS, int(numbers[copy]), detail, _REMEDY)
                return

    def _keep(self, rows: pa.Table) -> pa.Table:
        """Keep a copy of the rows that are wanted, so the chunk can be freed. Return the rest."""
        count = min(self._wanted, rows.num_rows)
        if count:
            self._kept.append(rows[:count].take(pa.arange(0, count)))
        self._wanted -= count
        return rows[count:]

    def _weight(self, rows: pa.Table, start: int, copy: int, length: int, different: int) -> int:
        """Score signs that a repeat is a second export, such as a header just above it."""
        numbers = rows["_source_row"].to_numpy()

        def follows_header(at: int) -> bool:
            return at == 0 or any(numbers[at - 1] < row < numbers[at] for row in self._headers)

        times = [name for name, c in self.entity.read_columns.items() if c.type in TIMES]
        run = rows[start : start + length]
        dates = len(text_of(self.entity, run, times[0]).unique()) if times else 0
        if dates == 1 and different <= _ORDER and not follows_header(copy):
            return 0
        goes_back = dates > 1
        ends_file = bool(numbers[copy + length - 1] == self._last)
        return 2 * follows_header(start) + 3 * follows_header(copy) + 2 * ends_file + 3 * goes_back


def _place_of(first: pa.Table, rows: pa.Table) -> int:
    """Find the first row of `first` among `rows`, or return -1."""
    (wanted,) = first[:1].drop_columns("_source_row").to_pylist()
    same = None
    for name in (name for name in rows.column_names if wanted.get(name)):
        equal = pc.equal(rows[name], wanted[name])
        same = equal if same is None else pc.and_(same, equal)
        if not pc.any(same).as_py():
            return -1
    return -1 if same is None else int(pc.index(same, True).as_py())


def _identities(rows: pa.Table) -> np.ndarray:
    """For each row, the index of the first row that equals it in every column."""
    cells = (pc.fill_null(column, "") for column in rows.columns[1:])
    codes = pc.binary_join_element_wise(*cells, "\0").combine_chunks().dictionary_encode().indices
    _, firsts, places = np.unique(codes.to_numpy(), return_index=True, return_inverse=True)
    return np.asarray(firsts[places])


def _runs(lines: np.ndarray) -> Iterator[tuple[int, int, int]]:
    """Yield each repeated run's start, its copy's start and its length, the longest first."""
    distances = np.arange(len(lines)) - lines
    found, times = np.unique(distances[distances > 0], return_counts=True)
    for distance in found[np.argsort(-times, kind="stable")[:_TRIED]].tolist():
        same = lines[distance:] == lines[:-distance]
        starts, ends = np.flatnonzero(np.diff(same, prepend=False, append=False)).reshape(-1, 2).T
        for at in np.argsort(starts - ends, kind="stable")[:_TRIED]:
            yield int(starts[at]), int(starts[at]) + distance, int(ends[at] - starts[at])
