"""The paths of the files and folders in a project."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lakeweir.core.errors import UsageError

LOCAL = "local"
"""The name of the environment that runs in the project's own folder."""


def _at(path: str) -> cached_property[Path]:
    return cached_property(lambda layout: layout.root / path)


@dataclass(frozen=True)
class Layout:
    root: Path

    settings = _at("weir.yml")
    rules = _at("rules")
    catalog = _at("catalog")
    powerbi = _at("powerbi.yml")
    powerbi_projects = _at("powerbi")
    dbt = _at("dbt")
    generators = _at("generators")
    infra = _at("infra")
    landing = _at("landing")
    export = _at("export")
    editor_settings = _at(".vscode/settings.json")
    release = _at(".weir-release.json")
    """The original text of the files that Lakeweir wrote, which `weir upgrade` merges from."""

    lake = _at(".weir/lake")
    database = _at(".weir/warehouse.duckdb")
    database_index = _at(".weir/warehouse.index.json")
    """A copy of the database's index of the lake's records, for commands without an engine."""
    seal = _at(".weir/warehouse.seal")
    bookmark = _at(".weir/bookmark")
    parse_cache = _at(".weir/parsed")
    answer_key = _at(".weir/answer-key")
    after_close = _at(".weir/after-close")
    """Generated deliveries that are to reach landing only once their month is closed."""
    upgrade_backups = _at(".weir/before-upgrade")
    schemas = _at(".weir/schemas")
    """JSON Schemas for editors. Git ignores them, since they follow the installed version."""
    dbt_work = _at(".weir/dbt")
    """dbt's profile, compiled SQL and logs."""
    terraform_work = _at(".weir/terraform")
    """Terraform's providers, plans and logs."""

    @classmethod
    def find(cls, start: Path) -> "Layout":
        folder = start.resolve()
        for candidate in (folder, *folder.parents) if folder.is_dir() else ():
            if cls(candidate).settings.is_file():
                return cls(candidate)
        raise UsageError(
            f"No weir.yml in {folder} or above it. "
            "Pass --project DIR, or start a project with `weir init DIR`."
        )
