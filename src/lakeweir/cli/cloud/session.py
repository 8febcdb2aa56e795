"""`--env NAME`: a session in Azure at a terminal, with the guard's commands too."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

import typer

from lakeweir.app.session.azure import AzureSession
from lakeweir.cli.output import note
from lakeweir.cli.session import Session
from lakeweir.core.errors import UsageError

if TYPE_CHECKING:
    from lakeweir.app.bootstrap.guard import Guarding
    from lakeweir.guard.enforcement.teardown import Teardown
    from lakeweir.guard.watch import Guard
    from lakeweir.pipeline.preview.figures import Preview

_LAPTOP = "This command works on an environment in Azure. Name one with --env."


@dataclass
class CloudSession(AzureSession, Session):
    owns_logging = True

    def preview(self, *, full_refresh: bool, as_of: datetime | None) -> Preview | None:
        """It would take the job, which is billed."""
        return None

    def describe_export(self) -> str:
        from lakeweir.cloud.runs import exports

        if exports.is_current(self.environment):
            return f"download the export of {self.env}"
        return self.describe_start("write the export")

    def describe_start(self, doing: str) -> str:
        return f"start the job of {self.env} to {doing}, which wakes billed compute"

    @contextmanager
    def guard(self, *, is_dry_run: bool = False) -> Iterator[Guard]:
        guard = self._guarding.guard
        with nullcontext() if is_dry_run else self._turn_at("guard"):
            yield guard.dry_run() if is_dry_run else guard

    @contextmanager
    def teardown(self) -> Iterator[Teardown]:
        with self._turn_at("teardown"):
            yield self._guarding.teardown

    def require_consent(self, what_it_does: str, *, yes: bool) -> None:
        """For what spends or destroys, which a script too must say that it wants."""
        if yes:
            note(what_it_does)
        elif not sys.stdin.isatty():
            raise UsageError(f"{what_it_does} Pass --yes to go ahead.")
        elif not typer.confirm(f"{what_it_does} Go ahead?", err=True):
            raise UsageError("Nothing was done.")

    @contextmanager
    def _turn_at(self, lease: str) -> Iterator[None]:
        pause = self.pauses()
        while True:
            with self.leases.hold(lease) as is_held:
                if is_held:
                    yield
                    return
            pause()

    @cached_property
    def _guarding(self) -> Guarding:
        environment = self.environment
        from lakeweir.app.bootstrap.channels import routes_of_a_laptop
        from lakeweir.app.bootstrap.guard import Guarding

        routes = routes_of_a_laptop(self.settings.name, environment, self.credential)
        return Guarding(environment, self.credential, routes)


def in_cloud(session: Session, otherwise: str = _LAPTOP) -> CloudSession:
    if not isinstance(session, CloudSession):
        raise UsageError(otherwise)
    return session
