"""Rows that look like records, and add up the others too well for chance. No word is read."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from math import gcd, prod

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.ingest.readers.summaries.runs import rough_amounts
from lakeweir.ingest.readers.table.columns import flags
from lakeweir.ingest.readers.table.form import Form

_ODDS = 1000
_FEW, _VARIED = 3, 8
_MOST_COLUMNS, _LONGEST_LABEL = 10, 100

Label = tuple[str, str]
"""A column, and its text without digits."""
Group = Sequence[int]
"""The places of a sum, and then of what it adds up."""


class Coincidences:
    """Among the rows at one end of a table."""

    def __init__(self, rows: pa.Table, form: Form) -> None:
        self._rows, self._form = rows, form
        signed = (
            signed_amounts(rows, form).tolist() if form.columns.amounts and len(rows) > _FEW else []
        )
        self._amounts: dict[int, int] = {
            at: units for at, a in enumerate(signed) if (units := round(a * 10_000))
        }

    def balance_label(self) -> Label | None:
        """That of rows which each are the one before plus the rows between, as daily balances."""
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
        """The places of rows that each add up a group, where group follows group from this end."""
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
        """The place of the first of several rows without a date that split the row above."""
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
        """Round or repeated amounts often add up. A key of its own speaks for a row."""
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
        if self._form.numbered_keys:
            return False
        return is_exact or (len(groups) == 1 and _lead_to(sums[0], parts))

    def _are_moves(self, groups: Sequence[Group]) -> bool:
        """The sums are the other side of a journal, or the running balance moves with them."""
        sums, parts = [g[0] for g in groups], [at for group in groups for at in group[1:]]
        if name := self._form.columns.balance:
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
        form, columns = self._form, self._form.columns
        others = (*form.numbered_keys, *columns.dates, *columns.numbers, columns.balance)
        names = [name for name in form.usual if name not in others][:_MOST_COLUMNS]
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


def signed_amounts(rows: pa.Table, form: Form) -> np.ndarray:
    """Money out against money in, so that a payment which sweeps the takings is not their sum."""
    first, *others = (rough_amounts(rows[name], form.mark) for name in form.columns.amounts)
    # A fee stands beside an amount, and money out in its place.
    beside = first[others[0] != 0] if len(others) == 1 else first[:0]
    is_either = len(beside) > 0 and 2 * np.count_nonzero(beside) <= len(beside)
    amounts: np.ndarray = abs(first) - abs(others[0]) if is_either else sum(others, first)
    if name := form.columns.direction:
        ways = rows[name].to_pylist()
        inward = next(filter(None, ways), None)
        amounts = amounts * [1 if way in (inward, None) else -1 for way in ways]
    return amounts


def _are_rare(places: Sequence[int], amounts: Sequence[int]) -> bool:
    """Prices come again and again, and balances seldom."""
    times = Counter(map(abs, amounts))
    return 2 * sum(times[abs(amounts[at])] < _FEW for at in places) > len(places)


def _odds(sums: Sequence[int], unit: int) -> int:
    """Against hitting each of these sums by chance, with amounts that are multiples of the unit."""
    return prod(abs(total) // unit for total in sums)


def _lead_to(balance: int, parts: Sequence[int]) -> bool:
    """As from an opening balance, in credit, which outweighs the moves or is drawn on."""
    *moves, opening = parts
    is_like = opening > sum(moves) or min(moves) < 0
    return is_like and min(opening, balance) > 0 and len({*map(abs, parts)}) == len(parts)
