"""What stands beside the arrays that `file.records` names, and whether it has records too."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import TextIO

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import absent_columns, needed_columns
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.json.array import array_items
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import binding, bronze_names

_SHORT, _MOST_MEMBERS, _ITEMS_SEARCHED, _LONGEST_KEY = 10_000, 100, 20, 200
_NOT_BOOKED = re.compile(
    "pending|pendiente|pendente|enattente|vorgemerkt|scheduled|upcoming|included|error"
    "|unbooked|notbooked|unposted"
)
"""Such records have not happened yet, have failed, or are only referred to."""
_decode = json.JSONDecoder(parse_int=str, parse_float=str).decode


class Siblings:
    def __init__(self, entity: Entity) -> None:
        self._entity = entity
        self._members: list[str] = []
        self._is_whole = False
        self.holds: list[Hold] = []

    def items(self, text: TextIO, start: str) -> Iterator[str]:
        """The records, while the rest is looked at in passing."""
        yield from array_items(text, start, self._entity.file.records, self._add)
        self._is_whole = True

    def take_members(self) -> list[str]:
        """The short ones as they were written: once, and after the last record."""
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
        """As for a table's header: it has every column that is needed, and most of the rest."""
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
