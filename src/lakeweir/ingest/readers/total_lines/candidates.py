"""Picks the rows that may be totals, balances or footers, without a Python loop over all rows."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.ingest.readers.chunk import Dialect, cells_of, texts
from lakeweir.ingest.readers.table.columns import flags, stacked, without_digits
from lakeweir.ingest.readers.table.labels import STEMS, Role, role_of
from lakeweir.ingest.readers.table.lines import Line
from lakeweir.ingest.readers.table.shape import RecordShape
from lakeweir.ingest.readers.total_lines.record_sums import rough_amounts
from lakeweir.project.values.shapes import MOMENT

_EDGE = 500
_MANY, _SEVERAL = 300, 20
_NEAR, _FOOT = 10, 4
_TOTALS_TABLE_ROWS = 12


def candidates(rows: pa.Table, shape: RecordShape, edges: Sequence[int]) -> np.ndarray:
    """Flag the rows that may be totals, balances or footers. `edges` are the sections' bounds."""
    picked = np.zeros(rows.num_rows, bool)
    if not (shape.columns.amounts and rows.num_rows):
        return picked

    def around(before: int, after: int) -> np.ndarray:
        places = np.add.outer(np.array(edges, int), np.arange(-before, after)).ravel()
        return np.extract((places >= 0) & (places < rows.num_rows), places)

    near, few = around(_NEAR, _NEAR), _MANY if rows.num_rows <= 2 * _EDGE else _SEVERAL
    plain, hinted = _labelled(rows, shape)
    unlike = (_unidentified(rows, shape), few), (_without_text(rows, shape), few)
    kinds = (plain, _MANY), (hinted, _SEVERAL), *unlike
    for kind, most in kinds:
        if np.count_nonzero(kind) <= most or _are_total_lines(rows, shape, kind):
            picked |= kind
        else:
            picked[near] |= kind[near]
    picked[around(_FOOT, 1)] = True
    picked |= _wrapped(rows, shape)
    return picked


def _wrapped(rows: pa.Table, shape: RecordShape) -> np.ndarray:
    """Flag the rows that only continue the text of the record above. There may be any number."""
    typed = [*shape.columns.keys, *shape.columns.dates, *shape.columns.amounts]
    if not (shape.wrapping and all(rows[name].null_count for name in typed)):
        return np.zeros(rows.num_rows, bool)
    is_indented = pc.match_substring_regex(rows["_malformed"], r'^("")?[,;|\t]').fill_null(True)
    empty = [flags(rows[name].is_null()) for name in typed]
    return np.array(np.logical_and.reduce([flags(is_indented), *empty]))


def _unidentified(rows: pa.Table, shape: RecordShape) -> np.ndarray:
    """Flag the rows without a key or a date. That includes malformed rows, which are empty."""
    found = np.zeros(rows.num_rows, bool)
    worded = [*shape.numbered_keys[-1:], *sorted(shape.dates, key=lambda n: rows[n].null_count)[:1]]
    for name in worded:
        found |= without_digits(rows[name])
    for name in shape.columns.keys:
        if rows[name].null_count:
            found |= flags(rows[name].is_null())
    if rows["_malformed"].null_count < rows.num_rows:
        found |= flags(rows["_malformed"].is_valid())
    return found


def _without_text(rows: pa.Table, shape: RecordShape) -> np.ndarray:
    """Flag the rows without text, such as a day's total, unless records have numbered keys."""
    names = [] if shape.numbered_keys else [name for name in shape.texts if rows[name].null_count]
    empty = [flags(rows[name].is_null()) for name in names]
    return np.logical_and.reduce(empty) if empty else np.zeros(rows.num_rows, bool)


def _labelled(rows: pa.Table, shape: RecordShape) -> tuple[np.ndarray, np.ndarray]:
    """Return two masks: rows plainly labelled a total or balance, and rows with just such a word.

    The middle of a long table is searched only in columns that have one near either end.
    """
    names = [name for name in shape.names if name not in shape.columns.numbers][:50]
    ends = pa.concat_tables([rows[:_EDGE], rows[_EDGE:][-_EDGE:]])
    plain, hinted = np.zeros((2, rows.num_rows), bool)
    for name, found in zip(names, _stems(ends, names), strict=True):
        if found.any() and any(role_of(text)[0] for text in _distinct(ends[name], found)):
            labels = _distinct(rows[name], _stems(rows, [name])[0])
            roles = {text: role_of(text) for text in labels}
            for kind, wanted in ((plain, True), (hinted, False)):
                of_kind = [
                    t for t, (role, is_plain) in roles.items() if role and is_plain is wanted
                ]
                kind |= flags(pc.is_in(rows[name], texts(of_kind)))
    return plain, hinted


def _distinct(column: pa.ChunkedArray, among: np.ndarray) -> list[str]:
    return list(pc.unique(column.filter(among))[: 20 * _EDGE].to_pylist())


def _stems(rows: pa.Table, names: Sequence[str]) -> np.ndarray:
    found = pc.match_substring_regex(stacked(rows, names), STEMS, ignore_case=True)
    return flags(found).reshape(len(names), rows.num_rows)


def _are_total_lines(rows: pa.Table, shape: RecordShape, picked: np.ndarray) -> bool:
    """Whether over a third of the first picked rows are totals or balances of the rows between."""
    end = np.flatnonzero(picked)[: 2 * _SEVERAL][-1] + 1
    columns = (rough_amounts(rows[name][:end], shape.mark) for name in shape.columns.amounts)
    picked, amounts = picked[:end], np.array(sum(columns))
    stated = amounts[picked]
    between = np.diff(np.cumsum(amounts * ~picked)[picked], prepend=0, append=0)
    ways = (stated, np.abs(np.diff(stated, prepend=0)), np.abs(np.diff(stated, append=0)))
    agree = sum(
        (np.abs(np.abs(way) - np.abs(run)) < 0.005) & (way != 0)
        for way in ways
        for run in (between[:-1], between[1:])
    )
    return bool(np.count_nonzero(agree) * 3 > len(stated) > 0)


def totals_table(rows: pa.Table, shape: RecordShape, dialect: Dialect | None) -> set[int]:
    """Return the rows of a small table of totals below the records. None has a date or a key."""
    if not (dialect and shape.dates and shape.columns.amounts):
        return set()
    below: list[Line] = []
    found: set[int] = set()
    last = rows[max(0, rows.num_rows - _TOTALS_TABLE_ROWS) :]
    for row, cells, is_whole in reversed([*cells_of(last, shape.names, dialect)]):
        line = shape.line(row, cells, is_whole=is_whole)
        if line.has_key or any(MOMENT.fullmatch(cell) for cell in line.cells if len(cell) < 50):
            break
        below.append(line)
        if _is_of_headings(line) and any(each.values for each in below):
            found = {each.row for each in below}
    return found


def _is_of_headings(line: Line) -> bool:
    cells = [cell for cell in line.cells if cell]
    roles = {role_of(cell)[0] for cell in cells} - {None, Role.NOTE}
    has_digits = any(letter.isdigit() for cell in cells for letter in cell)
    return len(cells) > 2 and bool(roles) and not has_digits
