"""`weir check`: everything that can be known to be wrong without data."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from lakeweir.pipeline.dbt import Dbt
from lakeweir.pipeline.graph import declared_models
from lakeweir.project.layout import Layout
from lakeweir.project.load import Project
from lakeweir.project.meta import Model
from lakeweir.project.scaffold import ensure_dbt_project
from lakeweir.silver.generate import refresh_generated


def check_models(project: Project, target: Mapping[str, object]) -> tuple[Model, ...]:
    """Parses a copy of the dbt project, so that checking changes nothing."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Layout(Path(scratch))
        if project.layout.dbt.is_dir():
            shutil.copytree(project.layout.dbt, copy.dbt, ignore=shutil.ignore_patterns("target"))
        ensure_dbt_project(copy, project.settings.name)
        refresh_generated(project, copy.dbt)
        return declared_models(Dbt(copy.dbt, copy.dbt_work, target).parse(), project, copy.dbt)
