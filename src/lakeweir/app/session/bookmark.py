"""Where a laptop's run left things, so that the next can find nothing new without an engine.

Only a run that leaves nothing to do sets it. It holds until a file that such a run reads is
touched, and is no record: without it, a run opens the warehouse and asks.
"""

from contextlib import suppress
from pathlib import Path

from lakeweir.adapters.local.folder import FolderStore, LenientFolderStore
from lakeweir.core.records import digest
from lakeweir.project.layout import Layout

_LAKEWEIR = Path(__file__).parents[2]


class Bookmark:
    def __init__(self, layout: Layout) -> None:
        """Made before the rules are read, so that an edit during the run is news to the next."""
        self._layout = layout
        folders = (_LAKEWEIR, layout.rules, layout.catalog)
        self._declared = [_version(layout.settings), *map(_versions, folders)]

    def holds(self) -> bool:
        with suppress(OSError):
            return self._layout.bookmark.read_bytes() == self._mark(self.state())
        return False

    def state(self) -> list[tuple[str, str]]:
        return _versions(self._layout.lake / "state")

    def set(self, state: list[tuple[str, str]]) -> None:
        """`state` is taken while it is the run's turn. Closing the warehouse then writes to it."""
        with suppress(OSError):
            self._layout.bookmark.write_bytes(self._mark(state))

    def _mark(self, state: list[tuple[str, str]]) -> bytes:
        database = self._layout.database
        warehouse = _version(database), _version(database.with_name(f"{database.name}.wal"))
        return digest(self._declared, state, warehouse).encode()


def _versions(folder: Path) -> list[tuple[str, str]]:
    entries = LenientFolderStore(folder).list()
    return sorted((each.path, each.etag) for each in entries if "__pycache__/" not in each.path)


def _version(file: Path) -> str | None:
    file = file.resolve()
    entry = FolderStore(file.parent).stat(file.name)
    return entry.etag if entry else None
