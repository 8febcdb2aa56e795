"""A file of which `where` takes no row, because of a word that no other file has."""

from collections.abc import Iterator, Sequence

from lakeweir.intake.causes import Cause
from lakeweir.intake.conditions import words_of
from lakeweir.intake.holds import Hold
from lakeweir.intake.profile import States
from lakeweir.project.rules import Entity

_MANY_ROWS = 10
"""A few may well be the first that were ever cancelled."""


def reworded_states(
    entity: Entity, column: Sequence[tuple[str, States]]
) -> Iterator[tuple[str, Hold]]:
    taken = [(delivery, states) for delivery, states in column if states.has_others]
    known = {text.lower() for _, states in taken for text in states.excluded}
    known.update(map(str.lower, words_of(entity, entity.where) if entity.where else ()))
    for delivery, states in column if taken else ():
        new = [text for text in states.excluded if text.lower() not in known]
        if new and not states.has_others and states.count >= _MANY_ROWS:
            detail = f"has the new value {new[0]!r}, and `where` takes none of the rows"
            remedy = "Name the new value in `where`, among those that count or those that do not."
            yield delivery, states.hold(Cause.SCHEMA_DRIFT, detail, remedy, taken[0][0])
