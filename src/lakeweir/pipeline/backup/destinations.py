"""What a lake remembers of its backups, and how much of it is in none of them."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Self

from pydantic import Field

from lakeweir.core.ports import ChangedError, Entry, Store
from lakeweir.core.records import (
    DamagedError,
    Record,
    Value,
    read_record,
    read_version,
    replace_version,
)
from lakeweir.ingest.ledger import LEDGER, Accepted
from lakeweir.periods import Close

BACKUPS = "backups/destinations.json"
"""It is outside `state/`, so that a backup gives the next run nothing to look at."""
_DECISIONS = (
    "decisions",
    "break-decisions",
    "break-notes",
    "confirmations",
    "acknowledgements",
    "erasures",
)
_COUNTED = (LEDGER, Close.folder, *_DECISIONS)
_MOST_READ = 100


class Extent(Value):
    """How far a backup reaches into one folder of records."""

    records: int = 0
    newest: datetime | None = None
    """When the last of them was written, by the lake's own clock."""

    def beyond(self, entries: Iterable[Entry]) -> list[Entry]:
        """Return the records that were added or amended since. The count settles a tie in time."""
        ordered = sorted(entries, key=lambda entry: entry.modified, reverse=True)
        later = sum(self.newest is None or entry.modified > self.newest for entry in ordered)
        return ordered[: max(later, len(ordered) - self.records)]


class Destination(Value):
    taken_at: datetime | None = None
    """None until a backup has finished there. It may hold files all the same."""
    extents: dict[str, Extent] = Field(default_factory=dict)

    @classmethod
    def of(cls, taken_at: datetime | None, entries: Iterable[Entry]) -> Self:
        times: dict[str, list[datetime]] = {}
        for entry in entries:
            times.setdefault(entry.path.partition("/")[0], []).append(entry.modified)
        extents = {
            f: Extent(records=len(t), newest=max(t)) for f, t in times.items() if f in _COUNTED
        }
        return cls(taken_at=taken_at, extents=extents)


class Backups(Record):
    lake_id: str = Field(default_factory=lambda: secrets.token_hex(16))
    """Tells this lake from any other. A restored lake keeps it."""
    destinations: dict[str, Destination] = Field(default_factory=dict)


class Exposure(Value):
    """What the newest backup lacks."""

    place: str
    taken_at: datetime
    deliveries: int
    decisions: int
    closes: int
    bytes: int
    """The size of those records, and of the originals and kept files that they name."""
    has_more_bytes: bool
    """True if there are too many records to read quickly, so that `bytes` is only a part."""


def read_backups(lake: Store) -> Backups | None:
    return read_record(lake, BACKUPS, Backups)


def remember(
    lake: Store, destinations: Mapping[str, Destination], first: Backups | None = None
) -> Backups:
    """Add destinations to the lake's record, which starts as `first` if there is none."""
    while True:
        seen, before = read_version(lake, BACKUPS, Backups)
        known = before or first or Backups()
        after = known.changed(destinations={**known.destinations, **destinations})
        with suppress(ChangedError):
            replace_version(lake, BACKUPS, after, seen)
            return after


def exposure_of(lake: Store, ledger: Sequence[Entry] | None = None) -> Exposure | None:
    """Say what is not backed up, or None if no backup is known. `ledger` saves a listing."""
    known = None
    with suppress(DamagedError):  # `weir backup` reports it.
        known = read_backups(lake)
    taken = [(d.taken_at, p) for p, d in known.destinations.items() if d.taken_at] if known else []
    if not (known and taken):
        return None
    taken_at, place = max(taken)

    def new(folder: str) -> list[Entry]:
        listed = ledger if folder == LEDGER and ledger is not None else lake.list(folder)
        return known.destinations[place].extents.get(folder, Extent()).beyond(listed)

    deliveries, closes = new(LEDGER), new(Close.folder)
    decisions = [entry for folder in _DECISIONS for entry in new(folder)]
    named = sum(_bytes_named(lake, entry.path) for entry in (*closes, *deliveries)[:_MOST_READ])
    return Exposure(
        place=place,
        taken_at=taken_at,
        deliveries=len(deliveries),
        decisions=len(decisions),
        closes=len(closes),
        bytes=named + sum(entry.size for entry in (*deliveries, *decisions, *closes)),
        has_more_bytes=len(closes) + len(deliveries) > _MOST_READ,
    )


def _bytes_named(lake: Store, path: str) -> int:
    with suppress(DamagedError):  # `weir verify` reports it.
        if path.startswith(LEDGER):
            accepted = read_record(lake, path, Accepted)
            return sum(file.bytes for file in accepted.manifest.files) if accepted else 0
        if close := read_record(lake, path, Close):
            return sum(file.bytes for file in close.files.values())
    return 0
