"""Find files with new words in a column that the rules compare with words, such as a status."""

import re

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds.conditions import Comparisons, deletes
from lakeweir.ingest.holds.profile import Column, Findings, States
from lakeweir.project.rules.entities import Entity

_MANY_ROWS = 10
"""The fewest rows in which new status values are suspect. Fewer may be the first cancellations."""
_CODE, _CLIPPED = 2, 3
"""The most letters in a code such as DR, and in a clipped word such as del."""
_UNFINISHED = re.compile(
    "(?<![a-z])(pend|open|activ|await|waiting|draft|queued|scheduled|processing|in.progress"
    "|on.hold|overdue|fail|declin|reject|refus|cancel|void|expir|un(paid|settled|confirmed)"
    "|not[ _-]|offen|ausstehend|storn|abgelehnt|fehlgeschlagen|en.attente|annul|rechaz|in.attesa)"
)
"""Words for unfinished business. A day of only `pending` rows does not show a renamed state."""
_REMEDY = (
    "If it means what a word in the rules means, name it beside that word. "
    "If not, list the column's values under `allowed`."
)


def reworded_states(entity: Entity, column: Column[States]) -> Findings:
    compared = Comparisons(entity, column[0][1].column)
    yield from _in_another_form(entity, compared, column)
    yield from _in_other_words(compared, column)


def _in_another_form(entity: Entity, compared: Comparisons, column: Column[States]) -> Findings:
    """Hold a status that is a longer or shorter form of one in the rules, like DELETE for D."""
    name = column[0][1].column
    files = {frozenset(_words(states)) for _, states in column}
    meant = {
        text: word
        for text in {text for _, states in column for text in states.values}
        for word in compared.words
        if _abbreviates(text.lower(), word.lower())
        and not compared.names(text)
        and compared.tell_apart(text, word)
        and (
            deletes(entity, name, word) or not any({text.lower(), word.lower()} <= f for f in files)
        )
    }
    for delivery, states in column:
        if text := next((text for text in states.values if text in meant), None):
            detail = f"has {text!r}, which the rules do not take for {meant[text]!r}"
            yield delivery, states.hold(Cause.SCHEMA_DRIFT, detail, _REMEDY, None)


def _in_other_words(compared: Comparisons, column: Column[States]) -> Findings:
    """Hold files whose new status values seem to have replaced those that the rules name."""
    named = {word.lower() for word in compared.words if word}
    usual = [(d, states) for d, states in column if named & _words(states)]
    known = named.union(*(_words(states) for _, states in usual))
    coded = [d for d, s in column if _words(s) - named and all(map(_is_code, _words(s) | named))]
    wants_finished = not any(map(_UNFINISHED.search, named))
    for delivery, states in column if named else ():
        new = [
            text
            for text in states.values
            if not (text.lower() in known or compared.names(text))
            and not (wants_finished and states.are_excluded and _UNFINISHED.search(text.lower()))
        ]
        is_all_new = len(new) == len(states.values) > 1
        if new and usual and states.count >= _MANY_ROWS and (is_all_new or states.are_excluded):
            detail = f"has new values such as {new[0]!r}, and none of those that the rules name"
            yield delivery, states.hold(Cause.SCHEMA_DRIFT, detail, _REMEDY, usual[0][0])
        elif coded and (word := next((text for text in new if len(text) > _CLIPPED), None)):
            detail = f"has {word!r}, where the rules and {coded[0]} have only short codes"
            yield delivery, states.hold(Cause.SCHEMA_DRIFT, detail, _REMEDY, coded[0])


def _words(states: States) -> set[str]:
    return set(map(str.lower, states.values))


def _is_code(text: str) -> bool:
    return len(text) <= _CODE


def _abbreviates(one: str, other: str) -> bool:
    """Whether one word abbreviates the other, like `d` for `del` or `dr` for `debit`."""
    short, long = sorted((one, other), key=len)
    if not short.isalpha() or len(short) > _CLIPPED or len(long) < len(short) + 2:
        return False
    return short[0] == long[0] if _is_code(short) else long.isalpha() and long.startswith(short)
