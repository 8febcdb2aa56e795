"""A session at a terminal, which shows progress and may ask."""

from __future__ import annotations

import getpass
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import TYPE_CHECKING

import typer

from lakeweir.app.session.local import LocalSession, now
from lakeweir.cli.output import note, progress_bar
from lakeweir.cli.process import hide_pandas
from lakeweir.core.errors import UsageError
from lakeweir.core.escaping import escape
from lakeweir.project.layout import LOCAL

if TYPE_CHECKING:
    from lakeweir.pipeline.preview.figures import Preview


@dataclass
class Session(LocalSession):
    as_json: bool = False
    debug: bool = False
    owns_process: bool = False

    def note(self, text: str) -> None:
        note(text)

    def progress(self) -> AbstractContextManager[Callable[[str, int, int], None]]:
        return progress_bar()

    def spare_pandas(self) -> None:
        """Before a run. Only a model in Python needs it."""
        if self.owns_process and self.env == LOCAL and not any(self.layout.dbt.rglob("*.py")):
            hide_pandas()

    @property
    def is_in_project(self) -> bool:
        with suppress(UsageError):
            return bool(self.layout)
        return False

    def note_if_behind(self) -> None:
        if self.health().is_behind:
            note(self.advice("This is as of the last run. Something is waiting for `weir run`."))

    def preview(self, *, full_refresh: bool, as_of: datetime | None) -> Preview | None:
        """What a run would make of Silver, found by running a copy of the project."""
        from lakeweir.cli.commands.dry_run import preview

        return preview(self, full_refresh=full_refresh, as_of=as_of)

    def describe_export(self) -> str:
        return "write the export"

    def describe_start(self, doing: str) -> str:
        return doing

    def day(self, text: str | None) -> date | None:
        try:
            return None if text is None else date.fromisoformat(text)
        except ValueError as error:
            raise UsageError(
                f"--day: expected a date such as 2026-06-09, found {text!r}"
            ) from error

    def signature(self, reason: str, by: str | None) -> tuple[str, str, datetime]:
        """Why, who and when, for a decision."""
        if not reason.strip():
            raise UsageError("--reason is empty. Say why, for whoever reads the books later.")
        try:
            return reason.strip(), by or getpass.getuser(), now()
        except (KeyError, OSError) as error:
            raise UsageError("This account has no name. Say who decides, with --by.") from error

    def confirm(self, question: str, *, yes: bool) -> None:
        """A decision destroys nothing but cannot be undone, so a person at a terminal is asked."""
        if not yes and sys.stdin.isatty() and not typer.confirm(escape(question), err=True):
            raise UsageError("Nothing was recorded.")
