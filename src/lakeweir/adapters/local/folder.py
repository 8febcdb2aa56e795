"""A `Store` in a local folder.

A write or a delete is on disk when it returns, with its folder. So a power cut keeps them in the
order in which they were made, and leaves what a killed process would have left.
"""

import errno
import os
import re
import secrets
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from lakeweir.adapters.local.durable import DurableFolders, sync_folder
from lakeweir.core.ports import ChangedError, Entry, OutsideStoreError
from lakeweir.project.settings.senders import sender_folder, split_sender

GIT = ".git"
_DRAFTS = ".drafts"
_DRAFT_LIVES_SECONDS = 3600
_DRAFT_NAME = re.compile("[0-9a-f]{24}")
_LAST_SECOND = 253_402_300_799  # Of the year 9999. A sender sets the times of its files.
# In place of a file that was just seen, a pipe would wait for ever and a link could lead anywhere.
_AS_SEEN = getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOFOLLOW", 0)  # Windows has neither.
_GONE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)
_NO_SUCH_FILE = (*_GONE, errno.ENAMETOOLONG)
# Each byte that is not UTF-8 is stood in for by a private-use character.
_STAND_INS = {0xDC00 + byte: 0x10FE00 + byte for byte in range(128, 256)}
_RAW_BYTES = {stand_in: raw for raw, stand_in in _STAND_INS.items()}


class FolderStore:
    """A `Store` of the files below a folder. It uses string paths, since `pathlib` is slower."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._prefix = os.path.join(self._root, "")
        self._folders = DurableFolders()

    def list(self, folder: str = "", *, deep: bool = True) -> Iterator[Entry]:
        prefixes = [f"{folder}/" if folder else ""]
        for prefix in prefixes:
            for found in self._contents(prefix):
                path = prefix + _as_text(found.name)
                try:
                    if found.is_dir(follow_symlinks=False):
                        prefixes += [f"{path}/"] if deep and path not in (_DRAFTS, GIT) else []
                        continue
                    # What a listing on Windows knows of a file lacks its inode.
                    status = os.stat(found.path)
                except OSError as error:
                    self._not_listed(path, error)
                    continue
                if stat.S_ISREG(status.st_mode):
                    yield _entry(path, status)

    def stat(self, path: str) -> Entry | None:
        return _entry_at(path, self._inside(path))

    def open(self, entry: Entry) -> BinaryIO:
        place = self._inside(entry.path)
        if _entry_at(entry.path, place) == entry:
            with _unless_gone():
                file = open(place, "rb", opener=_open_as_seen)  # noqa: SIM115
                if _etag(os.fstat(file.fileno())) == entry.etag:
                    return file
                file.close()
        raise ChangedError(f"{entry.path} changed while it was being read. Try again.")

    def draft(self, path: str) -> "FolderDraft":
        scratch = os.path.join(self._prefix, _DRAFTS, secrets.token_hex(12))
        if os.path.islink(self._prefix + _DRAFTS):
            raise OutsideStoreError(f"{self._root.name}/{_DRAFTS} is a link. Delete it.")
        return FolderDraft(scratch, self._inside(path), self._folders)

    def delete(self, entry: Entry) -> None:
        folder, _, name = entry.path.rpartition("/")
        file = os.path.join(self._inside(folder), _on_disk(name))  # Of a link, only the link goes.
        with _unless_gone():
            if _etag(os.stat(file)) == entry.etag:
                os.unlink(file)
        # A sender may rely on its top-level folders; the ones below go once they are empty.
        with suppress(OSError):
            while "/" in split_sender(folder)[1]:
                os.rmdir(self._prefix + _on_disk(folder))
                folder = folder.rpartition("/")[0]
        sync_folder(os.path.dirname(file))

    def forget_old_drafts(self, seconds: float = _DRAFT_LIVES_SECONDS) -> None:
        if os.path.islink(folder := self._prefix + _DRAFTS):
            return
        with suppress(OSError):
            for name in filter(_DRAFT_NAME.fullmatch, os.listdir(folder)):
                with suppress(OSError):
                    draft = os.path.join(folder, name)
                    if os.stat(draft).st_mtime < time.time() - seconds:
                        os.unlink(draft)

    def _contents(self, prefix: str) -> Sequence[os.DirEntry[str]]:
        try:
            with os.scandir(self._prefix + _on_disk(prefix)) as found:
                return list(found)
        except OSError as error:
            self._not_listed(prefix, error)
            return []

    def _not_listed(self, path: str, error: OSError) -> None:
        """Raise a listing's error unless the path is gone, so no ledger wrongly looks empty."""
        if error.errno not in _NO_SUCH_FILE:
            raise error

    def _inside(self, path: str) -> str:
        try:
            file = os.path.realpath(os.path.join(self._prefix, _on_disk(path)))
        except RecursionError:
            raise OutsideStoreError(f"{path} leads through too many links") from None
        if not (file + os.sep).startswith(self._prefix):
            raise OutsideStoreError(f"{path} leads outside {self._root.name}/")
        sender = split_sender(path)[0]
        if sender and not (file + os.sep).startswith(self._inside_of(sender)):
            raise OutsideStoreError(f"{path} leads outside {sender_folder(sender)}")
        return file

    def _inside_of(self, sender: str) -> str:
        return os.path.join(os.path.realpath(self._prefix + sender_folder(sender)), "")


class LenientFolderStore(FolderStore):
    """A store for landing, which skips what it cannot list so that no sender holds up another."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.unlisted: dict[str, str] = {}
        """The paths that listings could not read, and why."""

    def _not_listed(self, path: str, error: OSError) -> None:
        if error.errno not in _GONE:
            self.unlisted[path] = str(error.strerror)


class FolderDraft:
    """A file being written under `.drafts/`, then flushed to disk and linked into place."""

    def __init__(self, scratch: str, target: str, folders: DurableFolders) -> None:
        if not os.path.isdir(drafts := os.path.dirname(scratch)):
            os.makedirs(drafts, exist_ok=True)  # Nothing relies on a draft, so this is not flushed.
        self._folders = folders
        self._scratch = scratch
        self._target = target
        self._file = open(scratch, "xb")  # noqa: SIM115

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
            os.link(self._scratch, self._target)
            is_created = True
        except FileExistsError:
            is_created = False
        finally:
            os.unlink(self._scratch)
        sync_folder(os.path.dirname(self._target))  # A writer that came first may not have yet.
        return is_created

    def replace(self, only: Entry | None = None) -> None:
        """Move the draft into place. Given `only`, the target must still be that version."""
        self._prepare()
        if only is None or _entry_at(only.path, self._target) == only:
            os.replace(self._scratch, self._target)
            sync_folder(os.path.dirname(self._target))

    def discard(self) -> None:
        with suppress(OSError):  # A full disk fails the flush too; report the first error.
            self._file.close()
        with suppress(FileNotFoundError):
            os.unlink(self._scratch)

    def _prepare(self) -> None:
        self.close()
        self._folders.make(os.path.dirname(self._target))


@contextmanager
def _unless_gone() -> Iterator[None]:
    """Ignore a file that is gone, or whose place a folder or a socket has taken."""
    try:
        yield
    except OSError as error:
        if error.errno not in (*_NO_SUCH_FILE, errno.EISDIR, errno.ENXIO):
            raise


def _open_as_seen(file: str, flags: int) -> int:
    return os.open(file, flags | _AS_SEEN)


def _entry_at(path: str, file: str) -> Entry | None:
    try:
        status = os.stat(file)
    except OSError as error:
        if error.errno in _NO_SUCH_FILE:
            return None
        raise
    return _entry(path, status) if stat.S_ISREG(status.st_mode) else None


def _as_text(path: str) -> str:
    """Make a file name that is not UTF-8 storable, by replacing its surrogate characters."""
    return path if path.isascii() else path.translate(_STAND_INS)


def _on_disk(path: str) -> str:
    return path if path.isascii() else path.translate(_RAW_BYTES)


def _entry(path: str, status: os.stat_result) -> Entry:
    modified = datetime.fromtimestamp(min(max(status.st_mtime, 0), _LAST_SECOND), UTC)
    return Entry(path, status.st_size, _etag(status), modified)


def _etag(status: os.stat_result) -> str:
    return f"{status.st_ino:x}-{status.st_size:x}-{status.st_mtime_ns:x}-{status.st_ctime_ns:x}"
