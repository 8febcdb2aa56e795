"""Records of what the second line, a Logic App in infra/stacks/foundation, stopped or deleted."""

from datetime import datetime
from typing import Any, Literal, Protocol

from lakeweir.core.ports import Entry, Store
from lakeweir.core.records import Record, Value, read_record
from lakeweir.guard.enforcement.state import Deleted, Original
from lakeweir.guard.generation import Generation

NOTES = "guard/second-line"
CLEARED = "guard/second-line-cleared.json"


class FiringNote(Record):
    """The second line's note that it fired, or of a resource just before it changed that."""

    at: datetime
    cause: Literal["heartbeat", "budget"]
    kind: str | None = None
    id: str = ""
    thing: dict[str, Any] | None = None
    permissions: dict[str, Any] | None = None
    """The resource's permissions, saved only before it is deleted."""


class Cleared(Record):
    at: datetime
    """When the guard last read the second line's notes and deleted them."""


class Firing(Value):
    """What the second line changed and deleted when it fired."""

    at: datetime
    cause: Literal["heartbeat", "budget"]
    originals: tuple[Original, ...] = ()
    deleted: tuple[Deleted, ...] = ()


class SecondLine(Protocol):
    """The backstop that stops compute when the guard is silent, or Azure's own budget is spent."""

    def firing(self, generation: Generation) -> Firing | None:
        """Return the second line's changes to this workspace since the last `forget`, if any."""

    def forget(self) -> None:
        """Discard the changes that `firing` last returned, and keep any later ones."""


def is_about(note: Entry, generation: Generation) -> bool:
    return note.path.startswith(f"{NOTES}/{generation.number}-")


def has_fired(lake: Store, generation: Generation) -> bool:
    """Whether the second line has fired, and the guard has not taken over since."""
    return any(is_about(note, generation) for note in lake.list(NOTES))


def was_cleared_since(lake: Store, time: datetime) -> bool:
    cleared = read_record(lake, CLEARED, Cleared)
    return cleared is not None and cleared.at > time
