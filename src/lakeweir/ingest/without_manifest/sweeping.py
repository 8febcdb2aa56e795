"""A laptop's run gives a manifest to every such file that has stopped changing."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from lakeweir.core.ports import Entry
from lakeweir.ingest.ledger.records import Attempt
from lakeweir.ingest.without_manifest.folder import Folder
from lakeweir.ingest.without_manifest.mover import Mover
from lakeweir.ingest.without_manifest.selection import folder_of, folder_rule, is_checksum, is_data
from lakeweir.project.load import Project

_LONGEST_WAIT = 5
"""Seconds. It is also how long a file must have stayed the same, unless its rules say."""


def seconds_to_settle(project: Project, file: Entry, now: datetime, default: int) -> float:
    """How much longer it must stay as it is. Its time may be that of a clock that is ahead."""
    found = folder_rule(project, file.path)
    given = found[1].settle_seconds if found else None
    age = max((now - file.modified).total_seconds(), 0)
    return max((default if given is None else given) - age, 0)


def move_all(
    mover: Mover, listed: Sequence[Entry], pause: Callable[[float], None]
) -> Iterator[str | Attempt]:
    """Yields the path of each new manifest, and each new verdict."""
    project, now = mover.project, mover.clock()
    files = [entry for entry in listed if is_data(project, entry)]
    waits = {file: seconds_to_settle(project, file, now, _LONGEST_WAIT) for file in files}
    waits = {file: seconds for file, seconds in waits.items() if seconds <= _LONGEST_WAIT}
    if longest := max(waits.values(), default=0):
        pause(longest)
    checksum_files = [entry for entry in listed if is_checksum(project, entry)]
    for path in sorted({folder_of(entry.path) for entry in (*files, *checksum_files)}):
        folder = Folder.read(project, mover.landing, path)
        outcomes = [mover.move(folder, f, is_whole=f in waits) for f in folder.data.values()]
        folder = Folder.read(project, mover.landing, path)
        outcomes += [mover.check_late(folder, file) for file in folder.checksum_files.values()]
        yield from filter(None, outcomes)
