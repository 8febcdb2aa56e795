"""The words that conditions and computed money go by, when a sender spells them otherwise."""

from collections import defaultdict
from collections.abc import Iterator

import pyarrow.compute as pc

from lakeweir.intake.binding import bound_columns, computed_from, condition_columns
from lakeweir.intake.causes import Cause
from lakeweir.intake.conditions import Comparisons, Outcome, drops_rows_without, outcome
from lakeweir.intake.evidence.witness import Page, Seen, Witness, together
from lakeweir.intake.holds import Hold
from lakeweir.intake.profile import States
from lakeweir.project.rules import Entity

_MOST_WATCHED, _MOST_KEPT = 100, 10
"""Different values. A column with more holds no states."""


class Wording(Witness):
    def __init__(self, entity: Entity, source: str) -> None:
        super().__init__(entity, source)
        read = (*condition_columns(entity), *computed_from(entity))
        texts = [name for name in read if entity.columns[name].type == "text"]
        self._states: dict[str, dict[str, Seen]] = {name: defaultdict(Seen) for name in texts}
        self._empty = {name: Seen() for name in texts if self._loses_empty_ones(name)}
        self._rows = 0

    def add(self, page: Page) -> None:
        self._rows += page.rows.num_rows
        for name in self._empty:
            cells = page.declared(name)
            if cells.text.null_count and bound_columns(self.entity, name, page.rows.column_names):
                row = cells.rows.filter(cells.text.is_null())[0].as_py()
                empty = Seen("", row, cells.text.null_count)
                self._empty[name] = together([self._empty[name], empty])
        for name, states in [*self._states.items()]:
            cells = page.declared(name)
            if len(states) + len(pc.unique(cells.text)) > _MOST_WATCHED:
                del self._states[name]
                continue
            for seen in cells.distinct():
                states[seen.text] = together([states[seen.text], seen])

    def holds(self) -> Iterator[Hold]:
        for name, states in self._states.items():
            yield from self._misspelled(name, states)
        for name, empty in self._empty.items():
            if empty.times > max(1, self._rows / 100):
                detail = f"{name} is empty in {empty.times:,} rows, which `where` then leaves out"
                remedy = (
                    f"If such rows count, write coalesce({name}, '') in `where`. "
                    f"If not, add `and {name} is not null`."
                )
                yield self.hold(Cause.SCHEMA_DRIFT, empty.row, detail, remedy)

    def habits(self) -> Iterator[States]:
        for name, states in self._states.items():
            if (seen := together(states.values())) and len(states) <= _MOST_KEPT:
                yield States(
                    file=self.source,
                    column=name,
                    row=seen.row,
                    count=seen.times,
                    values=tuple(states),
                    are_excluded=all(self._where(name, text) is Outcome.FALSE for text in states),
                )

    def _where(self, name: str, text: str | None) -> Outcome:
        return outcome(self.entity, self.entity.where or "true", {name: text})

    def _loses_empty_ones(self, name: str) -> bool:
        """`state <> 'void'` takes any other word, but no empty state. Deletes have none."""
        if self.entity.deleted_when or not drops_rows_without(self.entity, name):
            return False
        return self._where(name, "any other word") is not Outcome.FALSE

    def _misspelled(self, name: str, states: dict[str, Seen]) -> Iterator[Hold]:
        compared = Comparisons(self.entity, name)
        words = {_bare(word): word for word in compared.words if _bare(word)}
        for text, seen in states.items():
            word = text if text in compared.words else words.get(_bare(text), text)
            if compared.tell_apart(text, word):
                detail = f"{name} is {seen.said}, which the rules do not take for {word!r}"
                remedy = f"Name each spelling in the rule, or compare lower({name}) there."
                yield self.hold(Cause.SCHEMA_DRIFT, seen.row, detail, remedy)


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
