"""Before anything changes: does the lake still have all that the tables reflect?"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lakeweir.core.decisions import Decision
from lakeweir.core.errors import WeirError
from lakeweir.core.ports import Store, Warehouse
from lakeweir.ingest.ledger.decisions import DeliveryDecision
from lakeweir.ingest.ledger.records import accepted_path
from lakeweir.pipeline.state.confirmations import Confirmation, confirm
from lakeweir.pipeline.state.ledger_index import (
    LakeBehindError,
    LedgerIndex,
    find_shortfall,
    update_index,
    write_copy,
)
from lakeweir.pipeline.state.progress import Progress, read_progress, write_progress
from lakeweir.reconcile.matching.decisions import BreakDecision


def check_for_lost_records(
    lake: Store, warehouse: Warehouse, tables: Collection[str], given: Confirmation | None = None
) -> Progress:
    """Raises `LakeBehindError`, having written nothing, unless the loss is confirmed."""
    progress = read_progress(warehouse, tables)
    shortfall = find_shortfall(lake, _index_of(lake, warehouse, progress))
    if shortfall is None:
        return progress
    if not confirm(lake, given, shortfall.code, *shortfall.paths):
        raise LakeBehindError(shortfall)
    # The warehouse goes last: after a crash it is asked about again, and never passes for current.
    progress = progress.changed(ledger_index=update_index(lake, anew=True), inputs=None)
    if progress.tables:
        write_progress(warehouse, progress)
    return progress


@contextmanager
def copying_index(lake: Store, warehouse: Warehouse, file: Path) -> Iterator[None]:
    """However the block ends. The copy only informs `weir status`, so it fails no command."""
    try:
        yield
    finally:
        with suppress(WeirError, OSError):
            progress = read_progress(warehouse, warehouse.tables())
            write_copy(file, _index_of(lake, warehouse, progress))


def _index_of(lake: Store, warehouse: Warehouse, progress: Progress) -> LedgerIndex:
    """A warehouse of format 1 kept none, but its tables tell what it had seen."""
    if progress.ledger_index or not progress.tables:
        return progress.ledger_index or LedgerIndex()
    judged = (accepted_path(e, id_) for e, ids in progress.deliveries.items() for id_ in ids)
    return LedgerIndex(paths=(*judged, *_decisions_gone(lake, warehouse)))


def _decisions_gone(lake: Store, warehouse: Warehouse) -> Iterator[str]:
    """The copies in `ops` have a decision's time, which is how its path begins."""
    tables = warehouse.tables()
    kinds: dict[str, type[Decision]] = {
        "ops.decisions": DeliveryDecision,
        "ops.break_decisions": BreakDecision,
    }
    for table, kind in kinds.items():
        if table in tables:
            copied = warehouse.query(f"select distinct decided_at from {table}")
            times = {f"{row['decided_at']:%Y%m%dT%H%M%S-%f}" for row in copied}
            times -= {f"{decision.decided_at:%Y%m%dT%H%M%S-%f}" for decision in kind.read_all(lake)}
            yield from (f"{kind.folder}/{time}" for time in sorted(times))
