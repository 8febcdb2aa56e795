"""Find changes to the rules that could take rows out of Silver, and so need a confirmation.

The gate itself is in `silver/losses.py`, since only staged rows show a loss.
"""

from collections import defaultdict
from dataclasses import dataclass

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Store
from lakeweir.pipeline.planning.plan import Plan
from lakeweir.pipeline.state.confirmations import Confirmation, code_for, command_for, confirm
from lakeweir.pipeline.state.identity import Identity
from lakeweir.pipeline.state.progress import Progress
from lakeweir.project.load import Project
from lakeweir.reconcile.layers import undeclared
from lakeweir.transform.graph import Node
from lakeweir.transform.silver import RuleChange


@dataclass(frozen=True)
class Change:
    entity: str
    built_as: str
    """The name of the Silver table that holds its rows now."""
    before: Identity
    after: Identity

    @property
    def code(self) -> str:
        return code_for(self.entity, self.before.model_dump(), self.after.model_dump())

    @property
    def described(self) -> str:
        """The change in words, or empty text if it could lose no row."""
        return " and ".join(self.before.changes_to(self.after, self.entity))

    @property
    def remedy(self) -> str:
        return (
            f"Undo the change to the rules, or confirm it with {command_for(self.code)}. "
            "`weir run --dry-run` shows rows and money before and after."
        )


def _changes_to(project: Project, progress: Progress) -> list[Change]:
    changes = (
        Change(name, built_as, progress.identities[built_as], Identity.of(entity))
        for name, entity in project.entities.items()
        for built_as in (name, *entity.renamed_from)
        if built_as in progress.identities
    )
    return [change for change in changes if change.described]


@dataclass(frozen=True)
class RuleChanges:
    project: Project
    lake: Store
    plan: Plan

    def unconfirmed(
        self, progress: Progress, given: Confirmation | None
    ) -> dict[str, list[RuleChange]]:
        """Return the rule changes that this build needs a person to confirm, by entity."""
        found = defaultdict(list)
        is_asked = any(self.plan.graph[node].kind == "entity" for node in self.plan.rebuilds)
        for c in filter(self._may_lose, _changes_to(self.project, progress) if is_asked else ()):
            if not confirm(self.lake, given, c.code, f"{c.entity}: {c.described}"):
                found[c.entity].append(
                    RuleChange(c.built_as, c.before.key, c.described, c.remedy, c.code)
                )
        return found

    def _may_lose(self, change: Change) -> bool:
        # While `files_overlap` is unset, only a release puts a shared line into Silver twice.
        lifted = (
            hold for d in self.plan.batch.decisions if d.entity == change.entity for hold in d.holds
        )
        is_released = any(hold.startswith(Cause.OVERLAP_UNDECIDED) for hold in lifted)
        return is_released or not change.before.is_answered_by(change.after)

    def started(self, before: Progress) -> Progress:
        """Return the starting progress, keeping the tables of renamed or removed entities."""
        started = self.plan.started(before)
        waiting = {*undeclared(self.project, self.plan.batch), *self.project.renames}
        names = {table for name in waiting for table in _silver_tables(name)}
        names -= set(started.tables.values())
        kept = {node: table for node, table in before.tables.items() if table in names}
        known = {*self.project.entities, *waiting}
        identities = {name: each for name, each in before.identities.items() if name in known}
        return started.changed(tables=started.tables | kept, identities=identities)

    def held_back(self, started: Progress) -> list[Node]:
        """Return the edited models to skip while an entity has deliveries but no rules.

        An edited model may be reading its successor, which has only a part of the rows.
        """
        kept = set(started.tables.values())
        if all(f"silver.{name}" not in kept for name in undeclared(self.project, self.plan.batch)):
            return []
        held: dict[str, Node] = {}
        for node in self.plan.selected:
            is_edited = not node.is_generated and node.id not in started.fingerprints
            if is_edited or not held.keys().isdisjoint(node.parents):
                held[node.id] = node
        return list(held.values())

    def finished(self, progress: Progress) -> tuple[Progress, list[str]]:
        """Record the built entities' rules, and list the tables that renames made obsolete."""
        nodes = (n for n in self.plan.graph.values() if n.id not in progress.behind)
        built = {node.name for node in nodes if node.kind == "entity"}
        earlier = {old for old, new in self.project.renames.items() if new in built}
        earlier -= set(undeclared(self.project, self.plan.batch))
        earlier &= {*progress.deliveries, *progress.identities}
        own = {node.table for node in self.plan.graph.values()}
        replaced = {table for name in earlier for table in _silver_tables(name)} - own
        identities = {name: Identity.of(self.project.entities[name]) for name in built}
        progress = progress.changed(
            tables={node: t for node, t in progress.tables.items() if t not in replaced},
            deliveries={n: seen for n, seen in progress.deliveries.items() if n not in earlier},
            identities={n: i for n, i in progress.identities.items() if n not in earlier}
            | identities,
        )
        return progress, sorted((*replaced, *(f"bronze.{name}" for name in earlier)))


def _silver_tables(entity: str) -> tuple[str, str]:
    return f"silver.{entity}", f"silver.{entity}_history"
