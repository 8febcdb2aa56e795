"""Traces the column lineage of a project's dbt models, and says when it must be traced again."""

import csv
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lakeweir.core.ports import Store
from lakeweir.core.records import DamagedError, digest, read_record
from lakeweir.project.load import Project
from lakeweir.project.meta import Meta, Model
from lakeweir.transform.catalog.empties import Empties
from lakeweir.transform.catalog.shapes import Flow, Lineage, Shape, entity_shapes
from lakeweir.transform.catalog.tracing import UntraceableError, trace
from lakeweir.transform.dbt.generate import MACROS, MODELS
from lakeweir.transform.dbt.runner import Dbt
from lakeweir.transform.graph import Graph, Node

LINEAGE = "state/lineage.json"
_TRACER = 3
"""The tracer's version. Raise it whenever the same files would be traced differently."""
_DERIVED = tuple(f"dbt/{folder}/" for folder in ("target", "logs", MODELS, MACROS))
_BATCH = {
    "run": ("as_of",),
    "deliveries": ("entity", "_delivery", "as_of", "records", "is_retired", "is_changed"),
    "files": ("entity", "_delivery", "_source_file", "records"),
    "resolved_rows": ("entity", "_delivery", "_source_file", "_source_row"),
}


def lineage_version(project: Project) -> str:
    layout = project.layout
    files = (*(layout.root / s.file for s in project.sources), *sorted(layout.dbt.rglob("*")))
    named = ((file.relative_to(layout.root).as_posix(), file) for file in files if file.is_file())
    contents = [(n, f.read_bytes()) for n, f in named if not n.startswith(_DERIVED)]
    return digest(_TRACER, contents, *filter(None, [project.settings.reporting_currency]))


def stored_lineage(lake: Store) -> Lineage | None:
    with suppress(DamagedError):  # It can be traced again.
        return read_record(lake, LINEAGE, Lineage)
    return None


def trace_models(project: Project, dbt: Dbt, graph: Graph) -> Lineage:
    """Trace the column lineage of every hand-written model, without querying the warehouse."""
    known = {shape.table: shape for shape in entity_shapes(project.entities)}
    for name, columns in _BATCH.items():
        table, flows = f"batch.{name}", dict.fromkeys(columns, Flow())
        known[table] = Shape(table=table, name=name, kind="staging", columns=flows)
    models, empties = [], Empties(project.entities, dbt.dialect, known)
    for node in graph.values():
        if not node.is_generated and node.kind != "test":
            models.append(shape := _traced(node, _declared(node, graph), dbt, empties))
            known[shape.table] = shape
    return Lineage(version=lineage_version(project), models=tuple(models))


def with_additions(models: Iterable[Model], lake: Store) -> tuple[Model, ...]:
    lineage = stored_lineage(lake)
    additions = {shape.name: shape.additions for shape in (lineage.models if lineage else ())}
    return tuple(model.changed(additions=additions.get(model.name, ())) for model in models)


def _table(node: Node) -> str:
    return (node.table or f"__dbt__cte__{node.name}").lower()


def _declared(node: Node, graph: Graph) -> Shape:
    is_gated = node.table and node.kind != "seed"
    meta = Meta.model_validate(node.config.get("meta") or {}) if is_gated else Meta()
    compared = (each for each in (meta.mirrors, *meta.sums) if each)
    amounts = (*(name for each in compared for name in each.amounts), *meta.converts)
    return Shape(
        table=_table(node),
        name=node.name,
        kind="model" if node.table else "ephemeral",
        upstream=(*(_table(graph[parent]) for parent in node.parents), *node.sources),
        grain=meta.grain,
        file=f"dbt/{node.file}",
        description=node.description or None,
        descriptions={name.lower(): text for name, text in node.columns.items() if text},
        amounts=tuple(name.lower() for name in amounts),
        not_money=tuple(name.lower() for name in meta.not_money),
    )


def _traced(node: Node, shape: Shape, dbt: Dbt, empties: Empties) -> Shape:
    try:
        if node.kind == "seed":
            return shape.changed(columns=dict.fromkeys(_header(node, dbt.project), Flow()))
        columns = trace(sql := dbt.render(node), dbt.dialect, empties.known)
    except UntraceableError as error:
        names = error.columns or (name.lower() for name in node.columns)
        flows = dict.fromkeys(names, Flow())
        shape = shape.changed(columns=flows, untraced=str(error), is_open=not error.columns)
    else:
        shape = shape.changed(columns={name: _of_data(flow) for name, flow in columns.items()})
        shape = shape.changed(additions=empties.additions_of(shape, sql))
    return shape.changed(columns={n: f for n, f in shape.columns.items() if n != "_remove"})


def _of_data(flow: Flow) -> Flow:
    """Drop sources in the `batch` schema, such as the as-of time, which count as constants."""
    sources = tuple(spot for spot in flow.sources if not spot[0].startswith("batch."))
    return flow if sources == flow.sources else Flow(sources=sources)


def _header(seed: Node, dbt: Path) -> list[str]:
    try:
        with (dbt / seed.file).open(encoding="utf-8-sig", newline="") as file:
            rows = csv.reader(file, delimiter=str(seed.config.get("delimiter") or ","))
            return [name.strip().lower() for name in next(rows, [])]
    except (OSError, ValueError, csv.Error) as error:
        raise UntraceableError("its header could not be read") from error
