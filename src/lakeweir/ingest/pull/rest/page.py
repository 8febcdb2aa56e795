"""One page of an API's reply: its records, its counts, and the request for the next page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import urljoin

from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.core.records import digest
from lakeweir.ingest.pull.rest.api import Request
from lakeweir.ingest.pull.rest.client import RANGE_OF_RECORDS, Reply
from lakeweir.ingest.pull.rest.exact import at, at_or_none, dump
from lakeweir.project.pulls.rest import (
    CursorPaging,
    Header,
    LinkPaging,
    NumberedPaging,
    OffsetPaging,
    Rest,
)
from lakeweir.project.values.currencies import ISO_CODES

_PROMISES_MORE = re.compile(r"(?i)(.*\.)?next_?(page|cursor|link|url)?_?(token)?")
_HAS_MORE = re.compile(
    r"(?i)(.*\.)?(has_?(more|next)(_?pages?)?|more_?(records|results)|(is_?)?truncated)"
)
_COUNTS_PAGES = re.compile(r"(?i)(.*\.)?(page_?count|total_?pages|last_?page)")
_CURRENCY = re.compile(r"(?i)((meta|data|result)\.)?currency(_?code)?")
_COUNTS_ALL = re.compile(
    r"(?i)(.*\.)?total_?(count|records|results|items|entries|elements|rows|size)"
    r"|@odata\.count|(meta|paging|pagination|page_?info)\.total"
)
# A bare `total` may be money, and a bare `count` the size of a page, but not beside these.
_COUNTS_BESIDE = {"total": {"offset", "skip", "startAt", "page"}, "count": {"previous"}}
_COUNTING_HEADERS = ("x-total-count", "x-total", "x-wp-total", "total-count", "content-range")


@dataclass(frozen=True)
class Page:
    pull: Rest
    request: Request
    reply: Reply
    most: int | None = None
    """A cap on the records taken from this page. The next offset fetches the remainder."""

    @cached_property
    def records(self) -> list[dict[str, object]]:
        body, path = self.reply.body, self.pull.records
        if at_or_none(body, "error") or at_or_none(body, "errors"):
            raise ServiceError(f"{self.pull.url} replied with an error. Nothing was delivered.")
        try:
            found = at(body, path) if path else body
        except KeyError:
            found = body
        if found is None and body is not None:
            return []
        if isinstance(found, list) and all(isinstance(record, dict) for record in found):
            return found[: self.most]
        lists = [path for path, value in _leaves(body) if path and isinstance(value, list)]
        hint = f"it has lists at {', '.join(lists[:10])}" if lists else "it has none"
        place = f"has no list of objects at {path!r}" if path else "is not a list of objects"
        raise UsageError(f"The reply of {self.pull.url} {place}; {hint}. Check `records`.")

    @cached_property
    def lines(self) -> list[str]:
        return [dump(record) for record in self.records]

    @cached_property
    def content(self) -> str:
        return digest(self.lines)

    @cached_property
    def total(self) -> int | None:
        """The API's count of all records, read from where the pull's `total` points."""
        match self.pull.total:
            case Header(header=name):
                count = self._count_in_header(name)
            case path:
                count = _count(at_or_none(self.reply.body, path))
        if count and count < len(self.records):
            raise UsageError(
                f"A page of {self.pull.url} has more records than {self.pull.total_place} counts, "
                "so that is not their number. Correct `total`."
            )
        return count

    @property
    def evident_total(self) -> int | None:
        """The count of all records: the declared one, or an obvious one like `total_count`."""
        if self.pull.total:
            return self.total
        top = self.reply.body if isinstance(self.reply.body, dict) else {}
        bare = (top.get(name) for name, signs in _COUNTS_BESIDE.items() if signs & top.keys())
        counts = (
            *map(_count, (*self._named(_COUNTS_ALL), *bare)),
            *map(self._count_in_header, _COUNTING_HEADERS),
        )
        return next((count for count in counts if count is not None), None)

    @property
    def bare_total(self) -> int | None:
        """A whole number in a field named just `total`, which may be a count or money."""
        return None if self.evident_total else _count(at_or_none(self.reply.body, "total"))

    @property
    def page_count(self) -> int | None:
        return next((int(count) for count in self._named(_COUNTS_PAGES) if count.isdecimal()), None)

    def require_currency(self, code: str) -> None:
        """Raise if the reply names another currency than `code` outside its records."""
        for named in map(str.upper, self._named(_CURRENCY)):
            if named in ISO_CODES and named != code:
                raise UsageError(
                    f"The reply of {self.pull.url} is in {named}, and the rules book it in {code}. "
                    "Nothing was delivered. Correct `currency`, or the pull's `params`."
                )

    @cached_property
    def following(self) -> Request | None:
        request = self.request
        match self.pull.paging:
            case NumberedPaging(param=param):
                return request.setting(param, request.number(param) + 1)
            case OffsetPaging(param=param) if self.records:
                # By what came, since a server may give fewer than were asked for.
                return request.setting(param, request.number(param) + len(self.records))
            case CursorPaging() as paging if cursor := self._cursor(paging):
                return request.setting(paging.param, cursor)
            case LinkPaging(next=path):
                link = self._text_at(self.reply.body, path) if path else self.reply.next_link
                return replace(request, url=urljoin(self.reply.url, link)) if link else None
        return None

    @property
    def is_numbered(self) -> bool:
        """Whether paging goes by page number or offset, even inside a `next` link."""
        if isinstance(self.pull.paging, LinkPaging) and self.following:
            changed = self.following.query.items() - self.request.query.items()
            return any(value.isdecimal() for _, value in changed)
        return isinstance(self.pull.paging, NumberedPaging | OffsetPaging)

    @property
    def may_shift(self) -> bool:
        """Whether a deletion during the pull could shift a record between pages, unseen."""
        return self.is_numbered and len(self.records) != self.total

    def require_no_sign_of_more(self, *, may_point_on: bool) -> None:
        """Raise if the supposed last page signals more, as with `has_more: true`."""
        leaves = [(path, value) for path, value in _leaves(self.reply.body) if value]
        signs = [path for path, value in leaves if value is True and _HAS_MORE.fullmatch(path)]
        if not may_point_on:
            signs += [path for path, _ in leaves if _PROMISES_MORE.fullmatch(path)]
            signs += ["a Link header"] * bool(self.reply.next_link)
        if signs:
            raise UsageError(
                f"The reply of {self.pull.url} has {signs[0]}, so more pages follow, which "
                "`paging` does not lead to. Nothing was delivered. Correct `paging`."
            )

    def _named(self, pattern: re.Pattern[str]) -> list[str]:
        return [str(value) for path, value in _leaves(self.reply.body) if pattern.fullmatch(path)]

    def _count_in_header(self, name: str) -> int | None:
        value = self.reply.headers.get(name.lower(), "").strip()
        ranged = RANGE_OF_RECORDS.fullmatch(value)
        return _count(ranged[1] if ranged else value)

    def _cursor(self, paging: CursorPaging) -> str | None:
        more = at_or_none(self.reply.body, paging.more)
        if paging.more and not isinstance(more, bool):
            raise UsageError(
                f"The reply of {self.pull.url} has no true or false at {paging.more!r}."
            )
        if more is False:
            return None
        holder = self.records[-1] if paging.last and self.records else self.reply.body
        cursor = self._text_at(holder, path := paging.last or paging.next)
        if cursor is None and (more or (paging.last and self.records)):
            raise ServiceError(
                f"{self.pull.url} has more records, and no cursor at {path!r} "
                "that leads to them. Nothing was delivered."
            )
        return cursor

    def _text_at(self, holder: object, path: str | None) -> str | None:
        found = at_or_none(holder, path)
        if found and not isinstance(found, str):
            raise UsageError(f"{path!r} is neither text nor a number in the reply. Check `paging`.")
        return found if found and isinstance(found, str) else None  # A number stays a number.


def _count(found: object) -> int | None:
    return int(found) if isinstance(found, str) and found.isdecimal() else None


def _leaves(value: object, path: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _leaves(member, f"{path}.{key}" if path else key)
    else:
        yield path, value
