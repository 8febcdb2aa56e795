"""The ledger's records. A delivery is known by its entity and id, and never by its hashes.

ledger/<entity>/<delivery>.json   an accepted delivery; creating it is the acceptance
attempts/<time>.json              each time that a delivery was not accepted
open/<manifest>.json              a waiting, rejected or held delivery that is still in landing
fingerprints/<generator>.json     the one fingerprint of a generator that this lake takes
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from weakref import WeakKeyDictionary

from pydantic import Field

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Entry, Store
from lakeweir.core.records import (
    DamagedError,
    Exact,
    Record,
    Value,
    create_record,
    parse_record,
    read_record,
    read_records,
    replace_record,
    safe_name,
    timed_name,
)
from lakeweir.ingest.holds.profile import Listing, Profile, Statement
from lakeweir.ingest.ledger.hold import Hold, Stake
from lakeweir.ingest.ledger.renames import read_renames
from lakeweir.ingest.manifest import Manifest, ManifestFile
from lakeweir.ingest.status import Status

LEDGER = "ledger"
_LONGEST_NOTE = 200


class SkippedRow(Value):
    """A line that was skipped since it is not a record, such as a total or a repeated header."""

    row: int
    text: str
    kind: str = "note"

    @classmethod
    def of(cls, row: int, cells: Iterable[str], kind: str) -> "SkippedRow":
        return cls(row=row, text=" ".join(filter(None, cells))[:_LONGEST_NOTE], kind=kind)


class SourceFile(Value):
    """A file, or one sheet of it: what `_source_file` names."""

    name: str
    rows: int
    columns: tuple[str, ...]
    layouts: tuple[tuple[str, ...], ...] = ()
    """Each distinct list of columns, if a repeated header changes them partway through."""
    skipped_rows: tuple[SkippedRow, ...] = ()
    doubts: tuple[str, ...] = ()
    """Why rows are malformed, where the fault lies with the whole file."""
    has_padded_ids: bool = False
    """Some ids have leading zeros that the workbook displays but does not store."""
    sheets_left_out: tuple[str, ...] = ()
    """The visible sheets that `file.sheet` omits, although they have the header and records."""
    statements: tuple[Statement, ...] = ()
    listings: tuple[Listing, ...] = ()
    verified: tuple[str, ...] = ()
    """The file's own figures that its records were checked against, such as `balances`."""
    format: str | None = None
    """None if it was read by 0.1.0, which took the format from the file's name."""

    @property
    def is_json(self) -> bool:
        by_name = re.search(r"(?i)\.(jsonl?|ndjson)(\.gz)?$", self.name)
        return self.format == "JSON" if self.format else bool(by_name)


def sources_by_file(
    claims: Sequence[ManifestFile], sources: Sequence[SourceFile]
) -> list[list[SourceFile]]:
    """Return the sources of each file of a manifest: the file itself, or its sheets."""
    whole = {source.name: [source] for source in sources}
    sheets = defaultdict(list)
    for source in sources:
        for mark in re.finditer("#", source.name):  # A file's name may hold one too.
            sheets[source.name[: mark.start()]].append(source)
    return [whole.get(claim.path) or sheets[claim.path] for claim in claims]


class Part(Value):
    """One Parquet file of Bronze."""

    path: str
    bytes: int
    sha256: str
    columns: tuple[str, ...]
    rows: int


class Total(Value):
    column: str
    currency: str | None
    sum: Exact = Decimal(0)
    unfit: Exact = Decimal(0)
    """The part of `sum` that comes from values with more digits than their column holds."""
    unreadable: int = 0


class Reading(Value):
    """The result of parsing a delivery's files, with digests of the rules that were used."""

    parse_options: str
    total_options: str
    sources: tuple[SourceFile, ...]
    parts: tuple[Part, ...]
    totals: tuple[Total, ...]
    record_options: str | None = None
    has_earlier_rows: bool = False
    """True if it keeps the rows that an earlier release read, where this one would read others."""
    evidence_options: str | None = None
    """A digest of the rules for the content checks. None if 0.1.0 read it, without any."""
    holds: tuple[Hold, ...] = ()
    """The holds found in the files themselves, without comparing other deliveries."""
    profile: Profile | None = None

    @property
    def rows(self) -> int:
        return sum(source.rows for source in self.sources)


class Rereading(Value):
    """A note that archived files were parsed again. If that failed, the earlier reading stands."""

    at: datetime
    options: str
    replaced_rows: bool
    failure: str | None = None
    amends: str | None = None
    """The SHA-256 of the ledger's record before this, which ties the new one to the chain."""
    dropped: tuple[str, ...] = ()
    """The files that an erasure or a purge has replaced, and that must not be kept."""


class Rewritten(Value):
    """A note that a transcript, without some erased values, took the place of an archived file."""

    file: str
    was: str
    """The SHA-256 of what it replaced: the original, or an earlier transcript."""
    sha256: str
    bytes: int
    at: datetime


class Purged(Value):
    at: datetime
    rows: int
    was_void: bool
    """True if it was a held correction, which replaced nothing."""


class Attempt(Record):
    entity: str | None
    delivery: str
    status: Status
    cause: Cause | None = None
    detail: str
    sender: str | None = None
    manifest_path: str
    recorded_at: datetime
    run_id: str
    holds: tuple[Hold, ...] = ()
    stake: Stake | None = None


class Accepted(Record):
    manifest: Manifest
    as_of: datetime | None
    archive: tuple[str, ...]
    """Where the original of each of the manifest's files is kept."""
    reading: Reading
    rereadings: tuple[Rereading, ...] = ()
    rewritten: tuple[Rewritten, ...] = ()
    purged: Purged | None = None
    """Set once its content is destroyed. It then has no rows, and `archive` names no file."""
    attempt: Attempt
    earlier_name: str | None = Field(default=None, exclude=True)

    @property
    def entity(self) -> str:
        return self.manifest.entity

    @property
    def delivery(self) -> str:
        return self.manifest.delivery

    @property
    def predates_holds(self) -> bool:
        """Whether 0.1.0 accepted it. It may have been reported, so no hold stops it counting."""
        return self.format_version == 1

    @property
    def path(self) -> str:
        return accepted_path(self.earlier_name or self.entity, self.delivery)

    @property
    def owns_its_archive(self) -> bool:
        return all(path.startswith(f"{archive_folder(self.manifest)}/") for path in self.archive)

    def transcript_of(self, file: ManifestFile) -> Rewritten | None:
        """Return what the archive holds in place of a file, if that is not the original."""
        return next((each for each in reversed(self.rewritten) if each.file == file.path), None)

    def under(self, entity: str) -> "Accepted":
        """Return a copy of this record under another entity name, for a renamed entity."""
        if entity == self.entity:
            return self
        return self.changed(
            manifest=self.manifest.model_copy(update={"entity": entity}),
            attempt=self.attempt.changed(entity=entity),
            earlier_name=self.earlier_name or self.entity,
        )


class OpenDelivery(Record):
    attempt: Attempt
    files: tuple[str, ...]
    """The landing paths that its manifest names."""
    content: str | None = None
    """A digest of what its manifest promises, if that could be read."""
    versions: str
    """A digest of the versions of the manifest and those files. A change voids the verdict."""
    rules: str | None
    """A digest of the rules that it was verified by. None if it has yet to be read."""
    left_under: str | None = None
    """A digest of the rules under which an Azure Function left it for the Databricks job."""


class Fingerprint(Record):
    fingerprint: str


_READ: WeakKeyDictionary[Store, dict[Entry, Accepted]] = WeakKeyDictionary()
"""A cache of the ledger's records, so that the steps of a run read each version only once."""


class Ledger:
    def __init__(self, lake: Store) -> None:
        self._lake = lake

    def count(self) -> int:
        return sum(1 for _ in self._lake.list(LEDGER)) - len(read_renames(self._lake).repeats)

    def find(self, entity: str, delivery: str) -> Accepted | None:
        renames = read_renames(self._lake)
        for name in renames.places(entity, delivery):
            if accepted := read_record(self._lake, accepted_path(name, delivery), Accepted):
                return accepted.under(renames.current(entity))
        return None

    def accepted(self) -> list[Accepted]:
        stored = read_records(self._lake, LEDGER, Accepted, _READ.setdefault(self._lake, {}))
        renames = read_renames(self._lake)
        counting = (each for each in stored if (each.entity, each.delivery) not in renames.repeats)
        deliveries = (each.under(renames.current(each.entity)) for each in counting)
        return sorted(deliveries, key=lambda accepted: (accepted.entity, accepted.delivery))

    def parsed(self, entry: Entry, document: bytes) -> Accepted | None:
        """Parse a record that the caller has read, or give None. `accepted` will not fetch it."""
        known = _READ.setdefault(self._lake, {})
        with suppress(DamagedError):
            known[entry] = known.get(entry) or parse_record(Accepted, document, entry.path)
        return known.get(entry)

    def accept(self, accepted: Accepted) -> bool:
        """Create the delivery's record. Return False if someone else has just accepted this id."""
        return create_record(self._lake, accepted.path, accepted)

    def amend(self, accepted: Accepted) -> None:
        # No lock is needed: only a run amends, and only one run goes on at a time.
        as_stored = accepted.under(accepted.earlier_name or accepted.entity)
        replace_record(self._lake, accepted.path, as_stored)

    def record(self, attempt: Attempt) -> None:
        create_record(self._lake, f"attempts/{timed_name(attempt.recorded_at)}.json", attempt)

    def attempts(self, accepted: list[Accepted]) -> list[Attempt]:
        stored = read_records(self._lake, "attempts", Attempt)
        attempts = list(map(read_renames(self._lake).renamed, stored))
        attempts += [each.attempt for each in accepted]
        return sorted(attempts, key=lambda attempt: attempt.recorded_at)

    def open_deliveries(self) -> list[OpenDelivery]:
        deliveries = read_records(self._lake, "open", OpenDelivery)
        return sorted(deliveries, key=lambda delivery: delivery.attempt.manifest_path)

    def open_delivery(self, manifest_path: str) -> OpenDelivery | None:
        return read_record(self._lake, _open_path(manifest_path), OpenDelivery)

    def keep_open(self, delivery: OpenDelivery) -> None:
        replace_record(self._lake, _open_path(delivery.attempt.manifest_path), delivery)

    def close(self, manifest_path: str) -> None:
        if entry := self._lake.stat(_open_path(manifest_path)):
            self._lake.delete(entry)

    def fingerprint(self, generator: str) -> str | None:
        record = read_record(self._lake, _fingerprint_path(generator), Fingerprint)
        return record.fingerprint if record else None

    def claim_fingerprint(self, generator: str, fingerprint: str) -> bool:
        """Tie the lake to this fingerprint of a generator. Return False if it has another."""
        record = Fingerprint(fingerprint=fingerprint)
        created = create_record(self._lake, _fingerprint_path(generator), record)
        return created or self.fingerprint(generator) == fingerprint


def accepted_path(entity: str, delivery: str) -> str:
    return f"{LEDGER}/{entity}/{safe_name(delivery)}.json"


def archive_folder(manifest: Manifest) -> str:
    return f"archive/{manifest.entity}/{safe_name(manifest.delivery)}"


def _open_path(manifest_path: str) -> str:
    return f"open/{safe_name(manifest_path)}.json"


def _fingerprint_path(generator: str) -> str:
    return f"fingerprints/{safe_name(generator)}.json"
