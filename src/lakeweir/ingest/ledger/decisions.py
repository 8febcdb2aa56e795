"""Recorded decisions about deliveries and quarantined rows: retire, resolve and release."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Literal, Self

from lakeweir.core.decisions import Decision
from lakeweir.core.ports import ChangedError, Entry, OutsideStoreError, Store
from lakeweir.core.records import Value, drafted, safe_name, timed_name
from lakeweir.ingest.ledger.clearing import clear, look_at, versions
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Ledger, OpenDelivery
from lakeweir.ingest.ledger.renames import read_renames
from lakeweir.ingest.manifest import Manifest

RETIRED = "decisions/retired"
RETIRED_UNACCEPTED = "decisions/set-aside"
"""The folder of decisions that retire a delivery that was never accepted. They change no figure."""


class SourceRow(Value):
    file: str
    row: int


class DeliveryDecision(Decision):
    folder = "decisions"

    action: Literal["retire", "set_aside", "resolve", "release"]
    """`set_aside` retires a delivery that was never accepted, and `retire` one that was."""
    entity: str | None
    delivery: str
    rows: tuple[SourceRow, ...] = ()
    kept_in: str | None = None
    content: str | None = None
    holds: tuple[str, ...] = ()
    """The holds that a release lifts, for this `content` only."""

    @classmethod
    def read_all(cls, lake: Store) -> list[Self]:
        return read_renames(lake).apply(super().read_all(lake))

    def record(self, lake: Store) -> None:
        """Store the decision under the entity name that its delivery is stored under."""
        accepted = Ledger(lake).find(self.entity, self.delivery) if self.entity else None
        entity = (accepted and accepted.earlier_name) or self.entity
        Decision.record(self.changed(entity=entity), lake)

    def _new_path(self) -> str:
        # A retirement has a fixed path, so that intake finds it without reading every decision.
        if self.action == "retire" and self.entity:
            return retirement_path(self.entity, self.delivery)
        folder = RETIRED_UNACCEPTED if self.action == "set_aside" else self.folder
        return f"{folder}/{timed_name(self.decided_at)}.json"


def unreleased(
    holds: Iterable[Hold], manifest: Manifest, decisions: Iterable[DeliveryDecision]
) -> list[Hold]:
    own = (d for d in decisions if d.delivery == manifest.delivery and d.holds)
    meant = (d for d in own if (d.entity, d.content) == (manifest.entity, manifest.content))
    lifted = {identity for decision in meant for identity in decision.holds}
    return [hold for hold in holds if hold.identity not in lifted]


def is_retired(lake: Store, entity: str, delivery: str) -> bool:
    names = read_renames(lake).places(entity, delivery)
    return any(lake.stat(retirement_path(name, delivery)) for name in names)


def retire_from_landing(
    landing: Store, lake: Store, delivery: OpenDelivery, decision: DeliveryDecision
) -> None:
    """Move the files of a delivery that was not accepted into the lake, and record the decision."""
    manifest_path = delivery.attempt.manifest_path
    paths = (manifest_path, *delivery.files)
    found = look_at(landing, paths)
    if versions(found) != delivery.versions:
        raise ChangedError(
            f"The files of {delivery.attempt.delivery} have changed since it was "
            f"{delivery.attempt.status}, so nothing was retired. `weir run` verifies them again."
        )
    listed = {entry.path: entry for entry in landing.list()}
    # What is out of reach, such as a link, is only in the listing.
    entries = list(filter(None, (e or listed.get(p) for p, e in zip(paths, found, strict=True))))

    folder = f"set-aside/{timed_name(decision.decided_at)}"
    for entry in entries:
        with suppress(OutsideStoreError):  # A link out of landing delivered nothing.
            _copy(landing, entry, lake, folder)
    decision.changed(kept_in=folder).record(lake)
    manifests = [entry for entry in entries if entry.path == manifest_path]
    files = [entry for entry in entries if entry.path != manifest_path]
    clear(landing, lake, manifests, files, decision.decided_at)
    Ledger(lake).close(manifest_path)


def _copy(landing: Store, entry: Entry, lake: Store, folder: str) -> None:
    target = str(PurePosixPath(folder, entry.path))
    with landing.open(entry) as source, drafted(lake, target) as draft:
        shutil.copyfileobj(source, draft)
        draft.create()


def retirement_path(entity: str, delivery: str) -> str:
    return f"{RETIRED}/{entity}/{safe_name(delivery)}.json"
