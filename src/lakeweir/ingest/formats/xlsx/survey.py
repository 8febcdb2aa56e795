"""Scans a sheet's XML for what calamine omits, misreads or would run out of memory on.

calamine gives no formats, takes a formula without a saved result for an empty cell, rounds long
integers, and lets a cell overwrite another. And it lays the whole sheet out in memory.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from lakeweir.core import limits
from lakeweir.ingest.formats.xlsx.parts import Parts
from lakeweir.ingest.formats.xlsx.xml_cells import XmlCells, cut_at
from lakeweir.ingest.readers.limits import UnreadableError, require
from lakeweir.ingest.readers.workbook.cells import ZEROS, formats_table, from_serial
from lakeweir.ingest.readers.workbook.number_formats import has_currency_or_sign

_SHORT_TEXT = 200
"""Copies of a string of up to this many bytes are covered by the allowance for a cell's tags."""
_EMPTY_FOR_A_CELL = 10

_VALUE = r"<v(?:\s[^>]*)?>"
_FORMULA = r"<f[\s>/]"
_HAS_CONTENT = r"<(?:v|is)\b"
_TYPE = r"""^[^>]*\st\s*=\s*["'](?:{})["']"""
_IS_ERROR = _TYPE.format("e")
_IS_TEXT = _TYPE.format("s|str|inlineStr|b|e|d")


@dataclass
class Survey:
    widths: list[int] = field(default_factory=list)
    """The number of cells in each row, starting at row 1."""
    values: dict[int, list[tuple[int, object]]] = field(default_factory=lambda: defaultdict(list))
    """By row: (column, true value) for each cell that calamine misreads."""
    zeros: dict[int, list[tuple[int, str]]] = field(default_factory=lambda: defaultdict(list))
    """By row: (column, format) for each cell with a zero-padding format such as `00000`."""
    formats: pa.Table = field(default_factory=lambda: formats_table([], [], []))
    errors: set[int] = field(default_factory=set)
    """The rows that have an error cell, such as `#N/A`."""


def survey(parts: Parts, title: str) -> Survey:
    found, corner, filled = Survey(), (0, 0), 0
    for pieces in filter(len, (cut_at(xml, b"row", b"c") for xml in parts.rows(title))):
        cells, widths = XmlCells.of(pieces, after=len(found.widths))
        found.widths += widths
        odd = cells.where(cells.matching(rf"{_FORMULA}|{_VALUE}(?:-|\d{{16}})|{_IS_ERROR}"))
        found.errors.update(odd.rows[odd.matching(_IS_ERROR)].tolist())
        for row, at, value in _misread(odd, parts):
            found.values[row].append((at, value))
        _note_formats(cells, parts, found)
        _require_little_text(cells, parts)
        has_value = cells.matching(_HAS_CONTENT)
        last = cells.rows[has_value].max(initial=0), cells.places[has_value].max(initial=0) + 1
        corner, filled = tuple(np.maximum(corner, last)), filled + has_value.sum()
    parts.empty_cells += max(0, int(corner[0]) * int(corner[1]) - _EMPTY_FOR_A_CELL * filled)
    if parts.empty_cells > limits.EMPTY_CELLS.most:
        raise UnreadableError(
            f"has {limits.EMPTY_CELLS}: the sheet {title} reaches to row {corner[0]:,} and "
            f"column {corner[1]:,}; clear its stray cells"
        )
    return found


def _misread(cells: XmlCells, parts: Parts) -> Iterator[tuple[int, int, object]]:
    """Yield (row, column, true value) for uncomputed formulas, long integers and negative dates."""
    is_text = cells.matching(_IS_TEXT)
    has_result = cells.matching(rf"{_VALUE}\s*[^<\s]") | (is_text & cells.matching(_HAS_CONTENT))
    for row, at, xml in cells.where(cells.matching(_FORMULA) & ~has_result):
        formula = re.search(r"<f(?:\s[^>]*)?>([^<]*)", xml)
        yield row, at, f"={html.unescape(formula[1]) if formula else ''}"
    numbers = cells.where(~is_text)
    long = rf"{_VALUE}(-?\d{{16,}})<"
    for row, at, xml in numbers.where(numbers.matching(long)):
        yield row, at, int(re.findall(long, xml)[0])
    early = rf"{_VALUE}(-[^<]+)"
    for row, at, xml in numbers.where(numbers.matching(early) & numbers.in_style(parts.dates)):
        yield row, at, from_serial(float(re.findall(early, xml)[0]), is_1904=parts.is_1904)


def _note_formats(cells: XmlCells, parts: Parts, found: Survey) -> None:
    for code in {code for style, code in parts.formats.items() if style not in parts.dates}:
        styles = [style for style, each in parts.formats.items() if each == code]
        if ZEROS.fullmatch(code):
            own = cells.where(cells.in_style(styles))
            own = own.where(own.matching(rf"^[^>]*>\s*{_VALUE}\d+<") & ~own.matching(_IS_TEXT))
            for row, at, _ in own:
                found.zeros[row].append((at, code))
        elif has_currency_or_sign(code):
            own = cells.where(cells.in_style(styles))
            is_number = own.matching(f"{_VALUE}[-0.]*[1-9]") & ~own.matching(_IS_TEXT)
            own = own.where(is_number | own.matching(_FORMULA))
            more = formats_table(own.rows, own.places, pa.repeat(code, len(own.rows)))
            found.formats = pa.concat_tables([found.formats, more])


def _require_little_text(cells: XmlCells, parts: Parts) -> None:
    """Limit the size of shared strings, which calamine copies into every cell that uses them."""
    if parts.text_sizes.max(initial=0) > _SHORT_TEXT:
        shared = cells.where(cells.matching(_TYPE.format("s")))
        sizes = parts.text_sizes[shared.numbers(rf"{_VALUE}(?P<index>\d+)")]
        require(limits.RECORD, int(np.bincount(shared.rows, sizes).max(initial=0)))
        parts.copied_text += int(sizes.sum())
        parts.growth.require(limits.AS_TEXT, parts.copied_text)
