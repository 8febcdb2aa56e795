"""Where things are in a project's folder."""

from dataclasses import dataclass
from pathlib import Path

from lakeweir.core.errors import UsageError

LOCAL = "local"
"""The environment that is this folder itself."""


@dataclass(frozen=True)
class Layout:
    root: Path

    @classmethod
    def find(cls, start: Path) -> "Layout":
        """The project that a folder is in."""
        folder = start.resolve()
        for candidate in (folder, *folder.parents) if folder.is_dir() else ():
            if cls(candidate).settings.is_file():
                return cls(candidate)
        raise UsageError(
            f"No weir.yml in {folder} or above it. "
            "Pass --project DIR, or start a project with `weir init DIR`."
        )

    @property
    def settings(self) -> Path:
        return self.root / "weir.yml"

    @property
    def rules(self) -> Path:
        return self.root / "rules"

    @property
    def catalog(self) -> Path:
        return self.root / "catalog"

    @property
    def powerbi(self) -> Path:
        return self.root / "powerbi.yml"

    @property
    def powerbi_projects(self) -> Path:
        return self.root / "powerbi"

    @property
    def dbt(self) -> Path:
        return self.root / "dbt"

    @property
    def generators(self) -> Path:
        return self.root / "generators"

    @property
    def infra(self) -> Path:
        return self.root / "infra"

    @property
    def release(self) -> Path:
        """What a release last gave the project, which `weir upgrade` merges from."""
        return self.root / ".weir-release.json"

    @property
    def upgrade_backups(self) -> Path:
        return self.root / ".weir" / "before-upgrade"

    @property
    def terraform_work(self) -> Path:
        """Providers, plans and logs."""
        return self.root / ".weir" / "terraform"

    @property
    def schemas(self) -> Path:
        """For editors. Git ignores them, since they follow the installed version."""
        return self.root / ".weir" / "schemas"

    @property
    def editor_settings(self) -> Path:
        return self.root / ".vscode" / "settings.json"

    @property
    def answer_key(self) -> Path:
        return self.root / ".weir" / "answer-key"

    @property
    def landing(self) -> Path:
        return self.root / "landing"

    @property
    def export(self) -> Path:
        return self.root / "export"

    @property
    def lake(self) -> Path:
        return self.root / ".weir" / "lake"

    @property
    def database(self) -> Path:
        return self.root / ".weir" / "warehouse.duckdb"

    @property
    def database_index(self) -> Path:
        """A copy of the database's index of the lake's records, for commands without an engine."""
        return self.root / ".weir" / "warehouse.roll.json"

    @property
    def parse_cache(self) -> Path:
        return self.root / ".weir" / "parsed"

    @property
    def bookmark(self) -> Path:
        return self.root / ".weir" / "bookmark"

    @property
    def seal(self) -> Path:
        return self.root / ".weir" / "warehouse.seal"

    @property
    def dbt_work(self) -> Path:
        """dbt's profile, compiled SQL and logs."""
        return self.root / ".weir" / "dbt"
