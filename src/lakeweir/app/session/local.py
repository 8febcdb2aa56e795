"""A project's session on a laptop, which lasts for one command or API call."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lakeweir.core.errors import UsageError, in_environment
from lakeweir.project.layout import LOCAL, Layout

if TYPE_CHECKING:
    from lakeweir.app.bootstrap.local import Laptop
    from lakeweir.app.session.azure_runner import AzureRunner
    from lakeweir.app.session.bookmark import Bookmark
    from lakeweir.app.session.local_runner import LocalRunner
    from lakeweir.app.session.queries import Reader
    from lakeweir.core.ports import Entry, Leases, Store
    from lakeweir.ingest.pull import Puller
    from lakeweir.pipeline.health import Health
    from lakeweir.pipeline.outcome import Outcome
    from lakeweir.pipeline.run import Pipeline
    from lakeweir.pipeline.state import LedgerIndex
    from lakeweir.pipeline.verdict import OpenProblem
    from lakeweir.project.load import Project
    from lakeweir.project.settings.environments import Settings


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
    """A session on a local project. It prints nothing; the CLI overrides `note` and `progress`."""

    project: Path = Path()
    env: str = LOCAL
    yes: bool = False
    """True if the user has agreed in advance to actions that spend money or destroy data."""
    notes: list[str] = field(default_factory=list, init=False)

    def note(self, text: str) -> None:
        self.notes.append(text)

    def note_step(self, doing: str) -> None:
        self.note(f"{doing}…")

    def progress(self) -> AbstractContextManager[Callable[[str, int, int], None]]:
        return nullcontext(lambda doing, done, total: None)

    @property
    def is_local(self) -> bool:
        return self.env == LOCAL

    @property
    def is_in_project(self) -> bool:
        with suppress(UsageError):
            return bool(self.layout)
        return False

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

        _ = self.bookmark  # It notes the rules' versions, which must come before reading them.
        return load_project(self.layout)

    @cached_property
    def bookmark(self) -> Bookmark:
        from lakeweir.app.session.bookmark import Bookmark

        return Bookmark(self.layout)

    @cached_property
    def laptop(self) -> Laptop:
        from lakeweir.app.bootstrap.local import Laptop

        return Laptop(self.layout)

    @cached_property
    def landing(self) -> Store:
        return self.laptop.landing()

    @cached_property
    def lake(self) -> Store:
        return self.laptop.lake()

    @property
    def leases(self) -> Leases | None:
        return None

    @property
    def lake_place(self) -> str:
        return self.layout.lake.relative_to(self.layout.root).as_posix()

    @property
    def export_folder(self) -> Path:
        """The folder for exports: `export/` on a laptop, and `export/<env>/` for Azure."""
        return self.layout.export if self.is_local else self.layout.export / self.env

    def health(self) -> Health:
        from lakeweir.app.local_alerts import failing_channels
        from lakeweir.ingest.ledger import LEDGER
        from lakeweir.pipeline.health import health_of, unlisted_problems
        from lakeweir.pipeline.state import find_shortfall, inputs_version

        accepted = list(self.lake.list(LEDGER))
        landing = self.laptop.landing()
        listed = list(landing.list())
        to_be_taken = self._without_manifest(landing, listed)
        health = health_of(landing, listed, self.lake, accepted.__len__, now(), to_be_taken)
        hosting = (*unlisted_problems(landing.unlisted), *self._failed_pulls())
        hosting += (*failing_channels(self.layout),)
        state = health.current_state
        is_outdated = state.run_id is not None and (
            state.inputs != inputs_version(self.layout, self.lake, accepted)
            or not self.layout.database.exists()
        )
        if shortfall := find_shortfall(self.lake, self.warehouse_index()):
            state = state.changed(shortfall=shortfall)
        is_behind = health.is_behind or is_outdated
        health = replace(health, ledger=accepted)
        return replace(health, hosting=hosting, current_state=state, is_behind=is_behind)

    def _failed_pulls(self) -> list[OpenProblem]:
        from lakeweir.ingest.pull import pull_failures

        if failures := pull_failures(self.lake):
            with suppress(UsageError):  # The rules may be half edited.
                pulled = {source.name for source in self.loaded.sources if source.pulls}
                failures = {source: why for source, why in failures.items() if source in pulled}
        return [failed_pull(source, why) for source, why in failures.items()]

    def _without_manifest(self, landing: Store, listed: list[Entry]) -> list[str]:
        """List the files to load without a manifest, reading the rules only if there may be any."""
        from lakeweir.ingest.manifest import is_in_our_folder, strays

        if all(is_in_our_folder(entry.path) for entry in strays(listed, named=())):
            return []
        from lakeweir.ingest.without_manifest import to_be_taken

        with suppress(UsageError):  # The rules may be half edited.
            return to_be_taken(self.loaded, landing, listed)
        return []

    def puller(self) -> Puller:
        return self.laptop.puller(self.loaded, now)

    def warehouse_index(self) -> LedgerIndex | None:
        """Return which ledger records the database holds, from a copy, without opening DuckDB."""
        from lakeweir.pipeline.state import read_copy

        return read_copy(self.layout.database_index) if self.layout.database.exists() else None

    def reader(self) -> AbstractContextManager[Reader]:
        """Open the warehouse for reading. This works while the rules are being edited."""
        return self.laptop.warehouse(self.settings, read_only=True)

    @property
    def runner(self) -> LocalRunner | AzureRunner:
        from lakeweir.app.session.local_runner import LocalRunner

        return LocalRunner(self)

    def pipeline(self) -> AbstractContextManager[Pipeline]:
        from lakeweir.app.session.local_runner import LocalRunner

        return LocalRunner(self).pipeline()

    def idle(self) -> tuple[Outcome, Health] | None:
        """Return a run's result without running, if the bookmark shows that nothing is new."""
        from lakeweir.core import chain
        from lakeweir.ingest.checksums import is_checksum_file
        from lakeweir.ingest.ledger import finish_clearing
        from lakeweir.ingest.manifest import strays
        from lakeweir.ingest.sweep_result import Swept
        from lakeweir.pipeline.outcome import Outcome

        if not (self.bookmark.holds() and chain.is_finished(self.lake)):
            return None
        health = self.health()
        is_open = health.open_deliveries or health.current_state.shortfall
        if health.is_behind or is_open or not health.current_state.holds_at(now()):
            return None
        self.laptop.lake().mark_as_repository()
        finish_clearing(self.landing, self.lake)
        unnamed = tuple(entry.path for entry in strays(self.landing.list(), named=()))
        if any(is_checksum_file(path.rpartition("/")[2]) for path in unnamed):
            return None  # It may be the checksum of a file that was loaded without it.
        return Outcome(None, Swept((), unnamed)), health

    def advice(self, text: str) -> str:
        """Add `--env` to the commands that a text suggests."""
        return in_environment(text, self.env)

    def moment(self, text: str | date | None, zone: str) -> datetime | None:
        """Parse an `--as-of` time, and convert it to UTC."""
        from lakeweir.project.parsing import in_utc, read_time

        try:
            return None if text is None else in_utc(read_time(text), zone)
        except ValueError as error:
            raise UsageError(f"--as-of: {error}") from error
