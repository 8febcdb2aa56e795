"""What a JSON file says around its array of records: counts, totals, a currency, a next page."""

import re
from collections.abc import Iterator, Mapping

from lakeweir.ingest.readers.chunk import Section
from lakeweir.ingest.readers.table.extents import Extent
from lakeweir.ingest.readers.table.labels import role_of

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


class Envelope:
    def __init__(self, fields: Mapping[str, str | None]) -> None:
        """By their paths, such as `meta.totalCount`."""
        filled = [(_words(path), text) for path, text in fields.items() if text][:_MOST_FIELDS]
        self._fields = {name: text[:200].encode(errors="replace").decode() for name, text in filled}
        self._is_paged = any(_PAGING.search(_words(path)) for path in fields)
        pages = (text for name, text in self._fields.items() if _PAGE.search(name))
        self._page = max([1, *(int(text) for text in pages if text.isdecimal())])

    @property
    def section(self) -> Section:
        """Its fields as titles. Beside tax or shipping, a total is of more than the records."""
        priced = (name for name, text in self._fields.items() if re.search(r"^-?\d+[.,]\d+$", text))
        has_other_sums = self._is_paged or not all(role_of(name)[1] for name in priced)
        titles = [
            (0, [name, text.upper() if len(text) == len("EUR") else text])
            for name, text in self._fields.items()
            if not (has_other_sums and role_of(name)[0])
        ]
        return Section(0, titles)

    def extents(self, *, is_empty: bool) -> Iterator[Extent]:
        """An API may give a link to the next page even on its last, and then has a flag too."""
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
