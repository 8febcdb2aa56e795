"""The `weir verify` command, which checks the lake against its ledger and its hash chain."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lakeweir.core import chain
from lakeweir.core.causes import Cause
from lakeweir.core.ports import Store
from lakeweir.core.records import DamagedError, Value, read_record
from lakeweir.ingest.integrity import originals, parts
from lakeweir.ingest.ledger import LEDGER, Accepted
from lakeweir.pipeline.state.ledger_index import LedgerIndex, compare_records

_RESTORE_ORIGINAL = "Restore it from a backup, or put the sender's copy in its place."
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
    unsealed: int = 0
    """How many records the chain has yet to seal."""


def audit(
    lake: Store, progress: Callable[[int, int], None], of_warehouse: LedgerIndex | None
) -> Audit:
    shortfall, seals = compare_records(lake, of_warehouse)
    found = Audit([], unsealed=len(seals.unsealed))
    paths = sorted(entry.path for entry in lake.list(LEDGER))
    for done, path in enumerate(paths):
        progress(done, len(paths))
        try:
            if accepted := read_record(lake, path, Accepted):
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
    owner = {"entity": accepted.entity, "delivery": accepted.delivery}
    for files, next_step in ((originals, _RESTORE_ORIGINAL), (parts, _WRITE_PART_AGAIN)):
        for file in files([accepted]):
            counts.files, counts.bytes = counts.files + 1, counts.bytes + file.bytes
            if damage := file.damage(lake, lake.stat(file.path), rehash=True):
                cause, detail = damage
                yield Damage(
                    path=file.path, cause=cause, detail=detail, next_step=next_step, **owner
                )
