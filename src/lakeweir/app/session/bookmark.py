"""A fingerprint of the last local run, by which the next sees that nothing is new without DuckDB.

Only a run that leaves nothing to do sets it, and it holds until one of that run's inputs changes.
It is only a cache: without it, a run opens the warehouse and checks.
"""

from contextlib import suppress
from pathlib import Path

from lakeweir.app.bootstrap.local import open_folder
from lakeweir.core.records import digest
from lakeweir.project.layout import Layout

_LAKEWEIR = Path(__file__).parents[2]


class Bookmark:
    def __init__(self, layout: Layout) -> None:
        """Note the rules' versions. Call it before reading them, so that no edit is missed."""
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
        """Save the bookmark. Call it after closing the warehouse, with a `state` read before."""
        with suppress(OSError):
            self._layout.bookmark.write_bytes(self._mark(state))

    def _mark(self, state: list[tuple[str, str]]) -> bytes:
        database = self._layout.database
        warehouse = _version(database), _version(database.with_name(f"{database.name}.wal"))
        return digest(self._declared, state, warehouse).encode()


def _versions(folder: Path) -> list[tuple[str, str]]:
    entries = open_folder(folder).list()
    return sorted((each.path, each.etag) for each in entries if "__pycache__/" not in each.path)


def _version(file: Path) -> str | None:
    file = file.resolve()
    entry = open_folder(file.parent).stat(file.name)
    return entry.etag if entry else None
