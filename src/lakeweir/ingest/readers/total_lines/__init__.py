"""Takes a table's own total, balance and footer lines out of its records, and checks them.

`candidates` and `marks` pick the unusual lines, and `record_sums` adds up the records between them.
`proofs` finds the lines that add up, and `classify` decides what each line is.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import closing
from dataclasses import replace

import numpy as np
import pyarrow as pa

from lakeweir.core import limits
from lakeweir.core.causes import Cause
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import SkippedRow
from lakeweir.ingest.readers.chunk import Chunk, Dialect, cells_of, with_last
from lakeweir.ingest.readers.limits import UnreadableError, require
from lakeweir.ingest.readers.table import faults
from lakeweir.ingest.readers.table.columns import flags
from lakeweir.ingest.readers.table.extents import GrandTotal, stated_extents
from lakeweir.ingest.readers.table.labels import Role
from lakeweir.ingest.readers.table.lines import Line, LinePattern
from lakeweir.ingest.readers.table.shape import RecordShape
from lakeweir.ingest.readers.total_lines.arithmetic import SummedTable
from lakeweir.ingest.readers.total_lines.balances import with_balances
from lakeweir.ingest.readers.total_lines.candidates import candidates, totals_table
from lakeweir.ingest.readers.total_lines.classify import (
    RECORD,
    Classifier,
    Verdict,
    checked_figures,
    statement_of,
)
from lakeweir.ingest.readers.total_lines.marks import Marks
from lakeweir.ingest.readers.total_lines.proofs import Proofs
from lakeweir.ingest.readers.total_lines.record_sums import Amounts, Rounding
from lakeweir.ingest.readers.total_lines.truncation import is_cut
from lakeweir.ingest.verify.totals import with_signs
from lakeweir.project.rules.entities import Entity


def without_total_lines(
    chunks: Iterable[Chunk], entity: Entity, dialect: Dialect | None = None
) -> Iterator[Chunk]:
    """Remove and check total lines. Rows held back that prove to be records join the last chunk.

    JSON and Parquet have no `dialect`, and `file.skip_rows` does not apply to them.
    """
    with closing(Amounts(entity.file.decimal_mark)) as amounts:
        totals = _TotalLines(entity, dialect, amounts)
        for chunk, is_last in with_last(chunks):
            rest = totals.take(chunk, is_last=is_last)
            yield totals.finish(rest) if is_last else rest


class _TotalLines:
    def __init__(self, entity: Entity, dialect: Dialect | None, amounts: Amounts) -> None:
        self._entity, self._dialect, self._amounts = entity, dialect, amounts
        self._skips = [LinePattern(each) for each in entity.file.skip_rows] if dialect else []
        self._shape: RecordShape
        self._lines: list[Line] = []
        self._kept_back: list[pa.Table] = []
        self._starts: list[int] = []
        self._holds: list[Hold] = []
        self._marks = Marks(entity)
        self._seen = self._matched = self._last_row = 0

    def take(self, chunk: Chunk, *, is_last: bool) -> Chunk:
        rows = with_signs(self._entity, chunk.rows)
        shape = self._shape.after(rows) if self._seen else RecordShape(self._entity, rows)
        self._shape = shape
        numbers = rows["_source_row"].to_numpy()
        edges = [*np.searchsorted(numbers, [section.row for section in chunk.sections])]
        edges += [0] * (not self._seen) + [rows.num_rows] * is_last
        picked = candidates(rows, shape, edges) | self._matching(rows)
        picked |= self._marks.among(rows, shape, is_last=is_last)
        below = totals_table(rows, shape, self._dialect) if is_last else set()
        picked |= np.isin(numbers, [*below]) if below else False
        picked[-1:] |= chunk.is_unterminated and is_last
        if not self._dialect:  # A broken line of JSON has no cells to go by.
            picked &= flags(rows["_malformed"].is_null())
        places = np.flatnonzero(picked)
        require(limits.UNUSUAL_ROWS, len(self._lines) + len(places))
        lines = [
            shape.line(row, cells, is_whole=is_whole)
            for row, cells, is_whole in cells_of(_taken(rows, places), shape.names, self._dialect)
        ]
        lines = [self._marks.on(line, int(at)) for at, line in zip(places, lines, strict=True)]
        lines = [line.as_note() if line.row in below else line for line in lines]
        self._take_titles(chunk)
        self._holds += faults.unsplit_records(lines, shape)
        self._lines += lines
        self._seen += rows.num_rows
        self._last_row = numbers[-1] if len(numbers) else self._last_row
        self._amounts.add(rows, shape.columns)
        if chunk.has_line_breaks and self._dialect:
            self._holds += faults.swallowed_rows(rows, shape, self._dialect)
        is_kept_back = np.zeros(rows.num_rows, bool)
        is_kept_back[places] = [not self._is_ordinary(line) for line in lines]
        if not is_kept_back.any():
            return chunk
        self._kept_back.append(chunk.rows.filter(is_kept_back))
        return replace(chunk, rows=chunk.rows.filter(~is_kept_back))

    def finish(self, chunk: Chunk) -> Chunk:
        verdicts = self._verdicts()
        last = next((line for line in verdicts if line.row == self._last_row), None)
        is_short = bool(self._dialect and self._dialect.spare)
        if (
            chunk.is_unterminated
            and last
            and is_cut(last, verdicts[last][0], self._shape, may_be_short=is_short)
        ):
            self._holds.append(faults.cut_short(last.row))
            verdicts[last] = RECORD
        first: dict[Cause, Hold] = {}
        for line, (role, cause) in verdicts.items():
            if cause and cause not in first:
                first[cause] = faults.of_line(line, role, cause, self._skips)
        wrong = [
            line for line, (_, cause) in verdicts.items() if cause is Cause.FILE_TOTAL_MISMATCH
        ]
        grand = []
        if len(wrong) == 1 and verdicts[wrong[0]][0] is Role.TOTAL and any(wrong[0].values):
            grand = [GrandTotal(first.pop(Cause.FILE_TOTAL_MISMATCH), wrong[0].values)]
        skipped = [
            SkippedRow.of(line.row, line.cells, role)
            for line, (role, _) in verdicts.items()
            if role and not (line.is_title or self._is_ordinary(line))
        ]
        gone = [note.row for note in skipped]
        remarks = [line for line in verdicts if line.row and not line.is_named_by(self._skips)]
        back = [t.filter(~np.isin(t["_source_row"], gone)) for t in self._kept_back]
        rows = chunk.rows
        if any(table.num_rows for table in back):
            rows = pa.concat_tables([rows, *back], promote_options="default")
            rows = rows.sort_by("_source_row")
        return replace(
            chunk,
            rows=rows,
            skipped_rows=(*chunk.skipped_rows, *skipped),
            holds=(*chunk.holds, *self._holds, *self._marks.holds({*gone}), *first.values()),
            grand_totals=tuple(grand),
            statements=statement_of(verdicts),
            verified=checked_figures(verdicts, self._skips),
            extents=(*chunk.extents, *stated_extents(remarks, {*gone}, self._seen - len(gone))),
        )

    def _verdicts(self) -> dict[Line, Verdict]:
        """Classify every candidate line. If none stands out, as is usual, no amount is read."""
        lines = sorted(self._lines, key=lambda line: line.row)
        rows = [line.row for line in lines]
        starts = sorted({bisect_left(rows, start) for start in self._starts} - {0})
        lines = with_balances(lines, starts, self._shape)
        if all(self._is_ordinary(line) and not line.is_singled_out for line in lines):
            return dict.fromkeys(lines, RECORD)

        def classify(out: Set[int] = frozenset(), slack: Rounding | None = None) -> list[Verdict]:
            kept = [
                n.changed(amounts={}, figures=[]) if n.row in out and n.is_record else n
                for n in lines
            ]
            table = SummedTable(kept, self._amounts.runs(rows, out), starts, slack)
            return [*Classifier(Proofs(table, self._skips), self._skips).verdicts()]

        verdicts = classify()
        # A sender's total may leave out what `where` does, such as voided invoices.
        if any(cause for _, cause in verdicts) and (out := self._amounts.excluded(self._entity)):
            others = classify(out)
            verdicts = others if others == [(role, None) for role, _ in verdicts] else verdicts
        # Rounding may excuse a total that is slightly out, but never turns a record into a total.
        has_money = self._entity.money_columns and self._shape.columns.amounts
        if has_money and any(cause for _, cause in verdicts):
            others = classify(slack=Rounding(self._amounts, self._entity.currency_code))
            excused = [(Role.TOTAL if cause else role, None) for role, cause in verdicts]
            verdicts = others if others == excused else verdicts
        return dict(zip(lines, verdicts, strict=True))

    def _is_ordinary(self, line: Line) -> bool:
        if line.is_title or line.is_unlikely_sum:
            return not (line.role or line.is_unlikely_sum)
        if not (self._shape.columns.amounts and any(line.cells)):
            return not line.match(self._skips)
        is_complete = (line.has_key and not line.is_bare) or not (
            line.gaps or (line.figures and not line.amounts)
        )
        is_complete |= line.is_full and len(line.gaps) == 1 and not line.would_load
        return line.is_identified and is_complete and not (line.role or line.match(self._skips))

    def _take_titles(self, chunk: Chunk) -> None:
        """Add each section's titles and header as lines, so that no sum crosses into the next."""
        for section in chunk.sections:
            titles = [self._shape.title(row, cells) for row, cells in section.titles]
            if self._dialect and not self._starts:
                self._holds += faults.records_above(section, self._shape, self._entity.file)
            self._starts.append(titles[0].row if titles else section.row)
            self._lines += [*titles, self._shape.title(section.row, [])]

    def _matching(self, rows: pa.Table) -> np.ndarray:
        if not self._skips:
            return np.zeros(rows.num_rows, bool)
        lines = cells_of(rows, self._shape.names, self._dialect)
        found = np.array([any(s.search(cells) for s in self._skips) for _, cells, _ in lines], bool)
        self._matched += int(found.sum())
        if self._matched > limits.SKIPPED_ROWS.most:
            raise UnreadableError(
                f"has {limits.SKIPPED_ROWS}, which is for totals and footers; "
                "leave records out with `where`"
            )
        return found


def _taken(rows: pa.Table, places: Sequence[int] | np.ndarray) -> pa.Table:
    """Select rows by index. A few are sliced, as `take` would first join each column's pieces."""
    if len(places) > 10:
        return rows.take(places)
    return pa.concat_tables([rows[:0], *(rows.slice(at, 1) for at in places)])
