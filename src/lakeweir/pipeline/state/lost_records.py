"""Check, before a run changes anything, that the lake has every record that the tables reflect."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lakeweir.core import chain
from lakeweir.core.decisions import Decision
from lakeweir.core.errors import WeirError
from lakeweir.core.ports import Store, Warehouse
from lakeweir.core.records import replace_record
from lakeweir.ingest.ledger import DeliveryDecision, accepted_path
from lakeweir.pipeline.state.confirmations import Confirmation, confirm
from lakeweir.pipeline.state.history import CURRENT_STATE, read_current_state
from lakeweir.pipeline.state.ledger_index import (
    LakeBehindError,
    LedgerIndex,
    compare_records,
    find_shortfall,
    read_copy,
    update_index,
)
from lakeweir.pipeline.state.progress import Progress, read_progress, write_progress
from lakeweir.project.files import write_whole
from lakeweir.reconcile.matching import BreakDecision


def check_for_lost_records(
    lake: Store, warehouse: Warehouse, tables: Collection[str], given: Confirmation | None = None
) -> Progress:
    """Raise `LakeBehindError` if the lake has lost records, unconfirmed. Return the progress."""
    progress = read_progress(warehouse, tables)
    index = _index_of(lake, warehouse, progress)
    shortfall = compare_records(lake, index)[0] if given else find_shortfall(lake, index)
    if shortfall is None:
        chain.finish(lake)
        return progress
    if not confirm(lake, given, shortfall.code, *shortfall.named):
        raise LakeBehindError(shortfall)
    chain.start_again(lake)
    # The warehouse goes last: after a crash it is asked about again, and never passes for current.
    progress = progress.changed(ledger_index=update_index(lake, anew=True), inputs=None)
    if progress.tables:
        write_progress(warehouse, progress)
    return progress


def seal_records(lake: Store, progress: Progress) -> None:
    """Seal the ledger's new records, or raise `LakeBehindError` if any differs from the chain."""
    shortfall, seals = compare_records(lake, progress.ledger_index)
    if shortfall:  # `weir status` hashes nothing, so this is how it knows.
        replace_record(lake, CURRENT_STATE, read_current_state(lake).changed(shortfall=shortfall))
        raise LakeBehindError(shortfall)
    if seals.unsealed:
        chain.append(lake, seals=seals.unsealed)


@contextmanager
def copying_index(lake: Store, warehouse: Warehouse, file: Path) -> Iterator[None]:
    """Copy the warehouse's index to a file after the block. A failure to do so is ignored."""
    try:
        yield
    finally:
        with suppress(WeirError, OSError):
            progress = read_progress(warehouse, warehouse.tables())
            if (index := _index_of(lake, warehouse, progress)) != read_copy(file):
                write_whole(file, index.model_dump_json())


def _index_of(lake: Store, warehouse: Warehouse, progress: Progress) -> LedgerIndex:
    """Return the warehouse's ledger index, or derive it from the tables for format 1."""
    if progress.ledger_index or not progress.tables:
        return progress.ledger_index or LedgerIndex()
    built = (accepted_path(e, id_) for e, ids in progress.deliveries.items() for id_ in ids)
    return LedgerIndex(paths=(*built, *_decisions_gone(lake, warehouse)))


def _decisions_gone(lake: Store, warehouse: Warehouse) -> Iterator[str]:
    """Find lost decisions by their times in `ops`, which is how their paths begin."""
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
