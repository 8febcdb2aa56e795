"""Checks what surrounds a JSON file's records: counts, totals, paging and other arrays."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import TextIO

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import absent_columns, needed_columns
from lakeweir.ingest.formats.json.array import array_items
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.chunk import Section
from lakeweir.ingest.readers.table.extents import Extent
from lakeweir.ingest.readers.table.labels import role_of
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import binding, bronze_names

_MOST_FIELDS = 100
_WRAPPERS = re.compile(r"^(?:(?:meta|metadata|summary|header|info|data|result|statement) )+")
_PAGING = re.compile(r"\b(?:pag(?:e|es|ing|ination)|limit|offset|cursor|next|has more)\b")
_FLAG = re.compile(r"\b(?:has more|has next(?: page)?|more (?:results|records)|truncated)$")
_LINK = re.compile(r"\bnext(?: page| records)?(?: link| url| uri| href| token)?$")
_COUNTED = "(?:count|records|rows|results|items|entries|elements|size)"
_COUNT = re.compile(rf"(?:pag\w+ )?(?:count|total {_COUNTED}|(?:record|row|item|result) count)")
_PAGE = re.compile(r"(?:^|pag\w+ )(?:page|current page|page number)$")
_PAGES = re.compile(r"\b(?:page count|total pages|last page)$")
_ERRORS = re.compile("errors?(?: message)?")
_NOTHING = ("", "0", "false", "none", "null", "[]", "ok")

_SHORT, _MOST_MEMBERS, _ITEMS_SEARCHED, _LONGEST_KEY = 10_000, 100, 20, 200
_NOT_BOOKED = re.compile(
    "pending|pendiente|pendente|enattente|vorgemerkt|scheduled|upcoming|included|error"
    "|unbooked|notbooked|unposted"
)
"""Matches the names of arrays that need not be read, such as `pending` or `errors`."""
_decode = json.JSONDecoder(parse_int=str, parse_float=str).decode


class Envelope:
    def __init__(self, fields: Mapping[str, str | None]) -> None:
        """Take the values around the records, keyed by path, such as `meta.totalCount`."""
        filled = [(_words(path), text) for path, text in fields.items() if text][:_MOST_FIELDS]
        self._fields = {name: text[:200].encode(errors="replace").decode() for name, text in filled}
        self._is_paged = any(_PAGING.search(_words(path)) for path in fields)
        pages = (text for name, text in self._fields.items() if _PAGE.search(name))
        self._page = max([1, *(int(text) for text in pages if text.isdecimal())])

    @property
    def section(self) -> Section:
        """The fields as title lines, to check totals. Totals beside tax or paging are omitted."""
        priced = (name for name, text in self._fields.items() if re.search(r"^-?\d+[.,]\d+$", text))
        has_other_sums = self._is_paged or not all(role_of(name)[1] for name in priced)
        titles = [
            (0, [name, text.upper() if len(text) == len("EUR") else text])
            for name, text in self._fields.items()
            if not (has_other_sums and role_of(name)[0])
        ]
        return Section(0, titles)

    def extents(self, *, is_empty: bool) -> Iterator[Extent]:
        """Yield hints that more records exist: a total count, a page count or a next link."""
        has_flag = any(map(_FLAG.search, self._fields))
        for name, text in self._fields.items():
            said, is_set = f"{name}: {text}", text.lower() not in _NOTHING
            is_count = _COUNT.fullmatch(name) or (self._is_paged and name.endswith("total"))
            if _PAGES.search(name) and text.isdecimal():
                yield from [Extent(None, said)] * (int(text) > self._page)
            elif is_count and text.isdecimal():
                yield Extent(None, said, int(text))
            elif is_set and _ERRORS.fullmatch(name) and (text.startswith("[") or is_empty):
                yield Extent(None, said, is_broken_off=True)
            elif is_set and (_FLAG if has_flag else _LINK).search(name):
                yield Extent(None, said)


def _words(path: str) -> str:
    apart = re.sub("(?<=[a-z])(?=[A-Z])", " ", path[:200]).lower()
    return _WRAPPERS.sub("", " ".join(re.findall(r"[^\W_]+", apart)))


class Siblings:
    def __init__(self, entity: Entity) -> None:
        self._entity = entity
        self._members: list[str] = []
        self._is_whole = False
        self.holds: list[Hold] = []

    def items(self, text: TextIO, start: str) -> Iterator[str]:
        """Yield each record's JSON text, and collect the other members of the outer object."""
        yield from array_items(text, start, self._entity.file.records, self._add)
        self._is_whole = True

    def take_members(self) -> list[str]:
        """Return the short members beside the records: only once, after the last record."""
        if not self._is_whole:
            return []
        members, self._members = self._members, []
        return members

    def _add(self, parent: str, key: str, value: str) -> None:
        if len(key) + len(value) < _SHORT and len(self._members) < _MOST_MEMBERS:
            self._members.append(f"{key}:{value}")
        if "[" in value and not self.holds:
            path = next(self._unread(parent, {json.loads(key): _decode(value)}), None)
            self.holds += [_hold(path)] if path else []

    def _unread(self, parent: str, members: Mapping[str, object]) -> Iterator[str]:
        for key, value in members.items():
            path = parent + _printable(key)
            if self._entity.file.leaves_out(path) or is_not_booked(key):
                continue
            if isinstance(value, dict):
                yield from self._unread(f"{path}.", value)
            elif isinstance(value, list) and any(map(self._is_record, value[:_ITEMS_SEARCHED])):
                yield path

    def _is_record(self, item: object) -> bool:
        """Whether a JSON item has most of the entity's columns, including all required ones."""
        if not isinstance(item, dict):
            return False
        entity = self._entity
        absent = absent_columns(entity, bronze_names(_paths(item)))
        has_most = 2 * len(absent) < len(entity.read_columns)
        return has_most and needed_columns(entity).isdisjoint(absent)


def is_not_booked(key: str) -> bool:
    return bool(_NOT_BOOKED.search(binding(_printable(key))))


def _paths(members: Mapping[str, object], parent: str = "") -> Iterator[str]:
    for key, value in members.items():
        path = parent + _printable(key)
        yield from _paths(value, f"{path}.") if isinstance(value, dict) else [path]


def _printable(key: str) -> str:
    return key[:_LONGEST_KEY].encode(errors="replace").decode()


def _hold(path: str) -> Hold:
    return Hold(
        cause=Cause.UNREAD_ROWS,
        detail=f"has an array, {path}, that looks like the records and is not read",
        remedy="If its records should count as they are, list both arrays in file.records, as in "
        "`records: [FIRST, SECOND]`. If not, list it in file.leave_out.",
    )
