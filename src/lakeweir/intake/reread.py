"""Reading the archive again, when the rules for reading have changed or Bronze has lost a file."""

from collections.abc import Iterable
from contextlib import ExitStack

from lakeweir.intake.binding import is_bound
from lakeweir.intake.bronze import BronzeWriter, Stamp
from lakeweir.intake.causes import Cause, NotAcceptedError, raise_first
from lakeweir.intake.drift import drift
from lakeweir.intake.ledger import Accepted, Ledger, Reading, Rereading
from lakeweir.intake.scan import Scan, parse_options, total_options
from lakeweir.intake.stored import parts
from lakeweir.ports import Store
from lakeweir.project.load import Project
from lakeweir.project.rules import Entity
from lakeweir.records import digest


def refresh_readings(
    project: Project, lake: Store, stamp: Stamp, *, rehash: bool = False
) -> list[Accepted]:
    """Every accepted delivery, read as the rules now say wherever that is possible.

    Damage to Bronze shows in its files' sizes; `rehash` reads them through as well.
    """
    ledger = Ledger(lake).accepted()  # First, or one accepted meanwhile would seem to lack files.
    entries = {entry.path: entry for entry in lake.list("bronze")}
    options = {name: (parse_options(e), total_options(e)) for name, e in project.entities.items()}
    deliveries = []
    for accepted in ledger:
        if entity := project.entities.get(accepted.entity):
            reading = accepted.reading
            damaged = any(
                p.damage(lake, entries.get(p.path), rehash=rehash) for p in parts([accepted])
            )
            read_with = reading.parse_options, reading.total_options
            if damaged or read_with != options[accepted.entity]:
                accepted = _refresh(accepted, entity, lake, stamp, damaged=damaged)
        deliveries.append(accepted)
    return deliveries


def remove_replaced(lake: Store, before: Iterable[Accepted], after: Iterable[Accepted]) -> None:
    """Only parts that the ledger has named: any other may be on its way into it."""
    for path in {part.path for part in parts(before)} - {part.path for part in parts(after)}:
        if entry := lake.stat(path):
            lake.delete(entry)


def _refresh(
    accepted: Accepted, entity: Entity, lake: Store, stamp: Stamp, *, damaged: bool
) -> Accepted:
    before = accepted.reading
    replace_rows = damaged or before.parse_options != parse_options(entity)
    # What failed is tried again once the rules change, or the archive is restored.
    archive = [entry and entry.etag for entry in map(lake.stat, accepted.archive)]
    options = digest(parse_options(entity), total_options(entity), archive)
    last = accepted.rereadings[-1] if accepted.rereadings else None
    failed_before = last is not None and last.failure is not None and last.options == options
    if failed_before and not damaged:
        return accepted

    try:
        reading, failure = _read(accepted, entity, lake, stamp, replace_rows=replace_rows), None
    except NotAcceptedError as refusal:
        if failed_before:
            return accepted
        reading, failure = before, str(refusal)
    note = Rereading(
        at=stamp.at, options=options, replaced_rows=reading.parts != before.parts, failure=failure
    )
    amended = accepted.model_copy(
        update={"reading": reading, "rereadings": (*accepted.rereadings, note)}
    )
    Ledger(lake).amend(amended)
    return amended


def _read(
    accepted: Accepted, entity: Entity, lake: Store, stamp: Stamp, *, replace_rows: bool
) -> Reading:
    with ExitStack() as drafts:
        bronze = BronzeWriter(lake, accepted.manifest, stamp) if replace_rows else None
        if bronze:
            drafts.callback(bronze.discard)
        scan = Scan(entity, accepted.manifest, bronze)
        for file, path in zip(accepted.manifest.files, accepted.archive, strict=True):
            entry = lake.stat(path)
            if entry is None:
                raise NotAcceptedError(Cause.FILE_MISSING, f"{path} is gone from the archive")
            with lake.open(entry) as source:
                scan.read(file, source)
        reading = scan.finish()
        raise_first(scan.faults)
        if bronze:
            _require_same_columns(entity, accepted.reading, reading)
            bronze.publish()
            return reading
    if reading.rows != accepted.reading.rows:  # Other columns have made another row the header.
        return _read(accepted, entity, lake, stamp, replace_rows=True)
    update = {"totals": reading.totals, "total_options": reading.total_options}
    return accepted.reading.model_copy(update=update)


def _require_same_columns(entity: Entity, before: Reading, after: Reading) -> None:
    """With the wrong delimiter a file has as many records as ever, and none of its columns."""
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
