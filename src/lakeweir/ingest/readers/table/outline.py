"""Finds a table's header by the shape of a file's first rows, when no column name is known.

Records have dates and numbers, and a header has words above those. Titles, account summaries and
placeholders such as `Column1` may stand above it, and small tables of totals below.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from lakeweir.project.values.shapes import MOMENT, is_figure

Rows = Sequence[Sequence[str]]

_WIDEST, _LONGEST_FIGURE = 100, 50
_YEAR = re.compile(r"20[1-3]\d")
_RECORDS_COMPARED = 10


@dataclass(frozen=True)
class _Row:
    at: int
    cells: Sequence[str]
    filled: frozenset[int]
    figures: frozenset[int]
    is_dated: bool

    @classmethod
    def of(cls, at: int, cells: Sequence[str]) -> "_Row":
        texts = {n: c.strip() for n, c in enumerate(cells[:_WIDEST]) if re.search(r"[^\W_]", c)}
        figures = frozenset(n for n, text in texts.items() if has_a_figure(text))
        is_dated = any(MOMENT.fullmatch(texts[n]) for n in figures)
        return cls(at, cells, frozenset(texts), figures, is_dated)

    @property
    def names(self) -> set[int]:
        """The positions of the cells that could be column names, which include years."""
        return {n for n in self.filled if n not in self.figures or _YEAR.fullmatch(self.cells[n])}

    @property
    def may_be_a_header(self) -> bool:
        numbers = [self.cells[n].strip() for n in self.filled - self.names]
        return len(self.names) > len(numbers) and all(map(str.isdigit, numbers))

    @property
    def is_placeholder(self) -> bool:
        """Whether it reads `Column1,Column2` or `Unnamed: 0,Unnamed: 1`, maybe after a title."""
        stems = Counter(re.sub(r"\d+", "#", self.cells[n]) for n in self.filled - self.figures)
        numbered = (times for stem, times in stems.items() if stem.endswith("#"))
        return max(numbered, default=0) >= max(2, len(self.filled) - 1)

    def heads(self, record: "_Row") -> bool:
        """Whether this row could be the record's header: it has words above most of its values."""
        named = self.names - self.figures if record.figures == self.figures else self.names
        return (
            len(self.filled) > 1
            and len(named & record.figures) >= max(1, len((self.filled - named) & record.figures))
            and len(self.filled & record.filled) * 2 > len(record.filled)
        )


@dataclass
class _Table:
    header: _Row | None
    records: list[_Row] = field(default_factory=list)

    @property
    def weight(self) -> int:
        """A score for being the file's main table. Headers, dates and wide rows raise it."""
        rows = [row for row in self.records if self.header or len(row.filled) > 2]
        weight = sum(min(len(row.filled), 3) * (3 if row.is_dated else 1) for row in rows)
        return weight * (4 if self.header else 1)


def top_of_table(rows: Rows) -> int | None:
    """Return the position of the main table's header, or of a first record if it has none."""
    looks = [row for at, cells in enumerate(rows) if (row := _Row.of(at, cells)).filled]
    # In a tie the later table wins, since a summary comes before the records.
    main = max(reversed([*_tables(looks)]), key=lambda table: table.weight)
    if main.header:
        return main.header.at
    widths = Counter(len(row.cells) for row in main.records)
    first = max(main.records, key=lambda row: (widths[len(row.cells)], _size(row)), default=None)
    fullest = max(looks, key=lambda row: len(row.filled), default=None)
    top = first if main.weight else fullest
    return top.at if top else None


def is_a_record(cells: Sequence[str], below: Rows) -> bool:
    """Whether the row that was taken for a header is really a record."""
    row = _Row.of(0, cells)
    records = [each for each in (_Row.of(0, cells) for cells in below) if each.figures]
    is_header = row.may_be_a_header and (row.names == row.filled or any(map(row.heads, records)))
    return bool(row.figures) and not is_header


def support(top: Sequence[str], below: Rows) -> int:
    """Score how well these rows make a table, to compare one delimiter with another."""
    widths = Counter(len(cells) for cells in below if len(cells) > 1)
    usual = max(widths, key=widths.__getitem__, default=0)
    alike = [top, *(cells for cells in below if len(cells) == usual)] if len(top) > 1 else []
    weight = sum(3 if _Row.of(0, cells).is_dated else 1 for cells in alike)
    return weight * (1 if is_a_record(top, below[:_RECORDS_COMPARED]) else 2)


@lru_cache(maxsize=4096)
def has_a_figure(cell: str) -> bool:
    return len(cell) <= _LONGEST_FIGURE and bool(re.search("[0-9]", cell)) and is_figure(cell)


def _size(row: _Row) -> int:
    return min(len(row.filled), 3)


def _tables(rows: Sequence[_Row]) -> Iterator[_Table]:
    table, worded = _Table(None), list[_Row]()
    for at, row in enumerate(rows):
        following = next((each for each in rows[at + 1 :] if _is_figured(each)), None)
        is_heading = row.may_be_a_header and following and row.heads(following)
        if is_heading and not (row.figures and _continues(table, row)):
            worded.append(row)
        elif _is_figured(row):
            worded = [each for each in worded if each.heads(row)]
            if worded and not _continues(table, row):
                yield table
                records = [*filter(_is_figured, rows[at:])][:_RECORDS_COMPARED]
                table = _Table(max(worded, key=lambda each: _fitness(each, records)))
            table.records.append(row)
            worded = []
    yield table


def _is_figured(row: _Row) -> bool:
    return bool(row.figures) and len(row.filled) > 1


def _continues(table: _Table, record: _Row) -> bool:
    """Whether a record has the same shape as the table's records, and so belongs to that table."""
    return any(
        (each.figures, each.is_dated, len(each.cells))
        == (record.figures, record.is_dated, len(record.cells))
        for each in table.records
        if table.header or len(each.filled) > 2
    )


def _fitness(row: _Row, records: Sequence[_Row]) -> tuple[bool, int, int]:
    """Score a candidate header by its number of distinct names that are not record values."""
    values = {(n, each.cells[n]) for each in records for n in each.filled}
    columns = {n for n, _ in values}
    names = {row.cells[n] for n in row.filled & columns if (n, row.cells[n]) not in values}
    named = {name for name in names if name.strip().lower() not in ("n/a", "null", "none", "na")}
    return not row.is_placeholder, len(named), row.at
