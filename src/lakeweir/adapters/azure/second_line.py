"""Reading what the second line did from the notes that it left in the lake."""

from dataclasses import dataclass, field
from typing import Any

from lakeweir.adapters.databricks.compute.definitions import definition_of
from lakeweir.core.ports import Clock, Entry, Store
from lakeweir.core.records import read_entry, replace_record
from lakeweir.guard.enforcement import (
    CLEARED,
    NOTES,
    Cleared,
    Deleted,
    Firing,
    FiringNote,
    Original,
    is_about,
)
from lakeweir.guard.generation import Generation
from lakeweir.guard.ports import Controls, Kind


@dataclass
class NotesInLake:
    lake: Store
    clock: Clock
    _seen: list[Entry] = field(default_factory=list)

    def firing(self, generation: Generation) -> Firing | None:
        entries = list(self.lake.list(NOTES))
        ours = (entry for entry in entries if is_about(entry, generation))
        notes = sorted((read_entry(self.lake, e, FiringNote) for e in ours), key=lambda n: n.at)
        self._seen = entries
        if not notes:
            return None
        first = next((note for note in notes if note.cause == "budget"), notes[0])
        originals = {each.compute.key: each for each in filter(None, map(_original, notes))}
        deleted = {each.compute.key: each for each in filter(None, map(_deleted, notes))}
        return Firing(
            at=first.at,
            cause=first.cause,
            originals=tuple(originals.values()),
            deleted=tuple(deleted.values()),
        )

    def forget(self) -> None:
        """Delete the notes that were last seen, including those about earlier workspaces."""
        replace_record(self.lake, CLEARED, Cleared(at=self.clock()))
        while self._seen:
            self.lake.delete(self._seen.pop())


def _original(note: FiringNote) -> Original | None:
    settings = (note.thing or {}).get("settings", {})
    changed: dict[str | None, Controls] = {
        Kind.JOB: {"max_concurrent_runs": settings.get("max_concurrent_runs", 1)},
        Kind.APP: {"started": True},
    }
    return Original(**_names(note), was=changed[note.kind]) if note.kind in changed else None


def _deleted(note: FiringNote) -> Deleted | None:
    if not (note.kind and note.thing) or note.permissions is None:
        return None
    definition = definition_of(Kind(note.kind), note.thing, note.permissions)
    return Deleted(**_names(note), definition=definition) if definition else None


def _names(note: FiringNote) -> dict[str, Any]:
    thing = note.thing or {}
    name = thing.get("settings", thing).get("name", note.id)
    return {"kind": note.kind, "id": note.id, "name": name}
