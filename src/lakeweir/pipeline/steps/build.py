"""The build step: Silver's entities side by side, each after its parents, and then dbt's models."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from threading import Event

from lakeweir.core.dialect import DUCKDB
from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import Clock, QueryError, Row, Warehouse
from lakeweir.pipeline.planning.plan import Plan
from lakeweir.project.load import Project
from lakeweir.project.meta import GateResult
from lakeweir.transform.dbt import Dbt
from lakeweir.transform.graph import Node
from lakeweir.transform.results import Built, Step, StepStatus
from lakeweir.transform.silver import Builder, EntitySql, Increment

_THREADS = 4
_VIEWS = """select table_name, right(view_definition, 64) as ending
from information_schema.views where table_schema = 'staging'"""


@dataclass(frozen=True)
class _Stoppable:
    warehouse: Warehouse
    stopped: Event = field(default_factory=Event)

    def execute(self, *statements: str) -> None:
        self._refuse_if_stopped()
        self.warehouse.execute(*statements)

    def query(self, sql: str) -> list[Row]:
        self._refuse_if_stopped()
        return self.warehouse.query(sql)

    def stop(self) -> None:
        self.stopped.set()
        self.warehouse.interrupt()

    def _refuse_if_stopped(self) -> None:
        if self.stopped.is_set():
            raise ServiceError("The build was stopped.")


@dataclass(frozen=True)
class Silver:
    """Builds the staging views and Silver tables for one run."""

    project: Project
    warehouse: Warehouse
    tables: Mapping[str, Mapping[str, str]]
    """The warehouse's tables and their column types, after Bronze was loaded."""
    clock: Clock
    staged: dict[str, tuple[str, ...]] = field(default_factory=dict, init=False)
    """For each entity that was merged, the deliveries that its new and its touched rows are in."""
    _viewed: set[str] = field(default_factory=set, init=False)

    def build_view(self, entity: str) -> None:
        """Build an entity's staging view, once. The holds may need it before the build does."""
        if entity not in self._viewed:
            self._builder(entity).build_view(self._existing_views)
            self._viewed.add(entity)

    def build(
        self,
        nodes: Sequence[Node],
        increments: Mapping[str, Increment],
        on_done: Callable[[], None],
    ) -> Built:
        """Build the nodes, which come parents first. `increments` are by their ids."""
        running: dict[str, Future[Built]] = {}
        connection = self._connection
        with ThreadPoolExecutor(_THREADS) as pool:
            try:
                for node in nodes:
                    parents = [running[parent] for parent in node.parents if parent in running]
                    running[node.id] = pool.submit(self._after, parents, node, increments[node.id])
                for done in as_completed(running.values()):
                    done.result()
                    on_done()
            except BaseException:
                connection.stop()
                raise
        return Built.together(each.result() for each in running.values())

    def _after(self, parents: list[Future[Built]], node: Node, increment: Increment) -> Built:
        is_blocked = any(parent.result().failed for parent in parents)
        started, detail = self.clock(), ""
        gates: list[GateResult] = []
        status: StepStatus = "skipped"
        if not is_blocked:
            try:
                gates = self._build(node, increment)
                status = "gate_failed" if any(gate.blocks for gate in gates) else "ok"
            except QueryError as error:
                status, detail = "error", f"{node.file}: {error}"
        seconds = (self.clock() - started).total_seconds()
        step = Step(
            step=node.name, status=status, started_at=started, seconds=seconds, detail=detail
        )
        return Built({node.id: step}, gates)

    def _build(self, node: Node, increment: Increment) -> list[GateResult]:
        if node.kind == "staging":
            self.build_view(node.entity)
            return []
        builder = self._builder(node.entity)
        if node.kind == "history":
            return builder.build_history(increment)
        gates = builder.build_entity(increment := builder.stage(increment))
        if not (increment.is_whole or any(gate.blocks for gate in gates)):
            self.staged[node.entity] = (*increment.deliveries, *increment.staged)
        return gates

    def _builder(self, entity: str) -> Builder:
        compiled = EntitySql(self.project, entity, self.warehouse.dialect)
        return Builder(compiled, self._connection, self.tables)

    @cached_property
    def _existing_views(self) -> dict[str, str] | None:
        """The end of each staging view's SQL, to avoid replacing one and losing its tags."""
        if self.warehouse.dialect is DUCKDB:
            return None
        return {row["table_name"]: row["ending"] or "" for row in self.warehouse.query(_VIEWS)}

    @cached_property
    def _connection(self) -> _Stoppable:
        return _Stoppable(self.warehouse)


def build_nodes(
    plan: Plan,
    silver: Silver,
    increments: Mapping[str, Increment],
    dbt: Dbt,
    held_back: Sequence[Node],
    report: Callable[[int, int], None],
) -> Built:
    """Build Silver and then the dbt models, skipping those below a failed or held-back node."""
    done, total = count(1), len(plan.selected) - len(held_back)

    def on_done() -> None:
        report(next(done), total)

    if total:
        report(0, total)
    built = silver.build([n for n in plan.selected if n.is_generated], increments, on_done)
    stopped = plan.below({*built.failed, *(node.id for node in held_back)})
    own = [node for node in plan.selected if not node.is_generated]
    skipped = {
        node.id: Step(step=node.name, status="skipped", started_at=silver.clock(), seconds=0)
        for node in own
        if node.id in stopped
    }
    parts = [built, Built(skipped, [])]
    if nodes := [node for node in own if node.id not in stopped]:
        parts.append(dbt.build(nodes, silver.warehouse, on_done))
    return Built.together(parts)


def drop_tables(warehouse: Warehouse, tables: Iterable[str]) -> None:
    """Drop tables whose model is gone, which would otherwise go on showing old figures."""
    for table in tables:
        warehouse.drop(table)
        if table.startswith("silver."):
            warehouse.drop(table.replace("silver.", "set_aside.", 1))
