"""Find ids formatted unlike those in other files, like 7 for 007, which would not match up."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.holds.profile import Column, Dashed, Findings, Ids, Keys, Stretch
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.rules.entities import Entity

_OUTNUMBERED = 3

_NO_CHANCE = 3
"""The fewest keys that show a change of case. Fewer may all be in one case by chance."""


def unlike_ids(entity: Entity, column: Column[Ids]) -> Findings:
    """Hold ids that have lost their leading zeros, or gained a `.0`."""
    name = column[0][1].column
    if entity.may_overlap:  # Any text is part of a line, and one odd reference proves nothing.
        column = [(delivery, ids) for delivery, ids in column if ids.count > 1]
    remedy = f"{remedies.ORIGINAL_IDS} If they are numbers, give {name} the type integer."
    padded = [(d, ids) for d, ids in column if ids.padded and ids.shortest == ids.longest]
    width = min((ids.longest for _, ids in padded), default=0)
    bare = [(d, ids) for d, ids in column if not ids.padded and ids.shortest < width]
    ways = (f"is filled with zeros to {width} digits", "has no leading zeros")
    yield from _odd_ones(padded, bare, ways, remedy)
    whole = [(delivery, ids) for delivery, ids in column if not ids.pointed]
    pointed = [(delivery, ids) for delivery, ids in column if ids.pointed == ids.count]
    yield from _odd_ones(whole, pointed, ("is all digits", "ends in .0"), remedy)


def turned_into_dates(column: Column[Dashed]) -> Findings:
    sound = [(delivery, ids) for delivery, ids in column if not ids.are_dates]
    dates = [(delivery, ids) for delivery, ids in column if ids.are_dates]
    ways = ("has two numbers, as in 3-1", "has dates")
    yield from _odd_ones(sound, dates, ways, remedies.ORIGINAL_IDS)


def _odd_ones(
    sound: Column[Stretch], damaged: Column[Stretch], ways: tuple[str, str], remedy: str
) -> Findings:
    """Hold the files with damaged ids, or the sound files if the damaged form is the norm."""
    if not sound or not damaged:
        return
    usual, odd, (theirs, own) = sound, damaged, ways
    if len(damaged) > _OUTNUMBERED * len(sound):
        usual, odd, (own, theirs) = damaged, sound, ways
    other, example = usual[0]
    for delivery, ids in odd:
        detail = f"{own}, and in {example.file} of {other} it {theirs}"
        yield delivery, ids.hold(Cause.DAMAGED_IDS, detail, remedy, other)


def restyled_keys(column: Column[Keys]) -> Findings:
    """Hold files whose keys differ from the usual case or punctuation, like `ab-1` for `AB1`."""
    styles = defaultdict(list)
    for delivery, keys in column:
        styles[keys.case, keys.punctuation].append((delivery, keys))
    usual: list[tuple[str, Keys]] = []
    for alike in sorted(styles.values(), key=lambda s: (-len(s), len(s[0][1].punctuation))):
        for delivery, keys, overlapping in _with_overlapping(alike, usual) if usual else ():
            if met := next((each for each in overlapping if _may_be_the_same(keys, each[1])), None):
                yield delivery, _hold(keys, *met)
        usual += alike


def _with_overlapping(
    column: Column[Keys], others: Column[Keys]
) -> Iterator[tuple[str, Keys, Iterator[tuple[str, Keys]]]]:
    """Yield each sample of keys with those of `others` whose key ranges overlap its own."""
    ends = {end for _, keys in (*column, *others) for end in (keys.least, keys.greatest)}
    ranks = {end: at for at, end in enumerate(sorted(ends, key=Keys.rank))}
    lows = np.array([ranks[keys.least] for _, keys in others])
    highs = np.array([ranks[keys.greatest] for _, keys in others])
    for delivery, keys in column:
        meets = (lows <= ranks[keys.greatest]) & (highs >= ranks[keys.least])
        yield delivery, keys, (others[int(at)] for at in np.flatnonzero(meets))


def _may_be_the_same(one: Keys, other: Keys) -> bool:
    """Whether two overlapping ranges of keys share an end, or belong to one series."""
    is_chance = "mixed" in (one.case, other.case) and min(one.count, other.count) < _NO_CHANCE
    if is_chance and one.punctuation == other.punctuation:
        return False
    if {one.least, one.greatest} & {other.least, other.greatest}:
        return True
    return _series(one) == _series(other)


def _series(keys: Keys) -> str | None:
    """Return the letters that all the keys start with, or None if they are all digits."""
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
