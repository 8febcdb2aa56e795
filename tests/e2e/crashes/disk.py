"""Records what a command does to a project's files, and builds the disks a power cut could leave.

As POSIX allows, a change to a folder may be lost until that folder is flushed, and a file's bytes
may be lost until that file is. The recorder looks at the files after each call that it intercepts,
so it also sees writes that go around the store.
"""

import os
import stat
import threading
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from posixpath import dirname
from unittest.mock import patch

_CALLS = ("fsync", "link", "replace", "rename", "unlink", "mkdir", "rmdir")
_UNWATCHED = (".drafts", "warehouse.duckdb", "dbt", "parsed")
"""Scratch space, and the engine's own files."""
FOLDER = "folder"


@dataclass(frozen=True)
class File:
    inode: int
    modified: int
    content: bytes = field(repr=False)

    @property
    def version(self):
        return self.inode, self.modified, len(self.content)


@dataclass(frozen=True)
class Change:
    path: str
    to: File | str | None


@dataclass(frozen=True)
class Flush:
    what: tuple[int, int, int] | str
    """A file's version, or a folder's path."""


def look_at(root, folder=""):
    found = {}
    with suppress(FileNotFoundError), os.scandir(root / folder) as entries:
        for entry in entries:
            path = f"{folder}/{entry.name}".lstrip("/")
            if entry.name.startswith(_UNWATCHED):
                continue
            if entry.is_dir():
                found |= {path: FOLDER} | look_at(root, path)
            else:
                found[path] = _file(root / path)
    return found


def _file(path):
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        return File(status.st_ino, status.st_mtime_ns, file.read())


class Recording:
    def __init__(self, root):
        self._root, self._lock = root.resolve(), threading.Lock()
        self._start = self._seen = look_at(root)
        self.events = []

    @contextmanager
    def listening(self):
        with ExitStack() as patches:
            for name in _CALLS:
                patches.enter_context(patch.object(os, name, self._heard(name, getattr(os, name))))
            yield
        self._note_changes()

    def disk(self, cut, survives):
        """The files after `cut` events. `survives` says whether to keep what was not flushed."""
        events, disk = self.events[:cut], dict(self._start)
        flushed = {each.what: at for at, each in enumerate(events) if isinstance(each, Flush)}
        for at, event in enumerate(events):
            if isinstance(event, Flush):
                continue
            if flushed.get(dirname(event.path), -1) > at or survives(event):
                disk[event.path] = to = event.to
                if isinstance(to, File) and to.version not in flushed and not survives(event):
                    disk[event.path] = replace(to, content=b"")
        reachable = {"": FOLDER}
        for path in sorted(disk):
            if disk[path] and reachable.get(dirname(path)) == FOLDER:
                reachable[path] = disk[path]
        return tuple(reachable.items())

    def _heard(self, name, call):
        def heard(*arguments, **options):
            with self._lock:
                result = call(*arguments, **options)
                self._note_changes()
                if name == "fsync":
                    self._note_flush(arguments[0])
            return result

        return heard

    def _note_changes(self):
        before, now = self._seen, look_at(self._root)
        changed = (path for path in sorted(before | now) if before.get(path) != now.get(path))
        self.events += [Change(path, now.get(path)) for path in changed]
        self._seen = now

    def _note_flush(self, descriptor):
        status = os.fstat(descriptor)
        if not stat.S_ISDIR(status.st_mode):
            self.events.append(Flush((status.st_ino, status.st_mtime_ns, status.st_size)))
        for folder in ("", *(path for path, found in self._seen.items() if found == FOLDER)):
            if os.path.samestat(status, (self._root / folder).stat()):
                self.events.append(Flush(folder))


def write_out(disk, root):
    for path, found in disk:
        if found == FOLDER:
            (root / path).mkdir()
        else:
            (root / path).write_bytes(found.content)
            os.utime(root / path, ns=(found.modified, found.modified))
