"""Stores in which something happens at a chosen moment."""

import io
from itertools import count

from lakeweir.adapters.local.folder import FolderStore


class Crash(BaseException):
    """The process dies: nothing may catch this and carry on."""


class Fuse:
    """Blows at the nth write to any store that shares it. No later write happens either."""

    def __init__(self, writes):
        self._left = count(writes, -1)

    def __call__(self):
        if next(self._left) <= 0:
            raise Crash


class Watched:
    """Calls `before_write` ahead of every change that others could see."""

    def __init__(self, store, before_write):
        self._store, self._before_write = store, before_write
        self.list, self.stat, self.open = store.list, store.stat, store.open
        self.delete = self._watch(store.delete)

    def draft(self, path):
        draft = self._store.draft(path)
        draft.create, draft.replace = self._watch(draft.create), self._watch(draft.replace)
        return draft

    def _watch(self, write):
        def watched(*arguments):
            self._before_write()
            return write(*arguments)

        return watched


class Busy(FolderStore):
    """A landing in which the sender acts once `after` bytes of a CSV have been read."""

    def __init__(self, root, after, act):
        super().__init__(root)
        self._after, self._act = after, act

    def open(self, entry):
        if not entry.path.endswith(".csv"):
            return super().open(entry)
        if self._after is None:
            self._act()
        with super().open(entry) as file:
            head = file.raw.read(self._after)
            self._act()
            return io.BytesIO(head + file.raw.read())


def once(act):
    pending = [act]
    return lambda: pending and pending.pop()()
