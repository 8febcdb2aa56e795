"""Runs the pipeline in this process, on DuckDB."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from lakeweir.app.session import local
from lakeweir.core.errors import NothingBuiltError
from lakeweir.core.records import digest
from lakeweir.pipeline.closing import Closed, Closing, close_period
from lakeweir.pipeline.export import export
from lakeweir.pipeline.export_files import Exported
from lakeweir.pipeline.outcome import Outcome
from lakeweir.pipeline.run import Pipeline
from lakeweir.pipeline.state import Confirmation, copying_index
from lakeweir.pipeline.steps import Everything
from lakeweir.project.layout import Layout
from lakeweir.reconcile.memory import MEMORY
from lakeweir.transform.catalog import Applied, apply_catalog, read_state
from lakeweir.transform.check import inherit
from lakeweir.transform.dbt import Dbt


@dataclass(frozen=True)
class LocalRunner:
    session: local.LocalSession

    @contextmanager
    def pipeline(self) -> Iterator[Pipeline]:
        with self._open_pipeline() as pipeline:
            yield pipeline
            pipeline.cataloguer.apply_after_change(unasked=False)

    def run(
        self, *, full_refresh: bool, as_of: datetime | None, confirmation: Confirmation | None
    ) -> Outcome:
        session = self.session
        with self._open_pipeline(confirmation) as pipeline:
            session.laptop.lake().mark_as_repository()
            for store in (session.laptop.lake(), session.laptop.landing()):
                store.forget_old_drafts()
            outcome = pipeline.run(full_refresh=full_refresh, as_of=as_of)
            pipeline.cataloguer.apply_after_change(unasked=False)
            is_idle = pipeline.is_idle() and not read_state(session.lake).apply_error
            state = session.bookmark.state()
        if is_idle:
            session.bookmark.set(state)
        return outcome

    def require_may_run(self) -> None:
        """A run on a laptop costs nothing, and so needs no consent."""

    def reconcile(self) -> None:
        with self.pipeline() as pipeline:
            pipeline.reconcile()

    def close(self, closing: Closing) -> Closed:
        if not self.session.layout.database.exists():
            raise NothingBuiltError
        with self.pipeline() as pipeline:
            return close_period(pipeline, closing)

    def export(self, folder: Path, *, silver: bool) -> Exported:
        with self.pipeline() as pipeline:
            return export(pipeline, folder, silver=silver)

    def apply_catalog(self, *, dry_run: bool) -> Applied:
        session, project = self.session, self.session.loaded
        if not session.layout.database.exists():
            raise NothingBuiltError
        known = inherit(project, session.lake)
        if dry_run:
            with session.reader() as warehouse:
                return apply_catalog(known, session.lake, warehouse, dry_run=True)
        with self.pipeline() as pipeline:
            return pipeline.cataloguer.apply(known)

    @contextmanager
    def _open_pipeline(self, confirmation: Confirmation | None = None) -> Iterator[Pipeline]:
        session, project, layout = self.session, self.session.loaded, self.session.layout
        dbt = Dbt(layout.dbt, layout.dbt_work, session.laptop.dbt_target())
        with (
            _sealing(layout) as is_as_left,
            session.laptop.warehouse(project.settings) as warehouse,
            copying_index(session.lake, warehouse, layout.database_index),
            session.progress() as report,
        ):
            feed = Everything(project, session.landing, session.lake, local.now, dbt.warm_up)
            given = project, session.landing, session.lake, warehouse, dbt, local.now, feed, report
            yield Pipeline(
                *given,
                confirmation=confirmation,
                is_as_left=is_as_left,
                forget_copies=self._forget_copies,
            )

    def _forget_copies(self) -> None:
        from lakeweir.app.session import copies

        layout = self.session.layout
        found = copies.copies_in(layout, self.session.lake, layout.export, None)
        leftovers = (layout.dbt_work / "logs", *layout.database.parent.glob("dry-run-*"))
        copies.delete([*found, *leftovers])
        self.session.laptop.lake().forget_old_drafts(seconds=0)


@contextmanager
def _sealing(layout: Layout) -> Iterator[bool]:
    """Yield whether only Lakeweir has written the database, and fingerprint it after the block.

    After another program's write, no cached total is trusted until the ladder has read the tables.
    """
    is_intact, memory = False, _fingerprint(layout.lake / MEMORY)
    with suppress(OSError):
        is_intact = layout.seal.read_bytes() == _fingerprint(layout.database)
    yield is_intact
    with suppress(OSError):
        if is_intact or memory != _fingerprint(layout.lake / MEMORY):
            layout.seal.write_bytes(_fingerprint(layout.database))


def _fingerprint(file: Path) -> bytes:
    """Digest the size and time of a file and its write-ahead log, with DuckDB's version."""
    found = (each.stat() for each in (file, file.with_name(f"{file.name}.wal")) if each.exists())
    return digest(version("duckdb"), [(s.st_size, s.st_mtime_ns) for s in found]).encode()
