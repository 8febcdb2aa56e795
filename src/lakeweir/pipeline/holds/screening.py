"""Running every check of an entity's deliveries against each other."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Store, Warehouse
from lakeweir.ingest.holds.history import unlike_the_others
from lakeweir.ingest.ledger.batch import Batch
from lakeweir.ingest.ledger.held import Holds
from lakeweir.ingest.senders import Senders
from lakeweir.ingest.verify.admit import own_holds
from lakeweir.pipeline.holds.chains import report_gaps
from lakeweir.pipeline.holds.conflicts import conflicting_exports
from lakeweir.pipeline.holds.corrections import hold_corrections
from lakeweir.pipeline.holds.neighbours import Neighbours
from lakeweir.pipeline.holds.other_senders import hold_other_senders_keys
from lakeweir.pipeline.holds.repeats import hold_repeats
from lakeweir.pipeline.holds.snapshots import hold_future, hold_short_snapshots
from lakeweir.pipeline.holds.typed import TypedRows
from lakeweir.project.load import Project
from lakeweir.reconcile.queries import Queries
from lakeweir.transform.graph import Graph


@dataclass(frozen=True)
class Screening:
    project: Project
    lake: Store
    warehouse: Warehouse
    batch: Batch
    graph: Graph
    build_view: Callable[[str], None]
    """An entity's staging view is asked for only where typed rows have to be compared."""
    senders: Senders
    afresh: bool = False

    def before_build(self) -> Batch:
        """The batch, with the holds that Silver is to be built by."""
        return replace(self.batch, holds=self._holds())

    def after_build(self, quarantine: Mapping[str, Collection[str]]) -> Holds:
        """With what only Silver's ranking shows. `quarantine` has each entity's reasons."""
        for name, neighbours in self._entities.items():
            entity, has_conflicts = (
                neighbours.entity,
                Cause.CONFLICTING_DUPLICATE in quarantine.get(name, ()),
            )
            if has_conflicts and entity.kind == "events" and not entity.version:
                for delivery, hold in conflicting_exports(name, entity, self._queries):
                    neighbours.report(neighbours.deliveries[delivery], hold)
        return self._holds()

    def _holds(self) -> Holds:
        screened = self._entities.values()
        return Holds(
            attempts=tuple(attempt for each in screened for attempt in each.attempts()),
            copies=tuple(copy for each in screened for copy in each.copies),
            void=tuple(correction for each in screened for correction in each.void),
        )

    @cached_property
    def _entities(self) -> dict[str, Neighbours]:
        return {
            name: _screen(Neighbours(name, entity, self.batch), self._rows_of(name), self.senders)
            for name, entity in self.project.entities.items()
        }

    def _rows_of(self, name: str) -> TypedRows:
        view = self.graph[f"staging.{name}"]
        given = name, self.project.entities[name], self.lake, self._queries, view.fingerprint
        return TypedRows(*given, partial(self.build_view, name), afresh=self.afresh)

    @cached_property
    def _queries(self) -> Queries:
        return Queries(self.warehouse, __package__)


def _screen(neighbours: Neighbours, rows: TypedRows, senders: Senders) -> Neighbours:
    """Holding a correction brings back what it replaced, which must then be compared too."""
    hold_future(neighbours)
    if neighbours.entity.kind == "events":
        hold_other_senders_keys(neighbours, rows, senders)
    void = None
    while void != neighbours.void:
        hold_corrections(neighbours, rows)
        void = neighbours.void
        for delivery, hold in unlike_the_others(neighbours.entity, neighbours.counted()):
            neighbours.hold(neighbours.deliveries[delivery], hold)
        if neighbours.entity.kind == "snapshot":
            hold_short_snapshots(neighbours, rows)
        elif neighbours.entity.kind == "lines":
            hold_repeats(neighbours, rows)
    report_gaps(neighbours)
    for accepted in neighbours.counted():  # Intake may have accepted it under other rules.
        for hold in own_holds(neighbours.entity, accepted.reading):
            neighbours.report(accepted, hold)
    return neighbours
