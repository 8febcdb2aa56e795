"""Track which files a pull has seen and delivered, so that none is delivered twice.

The cursor, pulls/files/<entity>/<origin>.json, only saves downloads. The ledger and landing decide.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from pydantic import Field

from lakeweir.core.ports import ChangedError, Entry, Store
from lakeweir.core.records import Record, Value, digest, read_record
from lakeweir.ingest.ledger.decisions import DeliveryDecision
from lakeweir.ingest.ledger.records import LEDGER, Accepted, Ledger, accepted_path
from lakeweir.ingest.manifest import Manifest, is_manifest, landing_path, read_manifest
from lakeweir.ingest.pull.context import PullContext
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.project.pulls.files import Folder, Sftp
from lakeweir.project.settings.senders import OPERATOR


class SeenFile(Value):
    """One version of a file in the sender's folder."""

    version: str
    since: datetime
    """When it was first seen, by our own clock."""
    sha256: str | None = None
    delivery: str | None = None
    is_doubted: bool = False
    """True if a checksum file disagrees with its hash."""


class Taken(Value):
    """A file that has already been delivered for the entity, by this pull or in another way."""

    delivery: str
    name: str
    """The name that the sender last gave it."""
    sha256: str
    as_of: datetime | None
    supersedes: str | None
    is_ours: bool
    """True if it came from this pull's folder, or has since been found there."""
    is_alone: bool = True
    """True if it is the only file in its delivery."""
    modified: float | None = None


class FileCursor(Record):
    files: dict[str, SeenFile] = Field(default_factory=dict)
    checksums: dict[str, str] = Field(default_factory=dict)
    """The version of each checksum file that the files have been checked against."""
    taken: tuple[Taken, ...] = ()
    """The files delivered so far, oldest first."""


def origin_of(pull: Folder | Sftp) -> str:
    """A short digest of the folder. It goes into each id, so two folders may use the same names."""
    return digest(pull.kind, pull.origin)[:6]


def cursor_path(pull: Folder | Sftp) -> str:
    return f"pulls/files/{pull.entity}/{origin_of(pull)}.json"


class History:
    """The files of an entity's deliveries, from the cursor, the ledger and landing together."""

    def __init__(self, context: PullContext, pull: Folder | Sftp) -> None:
        self._landing, self._lake = context.landing, context.lake
        self._names, self._origin = context.names_of(pull.entity), origin_of(pull)
        self.taken: list[Taken] = []
        # In this order, since intake may move a delivery from the one to the other meanwhile.
        self.in_landing = {sent.delivery: (path, sent) for path, sent in self._manifests()}
        folders = (f"{LEDGER}/{name}" for name in self._names)
        self._in_ledger = {entry.path for folder in folders for entry in self._lake.list(folder)}

    def recall(self, remembered: Iterable[Taken]) -> None:
        """Fill `taken` from the cursor, dropping what was lost and adding what the cursor lacks."""
        self.taken = [each for each in remembered if self._has_come(each.delivery)]
        known = {each.delivery for each in self.taken}
        unread = self._in_ledger - {path for each in known for path in self._records(each)}
        accepted = filter(None, (read_record(self._lake, path, Accepted) for path in unread))
        for record in sorted(accepted, key=lambda record: record.attempt.recorded_at):
            known.add(record.delivery)
            self.taken += self._files_of(record.manifest, record.as_of, record.attempt.sender)
        for delivery, (_, manifest) in self.in_landing.items():
            if delivery not in known:
                self.taken += self._files_of(manifest, manifest.as_of)

    def add(self, taken: Taken, instead_of: Taken | None = None) -> None:
        if instead_of:
            self.taken[self.taken.index(instead_of)] = taken
        else:
            self.taken.append(taken)

    def latest(self, name: str) -> Taken | None:
        """Return the file that was last taken from this folder under this name."""
        named = [each for each in self.taken if each.is_ours and each.name == name]
        superseded = {each.supersedes for each in named}
        return next((each for each in reversed(named) if each.delivery not in superseded), None)

    def same_bytes(self, name: str, sha256: str, is_fit: Callable[[Taken], bool]) -> Taken | None:
        """Find a taken file with these bytes, but not an old version that the sender restored."""
        same = [each for each in reversed(self.taken) if each.sha256 == sha256 and is_fit(each)]
        latest = self.latest(name) if same else None
        own = (each for each in same if each.name == name and latest in (None, each))
        return next(own, None) or next((each for each in same if each.name != name), None)

    def is_accepted(self, delivery: str) -> bool:
        return not self._in_ledger.isdisjoint(self._records(delivery))

    @cached_property
    def retired_unaccepted(self) -> Collection[str]:
        decisions = DeliveryDecision.read_in_force(self._lake)
        return {
            d.delivery for d in decisions if d.action == "set_aside" and d.entity in self._names
        }

    def original(self, delivery: str) -> tuple[Store, Entry] | None:
        """Find the file of a one-file delivery, in landing or in the archive."""
        if delivery in self.in_landing:
            path, manifest = self.in_landing[delivery]
            if entry := self._landing.stat(landing_path(path, manifest.files[0])):
                return self._landing, entry
        accepted = Ledger(self._lake).find(self._names[0], delivery)
        entry = (
            self._lake.stat(accepted.archive[0]) if accepted and not accepted.rewritten else None
        )
        return (self._lake, entry) if entry else None

    def _has_come(self, delivery: str) -> bool:
        is_there = delivery in self.in_landing or self.is_accepted(delivery)
        return is_there or delivery in self.retired_unaccepted

    def _records(self, delivery: str) -> Iterator[str]:
        return (accepted_path(name, delivery) for name in self._names)

    def _manifests(self) -> Iterator[tuple[str, Manifest]]:
        listed = (entry for name in self._names for entry in self._landing.list(name))
        for entry in sorted(listed, key=lambda entry: entry.modified):
            if is_manifest(entry.path):
                with suppress(NotAcceptedError, ChangedError):
                    yield entry.path, read_manifest(self._landing, entry)

    def _files_of(
        self, manifest: Manifest, as_of: datetime | None, sender: str | None = None
    ) -> Iterator[Taken]:
        for file in manifest.files:
            yield Taken(
                delivery=manifest.delivery,
                name=PurePosixPath(file.path).name,
                sha256=file.sha256,
                as_of=as_of,
                supersedes=manifest.supersedes,
                is_ours=sender in (None, OPERATOR) and origin_in(manifest.delivery) == self._origin,
                is_alone=len(manifest.files) == 1,
            )


def delivery_id(source: str, name: str, origin: str, content: str) -> str:
    return f"{source}-{re.sub(r'[^A-Za-z0-9_.]+', '-', name)[:100]}-{origin}{content[:8]}"


def origin_in(delivery: str) -> str:
    return delivery[-14:-8]
