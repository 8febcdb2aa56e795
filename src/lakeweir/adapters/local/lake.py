"""A laptop's lake: a folder that looks like a repository, so that `git clean` spares it."""

from contextlib import suppress
from pathlib import Path

from lakeweir.adapters.local.folder import GIT, FolderDraft, FolderStore
from lakeweir.core.records import drafted

_HEAD = b"ref: refs/heads/lakeweir\n"
_NOTE = b"Lakeweir keeps this empty repository so that `git clean` spares the lake.\n"
_MARKER = {
    "HEAD": _HEAD,
    # Git then refuses to clean or add files when it is run inside the lake. It needs both.
    "config": b"[core]\n\trepositoryformatversion = 0\n\tbare = true\n",
    # Git wants only these two folders, but a copy or a zip may drop them if they are empty.
    "objects/.keep": _NOTE,
    "refs/.keep": _NOTE,
}


class LakeFolderStore(FolderStore):
    """A store that marks its folder as a repository before it writes there."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._is_marked = False

    def draft(self, path: str) -> FolderDraft:
        if not self._is_marked:
            self.mark_as_repository()
        return super().draft(path)

    def mark_as_repository(self) -> None:
        """Write what is missing of the marker. A repository of the user's own is left as it is."""
        marker, plain = self._root / GIT, FolderStore(self._root)
        for name, content in () if _is_users_own(marker) else _MARKER.items():
            if not (marker / name).exists():
                with drafted(plain, f"{GIT}/{name}", content) as draft:
                    draft.create()
        self._is_marked = True


def _is_users_own(marker: Path) -> bool:
    if marker.is_symlink() or marker.is_file():
        return True
    with suppress(FileNotFoundError):
        return (marker / "HEAD").read_bytes() != _HEAD
    return False
