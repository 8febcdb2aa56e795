"""Drives an environment's guard and teardown from a laptop, sharing the timers' leases."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace

from lakeweir.app.bootstrap.azure import open_routes
from lakeweir.app.bootstrap.management import Guarding
from lakeweir.app.session.azure import AzureSession
from lakeweir.cloud.monitoring import TO_THE_LOG
from lakeweir.core.errors import ServiceError
from lakeweir.guard.ports import ENDPOINTS
from lakeweir.guard.watch import Guard
from lakeweir.outputs.alerts import SmtpServer
from lakeweir.project.settings.channels import MAIL


class GuardControl:
    def __init__(self, session: AzureSession) -> None:
        settings = session.environment.settings
        # The timer writes to the app's log, and sends the mail whose password is not here.
        left = {TO_THE_LOG.name}
        if (server := SmtpServer.of(settings)) and server.lacks_password:
            left |= {name for name, each in settings.all_channels.items() if each.type == MAIL}
        channels = open_routes(session.settings.name, session.env, settings, session.credential)
        routes = TO_THE_LOG, *channels
        sending = [replace(each, send=None) if each.name in left else each for each in routes]
        self._session = session
        self._guarding = Guarding(session.environment, session.credential, sending)

    @contextmanager
    def guard(self, *, is_dry_run: bool = False) -> Iterator[Guard]:
        """Yield the environment's guard, holding its lease unless this is a dry run."""
        guard = self._guarding.guard
        with nullcontext() if is_dry_run else self._holding("guard"):
            yield guard.dry_run() if is_dry_run else guard

    def list_endpoints(self) -> list[str]:
        """List the serving and vector search endpoints, or none if the workspace is silent."""
        with self.guard(is_dry_run=True) as guard, suppress(ServiceError):
            if generation := guard.facts().generation:
                compute_api = guard.compute_api_of(generation)
                return [str(each) for kind in ENDPOINTS for each in compute_api.survey(kind)]
        return []

    def tear_down(self, who: str, *, wait: bool) -> str | None:
        """Delete the workspace. Returns the resource that is not gone yet, if any."""
        person, pause = who, self._session.pauses()
        with self._session.progress() as report:
            while True:
                with self._holding("teardown"):
                    step = self._guarding.teardown.tick(by_order_of=person)
                for page in (action for action in step.actions if action.kind == "page"):
                    self._session.note(f"{page.headline}. {page.detail}")
                if step.state.failure:
                    raise ServiceError(f"{step.state.failure} The timer keeps trying.")
                if not (wait and step.waits_for):
                    return step.waits_for
                deleting = step.waits_for.split("/")[-2]
                report(f"Deleting {deleting}; Ctrl-C leaves it to the timer", 0, 0)
                person = ""  # The order does not cover a workspace that is built meanwhile.
                pause()

    @contextmanager
    def _holding(self, lease: str) -> Iterator[None]:
        pause = self._session.pauses()
        while True:
            with self._session.leases.hold(lease) as is_held:
                if is_held:
                    yield
                    return
            pause()
