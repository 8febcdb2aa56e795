"""How much of each entity a plan builds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from lakeweir.ingest.ledger.records import Accepted
from lakeweir.pipeline.planning.plan import Plan
from lakeweir.pipeline.state.progress import Progress
from lakeweir.transform.graph import Node
from lakeweir.transform.silver.increment import Increment, RuleChange


def increments_of(
    plan: Plan, before: Progress, unconfirmed: Mapping[str, Sequence[RuleChange]]
) -> dict[str, Increment]:
    """By node id. `unconfirmed` is by entity."""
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
    """The time of the latest snapshot that Silver has, if all that has changed comes after it.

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
