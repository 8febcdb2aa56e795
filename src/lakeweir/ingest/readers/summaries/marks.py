"""Marking the lines that arithmetic alone singles out, as a table's rows stream past."""

from collections.abc import Set
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.ingest.binding import bound_columns
from lakeweir.ingest.holds.conditions import Outcome, outcome
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.summaries.coincidences import Coincidences, Label, labelled
from lakeweir.ingest.readers.summaries.continuations import continuations
from lakeweir.ingest.readers.summaries.gaps import first_gap
from lakeweir.ingest.readers.table import faults
from lakeweir.ingest.readers.table.columns import flags
from lakeweir.ingest.readers.table.form import Form
from lakeweir.ingest.readers.table.labels import Role
from lakeweir.ingest.readers.table.lines import Line
from lakeweir.project.rules.entities import Entity

_SEARCHED = 1000
"""How many rows at each end of a table."""


class Marks:
    def __init__(self, entity: Entity) -> None:
        self._entity = entity
        self._holds: list[Hold] = []
        self._continuations: list[Hold] = []
        self._seen = 0
        self._label: Label | None = None
        self._form: Form
        self._balances = self._sums = self._ends = self._zeros = np.zeros(0, bool)

    def among(self, rows: pa.Table, form: Form, *, is_last: bool) -> np.ndarray:
        """Which of the table's next rows get one."""
        is_first, self._seen = not self._seen, self._seen + rows.num_rows
        is_whole = is_first and is_last and rows.num_rows <= _SEARCHED
        sums, ends = np.zeros((2, rows.num_rows), bool)
        first = Coincidences(rows[:_SEARCHED], form) if is_first else None
        self._find_undated(rows, form, first)
        if first:
            self._label = first.balance_label()
            sums[first.sums(on_top=True, is_whole=is_whole)] = True
            ends[:1] = not is_whole
            if not self._entity.balance and (row := first_gap(rows[:_SEARCHED], form)):
                self._holds.append(faults.balance_jumps(row))
        if is_last and (is_whole or not form.numbered_keys):
            last = first if first and is_whole else Coincidences(rows[-_SEARCHED:], form)
            sums[-_SEARCHED:][last.sums(on_top=False, is_whole=is_whole)] = True
            ends[-1:] = not is_whole
        self._form, self._sums, self._ends = form, sums, ends
        self._balances = labelled(rows, self._label)
        self._zeros = _only_zeros(rows, form)
        picked: np.ndarray = self._balances | sums | self._zeros
        return picked

    def on(self, line: Line, at: int) -> Line:
        """The line that is at this place among those rows."""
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
        """A total may name a currency too, so those that are skipped continue no line."""
        continued = (hold for hold in self._continuations if hold.row not in skipped)
        return [*self._holds, *islice(continued, 1)]

    def _find_undated(self, rows: pa.Table, form: Form, first: Coincidences | None) -> None:
        """Parts and foreign amounts count twice, unless the rules keep rows without a date out."""
        entity, date = self._entity, next(iter(form.dates), None)
        if not date or not rows[date].null_count or entity.key or date in form.columns.required:
            return
        name = next(n for n in entity.read_columns if date in bound_columns(entity, n, form.names))
        kept = outcome(entity, entity.where, {name: None}) if entity.where else Outcome.TRUE
        if kept in (Outcome.FALSE, Outcome.NULL) or not form.columns.amounts:
            return
        if first and (at := first.parts(date)):
            self._holds.append(faults.split_record(rows["_source_row"][at].as_py(), name))
        found = continuations(rows, form, date, entity.currency_code)
        self._continuations += (faults.foreign_amount(row, name) for row in found)

    def _is_outsized(self, line: Line) -> bool:
        """A long table is added up only for a line that is far larger than its first records."""
        if line.has_key or line.direction:
            return False
        return any(abs(amount) > 3 * self._form.largest for amount in line.amounts.values())


def _only_zeros(rows: pa.Table, form: Form) -> np.ndarray:
    """What a formula leaves that was filled down below the records. One alone may be a total."""
    columns = form.columns
    names = [*columns.keys, *columns.dates]
    if not (names and columns.amounts and all(rows[name].null_count > 1 for name in names)):
        return np.zeros(rows.num_rows, bool)
    found = flags(rows["_malformed"].is_null())
    for name in names:
        found &= flags(rows[name].is_null())
    for name in form.names:
        if found.any() and name != columns.balance:
            is_filled = pc.match_substring_regex(rows[name].filter(found), r"[\pL1-9]")
            found[found] = ~flags(is_filled)
    return found & (np.count_nonzero(found) > 1)
