"""Turn a file without a manifest into a delivery, or record why it must wait or is rejected."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from posixpath import basename

from lakeweir.core.causes import Cause
from lakeweir.core.ports import ChangedError, Clock, Entry, OutsideStoreError, Store
from lakeweir.core.records import digest, drafted
from lakeweir.ingest.deliver.file_days import as_of_by_name
from lakeweir.ingest.deliver.files import content_id
from lakeweir.ingest.integrity import Hashed
from lakeweir.ingest.ledger.clearing import remove, versions
from lakeweir.ingest.ledger.control_totals import NOT_COUNTED
from lakeweir.ingest.ledger.records import Attempt, Ledger, OpenDelivery
from lakeweir.ingest.manifest import (
    OUR_MANIFEST,
    Manifest,
    landing_path,
    our_folder,
    parse_manifest,
)
from lakeweir.ingest.senders import Senders, under_sender
from lakeweir.ingest.status import NotAcceptedError, Status
from lakeweir.ingest.verify.delivery import open_sent
from lakeweir.ingest.without_manifest.folder import Folder, Taken, is_spent
from lakeweir.ingest.without_manifest.selection import (
    folder_of,
    folder_rule,
    is_checksum,
    is_data,
    split_entity,
)
from lakeweir.project.load import Project
from lakeweir.project.rules.without_manifest import MODIFIED, WithoutManifest

_LONGEST_WAIT = 5
"""The seconds that a local run waits for a file to stop changing, and the default settle time."""


@dataclass(frozen=True)
class Mover:
    project: Project
    landing: Store
    lake: Store
    clock: Clock
    run_id: str
    screen: Callable[[Manifest], None]
    defers_to_job: bool
    senders: Senders

    def move_all(
        self, listed: Sequence[Entry], pause: Callable[[float], None]
    ) -> Iterator[str | Attempt]:
        """Make a delivery of each settled file. Yield each manifest's path, or a refusal."""
        now, (files, checksum_files) = self.clock(), self.waiting(listed)
        waits = {file: self.seconds_to_settle(file, now, _LONGEST_WAIT) for file in files}
        waits = {file: seconds for file, seconds in waits.items() if seconds <= _LONGEST_WAIT}
        if longest := max(waits.values(), default=0):
            pause(longest)
        for path in sorted({folder_of(entry.path) for entry in (*files, *checksum_files)}):
            folder = Folder.read(self.project, self.landing, path)
            outcomes = [self.move(folder, f, is_whole=f in waits) for f in folder.data.values()]
            folder = Folder.read(self.project, self.landing, path)
            outcomes += [self.check_late(folder, file) for file in folder.checksum_files.values()]
            yield from filter(None, outcomes)

    def waiting(self, listed: Sequence[Entry]) -> tuple[list[Entry], list[Entry]]:
        """Pick out the data files that need a manifest, and their checksum files."""
        files = [entry for entry in listed if is_data(self.project, entry)]
        return files, [entry for entry in listed if is_checksum(self.project, entry)]

    def folder_around(self, path: str) -> Folder | None:
        """List the folder that a file is in, if its files may come without a manifest."""
        has_rule = folder_rule(self.project, path)
        return Folder.read(self.project, self.landing, folder_of(path)) if has_rule else None

    def seconds_to_settle(self, file: Entry, now: datetime, default: int) -> float:
        """How much longer a file must stay unchanged. Its time may come from a fast clock."""
        given = self._rule(file)[1].settle_seconds
        age = max((now - file.modified).total_seconds(), 0)
        return max((default if given is None else given) - age, 0)

    def move(self, folder: Folder, file: Entry, *, is_whole: bool) -> str | Attempt | None:
        """Make one file a delivery. Return its manifest's path, a new refusal, or None.

        One that may still be growing is moved only if its checksum shows that it is whole.
        """
        ledger, rules = Ledger(self.lake), None
        before = ledger.open_delivery(file.path)
        before = before if before and before.versions == versions([file]) else None
        try:
            stated = folder.checksums.stated(basename(file.path))
            rules = digest(self._rule(file), [sorted(hashes) for hashes in stated.values()])
            if self._verdict_stands(before, rules) if before else not (is_whole or stated):
                return None
            manifest_path = self._move(folder, file, has_checksum=bool(stated))
        except NotAcceptedError as refusal:
            return self._keep_open(file, refusal, rules) if is_whole or before else None
        except (ChangedError, OutsideStoreError):
            return None  # The sender is still writing, or it is a link that leads out of landing.
        for name in stated.keys() & folder.checksum_files:
            if len(folder.checksums.said_by(name)) == 1:  # It covers no other file.
                self._clear(folder.checksum_files[name])
        return manifest_path

    def check_late(self, folder: Folder, checksum_file: Entry) -> Attempt | None:
        """Check a checksum file against the files taken so far. Delete it once all are taken."""
        may_be_late = not self._rule(checksum_file)[1].wait_for_checksum
        try:
            with suppress(ChangedError, OutsideStoreError):
                if is_spent(self.lake, folder, checksum_file, may_be_late=may_be_late):
                    remove(self.landing, checksum_file)
                Ledger(self.lake).close(checksum_file.path)
        except NotAcceptedError as refusal:
            return self._keep_open(checksum_file, refusal, None)
        return None

    def _move(self, folder: Folder, file: Entry, *, has_checksum: bool) -> str | None:
        # After a crash at any point this can be done again, since the id follows from the file.
        if (last := Taken.last(self.lake, file.path)) and last.file == file:
            self._clear(file)
            return None
        name, (entity, rule) = basename(file.path), self._rule(file)
        manifest = self._blank_manifest(file)
        if rule.wait_for_checksum and not has_checksum:
            raise NotAcceptedError(Cause.FILE_MISSING, f"no checksum file lists {name} yet")
        self.screen(manifest)
        place, _, below_entity = split_entity(self.project, file.path)
        path = f"{place}{our_folder(entity, name, file.path, file.etag)}/{OUR_MANIFEST}"
        with drafted(self.landing, landing_path(path, manifest.files[0])) as copy:
            with open_sent(self.landing, file) as source:
                sha256 = Hashed(source, copy).finish()
            if self.landing.stat(file.path) != file:
                raise ChangedError(file.path)
            checksum = folder.checksums.verify(name, sha256)
            hashes = {below_entity: sha256}
            delivery = content_id(self.project.entities[entity], hashes, manifest.as_of)
            claim = manifest.files[0].model_copy(update={"sha256": sha256, "sha256_from": checksum})
            manifest = manifest.model_copy(update={"delivery": delivery, "files": (claim,)})
            if not self.landing.stat(path):  # After a crash, intake may be reading the first copy.
                copy.replace()
                with drafted(self.landing, path, manifest.document()) as draft:
                    draft.replace()
        checked_by = folder.checksum_files.get(checksum or "")
        delivery = under_sender(self.senders.at(file.path), delivery)
        Taken(file=file, delivery=delivery, sha256=sha256, checked_by=checked_by).save(self.lake)
        self._clear(file)
        return path

    def _blank_manifest(self, file: Entry) -> Manifest:
        """Return as much of the manifest as is known without reading the file."""
        claim = {"path": basename(file.path), "bytes": file.size, "sha256": "0" * 64}
        fields = {
            "manifest_version": 1,
            "entity": self._rule(file)[0],
            "delivery": "unknown",
            "files": [claim | {"rows": 0, "counted_under": NOT_COUNTED}],
            "as_of": self._as_of(file),
        }
        return parse_manifest(json.dumps(fields, default=str).encode())

    def _as_of(self, file: Entry) -> datetime | None:
        entity, rule = self._rule(file)
        if rule.as_of == MODIFIED:
            return file.modified
        try:
            return as_of_by_name(self.project, entity, self._below_entity(file), rule.as_of)
        except ValueError as error:
            remedy = "set `without_manifest.as_of` to a pattern such as '%d.%m.%Y', or to modified"
            raise NotAcceptedError(Cause.BAD_MANIFEST, f"{error}; {remedy}") from error

    def _rule(self, file: Entry) -> tuple[str, WithoutManifest]:
        found = folder_rule(self.project, file.path)
        assert found
        return found

    def _verdict_stands(self, before: OpenDelivery, rules: str) -> bool:
        if before.attempt.cause == Cause.LEFT_TO_JOB:
            return self.defers_to_job
        return before.rules == rules and before.attempt.cause != Cause.UNREADABLE_FILE

    def _keep_open(
        self, file: Entry, refusal: NotAcceptedError, rules: str | None
    ) -> Attempt | None:
        """Record a refusal, unless it is known. The file's path stands in for a manifest's."""
        ledger, seen = Ledger(self.lake), versions([file])
        before = ledger.open_delivery(file.path)
        if before and (before.versions, before.attempt.detail) == (seen, refusal.detail):
            if before.rules != rules:
                ledger.keep_open(before.changed(rules=rules))
            return None
        sender = self.senders.at(file.path)
        attempt = Attempt(
            entity=self._rule(file)[0],
            delivery=under_sender(sender, self._below_entity(file)),
            sender=sender,
            status=Status.of(refusal.cause),
            cause=refusal.cause,
            detail=refusal.detail,
            manifest_path=file.path,
            recorded_at=self.clock(),
            run_id=self.run_id,
        )
        ledger.record(attempt)
        ledger.keep_open(OpenDelivery(attempt=attempt, files=(), versions=seen, rules=rules))
        return attempt

    def _clear(self, file: Entry) -> None:
        remove(self.landing, file)
        Ledger(self.lake).close(file.path)

    def _below_entity(self, file: Entry) -> str:
        return split_entity(self.project, file.path)[2]
