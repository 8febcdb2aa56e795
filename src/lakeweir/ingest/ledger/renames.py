"""The stored map from entities' earlier names to their current ones.

No other record is moved, so a crash cannot leave half a rename, and undoing one loses nothing.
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
    """The current name for each earlier one."""
    repeats: frozenset[tuple[str, str]] = frozenset()
    """The (entity, id) of each delivery ignored as a duplicate of one under another entity name."""

    def current(self, entity: str) -> str:
        return self.names.get(entity, entity)

    def renamed(self, record: R) -> R:
        name = self.names.get(record.entity or "")
        return record.changed(entity=name) if name else record

    def apply(self, records: Iterable[R]) -> list[R]:
        """Return the records that count, each under its entity's current name."""
        return [self.renamed(r) for r in records if (r.entity, r.delivery) not in self.repeats]

    def places(self, entity: str, delivery: str) -> list[str]:
        """The current and earlier entity names that this delivery may be stored under."""
        current = self.current(entity)
        names = (current, *(old for old, new in self.names.items() if new == current))
        return [name for name in names if (name, delivery) not in self.repeats]


def read_renames(lake: Store) -> Renames:
    return read_record(lake, RENAMES, Renames) or Renames()
