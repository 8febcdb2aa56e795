"""Survey an outbox: which files are wanted, which have stopped changing, and their checksums."""

import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import BinaryIO

from lakeweir.core import limits
from lakeweir.ingest.checksums import Checksums, is_checksum_file
from lakeweir.ingest.manifest import HIDDEN, is_manifest
from lakeweir.ingest.pull.context import PullContext
from lakeweir.ingest.pull.files.history import SeenFile
from lakeweir.ingest.pull.files.outbox import Listed, NotReadError, Outbox
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.ingest.without_manifest.selection import UNFINISHED, matches_any
from lakeweir.project.pulls.files import Files

_SETTLE_SECONDS = 10
_LONGEST_WAIT = 60


@dataclass(frozen=True)
class Survey:
    listed: Mapping[str, Listed]
    wanted: dict[str, SeenFile]
    settled: set[str]


def survey(
    context: PullContext, pull: Files, outbox: Outbox, before: Mapping[str, SeenFile]
) -> Survey:
    """List the outbox, and once more after a pause if some files may still be changing.

    Only our own clock is trusted: a sender's may be off, and an upload may keep an old time.
    """
    seconds = _SETTLE_SECONDS if pull.settle_seconds is None else pull.settle_seconds

    def look(known: Mapping[str, SeenFile]) -> Survey:
        listed = {file.name: file for file in outbox.list()}
        now = context.clock()
        wanted = {}
        for name in (name for name in listed if _is_wanted(pull, name)):
            seen, version = known.get(name), listed[name].version
            is_same = seen is not None and seen.version == version
            wanted[name] = known[name] if is_same else SeenFile(version=version, since=now)
        early = now - timedelta(seconds=seconds)
        settled = {name for name, seen in wanted.items() if seen.sha256 or seen.since <= early}
        return Survey(listed, wanted, settled)

    first = look(before)
    if first.settled == first.wanted.keys() or seconds > _LONGEST_WAIT:
        return first
    context.pause(seconds)
    second = look(first.wanted)
    still = {name for name, seen in second.wanted.items() if seen is first.wanted.get(name)}
    return Survey(second.listed, second.wanted, still)


def _is_wanted(pull: Files, name: str) -> bool:
    is_temporary = HIDDEN.search(name) or UNFINISHED.search(name)
    is_data = not (is_temporary or is_checksum_file(name) or is_manifest(name))
    return is_data and matches_any(name, pull.files) and not matches_any(name, pull.ignore)


class OutboxChecksums:
    def __init__(
        self, outbox: Outbox, listed: Mapping[str, Listed], checked: Mapping[str, str]
    ) -> None:
        # `checked` holds the versions that the taken files have been checked against already.
        self._outbox, self._listed = outbox, listed
        self._fetched: dict[str, bytes] = {}
        files = (each for each in listed.values() if not each.is_link)
        self.versions = {each.name: each.version for each in files if is_checksum_file(each.name)}
        self.all = self._among(self.versions)
        self._new = self._among(name for name, _ in self.versions.items() - checked.items())

    def cover(self, name: str, *, only_new: bool = False) -> bool:
        try:
            return bool((self._new if only_new else self.all).stated(name))
        except (NotAcceptedError, NotReadError):
            return True  # Verifying the file then says what is wrong.

    def _among(self, names: Iterable[str]) -> Checksums:
        data = (name for name in self._listed if not is_checksum_file(name))
        return Checksums([*data, *names], self._open)

    def _open(self, name: str) -> BinaryIO:
        if name not in self._fetched:
            file = self._listed[name]
            enough = replace(file, size=min(file.size, limits.CHECKSUM_BYTES.most + 1))
            self._fetched[name] = b"".join(self._outbox.read(enough))
        return io.BytesIO(self._fetched[name])
