"""Blob containers and leases, in memory."""

import io
from bisect import bisect_left, insort
from contextlib import contextmanager
from itertools import count

from lakeweir.core.ports import ChangedError, Entry
from tests.e2e.soak.scheduler import MINUTE

_NEVER_CHANGED = ("archive/", "bronze/", "ledger/", "decisions/", "chain/", "set-aside/")
_ERASURES = ("erasures/people/", "erasures/purges/")
"""Only these may rewrite what is kept, and no file that has nothing to erase."""


class Container:
    def __init__(self, name, scheduler, faults):
        self._name, self._scheduler, self._faults = name, scheduler, faults
        self._entries, self._paths, self._etags = {}, [], count()
        self.contents, self.on_write = {}, lambda path: None

    def list(self, folder="", *, deep=True):
        prefix = f"{folder}/" if folder else ""

        def listing():
            paths = self._paths[bisect_left(self._paths, prefix) :]
            paths = (
                paths[: bisect_left(paths, f"{folder}0")] if folder else paths
            )  # "0" follows "/".
            return [self._entries[p] for p in paths if deep or "/" not in p[len(prefix) :]]

        return iter(self._faults.read("Storage", listing))

    def stat(self, path):
        return self._faults.read("Storage", lambda: self._entries.get(path))

    def open(self, entry):
        if self.stat(entry.path) != entry:
            raise ChangedError(f"{entry.path} changed while it was being read.")
        return io.BytesIO(self.contents[entry.path])

    def draft(self, path):
        return _Draft(self, path)

    def delete(self, entry):
        def delete():
            if self._entries.get(entry.path) == entry:
                self._require_changeable(entry.path)
                del self._entries[entry.path], self.contents[entry.path]
                self._paths.remove(entry.path)

        self._faults.write("Storage", f"deletes {self._name}/{entry.path}", delete)

    def put(self, path, content):
        """At once, and without fail."""
        self._require_changeable(path)
        entry = Entry(path, len(content), str(next(self._etags)), self._scheduler.now)
        if path not in self._entries:
            insort(self._paths, path)
        self._entries[path], self.contents[path] = entry, content
        self.on_write(path)
        return entry

    def publish(self, path, content, may_replace):
        def publish():
            return self.put(path, content) if may_replace(self._entries.get(path)) else None

        return self._faults.write("Storage", f"writes {self._name}/{path}", publish)

    def _require_changeable(self, path):
        is_kept = self._name == "lake" and path.startswith(_NEVER_CHANGED)
        if is_kept and path in self._entries:
            is_erasing = any(each.startswith(_ERASURES) for each in self._entries)
            is_of_a_sender = "/payment/" in path or "/refund/" in path
            is_data = path.startswith(("archive/", "ledger/"))
            may_change = is_erasing and not (is_of_a_sender and is_data)
            assert may_change, f"{path} was changed"


class _Draft:
    def __init__(self, container, path):
        self._container, self._path, self._content = container, path, bytearray()

    def write(self, data):
        self._content += data
        return len(data)

    def close(self):
        pass

    def create(self):
        return self._publish(lambda found: found is None) is not None

    def replace(self, only=None):
        self._publish(lambda found: only in (None, found))

    def discard(self):
        self._content.clear()

    def _publish(self, may_replace):
        return self._container.publish(self._path, bytes(self._content), may_replace)


class Leases:
    """One runs out a minute after its holder has died or stalled. A stalled holder is not told."""

    def __init__(self, scheduler, faults):
        self._scheduler, self._faults, self._holders = scheduler, faults, {}
        self._stalled_at = {}
        faults.on_stall = self._note_stall

    @contextmanager
    def hold(self, name):
        process = self._scheduler.current
        is_held = self._faults.read("Storage", lambda: self._acquire(name, process))
        try:
            yield is_held
        finally:
            if self._holders.get(name) is process and process.died_at is None:
                del self._holders[name]

    def _acquire(self, name, process):
        if holder := self._holders.get(name):
            silent_since = holder.died_at or self._stalled_at.get(name)
            if silent_since is None or self._scheduler.seconds < silent_since + MINUTE:
                return False
        self._holders[name] = process
        self._stalled_at.pop(name, None)
        return True

    def _note_stall(self, process):
        for name, holder in self._holders.items():
            if holder is process:
                self._stalled_at.setdefault(name, self._scheduler.seconds)
