"""When a model that merges on its grain would keep rows that a full build does not have.

What only Silver's own merge can tell is noted in `silver/sql/moved_rows.sql`.
"""

from collections.abc import Collection, Iterable, Iterator

from lakeweir.pipeline.state.progress import Progress
from lakeweir.project.meta import Meta
from lakeweir.transform.graph import Graph, Node


def merging_withdrawn_rows(
    graph: Graph, changed: Collection[tuple[str, str]], progress: Progress
) -> set[str]:
    """Those below a delivery that Silver knew, and that may no longer count."""
    judged = {entity for entity, id_ in changed if id_ in progress.deliveries.get(entity, ())}
    return {node.id for node, entities in _merging(graph) if entities & judged}


def merging_all_rows(nodes: Iterable[Node]) -> set[str]:
    """Those that select every row in any case, so that a merge could only keep stale ones."""
    return {n.id for n in nodes if n.merges and not _removes(n) and "is_incremental" not in n.code}


def moves_followed(graph: Graph) -> Iterator[tuple[str, str, str]]:
    """Models, entities and notes. A new version may fall in another group, or fail a filter."""
    for node, entities in _merging(graph):
        minds_versions = _removes(node) or Meta.model_validate(node.config["meta"]).mirrors
        for move in ("_moved",) if minds_versions else ("_moved", "_replaced"):
            yield from ((node.name, entity, move) for entity in sorted(entities))


def _removes(node: Node) -> bool:
    return "_remove" in node.bare_code


def _merging(graph: Graph) -> Iterator[tuple[Node, set[str]]]:
    """Each with all the entities upstream of it."""
    upstream: dict[str, set[str]] = {}
    for node in graph.values():
        own = {s.removeprefix("bronze.") for s in node.sources if s.startswith("bronze.")}
        upstream[node.id] = own.union(*(upstream[parent] for parent in node.parents))
        if node.merges:
            yield node, upstream[node.id]
