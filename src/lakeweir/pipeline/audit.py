"""The `weir verify` command, which checks the lake against its ledger and its hash chain."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from lakeweir.core import chain
from lakeweir.core.causes import Cause
from lakeweir.core.ports import Store
from lakeweir.core.records import DamagedError, Value, read_record
from lakeweir.ingest.integrity import Stored, originals, parts
from lakeweir.ingest.ledger import LEDGER, Accepted
from lakeweir.periods import Close, Pins, kept_files, read_pins
from lakeweir.pipeline.state.ledger_index import LedgerIndex, compare_records

_RESTORE_ORIGINAL = "Restore it from a backup, or put the sender's copy in its place."
_RESTORE_KEPT = "Restore it from a backup. Nothing else has what was reported."
_WRITE_PART_AGAIN = "`weir run --full-refresh` writes it again from the archive."


class Damage(Value):
    path: str
    cause: str
    detail: str
    next_step: str
    entity: str | None = None
    delivery: str | None = None


@dataclass
class Audit:
    damage: list[Damage]
    deliveries: int = 0
    files: int = 0
    bytes: int = 0
    closes: int = 0
    unsealed: int = 0
    """How many records the chain has yet to seal."""


def audit(
    lake: Store, progress: Callable[[int, int], None], of_warehouse: LedgerIndex | None
) -> Audit:
    shortfall, seals = compare_records(lake, of_warehouse)
    found = Audit([], unsealed=len(seals.unsealed))
    paths = sorted(entry.path for folder in (LEDGER, Close.folder) for entry in lake.list(folder))
    for done, path in enumerate(paths):
        progress(done, len(paths))
        try:
            if path.startswith(Close.folder):
                if close := read_record(lake, path, Close):
                    found.closes += 1
                    found.damage += _changed(lake, kept_files(close), _RESTORE_KEPT)
            elif accepted := read_record(lake, path, Accepted):
                found.deliveries += 1
                found.damage += _rehash(lake, accepted, found)
        except DamagedError as error:
            damaged = Damage(path=path, cause=Cause.RECORD_DAMAGED, detail=str(error), next_step="")
            found.damage.append(damaged)
    if shortfall:
        unreadable = {each.path for each in found.damage}
        found.damage += (
            Damage(path=path, cause=cause, detail=detail, next_step=shortfall.remedy)
            for cause, path, detail in shortfall.faults
            if path not in unreadable
        )
    return found


def audit_close(lake: Store, close: Close, progress: Callable[[int, int], None]) -> list[Damage]:
    """Check a close's files, the records that it pins, and the originals of its deliveries."""
    if damage := list(_changed(lake, kept_files(close), _RESTORE_KEPT)):
        return damage
    pins = read_pins(lake, close)
    if damage := check_pinned(lake, close, pins):
        return damage
    for done, path in enumerate(pins.deliveries):
        progress(done, len(pins.deliveries))
        if accepted := read_record(lake, path, Accepted):
            damage += _changed(lake, originals([accepted]), _RESTORE_ORIGINAL, accepted)
    return damage


def check_pinned(lake: Store, close: Close, pins: Pins) -> list[Damage]:
    """Check that a close's record, and those that it pins, are there and as the chain says."""
    pinned = {close.path, *pins.deliveries, *pins.decisions}
    shortfall, _ = compare_records(lake, None)
    faults = {
        path: (cause, detail)
        for cause, path, detail in (shortfall.faults if shortfall else ())
        if path in pinned or path.startswith("chain")
    }
    present = {e.path for top in {p.partition("/")[0] for p in pinned} for e in lake.list(top)}
    gone = {path: (Cause.FILE_MISSING, f"{path} is gone") for path in sorted(pinned - present)}
    return [
        Damage(path=path, cause=cause, detail=detail, next_step=_RESTORE_KEPT)
        for path, (cause, detail) in (gone | faults).items()
    ]


def check_head(lake: Store, head: str) -> Iterator[Damage]:
    """Check that the chain has only grown since it had this head, as in an earlier report."""
    number, expected, why = chain.last_number(lake), None, "no link of the chain has this hash"
    while number:
        sha256, link = chain.read_link(lake, number)
        if link is None or expected not in (None, sha256):
            break
        if sha256 == head:
            return
        if link.is_start and number > 1:
            why = f"someone confirmed changed records, and the chain began again at link {number}"
            break
        number, expected = number - 1, link.previous
    yield Damage(
        path="chain",
        cause=Cause.RECORD_EDITED,
        detail=f"{head} does not vouch for these records: {why}",
        next_step="Check that the head is of this lake. `weir decision list` shows confirmations.",
    )


def _rehash(lake: Store, accepted: Accepted, counts: Audit) -> Iterator[Damage]:
    for files, next_step in ((originals, _RESTORE_ORIGINAL), (parts, _WRITE_PART_AGAIN)):
        stored = list(files([accepted]))
        counts.files += len(stored)
        counts.bytes += sum(file.bytes for file in stored)
        yield from _changed(lake, stored, next_step, accepted)


def _changed(
    lake: Store, files: Iterable[Stored], next_step: str, of: Accepted | None = None
) -> Iterator[Damage]:
    owner = {"entity": of.entity, "delivery": of.delivery} if of else {}
    for file in files:
        if damage := file.damage(lake, lake.stat(file.path), rehash=True):
            cause, detail = damage
            yield Damage(path=file.path, cause=cause, detail=detail, next_step=next_step, **owner)
