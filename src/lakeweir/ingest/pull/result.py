"""What became of a pull."""

from dataclasses import dataclass
from typing import Literal

from lakeweir.core.errors import WeirError
from lakeweir.core.ports import Entry, Store
from lakeweir.core.records import safe_name
from lakeweir.ingest.manifest import is_in_our_folder, is_manifest


@dataclass(frozen=True)
class Pulled:
    source: str
    entity: str
    delivery: str
    status: Literal["delivered", "in landing", "accepted"]

    def describe(self) -> str:
        already = "" if self.status == "delivered" else "already "
        return f"{self.entity} {self.delivery}: {already}{self.status}."


@dataclass(frozen=True)
class PulledFile(Pulled):
    file: str
    supersedes: str | None

    def describe(self) -> str:
        replaces = f" It supersedes {self.supersedes}." if self.supersedes else ""
        return super().describe() + replaces


@dataclass(frozen=True)
class Passed:
    """Nothing was delivered, and nothing is wrong."""

    source: str
    entity: str
    status: Literal["waiting", "unchanged"]
    detail: str
    file: str | None = None

    def describe(self) -> str:
        return f"{self.entity}: {self.detail}."


Outcome = Pulled | Passed | WeirError


def manifests_in_landing(landing: Store, entity: str, delivery: str) -> list[Entry]:
    folder = f"{entity}/{safe_name(delivery)}-"
    return [e for e in landing.list(entity) if e.path.startswith(folder) and is_manifest(e.path)]


def clear_unfinished(landing: Store, entity: str, source: str) -> None:
    """A pull that died before its manifest left a file that would never load."""
    own = (entry for entry in landing.list(entity) if is_in_our_folder(entry.path))
    start = f"{entity}/{source[:40]}-"  # As much as `safe_name` keeps.
    files = {entry: entry.path.split("/")[1] for entry in own if entry.path.startswith(start)}
    finished = {folder for entry, folder in files.items() if is_manifest(entry.path)}
    for entry in (entry for entry, folder in files.items() if folder not in finished):
        landing.delete(entry)
