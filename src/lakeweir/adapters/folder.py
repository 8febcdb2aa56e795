"""A store in a folder."""

import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from lakeweir.ports import ChangedError, Entry, OutsideStoreError

_DRAFTS = ".drafts"


class FolderStore:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()

    def list(self, folder: str = "") -> Iterator[Entry]:
        for parent, folders, names in os.walk(self._root / folder):
            folders[:] = [name for name in folders if name != _DRAFTS]
            prefix = Path(parent).relative_to(self._root)
            for name in names:
                with suppress(OSError):  # Gone already, or a link to nothing.
                    yield _entry((prefix / name).as_posix(), Path(parent, name).stat())

    def stat(self, path: str) -> Entry | None:
        try:
            status = self._inside(path).stat()
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
                return None
            raise
        return _entry(path, status) if stat.S_ISREG(status.st_mode) else None

    def open(self, entry: Entry) -> BinaryIO:
        if self.stat(entry.path) != entry:
            raise ChangedError(f"{entry.path} changed while it was being read. Try again.")
        return self._inside(entry.path).open("rb")

    def draft(self, path: str) -> "FolderDraft":
        return FolderDraft(self._root / _DRAFTS / secrets.token_hex(12), self._inside(path))

    def delete(self, entry: Entry) -> None:
        path = Path(entry.path)
        file = self._inside(str(path.parent)) / path.name  # Of a link, only the link goes.
        with suppress(FileNotFoundError):
            if _etag(file.stat()) == entry.etag:
                file.unlink()
        # Senders may rely on a top-level folder; the ones below it go once they are empty.
        with suppress(OSError):
            for folder in path.parents[:-2]:
                (self._root / folder).rmdir()

    def _inside(self, path: str) -> Path:
        file = Path(os.path.realpath(self._root / path))
        if not file.is_relative_to(self._root):
            raise OutsideStoreError(f"{path} leads outside {self._root.name}/")
        return file


class FolderDraft:
    """Written beside the store's files, flushed to disk, and then linked into place."""

    def __init__(self, scratch: Path, target: Path) -> None:
        scratch.parent.mkdir(parents=True, exist_ok=True)
        self._scratch = scratch
        self._target = target
        self._file = scratch.open("xb")

    def write(self, data: bytes, /) -> int:
        return self._file.write(data)

    def close(self) -> None:
        if not self._file.closed:
            self._file.flush()
            os.fsync(self._file.fileno())
            self._file.close()

    def create(self) -> bool:
        self._prepare()
        try:
            self._target.hardlink_to(self._scratch)
        except FileExistsError:
            return False
        finally:
            self._scratch.unlink()
        return True

    def replace(self) -> None:
        self._prepare()
        self._scratch.replace(self._target)

    def discard(self) -> None:
        with suppress(OSError):  # A full disk fails the flush too; the first error is the news.
            self._file.close()
        self._scratch.unlink(missing_ok=True)

    def _prepare(self) -> None:
        self.close()
        self._target.parent.mkdir(parents=True, exist_ok=True)


def _entry(path: str, status: os.stat_result) -> Entry:
    return Entry(path, status.st_size, _etag(status), datetime.fromtimestamp(status.st_mtime, UTC))


def _etag(status: os.stat_result) -> str:
    return f"{status.st_ino:x}-{status.st_size:x}-{status.st_mtime_ns:x}-{status.st_ctime_ns:x}"
