"""Verify one delivery against its manifest. This only writes drafts, which `admit` publishes."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath
from typing import BinaryIO

from lakeweir.core.causes import Cause
from lakeweir.core.errors import suggest
from lakeweir.core.ports import Draft, Entry, OutsideStoreError, Store
from lakeweir.core.records import digest, drafted, safe_name
from lakeweir.ingest.ledger.clearing import look_at
from lakeweir.ingest.ledger.control_totals import require_known_totals, with_counts
from lakeweir.ingest.ledger.held import refuse_card_numbers
from lakeweir.ingest.ledger.records import Ledger, Reading, archive_folder
from lakeweir.ingest.manifest import (
    SUFFIX,
    Manifest,
    ManifestFile,
    claimed_names,
    landing_path,
    manifest_bytes,
    parse_manifest,
)
from lakeweir.ingest.parse_cache import ParseCache
from lakeweir.ingest.senders import Senders, under_sender
from lakeweir.ingest.status import NotAcceptedError, raise_first
from lakeweir.ingest.verify.bronze import BronzeWriter, Stamp
from lakeweir.ingest.verify.scan import Scan, size_fault
from lakeweir.project.load import Project
from lakeweir.project.parsing import in_utc


@dataclass(frozen=True)
class Verified:
    """Files that match their manifest, with their archive copies and Parquet still unpublished."""

    manifest: Manifest
    as_of: datetime | None
    reading: Reading
    sent: Draft
    """The manifest, as it arrived."""
    originals: dict[str, Draft]
    bronze: BronzeWriter


@dataclass
class Arrival:
    """The working state of one delivery's verification, which starts from its manifest."""

    entry: Entry
    sender: str | None = None
    content: bytes = b""
    manifest: Manifest | None = None
    """Set once its sender is known to be allowed to send it."""
    files: dict[str, Entry | None] = field(default_factory=dict)
    outcome: Verified | NotAcceptedError | None = None
    drafts: ExitStack = field(default_factory=ExitStack)

    @property
    def names(self) -> tuple[str | None, str]:
        """The entity and id. A manifest that is too broken to give an id is known by its path."""
        if self.manifest:
            return self.manifest.entity, self.manifest.delivery
        entity, delivery = claimed_names(self.content)
        return entity, under_sender(self.sender, delivery) if delivery else self.entry.path


@dataclass(frozen=True)
class Verifier:
    project: Project
    landing: Store
    lake: Store
    screen: Callable[[Manifest], None]
    cache: ParseCache | None
    senders: Senders

    def verify(self, arrival: Arrival, stamp: Stamp) -> None:
        """Verify a delivery and set `arrival.outcome`. Raise `ChangedError` if a file changes."""
        arrival.sender = self.senders.at(arrival.entry.path)
        try:
            arrival.outcome = self._verify(arrival, stamp)
        except NotAcceptedError as refusal:
            arrival.outcome = refusal
        except OutsideStoreError as error:
            arrival.outcome = NotAcceptedError(Cause.BAD_MANIFEST, str(error))
        if not isinstance(arrival.outcome, Verified):
            arrival.drafts.close()

    def _verify(self, arrival: Arrival, stamp: Stamp) -> Verified:
        with open_sent(self.landing, arrival.entry) as file:
            arrival.content = manifest_bytes(file)
        manifest = parse_manifest(arrival.content)
        if name := self.project.renames.get(manifest.entity):
            manifest = manifest.model_copy(update={"entity": name})
        paths = [landing_path(arrival.entry.path, file) for file in manifest.files]
        arrival.files = dict(zip(paths, look_at(self.landing, paths), strict=True))
        manifest = self.senders.authorize(arrival.sender, manifest, Ledger(self.lake))
        arrival.manifest = manifest
        for path in (path for path, entry in arrival.files.items() if entry is None):
            with _permitted(path):
                self.landing.stat(path)  # Raises for one that is out of reach, and not just late.
        as_of = self._check_against_rules(manifest)
        present = _require_whole(manifest, list(arrival.files.values()))
        self.screen(manifest)

        entity = self.project.entities[manifest.entity]
        bronze = BronzeWriter(self.lake, manifest, stamp)
        arrival.drafts.callback(bronze.discard)
        scan = Scan(entity, manifest, bronze, self.cache)
        originals = {}
        for claim, entry in present:
            path = _archive_path(manifest, claim)
            originals[path] = arrival.drafts.enter_context(drafted(self.lake, path))
            with open_sent(self.landing, entry) as source:
                scan.read(claim, source, originals[path])
        reading = scan.finish()
        scan.compare_totals()
        if not all(fault.cause.is_safe for fault in scan.faults):
            refuse_card_numbers(entity, reading)  # Such a fault may quote one.
        raise_first(scan.faults)
        manifest = with_counts(manifest, reading.sources, entity)
        path = f"{archive_folder(manifest)}/{digest(arrival.content)}{SUFFIX}"
        sent = arrival.drafts.enter_context(drafted(self.lake, path, arrival.content))
        sent.close()  # Wait for the disk here, where deliveries run in parallel.
        return Verified(manifest, as_of, reading, sent, originals, bronze)

    def _check_against_rules(self, manifest: Manifest) -> datetime | None:
        """Check the manifest against the rules, and return its as-of time in UTC."""
        entity = self.project.entities.get(manifest.entity)
        if entity is None:
            hint = suggest(manifest.entity, self.project.entities)
            detail = f"entity: no {manifest.entity!r} in the rules; {hint}"
            raise NotAcceptedError(Cause.BAD_MANIFEST, detail)
        require_known_totals(entity, manifest)
        if manifest.as_of is None:
            if entity.needs_as_of:
                detail = "as_of: is required for a snapshot, and for `version: _as_of`"
                raise NotAcceptedError(Cause.BAD_MANIFEST, detail)
            return None
        try:
            return in_utc(manifest.as_of, self.project.timezone_of(manifest.entity))
        except ValueError as error:
            raise NotAcceptedError(Cause.BAD_MANIFEST, f"as_of: {error}") from error


def open_sent(landing: Store, entry: Entry) -> BinaryIO:
    with _permitted(entry.path):
        return landing.open(entry)


@contextmanager
def _permitted(path: str) -> Iterator[None]:
    """Reject the delivery if we may not read its file. Never use this for the lake's own files."""
    try:
        yield
    except PermissionError as error:
        detail = f"{path} may not be read ({error.strerror})"
        raise NotAcceptedError(Cause.UNREADABLE_FILE, detail) from error


def _require_whole(
    manifest: Manifest, entries: list[Entry | None]
) -> list[tuple[ManifestFile, Entry]]:
    """Check, without reading them, that all files are there and of the right size."""
    pairs = list(zip(manifest.files, entries, strict=True))
    if missing := [file.path for file, entry in pairs if entry is None]:
        raise NotAcceptedError(Cause.FILE_MISSING, f"not in landing yet: {', '.join(missing[:20])}")
    present = [(file, entry) for file, entry in pairs if entry]
    raise_first([fault for file, entry in present for fault in size_fault(file, entry.size)])
    return present


def _archive_path(manifest: Manifest, file: ManifestFile) -> str:
    # The path holds the file's hash, so a path that is taken already has these very bytes.
    suffixes = PurePosixPath(file.path).suffixes[-2:]
    ending = "".join(s for s in suffixes if s[1:].isascii() and s[1:].isalnum() and len(s) < 10)
    return f"{archive_folder(manifest)}/{file.sha256[:32]}/{safe_name(file.path)}{ending}"
