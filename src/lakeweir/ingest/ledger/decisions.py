"""Recorded decisions about deliveries and quarantined rows: retire, resolve, release, undo."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count, takewhile
from pathlib import PurePosixPath
from typing import Any, Literal, Self

from pydantic import Field

from lakeweir.core.decisions import Decision
from lakeweir.core.ports import ChangedError, Entry, OutsideStoreError, Store
from lakeweir.core.records import (
    Value,
    digest,
    document_of,
    drafted,
    read_entry,
    safe_name,
    timed_name,
)
from lakeweir.ingest.ledger.clearing import clear, look_at, versions
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Ledger, OpenDelivery
from lakeweir.ingest.ledger.renames import read_renames
from lakeweir.ingest.manifest import Manifest

RETIRED = "decisions/retired"
RETIRED_UNACCEPTED = "decisions/set-aside"
"""The folder of decisions that retire a delivery that was never accepted. They change no figure."""
AUTOMATIC = "weir"
"""Who decided, if Lakeweir itself retired a delivery that was replaced."""


class SourceRow(Value):
    file: str
    row: int


def _id_of(fields: Mapping[str, Any]) -> str:
    """Derive a decision's id from what it stores, so that one of 0.1.0 has a stable id too."""
    return digest(*map(fields.get, ("action", "entity", "delivery", "decided_at", "undoes")))


class DeliveryDecision(Decision):
    folder = "decisions"

    action: Literal["retire", "set_aside", "resolve", "release", "undo"]
    """`set_aside` retires a delivery that was never accepted, and `retire` one that was."""
    entity: str | None
    delivery: str
    rows: tuple[SourceRow, ...] = ()
    kept_in: str | None = None
    content: str | None = None
    holds: tuple[str, ...] = ()
    """The holds that a release lifts, for this `content` only."""
    was_in_landing: bool = False
    """For a release, True if intake had held the delivery, and would not have accepted it."""
    undoes: str | None = None
    """For an undo, the id of the decision that it takes back."""
    id: str = Field(default_factory=_id_of)

    @classmethod
    def read_all(cls, lake: Store) -> list[Self]:
        return read_renames(lake).apply(super().read_all(lake))

    @classmethod
    def read_in_force(cls, lake: Store) -> list["DeliveryDecision"]:
        return in_force(cls.read_all(lake))

    @property
    def subject(self) -> str:
        rows = f", {len(self.rows):,} row{'s' * (len(self.rows) > 1)}" if self.rows else ""
        return f"{self.entity or 'delivery'} {self.delivery}{rows}"

    @property
    def details(self) -> list[tuple[str, str]]:
        kept = [("kept in", self.kept_in)] if self.kept_in else []
        rows = ((each.file, f"row {each.row}") for each in self.rows)
        return [*kept, *(("in spite of", hold) for hold in self.holds), *rows]

    def to_store(self, lake: Store) -> dict[str, bytes]:
        """Store the decision under the entity name that its delivery is stored under."""
        accepted = Ledger(lake).find(self.entity, self.delivery) if self.entity else None
        stored = self.changed(entity=(accepted and accepted.earlier_name) or self.entity)
        folder = RETIRED_UNACCEPTED if self.action == "set_aside" else self.folder
        path = f"{folder}/{timed_name(self.decided_at)}.json"
        if stored.entity and self.action in ("retire", "undo"):
            turns = _turns(lake, stored.entity, self.delivery)
            last = read_entry(lake, turns[-1], DeliveryDecision) if len(turns) % 2 else None
            if self.undoes == (last.id if last else None):
                path = _turn_path(stored.entity, self.delivery, len(turns))
            elif self.action == "retire":
                return {}
        return {path: document_of(stored)}


def in_force(records: Sequence[DeliveryDecision]) -> list[DeliveryDecision]:
    """Return the decisions that nobody has undone, without the undos themselves."""
    undone = {record.undoes for record in records}
    return [each for each in records if not each.undoes and each.id not in undone]


def unreleased(
    holds: Iterable[Hold], manifest: Manifest, decisions: Iterable[DeliveryDecision]
) -> list[Hold]:
    own = (d for d in decisions if d.delivery == manifest.delivery and d.holds)
    meant = (d for d in own if (d.entity, d.content) == (manifest.entity, manifest.content))
    lifted = {identity for decision in meant for identity in decision.holds}
    return [hold for hold in holds if hold.identity not in lifted]


def is_retired(lake: Store, entity: str, delivery: str) -> bool:
    names = read_renames(lake).places(entity, delivery)
    return any(is_retired_under(lake, name, delivery) for name in names)


def is_retired_under(lake: Store, entity: str, delivery: str) -> bool:
    """Tell whether a delivery is retired under exactly this name of its entity."""
    return len(_turns(lake, entity, delivery)) % 2 == 1


def retire_from_landing(
    landing: Store, lake: Store, delivery: OpenDelivery, decision: DeliveryDecision, keep: bool
) -> None:
    """Take a refused delivery out of landing. With `keep`, the lake gets its files."""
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
    for entry in entries if keep else ():
        with suppress(OutsideStoreError):  # A link out of landing delivered nothing.
            copy_file(landing, entry, lake, str(PurePosixPath(folder, entry.path)))
    decision.changed(kept_in=folder if keep else None).record(lake)
    manifests = [entry for entry in entries if entry.path == manifest_path]
    files = [entry for entry in entries if entry.path != manifest_path]
    clear(landing, lake, manifests, files, decision.decided_at)
    Ledger(lake).close(manifest_path)


def copy_file(source: Store, entry: Entry, target: Store, path: str) -> None:
    """Copy a file to another store, unless its path there is taken."""
    with source.open(entry) as file, drafted(target, path) as draft:
        shutil.copyfileobj(file, draft)
        draft.create()


def _turns(lake: Store, entity: str, delivery: str) -> list[Entry]:
    """Return a delivery's retirements and their undos, which take turns.

    They have fixed paths, so that intake finds them without reading every decision.
    """
    found = (lake.stat(_turn_path(entity, delivery, turn)) for turn in count())
    return list(filter(None, takewhile(bool, found)))


def _turn_path(entity: str, delivery: str, turn: int) -> str:
    return f"{RETIRED}/{entity}/{safe_name(delivery)}{f'.{turn}' if turn else ''}.json"
