"""Walk an API's pages from first to last, past any that are empty or repeat an earlier one."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal

from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.core.ports import RefusedError
from lakeweir.ingest.pull.rest.api import Api, Request
from lakeweir.ingest.pull.rest.page import Page
from lakeweir.project.pulls.rest import CursorPaging, NumberedPaging, OffsetPaging, Rest

_MOST_IDLE_PAGES = 100
_FIGURE = re.compile(r"-?[0-9]{1,20}(\.[0-9]{1,8})?")


@dataclass
class Walk:
    pull: Rest
    api: Api
    pause: Callable[[float], None]
    has_keys: bool
    stagger: int = 0
    """With offsets, the first page is cut this many records short, which moves all page ends."""
    rows: int = 0
    totals: list[int] = field(default_factory=list)
    """The count of all records, from each page that gave one."""
    _bare_totals: set[int] = field(default_factory=set)
    _sums: defaultdict[str, Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    """The sum of each field of the records, to tell whether a bare total is money."""
    _idle: int = 0
    """How many pages in a row have brought no new records."""
    _asked: set[Request] = field(default_factory=set)
    _contents: set[str] = field(default_factory=set)

    def pages(self, request: Request | None) -> Iterator[Page]:
        """Yield the pages that bring records. Raise at the end if some may be missing."""
        while request:
            page = self._fetch(request)
            if len(self._asked) == 1:
                page = first = self._as_first(page)
            if (total := page.evident_total) or page.total == 0 == self.rows:
                self.totals.append(total or 0)
            if page.content in self._contents:
                self._pass_over(page)
            elif page.records:
                self._contents.add(page.content)
                self.rows, self._idle = self.rows + len(page.records), 0
                self._add_up(page)
                yield page
            request = self._after(page)
        # Some APIs count the records of a page under the same name.
        if (count := page.page_count) and len(self._asked) < count != len(page.records):
            raise self._failure(f"counts {count:,} pages, and {len(self._asked):,} were read")
        self._require_counted()
        if len(self._contents) == 1 and self.rows > 1:
            self._require_one_page(first)

    def _add_up(self, page: Page) -> None:
        if total := page.bare_total:
            self._bare_totals.add(total)
            for name, value in (each for record in page.records for each in record.items()):
                if isinstance(value, str) and _FIGURE.fullmatch(value):
                    self._sums[name] += Decimal(value)

    def _require_counted(self) -> None:
        """Raise if the rows read do not fit the counts that the API gave, which may vary."""
        money = {abs(each) * unit for each in self._sums.values() for unit in (1, 100)}
        if len(self._contents) > 1 and len(self._bare_totals) == 1:  # The same on every page.
            self.totals += (each for each in self._bare_totals if each not in money)
        least, most = min(self.totals, default=0), max(self.totals, default=0)
        # With keys, a record that comes twice counts once. A count that is not declared may be
        # that of one page.
        has_too_many = self.pull.total and not self.has_keys and self.rows > most
        if self.rows < least or has_too_many:
            total = most if has_too_many else least
            raise self._failure(f"counts {total:,} records, and its pages held {self.rows:,}")

    def _require_one_page(self, first: Page) -> None:
        """Check that there is no second page, which a wrong `total` or `kind` would hide."""
        paging = self.pull.paging
        if not isinstance(paging, NumberedPaging | OffsetPaging):
            return
        request = first.request.setting(paging.param, paging.first + 1)
        if request in self._asked:
            return
        try:
            second = Page(self.pull, request, self.api.ask(request))
        except RefusedError:  # As some APIs answer for a page past the last.
            return
        is_as_full = len(second.records) == second.total and second.content != first.content
        is_another = second.lines and set(second.lines).isdisjoint(first.lines)
        if is_as_full or (is_another and second.total == first.total):
            raise UsageError(
                f"{self.pull.url} has other records at {paging.param}={paging.first + 1}. Either "
                "that counts pages, which is `kind: page`, or what `total` names is not their "
                "number. Nothing was delivered."
            )

    def _as_first(self, page: Page) -> Page:
        if self.pull.total and page.total is None:
            raise UsageError(
                f"The reply of {self.pull.url} has no count at {self.pull.total_place}."
            )
        kept = len(page.records) - self.stagger
        return replace(page, most=kept) if self.stagger and kept > 0 else page

    def _fetch(self, request: Request) -> Page:
        # An empty or a repeated page may be a transient fault, so it is asked for once more.
        self._asked.add(request)
        self._idle += 1
        page = Page(self.pull, request, self.api.ask(request))
        if page.content in self._contents:
            self.pause(1)
        elif page.records:
            return page
        return Page(self.pull, request, self.api.ask(request))

    def _pass_over(self, repeated: Page) -> None:
        """Skip a repeated page, but raise if it may stand in the place of a lost one."""
        if not self.has_keys or (repeated.is_numbered and self.pull.total is None):
            raise self._failure("keeps giving a page that it gave before")

    def _after(self, page: Page) -> Request | None:
        if self._idle > _MOST_IDLE_PAGES:
            raise self._failure(f"gave {_MOST_IDLE_PAGES} pages in a row with nothing new")
        if isinstance(self.pull.paging, NumberedPaging | OffsetPaging):
            is_counted_out = self.pull.total and self.rows >= self.totals[-1]
            if page.following and not is_counted_out and self._idle <= 1:
                return page.following
            page.require_no_sign_of_more(may_point_on=True)
            return None
        if page.following is None and not self._is_told_of_more:
            page.require_no_sign_of_more(may_point_on=False)
        if page.following == page.request and not (page.records or self._is_told_of_more):
            return None  # A feed that has been read to its end hands the same cursor back.
        if page.following in self._asked:
            raise self._failure("leads back to a page that it gave before")
        return page.following

    @property
    def _is_told_of_more(self) -> bool:
        return isinstance(self.pull.paging, CursorPaging) and self.pull.paging.more is not None

    def _failure(self, what: str) -> ServiceError:
        return ServiceError(
            f"{self.pull.url} {what}. Nothing was delivered. If it goes on, check `paging`."
        )
