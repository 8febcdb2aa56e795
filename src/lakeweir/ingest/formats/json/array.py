"""Streams the items of a JSON array one at a time, however long the array is."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TextIO

from lakeweir.core import limits
from lakeweir.core.limits import Limit
from lakeweir.ingest.json_depth import limit_passed
from lakeweir.ingest.readers.limits import UnreadableError
from lakeweir.project.rules.headers import binding

_BLOCK = 2**20
_SPACE = re.compile(r"[ \t\r\n]*")
_skim = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode

Beside = Callable[[str, str, str], None]
"""A callback for each JSON member outside the records: (parent path, raw key, raw value)."""


def array_items(
    text: TextIO, start: str, paths: Sequence[str] = (), beside: Beside | None = None
) -> Iterator[str]:
    """Yield the text of each item of the arrays at these paths. `start` is already read.

    One of the arrays is enough, since a sender may omit those that would be empty.
    """
    rest = _Rest(text, start)
    yield from _items_under([path.split(".") for path in paths], "", rest, beside)
    if rest.next_mark():
        whole = "object" if paths else "array"
        raise UnreadableError(f"has more after the end of its JSON {whole}")


def _items_under(
    paths: Sequence[Sequence[str]], parent: str, rest: "_Rest", beside: Beside | None
) -> Iterator[str]:
    if rest.take_mark() != ("{" if paths else "["):
        raise UnreadableError("has no array where file.records says")
    found: Counter[str] = Counter()
    for number in _members(rest, "}" if paths else "]"):
        item = rest.take_item(number)
        if not paths:
            yield item
        elif not item.startswith('"') or rest.take_mark() != ":":
            raise _broken(number, "expected a key and `:`")
        elif named := [path for path in paths if binding(path[0]) == binding(json.loads(item))]:
            key, below = named[0][0], [path[1:] for path in named if path[1:]]
            found[key] += 1
            yield from _items_under(below, f"{parent}{key}.", rest, beside)
        else:
            value = rest.take_item(number)
            if beside:
                beside(parent, item, value)
    for key, times in found.most_common(1) or [(path[0], 0) for path in paths]:
        if times != 1:
            raise UnreadableError(f"has {times} keys called {key}, and file.records needs one")


def _members(rest: "_Rest", end: str) -> Iterator[int]:
    """Step through a JSON array or object, yielding 1, 2, ... as the caller takes each member."""
    count, mark = 0, rest.take_mark() if rest.next_mark() == end else ","
    while mark == ",":
        count += 1
        yield count
        mark = rest.take_mark()
    if mark != end:
        raise _broken(count, f"expected `,` or `{end}` after it")


class _Rest:
    """The JSON text that has not been taken yet."""

    def __init__(self, text: TextIO, start: str) -> None:
        self._text = text
        self._buffer = start
        self._at = 0

    def next_mark(self) -> str:
        """Peek at the next character that is not white space. It is empty at the end."""
        while True:
            if space := _SPACE.match(self._buffer, self._at):
                self._at = space.end()
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def take_mark(self) -> str:
        mark = self.next_mark()
        self._at += 1
        return mark

    def take_item(self, number: int) -> str:
        self.next_mark()
        while True:
            try:
                _, end = _skim(self._buffer, self._at)
            except json.JSONDecodeError as error:
                if not self._read_more():
                    _require_within_limits(self._buffer[self._at : error.pos], number)
                    if len(self._buffer) - self._at > limits.RECORD.most:
                        why = f"{error.msg.removesuffix(' at')}, or it has {limits.RECORD}"
                        raise _broken(number, why) from error
                    raise _broken(number, error.msg.removesuffix(" at")) from error
            except RecursionError as error:
                raise _past(limits.JSON_DEPTH, number) from error
            else:
                # A bare number may go on in the next block: `1` of `1e+5`.
                if len(self._buffer) - end > 2 or not self._read_more():
                    item, self._at = self._buffer[self._at : end], end
                    _require_within_limits(item, number)
                    return item

    def _read_more(self) -> bool:
        held = len(self._buffer) - self._at
        room = limits.RECORD.most + _BLOCK - held
        more = self._text.read(min(max(_BLOCK, held), room)) if room > 0 else ""
        if more:
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)


def _require_within_limits(item: str, number: int) -> None:
    if limit := limits.RECORD if len(item) > limits.RECORD.most else limit_passed(item):
        raise _past(limit, number)


def _past(limit: Limit, number: int) -> UnreadableError:
    return UnreadableError(f"has {limit}, at item {number:,}")


def _broken(number: int, why: str) -> UnreadableError:
    return UnreadableError(f"is not whole JSON: at item {number:,}, {why}")
