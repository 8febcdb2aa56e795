"""Lines have no key, so only comparing whole files shows that one would count twice."""

from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import PurePosixPath
from typing import NamedTuple

from lakeweir.intake.causes import Cause
from lakeweir.intake.held import Copy
from lakeweir.intake.holds import Hold
from lakeweir.intake.ledger import Accepted, SourceFile
from lakeweir.pipeline.holding.neighbours import Neighbours
from lakeweir.pipeline.holding.pairs import pairs_with
from lakeweir.pipeline.holding.statements import disagreements
from lakeweir.pipeline.holding.typed import Clash, Place, Summary, TypedRows, content_of
from lakeweir.project.rules import Entity

_IF_DATED = "If files share lines that must count once, set `files_overlap: true`."
_IF_UNDATED = "The rows have no date, so only you can tell a new period from a file sent twice."
_IF_REWORDED = (
    "If a later export rewords a column, take it out of the rules, and leave out pending lines "
    "with `where`. If these are two accounts, declare the column that says which."
)


class _File(NamedTuple):
    accepted: Accepted
    source: SourceFile
    content: str
    summary: Summary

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
    places = {file.content: (file.accepted, file.source) for files in grouped for file in files}
    clashes: dict[str, dict[str, Clash]] = defaultdict(dict)
    for clash in _clashes(neighbours.entity, rows, places):
        one, other = clash.rows
        clashes[one][other] = clashes[other][one] = clash

    counted: dict[str, _File] = {}
    for files in sorted(grouped, key=_order):
        seen, copies = ChainMap[str, _File]({}, counted), []
        for file in files:
            if twin := seen.get(file.content):
                copies += [] if overlap else _same_bytes(neighbours, file, twin)
                continue
            for other, clash in clashes[file.content].items():
                if other in seen:
                    say = _reworded if overlap else _repeated
                    hold = say(file, seen[other], clash.lines, clash.rows[file.content])
                    neighbours.hold(file.accepted, hold)
            seen[file.content] = file
        if files[0].accepted.delivery not in neighbours.held:
            counted |= seen.maps[0]
            neighbours.copies += copies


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


def _same_bytes(neighbours: Neighbours, file: _File, twin: _File) -> list[Copy]:
    """With the same dates, they are the same events, and count once. One line may be chance."""
    accepted, summary, name = file.accepted, file.summary, file.source.name
    hold = _repeated(file, twin, summary.rows)
    is_renamed = PurePosixPath(name).name != PurePosixPath(twin.source.name).name
    if summary.undated or (is_renamed and summary.rows == 1) or accepted.predates_holds:
        neighbours.hold(accepted, hold)
    elif not neighbours.is_released(accepted, hold):
        return [Copy(entity=neighbours.name, delivery=accepted.delivery, file=name, hold=hold)]
    return []


def _clashes(entity: Entity, rows: TypedRows, places: Mapping[str, Place]) -> list[Clash]:
    """Only new files are compared, and only with those that cover some of their days."""
    known = rows.measured.compared & places.keys()
    clashes = [clash for clash in rows.measured.clashes if clash.rows.keys() <= known]
    if new := places.keys() - known:
        pairs = list(pairs_with(new, entity, rows, places))
        if entity.files_overlap:
            clashes += disagreements(entity, rows, places, pairs)
        else:
            clashes += filter(None, (pair.repetition() for pair in pairs))
        clashes += filter(None, (pair.rewriting() for pair in pairs))
        rows.remember(compared=frozenset(places), clashes=tuple(clashes))
    return clashes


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
