"""A project for the length of one command or call, with the laptop's adapters."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lakeweir.core.errors import NothingBuiltError, UsageError, in_environment
from lakeweir.project.layout import Layout

if TYPE_CHECKING:
    from lakeweir.adapters.databricks.warehouse.tables import DatabricksWarehouse
    from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse
    from lakeweir.app.session.bookmark import Bookmark
    from lakeweir.core.ports import Entry, Leases, Store
    from lakeweir.ingest.pull.puller import Puller
    from lakeweir.pipeline.export_files import Exported
    from lakeweir.pipeline.health import Health
    from lakeweir.pipeline.outcome import Outcome
    from lakeweir.pipeline.run import Pipeline
    from lakeweir.pipeline.state.confirmations import Confirmation
    from lakeweir.pipeline.state.ledger_index import LedgerIndex
    from lakeweir.pipeline.verdict import OpenProblem
    from lakeweir.project.load import Project
    from lakeweir.project.settings.environments import Settings
    from lakeweir.transform.catalog.state import Applied


def now() -> datetime:
    return datetime.now(UTC)


def failed_pull(source: str | None, why: str) -> OpenProblem:
    from lakeweir.pipeline.verdict import OpenProblem

    command = f"weir pull {source or ''}".strip()
    return OpenProblem(
        kind="hosting",
        subject=f"{source or 'the sources'} could not be pulled",
        cause="PULL_FAILED",
        detail=why,
        next_step=f"It clears once `{command}` succeeds.",
    )


@dataclass
class LocalSession:
    """It tells and asks nobody. The command line overrides `note` and `progress`."""

    project: Path = Path()
    env: str = "local"
    notes: list[str] = field(default_factory=list, init=False)

    def note(self, text: str) -> None:
        self.notes.append(text)

    def progress(self) -> AbstractContextManager[Callable[[str, int, int], None]]:
        return nullcontext(lambda doing, done, total: None)

    @cached_property
    def layout(self) -> Layout:
        return Layout.find(self.project)

    @cached_property
    def settings(self) -> Settings:
        from lakeweir.project.load import load_settings

        return load_settings(self.layout)

    @cached_property
    def loaded(self) -> Project:
        from lakeweir.project.load import load_project

        _ = self._bookmark  # It notes the rules' versions, which must come before reading them.
        return load_project(self.layout)

    @cached_property
    def _bookmark(self) -> Bookmark:
        from lakeweir.app.session.bookmark import Bookmark

        return Bookmark(self.layout)

    @cached_property
    def landing(self) -> Store:
        from lakeweir.adapters.local.folder import LenientFolderStore

        return LenientFolderStore(self.layout.landing)

    @cached_property
    def lake(self) -> Store:
        from lakeweir.adapters.local.folder import FolderStore

        return FolderStore(self.layout.lake)

    @property
    def leases(self) -> Leases | None:
        return None

    @property
    def lake_place(self) -> str:
        return self.layout.lake.relative_to(self.layout.root).as_posix()

    @property
    def export_folder(self) -> Path:
        """One for each environment, since the ladder checks the laptop's against its tables."""
        return self.layout.export if self.env == "local" else self.layout.export / self.env

    def health(self) -> Health:
        from lakeweir.adapters.local.folder import LenientFolderStore
        from lakeweir.app.local_alerts import failing_channels
        from lakeweir.ingest.ledger.records import LEDGER
        from lakeweir.pipeline.health import health_of
        from lakeweir.pipeline.landing_problems import unlisted_problems
        from lakeweir.pipeline.state.history import inputs_version
        from lakeweir.pipeline.state.ledger_index import find_shortfall

        accepted = list(self.lake.list(LEDGER))
        landing = LenientFolderStore(self.layout.landing)
        listed = list(landing.list())
        to_be_taken = self._without_manifest(landing, listed)
        health = health_of(landing, listed, self.lake, accepted.__len__, now(), to_be_taken)
        hosting = (*unlisted_problems(landing.unlisted), *self._failed_pulls())
        hosting += (*failing_channels(self.layout),)
        health = replace(health, hosting=hosting)
        is_outdated = health.current_state.run_id is not None and (
            health.current_state.inputs != inputs_version(self.layout, self.lake, accepted)
            or not self.layout.database.exists()
        )
        if shortfall := find_shortfall(self.lake, self.warehouse_index()):
            health = replace(
                health, current_state=health.current_state.changed(shortfall=shortfall)
            )
        return replace(health, is_behind=health.is_behind or is_outdated)

    def _failed_pulls(self) -> list[OpenProblem]:
        from lakeweir.ingest.pull.status import pull_failures

        if failures := pull_failures(self.lake):
            with suppress(UsageError):  # The rules may be half edited.
                pulled = {source.name for source in self.loaded.sources if source.pulls}
                failures = {source: why for source, why in failures.items() if source in pulled}
        return [failed_pull(source, why) for source, why in failures.items()]

    def _without_manifest(self, landing: Store, listed: list[Entry]) -> list[str]:
        """The rules are read only if a file may need them, and may be half edited."""
        from lakeweir.ingest.manifest import is_in_our_folder, strays

        if all(is_in_our_folder(entry.path) for entry in strays(listed, named=())):
            return []
        from lakeweir.ingest.without_manifest.selection import to_be_taken

        with suppress(UsageError):
            return to_be_taken(self.loaded, landing, listed)
        return []

    def puller(self) -> Puller:
        from lakeweir.adapters.local.locks import FileLeases
        from lakeweir.adapters.local.variables import Variables
        from lakeweir.ingest.parse_cache import ParseCache
        from lakeweir.ingest.pull.puller import Puller

        leases = FileLeases(self.layout.lake.with_name("leases"))
        places, cache = (self.landing, self.lake, leases), ParseCache.of(self.loaded)
        return Puller(self.loaded, *places, Variables(), now, cache=cache)

    def warehouse_index(self) -> LedgerIndex | None:
        """As the last command that opened the database left it."""
        from lakeweir.pipeline.state.ledger_index import read_copy

        return read_copy(self.layout.database_index) if self.layout.database.exists() else None

    def reader(self) -> DuckDBWarehouse | DatabricksWarehouse:
        """Works while the rules are being edited, since it needs none of them."""
        from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse

        return DuckDBWarehouse(self.layout, self.settings.duckdb, read_only=True)

    @contextmanager
    def pipeline(self) -> Iterator[Pipeline]:
        with self._open_pipeline() as pipeline:
            yield pipeline
            pipeline.cataloguer.apply_after_change(unasked=False)

    @contextmanager
    def _open_pipeline(self, confirmation: Confirmation | None = None) -> Iterator[Pipeline]:
        from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse, dbt_target
        from lakeweir.app.session.seal import sealing
        from lakeweir.pipeline.feed import Everything
        from lakeweir.pipeline.run import Pipeline
        from lakeweir.pipeline.state.lost_records import copying_index
        from lakeweir.transform.dbt.runner import Dbt

        project, layout = self.loaded, self.layout
        dbt = Dbt(layout.dbt, layout.dbt_work, dbt_target(layout))
        with (
            sealing(layout) as is_as_left,
            DuckDBWarehouse(layout, project.settings.duckdb) as warehouse,
            copying_index(self.lake, warehouse, layout.database_index),
            self.progress() as report,
        ):
            feed = Everything(project, self.landing, self.lake, now, dbt.warm_up)
            yield Pipeline(
                project,
                self.landing,
                self.lake,
                warehouse,
                dbt,
                now,
                feed,
                report,
                confirmation=confirmation,
                is_as_left=is_as_left,
            )

    def idle(self) -> tuple[Outcome, Health] | None:
        """What a run would say, where the bookmark shows that it would find nothing to do."""
        from lakeweir.ingest.checksums import is_checksum_file
        from lakeweir.ingest.ledger.clearing import finish_clearing
        from lakeweir.ingest.manifest import strays
        from lakeweir.ingest.sweep_result import Swept
        from lakeweir.pipeline.outcome import Outcome

        if not self._bookmark.holds():
            return None
        health = self.health()
        is_open = health.open_deliveries or health.current_state.shortfall
        if health.is_behind or is_open or not health.current_state.holds_at(now()):
            return None
        finish_clearing(self.landing, self.lake)
        unnamed = tuple(entry.path for entry in strays(self.landing.list(), named=()))
        if any(is_checksum_file(path.rpartition("/")[2]) for path in unnamed):
            return None  # It may speak of a file that has been taken without it.
        return Outcome(None, Swept((), unnamed)), health

    def run(
        self,
        *,
        full_refresh: bool,
        as_of: datetime | None,
        yes: bool,
        confirmation: Confirmation | None = None,
    ) -> Outcome:
        """A laptop's run costs nothing, and so never asks."""
        from lakeweir.adapters.local.folder import FolderStore
        from lakeweir.transform.catalog.state import read_state

        with self._open_pipeline(confirmation) as pipeline:
            for folder in (self.layout.lake, self.layout.landing):
                FolderStore(folder).forget_old_drafts()
            outcome = pipeline.run(full_refresh=full_refresh, as_of=as_of)
            pipeline.cataloguer.apply_after_change(unasked=False)
            is_idle = pipeline.is_idle() and not read_state(self.lake).apply_error
            state = self._bookmark.state()
        if is_idle:
            self._bookmark.set(state)
        return outcome

    def reconcile(self, *, yes: bool) -> None:
        with self.pipeline() as pipeline:
            pipeline.reconcile()

    def export(self, folder: Path, *, silver: bool, yes: bool) -> Exported:
        from lakeweir.pipeline.export import export

        with self.pipeline() as pipeline:
            return export(pipeline, folder, silver=silver)

    def apply_catalog(self, *, yes: bool, dry_run: bool) -> Applied:
        from lakeweir.transform.catalog.applying import apply_catalog
        from lakeweir.transform.check import inherit

        project = self.loaded
        if not self.layout.database.exists():
            raise NothingBuiltError
        known = inherit(project, self.lake)
        if dry_run:
            with self.reader() as warehouse:
                return apply_catalog(known, self.lake, warehouse, dry_run=True)
        with self.pipeline() as pipeline:
            return pipeline.cataloguer.apply(known)

    def advice(self, text: str) -> str:
        return in_environment(text, self.env)

    def moment(self, text: str | date | None, zone: str) -> datetime | None:
        """An `--as-of` time in UTC."""
        from lakeweir.project.parsing.schema import in_utc, read_time

        try:
            return None if text is None else in_utc(read_time(text), zone)
        except ValueError as error:
            raise UsageError(f"--as-of: {error}") from error
