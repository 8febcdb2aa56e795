"""Ids that lost their leading zeros, gained a `.0` or became dates, and so miss their rows."""

from collections.abc import Iterator, Sequence

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.holds.profile import Dashed, Ids, Stretch
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.rules.entities import Entity

_OUTNUMBERED = 3

Column = Sequence[tuple[str, Ids]]
Stretches = Sequence[tuple[str, Stretch]]


def unlike_ids(entity: Entity, column: Column) -> Iterator[tuple[str, Hold]]:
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


def turned_into_dates(column: Sequence[tuple[str, Dashed]]) -> Iterator[tuple[str, Hold]]:
    sound = [(delivery, ids) for delivery, ids in column if not ids.are_dates]
    dates = [(delivery, ids) for delivery, ids in column if ids.are_dates]
    ways = ("has two numbers, as in 3-1", "has dates")
    yield from _odd_ones(sound, dates, ways, remedies.ORIGINAL_IDS)


def _odd_ones(
    sound: Stretches, damaged: Stretches, ways: tuple[str, str], remedy: str
) -> Iterator[tuple[str, Hold]]:
    """The damaged ones, unless they are so many that they are how this sender writes ids."""
    if not sound or not damaged:
        return
    usual, odd, (theirs, own) = sound, damaged, ways
    if len(damaged) > _OUTNUMBERED * len(sound):
        usual, odd, (own, theirs) = damaged, sound, ways
    other, example = usual[0]
    for delivery, ids in odd:
        detail = f"{own}, and in {example.file} of {other} it {theirs}"
        yield delivery, ids.hold(Cause.DAMAGED_IDS, detail, remedy, other)
