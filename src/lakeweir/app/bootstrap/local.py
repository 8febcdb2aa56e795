"""A laptop's adapters: folders, file locks, environment variables and DuckDB.

What is slow to import is imported on first use, so that `weir status` loads no engine.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lakeweir.adapters.local.folder import FolderStore, LenientFolderStore
from lakeweir.adapters.local.lake import LakeFolderStore
from lakeweir.adapters.local.variables import Variables
from lakeweir.core.ports import Clock, Leases
from lakeweir.project.layout import LOCAL, Layout

if TYPE_CHECKING:
    from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse
    from lakeweir.ingest.pull import Puller
    from lakeweir.outputs.alerts import Route
    from lakeweir.project.load import Project
    from lakeweir.project.settings.environments import Settings


def open_folder(folder: Path) -> LenientFolderStore:
    """Open a folder whose listings skip what cannot be read."""
    return LenientFolderStore(folder)


def open_backup_folder(folder: Path) -> tuple[FolderStore, Leases]:
    from lakeweir.adapters.local.locks import FileLeases

    return FolderStore(folder), FileLeases(folder / "leases")


@dataclass(frozen=True)
class Laptop:
    layout: Layout

    def landing(self) -> LenientFolderStore:
        return open_folder(self.layout.landing)

    def lake(self) -> LakeFolderStore:
        return LakeFolderStore(self.layout.lake)

    @property
    def leases_folder(self) -> Path:
        return self.layout.lake.with_name("leases")

    def leases(self) -> Leases:
        from lakeweir.adapters.local.locks import FileLeases

        return FileLeases(self.leases_folder)

    def routes(self, settings: Settings) -> list[Route]:
        from lakeweir.outputs.alerts import Channels

        declared = settings.environments.get(LOCAL)
        return Channels(settings.name, LOCAL, declared, Variables).routes if declared else []

    def puller(self, project: Project, clock: Clock) -> Puller:
        from lakeweir.ingest.parse_cache import ParseCache
        from lakeweir.ingest.pull import Puller

        stores = self.landing(), self.lake(), self.leases()
        return Puller(project, *stores, Variables(), clock, cache=ParseCache.of(project))

    def warehouse(self, settings: Settings, *, read_only: bool = False) -> DuckDBWarehouse:
        from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse

        return DuckDBWarehouse(self.layout, settings.duckdb, read_only=read_only)

    def dbt_target(self) -> Mapping[str, object]:
        from lakeweir.adapters.duckdb.warehouse import dbt_target

        return dbt_target(self.layout)
