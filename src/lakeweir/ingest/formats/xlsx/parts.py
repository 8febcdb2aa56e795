"""Reads the parts of an xlsx archive: its list of sheets, number formats and shared strings."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import NoReturn
from xml.etree.ElementTree import Element

import numpy as np
import pyarrow.compute as pc

from lakeweir.core import limits
from lakeweir.ingest.formats.xlsx.xml_cells import cut_at, whole_elements
from lakeweir.ingest.readers.limits import Growth
from lakeweir.ingest.readers.workbook.cells import Row
from lakeweir.ingest.readers.zipped import elements, members, xml_blocks

_ESCAPE = re.compile(rb"_x00(?!0[9Aa])[01][0-9A-Fa-f]_")
"""The escape for a control character, which XML cannot otherwise hold."""
_DATE = re.compile(r'(?i)(?!.*\[(h+|m+|s+)])(?:"[^"]*"|\[[^]]*]|[\\_*].|[^";[\\_*])*?[dmyhs]')
_BUILT_IN_DATES = {*map(str, range(14, 23)), "45", "47"}
_BYTES_FOR_A_STRING = 24


class Parts:
    def __init__(self, archive: zipfile.ZipFile, growth: Growth) -> None:
        self._archive, self.growth = archive, growth
        self._members = {m.filename.replace("\\", "/").lower(): m for m in members(archive)}
        self.escapes: dict[int, str] = {}
        """The escapes seen so far, such as `_x000D_`, by the character that each stands for."""
        self.empty_cells = self.copied_text = 0
        """Running totals of the empty cells and copied strings that calamine would allocate."""
        workbook, styles = self._tree("xl/workbook.xml"), self._tree("xl/styles.xml")
        self.sheets = dict(self._sheets(workbook))
        properties = workbook.find("{*}workbookPr")
        self.is_1904 = properties is not None and properties.get("date1904") in ("1", "true")
        declared = styles.iterfind("{*}numFmts/{*}numFmt")
        codes = {each.get("numFmtId"): each.get("formatCode", "") for each in declared}
        ids = [each.get("numFmtId") for each in styles.iterfind("{*}cellXfs/{*}xf")]
        self.formats = {style: codes[each] for style, each in enumerate(ids) if each in codes}
        """The custom number formats, by style. Built-in ones vary with the viewer's locale."""
        self.dates = {style for style, each in enumerate(ids) if each in _BUILT_IN_DATES}
        self.dates |= {style for style, code in self.formats.items() if _DATE.match(code)}
        self.text_sizes = self._text_sizes()

    def rows(self, title: str) -> Iterator[bytes]:
        return whole_elements(self._blocks(self.sheets[title]), b"row", b"sheetData")

    def as_written(self, row: Row) -> Row:
        """Turn control characters back into the escapes in the file, such as `_x000D_`."""
        return tuple(cell.translate(self.escapes) if type(cell) is str else cell for cell in row)

    def _sheets(self, workbook: Element) -> Iterator[tuple[str, str]]:
        """Yield each worksheet's title and path. Chart sheets have no cells, and are skipped."""
        links = {each.get("Id"): each.attrib for each in self._tree("xl/_rels/workbook.xml.rels")}
        for sheet in workbook.findall("{*}sheets/{*}sheet") or _missing("its list of sheets"):
            link = links[next(value for key, value in sheet.items() if key.endswith("}id"))]
            if link["Type"].endswith("/worksheet"):
                path = posixpath.normpath(posixpath.join("/xl", link["Target"]))[1:].lower()
                yield sheet.attrib["name"], path if path in self._members else _missing(path)

    def _text_sizes(self) -> np.ndarray:
        sizes = []
        for xml in whole_elements(self._blocks("xl/sharedstrings.xml"), b"si", b"sst"):
            sizes.append(pc.binary_length(cut_at(xml, b"si")))
            # calamine reserves memory for as many strings as the part claims to have.
            if claim := re.search(rb"<sst[^>]*uniqueCount\W+(\d+)", xml):
                self.growth.require(limits.AS_TEXT, _BYTES_FOR_A_STRING * int(claim[1]))
        return np.concatenate(sizes)

    def _tree(self, part: str) -> Element:
        return [*elements(self._blocks(part))][-1] if part in self._members else Element("absent")

    def _blocks(self, part: str) -> Iterator[bytes]:
        if member := self._members.get(part):
            for block in xml_blocks(self._archive, member, self.growth):
                self.escapes |= {int(e[2:6], 16): e.decode() for e in set(_ESCAPE.findall(block))}
                yield block


def _missing(what: str) -> NoReturn:
    raise ValueError(f"{what} is missing")
