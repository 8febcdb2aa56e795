"""Lines have no key, so only comparing whole files shows that one would count twice."""

from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from lakeweir.core.causes import Cause
from lakeweir.ingest.ledger.held import Copy
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted, SourceFile
from lakeweir.pipeline.holds.neighbours import Neighbours
from lakeweir.pipeline.holds.pairs import pairs_with
from lakeweir.pipeline.holds.statements import disagreements
from lakeweir.pipeline.holds.typed import Clash, Overlap, Place, Summary, TypedRows, content_of
from lakeweir.pipeline.holds.undecided import both_answers, overlaps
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
        """The same bytes with the same dates are the same events. One line may be chance."""
        if self.summary.undated:
            return f"{self.content} {self}"
        name = PurePosixPath(self.source.name).name
        return f"{self.content} {name}" if self.summary.rows == 1 else self.content

    def __str__(self) -> str:
        return f"{self.source.name} of the delivery {self.accepted.delivery}"


def hold_repeats(neighbours: Neighbours, rows: TypedRows) -> None:
    """Deliveries are taken in an order that their dates give, each against those that count."""
    overlap, deliveries = neighbours.entity.files_overlap, neighbours.counted()
    neighbours.copies = []
    if sum(len(a.reading.sources) for a in deliveries) < 2 or (overlap and not rows.time):
        return
    rows.measure(deliveries)
    grouped = [files for accepted in deliveries if (files := list(_files(accepted, rows)))]
    comparison = _Comparison(neighbours, rows, [file for files in grouped for file in files])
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
    def __init__(self, neighbours: Neighbours, rows: TypedRows, files: Sequence[_File]) -> None:
        self._neighbours, self._rows, self._files = neighbours, rows, files
        self._overlap = neighbours.entity.files_overlap
        _compare(neighbours.entity, rows, {file.content: file.place for file in files})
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
        """Whoever released it while the rule was open has said that its lines are no repeats."""
        asked = hold.changed(cause=Cause.OVERLAP_UNDECIDED)
        if self._overlap or not self._neighbours.is_released(file.accepted, asked):
            self._neighbours.hold(file.accepted, hold)

    def _undecided(self, ours: _File, theirs: _File, row: int | None = None) -> Hold:
        which = f"lines, such as row {row}," if row else "every line"
        return Hold(
            cause=Cause.OVERLAP_UNDECIDED,
            file=ours.source.name,
            row=row,
            against=theirs.accepted.delivery,
            detail=f"{ours.source.name} has {which} in common with {theirs}",
            remedy=self._both_answers,
        )

    @cached_property
    def _both_answers(self) -> str:
        places = {file.events: file.place for file in self._files}
        return both_answers(self._neighbours.entity, self._rows, places)


def _files(accepted: Accepted, rows: TypedRows) -> Iterator[_File]:
    for source in accepted.reading.sources:
        content = content_of(accepted, source)
        if (summary := rows.measured.summaries[content]).rows:
            yield _File(accepted, source, content, summary)


def _order(files: list[_File]) -> tuple[object, ...]:
    """A delivery that covers another's days comes before it, and so is the one that counts.

    Only where their content puts two in no order does it matter which came first.
    """
    accepted, days = files[0].accepted, [day for file in files for day in file.summary.days]
    first, last = min(days, default=date.max), max(days, default=date.min)
    size = accepted.reading.rows if days else 0
    arrival = accepted.attempt.recorded_at, accepted.delivery
    return not accepted.predates_holds, first, date.max - last, -size, arrival


def _compare(entity: Entity, rows: TypedRows, places: Mapping[str, Place]) -> None:
    """Only new files are compared, and only with those that cover some of their days."""
    known = rows.measured.compared & places.keys()
    if not (new := places.keys() - known):
        return
    clashes = [clash for clash in rows.measured.clashes if clash.rows.keys() <= known]
    pairs = (
        list(pairs_with(new, entity, rows, places)) if rows.time or not entity.may_overlap else []
    )
    if entity.may_overlap:
        clashes += disagreements(entity, rows, places, pairs)
    else:
        clashes += filter(None, (pair.repetition() for pair in pairs))
    clashes += filter(None, (pair.rewriting() for pair in pairs))
    shared = overlaps(new, rows, places) if entity.files_overlap is None else ()
    rows.remember(compared=frozenset(places), clashes=tuple(clashes), overlaps=tuple(shared))


def _repeated(ours: _File, theirs: _File, lines: int, row: int | None = None) -> Hold:
    return Hold(
        cause=Cause.REPEATED_ROWS,
        file=ours.source.name,
        row=row,
        against=theirs.accepted.delivery,
        detail=f"{lines:,} of the {ours.summary.rows:,} rows of {ours.source.name}"
        f"{f', such as row {row},' if row else ''} are also in {theirs}",
        remedy=_IF_UNDATED if ours.summary.undated else _IF_DATED,
    )


def _reworded(ours: _File, theirs: _File, lines: int, row: int | None = None) -> Hold:
    return Hold(
        cause=Cause.OVERLAP_MISMATCH,
        file=ours.source.name,
        row=row,
        against=theirs.accepted.delivery,
        detail=f"{ours.source.name}, at or near row {row}, differs from {theirs} in {lines:,} "
        f"line{'s' * (lines > 1)} of the days that both cover",
        remedy=_IF_REWORDED,
    )
