"""Works out what importing a workbook would record, and what is wrong with it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from lakeweir.core.decisions import Decision, Signature
from lakeweir.core.errors import UsageError, suggest
from lakeweir.core.records import digest
from lakeweir.outputs.workbook.cells import gist
from lakeweir.outputs.workbook.columns import ACTIONS
from lakeweir.outputs.workbook.desk import Desk
from lakeweir.outputs.workbook.entries import AGAIN, Entry, Finder
from lakeweir.outputs.workbook.reading import Sheet
from lakeweir.outputs.workbook.row_id import RowId, text_digest
from lakeweir.reconcile.matching import Break, BreakDecision, BreakNotes, Note, match, write_off

_Field = Literal["note", "assignee"]
_FIELDS: tuple[_Field, ...] = ("note", "assignee")
_LONGEST_TEXT = 32_000
"""A cell holds little more."""


@dataclass(frozen=True)
class Decided:
    rows: tuple[int, ...]
    decision: BreakDecision


@dataclass(frozen=True)
class Noted:
    row: int
    note: Note
    replaces: str | None


@dataclass
class Plan:
    """What an import would do. Rows go by their numbers in the sheet."""

    signature: Signature
    decided: list[Decided] = field(default_factory=list)
    noted: list[Noted] = field(default_factory=list)
    repeated: set[int] = field(default_factory=set)
    """The rows with an entry that is recorded already."""
    warnings: dict[int, str] = field(default_factory=dict)
    unused: set[int] = field(default_factory=set)
    """The rows with a reason or a group, and no action."""
    problems: dict[int, list[str]] = field(default_factory=dict)

    @property
    def rows(self) -> set[int]:
        """The rows that have something to record."""
        return {row for each in self.decided for row in each.rows} | {n.row for n in self.noted}

    @property
    def records(self) -> list[Decision]:
        notes = tuple(each.note for each in self.noted)
        noted = [BreakNotes(notes=notes, **dict(self.signature))] if notes else []
        return [*(each.decision for each in self.decided), *noted]


def plan_import(sheet: Sheet, desk: Desk, signature: Signature) -> Plan:
    """Plan an import. Its notes get `signature`, and its decisions their rows' own reasons."""
    planner = _Planner(sheet, desk, Plan(signature))
    groups: dict[str, list[Entry]] = {}
    for entry in planner.entries():
        for name in _FIELDS:
            with planner.about(entry.number):
                planner.note(entry, name)
        with planner.about(entry.number):
            action, label = entry["action"].lower(), gist(entry["group"]).casefold()
            if action and action not in ACTIONS:
                raise UsageError(f"No action {entry['action']!r}; {suggest(action, ACTIONS)}")
            if action == "accept" and label:
                raise UsageError("It has a group, which is for a match, and the action accept.")
            if action == "match" and not label:
                raise UsageError("A match needs a group: the same label on each of its rows.")
            if label:
                groups.setdefault(label, []).append(entry)
            elif action or entry["reason"]:
                planner.decide("accept", [entry])
    for entries in groups.values():
        with planner.about(entries[0].number):
            planner.decide("match", entries)
    return planner.plan


class _Planner:
    def __init__(self, sheet: Sheet, desk: Desk, plan: Plan) -> None:
        self.sheet, self.desk, self.plan, self.finder = sheet, desk, plan, Finder(desk)
        self._file = str(sheet.file.resolve())
        self._first_rows: dict[tuple[object, str], int] = {}
        self._currencies = Counter(item[:-1] for item in desk.breaks)

    @contextmanager
    def about(self, row: int) -> Iterator[None]:
        """Keep an error as a problem of that row, and carry on."""
        try:
            yield
        except UsageError as error:
            if str(error) not in (problems := self.plan.problems.setdefault(row, [])):
                problems.append(str(error))

    def entries(self) -> Iterator[Entry]:
        for number, cells in self.sheet.rows.items():
            if row_id := RowId.parse(cells["row_id"]):
                yield Entry(number, cells, row_id, self.desk.item(row_id))
            elif any(cells.get(name) for name in ("action", "group", "reason", *_FIELDS)):
                self.plan.problems[number] = [
                    "Its row_id is missing or was changed. Only exported rows can be imported."
                ]

    def note(self, entry: Entry, name: _Field) -> None:
        """Plan a change of note or assignee, unless that would undo a newer one."""
        if name not in entry.cells:
            return
        text, exported = entry[name], getattr(entry.row_id, name)
        history = self.desk.notes.get(entry.item, []) if entry.item else []
        since = [each for each in history[entry.row_id.notes :] if each.field == name]
        is_edited = text_digest(text) != exported
        if not (since or is_edited):
            return
        source = digest(self._file, str(entry.row_id), self.plan.signature.decided_by)
        is_own = all(each.source == source for each in since)
        if since and gist(since[-1].text) == gist(text):
            self.plan.repeated.add(entry.number)
        elif is_own:
            self._change(entry, name, source)
        elif any(gist(each.text) == gist(text) for each in since):
            self.plan.warnings[entry.number] = f"Its {name} has been replaced by a newer one."
        elif is_edited:
            now = f"It is now {since[-1].text!r}" if since[-1].text else "It was cleared"
            raise UsageError(f"Its {name} has changed since the export. {now}. {AGAIN}")

    def _change(self, entry: Entry, name: _Field, source: str) -> None:
        found = self._claim(entry, name)
        if len(entry[name]) > _LONGEST_TEXT:
            raise UsageError(f"Its {name} is longer than {_LONGEST_TEXT:,} characters.")
        note = Note(
            check=found.check_name,
            key=found.item_key,
            counterparty=found.counterparty,
            currency=found.currency,
            field=name,
            text=entry[name],
            source=source,
        )
        old = found.user_note if name == "note" else found.assignee
        self.plan.noted.append(Noted(entry.number, note, old))

    def decide(self, action: str, entries: Sequence[Entry]) -> None:
        """Plan one write-off, or the match of one group."""
        rows = tuple(entry.number for entry in entries)
        if not any(entry["action"] for entry in entries):
            self.plan.unused.update(rows)
            self.plan.warnings |= dict.fromkeys(rows, "It has no action, so nothing is decided.")
            return
        if earlier := self._earlier(action, entries):
            if any(each.id not in self.desk.undone for each in earlier):
                self.plan.repeated.update(rows)
            else:
                undone = "Its decision was undone, and stays so. A new export can decide it again."
                self.plan.warnings |= dict.fromkeys(rows, undone)
            return
        breaks = []
        for entry in entries:
            with self.about(entry.number):
                breaks.append(self._undecided(entry, action))
        if not (reason := "; ".join(dict.fromkeys(filter(None, (e["reason"] for e in entries))))):
            raise UsageError("It needs a reason, for whoever reads the books later.")
        if len(breaks) == len(entries):
            signature = self.plan.signature.changed(reason=reason)
            self.plan.decided.append(Decided(rows, self._decision(entries, breaks, signature)))
            if action == "accept" and not breaks[0].is_due:
                self.plan.warnings[rows[0]] = "It is not due yet, and will never show as overdue."

    def _earlier(self, action: str, entries: Sequence[Entry]) -> list[BreakDecision]:
        """Return this same decision, if it was recorded since the export or is not yet applied."""
        if not (first := entries[0].item):
            return []
        history = self.desk.decisions.get(first, [])
        found = history[entries[0].row_id.decisions :]
        if (item := self.desk.breaks.get(first)) and item.decided:
            found += [each for each in history if each.id not in self.desk.undone][-1:]
        items = {entry.item for entry in entries}
        return [d for d in found if d.action == action and self.desk.items_of(d) == items]

    def _undecided(self, entry: Entry, action: str) -> Break:
        found = self._claim(entry, "action")
        if found.decided:
            raise UsageError(
                f"{found.item_key!r} is already {found.decided}. "
                "To change that, first use `weir decision undo`."
            )
        if found.check_name not in self.desk.checks:
            raise UsageError(f"The rules no longer declare {found.check_name}.")
        if action == "match" and self._currencies[self.desk.names.of(found)[:-1]] > 1:
            raise UsageError(f"{found.item_key!r} is open in several currencies, so has no match.")
        return found

    def _claim(self, entry: Entry, column: str) -> Break:
        """Return a row's break, unless another row has filled in this column for it."""
        found = self.finder.open_break(entry)
        first = self._first_rows.setdefault((entry.item, column), entry.number)
        if first != entry.number:
            raise UsageError(f"Row {first} is the same break. Fill in only one of them.")
        return found

    def _decision(
        self, entries: Sequence[Entry], breaks: Sequence[Break], signature: Signature
    ) -> BreakDecision:
        check = self.desk.checks[breaks[0].check_name]
        if not (label := entries[0]["group"]):
            return write_off(breaks[0], check, signature)
        try:
            if len(checks := {each.check_name for each in breaks}) > 1:
                raise UsageError(f"These are in different checks: {', '.join(sorted(checks))}.")
            return match(breaks, check, signature)
        except UsageError as error:
            rows = ", ".join(str(entry.number) for entry in entries)
            where = f"rows {rows}" if entries[1:] else "only this row"
            raise UsageError(f"Group {label!r} has {where}. {error}") from error
