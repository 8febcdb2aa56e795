"""Take a consistent backup of a lake that may be in use.

Writers store files, then the record that names them, then the link that seals it, then the state.
A backup reads in the opposite order, so it has whatever anything in it refers to. If the chain grew
meanwhile, or a file was replaced, it goes round again, and sends only what has changed.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from lakeweir.core import chain
from lakeweir.core.decisions import list_decisions
from lakeweir.core.errors import DataError, ServiceError, UsageError, WeirError
from lakeweir.core.ports import Clock, Entry, Store
from lakeweir.core.records import Value, create_record, read_record, read_records, replace_version
from lakeweir.erasure import ERASURES
from lakeweir.ingest.integrity import Stored, originals, parts
from lakeweir.ingest.ledger import LEDGER, Accepted
from lakeweir.periods import Close, kept_files
from lakeweir.pipeline.backup.destinations import BACKUPS, Destination, read_backups, remember
from lakeweir.pipeline.backup.inventory import (
    INVENTORY,
    Copied,
    CopiedLake,
    Inventory,
    find_inventory,
)
from lakeweir.pipeline.backup.project_files import own_files
from lakeweir.pipeline.backup.sending import Sender
from lakeweir.pipeline.state.history import inputs_version, read_current_state
from lakeweir.pipeline.state.ledger_index import LedgerIndex, compare_records
from lakeweir.pipeline.state.loaded import LOADED, Loaded
from lakeweir.pipeline.totals import is_partial, totals_of
from lakeweir.project.layout import LOCAL, Layout

_FIRST = ("state", "pulls", "taken")
_CHAIN, _BRONZE = "chain", "bronze"
_LAST = ("archive", _BRONZE, "reported", "set-aside")
_NEVER = ("leases", BACKUPS.partition("/")[0])
_ROUNDS, _SAME_FAULTS, _PAUSE = 20, 3, 0.25
_KEPT = "The last backup is as it was."


class Taken(Value):
    place: str
    taken_at: datetime
    files: int
    bytes: int
    sent_files: int
    sent_bytes: int
    removed_files: int
    caveats: tuple[str, ...]


class _UnsettledError(Exception):
    """The copy does not hold together. A writer may be at work, or the lake may be damaged."""


@dataclass
class _Round:
    sender: Sender
    files: dict[str, Copied] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)

    def send(self, entries: Iterable[Entry]) -> None:
        for entry, copied in filter(None, map(self.sender.send_latest, entries)):
            self.files[entry.path] = copied
            self.entries.append(entry)


@dataclass(frozen=True)
class Backup:
    layout: Layout
    environment: str
    lake: Store
    backup: Store
    place: str
    clock: Clock
    of_warehouse: LedgerIndex | None = None
    project_version: str | None = None
    """In Azure, the version of the project's files here, to compare with the deployed one."""
    report: Callable[[str, int, int], None] = lambda doing, done, total: None

    def claim(self) -> None:
        """Mark an empty destination as this lake's, or raise unless it is already."""
        if find_inventory(self.backup) is None:
            if next(self.backup.list(), None):
                raise UsageError(f"{self.place} holds other files. Name an empty place.")
            inventory = Inventory(backups=remember(self.lake, {}), environment=self.environment)
            create_record(self.backup, INVENTORY, inventory)
        theirs, ours = self._before(), read_backups(self.lake)
        is_same = ours and ours.lake_id == theirs.backups.lake_id
        if not (ours and is_same and theirs.environment == self.environment):
            raise UsageError(
                f"{self.place} is the backup of another lake, or of this one before it was lost. "
                f"{_KEPT} Restore from it, or name another place."
            )
        if self.place not in ours.destinations:
            remember(self.lake, {self.place: Destination()})

    def take(self, *, recheck: bool) -> Taken:
        """Replace the last backup with a new one. The caller holds the destination's lease."""
        seen, before = self.backup.stat(INVENTORY), self._before()
        sender = Sender(self.lake, self.backup, before, recheck=recheck)
        project = {path: sender.send_content(text) for path, text in own_files(self.layout).items()}
        taken_at, done, copy = self._settled(sender, before)
        state = read_current_state(copy)
        inventory = before.changed(
            backups=read_backups(self.lake) or before.backups,
            taken_at=taken_at,
            lake=done.files,
            project=project,
            as_of=state.as_of,
            totals={} if is_partial(state.ladder) else totals_of(state.ladder),
            caveats=tuple(self._caveats(copy)),
        )
        replace_version(self.backup, INVENTORY, inventory, seen)
        removed = sender.remove_all_but(done.files, project)
        for entry in [each for each in self.backup.list(ERASURES) if each.path in done.files]:
            self.backup.delete(entry)
        remember(self.lake, {self.place: Destination.of(taken_at, done.entries)})
        held = (*done.files.values(), *project.values())
        return Taken(
            place=self.place,
            taken_at=taken_at,
            files=len(held),
            bytes=sum(each.bytes for each in held),
            sent_files=sender.files,
            sent_bytes=sender.bytes,
            removed_files=removed,
            caveats=inventory.caveats,
        )

    def _before(self) -> Inventory:
        if (inventory := find_inventory(self.backup)) is None:
            raise ServiceError(f"{INVENTORY} has just gone from {self.place}. Try again.")
        return inventory

    def _settled(self, sender: Sender, before: Inventory) -> tuple[datetime, _Round, CopiedLake]:
        """Copy the lake until the copy holds together. A fault that stays is the lake's own."""
        faults: list[str] = []
        for _ in range(_ROUNDS):
            started, done = self.clock(), _Round(sender)
            copy = CopiedLake(self.backup, done.files)
            try:
                if self._send_records(done):
                    self._check_records(copy, before)
                    self._send_files(done, copy)
                    return started, done, copy
            except _UnsettledError as fault:
                faults.append(str(fault))
                if faults.count(str(fault)) == _SAME_FAULTS:
                    raise DataError(f"No backup was taken. {fault} {_KEPT}") from None
                time.sleep(_PAUSE)
        raise ServiceError(f"The lake kept changing, so no backup was taken. {_KEPT} Try again.")

    def _send_records(self, done: _Round) -> bool:
        """Copy the state, the chain and the records. Return whether the chain stood still."""
        self.report("Copying records", 0, 0)
        done.send(entry for folder in _FIRST for entry in self.lake.list(folder))
        done.send(links := set(self.lake.list(_CHAIN)))
        apart = (*_FIRST, _CHAIN, *_LAST, *_NEVER)
        done.send(e for e in self.lake.list() if e.path[0] != "." and _folder(e) not in apart)
        return links == set(self.lake.list(_CHAIN))

    def _check_records(self, copy: CopiedLake, before: Inventory) -> None:
        if shortfall := compare_records(copy, self.of_warehouse)[0]:
            raise _UnsettledError(
                f"{_some(s for _, _, s in shortfall.faults)}. `weir verify` says what to do."
            )
        old = CopiedLake(self.backup, before.lake)
        sealed = (entry for folder in chain.SEALED_FOLDERS for entry in old.list(folder))
        if lost := [entry.path for entry in sealed if not _still_has(copy, old, entry)]:
            raise _UnsettledError(
                f"The lake lacks records that the backup has: {_some(lost)}. "
                "Restore them, or name another place."
            )

    def _send_files(self, done: _Round, copy: CopiedLake) -> None:
        deliveries = read_records(copy, LEDGER, Accepted)
        named: list[Stored] = [*originals(deliveries), *parts(deliveries)]
        named += [f for close in read_records(copy, Close.folder, Close) for f in kept_files(close)]
        listed = {entry.path: entry for folder in _LAST for entry in self.lake.list(folder)}
        damaged = []
        for position, stored in enumerate(named):
            self.report("Copying files", position, len(named))
            if copied := done.sender.send_named(listed.get(stored.path), stored):
                done.files[stored.path] = copied
            else:
                damaged.append(stored.path)
        if damaged:
            raise _UnsettledError(
                f"Gone or changed in the lake: {_some(damaged)}. `weir verify` says what to do."
            )
        # Of Bronze, only what the ledger names counts.
        done.send(
            e for path, e in listed.items() if path not in done.files and _folder(e) != _BRONZE
        )

    def _caveats(self, copy: CopiedLake) -> Iterator[str]:
        state = read_current_state(copy)
        if state.run_id is None:
            yield "no run had finished"
            return
        if self.environment == LOCAL:
            if state.inputs != inputs_version(self.layout, copy):
                yield "deliveries, decisions or edits to the project were waiting for a run"
        else:
            loaded = read_record(copy, LOADED, Loaded) or Loaded()
            records = {entry.path for entry in (*copy.list(LEDGER), *list_decisions(copy))}
            if records - loaded.records or is_partial(state.ladder):
                yield "deliveries or decisions were waiting for a run"
            if loaded.project != self.project_version:
                yield "the project's files were not the deployed ones"
        if state.error or state.unbuilt or any(gate.blocks for gate in state.gates):
            yield "the last run had not built every table"


def _still_has(new: CopiedLake, old: CopiedLake, entry: Entry) -> bool:
    """Whether a record is still there, perhaps amended, and no other has taken its path."""
    if (now := new.stat(entry.path)) is None:
        return False
    if now != entry:
        with suppress(WeirError):  # A damaged copy is about to be replaced.
            return _made_at(old, entry) == _made_at(new, entry)
    return True


def _made_at(lake: Store, entry: Entry) -> datetime | None:
    if _folder(entry) == LEDGER and (accepted := read_record(lake, entry.path, Accepted)):
        return accepted.attempt.recorded_at
    close = read_record(lake, entry.path, Close) if _folder(entry) == Close.folder else None
    return close.decided_at if close else None


def _folder(entry: Entry) -> str:
    return entry.path.partition("/")[0]


def _some(names: Iterable[str]) -> str:
    listed = sorted(names)
    return ", ".join(listed[:5]) + (f", and {len(listed) - 5:,} more" if listed[5:] else "")
