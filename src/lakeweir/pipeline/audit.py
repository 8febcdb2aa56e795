"""The `weir verify` command, which checks the lake's files against the hashes in its ledger."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Store
from lakeweir.core.records import DamagedError, Value, read_record
from lakeweir.ingest.integrity import originals, parts
from lakeweir.ingest.ledger import LEDGER, Accepted
from lakeweir.pipeline.state.ledger_index import LedgerIndex, find_shortfall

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


def audit(
    lake: Store, progress: Callable[[int, int], None], of_warehouse: LedgerIndex | None
) -> Audit:
    found = Audit([])
    if lost := find_shortfall(lake, of_warehouse):
        found.damage += (
            Damage(path=p, cause=Cause.RECORD_LOST, detail=f"{p} is gone", next_step=lost.remedy)
            for p in lost.paths
        )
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
    return found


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
