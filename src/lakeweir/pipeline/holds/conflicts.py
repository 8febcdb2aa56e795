"""Without a version, nothing says which of two exports of a row is the newer.

Silver quarantines both, whichever came first. That takes the row's money out of the figures, so it
is a problem however few rows it concerns.
"""

from collections.abc import Iterator

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Row, Warehouse
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.rules.entities import Entity
from lakeweir.reconcile.queries import Queries

_GIVE_A_VERSION = (
    "Releasing either delivery makes its values stand. To settle it for good, name a column that "
    "grows with each change as `version`, or set `version: _as_of` and deliver with --as-of."
)


def conflicting_exports(name: str, entity: Entity, queries: Queries) -> Iterator[tuple[str, Hold]]:
    """Each pair of deliveries is named once, under the later."""
    for row in queries.run("conflicts", entity=name, key=entity.key):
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
        yield row["_delivery"], hold


def overruled_by(name: str, entity: Entity, delivery: str, warehouse: Warehouse) -> list[Row]:
    """The other deliveries' rows that must be retired, for this one's values to stand."""
    queries = Queries(warehouse, __package__)
    return queries.run("overruled", entity=name, key=entity.key, delivery=delivery)
