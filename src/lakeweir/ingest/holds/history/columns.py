"""Find files in which a column is missing or empty, although the entity's other files fill it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from itertools import chain

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import (
    absent_columns,
    computed_from,
    condition_columns,
    is_of_markers,
    source_columns,
    undeclared_columns,
)
from lakeweir.ingest.holds.conditions import drops_rows_without
from lakeweir.ingest.holds.profile import Column, Filled, Filling, Findings, Profile
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted, SourceFile
from lakeweir.ingest.verify.drift import lacking, sections
from lakeweir.project.rules.entities import Entity

_MANY_RECORDS = 10
_AS_A_RULE = 0.9
_CHANCE = 0.01
_MANY_ROWS = 50


@dataclass(frozen=True)
class _File:
    delivery: str
    source: SourceFile
    absent: list[str]
    filling: Filling | None
    first_day: date | None
    last_day: date | None


def lacking_columns(entity: Entity, deliveries: Sequence[Accepted]) -> Findings:
    """Hold files without a column that decides which rows count, or which rows are repeats."""
    tested = condition_columns(entity)
    if not tested and not entity.may_overlap:
        return
    files = list(_files(entity, deliveries))
    for name in (name for name, column in entity.read_columns.items() if not column.default):
        if name in tested:
            yield from _of_condition(entity, name, files)
        if entity.may_overlap:
            yield from _of_identity(entity, name, files)


def _files(entity: Entity, deliveries: Sequence[Accepted]) -> Iterator[_File]:
    absent = cache(partial(absent_columns, entity))
    are_markers = cache(partial(is_of_markers, entity))
    for accepted in deliveries:
        profile = accepted.reading.profile or Profile()
        fillings = {filling.file: filling for filling in profile.fillings}
        spans = {days.file: days.span for days in reversed(profile.days)}
        for source in chain.from_iterable(map(sections, accepted.reading.sources)):
            if source.rows and not are_markers(source.columns):
                span = spans.get(source.name)
                days = (span.first, span.last) if span else (None, None)
                filling = fillings.get(source.name)
                yield _File(accepted.delivery, source, absent(source.columns), filling, *days)


def _of_condition(entity: Entity, name: str, files: list[_File]) -> Findings:
    """Hold files in which a column that a condition reads is missing, or always empty."""
    other = next((file for file in files if file.filling and name in file.filling.always), None)
    if other is None:
        return
    drops_rows = drops_rows_without(entity, name)
    for file in files:
        if name in file.absent:
            yield _against(other, file, lacking(entity, file.source, [name]), "always has it")
        elif drops_rows and file.filling and name in file.filling.never:
            hold = lacking(entity, file.source, [name]).changed(
                detail=f"{name} is empty in all of {file.source.name}, so `where` takes no row",
                remedy=f"Have the file exported with {name}, or say in `where` what an empty one "
                "means, with coalesce.",
            )
            yield _against(other, file, hold, "always has it")


def _of_identity(entity: Entity, name: str, files: list[_File]) -> Findings:
    having = [file for file in files if name not in file.absent]
    if not having or len(having) == len(files):
        return
    since = min(file.first_day or date.min for file in having)
    known = {column for file in having for column in file.source.columns}
    full = [file.filling.rows for file in having if file.filling and name in file.filling.always]
    for file in files:
        # A column that was added later changes no line of the days before it.
        if name not in file.absent or (file.last_day or date.max) < since:
            continue
        if file.source.is_json:
            is_replaced = not known.issuperset(undeclared_columns(entity, file.source.columns))
            if len(full) < len(having) or not (is_replaced or sum(full) >= _MANY_RECORDS):
                continue  # JSON may leave out a key that is empty.
        hold = lacking(entity, file.source, [name])
        advice = f"If only some files have {name}, take it out of the rules: Bronze keeps it."
        hold = hold.changed(remedy=f"{hold.remedy} {advice}")
        yield _against(having[0], file, hold, "has it, so lines that both hold would count twice")


def _against(other: _File, file: _File, hold: Hold, why: str) -> tuple[str, Hold]:
    detail = f"{hold.detail}. {other.source.name} of {other.delivery} {why}"
    return file.delivery, hold.changed(detail=detail, against=other.delivery)


def emptied_amounts(entity: Entity, columns: Sequence[Column[Filled]]) -> Findings:
    # A file of only credits has no debits, and its money is in a column that is often empty.
    """Hold files in which a column of money that the others fill is empty or zero."""
    sparse = (c for c in columns if any(each.filled < each.count for _, each in c))
    has_other_money = {(d, each.file) for column in sparse for d, each in column if each.is_paid}
    main = source_columns(entity, [*entity.money_columns][:1])
    main += [name for name in computed_from(entity) if entity.columns[name].type == "text"]
    for column in columns:
        having = [(delivery, each) for delivery, each in column if each.is_paid]
        known = {name for _, each in having for name in each.undeclared}
        rows, share = sum(each.count for _, each in having), _share(having)
        # A fee or a discount may well be in all of a few rows, and then in none.
        is_main = column[0][1].column in main
        is_due = share >= _AS_A_RULE if is_main else share == 1 and rows >= _MANY_ROWS
        blank = (rows * (1 - share) + 1) / (rows + 2)
        for delivery, each in column if is_due else ():
            # Zeros may be voided invoices, unless a new column has come with them.
            may_be_void = entity.kind != "snapshot" and known.issuperset(each.undeclared)
            are_true_zeros = each.filled and may_be_void
            has_money = each.is_paid or (delivery, each.file) in has_other_money
            if not (has_money or are_true_zeros) and blank**each.count < _CHANCE:
                other, usual = having[0]
                detail = f"has nothing in {each.count:,} rows, unlike in {usual.file} of {other}"
                remedy = f"Have the file exported with {each.column} filled in."
                yield delivery, each.hold(Cause.SCHEMA_DRIFT, detail, remedy, other)


def _share(column: Column[Filled]) -> float:
    return sum(each.filled for _, each in column) / (sum(each.count for _, each in column) or 1)
