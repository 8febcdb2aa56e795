"""Detect a status that the rules would not recognise as written, such as `Voided` for `void`."""

import re
from collections import defaultdict
from collections.abc import Iterator

import pyarrow.compute as pc

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import computed_from, condition_columns
from lakeweir.ingest.holds.conditions import Comparisons, Outcome, outcome
from lakeweir.ingest.holds.content.detector import Detector, Page, Seen, together
from lakeweir.ingest.holds.profile import States
from lakeweir.ingest.ledger.hold import Hold

_MOST_WATCHED, _MOST_KEPT = 100, 30
"""The most distinct values that a status column may have to be checked, and to be profiled."""
_ENDING = re.compile("(?<=[a-z]{4})(?:(?<=l)led|ed|e)$")
"""Word endings to ignore, so that `void` matches `voided` and `canceled` matches `cancelled`."""


class Wording(Detector):
    def start(self) -> None:
        read = (*condition_columns(self.entity), *computed_from(self.entity))
        texts = [name for name in read if self.entity.columns[name].type == "text"]
        self._states: dict[str, dict[str, Seen]] = {name: defaultdict(Seen) for name in texts}

    def add(self, page: Page) -> None:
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

    def profile(self) -> Iterator[States]:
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

    def _where(self, name: str, text: str) -> Outcome:
        return outcome(self.entity, self.entity.where or "true", {name: text})

    def _misspelled(self, name: str, states: dict[str, Seen]) -> Iterator[Hold]:
        compared = Comparisons(self.entity, name)
        words = {_bare(word): word for word in compared.words if _bare(word)}
        for text, seen in states.items():
            word = text if compared.names(text) else words.get(_bare(text), text)
            if compared.tell_apart(text, word):
                detail = f"{name} is {seen.said}, which the rules do not take for {word!r}"
                remedy = f"Name each spelling in the rule, or compare lower({name}) there."
                yield self.hold(Cause.SCHEMA_DRIFT, seen.row, detail, remedy)


def _bare(text: str) -> str:
    return _ENDING.sub("", "".join(filter(str.isalnum, text)).casefold())
