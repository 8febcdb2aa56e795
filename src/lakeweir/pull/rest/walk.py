"""From the first page to the last, past pages that are empty or that repeat an earlier one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from lakeweir.errors import ServiceError
from lakeweir.project.pulls import CursorPaging, NumberedPaging, Rest
from lakeweir.pull.rest.api import Api
from lakeweir.pull.rest.page import Page

_MOST_IDLE_PAGES = 100


@dataclass
class Walk:
    pull: Rest
    api: Api
    pause: Callable[[float], None]
    has_keys: bool
    rows: int = 0
    _idle: int = 0
    """Pages in a row that brought nothing."""
    _urls: set[str] = field(default_factory=set)
    _contents: set[str] = field(default_factory=set)
    _totals: set[int] = field(default_factory=set)

    def pages(self, url: str | None) -> Iterator[Page]:
        """Those that bring records. Raises at the end unless they can be all there are."""
        page_count = None
        while url:
            page = self._fetch(url)
            if total := page.evident_total:
                self._totals.add(total)
            if page.content in self._contents:
                self._pass_over(page)
            elif page.records:
                self._contents.add(page.content)
                self.rows, self._idle = self.rows + len(page.records), 0
                yield page
            page_count = page.page_count
            url = self._after(page)
        # The least, since records may come and go while the pages are read.
        if self.rows < (total := min(self._totals, default=0)):
            raise self._failure(f"counts {total:,} records, and its pages held {self.rows:,}")
        # Some APIs count the records of a page under the same name.
        if page_count and len(self._urls) < page_count != len(page.records):
            raise self._failure(f"counts {page_count:,} pages, and {len(self._urls):,} were read")

    def _fetch(self, url: str) -> Page:
        """An empty or a repeated page may be a passing fault, so it is asked for once more."""
        self._urls.add(url)
        self._idle += 1
        page = Page(self.pull, url, self.api.get(url))
        if page.content in self._contents:
            self.pause(1)
        elif page.records:
            return page
        return Page(self.pull, url, self.api.get(url))

    def _pass_over(self, repeated: Page) -> None:
        """It may stand in a lost page's place, unless a cursor or the total says otherwise."""
        if not self.has_keys or (repeated.is_numbered and self.pull.total is None):
            raise self._failure("keeps giving a page that it gave before")

    def _after(self, page: Page) -> str | None:
        if self._idle > _MOST_IDLE_PAGES:
            raise self._failure(f"gave {_MOST_IDLE_PAGES} pages in a row with nothing new")
        if isinstance(self.pull.paging, NumberedPaging):
            is_counted_out = page.total is not None and self.rows >= page.total
            if not is_counted_out and self._idle <= 1:
                return page.following
            page.require_no_sign_of_more(may_point_on=True)
            return None
        if page.following is None and not self._is_told_of_more:
            page.require_no_sign_of_more(may_point_on=False)
        if page.following == page.url and not (page.records or self._is_told_of_more):
            return None  # A feed that has been read to its end hands the same cursor back.
        if page.following in self._urls:
            raise self._failure("leads back to a page that it gave before")
        return page.following

    @property
    def _is_told_of_more(self) -> bool:
        return isinstance(self.pull.paging, CursorPaging) and self.pull.paging.more is not None

    def _failure(self, what: str) -> ServiceError:
        return ServiceError(
            f"{self.pull.url} {what}. Nothing was delivered. If it goes on, check `paging`."
        )
