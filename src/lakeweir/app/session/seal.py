"""Noticing that another program has written to the database, so that no kept total is trusted."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from lakeweir.core.records import digest
from lakeweir.project.layout import Layout
from lakeweir.reconcile.memory import MEMORY


@contextmanager
def sealing(layout: Layout) -> Iterator[bool]:
    """Gives whether the database is as Lakeweir left it, and notes how the block leaves it.

    A broken seal is renewed only once the ladder has read the tables again.
    """
    is_intact, memory = False, _mark(layout.lake / MEMORY)
    with suppress(OSError):
        is_intact = layout.seal.read_bytes() == _mark(layout.database)
    yield is_intact
    with suppress(OSError):
        if is_intact or memory != _mark(layout.lake / MEMORY):
            layout.seal.write_bytes(_mark(layout.database))


def _mark(file: Path) -> bytes:
    """With its write-ahead log. Another DuckDB may hash otherwise, and so breaks the seal too."""
    found = (each.stat() for each in (file, file.with_name(f"{file.name}.wal")) if each.exists())
    return digest(version("duckdb"), [(s.st_size, s.st_mtime_ns) for s in found]).encode()
