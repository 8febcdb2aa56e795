"""What people have decided. Decisions are only ever added, and outlive every table."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal

from lakeweir.core.ports import ChangedError, Entry, OutsideStoreError, Store
from lakeweir.core.records import (
    Record,
    Value,
    create_record,
    drafted,
    read_records,
    safe_name,
    timed_name,
)
from lakeweir.ingest.ledger.clearing import clear
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Ledger, OpenDelivery
from lakeweir.ingest.ledger.renames import read_renames
from lakeweir.ingest.manifest import Manifest
from lakeweir.ingest.verify.delivery import look_at, versions

RETIRED = "decisions/retired"
SET_ASIDE = "decisions/set-aside"
"""These change no figure."""


class SourceRow(Value):
    file: str
    row: int


class Decision(Record):
    action: Literal["retire", "set_aside", "resolve", "release"]
    """Retire an accepted delivery, set aside one that was not, resolve quarantined rows, or
    release a delivery that is held."""
    entity: str | None
    delivery: str
    rows: tuple[SourceRow, ...] = ()
    kept_in: str | None = None
    content: str | None = None
    holds: tuple[str, ...] = ()
    """A release lifts these holds, on this content."""
    reason: str
    decided_by: str
    decided_at: datetime


def record_decision(lake: Store, decision: Decision) -> None:
    accepted = Ledger(lake).find(decision.entity, decision.delivery) if decision.entity else None
    if accepted and accepted.earlier_name:  # It then follows its delivery, whatever the rules say.
        decision = decision.changed(entity=accepted.earlier_name)
    create_record(lake, _fixed_path(decision) or _dated_path(decision), decision)


def read_decisions(lake: Store) -> list[Decision]:
    decisions = read_renames(lake).apply(read_records(lake, "decisions", Decision))
    return sorted(decisions, key=lambda d: d.decided_at)


def unreleased(
    holds: Iterable[Hold], manifest: Manifest, decisions: Iterable[Decision]
) -> list[Hold]:
    own = (d for d in decisions if d.delivery == manifest.delivery and d.holds)
    meant = (d for d in own if (d.entity, d.content) == (manifest.entity, manifest.content))
    lifted = {identity for decision in meant for identity in decision.holds}
    return [hold for hold in holds if hold.identity not in lifted]


def is_retired(lake: Store, entity: str, delivery: str) -> bool:
    names = read_renames(lake).places(entity, delivery)
    return any(lake.stat(retirement_path(name, delivery)) for name in names)


def set_aside(landing: Store, lake: Store, delivery: OpenDelivery, decision: Decision) -> str:
    """Move a delivery that was not accepted into the lake, as it is. Returns its new folder."""
    manifest_path = delivery.attempt.manifest_path
    found = look_at(landing, (manifest_path, *delivery.files))
    if versions(found) != delivery.versions:
        raise ChangedError(
            f"The files of {delivery.attempt.delivery} have changed since it was "
            f"{delivery.attempt.status}, so nothing was set aside. `weir run` judges them again."
        )
    listed = {entry.path: entry for entry in landing.list()}
    paths = (manifest_path, *delivery.files)
    # What is out of reach, such as a link, is only in the listing.
    entries = list(filter(None, (e or listed.get(p) for p, e in zip(paths, found, strict=True))))

    folder = f"set-aside/{timed_name(decision.decided_at)}"
    for entry in entries:
        with suppress(OutsideStoreError):  # A link out of landing delivered nothing.
            _copy(landing, entry, lake, folder)
    record_decision(lake, decision.model_copy(update={"kept_in": folder}))
    manifests = [entry for entry in entries if entry.path == manifest_path]
    files = [entry for entry in entries if entry.path != manifest_path]
    clear(landing, lake, manifests, files, decision.decided_at)
    Ledger(lake).close(manifest_path)
    return folder


def _copy(landing: Store, entry: Entry, lake: Store, folder: str) -> None:
    target = str(PurePosixPath(folder, entry.path))
    with landing.open(entry) as source, drafted(lake, target) as draft:
        shutil.copyfileobj(source, draft)
        draft.create()


def _fixed_path(decision: Decision) -> str | None:
    """A retirement has a fixed path, so that intake finds it without reading every decision."""
    if decision.action == "retire" and decision.entity:
        return retirement_path(decision.entity, decision.delivery)
    return None


def retirement_path(entity: str, delivery: str) -> str:
    return f"{RETIRED}/{entity}/{safe_name(delivery)}.json"


def _dated_path(decision: Decision) -> str:
    folder = SET_ASIDE if decision.action == "set_aside" else "decisions"
    return f"{folder}/{timed_name(decision.decided_at)}.json"
