"""The Functions' entry points. `root` is the folder that holds the project's rules."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from azure.identity import ManagedIdentityCredential

from lakeweir.app.bootstrap.azure import open_environment, open_launcher, open_puller, open_routes
from lakeweir.cloud.deploy import adopt_unguarded
from lakeweir.cloud.generations import admin_names
from lakeweir.cloud.intake import Handler, events, pull_what_is_due, record_poison
from lakeweir.cloud.logs import log, logged_failure
from lakeweir.cloud.monitoring import TO_THE_LOG, log_trouble, refresh_overdue, send_alerts
from lakeweir.cloud.smoke import SMOKE_PROJECT, smoke_environment, split_smoke
from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.guard.generation import read_generation
from lakeweir.project.layout import Layout
from lakeweir.project.load import Project, load_project, load_settings

if TYPE_CHECKING:
    from lakeweir.app.bootstrap.management import Guarding


def on_event(root: Path, message: bytes, invocation_id: str) -> None:
    with logged_failure("Handling an event", run_id=invocation_id):
        if landed := events.landed(message):
            test, path = split_smoke(landed.path)
            _app(root).handler(invocation_id, test).on_file(path, landed.closed)


def on_poison(root: Path, message: bytes, invocation_id: str) -> None:
    with logged_failure("Recording a poison message", run_id=invocation_id):
        app = _app(root)
        path = record_poison(app.environment.lake, message, app.environment.clock()).path
        log("poison", logging.ERROR, path=path, run_id=invocation_id)
        try:
            if path:  # It may have run out of time or memory, which leaves no other trace.
                test, path = split_smoke(path)
                app.handler(invocation_id, test).leave_to_job(path)
        finally:
            app.alert()


def sweep(root: Path, invocation_id: str) -> list[str]:
    """Find deliveries whose events were missed, and return a queue message for each."""
    with logged_failure("Sweeping", run_id=invocation_id):
        app = _app(root)
        missed = app.handler(invocation_id).missed()
        refresh_overdue(app.project, app.environment)
        log("swept", missed=len(missed), run_id=invocation_id)
        return [events.missed(path) for path in missed]


def launch(root: Path, invocation_id: str) -> None:
    with logged_failure("Launching", run_id=invocation_id):
        app = _app(root)
        try:
            if generation := read_generation(app.environment.lake):
                open_launcher(app.environment, generation, app.credential).tick()
        finally:
            app.alert()


def pull(root: Path, invocation_id: str) -> None:
    """Pull the sources that are due. The launcher's timer sends the alert if one fails."""
    with logged_failure("Pulling", run_id=invocation_id):
        app = _app(root)
        if app.environment.settings.pulls:
            puller = open_puller(app.project, app.environment, app.credential)
            pull_what_is_due(app.environment, puller, invocation_id)


def guard(root: Path, invocation_id: str) -> None:
    from lakeweir.app.bootstrap.management import open_azure

    if not _tick("guard", root, invocation_id, lambda it: it.guard.tick().unsent_because):
        return
    # Last, and without the lease that a kill needs. A failure is only logged.
    doing, app = "Looking for unguarded workspaces", _app(root)
    with suppress(ServiceError), logged_failure(doing, run_id=invocation_id):
        azure = open_azure(app.environment.settings, app.credential, is_patient=False)
        ids = os.environ.get("AZURE_CLIENT_ID"), os.environ.get("WEIR_SECOND_LINE_CLIENT_ID")
        admins = admin_names(app.environment.name, *ids)
        adopt_unguarded(app.environment, azure, admins, invocation_id)


def teardown(root: Path, invocation_id: str) -> None:
    _tick("teardown", root, invocation_id, lambda it: it.teardown.tick().unsent_because)


def _tick(name: str, root: Path, run_id: str, tick: Callable[["Guarding"], dict[str, str]]) -> bool:
    """Run a guard or teardown tick under its lease, log a heartbeat, and return whether it ran."""
    from lakeweir.app.bootstrap.management import Guarding

    with logged_failure(f"The {name}'s tick", run_id=run_id):
        app = _app(root)
        with app.environment.leases.hold(name) as is_held:
            if is_held and app.environment.budget:
                unsent = tick(Guarding(app.environment, app.credential, app.routes))
                log_trouble(unsent, run_id=run_id)
                log("heartbeat", timer=name, run_id=run_id)
                return True
    return False


class _App:
    def __init__(self, root: Path) -> None:
        if not (environment := os.environ.get("WEIR_ENV")):
            raise UsageError("The app setting WEIR_ENV must name an environment of weir.yml.")
        self._layout = Layout(root)
        settings = load_settings(self._layout)
        self.credential = ManagedIdentityCredential(client_id=os.environ.get("AZURE_CLIENT_ID"))
        self.environment = open_environment(settings, environment, self.credential)
        routes = open_routes(settings.name, environment, self.environment.settings, self.credential)
        self.routes = TO_THE_LOG, *routes

    @cached_property
    def project(self) -> Project:
        return load_project(self._layout)

    def handler(self, run_id: str, smoke_test: str | None = None) -> Handler:
        if smoke_test is None:
            return Handler(self.project, self.environment, run_id)
        project = load_project(Layout(SMOKE_PROJECT))
        return Handler(project, smoke_environment(self.environment, smoke_test), run_id)

    def alert(self) -> None:
        send_alerts(self.environment, self.routes)


_app = cache(_App)
