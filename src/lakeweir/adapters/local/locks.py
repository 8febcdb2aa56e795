"""Locks on one machine, which the system frees when their holder dies."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from lakeweir.core.records import safe_name


class FileLeases:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def hold(self, name: str) -> Iterator[bool]:
        with ExitStack() as held:
            try:
                held.enter_context(FileLock(self._folder / safe_name(name), blocking=False))
            except Timeout:
                yield False
            else:
                yield True
