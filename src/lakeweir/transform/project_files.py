"""Choose the files that go to the cloud or into a close, by folder and suffix, so no data does."""

import posixpath
import tempfile
from pathlib import Path

import yaml

from lakeweir.core.errors import UsageError
from lakeweir.core.records import digest
from lakeweir.project.files import YAML, Files, in_folder, named, under, write
from lakeweir.project.layout import Layout
from lakeweir.project.load import Project
from lakeweir.project.scaffold import ensure_dbt_project
from lakeweir.transform.dbt import refresh_generated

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
    """Return weir.yml and the rules files, which are all that intake needs."""
    layout = project.layout
    return named(layout.root, (layout.settings.name, *(each.file for each in project.sources)))


def project_files(project: Project) -> Files:
    """Return the rules, dbt project and catalog for the job, with generated models refreshed."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Layout(Path(scratch))
        write(_dbt_files(project.layout.dbt), copy.dbt)
        ensure_dbt_project(copy, project.settings.name)
        refresh_generated(project, copy.dbt)
        dbt = under("dbt", _dbt_files(copy.dbt))
    return rules_files(project) | dbt | in_folder(project.layout.root, "catalog", YAML)


def project_version(project: Project) -> str:
    """Return a digest of the job's project files, to tell whether this version is deployed."""
    return digest(project_files(project))


def _dbt_files(dbt: Path) -> Files:
    """Return a dbt project's source files, without any profiles, logs or data extracts."""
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
