"""Tell whether new content under an old name corrects the old file, or is the next export."""

from collections import defaultdict
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import BinaryIO, NamedTuple

import pyarrow as pa

from lakeweir.ingest.binding import bound_columns
from lakeweir.ingest.formats import read_chunks
from lakeweir.ingest.readers import UnreadableError
from lakeweir.project.rules.entities import TIMES, Entity


class _Period(NamedTuple):
    first: date
    last: date
    opening: Decimal
    closing: Decimal


def doubt_of_correction(entity: Entity, name: str, old: BinaryIO, new: BinaryIO) -> str | None:
    """Say why a changed file may be a new export and not a correction, or return None."""
    dates = [column for column in entity.read_columns if entity.types[column] in TIMES]
    key = list(entity.key) if entity.read_columns.keys() >= set(entity.key) else []
    if not (columns := key or dates[:1]):
        return "its lines have no key or date to tell by"
    with suppress(UnreadableError):  # Intake will say so.
        # Other lines can have the same day, as they cannot have the same key or the same time.
        is_by_day = not key and entity.types[columns[0]] == "date"
        read = list(entity.read_columns) if is_by_day else columns
        had, has = (_distinct(entity, read, file, name) for file in (old, new))
        lost, gained = _lost_and_gained(had, has, columns)
        if lost and key and gained:
            return f"it lacks {lost:,} of the old file's keys, and has {gained:,} new ones"
        if lost and not key and (gained or is_by_day):
            return f"it lacks {lost:,} of the old file's values of {columns[0]}"
        lost, gained = _lost_and_gained(had, has, read)
        if gained and 2 * lost > len(had):
            return f"it lacks {lost:,} of the old file's lines, and has {gained:,} new ones"
    return None


def is_next_statement(entity: Entity, name: str, old: BinaryIO, new: BinaryIO) -> bool:
    """Whether a bank file is the statement after the old one, for every account in both."""
    with suppress(UnreadableError):
        had, has = (_by_account(entity, file, name) for file in (old, new))
        both = had.keys() & has.keys()
        return bool(both) and all(_follows(had[each], has[each]) for each in both)
    return False


def has_only_grown(old: BinaryIO, new: BinaryIO) -> bool:
    """Whether the new file starts with the whole old one, as a log or a stalled upload does."""
    return all(new.read(len(block)) == block for block in iter(lambda: old.read(2**20), b""))


def _distinct(entity: Entity, columns: list[str], file: BinaryIO, name: str) -> pa.Table:
    schema = pa.schema(dict.fromkeys(columns, pa.string()))
    parts = [schema.empty_table()]
    for chunk in read_chunks(file, name, entity):
        rows, absent = chunk.rows, pa.nulls(chunk.rows.num_rows, pa.string())
        bound = (bound_columns(entity, column, rows.column_names) for column in columns)
        parts.append(pa.table([rows[each[0]] if each else absent for each in bound], schema=schema))
    return pa.concat_tables(parts).group_by(columns).aggregate([])


def _lost_and_gained(had: pa.Table, has: pa.Table, columns: list[str]) -> tuple[int, int]:
    tables = had, has, pa.concat_tables([had, has])
    old, new, both = (len(each.group_by(columns).aggregate([])) for each in tables)
    return both - new, both - old


def _by_account(entity: Entity, file: BinaryIO, name: str) -> dict[object, _Period]:
    """Return each account's period, or nothing unless all records are in dated statements."""
    periods: dict[object, list[_Period]] = defaultdict(list)
    for chunk in read_chunks(file, name, entity):
        dated = [(each, each.days) for each in chunk.statements if each.days]
        if chunk.listings or (chunk.rows.num_rows and not dated):
            return {}
        for each, days in dated:
            period = _Period(days.first, days.last, each.opening, each.closing)
            periods[each.account, each.currency].append(period)
    return {account: _joined(own) for account, own in periods.items()}


def _joined(periods: list[_Period]) -> _Period:
    in_order = sorted(periods, key=lambda each: (each.last, each.first))
    return in_order[0]._replace(last=in_order[-1].last, closing=in_order[-1].closing)


def _follows(old: _Period, new: _Period) -> bool:
    # A correction opens where the old statement opened. A statement may be missing in between.
    is_joined, ends_later = new.opening == old.closing, new.last > old.last
    if new.opening == old.opening:
        return new.first >= old.last and is_joined and ends_later
    return new.first >= old.last and (is_joined or ends_later)
