"""Entities' earlier names. No record is moved or rewritten: each is read under today's name.

So a rename is one write, a crash cannot leave half of it, and taking it back loses nothing.
"""

from collections.abc import Iterable
from typing import Protocol, Self, TypeVar

from pydantic import Field

from lakeweir.core.ports import Store
from lakeweir.core.records import Record, read_record

RENAMES = "state/renames.json"


class _OfDelivery(Protocol):
    @property
    def entity(self) -> str | None: ...

    @property
    def delivery(self) -> str: ...

    def changed(self, **changes: object) -> Self: ...


R = TypeVar("R", bound=_OfDelivery)


class Renames(Record):
    """The rules' `renamed_from`, for the commands that read the lake without the rules."""

    names: dict[str, str] = Field(default_factory=dict)
    """Today's name, by each earlier one."""
    repeats: frozenset[tuple[str, str]] = frozenset()
    """Names and ids of deliveries that do not count, since another name has the same id."""

    def current(self, entity: str) -> str:
        return self.names.get(entity, entity)

    def apply(self, records: Iterable[R]) -> list[R]:
        """Those that count, each under today's name."""
        counting = (each for each in records if (each.entity, each.delivery) not in self.repeats)
        return [
            r.changed(entity=self.names[r.entity]) if r.entity in self.names else r
            for r in counting
        ]

    def places(self, entity: str, delivery: str) -> list[str]:
        """The names that a delivery of this entity, or a decision on it, may be filed under."""
        current = self.current(entity)
        names = (current, *(old for old, new in self.names.items() if new == current))
        return [name for name in names if (name, delivery) not in self.repeats]


def read_renames(lake: Store) -> Renames:
    return read_record(lake, RENAMES, Renames) or Renames()
