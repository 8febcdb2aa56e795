"""Keys that come again in another case or with other punctuation, and so would count twice."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds.profile import Keys
from lakeweir.ingest.ledger.hold import Hold

_NO_CHANCE = 3
"""Fewer random keys of mixed case may all be in one case."""

Column = Sequence[tuple[str, Keys]]


def respelled_keys(column: Column) -> Iterator[tuple[str, Hold]]:
    """The rarer spelling is the odd one. Of two as rare, it is the one with more punctuation."""
    spellings = defaultdict(list)
    for delivery, keys in column:
        spellings[keys.case, keys.punctuation].append((delivery, keys))
    usual: list[tuple[str, Keys]] = []
    for alike in sorted(spellings.values(), key=lambda s: (-len(s), len(s[0][1].punctuation))):
        for delivery, keys, overlapping in _with_overlapping(alike, usual) if usual else ():
            if met := next((each for each in overlapping if _may_be_the_same(keys, each[1])), None):
                yield delivery, _hold(keys, *met)
        usual += alike


def _with_overlapping(
    column: Column, others: Column
) -> Iterator[tuple[str, Keys, Iterator[tuple[str, Keys]]]]:
    """Each with the others whose ranges meet its own, since thousands may be on either side."""
    ends = {end for _, keys in (*column, *others) for end in (keys.least, keys.greatest)}
    ranks = {end: at for at, end in enumerate(sorted(ends, key=Keys.rank))}
    lows = np.array([ranks[keys.least] for _, keys in others])
    highs = np.array([ranks[keys.greatest] for _, keys in others])
    for delivery, keys in column:
        meets = (lows <= ranks[keys.greatest]) & (highs >= ranks[keys.least])
        yield delivery, keys, (others[int(at)] for at in np.flatnonzero(meets))


def _may_be_the_same(one: Keys, other: Keys) -> bool:
    """Of two whose ranges overlap: they share an end, or are of one series."""
    is_chance = "mixed" in (one.case, other.case) and min(one.count, other.count) < _NO_CHANCE
    if is_chance and one.punctuation == other.punctuation:
        return False
    if {one.least, one.greatest} & {other.least, other.greatest}:
        return True
    return _series(one) == _series(other)


def _series(keys: Keys) -> str | None:
    """The letters that they all start with. None for keys of nothing but digits."""
    first, last = (re.sub("[0-9].*", "", key) for key in (keys.least, keys.greatest))
    return (first if first == last else "") if keys.case else None


def _hold(keys: Keys, other: str, usual: Keys) -> Hold:
    detail = (
        f"is {_said(keys)}, and in {usual.file} of {other} it is {_said(usual)}, "
        "so a row that both have would count twice"
    )
    remedy = (
        "Have the ids exported as in the other files. Or make the key a column that is computed "
        f"from {keys.column}, with upper and replace, and give the entity a `version`."
    )
    return keys.hold(Cause.DAMAGED_IDS, detail, remedy, other)


def _said(keys: Keys) -> str:
    case = f"in {keys.case} case" if keys.case else "in digits"
    return f"{case} with {keys.punctuation!r}" if keys.punctuation else case
