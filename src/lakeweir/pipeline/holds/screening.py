"""Run every check of an entity's deliveries against each other."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Store, Warehouse
from lakeweir.ingest.holds import unlike_the_others
from lakeweir.ingest.ledger import Batch, Holds
from lakeweir.ingest.senders import Senders
from lakeweir.ingest.verify import own_holds
from lakeweir.pipeline.holds.doubts import report_conflicts, report_gaps
from lakeweir.pipeline.holds.neighbours import Neighbours
from lakeweir.pipeline.holds.other_senders import hold_other_senders_keys
from lakeweir.pipeline.holds.repeats import hold_repeats
from lakeweir.pipeline.holds.replacements import hold_corrections, hold_future, hold_short_snapshots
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
    """Builds an entity's staging view, which is needed only where rows must be compared."""
    senders: Senders
    afresh: bool = False

    def before_build(self) -> Batch:
        """Run the checks, and return the batch with the holds that they found."""
        return replace(self.batch, holds=self._holds())

    def after_build(self, quarantine: Mapping[str, Collection[str]]) -> Holds:
        """Add the conflicts that only Silver shows. `quarantine` has each entity's reasons."""
        for name, neighbours in self._entities.items():
            is_unversioned = neighbours.entity.kind == "events" and not neighbours.entity.version
            if is_unversioned and Cause.CONFLICTING_DUPLICATE in quarantine.get(name, ()):
                report_conflicts(neighbours, self._queries)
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
        return {name: _screen(self._of(name), self.senders) for name in self.project.entities}

    def _of(self, name: str) -> Neighbours:
        entity, view = self.project.entities[name], self.graph[f"staging.{name}"].fingerprint
        rows = TypedRows(name, entity, self.lake, self._queries, view, self.build_view, self.afresh)
        return Neighbours(rows, self.batch)

    @cached_property
    def _queries(self) -> Queries:
        return Queries(self.warehouse, __package__)


def _hold_again(neighbours: Neighbours) -> None:
    """Hold each delivery that got past intake by a release which has been undone since."""
    for accepted in neighbours.let_in():
        for hold in own_holds(neighbours.entity, accepted.reading):
            if neighbours.was_let_in(accepted, hold):
                neighbours.hold(accepted, hold)


def _screen(neighbours: Neighbours, senders: Senders) -> Neighbours:
    """Run the checks until they settle: holding a correction brings back what it replaced."""
    _hold_again(neighbours)
    hold_future(neighbours)
    if neighbours.entity.kind == "events":
        hold_other_senders_keys(neighbours, senders)
    void = None
    while void != neighbours.void:
        hold_corrections(neighbours)
        void = neighbours.void
        for delivery, hold in unlike_the_others(neighbours.entity, neighbours.counted()):
            neighbours.hold(neighbours.deliveries[delivery], hold)
        if neighbours.entity.kind == "snapshot":
            hold_short_snapshots(neighbours)
        elif neighbours.entity.kind == "lines":
            hold_repeats(neighbours)
    report_gaps(neighbours)
    for accepted in neighbours.counted():  # Intake may have accepted it under other rules.
        for hold in own_holds(neighbours.entity, accepted.reading):
            neighbours.report(accepted, hold)
    return neighbours
