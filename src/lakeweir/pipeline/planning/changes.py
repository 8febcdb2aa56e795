"""A build's change set: the deliveries and days of each table that it may have written."""

from collections.abc import Collection, Mapping
from datetime import date

from lakeweir.core.ports import Row, Warehouse
from lakeweir.pipeline.planning.plan import Plan, tables_of
from lakeweir.pipeline.state.progress import Progress
from lakeweir.reconcile.changes import DELIVERY, UNCHANGED, Changes, Slices
from lakeweir.reconcile.queries import Queries
from lakeweir.transform.graph import Node


def changes_of(
    plan: Plan,
    before: Progress,
    staged: Mapping[str, Collection[str]],
    warehouse: Warehouse,
) -> Changes:
    """`staged` has, for each entity that was merged, the deliveries of the keys that it touched."""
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
    """Bronze's rows are counted again whenever it gains any, which finds a damaged file."""
    return tables_of(node) + ([f"bronze.{node.entity}"] if node.kind == "staging" else [])


def _changes_by_itself(view: Node, written: Collection[str]) -> bool:
    is_foreign = not all(source.startswith(("bronze.", "batch.")) for source in view.sources)
    return is_foreign or any(parent in written for parent in view.parents)


def _days_of(node: Node, plan: Plan, notes: Collection[Row]) -> Slices | None:
    """From the notes that the model went by. One at the calendar's start builds it whole."""
    own = [n for n in notes if (n["entity"], n["column_name"]) in plan.follows[node.id]]
    if node.days is None or any(note["day"] == date.min for note in own):
        return None
    onwards = min((note["day"] for note in own if note["is_onwards"]), default=None)
    return Slices(node.days.column, frozenset(str(note["day"]) for note in own), onwards)
