"""Read archived deliveries again, when the rules have changed or Bronze has lost a file."""

import shlex
from collections.abc import Iterable
from contextlib import ExitStack
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq

from lakeweir.core.causes import Cause
from lakeweir.core.chain import read_document, sha256_of
from lakeweir.core.ports import Store
from lakeweir.core.records import digest, timed_name
from lakeweir.ingest.binding import is_bound
from lakeweir.ingest.holds.content import content_options
from lakeweir.ingest.integrity import parts
from lakeweir.ingest.ledger.control_totals import total_options
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted, Ledger, Reading, Rereading, SourceFile, Total
from lakeweir.ingest.readers.table.columns import record_options
from lakeweir.ingest.status import NotAcceptedError, raise_first
from lakeweir.ingest.verify.bronze import BronzeWriter, Stamp
from lakeweir.ingest.verify.drift import drift
from lakeweir.ingest.verify.scan import Scan, new_tally, parse_options
from lakeweir.project.load import Project
from lakeweir.project.rules.entities import Entity

_OF_THE_ARCHIVE = (Cause.FILE_MISSING, Cause.SHORT_READ, Cause.SIZE_MISMATCH, Cause.HASH_MISMATCH)
"""Causes that mean damage to the archive, which the ladder reports by itself."""


def refresh_readings(
    project: Project, lake: Store, run_id: str, now: datetime, *, rehash: bool = False
) -> list[Accepted]:
    """Return every accepted delivery, read again by the current rules where that is needed.

    Damage to Bronze shows in its files' sizes; `rehash` reads them through as well.
    """
    ledger = Ledger(lake).accepted()  # First, or one accepted meanwhile would seem to lack files.
    entries = {entry.path: entry for entry in lake.list("bronze")}
    options = {name: _options(entity) for name, entity in project.entities.items()}
    deliveries = []
    for accepted in ledger:
        if (entity := project.entities.get(accepted.entity)) and not accepted.purged:
            own = parts([accepted])
            damaged = any(part.damage(lake, entries.get(part.path), rehash=rehash) for part in own)
            is_unfit = any(hold.is_of_earlier_rules for hold in accepted.reading.holds)
            if damaged or is_unfit or _read_with(accepted.reading) != options[accepted.entity]:
                accepted = _refresh(accepted, entity, lake, Stamp(run_id, now), damaged=damaged)
        deliveries.append(accepted)
    return deliveries


def remove_replaced(lake: Store, before: Iterable[Accepted], after: Iterable[Accepted]) -> None:
    """Delete the Bronze files that a rereading replaced. Any other may belong to a new delivery."""
    for path in {part.path for part in parts(before)} - {part.path for part in parts(after)}:
        if entry := lake.stat(path):
            lake.delete(entry)


def _options(entity: Entity) -> tuple[str, ...]:
    digests = (parse_options, total_options, record_options, content_options)
    return tuple(of(entity) for of in digests)


def _read_with(reading: Reading) -> tuple[str | None, ...]:
    earlier = reading.parse_options, reading.total_options
    return *earlier, reading.record_options, reading.evidence_options


def _refresh(
    accepted: Accepted, entity: Entity, lake: Store, stamp: Stamp, *, damaged: bool
) -> Accepted:
    before = accepted.reading
    replace_rows = damaged or before.parse_options != parse_options(entity)
    # What failed is tried again once the rules change, or the archive is restored.
    archive = [entry and entry.etag for entry in map(lake.stat, accepted.archive)]
    options = digest(_options(entity), archive)
    last = accepted.rereadings[-1] if accepted.rereadings else None
    failed_before = last is not None and last.failure is not None and last.options == options
    if failed_before and not damaged:
        return accepted

    try:
        reading, failure = _read(accepted, entity, lake, stamp, replace_rows=replace_rows), None
    except NotAcceptedError as refusal:
        if failed_before:
            return accepted
        reading, failure = _kept_for(refusal, accepted), str(refusal)
    note = Rereading(
        at=stamp.at,
        options=options,
        replaced_rows=reading.parts != before.parts,
        failure=failure,
        amends=sha256_of(read_document(lake, accepted.path) or b""),
    )
    amended = accepted.changed(reading=reading, rereadings=(*accepted.rereadings, note))
    Ledger(lake).amend(amended)
    return amended


def read_afresh(
    accepted: Accepted, entity: Entity, lake: Store, into: Store, now: datetime
) -> Reading:
    """Read a delivery's originals into another lake's Bronze, ignoring any earlier reading."""
    with ExitStack() as drafts:
        bronze = BronzeWriter(into, accepted.manifest, Stamp(timed_name(now), now))
        drafts.callback(bronze.discard)
        reading = scan_archive(accepted, entity, lake, bronze)
        bronze.publish()
    return reading


def scan_archive(
    accepted: Accepted, entity: Entity, lake: Store, bronze: BronzeWriter | None
) -> Reading:
    scan = Scan(entity, accepted.manifest, bronze)
    for file, path in zip(accepted.manifest.files, accepted.archive, strict=True):
        entry = lake.stat(path)
        if entry is None:
            raise NotAcceptedError(Cause.FILE_MISSING, f"{path} is gone from the archive")
        with lake.open(entry) as source:
            scan.read(file, source, transcript=accepted.transcript_of(file))
    reading = scan.finish()
    raise_first(scan.faults)
    return reading


def _read(
    accepted: Accepted, entity: Entity, lake: Store, stamp: Stamp, *, replace_rows: bool
) -> Reading:
    with ExitStack() as drafts:
        bronze = BronzeWriter(lake, accepted.manifest, stamp) if replace_rows else None
        if bronze:
            drafts.callback(bronze.discard)
        reading = scan_archive(accepted, entity, lake, bronze)
        if bronze:
            _require_same_columns(entity, accepted.reading, reading)
            bronze.publish()
            return reading
    before = accepted.reading
    changed = _other_records(before, reading)
    if not changed:
        return reading.changed(parts=before.parts)
    if before.record_options and not before.has_earlier_rows:
        return _read(accepted, entity, lake, stamp, replace_rows=True)
    # An upgrade must not change a figure silently, so the earlier rows stay and a hold says so.
    hold = Hold(
        cause=Cause.DOUBTFUL_ROW,
        detail=_how_it_differs(changed, before),
        remedy=f"Its figures are still as they were. To have it read anew, {_again(accepted)}.",
        file=changed.name,
    )
    return reading.changed(
        sources=tuple(source.changed(doubts=()) for source in before.sources),
        parts=before.parts,
        totals=_totals_of_bronze(accepted, entity, lake),
        has_earlier_rows=True,
        holds=(hold, *reading.holds),
    )


def _other_records(before: Reading, after: Reading) -> SourceFile | None:
    """Find the first file or sheet whose records or ids differ between two readings."""

    def records(source: SourceFile) -> tuple[object, ...]:
        skipped = sorted(line.row for line in source.skipped_rows)
        return source.name, source.rows, skipped, source.has_padded_ids

    pairs = ((after.sources, before.sources), (before.sources, after.sources))
    for ours, theirs in pairs:
        known = {source.name: records(source) for source in theirs}
        if source := next((s for s in ours if records(s) != known.get(s.name)), None):
            return source
    return None


def _how_it_differs(source: SourceFile, before: Reading) -> str:
    was = next((each for each in before.sources if each.name == source.name), None)
    if was is None or was is source:
        return f"{source.name} is a sheet that an earlier release chose otherwise than this one"
    skipped = {line.row for line in was.skipped_rows}
    if line := next((line for line in source.skipped_rows if line.row not in skipped), None):
        return f"{source.name} has a {line.kind} in row {line.row:,} that was loaded as a record"
    if lost := skipped - {line.row for line in source.skipped_rows}:
        return f"{source.name} has a record in row {min(lost):,} that file.skip_rows left out"
    if source.has_padded_ids:
        return f"{source.name} has ids that were loaded without their leading zeros"
    return f"{source.name} has {source.rows:,} records, and {was.rows:,} were loaded"


def _totals_of_bronze(accepted: Accepted, entity: Entity, lake: Store) -> tuple[Total, ...]:
    if accepted.reading.total_options == total_options(entity):
        return accepted.reading.totals
    tally = new_tally(entity, accepted.manifest)
    for part in accepted.reading.parts:
        for entry in filter(None, [lake.stat(part.path)]):
            with lake.open(entry) as source:
                file = pq.ParquetFile(pa.BufferReader(source.read()))
            for batch in file.iter_batches(columns=["_source_row", "_malformed", *part.columns]):
                tally.add(pa.Table.from_batches([batch]))
    return tally.totals


def _kept_for(refusal: NotAcceptedError, accepted: Accepted) -> Reading:
    """Return the earlier reading after a failed re-read, with a hold if the rules are to blame."""
    holds = [hold for hold in accepted.reading.holds if not hold.is_of_earlier_rules]
    if refusal.cause not in _OF_THE_ARCHIVE:
        remedy = f"Put the rules back, or save its files as they now say and {_again(accepted)}."
        detail = f"it keeps the rows of earlier rules, since today's cannot read it ({refusal})"
        hold = Hold(cause=Cause.SCHEMA_DRIFT, detail=detail, remedy=remedy)
        holds.append(hold.changed(is_of_earlier_rules=True))
    return accepted.reading.changed(holds=tuple(holds))


def _again(accepted: Accepted) -> str:
    names = f"{accepted.entity} FILE --id NEW --supersedes {shlex.quote(accepted.delivery)}"
    return f"deliver it again: `weir deliver {names}`"


def _require_same_columns(entity: Entity, before: Reading, after: Reading) -> None:
    # With the wrong delimiter a file has as many records as ever, and none of its columns.
    earlier = {source.name: source for source in before.sources}
    new_sheets = [source for source in after.sources if source.name not in earlier]
    if hold := next(drift(entity, new_sheets), None):
        raise NotAcceptedError(hold.cause, f"{hold.detail}. {hold.remedy}")
    for source in after.sources:
        was = earlier.get(source.name)
        lost = [
            name
            for name in entity.read_columns
            if was and is_bound(entity, name, was) and not is_bound(entity, name, source)
        ]
        if lost:
            detail = f"{source.name} would have no column for {', '.join(lost)}"
            raise NotAcceptedError(Cause.SCHEMA_DRIFT, detail)
