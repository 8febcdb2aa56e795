"""Which files an entity has had, so that none is taken twice whatever became of the cursor."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from lakeweir.core.ports import ChangedError, Entry, Store
from lakeweir.core.records import read_record
from lakeweir.ingest.ledger.decisions import DeliveryDecision
from lakeweir.ingest.ledger.records import LEDGER, Accepted, Ledger, accepted_path
from lakeweir.ingest.manifest import (
    Manifest,
    is_manifest,
    landing_path,
    manifest_bytes,
    parse_manifest,
)
from lakeweir.ingest.pull.files.cursor import Taken
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.project.settings.senders import OPERATOR


class History:
    def __init__(self, stores: tuple[Store, Store], names: tuple[str, ...], origin: str) -> None:
        """`stores` are landing and the lake, and `names` the entity's, with today's first."""
        (self._landing, self._lake), self._names, self._origin = stores, names, origin
        self.taken: list[Taken] = []
        # In this order, since intake may move a delivery from the one to the other meanwhile.
        self.in_landing = {sent.delivery: (path, sent) for path, sent in self._manifests()}
        folders = (f"{LEDGER}/{name}" for name in names)
        self._in_ledger = {entry.path for folder in folders for entry in self._lake.list(folder)}

    def recall(self, remembered: Iterable[Taken]) -> None:
        """Forgets what was lost from landing, and reads only the records that are new to it."""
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
        """What was last taken from this folder under this name."""
        named = [each for each in self.taken if each.is_ours and each.name == name]
        superseded = {each.supersedes for each in named}
        return next((each for each in reversed(named) if each.delivery not in superseded), None)

    def same_bytes(self, name: str, sha256: str, is_fit: Callable[[Taken], bool]) -> Taken | None:
        """Under this name if need be, but not a version that the sender has gone back to."""
        same = [each for each in reversed(self.taken) if each.sha256 == sha256 and is_fit(each)]
        latest = self.latest(name) if same else None
        own = (each for each in same if each.name == name and latest in (None, each))
        return next(own, None) or next((each for each in same if each.name != name), None)

    def is_accepted(self, delivery: str) -> bool:
        return not self._in_ledger.isdisjoint(self._records(delivery))

    @cached_property
    def set_aside(self) -> Collection[str]:
        decisions = (
            each for each in DeliveryDecision.read_all(self._lake) if each.action == "set_aside"
        )
        return {each.delivery for each in decisions if each.entity in self._names}

    def original(self, delivery: str) -> tuple[Store, Entry] | None:
        """Of a delivery of one file."""
        if delivery in self.in_landing:
            path, manifest = self.in_landing[delivery]
            if entry := self._landing.stat(landing_path(path, manifest.files[0])):
                return self._landing, entry
        accepted = Ledger(self._lake).find(self._names[0], delivery)
        entry = self._lake.stat(accepted.archive[0]) if accepted else None
        return (self._lake, entry) if entry else None

    def _has_come(self, delivery: str) -> bool:
        is_there = delivery in self.in_landing or self.is_accepted(delivery)
        return is_there or delivery in self.set_aside

    def _records(self, delivery: str) -> Iterator[str]:
        return (accepted_path(name, delivery) for name in self._names)

    def _manifests(self) -> Iterator[tuple[str, Manifest]]:
        listed = (entry for name in self._names for entry in self._landing.list(name))
        for entry in sorted(listed, key=lambda entry: entry.modified):
            if is_manifest(entry.path):
                with suppress(NotAcceptedError, ChangedError), self._landing.open(entry) as file:
                    yield entry.path, parse_manifest(manifest_bytes(file))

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
