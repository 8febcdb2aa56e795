"""Work out which deliveries an incremental build must read, and which table slices it changed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime

from lakeweir.core.ports import Row, Warehouse
from lakeweir.ingest.ledger import Accepted
from lakeweir.pipeline.planning.plan import Plan, tables_of
from lakeweir.pipeline.state.progress import Progress
from lakeweir.reconcile.changes import DELIVERY, UNCHANGED, Changes, Slices
from lakeweir.reconcile.queries import Queries
from lakeweir.transform.graph import Node
from lakeweir.transform.silver import Increment, RuleChange


def increments_of(
    plan: Plan, before: Progress, unconfirmed: Mapping[str, Sequence[RuleChange]]
) -> dict[str, Increment]:
    """Return what each Silver node must process, by node id. `unconfirmed` is by entity."""
    increments: dict[str, Increment] = {}
    for node in (node for node in plan.selected if node.is_generated):
        increment = Increment(is_rebuilt=node.id in plan.rebuilds)
        if node.kind == "entity":
            changes = tuple(unconfirmed.get(node.entity, ())) if increment.is_rebuilt else ()
            increment = replace(_of_entity(node, plan, before), rule_changes=changes)
        elif node.kind == "history" and node.id not in plan.rebuilds | before.behind:
            increment = increments[node.parents[0]]
        increments[node.id] = increment
    return increments


def _of_entity(node: Node, plan: Plan, before: Progress) -> Increment:
    batch, name, is_rebuilt = plan.batch, node.entity, node.id in plan.rebuilds
    changed = [each for each in batch.of(name) if (name, each.delivery) in plan.changed]
    since = _latest_before(changed, node, plan, before) if node.is_latest_snapshot else None
    is_whole = is_rebuilt or (node.is_latest_snapshot and since is None)
    return Increment(
        is_whole=is_whole,
        is_rebuilt=is_rebuilt,
        deliveries=tuple(sorted(each.delivery for each in changed)),
        since=None if is_whole else since,
        has_decisions=any(map(batch.has_decisions, batch.of(name) if is_whole else changed)),
        followed={column for _, entity, column in plan.notes_wanted if entity == name},
    )


def _latest_before(
    changed: Sequence[Accepted], node: Node, plan: Plan, before: Progress
) -> datetime | None:
    """Return the time of Silver's latest snapshot, if all that has changed comes after it.

    Otherwise any row's outcome may change, as it may through a parent or after a failed build.
    """
    batch, known = plan.batch, before.deliveries.get(node.entity, {})
    has_parents = any(plan.graph[parent].kind == "entity" for parent in node.parents)
    if has_parents or node.id in before.behind or any(a.delivery in known for a in changed):
        return None
    counted = [each for each in batch.of(node.entity) if batch.counts(each)]
    latest = max((a.as_of for a in counted if a.as_of and a.delivery in known), default=None)
    new = (each.as_of for each in counted if each.delivery not in known)
    return latest if latest and all(time and time > latest for time in new) else None


def changes_of(
    plan: Plan, before: Progress, staged: Mapping[str, Collection[str]], warehouse: Warehouse
) -> Changes:
    """Return the table slices that the build changed. `staged` has each merge's deliveries."""
    if any(node.has_hooks for node in plan.selected):
        return Changes()
    has_days = any(node.days and node.id not in plan.rebuilds for node in plan.selected)
    notes = Queries(warehouse, __package__).run("touched_days") if has_days else []
    written = {node.id for node in plan.selected}
    tables: dict[str, Slices] = {}
    for node in plan.graph.values():
        if node.kind in ("view", "ephemeral") and _changes_by_itself(node, written):
            written.add(node.id)
        if node.id not in written:
            own = dict.fromkeys(_tables_of(node), UNCHANGED)
        elif node.id in plan.rebuilds | before.behind:
            own = {}
        elif node.kind == "staging":
            new = frozenset(id_ for entity, id_ in plan.changed if entity == node.entity)
            own = {f"staging.{node.entity}": Slices(DELIVERY, new)}
        elif node.kind == "entity" and node.entity in staged:
            slices = Slices(DELIVERY, frozenset(staged[node.entity]))
            own = dict.fromkeys(_tables_of(node), slices)
        else:
            days = _days_of(node, plan, notes)
            own = dict.fromkeys(_tables_of(node), days) if days else {}
        tables |= own
    return Changes(before.run_id, tables)


def _tables_of(node: Node) -> list[str]:
    # Bronze's rows are counted again whenever it gains any, which finds a damaged file.
    return tables_of(node) + ([f"bronze.{node.entity}"] if node.kind == "staging" else [])


def _changes_by_itself(view: Node, written: Collection[str]) -> bool:
    is_foreign = not all(source.startswith(("bronze.", "batch.")) for source in view.sources)
    return is_foreign or any(parent in written for parent in view.parents)


def _days_of(node: Node, plan: Plan, notes: Collection[Row]) -> Slices | None:
    """Return the days that a model rebuilt, from `batch.touched`, or None if it may be all."""
    own = [n for n in notes if (n["entity"], n["column_name"]) in plan.follows[node.id]]
    if node.days is None or any(note["day"] == date.min for note in own):
        return None
    onwards = min((note["day"] for note in own if note["is_onwards"]), default=None)
    return Slices(node.days.column, frozenset(str(note["day"]) for note in own), onwards)
