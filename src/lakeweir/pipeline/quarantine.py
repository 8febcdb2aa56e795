"""Publish and read `silver.quarantine`, the view of every entity's faulty rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from operator import itemgetter

from lakeweir.core.causes import Cause, Group
from lakeweir.core.decisions import Signature
from lakeweir.core.ports import Row, Warehouse
from lakeweir.ingest.ledger import DeliveryDecision, SourceRow
from lakeweir.reconcile.queries import Queries

REASONS = tuple(cause.value for cause in Cause if cause.group == Group.ROW)


@dataclass(frozen=True)
class Selection:
    entity: str | None = None
    reason: str | None = None
    _delivery: str | None = None
    _source_file: str | None = None
    _source_row: int | None = None


def publish_quarantine(
    warehouse: Warehouse, entities: Iterable[str], tables: Collection[str]
) -> dict[str, dict[str, int]]:
    """Recreate `silver.quarantine`, and return its row counts by entity and reason.

    It is no dbt model, because a failed gate would skip it just when it is wanted most.
    """
    queries = Queries(warehouse, __package__)
    built = [entity for entity in entities if f"set_aside.{entity}" in tables]
    rows = queries.render("quarantine", entities=built)
    warehouse.replace_view("silver.quarantine", rows, is_restricted=True)
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for row in queries.run("quarantine_counts"):
        counts[row["entity"]][row["reason"]] = row["records"]
    return dict(counts)


def quarantined_rows(
    warehouse: Warehouse, selection: Selection, limit: int | None = None
) -> list[Row]:
    filters = {column: value for column, value in asdict(selection).items() if value is not None}
    sql = Queries(warehouse, __package__).render("quarantine_rows", filters=filters, limit=limit)
    return warehouse.query(sql, list(filters.values()))


def unresolved(rows: Iterable[Row], decisions: Iterable[DeliveryDecision]) -> list[Row]:
    """Leave out the rows that have been resolved, which stay in the view until the next run."""
    resolved = {(d.entity, d.delivery, row.file, row.row) for d in decisions for row in d.rows}
    place = itemgetter("entity", "_delivery", "_source_file", "_source_row")
    return [row for row in rows if place(row) not in resolved]


def resolutions(rows: Iterable[Row], signature: Signature) -> list[DeliveryDecision]:
    """Return the decisions that retire these rows: one for each delivery that they came in."""
    by_delivery = defaultdict(list)
    for row in rows:
        source = SourceRow(file=row["_source_file"], row=row["_source_row"])
        by_delivery[row["entity"], row["_delivery"]].append(source)
    return [
        DeliveryDecision(
            action="resolve",
            entity=entity,
            delivery=delivery,
            rows=tuple(sources),
            **dict(signature),
        )
        for (entity, delivery), sources in by_delivery.items()
    ]
