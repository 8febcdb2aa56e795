"""Before anything changes: does the lake still have all that the tables reflect?"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lakeweir.errors import WeirError
from lakeweir.intake.decisions import read_decisions
from lakeweir.intake.ledger import accepted_path
from lakeweir.pipeline.confirmations import Confirmation, confirm
from lakeweir.pipeline.progress import Progress, read_progress, write_progress
from lakeweir.pipeline.roll import LakeBehindError, Roll, find_shortfall, take_roll, write_copy
from lakeweir.ports import Store, Warehouse
from lakeweir.reconcile.decisions import BREAK_DECISIONS, read_break_decisions


def call_the_roll(
    lake: Store, warehouse: Warehouse, tables: Collection[str], given: Confirmation | None = None
) -> Progress:
    """Raises `LakeBehindError`, having written nothing, unless the loss is confirmed."""
    progress = read_progress(warehouse, tables)
    shortfall = find_shortfall(lake, _roll_of(lake, warehouse, progress))
    if shortfall is None:
        return progress
    if not confirm(lake, given, shortfall.code, *shortfall.paths):
        raise LakeBehindError(shortfall)
    # The warehouse goes last: after a crash it is asked about again, and never passes for current.
    progress = progress.changed(roll=take_roll(lake, anew=True), inputs=None)
    if progress.tables:
        write_progress(warehouse, progress)
    return progress


@contextmanager
def copying_roll(lake: Store, warehouse: Warehouse, file: Path) -> Iterator[None]:
    """However the block ends. The copy only informs `weir status`, so it fails no command."""
    try:
        yield
    finally:
        with suppress(WeirError, OSError):
            progress = read_progress(warehouse, warehouse.tables())
            write_copy(file, _roll_of(lake, warehouse, progress))


def _roll_of(lake: Store, warehouse: Warehouse, progress: Progress) -> Roll:
    """A warehouse of format 1 kept none, but its tables tell what it had seen."""
    if progress.roll or not progress.tables:
        return progress.roll or Roll()
    judged = (accepted_path(e, id_) for e, ids in progress.deliveries.items() for id_ in ids)
    return Roll(paths=(*judged, *_decisions_gone(lake, warehouse)))


def _decisions_gone(lake: Store, warehouse: Warehouse) -> Iterator[str]:
    """The copies in `ops` have a decision's time, which is how its path begins."""
    tables = warehouse.tables()
    for table, folder, decisions in (
        ("ops.decisions", "decisions", read_decisions(lake)),
        ("ops.break_decisions", BREAK_DECISIONS, read_break_decisions(lake)),
    ):
        if table in tables:
            copied = warehouse.query(f"select distinct decided_at from {table}")
            times = {f"{row['decided_at']:%Y%m%dT%H%M%S-%f}" for row in copied}
            times -= {f"{decision.decided_at:%Y%m%dT%H%M%S-%f}" for decision in decisions}
            yield from (f"{folder}/{time}" for time in sorted(times))
