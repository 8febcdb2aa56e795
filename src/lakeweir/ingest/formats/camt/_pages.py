"""A long statement comes in pages, in one file or in several."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lakeweir.ingest.formats._xml import Element
from lakeweir.ingest.formats.camt._entries import Booking
from lakeweir.ingest.formats.camt._values import account, name_of, number
from lakeweir.ingest.readers.table.extents import Extent


@dataclass
class Page:
    """Or several that follow each other. Most statements are one page."""

    elements: list[Element]
    bookings: list[Booking]
    first: int
    last: int
    has_more: bool

    @classmethod
    def of(cls, statement: Element, bookings: list[Booking]) -> "Page":
        own = statement.first(f"{statement.tag}Pgntn")
        paging = own or (statement.parent and statement.parent.first("GrpHdr/MsgPgntn"))
        page = int(number(paging, "PgNb") or 1) if paging else 1
        has_more = bool(paging and paging.text("LastPgInd") in ("false", "0"))
        return cls([statement], bookings, page, page, has_more)

    @property
    def is_whole(self) -> bool:
        return self.first <= 1 and not self.has_more

    def is_continued_by(self, other: "Page") -> bool:
        ours, theirs = (account(each.elements[0], "Acct") for each in (self, other))
        return self.has_more and other.first == self.last + 1 and ours == theirs


class Pages:
    """Those of one file. What they lack may be in the other files of its delivery."""

    def __init__(self) -> None:
        self._starts: dict[int, str] = {}
        self._open_ends: dict[int, str] = {}
        self._numbers: set[int] = set()

    def joined(self, pages: Iterable[Page]) -> Iterator[Page]:
        waiting: Page | None = None
        for page in pages:
            self._note(page)
            if waiting and waiting.is_continued_by(page):
                waiting.elements += page.elements
                waiting.bookings += page.bookings
                waiting.last, waiting.has_more = page.last, page.has_more
                continue
            if waiting:
                yield waiting
            waiting = page
        if waiting:
            yield waiting

    def extents(self, records: int) -> Iterator[Extent]:
        if lacking := [n for n in self._open_ends if n + 1 not in self._numbers]:
            yield Extent(None, f"{self._open_ends[lacking[0]]}, and not the last")
        elif lacking := [n for n in self._starts if n - 1 not in self._numbers]:
            yield Extent(None, self._starts[lacking[0]], records + 1)

    def _note(self, page: Page) -> None:
        told = f"page {page.first} of {name_of(page.elements[0])}"
        self._numbers.add(page.first)
        if page.first > 1:
            self._starts[page.first] = told
        if page.has_more:
            self._open_ends[page.first] = told
