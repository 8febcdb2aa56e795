"""Reads the tables of a web page that is named `.xls`, as Excel does: as one sheet of text."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from html.parser import HTMLParser

from lakeweir.core import limits
from lakeweir.ingest.formats._format import File, Format
from lakeweir.ingest.readers.chunk import Chunk
from lakeweir.ingest.readers.limits import UnreadableError, require
from lakeweir.ingest.readers.workbook.cells import Formatted, Sheet, SheetBuilder, extend
from lakeweir.ingest.readers.workbook.reader import read_workbook

_START = re.compile(
    r"(?is)(<\?xml.*?\?>\s*)?(<!--.*?-->\s*)*<(!doctype html|html|head|body|meta|style|table|div)\b"
)
_BLOCK = 2**20


class _Tables(HTMLParser):
    """Collects the rows of all tables. Text between tables is a row. End tags are optional."""

    def __init__(self, file: File) -> None:
        super().__init__()
        self.builder, self.begun, self.ended = SheetBuilder(file.growth), 0, 0
        self._row: list[Formatted] = []
        self._text: list[str] = []
        self._spans: tuple[int, int] | None = None
        self._taken: dict[int, int] = {}
        """For each column, how many more rows are covered by a `rowspan` from above."""
        self._is_shown = True

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._part(tag)
        self.begun += tag == "table"
        self._is_shown = tag not in ("style", "script", "title")
        if tag in ("td", "th"):
            self._spans = _span(dict(attrs).get("colspan")), _span(dict(attrs).get("rowspan"))

    def handle_endtag(self, tag: str) -> None:
        self._part(tag)
        self.ended += tag == "table"
        self._is_shown = True

    def handle_data(self, data: str) -> None:
        self._text += [data] * self._is_shown

    def _part(self, tag: str) -> None:
        is_break = tag in ("br", "p", "div", "h1", "h2", "h3", "h4", "body")
        if tag in ("td", "th"):
            self._end_cell()
        elif tag in ("tr", "table") or (is_break and not (self._spans or self._row)):
            self._end_cell()
            if self._row:
                self.builder.add(self._row)
                self._row, self._taken = [], {at: n - 1 for at, n in self._taken.items() if n > 1}
        elif is_break:
            self._text.append(" ")

    def _end_cell(self) -> None:
        text = re.sub(r"[ \t\r\n]+", " ", "".join(self._text)).strip()
        if text or self._spans:
            (across, down), at = self._spans or (1, 1), len(self._row)
            while at in self._taken:
                at += 1
            extend(self._row, at - len(self._row), (text or None, ""))
            extend(self._row, 0, (None, ""), across - 1)
            self._taken |= dict.fromkeys(range(at, at + across), down) if down > 1 else {}
        self._text, self._spans = [], None


def _span(text: str | None) -> int:
    return max(1, int(text)) if text and text.isdecimal() else 1


def _read(file: File) -> Iterator[Chunk]:
    tables = _Tables(file)
    blocks = iter(lambda: file.stream.read(_BLOCK), b"")
    for at, text in enumerate(codecs.iterdecode(blocks, file.entity.file.encoding)):
        tables.feed(text if at else text.lstrip("\ufeff"))
        require(limits.RECORD, len(tables.rawdata))
    tables.close()
    if not tables.begun or tables.ended < tables.begun:
        lack = "whose table does not end" if tables.begun else "without a table"
        raise UnreadableError(f"is a web page {lack}")
    sheet = Sheet("Table", is_hidden=False, read=tables.builder.cells)
    # It has no sheets to choose from.
    entity = file.entity.model_copy(
        update={"file": file.entity.file.model_copy(update={"sheet": ()})}
    )
    return (replace(chunk, sheet=None) for chunk in read_workbook([sheet], entity, "HTML"))


FORMAT = Format(
    name="HTML table",
    endings=(),
    # Under any other name, a web page is more likely a login form or an error than an export.
    signature=lambda file: (
        file.name.lower().endswith(".xls") and bool(_START.match(file.opening.lstrip()))
    ),
    read=_read,
)
