"""The erase step: apply erasures before a build, and destroy their leftovers after it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from lakeweir import erasure
from lakeweir.core.dialect import DUCKDB
from lakeweir.core.ports import Clock, Store, Warehouse
from lakeweir.ingest.ledger import Batch
from lakeweir.pipeline.state.history import Journal
from lakeweir.pipeline.state.progress import Progress
from lakeweir.pipeline.steps.build import Silver
from lakeweir.pipeline.steps.catalog import Cataloguer
from lakeweir.project.layout import LOCAL
from lakeweir.project.load import Project

_COPIES_OF_RECORDS = (
    *("ops.pipeline_runs", "ops.dq_results", "ops.reconciliation_results"),
    *("ops.deliveries", "ops.decisions", "ops.break_decisions"),
)
_INTAKE_TAKES = timedelta(hours=1)


@dataclass(frozen=True)
class EraseStep:
    project: Project
    lake: Store
    warehouse: Warehouse
    cataloguer: Cataloguer
    clock: Clock
    environment: str
    said: list[str] = field(default_factory=list, kw_only=True)
    _look_again: list[datetime] = field(default_factory=list, init=False)
    """When each unnamed Bronze file that was spared is old enough to go."""

    @property
    def is_wanted(self) -> bool:
        has_retention = any(entity.retention for entity in self.project.entities.values())
        return has_retention or any(self.lake.list(erasure.ERASURES))

    def apply(self, batch: Batch, before: Progress) -> bool:
        """Erase what is due in the batch, which Bronze holds. Return whether the lake changed."""
        warehouse = self.warehouse
        silver = Silver(self.project, warehouse, warehouse.tables(), self.clock)
        loaded = {(entity, id_) for entity, own in before.deliveries.items() for id_ in own}
        if before.behind:  # A build that failed or was cut short may have staged any of them.
            loaded = {(accepted.entity, accepted.delivery) for accepted in batch.deliveries}
        given = self.project, self.lake, warehouse, batch, loaded, self.cataloguer.traced
        return erasure.Eraser(*given, silver.build_view, self.clock(), self.said).apply()

    def next_due(self) -> datetime | None:
        expiry = erasure.next_expiry(self.project, self.clock())
        return min(filter(None, (expiry, *self._look_again)), default=None)

    def delete_dropped(self) -> None:
        # On a laptop only a run accepts deliveries. In Azure, a Function may be at it.
        is_alone = self.environment == LOCAL
        since = None if is_alone else self.clock() - _INTAKE_TAKES
        spared = erasure.delete_dropped(self.lake, since)
        self._look_again[:] = (entry.modified + _INTAKE_TAKES for entry in spared)

    def finish(self, journal: Journal, forget_copies: Callable[[], None]) -> None:
        """Once every table is built anew, destroy what the engine and the exports still hold."""
        screened = erasure.Screened.read(self.lake)
        if screened.has_leftovers:
            with journal.step("shred"):
                for table in _COPIES_OF_RECORDS:
                    self.warehouse.drop(table)
                forget_copies()
                self.warehouse.shred()
        elif screened.in_bronze and self.warehouse.dialect is not DUCKDB:  # There it is a view.
            with journal.step("shred"):
                self.warehouse.shred([f"bronze.{entity}" for entity in screened.in_bronze])
        if screened.has_leftovers or screened.in_bronze:
            screened.changed(has_leftovers=False, in_bronze=frozenset()).save(self.lake)
