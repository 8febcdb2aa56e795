"""Decide which nodes to build, and which from scratch, by what the warehouse has seen so far."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from lakeweir.ingest.ledger import Batch
from lakeweir.pipeline.state.progress import Progress, Seen, parts_of
from lakeweir.project.meta import Meta
from lakeweir.transform.dbt import has_window
from lakeweir.transform.graph import Graph, Node


@dataclass(frozen=True)
class Plan:
    graph: Graph
    batch: Batch
    selected: tuple[Node, ...]
    rebuilds: frozenset[str]
    changed: frozenset[tuple[str, str]]
    """The entities and ids of the deliveries that Silver must process again."""
    follows: Mapping[str, frozenset[tuple[str, str]]]
    """For each node, the entities and columns whose dates decide which of its days are touched."""

    @property
    def needs_dbt(self) -> bool:
        return not all(node.is_generated for node in self.selected)

    def below(self, ids: Collection[str]) -> set[str]:
        """Return these nodes, and all that are downstream of them."""
        found = set(ids)
        for node in self.selected:
            if not found.isdisjoint(node.parents):
                found.add(node.id)
        return found

    @cached_property
    def notes_wanted(self) -> list[tuple[str, str, str]]:
        """The (model, entity, column) triples whose changes Silver must log in `batch.touched`."""
        by_day = (node for node in self.selected if node.days)
        days = ((node.name, *pair) for node in by_day for pair in self.follows[node.id])
        return [*days, *_moves_followed(self.graph)]

    def started(self, before: Progress) -> Progress:
        """Return the progress to save before building, with every selected node still to do."""
        kept = {n: f for n, f in before.fingerprints.items() if n in self.graph}
        return Progress(
            as_of=self.batch.as_of,
            fingerprints={n: f for n, f in kept.items() if n not in self.rebuilds},
            behind=frozenset(node.id for node in self.selected),
            tables={node.id: node.table for node in self.graph.values() if node.table},
            deliveries=before.deliveries,
        )

    def finished(self, started: Progress, failed: Collection[str]) -> Progress:
        done = [node for node in self.selected if node.id not in failed]
        entities = [node.name for node in done if node.kind == "entity"]
        seen = {
            entity: {a.delivery: Seen.of(self.batch, a) for a in self.batch.of(entity)}
            for entity in entities
        }
        return started.changed(
            fingerprints=started.fingerprints | {node.id: node.fingerprint for node in done},
            behind=frozenset(failed),
            deliveries=started.deliveries | seen,
        )


def make_plan(
    graph: Graph, batch: Batch, progress: Progress, tables: Collection[str], *, full_refresh: bool
) -> Plan:
    changed = frozenset(
        (accepted.entity, accepted.delivery)
        for accepted in batch.deliveries
        if progress.deliveries.get(accepted.entity, {}).get(accepted.delivery)
        != Seen.of(batch, accepted)
    )
    moved = {f"bronze.{entity}" for entity, _ in changed}
    replaced = {f"bronze.{entity}" for entity in _with_replaced_rows(batch, progress.deliveries)}
    if batch.as_of != progress.as_of:
        moved.add("batch.run")

    rebuilds = _merging_withdrawn_rows(graph, changed, progress)
    selected: dict[str, Node] = {}
    for node in graph.values():
        if (
            full_refresh
            or progress.fingerprints.get(node.id) != node.fingerprint
            or any(table not in tables for table in tables_of(node))
            or not replaced.isdisjoint(node.sources)
            or not rebuilds.isdisjoint(node.parents)
            or _would_miss_new_rates(node, selected)
        ):
            rebuilds.add(node.id)
        reads_batch = any(source.startswith("batch.") for source in node.sources)
        if (
            node.id in rebuilds | progress.behind
            or not moved.isdisjoint(node.sources)
            or not selected.keys().isdisjoint(node.parents)
            or (reads_batch and changed)
        ):
            selected[node.id] = node
    rebuilds |= _beyond_their_days(selected, moved) | _merging_all_rows(selected.values())
    follows = _follows(graph)
    return Plan(graph, batch, tuple(selected.values()), frozenset(rebuilds), changed, follows)


def _would_miss_new_rates(node: Node, selected: Mapping[str, Node]) -> bool:
    """Whether changed rates call for a full build, since they alter rows that did not change.

    Only a fact that is built by the day that chooses its rate, and follows the rates, is spared.
    """
    if any(_new_rates(selected[p], selected) for p in node.parents if p in selected):
        return True
    if not (rates := _new_rates(node, selected)):
        return False
    rate_for = Meta.model_validate(node.config["meta"]).rate_for
    is_by_rate_day = node.days and rate_for and node.days.column == rate_for.day
    return not (is_by_rate_day and (rates.name, rates.rate_day) in _own_follows(node))


def _new_rates(node: Node, selected: Mapping[str, Node]) -> Node | None:
    """Return the rates that a model converts by, if this run changes them."""
    changed = (selected[parent] for parent in node.parents if parent in selected)
    return next((parent for parent in changed if parent.rate_day and node.converts), None)


def _follows(graph: Graph) -> dict[str, frozenset[tuple[str, str]]]:
    # A summary's days are touched wherever those of its facts are.
    follows: dict[str, frozenset[tuple[str, str]]] = {}
    for node in graph.values():
        follows[node.id] = _own_follows(node).union(*(follows[parent] for parent in node.parents))
    return follows


def _own_follows(node: Node) -> frozenset[tuple[str, str]]:
    declared = node.days.follows if node.days else {}
    return frozenset((entity, c) for entity, columns in declared.items() for c in columns)


def _beyond_their_days(selected: Mapping[str, Node], moved: set[str]) -> set[str]:
    """Find the models built by day that need a full rebuild, since any day may have changed.

    That a fact follows an entity says nothing of a summary's own join to it. So each node hands on
    the changed entities that are still to be followed, or that it may have changed on any day.
    """
    unfollowed: dict[str, set[str]] = {}
    any_day: set[str] = set()
    for node in selected.values():
        if node.kind == "entity":
            unfollowed[node.id] = {node.name}
            continue
        parents = [selected[parent] for parent in node.parents if parent in selected]
        followed = {entity for entity, _ in _own_follows(node)}
        unfollowed[node.id] = {e for parent in parents for e in unfollowed[parent.id]} - followed
        if (
            any(parent.id in any_day for parent in parents)
            or any(source in moved or source.startswith("batch.") for source in node.sources)
            or (node.days and unfollowed[node.id])
            or _spreads_changes(node, parents)
        ):
            any_day.add(node.id)
    return {node for node in any_day if selected[node].days}


def _spreads_changes(node: Node, changed: Collection[Node]) -> bool:
    # A snapshot's latest values apply to every day, and a window carries one row into others.
    if node.is_generated:
        return False
    reads_latest = any(parent.is_latest_snapshot for parent in changed)
    return reads_latest or (not node.days and has_window(node.bare_code))


def tables_of(node: Node) -> list[str]:
    aside = [f"set_aside.{node.name}"] if node.kind == "entity" else []
    return [node.table, *aside] if node.table else []


def _with_replaced_rows(batch: Batch, seen: Mapping[str, Mapping[str, Seen]]) -> set[str]:
    """Find the entities whose Silver was built from rows that Bronze no longer holds."""
    now = {(a.entity, a.delivery): parts_of(a) for a in batch.deliveries}
    return {
        entity
        for entity, deliveries in seen.items()
        for delivery, before in deliveries.items()
        if now.get((entity, delivery)) != before.parts
    }


def _merging_withdrawn_rows(
    graph: Graph, changed: Collection[tuple[str, str]], progress: Progress
) -> set[str]:
    """Find the merging models downstream of a loaded delivery that has changed or been retired."""
    known = {entity for entity, id_ in changed if id_ in progress.deliveries.get(entity, ())}
    return {node.id for node, entities in _merging(graph) if entities & known}


def _merging_all_rows(nodes: Iterable[Node]) -> set[str]:
    """Find the merging models with no incremental filter, which are rebuilt to drop old rows."""
    return {n.id for n in nodes if n.merges and not _removes(n) and "is_incremental" not in n.code}


def _moves_followed(graph: Graph) -> Iterator[tuple[str, str, str]]:
    """Yield (model, entity, kind) for the row changes that Silver must log for merging models.

    A new version may fall in another group, or fail a filter. See `silver/sql/moved_rows.sql`.
    """
    for node, entities in _merging(graph):
        minds_versions = _removes(node) or Meta.model_validate(node.config["meta"]).mirrors
        for move in ("_moved",) if minds_versions else ("_moved", "_replaced"):
            yield from ((node.name, entity, move) for entity in sorted(entities))


def _removes(node: Node) -> bool:
    return "_remove" in node.bare_code


def _merging(graph: Graph) -> Iterator[tuple[Node, set[str]]]:
    """Yield each model that merges on its grain, with all the entities upstream of it."""
    upstream: dict[str, set[str]] = {}
    for node in graph.values():
        own = {s.removeprefix("bronze.") for s in node.sources if s.startswith("bronze.")}
        upstream[node.id] = own.union(*(upstream[parent] for parent in node.parents))
        if node.merges:
            yield node, upstream[node.id]
