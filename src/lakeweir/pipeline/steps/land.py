"""The land step: put a batch's files into Bronze, and describe the batch in the `batch` tables."""

from collections.abc import Collection, Iterator, Mapping

import pyarrow as pa

from lakeweir.core.ports import BronzeFile, Warehouse
from lakeweir.ingest.ledger import Accepted, Batch
from lakeweir.pipeline.planning.plan import Plan
from lakeweir.pipeline.state.history import CurrentState
from lakeweir.pipeline.state.progress import Progress, parts_of
from lakeweir.pipeline.state.rows import FLAG, NUMBER, TEXT, TIME, table_of
from lakeweir.project.load import Project
from lakeweir.reconcile.results import Rung

SCHEMAS = ("bronze", "batch", "staging", "silver", "set_aside", "gold", "business", "ops")
Landed = Mapping[str, Mapping[str, str]]
"""By entity and delivery, a digest of the parts that Bronze holds."""


def landed_already(
    progress: Progress, current_state: CurrentState, tables: Collection[str]
) -> Landed:
    """Return the deliveries known to be in Bronze: none if a run or a Bronze check just failed."""
    if current_state.error or any(
        result.is_problem and result.rung == Rung.FILE_TO_BRONZE for result in current_state.ladder
    ):
        return {}
    return {
        entity: {delivery: seen.parts for delivery, seen in built.items()}
        for entity, built in progress.deliveries.items()
        if f"bronze.{entity}" in tables
    }


def land(project: Project, warehouse: Warehouse, batch: Batch, landed: Landed) -> None:
    for entity in sorted({*project.entities, *(accepted.entity for accepted in batch.deliveries)}):
        wanted, known = {a.delivery: parts_of(a) for a in batch.of(entity)}, landed.get(entity)
        if wanted != known:
            is_added_to = known is not None and known.items() <= wanted.items()
            old = known if known and is_added_to else ()
            warehouse.land(entity, [f for a in batch.of(entity) for f in _files(a, old)])


def _files(accepted: Accepted, landed: Collection[str]) -> Iterator[BronzeFile]:
    present = {column for source in accepted.reading.sources for column in source.columns}
    for part in accepted.reading.parts:
        columns = tuple(column for column in part.columns if column in present)
        yield BronzeFile(part.path, columns, part.rows, accepted.delivery in landed)


def hand_over(warehouse: Warehouse, plan: Plan, before: Progress) -> None:
    batch = plan.batch
    deliveries = [
        (
            *(a.entity, a.delivery, a.as_of, a.reading.rows),
            *(batch.counts(a), (a.entity, a.delivery) in plan.changed),
        )
        for a in batch.deliveries
    ]
    files = [
        (a.entity, a.delivery, source.name, source.rows, batch.left_out_as(a, source.name))
        for a in batch.deliveries
        for source in a.reading.sources
    ]
    resolved = [
        (a.entity, a.delivery, row.file, row.row)
        for a in batch.deliveries
        for row in batch.resolved_rows(a)
    ]
    delivery = {"entity": TEXT, "_delivery": TEXT}
    tables = {
        "run": table_of([[batch.as_of]], as_of=TIME),
        "deliveries": table_of(
            deliveries, **delivery, as_of=TIME, records=NUMBER, is_counted=FLAG, is_changed=FLAG
        ),
        "files": table_of(files, **delivery, _source_file=TEXT, records=NUMBER, left_out_as=TEXT),
        "resolved_rows": table_of(resolved, **delivery, _source_file=TEXT, _source_row=NUMBER),
    }
    if plan.needs_dbt:
        tables |= _for_dbt(plan, before)
    for name, rows in tables.items():
        warehouse.replace_table(f"batch.{name}", rows)


def _for_dbt(plan: Plan, before: Progress) -> dict[str, pa.Table]:
    column = {"entity": TEXT, "column_name": TEXT}
    gate = dict.fromkeys(("model", "name", "severity", "detail"), TEXT)
    tables = {
        "rebuilds": table_of(([plan.graph[node].name] for node in plan.rebuilds), model=TEXT),
        "follows": table_of(plan.notes_wanted, model=TEXT, **column),
        "gates": table_of([], **gate, failing=NUMBER, place=NUMBER),
    }
    # Otherwise some model has yet to see the days that were noted.
    if before.behind.isdisjoint(node.id for node in plan.graph.values() if not node.is_generated):
        tables["touched"] = table_of([], **column, day=pa.date32(), is_onwards=FLAG)
    return tables
