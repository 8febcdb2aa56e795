"""Keep the warehouse's copy of the catalog up to date. Nothing here can fail a run."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import pyarrow as pa

from lakeweir.core.errors import WeirError
from lakeweir.core.ports import Store, Warehouse
from lakeweir.core.records import digest, replace_record
from lakeweir.pipeline.state.history import CurrentState, read_current_state
from lakeweir.pipeline.state.rows import FLAG, NUMBER, TEXT, table_of
from lakeweir.pipeline.steps.table_status import TableStatus, model_of, table_statuses
from lakeweir.project.catalog import read_catalog
from lakeweir.project.files import YAML
from lakeweir.project.load import Project
from lakeweir.reconcile.queries import Queries
from lakeweir.transform.catalog import (
    Applied,
    Inheritance,
    Lineage,
    Tables,
    apply_catalog,
    assemble,
    drift,
    gaps,
    own,
    read_state,
    update_state,
)
from lakeweir.transform.dbt import LINEAGE, Dbt, lineage_version, stored_lineage, trace_models
from lakeweir.transform.graph import Graph
from lakeweir.transform.nodes import graph_of, own_nodes

_VIEW, _LISTING = "ops.catalog", "batch.catalog"


@dataclass(frozen=True)
class Cataloguer:
    project: Project
    lake: Store
    warehouse: Warehouse
    dbt: Dbt

    def trace(self, graph: Graph | None = None) -> None:
        """Trace the lineage again if a model or a rule has changed. That may start dbt."""
        with self._noting("list_error"):
            stored = stored_lineage(self.lake)
            if stored is None or stored.version != lineage_version(self.project):
                if graph is None:
                    own = own_nodes(self.dbt, self.lake)
                    graph = graph_of(self.project, self.warehouse.dialect, own)
                replace_record(self.lake, LINEAGE, trace_models(self.project, self.dbt, graph))

    def traced(self) -> Inheritance:
        """Return the catalog, with the lineage of the models as they are now."""
        self.trace()
        return self._known()

    def is_listed(self, tables: Collection[str]) -> bool:
        with suppress(OSError):
            is_current = read_state(self.lake).listed == self._version()
            return is_current and _VIEW in tables and _LISTING in tables
        return False

    def relist(self, current_state: CurrentState, tables: Tables) -> None:
        """Refresh `ops.catalog`, with one statement unless the view is missing."""
        with self._noting("list_error", listed=None):
            known, columns = self._known(), dict.fromkeys(own().tables[_VIEW].columns)
            listing = _listing(self.project, known, current_state, {**tables, _VIEW: columns})
            self.warehouse.replace_table(_LISTING, listing)
            if list(tables.get(_VIEW, ())) != list(columns):
                view = Queries(self.warehouse, __package__).render("catalog", listing=_LISTING)
                self.warehouse.replace_view(_VIEW, view)
            # Against models that have been edited since, an entry may only seem to be wrong.
            is_traced = known.lineage.version == lineage_version(self.project)
            problems = list(known.catalog.problems)
            if is_traced and known.catalog.is_whole:
                problems += [*drift(known), *gaps(known, self.project)]
            update_state(
                self.lake,
                **({"list_error": None} if is_traced else {}),
                listed=self._version() if is_traced else None,
                problems=len(problems),
                first_problem=str(min(problems)) if problems else None,
            )

    def apply(self, known: Inheritance | None = None) -> Applied:
        """Write the catalog's comments and tags to the tables. Unlike the rest, this raises."""
        applied = apply_catalog(known or self._known(), self.lake, self.warehouse)
        update_state(self.lake, applied=self._version(), apply_error=None)
        return applied

    def try_to_apply(self) -> Applied | None:
        with self._noting("apply_error"):
            return self.apply()
        return None

    def apply_after_change(self, *, unasked: bool) -> None:
        """Apply the catalog again if it or the tables have changed: a new table has no tags.

        Unless `unasked`, only where somebody has applied the catalog before.
        """
        with self._noting("apply_error"):
            before = read_state(self.lake).applied
            is_wanted = before or (unasked and self.project.layout.catalog.is_dir())
            if is_wanted and before != self._version():
                self.apply()

    def _known(self) -> Inheritance:
        """Read the catalog with the lineage of the last build, which the tables reflect."""
        project, lineage = self.project, stored_lineage(self.lake) or Lineage(version="")
        return Inheritance(
            project.entities, lineage, read_catalog(project.layout, project.entities)
        )

    def _version(self) -> str:
        folder = self.project.layout.catalog
        files = (f for f in sorted(folder.rglob("*")) if f.suffix.lower() in YAML and f.is_file())
        catalog = digest([(f.relative_to(folder).as_posix(), f.read_bytes()) for f in files])
        return digest(catalog, read_current_state(self.lake).run_id)

    @contextmanager
    def _noting(self, field: str, **also: object) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Whatever it is, the figures do not depend on it.
            text = str(error) if isinstance(error, WeirError | OSError) else repr(error)
            with suppress(WeirError, OSError):
                update_state(self.lake, **{field: text.partition("\n")[0]}, **also)


def _listing(
    project: Project, known: Inheritance, current_state: CurrentState, tables: Tables
) -> pa.Table:
    statuses = table_statuses(project, known.shapes, current_state)
    rows = []
    for table in assemble(known, tables).tables:
        shape = known.shapes.get(table.name.lower())
        status = statuses.get(table.name.lower(), TableStatus())
        rows.append(
            (
                *(table.name, table.meaning, table.owner, table.domain),
                *(", ".join(table.grain) or None, table.source, table.refresh, table.personal),
                *(status.failing_rows, status.failure_rate, status.status, status.is_held_back),
                model_of(shape) if shape else "reconcile",
                shape.name if shape and shape.kind == "bronze" else None,
            )
        )
    texts = ("table_name", "meaning", "owner", "domain", "grain", "source", "refresh", "personal")
    return table_of(
        rows,
        **dict.fromkeys(texts, TEXT),
        failing_rows=NUMBER,
        failure_rate=pa.float64(),
        reconciliation_status=TEXT,
        is_held_back=FLAG,
        built_by_step=TEXT,
        delivered_as=TEXT,
    )
