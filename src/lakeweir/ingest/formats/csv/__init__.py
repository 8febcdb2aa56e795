"""Reads CSV and other delimited text. Rows are numbered as a spreadsheet would show them."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lakeweir.core import limits
from lakeweir.ingest.formats._format import File, Format
from lakeweir.ingest.formats.csv import quotes
from lakeweir.ingest.formats.csv.layout import Layout, find_layout, has_split_number
from lakeweir.ingest.readers.buffers import count_of
from lakeweir.ingest.readers.chunk import Chunk, records, texts
from lakeweir.ingest.readers.limits import UnreadableError, require, without_too_many_empty_cells
from lakeweir.ingest.readers.table.faults import misfit
from lakeweir.ingest.readers.table.sections import in_sections
from lakeweir.ingest.readers.text import decoded, next_line
from lakeweir.ingest.readers.total_lines import without_total_lines
from lakeweir.project.rules.headers import bronze_names

_BLOCK = 8 * 2**20
_PIECE = 2**18
"""Characters to read and encode at a time, few enough to stay in the processor's cache."""
_SAMPLE = 2**16
_MOST_LINES, _MOST_ADDED = 999, 2**20
_MOST_CELLS = 32_000_000
_END_OF_FILE = b"\x1a"
"""The Ctrl-Z byte that DOS programs write after the last line."""
_ENDS = (b"\n", b"\r", b'"')


def _read(file: File) -> Iterator[Chunk]:
    entity = file.entity
    text = decoded(file.stream, entity.file.encoding)
    block = _next_block(text)
    layout = find_layout(block, entity)
    require(limits.HEADER_FIELDS, len(layout.header.cells))
    dialect = layout.dialect
    blocks = without_too_many_empty_cells(_read_blocks(block, text, layout), file.growth)
    chunks = in_sections(blocks, layout.header, entity, dialect)
    doubts = () if layout.fitting else tuple(misfit(layout.sample, layout.header.cells))
    for chunk in without_total_lines(chunks, entity, dialect):
        is_intact = chunk.rows["_malformed"].null_count == chunk.rows.num_rows
        yield chunk if is_intact else replace(chunk, doubts=doubts)


def _read_blocks(block: bytes, text: io.TextIOWrapper, layout: Layout) -> Iterator[Chunk]:
    delimiter = layout.delimiter
    is_padded = quotes.has_padded_quote(
        block[: 4 * _SAMPLE].decode(errors="ignore")[:_SAMPLE], delimiter
    )
    block, first_row = block[layout.offset :], layout.header.first_record + 1
    while True:
        if is_padded:
            block = quotes.without_padding(block.decode(), delimiter).encode()
        parsed = _parse(block, layout, first_row)
        more = _next_block(text)
        if parsed:
            rows, count, has_line_breaks = parsed
            is_open = not more and bool(block) and not block.rstrip(b" \t").endswith(_ENDS)
            yield Chunk(rows, has_line_breaks=has_line_breaks, is_unterminated=is_open)
            if not more:
                return
            block, first_row = more, first_row + count
        elif not more:
            raise _unclosed(block, delimiter, first_row)
        elif len(block.decode()) > _BLOCK + limits.RECORD.most:
            unclosed = _unclosed(block, delimiter, first_row)
            raise UnreadableError(f"has {limits.RECORD}, or {unclosed}")
        else:
            block += more


def _next_block(text: io.TextIOWrapper) -> bytes:
    """Read a block of whole lines as UTF-8, trying to end it outside a quoted value."""
    pieces, started, left = [], "", _BLOCK
    while left and (piece := text.read(min(left, _PIECE))):
        pieces.append(piece.encode())
        last = piece[piece.rfind("\n") + 1 :].rpartition("\r")[2]
        started, left = last if len(last) < len(piece) else started + last, left - len(piece)
    line = next_line(text, started)[len(started) :]
    lines, added = [line], 0
    marks = sum(count_of(piece, b'"') for piece in pieces) + line.count('"')
    while marks % 2 and line and len(lines) < _MOST_LINES and added < _MOST_ADDED:
        lines.append(line := next_line(text))
        marks, added = marks + line.count('"'), added + len(line)
    return b"".join([*pieces, *map(str.encode, lines)]).removesuffix(_END_OF_FILE)


def _parse(block: bytes, layout: Layout, first_row: int) -> tuple[pa.Table, int, bool] | None:
    """Return a block's records, how many rows it spans, and whether a value has a line break.

    None if it ends inside a quote.
    """
    content, places, delimiter = block, None, layout.delimiter
    feeds, returns = count_of(block, b"\n"), count_of(block, b"\r")
    # Arrow gives an empty line a cell in every column.
    if (feeds + returns) * len(layout.header.cells) > _MOST_CELLS:
        filled, places, spanned = quotes.without_empty_lines(block.decode(), delimiter)
        content = filled.encode()
    parsed = _parse_rows(content, layout, first_row)
    if parsed is None:
        return None
    rows, count = parsed
    if places is not None:
        numbers = pc.add(pa.array(places, pa.int64()), first_row)
        numbers = numbers.take(pc.subtract(rows["_source_row"], first_row))
        rows, count = rows.set_column(0, "_source_row", numbers), spanned
    inner = (feeds or returns) - block.endswith(b"\n" if feeds else b"\r")
    has_line_breaks = inner >= count and b'"' in block
    if has_line_breaks and quotes.has_stray_quote(block, delimiter):
        raise _unclosed(block, delimiter, first_row)
    return rows, count, has_line_breaks


def _parse_rows(content: bytes, layout: Layout, first_row: int) -> tuple[pa.Table, int] | None:
    """Parse a block with Arrow into (records, row count), or return None if a quote is left open.

    Arrow lets an open quote swallow everything after it. So a row with a field too many is added
    at the end: unless that comes back as a row by itself, a quote was open.
    """
    delimiter, names = layout.delimiter, bronze_names(layout.header.cells)[: layout.usual_width]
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
    numbers = pa.arange(first_row, first_row + count)
    if len(odd) > 1:
        numbers = numbers.filter(pc.invert(pc.is_in(numbers, pa.array(odd))))
    columns = dict(zip(names, table.columns, strict=True))
    # A last line that lacks its line break too may have been cut short.
    cut = first_row + count - 1 if line_break else None
    short = [row for row, raw in malformed.items() if row != cut and layout.lacks_only_its_end(raw)]
    malformed |= {row: malformed[row] + delimiter for row in short}
    if not (layout.spare or short):
        return records(numbers, columns, malformed), count
    return _filled_up(records(numbers, columns), malformed, layout), count


def _filled_up(usual: pa.Table, others: Mapping[int, str], layout: Layout) -> pa.Table:
    """Merge rows of unusual width into the table, padding those that omit their last fields."""
    dialect, names = layout.dialect, bronze_names(layout.header.cells)
    lines = [(row, dialect.split(raw)) for row, raw in others.items()]
    split = {
        row: others[row]
        for row, cells in lines
        if layout.spare
        and len(cells) > usual.num_columns - 2
        and has_split_number(cells, layout.delimiter)
    }
    parts = (
        dialect.table([line for line in lines if line[0] not in split], names),
        records(pa.arange(0, 0), dict.fromkeys(names, texts([])), split),
        usual,
    )
    rows = pa.concat_tables(parts, promote_options="default")
    is_malformed = rows["_malformed"].is_valid()
    return pa.concat_tables(
        [
            rows.filter(kind).sort_by("_source_row")
            for kind in (pc.invert(is_malformed), is_malformed)
        ]
    )


def _is_empty(row: str, delimiter: str) -> bool:
    return all(field.strip() in ("", '""') for field in row.split(delimiter))


def _unclosed(block: bytes, delimiter: str, first_row: int) -> UnreadableError:
    row = first_row + quotes.rows_before_stray_quote(block.decode(), delimiter)
    return UnreadableError(
        f'opens a quote (") in row {row:,} and does not close it; '
        "a quote inside a quoted value is written twice"
    )


# CSV has no signature. It is the text that no other format claims.
FORMAT = Format(name="CSV", endings=(".csv", ".tsv"), signature=lambda file: False, read=_read)
