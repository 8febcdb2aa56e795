"""Report gaps between statements, and conflicting exports. Such deliveries are not held back."""

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Row, Warehouse
from lakeweir.ingest.holds import statement_gaps
from lakeweir.ingest.ledger import Hold
from lakeweir.pipeline.holds.neighbours import Neighbours
from lakeweir.project.rules.entities import Entity
from lakeweir.reconcile.queries import Queries

_GIVE_A_VERSION = (
    "Releasing either delivery makes its values stand. To settle it for good, name a column that "
    "grows with each change as `version`, or set `version: _as_of` and deliver with --as-of."
)


def report_gaps(neighbours: Neighbours) -> None:
    for delivery, hold in statement_gaps(neighbours.entity, neighbours.counted()):
        neighbours.report(neighbours.deliveries[delivery], hold)


def report_conflicts(neighbours: Neighbours, queries: Queries) -> None:
    """Report pairs of deliveries with different values for one key, under the later one.

    Without a version, nothing says which export of a row is the newer, so Silver quarantines both.
    That takes the row's money out of the figures, which is a problem however few rows it concerns.
    """
    for row in queries.run("conflicts", entity=neighbours.name, key=neighbours.entity.key):
        keys = f"{row['keys']:,} key{'s' * (row['keys'] > 1)}"
        hold = Hold(
            cause=Cause.CONFLICTING_EXPORT,
            file=row["_source_file"],
            row=row["first_row"],
            against=row["earlier"],
            detail=f"It gives other values than {row['earlier']} for {keys}, from row "
            f"{row['first_row']} of {row['_source_file']} on, and neither side's rows count",
            remedy=_GIVE_A_VERSION,
        )
        neighbours.report(neighbours.deliveries[row["_delivery"]], hold)


def overruled_by(name: str, entity: Entity, delivery: str, warehouse: Warehouse) -> list[Row]:
    """Find the other deliveries' rows that must be retired for this one's values to stand."""
    queries = Queries(warehouse, __package__)
    return queries.run("overruled", entity=name, key=entity.key, delivery=delivery)
