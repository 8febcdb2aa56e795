"""A file with new words in a column that the rules compare with words."""

from collections.abc import Iterator, Sequence

from lakeweir.intake.causes import Cause
from lakeweir.intake.conditions import Comparisons
from lakeweir.intake.holds import Hold
from lakeweir.intake.profile import States
from lakeweir.project.rules import Entity

_MANY_ROWS = 10
"""A few may well be the first that were ever cancelled."""
_CODE = 2
"""Letters, as in DR."""


def reworded_states(
    entity: Entity, column: Sequence[tuple[str, States]]
) -> Iterator[tuple[str, Hold]]:
    named = set(map(str.lower, Comparisons(entity, column[0][1].column).words))
    usual = [(d, states) for d, states in column if named & _words(states)]
    known = named.union(*(_words(states) for _, states in usual))
    for delivery, states in column if usual else ():
        new = _words(states) - known
        is_all_new = new == _words(states) and len(new) > 1
        is_reworded = states.count >= _MANY_ROWS and (is_all_new or states.are_excluded)
        if new and (is_reworded or any(_abbreviates(a, b) for a in new for b in named)):
            text = next(text for text in states.values if text.lower() in new)
            detail = f"has new values such as {text!r}, and none of those that the rules name"
            remedy = "Name the new values in the rule that reads this column."
            yield delivery, states.hold(Cause.SCHEMA_DRIFT, detail, remedy, usual[0][0])


def _words(states: States) -> set[str]:
    return set(map(str.lower, states.values))


def _abbreviates(one: str, other: str) -> bool:
    """Either way round, as D does DELETE and DR does Debit."""
    short, long = sorted((one, other), key=len)
    return short.isalpha() and len(short) <= _CODE < len(long) - 1 and short[0] == long[0]
