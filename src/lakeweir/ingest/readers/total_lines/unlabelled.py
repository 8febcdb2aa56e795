"""Finds totals and balances that look like records, because they add up too well for chance."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from math import gcd, prod

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.ingest.readers.table.columns import flags
from lakeweir.ingest.readers.table.shape import RecordShape
from lakeweir.ingest.readers.total_lines.record_sums import signed_amounts

_ODDS = 1000
_FEW, _VARIED = 3, 8
_MOST_COLUMNS, _LONGEST_LABEL = 10, 100

Label = tuple[str, str]
"""A column, and its text without digits."""
Group = Sequence[int]
"""The position of a sum, and then those of the rows that it adds up."""


class UnlabelledTotals:
    """Searches a table's first or last rows for totals and balances, by their amounts alone."""

    def __init__(self, rows: pa.Table, shape: RecordShape) -> None:
        self._rows, self._shape = rows, shape
        is_enough = shape.columns.amounts and len(rows) > _FEW
        signed = signed_amounts(rows, shape).tolist() if is_enough else []
        self._amounts: dict[int, int] = {
            at: units for at, a in enumerate(signed) if (units := round(a * 10_000))
        }

    def balance_label(self) -> Label | None:
        """Find the label of daily balances: each is the one before plus the rows between."""
        before = [0, *accumulate(self._amounts.values())]
        amounts = [*self._amounts.values()]
        for name, labels in self._labels.items():
            places = defaultdict(list)
            for index, at in enumerate(self._amounts):
                places[labels[at]].append(index)
            for label, own in places.items():
                steps = [(a, b) for a, b in pairwise(own) if b > a + 1]
                moves = [(amounts[b] - amounts[a], before[b] - before[a + 1]) for a, b in steps]
                for sign in (1, -1) if steps[1:] else ():
                    fitting = [step for step, moved in moves if step == sign * moved != 0]
                    is_most = 2 * len(fitting) > len(steps) and len({*fitting}) > 1
                    if (
                        is_most
                        and _odds(fitting, gcd(*amounts)) >= _ODDS
                        and _are_rare(own, amounts)
                    ):
                        return name, label
        return None

    def sums(self, *, on_top: bool, is_whole: bool) -> list[int]:
        """Return the positions of unlabelled totals, working inward from the top or the bottom."""
        places = [*self._amounts][:: 1 if on_top else -1]
        if is_whole and self._is_unlikely([places]) and self._adds_up(places):
            return places[:1]
        for rest in (places, places[1:]):  # The first may be a grand total.
            groups = [*self._groups(rest)]
            covered = sum(map(len, groups))
            is_all, is_most = is_whole and covered >= len(places) - 1, 2 * covered > len(places)
            several = sum(len(group) > 2 for group in groups)
            if is_most and several >= (2 if is_all else _FEW) and self._is_unlikely(groups):
                return [group[0] for group in groups]
        return []

    def parts(self, date: str) -> int | None:
        """Return the position of the first of several undated rows that add up to the row above."""
        is_undated, places = flags(self._rows[date].is_null()), [*self._amounts]
        starts = [index for index, at in enumerate(places) if not is_undated[at]]
        for start, end in pairwise([*starts, len(places)]):
            group = places[start:end]
            if len(group) > 2 and self._adds_up(group):
                total, *parts = (self._amounts[at] for at in group)
                if _odds([total], gcd(*parts)) >= _ODDS:
                    return group[1]
        return None

    def _adds_up(self, group: Group) -> bool:
        return self._amounts[group[0]] == sum(self._amounts[at] for at in group[1:])

    def _groups(self, places: Sequence[int]) -> Iterator[Group]:
        start = total = 0
        for index, at in enumerate(places):
            total += self._amounts[at] * (index > start)
            if total == self._amounts[places[start]]:
                yield places[start : index + 1]
                start, total = index + 1, 0

    def _is_unlikely(self, groups: Sequence[Group]) -> bool:
        """Whether the groups add up too well for chance. Round or repeated amounts often add up."""
        several = [[self._amounts[at] for at in group] for group in groups if len(group) > 2]
        parts = [part for _, *parts in several for part in parts]
        if len(parts) < _FEW or not all(map(self._adds_up, groups)) or self._are_moves(groups):
            return False
        sizes = {*map(abs, parts)}
        sums = [total for total, *_ in several if abs(total) not in sizes]
        if 2 * len(sums) <= len(several):
            return False
        is_exact = _odds([*{*sums}], gcd(*parts)) >= _ODDS
        if len(groups) == 1 and len(sizes) >= _VARIED:
            return is_exact or abs(sums[0]) > max(sizes) or _lead_to(sums[0], parts)
        if self._shape.numbered_keys:
            return False
        return is_exact or (len(groups) == 1 and _lead_to(sums[0], parts))

    def _are_moves(self, groups: Sequence[Group]) -> bool:
        """Whether apparent totals are records, as they move the balance or offset a journal."""
        sums, parts = [g[0] for g in groups], [at for group in groups for at in group[1:]]
        if name := self._shape.columns.balance:
            balances = self._rows[name].to_pylist()
            if all(
                balances[a] not in (None, balances[b], balances[c[-1]]) for a, b, *c in groups if c
            ):
                return True
        said = [
            [{labels[at] for at in places} for places in (sums, parts)]
            for labels in self._labels.values()
        ]
        is_as_full = len(said) > 1 and all(all(ours) or not all(theirs) for ours, theirs in said)
        return is_as_full and any(len(a) == len(b) == 1 and a != b and all(a | b) for a, b in said)

    @cached_property
    def _labels(self) -> dict[str, list[str]]:
        shape, columns = self._shape, self._shape.columns
        others = (*shape.numbered_keys, *columns.dates, *columns.numbers, columns.balance)
        names = [name for name in shape.usual if name not in others][:_MOST_COLUMNS]
        return {
            name: _without_digits(self._rows[name]).to_pylist() for name in names if self._amounts
        }


def labelled(rows: pa.Table, label: Label | None) -> np.ndarray:
    if label is None or label[0] not in rows.column_names:
        return np.zeros(rows.num_rows, bool)
    return flags(pc.equal(_without_digits(rows[label[0]]), label[1]))


def _without_digits(column: pa.ChunkedArray) -> pa.ChunkedArray:
    start = pc.utf8_slice_codeunits(column, 0, _LONGEST_LABEL)
    return pc.fill_null(pc.replace_substring_regex(start, "[0-9]+", ""), "")


def _are_rare(places: Sequence[int], amounts: Sequence[int]) -> bool:
    """Whether most of these amounts seldom recur. Prices recur, and balances do not."""
    times = Counter(map(abs, amounts))
    return 2 * sum(times[abs(amounts[at])] < _FEW for at in places) > len(places)


def _odds(sums: Sequence[int], unit: int) -> int:
    """Return the odds against hitting all these sums by chance, with multiples of the unit."""
    return prod(abs(total) // unit for total in sums)


def _lead_to(balance: int, parts: Sequence[int]) -> bool:
    """Whether the parts look like transactions and an opening balance, closing at `balance`."""
    *moves, opening = parts
    is_like = opening > sum(moves) or min(moves) < 0
    return is_like and min(opening, balance) > 0 and len({*map(abs, parts)}) == len(parts)
