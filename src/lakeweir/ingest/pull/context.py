"""What every kind of pull works with: the project, landing, the lake, secrets and a clock."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from lakeweir.core.ports import Clock, Entry, Leases, Store
from lakeweir.core.records import safe_name
from lakeweir.ingest.manifest import is_in_our_folder, is_manifest
from lakeweir.ingest.parse_cache import ParseCache
from lakeweir.ingest.pull.secrets import Vault
from lakeweir.project.load import Project


@dataclass(frozen=True)
class PullContext:
    project: Project
    landing: Store
    lake: Store
    leases: Leases
    vault: Vault
    clock: Clock
    pause: Callable[[float], None] = time.sleep
    cache: ParseCache | None = None
    """Set on a laptop, so that the run need not parse a pulled file again."""

    def names_of(self, entity: str) -> tuple[str, ...]:
        """Return an entity's current name, and then its earlier ones."""
        return entity, *self.project.entities[entity].renamed_from

    def manifests_in_landing(self, entity: str, delivery: str) -> list[Entry]:
        folder, listed = f"{entity}/{safe_name(delivery)}-", self.landing.list(entity)
        return [e for e in listed if e.path.startswith(folder) and is_manifest(e.path)]

    def clear_unfinished(self, entity: str, source: str) -> None:
        """Delete the files of a pull that died before its manifest, since they would never load."""
        own = (entry for entry in self.landing.list(entity) if is_in_our_folder(entry.path))
        start = f"{entity}/{source[:40]}-"  # As much as `safe_name` keeps.
        files = {entry: entry.path.split("/")[1] for entry in own if entry.path.startswith(start)}
        finished = {folder for entry, folder in files.items() if is_manifest(entry.path)}
        for entry in (entry for entry, folder in files.items() if folder not in finished):
            self.landing.delete(entry)
