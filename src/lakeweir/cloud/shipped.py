"""Which of a project's files go to the cloud. Picked by place and kind, so data stays home."""

import posixpath
import tempfile
from pathlib import Path

import yaml

from lakeweir.core.errors import UsageError
from lakeweir.core.records import digest
from lakeweir.project.files import YAML, Files, in_folder, named, under, write
from lakeweir.project.layout import Layout
from lakeweir.project.load import Project
from lakeweir.project.scaffold.create import ensure_dbt_project
from lakeweir.transform.dbt.generate import refresh_generated

_DBT_CODE = (*YAML, ".sql", ".py", ".md", ".jinja", ".jinja2", ".j2")
_DBT_FILES = ("dbt_project.yml", "packages.yml", "dependencies.yml", "selectors.yml", ".dbtignore")
# Each setting of dbt_project.yml that names folders, with its default and what dbt reads there.
_DBT_FOLDERS = {
    "model-paths": ("models", _DBT_CODE),
    "macro-paths": ("macros", _DBT_CODE),
    "snapshot-paths": ("snapshots", _DBT_CODE),
    "docs-paths": ("models", (".md",)),
    "seed-paths": ("seeds", (*_DBT_CODE, ".csv")),
    "test-paths": ("tests", (*_DBT_CODE, ".csv")),
    "packages-install-path": ("dbt_packages", (*_DBT_CODE, ".csv")),
}


def rules_files(project: Project) -> Files:
    """All that intake needs of a project."""
    layout = project.layout
    return named(layout.root, (layout.settings.name, *(each.file for each in project.sources)))


def project_files(project: Project) -> Files:
    """With models generated afresh, in a copy, so that packaging changes nothing."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Layout(Path(scratch))
        write(_dbt_files(project.layout.dbt), copy.dbt)
        ensure_dbt_project(copy, project.settings.name)
        refresh_generated(project, copy.dbt)
        dbt = under("dbt", _dbt_files(copy.dbt))
    return rules_files(project) | dbt | in_folder(project.layout.root, "catalog", YAML)


def project_version(project: Project) -> str:
    """The same for a project and for what was shipped of it."""
    return digest(project_files(project))


def _dbt_files(dbt: Path) -> Files:
    """What dbt would read, and not the profiles, logs and extracts that gather beside it."""
    files = named(dbt, [name for name in _DBT_FILES if (dbt / name).is_file()])
    settings = yaml.safe_load(files.get("dbt_project.yml", b"")) or {}
    for setting, (default, suffixes) in _DBT_FOLDERS.items():
        given = settings.get(setting) or default
        for folder in map(posixpath.normpath, [given] if isinstance(given, str) else given):
            if folder.partition("/")[0] in ("", ".", "..") or "{{" in folder:
                raise UsageError(
                    f"dbt/dbt_project.yml: {setting} names {folder}. Only a plain folder inside "
                    "dbt/ can be packaged: move the files to one."
                )
            files |= in_folder(dbt, folder, suffixes)
    return files
