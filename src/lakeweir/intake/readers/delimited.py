"""CSV and its relatives. Rows are numbered as a spreadsheet would show them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lakeweir import limits
from lakeweir.intake.readers import quotes
from lakeweir.intake.readers.bounds import without_too_many_empty_cells
from lakeweir.intake.readers.chunk import (
    Chunk,
    Dialect,
    UnreadableError,
    records,
    require,
    row_numbers,
)
from lakeweir.intake.readers.faults import misfit
from lakeweir.intake.readers.growth import Growth
from lakeweir.intake.readers.header import ROWS_SEARCHED, Header, Rows, find_header
from lakeweir.intake.readers.patterns import LinePattern
from lakeweir.intake.readers.sections import in_sections
from lakeweir.intake.readers.summaries import without_summaries
from lakeweir.intake.readers.text import decoded, next_line
from lakeweir.project.file_options import DELIMITERS
from lakeweir.project.headers import bronze_names
from lakeweir.project.rules import Entity

_BLOCK = 8 * 2**20
_SAMPLE = 2**16
_MOST_ADDED = 2**20
_MOST_CELLS = 32_000_000
_END_OF_FILE = "\x1a"
"""DOS programs write it after the last line."""
_SPLIT_NUMBER = re.compile(r"(?:^|,)[^,\d]{0,4}\d+(?:\.\d{3})*,(?:\d{3}\.\d+|\d{1,3})[^,\d]{0,4},")
_ENDS = ("\n", "\r", '"')


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    header: Header
    offset: int
    """Where in the first block the records start."""
    sample: Rows
    """The first of them."""

    @property
    def fitting(self) -> int:
        return sum(len(row) == len(self.header.cells) for row in self.sample)

    def split(self, raw: str) -> list[str]:
        try:
            return next(csv.reader([raw], delimiter=self.delimiter, skipinitialspace=True))
        except csv.Error:
            return [raw]

    def join(self, cells: Sequence[str]) -> str:
        csv.writer(text := io.StringIO(), delimiter=self.delimiter).writerow(cells)
        return text.getvalue().removesuffix("\r\n")


def read_delimited(stream: BinaryIO, entity: Entity, growth: Growth) -> Iterator[Chunk]:
    text = decoded(stream, entity.file.encoding)
    block = _next_block(text)
    layout = _find_layout(block, entity)
    require(limits.HEADER_FIELDS, len(layout.header.cells))
    dialect = Dialect(layout.split, layout.join, layout.delimiter)
    blocks = without_too_many_empty_cells(_read_blocks(block, text, layout), growth)
    chunks = in_sections(blocks, layout.header, entity, dialect)
    doubts = tuple(misfit(layout.sample, layout.header.cells))
    for chunk in without_summaries(chunks, entity, dialect):
        is_intact = chunk.rows["_malformed"].null_count == chunk.rows.num_rows
        yield chunk if is_intact else replace(chunk, doubts=doubts)


def _read_blocks(block: str, text: io.TextIOWrapper, layout: _Layout) -> Iterator[Chunk]:
    delimiter, names = layout.delimiter, bronze_names(layout.header.cells)
    is_padded = quotes.has_padded_quote(block[:_SAMPLE], delimiter)
    block, first_row = block[layout.offset :], layout.header.first_record + 1
    while True:
        if is_padded:
            block = quotes.without_padding(block, delimiter)
        parsed = _parse(block, names, delimiter, first_row)
        more = _next_block(text)
        if parsed:
            rows, count, has_line_breaks = parsed
            is_open = not more and bool(block) and not block.rstrip(" \t").endswith(_ENDS)
            yield Chunk(rows, has_line_breaks=has_line_breaks, is_unterminated=is_open)
            if not more:
                return
            block, first_row = more, first_row + count
        elif not more:
            raise _unclosed(block, delimiter, first_row)
        elif len(block) > _BLOCK + limits.RECORD.most:
            unclosed = _unclosed(block, delimiter, first_row)
            raise UnreadableError(f"has {limits.RECORD}, or {unclosed}")
        else:
            block += more


def _next_block(text: io.TextIOWrapper) -> str:
    """Whole lines, which nearly always end outside a quoted value."""
    block = text.read(_BLOCK)
    started = block[block.rfind("\n") + 1 :].rpartition("\r")[2]
    lines = [block, next_line(text, started)[len(started) :]]
    marks = sum(line.count('"') for line in lines if '"' in line)  # Finding is quicker by far.
    added = 0
    while marks % 2 and lines[-1] and len(lines) < 1000 and added < _MOST_ADDED:
        lines.append(next_line(text))
        marks, added = marks + lines[-1].count('"'), added + len(lines[-1])
    return "".join(lines).removesuffix(_END_OF_FILE)


def _find_layout(block: str, entity: Entity) -> _Layout:
    if "\0" in block[:200].partition("\n")[0]:
        raise UnreadableError(
            f"is not {entity.file.encoding} text; set file.encoding if it is in another, "
            "such as utf-16"
        )
    lines = io.StringIO(block, newline="")
    delimiters = (entity.file.delimiter,) if entity.file.delimiter else DELIMITERS
    layouts = [layout for each in delimiters if (layout := _layout_by(each, lines, entity))]
    if not layouts:
        raise UnreadableError("has no header; even a file without records needs one")
    if entity.file.header:
        return _best_fitting(layouts, len(entity.file.header))
    return max(layouts, key=lambda layout: (layout.header.rank, len(layout.header.cells)))


def _layout_by(delimiter: str, lines: io.StringIO, entity: Entity) -> _Layout | None:
    lines.seek(0)
    rows, starts = [], [0]
    with suppress(csv.Error):  # A record that this module refuses lies below any header.
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for row in islice(reader, ROWS_SEARCHED):
            rows.append([cell.strip() for cell in row[: limits.HEADER_FIELDS.most + 1]])
            starts.append(lines.tell())
    header = find_header(rows, entity)
    if header is None:
        return None
    skips = [LinePattern(pattern) for pattern in entity.file.skip_rows]
    below = rows[header.first_record :]
    sample = [row for row in below if any(row) and not any(skip.search(row) for skip in skips)]
    may_widen = bool(entity.file.header) or _end_in_a_delimiter(sample, header, delimiter)
    header = _as_wide_as_records(header, sample, may_widen=may_widen)
    return _Layout(delimiter, header, starts[header.first_record], sample)


def _end_in_a_delimiter(sample: Rows, header: Header, delimiter: str) -> bool:
    """All of them. An unquoted `1,234.50` before an empty last column gives a field more too."""
    rows = [row for row in sample if len(row) >= len(header.cells)]
    split = [
        row for row in rows if _SPLIT_NUMBER.search(delimiter.join(c.replace(",", "") for c in row))
    ]
    return {*map(len, rows)} == {len(header.cells) + 1} and 2 * len(split) <= len(rows)


def _as_wide_as_records(header: Header, sample: Rows, *, may_widen: bool) -> Header:
    """A header may end in delimiters that the records do not repeat, and `file.header` in none."""
    if len(header.cells) > limits.HEADER_FIELDS.most:
        return header  # Its end was not read, and it is refused if it is chosen.
    widths = Counter(map(len, sample))
    width = max(widths, key=widths.__getitem__, default=len(header.cells))
    extra = width - len(header.cells)
    if may_widen and extra > 0 and not any(any(row[len(header.cells) :]) for row in sample):
        return replace(header, cells=[*header.cells, *[""] * extra])
    return header if any(header.cells[width:]) else replace(header, cells=header.cells[:width])


def _best_fitting(layouts: list[_Layout], names: int) -> _Layout:
    """Without a header, the delimiter is the one that gives records a field for each name."""
    best = max(layouts, key=lambda layout: (layout.fitting, -len(layout.sample)))
    if best.sample and not best.fitting:
        fields = max(len(layout.sample[0]) for layout in layouts)
        raise UnreadableError(f"has {fields} fields in a row, and file.header names {names}")
    return best


def _parse(
    block: str, names: tuple[str, ...], delimiter: str, first_row: int
) -> tuple[pa.Table, int, bool] | None:
    """A block's records, how many rows it spans, and whether a value has a line break.

    None if it ends inside a quote.
    """
    content, places = block.encode(), None
    if _may_be_too_many_cells(content, len(names)):
        filled, places, spanned = quotes.without_empty_lines(block, delimiter)
        content = filled.encode()
    parsed = _parse_rows(content, names, delimiter, first_row)
    if parsed is None:
        return None
    rows, count = parsed
    if places is not None:
        numbers = pc.add(pa.array(places, pa.int64()), first_row)
        numbers = numbers.take(pc.subtract(rows["_source_row"], first_row))
        rows, count = rows.set_column(0, "_source_row", numbers), spanned
    has_line_breaks = _has_quoted_line_break(block, count)
    if has_line_breaks and quotes.has_stray_quote(block, delimiter):
        raise _unclosed(block, delimiter, first_row)
    return rows, count, has_line_breaks


def _may_be_too_many_cells(content: bytes, width: int) -> bool:
    """Arrow gives an empty line a cell in every column."""
    if len(content) * width <= _MOST_CELLS:
        return False
    codes = pa.Array.from_buffers(pa.uint8(), len(content), [None, pa.py_buffer(content)])
    marks = (pa.scalar(mark, pa.uint8()) for mark in b"\r\n" if mark in content)
    return bool(sum(pc.equal(codes, mark).true_count for mark in marks) * width > _MOST_CELLS)


def _parse_rows(
    content: bytes, names: tuple[str, ...], delimiter: str, first_row: int
) -> tuple[pa.Table, int] | None:
    """Arrow lets an open quote swallow everything after it.

    So a row with a field too many is added at the end: unless that comes back as a row by itself,
    a quote was open.
    """
    end = "\0" + delimiter * len(names)
    line_break = "" if not content or content.endswith((b"\n", b"\r")) else "\n"
    content += f"{line_break}{end}\n".encode()
    odd: list[int] = []
    malformed: dict[int, str] = {}

    def set_apart(row: pa.csv.InvalidRow) -> str:
        odd.append(first_row + row.number - 1)
        if not _is_empty(row.text, delimiter):
            malformed[odd[-1]] = row.text
        return "skip" if len(malformed) - 1 <= limits.MALFORMED_ROWS.most else "error"

    try:
        table = pa.csv.read_csv(
            pa.BufferReader(content),
            pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
            pa.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_apart,
            ),
            pa.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        require(limits.MALFORMED_ROWS, len(malformed) - 1)
        raise UnreadableError(f"is not CSV ({error})") from error
    count = table.num_rows + len(odd) - 1
    if malformed.pop(first_row + count, None) != end:
        return None
    numbers = row_numbers(first_row, count)
    if len(odd) > 1:
        numbers = numbers.filter(pc.invert(pc.is_in(numbers, pa.array(odd))))
    return records(numbers, dict(zip(names, table.columns, strict=True)), malformed), count


def _has_quoted_line_break(block: str, rows: int) -> bool:
    line_break = "\n" if "\n" in block else "\r"
    return '"' in block and block.count(line_break, 0, -1) >= rows


def _is_empty(row: str, delimiter: str) -> bool:
    return all(field.strip() in ("", '""') for field in row.split(delimiter))


def _unclosed(block: str, delimiter: str, first_row: int) -> UnreadableError:
    row = first_row + quotes.rows_before_stray_quote(block, delimiter)
    return UnreadableError(
        f'opens a quote (") in row {row:,} and does not close it; '
        "a quote inside a quoted value is written twice"
    )
