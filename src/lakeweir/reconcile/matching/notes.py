"""People's notes on breaks, and who each is assigned to. They change no figure."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from lakeweir.core.decisions import Decision
from lakeweir.core.ports import Store
from lakeweir.core.records import Value
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.reconcile.matching.breaks import Break

Item = tuple[str, str, str, str | None]
"""What tells a break from all others, in any run: its check, key, counterparty and currency."""


class Note(Value):
    """A new text for a break's note or assignee. An empty text clears it."""

    check: str
    key: str
    counterparty: str | None
    currency: str | None
    field: Literal["note", "assignee"]
    text: str
    source: str = ""
    """A digest of the workbook's row that it came from."""


class BreakNotes(Decision):
    folder = "break-notes"

    notes: tuple[Note, ...]


class ItemNames:
    """Names items by their checks' current names, so that a renamed check keeps its history."""

    def __init__(self, checks: Mapping[str, BusinessCheck]) -> None:
        self._current = {old: name for name, check in checks.items() for old in check.renamed_from}
        self._by_party = {name for name, check in checks.items() if check.compares_counterparties}

    def item(self, check: str, key: str, counterparty: str | None, currency: str | None) -> Item:
        check = self._current.get(check, check)
        return check, key, (counterparty or "") if check in self._by_party else "", currency

    def of(self, each: Break) -> Item:
        return self.item(each.check_name, each.item_key, each.counterparty, each.currency)

    def notes(self, records: Iterable[BreakNotes]) -> dict[Item, list[Note]]:
        """Return each item's notes, the oldest first."""
        found: dict[Item, list[Note]] = {}
        for note in (note for record in records for note in record.notes):
            item = self.item(note.check, note.key, note.counterparty, note.currency)
            found.setdefault(item, []).append(note)
        return found


def with_notes(
    breaks: Sequence[Break], lake: Store, checks: Mapping[str, BusinessCheck]
) -> list[Break]:
    """Return the breaks, each with its latest note and assignee."""
    names = ItemNames(checks)
    notes = names.notes(BreakNotes.read_all(lake))

    def noted(each: Break) -> Break:
        if not (
            latest := {note.field: note.text or None for note in notes.get(names.of(each), ())}
        ):
            return each
        return replace(each, user_note=latest.get("note"), assignee=latest.get("assignee"))

    return [*map(noted, breaks)]
