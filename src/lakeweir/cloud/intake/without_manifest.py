"""Turning files that land without a manifest into deliveries, each under a lease."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from posixpath import basename

from lakeweir.cloud.intake.events import ANY_VERSION
from lakeweir.core.ports import Entry, Leases
from lakeweir.ingest.ledger import Attempt, Ledger
from lakeweir.ingest.without_manifest import Mover

_SETTLE_SECONDS = 300
"""How long a file must be unchanged to count as complete, if no event says that it is."""
_CHECKSUM_IS_NEWS = timedelta(days=1)


@dataclass(frozen=True)
class FilesWithoutManifest:
    mover: Mover
    leases: Leases

    def missed(self, listed: Sequence[Entry]) -> list[str]:
        """Return the waiting files that the sweep should handle, with checksum files last."""
        now, (files, checksum_files) = self.mover.clock(), self.mover.waiting(listed)
        tried = {each.attempt.manifest_path for each in Ledger(self.mover.lake).open_deliveries()}
        due = [file for file in files if file.path in tried or self._has_settled(file)]
        news = (entry for entry in checksum_files if now - entry.modified < _CHECKSUM_IS_NEWS)
        return [entry.path for entry in (*sorted(due, key=lambda file: file.modified), *news)]

    def on_file(self, path: str, closed: str | None) -> Iterator[str | Attempt]:
        """Move a file, or those a checksum file covers. Yield new manifests' paths and attempts."""
        folder, name = self.mover.folder_around(path), basename(path)
        if not folder:
            return
        if name in folder.data:
            yield from self._move(path, closed)
        elif name in folder.checksum_files:
            for file in folder.covered_by(name):
                yield from self._move(file.path, None)
            with self.leases.hold(path) as is_held:
                folder = self.mover.folder_around(path)
                if is_held and folder and (late := folder.checksum_files.get(name)):
                    yield from filter(None, [self.mover.check_late(folder, late)])

    def _move(self, path: str, closed: str | None) -> list[str | Attempt]:
        """Move a file into a delivery. If another handler has the lease, leave it to the sweep."""
        with self.leases.hold(path) as is_held:
            folder = self.mover.folder_around(path) if is_held else None
            if not (folder and (file := folder.data.get(basename(path)))):
                return []
            is_whole = closed in (ANY_VERSION, file.etag) or self._has_settled(file)
            return list(filter(None, [self.mover.move(folder, file, is_whole=is_whole)]))

    def _has_settled(self, file: Entry) -> bool:
        return not self.mover.seconds_to_settle(file, self.mover.clock(), _SETTLE_SECONDS)
