"""The holds for faults in a table's structure, such as a cut row or a record above the header."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.core.causes import Cause
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.buffers import characters
from lakeweir.ingest.readers.chunk import Dialect, Section, cells_of
from lakeweir.ingest.readers.table.columns import flags
from lakeweir.ingest.readers.table.extents import place_of
from lakeweir.ingest.readers.table.labels import Role, is_bare_total
from lakeweir.ingest.readers.table.lines import Line, LinePattern
from lakeweir.ingest.readers.table.shape import RecordShape
from lakeweir.project.rules.file_options import FileOptions

_SKIP = "give file.skip_rows a pattern that matches its whole label"


def cut_short(row: int) -> Hold:
    return Hold(
        cause=Cause.CUT_SHORT,
        detail=f"ends in the middle of row {row:,}, so it was probably cut short",
        remedy="Fetch the file again, and deliver that.",
        row=row,
    )


def damaged_ids(row: int, column: str) -> Hold:
    return Hold(
        cause=Cause.DAMAGED_IDS,
        detail=f"has an id in row {row:,} of {column} that was saved as a number and rounded",
        remedy=f"Have the file exported again with {column} as text, and deliver that.",
        row=row,
    )


def of_line(line: Line, role: Role | None, cause: Cause, skips: Sequence[LinePattern]) -> Hold:
    """Return the hold for a total that does not add up, or a line that may not be a record."""
    if cause is Cause.FILE_TOTAL_MISMATCH:
        stated = " and ".join(f"{value:f}" for value in line.values[:3])
        is_always_checked = is_bare_total(line.label) or (role and role.is_balance) or not line.row
        otherwise = f" If the row is about something other than these records, {_SKIP}."
        return Hold(
            cause=cause,
            detail=f"gives the {role} {stated} {place_of(line.row)}, and its records do not add up "
            "to that",
            remedy="Records are missing, repeated or unreadable: have the file exported again."
            + ("" if is_always_checked else otherwise),
            row=line.row or None,
        )
    remedy = (
        f"If it is a total or a balance, {_SKIP}, and likewise for any other subtotal or opening "
        "balance."
    )
    if line.is_named_by(skips):
        remedy = (
            "file.skip_rows matches it, but never skips a line that looks like a record and is not "
            "a sum. Remove that pattern. If the line should not count, leave it out with `where`."
        )
    return Hold(
        cause=Cause.DOUBTFUL_ROW,
        detail=f"has a line in row {line.row:,} that may be a record, or a total or a balance",
        remedy=remedy,
        row=line.row,
    )


def balance_jumps(row: int) -> Hold:
    return Hold(
        cause=Cause.FILE_TOTAL_MISMATCH,
        detail=f"has a running balance that does not follow from its amounts in row {row:,}",
        remedy="Records are missing, repeated or unreadable: have the file exported again. Or "
        "declare the entity's `balance`, which is then checked over all its files.",
        row=row,
    )


def split_record(row: int, date: str) -> Hold:
    return Hold(
        cause=Cause.DOUBTFUL_ROW,
        detail=f"has lines without a date from row {row:,} that add up to the line above them",
        remedy=f"If they are parts of that line, leave them out with `where: {date} is not null`.",
        row=row,
    )


def foreign_amount(row: int, date: str) -> Hold:
    return Hold(
        cause=Cause.DOUBTFUL_ROW,
        detail=f"has a line without a date in row {row:,} that seems to give the amount above it "
        "in another currency",
        remedy=f"If such lines are no records, leave them out with `where: {date} is not null`.",
        row=row,
    )


def records_above(section: Section, shape: RecordShape, file: FileOptions) -> Iterator[Hold]:
    """Hold the file if a record is above its header, as when a sheet was sorted with its header."""
    values = [LinePattern(pattern) for pattern in file.above_header.values()]
    skips = [LinePattern(pattern) for pattern in file.skip_rows]
    for row, cells in section.titles:
        line = shape.line(row, cells, is_whole=True)
        # An account's summary may have dates and an amount, and more values than any record.
        is_apart = any(cells[len(shape.names) :]) and section.titles[-1][0] + 1 < section.row
        is_known = line.match(values) or line.is_named_by(skips) or is_apart
        if not is_known and shape.looks_like_a_record(line):
            yield Hold(
                cause=Cause.UNREAD_ROWS,
                detail=f"has what looks like a record in row {row:,}, above its header",
                remedy=f"Have the header moved to the top. If the row is a title, {_SKIP}.",
                row=row,
            )
            return


def unsplit_records(lines: Sequence[Line], shape: RecordShape) -> Iterator[Hold]:
    """Hold the file if a whole record sits in one cell. Malformed rows are quarantined instead."""
    unsplit = (n for n in lines if n.is_whole and not n.amounts and shape.is_unsplit_record(n))
    for line in islice(unsplit, 1):
        yield Hold(
            cause=Cause.UNREAD_ROWS,
            detail=f"has a whole record in one cell of row {line.row:,}",
            remedy="Have such rows split into columns, and deliver that.",
            row=line.row,
        )


def swallowed_rows(rows: pa.Table, shape: RecordShape, dialect: Dialect) -> Iterator[Hold]:
    """Hold a file in which two stray quotes have made one value of several records."""
    for name in ("_malformed", *shape.names):
        places = _with_line_breaks(rows[name])
        if not len(places):
            continue
        marks = pc.count_substring(rows[name].take(places), dialect.delimiter)
        found = rows.take(places[flags(pc.greater_equal(marks, len(shape.names) - 1))])
        for row, cells, _ in cells_of(found, shape.names, dialect):
            parts = _unquoted(cells, shape, dialect)
            if sum(shape.is_sound(shape.line(row, part, is_whole=True)) for part in parts) > 1:
                yield Hold(
                    cause=Cause.STRAY_QUOTE,
                    detail=f'opens a quote (") in row {row:,} that swallows the rows below it',
                    remedy="Have the file exported again with its quotes written twice, and "
                    "deliver that.",
                    row=row,
                )
                return


def misfit(records: Sequence[Sequence[str]], header: Sequence[str]) -> Iterator[str]:
    """Yield advice for a file in which every row has a different width from the header."""
    widths = {len(record) for record in records}
    if widths == {1} and len(header) > 1:
        yield "each row is one field; save the file with the values in columns of their own"
    elif len(widths) == 1 and len(header) not in widths:
        yield (
            f"the header has {len(header)} fields and each row {min(widths)}; have it saved "
            "again, or name the columns in file.header and the header's line in file.skip_rows"
        )


def _with_line_breaks(text: pa.ChunkedArray) -> np.ndarray:
    found, before = [np.zeros(0, int)], 0
    for codes, edges in characters(text):
        if codes.min(initial=255) <= ord("\r"):
            breaks = np.flatnonzero((codes == ord("\n")) | (codes == ord("\r")))
            found.append(before + np.unique(edges.searchsorted(breaks, "right")) - 1)
        before += len(edges) - 1
    return np.concatenate(found)


def _unquoted(cells: Sequence[str], shape: RecordShape, dialect: Dialect) -> list[Sequence[str]]:
    """Split a row at its quoted line breaks, and return the parts that have the header's fields."""
    text = dialect.delimiter.join(c if re.search("[\r\n]", c) else dialect.join([c]) for c in cells)
    lines = map(dialect.split, text.splitlines()[:10])
    return [line for line in lines if len(line) == len(shape.names)]
