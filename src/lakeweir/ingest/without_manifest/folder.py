"""One folder of such files, as it was listed."""

from contextlib import suppress
from dataclasses import dataclass

from lakeweir.core.ports import ChangedError, Entry, Store
from lakeweir.ingest.checksums import Checksums
from lakeweir.ingest.manifest import awaited_files
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.ingest.verify.delivery import open_sent
from lakeweir.ingest.without_manifest.selection import file_name, is_checksum, is_data
from lakeweir.project.load import Project


@dataclass(frozen=True)
class Folder:
    data: dict[str, Entry]
    """By name, oldest first, and without those that a sender's manifest names after all."""
    checksum_files: dict[str, Entry]
    checksums: Checksums

    @classmethod
    def read(cls, project: Project, landing: Store, path: str) -> "Folder":
        listed = sorted(landing.list(path, deep=False), key=lambda e: (e.modified, e.path))
        named = awaited_files(landing, [entry.path for entry in listed])
        free = {file_name(entry.path): entry for entry in listed if entry.path not in named}
        return cls(
            {name: entry for name, entry in free.items() if is_data(project, entry)},
            {name: entry for name, entry in free.items() if is_checksum(project, entry)},
            Checksums(
                (name for name, entry in free.items() if entry.size),
                lambda name: open_sent(landing, free[name]),
            ),
        )

    def spoken_of_by(self, checksum_file: str) -> list[Entry]:
        with suppress(ChangedError, NotAcceptedError):
            data = self.data.items()
            return [file for name, file in data if checksum_file in self.checksums.stated(name)]
        return []
