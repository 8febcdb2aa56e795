"""Hold files whose lines would count twice. Lines have no key, so whole files are compared."""

from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Row
from lakeweir.core.records import digest
from lakeweir.ingest.ledger import Accepted, Amount, Copy, Hold, SourceFile, Stake
from lakeweir.pipeline.holds.neighbours import Neighbours
from lakeweir.pipeline.holds.pairs import pairs_with, sharing_days
from lakeweir.pipeline.holds.statements import disagreements
from lakeweir.pipeline.holds.typed import (
    Answers,
    Clash,
    Overlap,
    Place,
    Summary,
    TypedRows,
    content_of,
)
from lakeweir.project.rules.entities import Entity

_IF_DATED = "If files share lines that must count once, set `files_overlap: true`."
_IF_UNDATED = "The rows have no date, so only you can tell a new period from a file sent twice."
_IF_REWORDED = (
    "If a later export rewords a column, take it out of the rules, and leave out pending lines "
    "with `where`. If these are two accounts, declare the column that says which."
)
_IF_APART = "If files never share a line, set `files_overlap: false`."


class _File(NamedTuple):
    accepted: Accepted
    source: SourceFile
    content: str
    summary: Summary

    @property
    def place(self) -> Place:
        return self.accepted, self.source

    @property
    def events(self) -> str:
        """An id that exact duplicates share. Undated and one-line files must match by name too."""
        if self.summary.undated:
            return f"{self.content} {self}"
        name = PurePosixPath(self.source.name).name
        return f"{self.content} {name}" if self.summary.rows == 1 else self.content

    def hold(self, cause: Cause, other: "_File", row: int | None, detail: str, remedy: str) -> Hold:
        file, against = self.source.name, other.accepted.delivery
        return Hold(cause=cause, file=file, row=row, against=against, detail=detail, remedy=remedy)

    def __str__(self) -> str:
        return f"{self.source.name} of the delivery {self.accepted.delivery}"


def hold_repeats(neighbours: Neighbours) -> None:
    """Hold each delivery that repeats the lines of an earlier one, going in date order."""
    rows, deliveries = neighbours.rows, neighbours.counted()
    overlap = rows.entity.files_overlap
    neighbours.copies = []
    if sum(len(a.reading.sources) for a in deliveries) < 2 or (overlap and not rows.time):
        return
    rows.measure(deliveries)
    grouped = [files for accepted in deliveries if (files := list(_files(accepted, rows)))]
    comparison = _Comparison(neighbours, [file for files in grouped for file in files])
    counted: dict[str, _File] = {}
    for files in sorted(grouped, key=_order):
        seen, copies = ChainMap[str, _File]({}, counted), []
        for file in files:
            if twin := seen.get(file.content):
                copies += [] if overlap else comparison.same_bytes(file, twin)
            else:
                comparison.hold_against(file, seen)
                seen[file.content] = file
        if files[0].accepted.delivery not in neighbours.held:
            counted |= seen.maps[0]
            neighbours.copies += copies


class _Comparison:
    def __init__(self, neighbours: Neighbours, files: Sequence[_File]) -> None:
        self._neighbours, self._files, rows = neighbours, files, neighbours.rows
        self._overlap = neighbours.entity.files_overlap
        _compare(rows, {file.content: file.place for file in files})
        self._clashes: dict[str, dict[str, Clash]] = defaultdict(dict)
        for clash in rows.measured.clashes:
            one, other = clash.rows
            self._clashes[one][other] = self._clashes[other][one] = clash
        self._overlaps: dict[str, list[Overlap]] = defaultdict(list)
        for overlap in rows.measured.overlaps:
            for content in overlap:
                self._overlaps[content].append(overlap)

    def hold_against(self, file: _File, counted: Mapping[str, _File]) -> None:
        shared = sorted(self._overlaps[file.content], key=lambda each: -each[file.content])
        first_rows = {other: each[file.content] for each in shared for other in each}
        for other in sorted(filter(counted.__contains__, first_rows)):
            self._hold(file, self._undecided(file, counted[other], first_rows[other]))
        for other, clash in self._clashes[file.content].items():
            if other in counted:
                say = _repeated if self._overlap is False else _reworded
                hold = say(file, counted[other], clash.lines, clash.rows[file.content])
                if self._overlap is None:
                    hold = hold.changed(remedy=f"{hold.remedy} {_IF_APART}")
                self._hold(file, hold)

    def same_bytes(self, file: _File, twin: _File) -> list[Copy]:
        accepted, hold = file.accepted, _repeated(file, twin, file.summary.rows)
        if file.events != twin.events or accepted.predates_holds:
            self._hold(file, self._undecided(file, twin) if self._overlap is None else hold)
        elif not self._neighbours.is_released(accepted, hold):
            entity, name = self._neighbours.name, file.source.name
            return [Copy(entity=entity, delivery=accepted.delivery, file=name, hold=hold)]
        return []

    def _hold(self, file: _File, hold: Hold) -> None:
        # Whoever released it while the rule was unset has said that its lines are no repeats.
        asked = hold.changed(cause=Cause.OVERLAP_UNDECIDED)
        if self._overlap or not self._neighbours.is_released(file.accepted, asked):
            self._neighbours.hold(file.accepted, hold)

    def _undecided(self, ours: _File, theirs: _File, row: int | None = None) -> Hold:
        which = f"lines, such as row {row}," if row else "every line"
        detail = f"{ours.source.name} has {which} in common with {theirs}"
        return ours.hold(Cause.OVERLAP_UNDECIDED, theirs, row, detail, self._remedy)

    @cached_property
    def _remedy(self) -> str:
        return _both_answers(self._neighbours.rows, {f.events: f.place for f in self._files})


def _files(accepted: Accepted, rows: TypedRows) -> Iterator[_File]:
    for source in accepted.reading.sources:
        content = content_of(accepted, source)
        if (summary := rows.measured.summaries[content]).rows:
            yield _File(accepted, source, content, summary)


def _order(files: list[_File]) -> tuple[object, ...]:
    """Sort key for deliveries: by first date, with one that covers another's days first.

    Only where their content puts two in no order does it matter which came first.
    """
    accepted, days = files[0].accepted, [day for file in files for day in file.summary.days]
    first, last = min(days, default=date.max), max(days, default=date.min)
    size = accepted.reading.rows if days else 0
    arrival = accepted.attempt.recorded_at, accepted.delivery
    return not accepted.predates_holds, first, date.max - last, -size, arrival


def _compare(rows: TypedRows, places: Mapping[str, Place]) -> None:
    """Compare the new files with those that cover some of their days, and store the result."""
    known = rows.measured.compared & places.keys()
    if not (new := places.keys() - known):
        return
    clashes = [clash for clash in rows.measured.clashes if clash.rows.keys() <= known]
    may_overlap = rows.entity.may_overlap
    pairs = list(pairs_with(new, rows, places)) if rows.time or not may_overlap else []
    if may_overlap:
        clashes += disagreements(rows, places, pairs)
    else:
        clashes += filter(None, (pair.repetition() for pair in pairs))
    clashes += filter(None, (pair.rewriting() for pair in pairs))
    shared = _overlaps(new, rows, places) if rows.entity.files_overlap is None else ()
    rows.remember(compared=frozenset(places), clashes=tuple(clashes), overlaps=tuple(shared))


def _repeated(ours: _File, theirs: _File, lines: int, row: int | None = None) -> Hold:
    which = f"{lines:,} of the {ours.summary.rows:,} rows of {ours.source.name}"
    detail = f"{which}{f', such as row {row},' if row else ''} are also in {theirs}"
    remedy = _IF_UNDATED if ours.summary.undated else _IF_DATED
    return ours.hold(Cause.REPEATED_ROWS, theirs, row, detail, remedy)


def _reworded(ours: _File, theirs: _File, lines: int, row: int | None = None) -> Hold:
    which = f"{lines:,} line{'s' * (lines > 1)} of the days that both cover"
    detail = f"{ours.source.name}, at or near row {row}, differs from {theirs} in {which}"
    return ours.hold(Cause.OVERLAP_MISMATCH, theirs, row, detail, _IF_REWORDED)


def _overlaps(new: set[str], rows: TypedRows, places: Mapping[str, Place]) -> list[Overlap]:
    """Return all sets of files that share a line, known and new. Pairs would be too many."""
    summaries = rows.measured.summaries
    near = sharing_days({content: summaries[content].span for content in places}, new)
    found: dict[object, Overlap] = defaultdict(dict)
    for row in rows.query("overlaps", {c: places[c] for c in sorted(near)}) if near else ():
        found[row["file_set"]][row["content"]] = row["first_row"]
    added = [each for each in found.values() if not new.isdisjoint(each)]
    known = (each for each in rows.measured.overlaps if len(each.keys() & places.keys()) > 1)
    return [old for old in known if not any(old.keys() <= each.keys() for each in added)] + added


def _both_answers(rows: TypedRows, places: Mapping[str, Place]) -> str:
    """Write the advice for an unset `files_overlap`, with the totals for true and for false."""
    entity, answers, files = rows.entity, rows.measured.answers, digest(sorted(places))
    if answers is None or answers.files != files:
        groups = rows.query("answers", places, currencies=entity.currency_columns)
        once = _added_up(entity, [group for group in groups if not group["_is_copy"]])
        answers = Answers(files=files, once=once, every=_added_up(entity, groups))
        rows.remember(answers=answers)
    return (
        "Say in the rules whether files overlap. If a line that two files have is one event, as "
        f"in two downloads of a statement, set `files_overlap: true`, which gives {answers.once}. "
        "If it is two, as in two months of a payroll, set `files_overlap: false`, which gives "
        f"{answers.every}; a file that mostly repeats another then needs a release too."
    )


def _added_up(entity: Entity, groups: Collection[Row]) -> Stake:
    sums: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for column in entity.amount_columns:
        if currency := entity.currency_of(column):
            for group in groups:
                code = group[currency.column] if currency.column else currency.code
                sums[column, code or ""] += group[column] or 0
    # What is computed comes first: it is the signed amount, where there are several.
    order = sorted(sums, key=lambda each: (each[0] in entity.read_columns, each))
    amounts = (Amount(column=c, currency=code, sum=sums[c, code]) for c, code in order)
    return Stake(rows=sum(group["_records"] for group in groups), amounts=tuple(amounts))
