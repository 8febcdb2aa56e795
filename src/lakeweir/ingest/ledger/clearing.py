"""Delete files from landing once the lake holds them, in a way that survives a crash.

Manifests go first, since one without its files would wait for them. But a file without its manifest
looks like one that never loaded, and invites sending it twice. So a note under `clearing/` says
what is to go, and after a crash the next sweep finishes the job.
"""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from lakeweir.core.ports import Entry, OutsideStoreError, Store
from lakeweir.core.records import Record, create_record, digest, read_record, timed_name
from lakeweir.ingest.manifest import awaited_files

CLEARING = "clearing"


class _Note(Record):
    manifests: tuple[Entry, ...]
    files: tuple[Entry, ...]


def clear(
    landing: Store, lake: Store, manifests: Iterable[Entry], files: Iterable[Entry], now: datetime
) -> None:
    """Delete exactly these versions, except for files that another manifest still names."""
    note, path = _Note(manifests=manifests, files=files), f"{CLEARING}/{timed_name(now)}.json"
    if note.manifests:
        create_record(lake, path, note)
        _carry_out(landing, note)
        if entry := lake.stat(path):
            lake.delete(entry)


def finish_clearing(landing: Store, lake: Store) -> None:
    for entry in list(lake.list(CLEARING)):
        if note := read_record(lake, entry.path, _Note):
            _carry_out(landing, note)
            lake.delete(entry)


def _carry_out(landing: Store, note: _Note) -> None:
    for entry in note.manifests:
        remove(landing, entry)
    awaited = awaited_files(landing, [entry.path for entry in note.files])
    for entry in note.files:
        if entry.path not in awaited:
            remove(landing, entry)


def remove(landing: Store, entry: Entry) -> None:
    # A file that a sender has put out of reach stays, as a re-send, and blocks no other delivery.
    with suppress(OutsideStoreError, PermissionError):
        landing.delete(entry)


def look_at(landing: Store, paths: Iterable[str]) -> list[Entry | None]:
    """Return each file's current version, or None if it is absent or out of our reach."""
    entries: dict[str, Entry | None] = dict.fromkeys(paths)
    for path in entries:
        with suppress(OutsideStoreError, PermissionError):
            entries[path] = landing.stat(path)
    return list(entries.values())


def versions(entries: Iterable[Entry | None]) -> str:
    return digest([entry and entry.etag for entry in entries])
