"""Validates a project's models and catalog without reading any data, for `weir check`."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from lakeweir.core.dialect import DUCKDB
from lakeweir.core.errors import ConfigError, Problem
from lakeweir.core.ports import Store
from lakeweir.project.catalog import Catalog, read_catalog
from lakeweir.project.layout import Layout
from lakeweir.project.load import Project
from lakeweir.project.meta import Model
from lakeweir.project.powerbi import declaration_problems
from lakeweir.project.scaffold import ensure_dbt_project
from lakeweir.transform.catalog.faults import drift, gaps
from lakeweir.transform.catalog.inheritance import Inheritance
from lakeweir.transform.catalog.shapes import Lineage
from lakeweir.transform.dbt.generate import refresh_generated
from lakeweir.transform.dbt.lineage import lineage_version, stored_lineage, trace_models
from lakeweir.transform.dbt.meta import declared_models
from lakeweir.transform.dbt.runner import Dbt
from lakeweir.transform.nodes import graph_of


@dataclass(frozen=True)
class Checked:
    models: tuple[Model, ...]
    lineage: Lineage

    @property
    def columns(self) -> dict[str, list[str]]:
        """Each model's column names, for the models whose SQL reveals all their columns."""
        return {s.name: list(s.columns) for s in self.lineage.models if not s.is_open}

    @property
    def untraced(self) -> dict[str, str]:
        return {shape.name: shape.untraced for shape in self.lineage.models if shape.untraced}


def check_project(project: Project, target: Mapping[str, object]) -> Checked:
    """Validate the models and the catalog, and raise `ConfigError` listing every problem."""
    catalog = read_catalog(project.layout, project.entities)
    try:
        checked = check_models(project, target)
    except ConfigError as error:
        shape = declaration_problems(project.layout)
        raise ConfigError([*error.problems, *catalog.problems, *shape]) from None
    known = Inheritance(project.entities, checked.lineage, catalog)
    # What a file that does not load would have said is no gap.
    problems = [
        *catalog.problems,
        *drift(known),
        *(_idle_retentions(project, catalog) if catalog.is_whole else ()),
        *(gaps(known, project) if catalog.is_whole else ()),
        *declaration_problems(project.layout, checked.models, checked.columns),
    ]
    if problems:
        raise ConfigError(problems)
    return checked


def _idle_retentions(project: Project, catalog: Catalog) -> Iterator[Problem]:
    for name, entity in project.entities.items():
        if entity.retention and not catalog.personal_columns(name):
            why = f"{name}.retention would erase nothing: the catalog marks no column as personal"
            yield project.problem(project.source_of(name), ("entities", name, "retention"), why)


def check_models(project: Project, target: Mapping[str, object]) -> Checked:
    """Validate and trace the models in a copy of the dbt project, so that nothing changes."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Layout(Path(scratch))
        if project.layout.dbt.is_dir():
            copy_sources(project.layout.dbt, copy.dbt)
        ensure_dbt_project(copy, project.settings.name)
        refresh_generated(project, copy.dbt)
        dbt = Dbt(copy.dbt, copy.dbt_work, target)
        graph = graph_of(project, DUCKDB, dbt.parse() if dbt.has_own_files() else ())
        return Checked(declared_models(graph, project, copy.dbt), trace_models(project, dbt, graph))


def copy_sources(dbt: Path, copy: Path) -> None:
    """Copy a dbt project, without dbt's output or the dangling links that editors use as locks."""

    def left_out(folder: str, names: list[str]) -> list[str]:
        written = ("target", "logs") if Path(folder) == dbt else ()
        return [name for name in names if name in written or not Path(folder, name).exists()]

    shutil.copytree(dbt, copy, ignore=left_out)


_NO_DATA = {"type": "duckdb", "path": ":memory:", "schema": "gold"}


def inherit(project: Project, lake: Store) -> Inheritance:
    """Return the catalog with its lineage. dbt starts only if a model or a rule has changed.

    It writes nothing. A catalog file that does not load leaves its columns unclassified.
    """
    lineage = stored_lineage(lake)
    if lineage is None or lineage.version != lineage_version(project):
        lineage = check_models(project, _NO_DATA).lineage
    return Inheritance(project.entities, lineage, read_catalog(project.layout, project.entities))
