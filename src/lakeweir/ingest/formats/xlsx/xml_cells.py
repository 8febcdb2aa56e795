"""Finds the cells in a sheet's XML without parsing it, so that Arrow can search millions."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.core import limits
from lakeweir.ingest.readers.limits import require
from lakeweir.ingest.readers.table.columns import flags

_MAY_HAVE_PREFIXES = re.compile(rb":(?:sheetData|row|c|v|f|is|sst|si)[\s>/]")
_PREFIX = re.compile(rb"(</?)[^\s<>:]+:")
_ENDS_A_NAME = np.isin(np.arange(256), [*b" \t\r\n>/"])

_USUAL_PLACE = r'^<[a-z]+ r="(?P<letters>[A-Z]*)(?P<digits>\d+)"'
_ANY_PLACE = r"""^[^>]*?\sr\s*=\s*["'](?P<letters>[A-Za-z]*)(?P<digits>\d*)"""
_STYLE = r"""^[^>]*?\ss\s*=\s*["'](?P<style>\d+)"""


def whole_elements(blocks: Iterator[bytes], name: bytes, parent: bytes) -> Iterator[bytes]:
    """Yield XML in blocks of whole `name` elements, without namespaces, until `parent` ends."""
    rest = b""
    for block in blocks:
        xml = rest + block
        xml = _PREFIX.sub(rb"\1", xml) if _MAY_HAVE_PREFIXES.search(xml) else xml
        if (end := xml.rfind(b"</" + parent)) >= 0:
            rest = xml[:end]
            break
        cut = max(0, xml.rfind(b"<" + name))
        yield xml[:cut]
        rest = xml[cut:]
        require(limits.RECORD, len(rest))
    yield rest
    for _ in blocks:  # The checksum is at the end.
        pass


def cut_at(xml: bytes, *names: bytes) -> pa.Array:
    """Split the XML before each tag that has one of these names."""
    data = np.frombuffer(xml + bytes(10), np.uint8)
    tags = np.flatnonzero(data == ord("<"))
    found = [np.array([len(xml)])]
    for name in names:
        starts = tags
        for at, letter in enumerate(name, start=1):
            starts = starts[data[at:][starts] == letter]
        found.append(starts[_ENDS_A_NAME[data[len(name) + 1 :][starts]]])
    offsets = np.sort(np.concatenate(found), kind="stable").astype(np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(xml)]
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)


@dataclass(frozen=True)
class XmlCells:
    xml: pa.Array
    rows: np.ndarray
    places: np.ndarray
    """Each cell's column, where A is 0."""

    @classmethod
    def of(cls, pieces: pa.Array, *, after: int) -> tuple["XmlCells", list[int]]:
        """Find each cell's row and column in `cut_at`'s pieces. Also return the rows' widths."""
        is_row = flags(pc.starts_with(pieces, "<row"))
        starts = np.append(np.flatnonzero(is_row), len(pieces))
        if not is_row[0]:
            raise ValueError("it has cells outside its rows")
        letters, digits = _references(pieces).flatten()
        stated = _whole(digits)
        require(limits.SHEET_ROWS, stated.max())
        numbers = _counted_on(np.append(after, stated[is_row]), np.append(True, stated[is_row] > 0))
        for at in np.flatnonzero(np.diff(numbers) <= 0)[:1]:
            raise ValueError(f"row {numbers[at + 1]:,} comes after row {numbers[at]:,}")
        require(limits.SHEET_ROWS, numbers[-1])
        row_of = np.repeat(numbers[1:], np.diff(starts))
        named = letters.fill_null(b"").dictionary_encode()
        columns = np.array([*map(_column, named.dictionary.to_pylist())])[named.indices.to_numpy()]
        columns = _counted_on(columns, is_row | (columns > 0))
        is_astray = ~is_row & (np.diff(columns, prepend=0) <= 0)
        is_astray |= flags(digits.is_valid()) & (stated != row_of)
        for at in np.flatnonzero(is_astray)[:1]:
            raise ValueError(f"the cells of row {row_of[at]:,} are out of order")
        require(limits.HEADER_FIELDS, columns.max())
        widths = np.zeros(numbers[-1] - after, np.int64)
        widths[numbers[1:] - after - 1] = columns[starts[1:] - 1]
        return cls(pieces, row_of, columns - 1).where(~is_row), widths.tolist()

    def __iter__(self) -> Iterator[tuple[int, int, str]]:
        xml = self.xml.cast(pa.string()).to_pylist()
        return zip(self.rows.tolist(), self.places.tolist(), xml, strict=True)

    def where(self, is_kept: np.ndarray) -> "XmlCells":
        return XmlCells(self.xml.filter(is_kept), self.rows[is_kept], self.places[is_kept])

    def matching(self, pattern: str) -> np.ndarray:
        return flags(pc.match_substring_regex(self.xml, pattern))

    def numbers(self, pattern: str) -> np.ndarray:
        """Return the integer that the pattern's one group finds in each cell, or 0."""
        return _whole(pc.extract_regex(self.xml, pattern).flatten()[0])

    def in_style(self, styles: Collection[int]) -> np.ndarray:
        return np.isin(self._styles, [*styles])

    @cached_property
    def _styles(self) -> np.ndarray:
        return self.numbers(_STYLE)


def _references(pieces: pa.Array) -> pa.Array:
    """Extract each piece's reference, such as `B2`. The usual pattern is several times as fast."""
    usual = pc.extract_regex(pieces, _USUAL_PLACE)
    return pc.extract_regex(pieces, _ANY_PLACE) if usual.null_count else usual


def _whole(digits: pa.Array) -> np.ndarray:
    return np.asarray(digits.cast(pa.int64()).fill_null(0))


def _counted_on(numbers: np.ndarray, is_stated: np.ndarray) -> np.ndarray:
    """Fill in missing row or column numbers, each as the number before it plus one."""
    places = np.arange(len(numbers))
    last_stated = np.maximum.accumulate(places * is_stated)
    return np.asarray(numbers[last_stated] + places - last_stated)


def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters.upper(), 0)
