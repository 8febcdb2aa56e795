"""Which of a folder's files are wanted, and which of those have stopped changing."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from fnmatch import fnmatchcase

from lakeweir.core.ports import Clock
from lakeweir.ingest.checksums import is_checksum_file
from lakeweir.ingest.manifest import HIDDEN, is_manifest
from lakeweir.ingest.pull.files.cursor import Sighting
from lakeweir.ingest.pull.files.outbox import Listed, Outbox
from lakeweir.ingest.without_manifest.selection import UNFINISHED
from lakeweir.project.pulls.files import Files

_SETTLE_SECONDS = 10
_LONGEST_WAIT = 60


@dataclass(frozen=True)
class Survey:
    listed: Mapping[str, Listed]
    sightings: dict[str, Sighting]
    """Of the files that are wanted."""
    settled: set[str]


def survey(
    pull: Files,
    outbox: Outbox,
    before: Mapping[str, Sighting],
    clock: Clock,
    pause: Callable[[float], None],
) -> Survey:
    """Only our own clock is believed: a sender's may be off, and an upload may keep an old time."""
    seconds = _SETTLE_SECONDS if pull.settle_seconds is None else pull.settle_seconds

    def look(known: Mapping[str, Sighting]) -> Survey:
        listed = {file.name: file for file in outbox.list()}
        now = clock()
        sightings = {}
        for name in (name for name in listed if _is_wanted(pull, name)):
            seen, version = known.get(name), listed[name].version
            is_same = seen is not None and seen.version == version
            sightings[name] = known[name] if is_same else Sighting(version=version, since=now)
        early = now - timedelta(seconds=seconds)
        settled = {name for name, seen in sightings.items() if seen.sha256 or seen.since <= early}
        return Survey(listed, sightings, settled)

    first = look(before)
    if first.settled == first.sightings.keys() or seconds > _LONGEST_WAIT:
        return first
    pause(seconds)
    second = look(first.sightings)
    still = {name for name, seen in second.sightings.items() if seen is first.sightings.get(name)}
    return Survey(second.listed, second.sightings, still)


def _is_wanted(pull: Files, name: str) -> bool:
    is_temporary = HIDDEN.search(name) or UNFINISHED.search(name)
    is_data = not (is_temporary or is_checksum_file(name) or is_manifest(name))
    return is_data and _matches(name, pull.files) and not _matches(name, pull.ignore)


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.casefold(), pattern.casefold()) for pattern in patterns)
