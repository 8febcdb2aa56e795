"""Table totals saved before a teardown, used to verify a rebuild."""

from datetime import datetime

from lakeweir.core.records import Record
from lakeweir.guard.enforcement.state import Order
from lakeweir.guard.storage import Memory
from lakeweir.pipeline.state import CURRENT_STATE, LOADED, CurrentState, Loaded
from lakeweir.reconcile.results import Result

TEARDOWNS = "teardowns"


class FinalTotals(Record):
    order: Order
    run_id: str | None
    reconciled_at: datetime | None
    totals: tuple[Result, ...]
    as_of: datetime | None = None
    loaded: Loaded = Loaded()

    @property
    def path(self) -> str:
        order = self.order
        return f"{TEARDOWNS}/{order.at:%Y%m%dT%H%M%S}-generation-{order.generation.number}.json"


def save_final_totals(memory: Memory, order: Order) -> FinalTotals:
    state = memory.read(CURRENT_STATE, CurrentState) or CurrentState()
    saved = FinalTotals(
        order=order,
        run_id=state.run_id,
        reconciled_at=state.checked_at,
        totals=state.ladder,
        as_of=state.as_of,
        loaded=memory.read(LOADED, Loaded) or Loaded(),
    )
    memory.write(saved.path, saved)
    return saved
