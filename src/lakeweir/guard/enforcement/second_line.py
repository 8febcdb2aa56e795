"""The notes that the second line (a Logic App in infra/stacks/foundation) writes when it fires."""

from datetime import datetime
from typing import Any, Literal

from lakeweir.core.ports import Entry, Store
from lakeweir.core.records import Record, read_record
from lakeweir.guard.generation import Generation

NOTES = "guard/second-line"
CLEARED = "guard/second-line-cleared.json"


class FiringNote(Record):
    """A note that it fired, or of one resource as the API gave it just before a change."""

    at: datetime
    cause: Literal["heartbeat", "budget"]
    kind: str | None = None
    id: str = ""
    thing: dict[str, Any] | None = None
    permissions: dict[str, Any] | None = None
    """Saved only before a deletion."""


class Cleared(Record):
    at: datetime
    """When the guard last took over what the notes held."""


def is_about(note: Entry, generation: Generation) -> bool:
    return note.path.startswith(f"{NOTES}/{generation.number}-")


def has_fired(lake: Store, generation: Generation) -> bool:
    """Whether the second line has fired, and the guard has not taken over since."""
    return any(is_about(note, generation) for note in lake.list(NOTES))


def was_cleared_since(lake: Store, time: datetime) -> bool:
    cleared = read_record(lake, CLEARED, Cleared)
    return cleared is not None and cleared.at > time
