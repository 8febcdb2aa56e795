"""The words that `where` and `deleted_when` go by, when a sender spells them otherwise."""

from collections import defaultdict
from collections.abc import Iterator

import pyarrow.compute as pc

from lakeweir.intake.binding import condition_columns
from lakeweir.intake.causes import Cause
from lakeweir.intake.conditions import Outcome, outcome, words_of
from lakeweir.intake.evidence.witness import Page, Seen, Witness, together
from lakeweir.intake.holds import Hold
from lakeweir.intake.profile import States
from lakeweir.project.rules import Entity

_MOST_STATES = 50
"""A column with more holds no states."""


class Wording(Witness):
    def __init__(self, entity: Entity, source: str) -> None:
        super().__init__(entity, source)
        self._states: dict[str, dict[str, Seen]] = {
            name: defaultdict(Seen)
            for name in condition_columns(entity)
            if entity.columns[name].type == "text"
        }

    def add(self, page: Page) -> None:
        for name, states in [*self._states.items()]:
            cells = page.declared(name)
            if len(states) + len(pc.unique(cells.text)) > 2 * _MOST_STATES:
                del self._states[name]
                continue
            for seen in cells.distinct():
                states[seen.text] = together([states[seen.text], seen])

    def holds(self) -> Iterator[Hold]:
        for rule in ("where", "deleted_when"):
            if condition := getattr(self.entity, rule):
                yield from self._misspelled(rule, condition)

    def habits(self) -> Iterator[States]:
        where = self.entity.where
        for name, states in self._states.items() if where else ():
            left_out = tuple(
                text
                for text in states
                if outcome(self.entity, where or "", {name: text}) is Outcome.FALSE
            )
            if seen := together(states.values()):
                yield States(
                    file=self.source,
                    column=name,
                    row=seen.row,
                    count=seen.times,
                    excluded=left_out,
                    has_others=len(left_out) < len(states),
                )

    def _misspelled(self, rule: str, condition: str) -> Iterator[Hold]:
        """Unless the rule makes the same of both spellings."""
        named = words_of(self.entity, condition)
        words = {_bare(word): word for word in named if _bare(word)}
        for name, states in self._states.items():
            for text, seen in states.items():
                word = text if text in named else words.get(_bare(text), text)
                if len({outcome(self.entity, condition, {name: t}) for t in (text, word)}) > 1:
                    detail = f"{name} is {seen.said}, which `{rule}` does not take for {word!r}"
                    remedy = f"Name each spelling in `{rule}`, or compare lower({name}) there."
                    yield self.hold(Cause.SCHEMA_DRIFT, seen.row, detail, remedy)


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
