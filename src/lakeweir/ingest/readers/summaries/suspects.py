"""The rows that may be no records, picked without looking at each row in Python."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.ingest.readers.chunk import texts
from lakeweir.ingest.readers.summaries.runs import rough_amounts
from lakeweir.ingest.readers.table.columns import flags, stacked, without_digits
from lakeweir.ingest.readers.table.form import Form
from lakeweir.ingest.readers.table.labels import STEMS, role_of

_EDGE = 500
_MANY, _SEVERAL = 300, 20
_NEAR, _FOOT = 10, 4


def suspects(rows: pa.Table, form: Form, edges: Sequence[int]) -> np.ndarray:
    """Of rows in the file's order. `edges` are the places where a section starts or ends."""
    picked = np.zeros(rows.num_rows, bool)
    if not (form.columns.amounts and rows.num_rows):
        return picked

    def around(before: int, after: int) -> np.ndarray:
        places = np.add.outer(np.array(edges, int), np.arange(-before, after)).ravel()
        return np.extract((places >= 0) & (places < rows.num_rows), places)

    near, few = around(_NEAR, _NEAR), _MANY if rows.num_rows <= 2 * _EDGE else _SEVERAL
    plain, hinted = _labelled(rows, form)
    unlike = (_unnamed(rows, form), few), (_untold(rows, form), few)
    kinds = (plain, _MANY), (hinted, _SEVERAL), *unlike
    for kind, most in kinds:
        if np.count_nonzero(kind) <= most or _are_summaries(rows, form, kind):
            picked |= kind
        else:
            picked[near] |= kind[near]
    picked[around(_FOOT, 1)] = True
    picked |= _wrapped(rows, form)
    return picked


def _wrapped(rows: pa.Table, form: Form) -> np.ndarray:
    """Every record may have such a row below it, so they are picked however many they are."""
    typed = [*form.columns.keys, *form.columns.dates, *form.columns.amounts]
    if not (form.wrapping and all(rows[name].null_count for name in typed)):
        return np.zeros(rows.num_rows, bool)
    is_indented = pc.match_substring_regex(rows["_malformed"], r'^("")?[,;|\t]').fill_null(True)
    empty = [flags(rows[name].is_null()) for name in typed]
    return np.array(np.logical_and.reduce([flags(is_indented), *empty]))


def _unnamed(rows: pa.Table, form: Form) -> np.ndarray:
    """A malformed row is among them, since all its columns are empty."""
    found = np.zeros(rows.num_rows, bool)
    worded = [*form.numbered_keys[-1:], *sorted(form.dates, key=lambda n: rows[n].null_count)[:1]]
    for name in worded:
        found |= without_digits(rows[name])
    for name in form.columns.keys:
        if rows[name].null_count:
            found |= flags(rows[name].is_null())
    if rows["_malformed"].null_count < rows.num_rows:
        found |= flags(rows["_malformed"].is_valid())
    return found


def _untold(rows: pa.Table, form: Form) -> np.ndarray:
    """Without text, as a day's total is. A key speaks for its row, whatever else that lacks."""
    names = [] if form.numbered_keys else [name for name in form.texts if rows[name].null_count]
    empty = [flags(rows[name].is_null()) for name in names]
    return np.logical_and.reduce(empty) if empty else np.zeros(rows.num_rows, bool)


def _labelled(rows: pa.Table, form: Form) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose label names a total or a balance, and those that only have such a word.

    The middle of a long table is searched only in columns that have one near either end.
    """
    names = [name for name in form.names if name not in form.columns.numbers][:50]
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


def _amounts(rows: pa.Table, form: Form) -> np.ndarray:
    return np.array(sum(rough_amounts(rows[name], form.mark) for name in form.columns.amounts))


def _are_summaries(rows: pa.Table, form: Form, picked: np.ndarray) -> bool:
    """Where rows of a kind are many, they are ordinary records unless many of them add up."""
    end = np.flatnonzero(picked)[: 2 * _SEVERAL][-1] + 1
    picked, amounts = picked[:end], _amounts(rows[:end], form)
    stated = amounts[picked]
    between = np.diff(np.cumsum(amounts * ~picked)[picked], prepend=0, append=0)
    ways = (stated, np.abs(np.diff(stated, prepend=0)), np.abs(np.diff(stated, append=0)))
    agree = sum(
        (np.abs(np.abs(way) - np.abs(run)) < 0.005) & (way != 0)
        for way in ways
        for run in (between[:-1], between[1:])
    )
    return bool(np.count_nonzero(agree) * 3 > len(stated) > 0)
