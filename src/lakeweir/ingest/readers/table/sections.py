"""Reads a table in which the header repeats, such as a report with one section per account."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.core import limits
from lakeweir.ingest.ledger.records import SkippedRow
from lakeweir.ingest.readers.chunk import Chunk, Dialect, Section, cells_of, texts, with_last
from lakeweir.ingest.readers.limits import require
from lakeweir.ingest.readers.table.columns import Columns, flags, stacked, without_digits
from lakeweir.ingest.readers.table.header import Header
from lakeweir.ingest.readers.table.labels import Role, stem_of
from lakeweir.ingest.readers.table.lines import Line, LinePattern
from lakeweir.ingest.readers.table.shape import RecordShape
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import binding, bronze_names
from lakeweir.project.values.shapes import is_figure

_MOST_TITLES = 20
_MOST_CELLS = 4_000_000

Titles = Sequence[tuple[int, Sequence[str]]]


def in_sections(
    chunks: Iterable[Chunk], header: Header, entity: Entity, dialect: Dialect
) -> Iterator[Chunk]:
    """Find repeated headers in the chunks, and name each section's columns by its own header."""
    sections = _Sections(header, entity, dialect)
    for chunk, is_last in with_last(chain.from_iterable(map(_in_order, chunks))):
        yield sections.read(chunk, is_last=is_last)


class _Sections:
    def __init__(self, header: Header, entity: Entity, dialect: Dialect) -> None:
        self._entity, self._dialect = entity, dialect
        self._first = self._names = bronze_names(header.cells)
        declared = {each for name in entity.read_columns for each in entity.bindings(name)}
        self._known = {*declared, *map(binding, header.cells)} - {""}
        self._patterns = {name: LinePattern(p) for name, p in entity.file.above_header.items()}
        self._stems = {stem_of(cells) for _, cells in header.titles} - {""}
        self._above = self._values(header.titles)
        self._sections = [Section(header.first_record, header.titles)]
        self._headers = [*header.cells]
        self._carried: pa.Table | None = None
        self._shapes: dict[tuple[str, ...], RecordShape] = {}
        self._columns = Columns.of(entity, self._first)
        self._count = 0

    def read(self, chunk: Chunk, *, is_last: bool) -> Chunk:
        rows = pa.concat_tables([self._carried, chunk.rows]) if self._carried else chunk.rows
        parts, notes, start = [], [], 0
        for at, row, cells, is_header in self._breaks(rows):
            part, titles = self._with_titles_apart(rows[start : at + (not is_header)])
            parts.append(part)
            notes += [SkippedRow.of(*title, "title") for title in titles]
            self._start(Section(row, titles))
            if is_header:
                self._names = bronze_names(cells)
                self._headers += cells
                notes.append(SkippedRow.of(row, cells, "header"))
            start = at + 1
        # The next chunk may start with a header, whose titles are this one's last lines.
        rest = rows[start:]
        part, titles = (self._laid_out(rest), ()) if is_last else self._with_titles_apart(rest)
        self._carried = rest[rest.num_rows - len(titles) :]
        parts.append(part)
        sections, self._sections = tuple(self._sections), []
        headers, self._headers = tuple(dict.fromkeys(self._headers)), []
        filled = [part for part in parts if part.num_rows] or parts[-1:]
        joined = pa.concat_tables(filled, promote_options="default")
        return replace(
            chunk,
            rows=joined.combine_chunks() if filled[1:] else joined,
            headers=headers,
            sections=sections,
            layouts=tuple(dict.fromkeys(_layout(part) for part in parts if part.num_rows)),
            skipped_rows=tuple(notes),
        )

    def _start(self, section: Section) -> None:
        """Start a section. A new page keeps the `above_header` values; other titles reset them."""
        self._count += 1
        require(limits.UNUSUAL_ROWS, self._count)
        self._sections.append(section)
        roles = (self._shapes[self._names].title(*title).role for title in section.titles)
        values = self._values(section.titles)
        is_page = all(role and role is not Role.TOTAL for role in roles)
        self._above = self._above | values if values or is_page else {}

    def _values(self, titles: Titles) -> dict[str, str]:
        lines = [cells for _, cells in titles]
        return {name: v for name, each in self._patterns.items() if (v := each.value(lines))}

    def _breaks(self, rows: pa.Table) -> Iterator[tuple[int, int, Sequence[str], bool]]:
        """Yield the rows that start a section: repeated headers, and `above_header` matches."""
        places = np.flatnonzero(self._may_break(rows))
        lines = cells_of(rows.take(places), self._first, self._dialect) if len(places) else ()
        found = [
            (int(at), row, cells, is_header)
            for at, (row, cells, _) in zip(places, lines, strict=True)
            if (is_header := self._is_header(cells))
            or any(pattern.search(cells) for pattern in self._patterns.values())
        ]
        headers = [at for at, _, _, is_header in found if is_header]
        for at, row, cells, is_header in found:
            if is_header or not self._is_above_header(rows, at, headers):
                yield at, row, cells, is_header

    def _is_above_header(self, rows: pa.Table, at: int, headers: Sequence[int]) -> bool:
        """Whether an `above_header` match is only a later header's title, or is a record."""
        index = bisect_left(headers, at)
        end = headers[index] if index < len(headers) else rows.num_rows
        if end - at <= _MOST_TITLES and len(self._titles(rows[at:end])) == end - at:
            return True
        return not self._titles(rows[at : at + 1])

    def _may_break(self, rows: pa.Table) -> np.ndarray:
        """Flag the rows that may start a section: those with words where records have numbers."""
        columns = self._columns
        typed = sorted((*columns.dates, *columns.numbers), key=lambda name: rows[name].null_count)
        found = without_digits(rows[typed[0] if typed else self._first[0]])
        if found.any() and not self._patterns:
            others = rows.filter(found)
            named = flags(others["_malformed"].is_valid())
            cells = stacked(others, self._first[:10])
            words = pc.replace_substring_regex(pc.utf8_lower(cells), "[[:punct:][:space:]]", "")
            is_known = flags(pc.is_in(words, texts([*self._known])))
            found[found] = named | is_known.reshape(-1, others.num_rows).any(axis=0)
        return found

    def _is_header(self, cells: Sequence[str]) -> bool:
        filled = [cell for cell in cells if cell]
        known = {binding(cell) for cell in filled if len(cell) < 500} & self._known
        is_most = 2 * len(known) >= len(filled) and len(known) > 1
        others = (cell[:500] for cell in filled if binding(cell[:500]) not in known)
        has_figure = is_most and any(map(is_figure, others))
        return (is_most and not has_figure) or bronze_names(cells) == self._first

    def _with_titles_apart(self, rows: pa.Table) -> tuple[pa.Table, Titles]:
        titles = self._titles(rows)
        return self._laid_out(rows[: rows.num_rows - len(titles)]), titles

    def _titles(self, rows: pa.Table) -> Titles:
        """Return the last of these rows that are titles of the next section."""
        shape = self._shape_of(rows)
        titles: list[tuple[int, Sequence[str]]] = []
        last = rows[max(0, rows.num_rows - _MOST_TITLES) :]
        for row, cells, _ in reversed([*cells_of(last, self._first, self._dialect)]):
            line = shape.line(row, cells, is_whole=self._dialect.fits(cells, len(self._names)))
            if not (line.is_title_like or self._is_repeated_title(line)):
                break
            titles.insert(0, (row, cells))
        return titles

    def _shape_of(self, rows: pa.Table) -> RecordShape:
        shape = self._shapes.get(self._names)
        if shape is None or not shape.is_well_sampled:
            first = self._laid_out(rows[: 3 * _MOST_TITLES])
            shape = shape.after(first) if shape else RecordShape(self._entity, first)
            self._shapes[self._names] = shape
        return shape

    def _is_repeated_title(self, line: Line) -> bool:
        """Whether a line starts like a title of the first section, or matches `above_header`."""
        signs = [stem_of(line.cells) in self._stems, line.match([*self._patterns.values()])]
        if line.is_identified and (line.is_full or line.has_key):
            return all(signs) or (any(signs) and line.cells[0].endswith(":"))
        return any(signs)

    def _laid_out(self, rows: pa.Table) -> pa.Table:
        """Rename the columns by the section's header, and add its `above_header` values."""
        names = self._names
        if len(names) == len(self._first):
            rows = rows.rename_columns([*rows.column_names[:2], *names])
        else:
            lines = cells_of(rows, self._first, self._dialect)
            rows = self._dialect.table([(row, cells) for row, cells, _ in lines], names)
            rows = rows.sort_by("_source_row")
        added = bronze_names([*names, *self._above])[len(names) :]
        for name, value in zip(added, self._above.values(), strict=True):
            rows = rows.append_column(name, pa.repeat(value, rows.num_rows))
        return rows


def _in_order(chunk: Chunk) -> Iterator[Chunk]:
    """Sort a chunk's malformed rows back into file order, in pieces that limit memory."""
    rows, intact = chunk.rows, chunk.rows["_malformed"].null_count
    if intact == rows.num_rows:
        yield chunk
        return
    numbers = rows["_source_row"].to_numpy()
    firsts = np.sort(numbers)[:: max(1, _MOST_CELLS // rows.num_columns)]
    bounds = [*firsts, numbers.max() + 1]
    whole, broken = (np.searchsorted(part, bounds) for part in np.split(numbers, [intact]))
    for at in range(len(firsts)):
        parts = rows[whole[at] : whole[at + 1]], rows[intact:][broken[at] : broken[at + 1]]
        yield replace(chunk, rows=pa.concat_tables(parts).sort_by("_source_row"))


def _layout(rows: pa.Table) -> tuple[str, ...]:
    return tuple(name for name in rows.column_names[2:] if name[0] != "#")
