"""Builds a project's graph from its rules and its dbt nodes, which are cached in the lake."""

from contextlib import suppress
from graphlib import TopologicalSorter

from lakeweir.core.dialect import Dialect
from lakeweir.core.ports import Store
from lakeweir.core.records import DamagedError, Record, read_record, replace_record
from lakeweir.project.load import Project
from lakeweir.project.rules.tables import rule_tables
from lakeweir.transform.dbt.runner import Dbt
from lakeweir.transform.graph import Graph, Node
from lakeweir.transform.silver.compiler import EntitySql

_PATH = "state/dbt_nodes.json"


class ParsedNodes(Record):
    """The cached dbt nodes, so that a run with no work need not start dbt. Safe to delete."""

    version: str
    nodes: tuple[Node, ...]


def graph_of(project: Project, sql: Dialect, own: tuple[Node, ...]) -> Graph:
    nodes = {node.id: node for node in (*_rule_nodes(project, sql), *own)}
    order = TopologicalSorter({id_: nodes[id_].parents for id_ in sorted(nodes)}).static_order()
    return {id_: nodes[id_] for id_ in order}


def own_nodes(dbt: Dbt, lake: Store, *, afresh: bool = False) -> tuple[Node, ...]:
    """Return the project's dbt nodes, parsing only if its files have changed, or if `afresh`."""
    if not dbt.has_own_files():
        return ()
    version, stored = dbt.version(), None
    with suppress(DamagedError):
        stored = read_record(lake, _PATH, ParsedNodes)
    if stored and stored.version == version and not afresh:
        return stored.nodes
    if (parsed := ParsedNodes(version=version, nodes=dbt.parse())) != stored:
        replace_record(lake, _PATH, parsed)
    return parsed.nodes


def _rule_nodes(project: Project, sql: Dialect) -> list[Node]:
    compiled = {name: EntitySql(project, name, sql) for name in project.entities}
    snapshots = {name for name, entity in project.entities.items() if entity.kind == "snapshot"}
    reporting = project.settings.reporting_currency
    rate_days = {f"silver.{reporting.rates}": reporting.day} if reporting else {}
    return [
        Node(
            id=str(table),
            name=table.model,
            kind=table.kind,
            table=str(table),
            parents=tuple(map(str, parents)),
            sources=() if parents else (f"bronze.{table.entity}",),
            fingerprint=compiled[table.entity].version_of(table.kind),
            file=project.source_of(table.entity).file,
            entity=table.entity,
            is_latest_snapshot=table.kind == "entity" and table.entity in snapshots,
            rate_day=rate_days.get(str(table)),
        )
        for table, parents in rule_tables(project.entities)
    ]
