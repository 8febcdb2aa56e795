"""Finds by arithmetic the unlabelled totals, double-counted amounts and gaps in a balance."""

from collections.abc import Set
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.ingest.binding import bound_columns
from lakeweir.ingest.holds.conditions import Outcome, outcome
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.table import faults
from lakeweir.ingest.readers.table.columns import flags
from lakeweir.ingest.readers.table.labels import Role
from lakeweir.ingest.readers.table.lines import Line
from lakeweir.ingest.readers.table.shape import RecordShape
from lakeweir.ingest.readers.total_lines.foreign_amounts import foreign_amounts
from lakeweir.ingest.readers.total_lines.record_sums import rough_amounts, signed_amounts
from lakeweir.ingest.readers.total_lines.unlabelled import Label, UnlabelledTotals, labelled
from lakeweir.project.rules.entities import Entity
from lakeweir.project.values.shapes import number

_SEARCHED = 1000
"""How many rows are searched at each end of a table."""

_LEAST_STEPS = 4
"""A running balance is trusted if this many of its steps add up for each that does not."""
_MOST_COLUMNS = 50

_Step = tuple[int, int]


class Marks:
    def __init__(self, entity: Entity) -> None:
        self._entity = entity
        self._holds: list[Hold] = []
        self._foreign: list[Hold] = []
        self._seen = 0
        self._label: Label | None = None
        self._shape: RecordShape
        self._balances = self._sums = self._ends = self._zeros = np.zeros(0, bool)

    def among(self, rows: pa.Table, shape: RecordShape, *, is_last: bool) -> np.ndarray:
        """Flag the chunk's rows that may be unlabelled totals, daily balances or filler zeros."""
        is_first, self._seen = not self._seen, self._seen + rows.num_rows
        is_whole = is_first and is_last and rows.num_rows <= _SEARCHED
        sums, ends = np.zeros((2, rows.num_rows), bool)
        first = UnlabelledTotals(rows[:_SEARCHED], shape) if is_first else None
        self._find_undated(rows, shape, first)
        if first:
            self._label = first.balance_label()
            sums[first.sums(on_top=True, is_whole=is_whole)] = True
            ends[:1] = not is_whole
            if not self._entity.balance and (row := _first_gap(rows[:_SEARCHED], shape)):
                self._holds.append(faults.balance_jumps(row))
        if is_last and (is_whole or not shape.numbered_keys):
            last = first if first and is_whole else UnlabelledTotals(rows[-_SEARCHED:], shape)
            sums[-_SEARCHED:][last.sums(on_top=False, is_whole=is_whole)] = True
            ends[-1:] = not is_whole
        self._shape, self._sums, self._ends = shape, sums, ends
        self._balances = labelled(rows, self._label)
        self._zeros = _only_zeros(rows, shape)
        picked: np.ndarray = self._balances | sums | self._zeros
        return picked

    def on(self, line: Line, at: int) -> Line:
        """Apply what `among` found to a line. `at` is its index in the rows that `among` saw."""
        if self._zeros[at]:
            return line.changed(role=Role.NOTE, is_plain=True, amounts={}, figures=[], balance=None)
        is_known = line.is_plain and line.role and line.role.is_balance
        if self._balances[at] and line.amounts and not is_known:
            return line.changed(role=Role.BALANCE, is_plain=True)
        if self._sums[at]:
            return line.changed(is_unlikely_sum=True)
        if self._ends[at] and self._is_outsized(line):
            return line.changed(is_singled_out=True)
        return line

    def holds(self, skipped: Set[int]) -> list[Hold]:
        """Return the holds found, ignoring foreign amounts in skipped rows such as totals."""
        continued = (hold for hold in self._foreign if hold.row not in skipped)
        return [*self._holds, *islice(continued, 1)]

    def _find_undated(
        self, rows: pa.Table, shape: RecordShape, first: UnlabelledTotals | None
    ) -> None:
        """Hold the file if undated lines split or convert the amount above, counting it twice."""
        entity, date = self._entity, next(iter(shape.dates), None)
        if not date or not rows[date].null_count or entity.key or date in shape.columns.required:
            return
        name = next(n for n in entity.read_columns if date in bound_columns(entity, n, shape.names))
        kept = outcome(entity, entity.where, {name: None}) if entity.where else Outcome.TRUE
        if kept in (Outcome.FALSE, Outcome.NULL) or not shape.columns.amounts:
            return
        if first and (at := first.parts(date)):
            self._holds.append(faults.split_record(rows["_source_row"][at].as_py(), name))
        found = foreign_amounts(rows, shape, date, entity.currency_code)
        self._foreign += (faults.foreign_amount(row, name) for row in found)

    def _is_outsized(self, line: Line) -> bool:
        """Whether the line's amount is over three times the largest of the first records."""
        if line.has_key or line.direction:
            return False
        return any(abs(amount) > 3 * self._shape.largest for amount in line.amounts.values())


def _only_zeros(rows: pa.Table, shape: RecordShape) -> np.ndarray:
    """Flag rows of only zeros, left by a formula filled down. A single one may be a total."""
    columns = shape.columns
    names = [*columns.keys, *columns.dates]
    if not (names and columns.amounts and all(rows[name].null_count > 1 for name in names)):
        return np.zeros(rows.num_rows, bool)
    found = flags(rows["_malformed"].is_null())
    for name in names:
        found &= flags(rows[name].is_null())
    for name in shape.names:
        if found.any() and name != columns.balance:
            is_filled = pc.match_substring_regex(rows[name].filter(found), r"[\pL1-9]")
            found[found] = ~flags(is_filled)
    return found & (np.count_nonzero(found) > 1)


def _first_gap(rows: pa.Table, shape: RecordShape) -> int | None:
    """Return the first row where an otherwise consistent running balance jumps, or None."""
    name = shape.columns.balance
    if not (name and shape.columns.amounts and rows.num_rows > _LEAST_STEPS):
        return None
    numbers, amounts = rows["_source_row"].to_numpy(), signed_amounts(rows, shape)
    after = np.round(rough_amounts(rows[name], shape.mark), 2)
    is_stated = np.array(rows[name].is_valid()) & (amounts != 0)
    # A title or an empty line between two rows may start another account.
    stated: list[int] = np.flatnonzero(is_stated).tolist()
    pairs = [(a, b) for a, b in pairwise(stated) if numbers[b] - numbers[a] == 1]
    for sign in (1, -1):
        before = np.round(after - sign * amounts, 2)
        # Lines of one day may be in any order, and then each still follows some other.
        is_start = is_stated & ~np.isin(before, after)
        for steps in (pairs, [(b, a) for a, b in pairs]):
            fitting = [(a, b) for a, b in steps if before[b] == after[a]]
            if len(fitting) < _LEAST_STEPS * (len(steps) - len(fitting)) or is_start.sum() < 2:
                continue
            for a, b in [(a, b) for a, b in steps if is_start[b]][:10]:
                if not _is_explained(rows, (a, b), abs(before[b] - after[a]), fitting, shape):
                    return int(numbers[max(a, b)])
    return None


def _is_explained(
    rows: pa.Table, step: _Step, jump: float, fitting: list[_Step], shape: RecordShape
) -> bool:
    """Whether a jump in the running balance is explained by another account, currency or a fee."""
    for name in rows.column_names[2:][:_MOST_COLUMNS]:
        cells = rows[name].to_pylist()
        figure = number((cells[step[1]] or "")[:50], shape.mark)
        # A fee that was added to the amount, and is taken off the balance, shows twice.
        if figure and any(abs(times * abs(float(figure)) - jump) < 0.005 for times in (1, 2)):
            return True
        if cells[step[0]] != cells[step[1]] and all(cells[a] == cells[b] for a, b in fitting):
            return True
    return False
