"""Detects a CSV file's delimiter, header and row width from its first rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from lakeweir.core import limits
from lakeweir.ingest.binding import bound_columns, needed_columns
from lakeweir.ingest.readers.chunk import Dialect
from lakeweir.ingest.readers.limits import UnreadableError
from lakeweir.ingest.readers.table.header import ROWS_SEARCHED, Header, find_header
from lakeweir.ingest.readers.table.lines import LinePattern
from lakeweir.ingest.readers.table.outline import Rows, has_a_figure, support
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.file_options import DELIMITERS
from lakeweir.project.rules.headers import bronze_names

_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
_SPLIT_NUMBER = re.compile(
    r"(?:^|,)[^,\d]{0,4}\d+(?:\.\d{3})*,(?:\d{3}\.\d+|\d{1,3})[^,\d]{0,4}(?:,|$)"
)


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header: Header
    offset: int
    """The byte of the first block at which the records start."""
    sample: Rows
    spare: int = 0
    """How many trailing fields a record may omit. 0 unless this sender habitually omits them."""

    @property
    def dialect(self) -> Dialect:
        return Dialect(self._split, self._join, self.delimiter, self.spare)

    @property
    def fitting(self) -> list[Sequence[str]]:
        return [row for row in self.sample if self.dialect.fits(row, len(self.header.cells))]

    @property
    def usual_width(self) -> int:
        return _commonest_width(self.fitting) or len(self.header.cells)

    def lacks_only_its_end(self, raw: str) -> bool:
        """Whether a row lacks only the trailing delimiter that the other rows have."""
        width = len(self.header.cells)
        is_short = not raw.rstrip().endswith(self.delimiter) and len(self._split(raw)) == width - 1
        return is_short and self._ends_in_a_delimiter

    @cached_property
    def _ends_in_a_delimiter(self) -> bool:
        return not (self.header.cells[-1] or any(row[-1] for row in self.fitting))

    def _split(self, raw: str) -> list[str]:
        try:
            return next(csv.reader([raw], delimiter=self.delimiter, skipinitialspace=True))
        except csv.Error:
            return [raw]

    def _join(self, cells: Sequence[str]) -> str:
        csv.writer(text := io.StringIO(), delimiter=self.delimiter).writerow(cells)
        return text.getvalue().removesuffix("\r\n")


def find_layout(block: bytes, entity: Entity) -> Layout:
    if "\0" in block[:800].decode(errors="ignore")[:200].partition("\n")[0]:
        raise UnreadableError(
            f"is not {entity.file.encoding} text; set file.encoding if it is in another, "
            "such as utf-16"
        )
    delimiters = (entity.file.delimiter,) if entity.file.delimiter else _worth_trying(block)
    layouts = [layout for each in delimiters if (layout := _layout_by(each, block, entity))]
    if not layouts:
        raise UnreadableError("has no header; even a file without records needs one")
    if entity.file.header:
        best = _best_fitting(layouts, len(entity.file.header))
    elif any(layout.header.matches for layout in layouts):
        best = max(layouts, key=lambda layout: (layout.header.matches, len(layout.header.cells)))
    else:
        best = max(layouts, key=_looks)
    is_cut = len(best.sample) < 2 and not block.endswith((b"\n", b"\r", b'"'))
    return best if is_cut else replace(best, spare=_spare_fields(best, entity))


def has_split_number(row: Sequence[str], delimiter: str) -> bool:
    """Whether an unquoted `1,234.50` or `376,03` may have given the row an extra field."""
    return bool(_SPLIT_NUMBER.search(delimiter.join(cell.replace(",", "") for cell in row)))


def _worth_trying(block: bytes) -> list[str]:
    """Return the delimiters to try: the comma, those in the block, and one that is absent."""
    absent = [each for each in DELIMITERS if each != "," and each.encode() not in block]
    return [each for each in DELIMITERS if each not in absent[1:]]


def _layout_by(delimiter: str, block: bytes, entity: Entity) -> Layout | None:
    rows, starts, ends = [], [0], [0]

    def lines() -> Iterator[str]:
        for line in _LINE.finditer(block):
            ends.append(line.end())
            yield line[0].decode()

    with suppress(csv.Error):  # A record that `csv` refuses can only be below the header.
        reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
        for row in islice(reader, ROWS_SEARCHED):
            rows.append([cell.strip() for cell in row[: limits.HEADER_FIELDS.most + 1]])
            starts.append(ends[-1])
    header = find_header(rows, entity)
    if header is None:
        return None
    skips = [LinePattern(pattern) for pattern in entity.file.skip_rows]
    below = rows[header.first_record :]
    sample = [row for row in below if any(row) and not any(skip.search(row) for skip in skips)]
    may_widen = bool(entity.file.header) or _end_in_delimiters(sample, header, delimiter)
    header = _as_wide_as_records(header, sample, may_widen=may_widen)
    return Layout(delimiter, header, starts[header.first_record], sample)


def _looks(layout: Layout) -> tuple[bool, int, int, bool]:
    """Score a layout by shape, when no header matches the rules. In a tie, the comma loses."""
    cells = layout.header.cells
    is_other = len(cells) > 1 and layout.delimiter != ","
    return not _cuts_decimals(layout), support(cells, layout.sample), len(cells), is_other


def _cuts_decimals(layout: Layout) -> bool:
    """Whether splitting at commas would cut decimals like `12,50`, as another delimiter fits."""
    lines = [layout.delimiter.join(row) for row in (layout.header.cells, *layout.sample)]
    if layout.delimiter != "," or any(re.search(r"\D,|,\D", line) for line in lines):
        return False
    counts = ({line.count(mark) for line in lines} for mark in DELIMITERS if mark != ",")
    return any(len(each) == 1 and min(each) > 1 for each in counts)


def _end_in_delimiters(sample: Rows, header: Header, delimiter: str) -> bool:
    """Whether the records end in equally many delimiters. A few may end in their last value."""
    width = len(header.cells)
    rows = [row for row in sample if len(row) >= width]
    longer = [row for row in rows if len(row) > width or not row[-1]]
    rows = longer if 2 * len(longer) > len(rows) else rows
    split = [row for row in rows if has_split_number(row, delimiter)]
    return len({*map(len, rows)}) == 1 and 2 * len(split) <= len(rows)


def _as_wide_as_records(header: Header, sample: Rows, *, may_widen: bool) -> Header:
    """Add or drop empty cells at the header's end, to match the records' trailing delimiters."""
    if len(header.cells) > limits.HEADER_FIELDS.most:
        return header  # It was cut off, and is refused if this layout is chosen.
    width = _commonest_width(_records(sample)) or len(header.cells)
    extra = width - len(header.cells)
    if may_widen and extra > 0 and not any(any(row[len(header.cells) :]) for row in sample):
        return replace(header, cells=[*header.cells, *[""] * extra])
    return header if any(header.cells[width:]) else replace(header, cells=header.cells[:width])


def _spare_fields(layout: Layout, entity: Entity) -> int:
    """Count the trailing fields that the sender omits, in every row or wherever they are empty.

    Anywhere else, a short row has lost a field, and nothing says which.
    """
    width = len(layout.header.cells)
    rows = [row for row in _records(layout.sample) if len(row) <= width]
    fewest = min(map(len, rows), default=width)
    longer = [row for row in rows if len(row) > fewest]
    if fewest in (1, width) or not layout.header.is_written:
        return 0
    if any(not row[-1] or has_split_number(row, layout.delimiter) for row in longer):
        return 0
    if longer:
        return width - fewest if _line_up(rows, fewest) else 0
    names = bronze_names(layout.header.cells)
    needed = {c for name in needed_columns(entity) for c in bound_columns(entity, name, names)}
    return width - fewest if needed.isdisjoint(names[fewest:]) else 0


def _line_up(rows: Rows, fewest: int) -> bool:
    """Whether short rows are common and align with full rows, so lack only their last fields."""
    short, longer = ([r for r in rows if (len(r) == fewest) is wanted] for wanted in (True, False))
    columns = ([row[at] for row in longer if row[at]] for at in range(fewest))
    worded = [at for at, cells in enumerate(columns) if cells and not any(map(has_a_figure, cells))]
    are_figures = any(has_a_figure(row[at]) for row in short for at in worded)
    return len(short) > 1 and 10 * len(short) > len(rows) and not are_figures


def _records(sample: Rows) -> Rows:
    """Drop footers and wrapped descriptions, which may have any width."""
    figures = [sum(map(has_a_figure, row[:50])) for row in sample]
    least = min(2, max(figures, default=0))
    return [row for row, count in zip(sample, figures, strict=True) if count >= least]


def _commonest_width(rows: Rows) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=widths.__getitem__, default=0)


def _best_fitting(layouts: list[Layout], names: int) -> Layout:
    """Choose the layout that gives the records one field for each name in `file.header`."""
    best = max(layouts, key=lambda e: (e.header.is_written, len(e.fitting), -len(e.sample)))
    if best.sample and not (best.fitting or best.header.is_written):
        fields = max(len(layout.sample[0]) for layout in layouts if layout.sample)
        raise UnreadableError(f"has {fields} fields in a row, and file.header names {names}")
    return best
