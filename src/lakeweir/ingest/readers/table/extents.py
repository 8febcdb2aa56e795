"""Checks a file's stated record count, page number or grand total against its whole delivery."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.table.labels import is_count
from lakeweir.ingest.readers.table.lines import Line

_N = r"(?<![\d.,:/])(\d{1,3}(?:[.,]\d{3}){1,4}|\d{1,12})(?![.,:/]?\d)"
_OF = "(?:of|out of|von|de|sur|di|van|av|af|z|из)"
_PAGE = re.compile(
    r"\b(?:page|pag|seite|p[aá]gina|sida|side|strona|blad|страница)"
    rf"\W*(\d{{1,6}}) ?(?:{_OF}|/) ?{_N}",
    re.IGNORECASE,
)
_SHARE = re.compile(rf"{_N}(?: \w+)? {_OF} {_N}", re.IGNORECASE)
_CUT_OFF = re.compile(
    r"^\W*(?:(?:fatal |sql )?(?:error|fehler|erreur|errore|erro)(?: \d+)?(?: \(\w+\))? ?:|fatal:"
    r"|ora-\d{5}|msg \d+\W+level \d|traceback \(most)"
    r"|\b(?:data|rows|results?|records|export|output|report|list)\b[^.]{0,30}"
    r"\b(?:truncated|incomplete|exceed(?:ed|s) the (?:allowed|maximum|limit))"
    r"|\b(?:row|record|export|result) limit (?:of [\d,]+ )?(?:was )?(?:reached|exceeded)"
    r"|\b(?:abgeschnitten|tronqu[ée]|truncad[oa])",
    re.IGNORECASE,
)
_AGAIN = "Have all of it exported, and deliver that."
_TOGETHER = (
    "If it comes in pages, they go together in one delivery: "
    "`weir deliver {entity} FIRST_PAGE SECOND_PAGE ...`, or one manifest that lists them all. "
    "Then retire each page that was delivered by itself."
)


@dataclass(frozen=True)
class Extent:
    """A file's claim that more records exist, like "Page 1 of 3". Other files may have them."""

    row: int | None
    text: str
    records: int | None = None
    """The total number of records, if the file states it."""
    is_broken_off: bool = False

    def hold(self, entity: str) -> Hold:
        detail = f"says {self.text[:100]!r} {place_of(self.row)}, so records are missing"
        remedy = _AGAIN if self.is_broken_off else f"{_AGAIN} {_TOGETHER.format(entity=entity)}"
        return Hold(cause=Cause.CUT_SHORT, detail=detail, remedy=remedy, row=self.row)


def place_of(row: int | None) -> str:
    """Word a position for a message: "in row 12", or "beside its records" for a JSON field."""
    return f"in row {row:,}" if row else "beside its records"


def unmet(
    extents: Mapping[str, Sequence[Extent]], records: int, entity: str
) -> Iterator[tuple[str, Hold]]:
    """Yield (file, hold) for each claim of more records that the whole delivery does not meet."""
    has_no_last_page = all(any(e.records is None for e in own) for own in extents.values())
    for file, own in extents.items():
        for extent in own:
            is_short = has_no_last_page if extent.records is None else records < extent.records
            if is_short or extent.is_broken_off:
                yield file, extent.hold(entity)


def stated_extents(lines: Sequence[Line], skipped: Set[int], records: int) -> Iterator[Extent]:
    """Find claims of more records in titles and footers, like "Page 1 of 3" or "Data truncated"."""
    named = (line.row for line in lines if line.is_identified and line.row not in skipped)
    last_record, pages = max(named, default=0), []
    others = sum(bool(line.amounts) for line in lines if line.row in skipped)
    remarks = (n for n in lines if n.is_title or not (n.is_identified or n.values))
    for line in remarks:
        row, text = line.row, " ".join(filter(None, line.cells))[:500]
        if page := _PAGE.search(text):
            is_open = row > last_record and _whole(page[1]) < _whole(page[2])
            pages = [Extent(row, text)] * is_open
        elif (share := _SHARE.search(text)) and _whole(share[1]) == records < _whole(share[2]):
            yield Extent(row, text, _whole(share[2]))
        elif is_count(text) and (count := re.search(_N, text)):
            if _whole(count[1]) > records + others:
                yield Extent(row, text, is_broken_off=True)
        elif row > last_record and _CUT_OFF.search(text):
            yield Extent(row, text, is_broken_off=True)
    yield from pages


def _whole(text: str) -> int:
    return int(re.sub(r"\D", "", text))


@dataclass(frozen=True)
class GrandTotal:
    """A total that may cover several tables: a workbook's sheets, or a delivery's files."""

    hold: Hold
    stated: Sequence[Decimal]
    beside: Sequence[Decimal] = ()
    """Every number on the total's sheet, if that is an unread sheet such as a summary."""

    def disagrees(self, sums: Collection[Decimal]) -> bool:
        """Whether the total contradicts the sums. One on an unread sheet must be within 20%."""

        def is_met(figure: Decimal) -> bool:
            return any(abs(figure - total) <= Decimal("0.005") for total in sums)

        if not self.beside:
            return not all(map(is_met, self.stated))
        is_near = any(5 * abs(f - total) < abs(f) for f in self.stated for total in sums)
        return is_near and not any(is_met(figure) for figure in self.beside if figure)
