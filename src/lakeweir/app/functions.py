"""What the Functions' triggers do. `root` is the folder that holds the project's rules."""

import logging
import os
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from azure.identity import ManagedIdentityCredential

from lakeweir.app.bootstrap.azure import open_environment
from lakeweir.app.bootstrap.channels import routes_of_the_app
from lakeweir.cloud.intake import events
from lakeweir.cloud.intake.handler import Handler
from lakeweir.cloud.intake.poison import record_poison
from lakeweir.cloud.intake.pulls import pull_what_is_due
from lakeweir.cloud.logs import log, logged_failure
from lakeweir.cloud.monitoring.alerts import log_trouble, send_alerts
from lakeweir.cloud.monitoring.overdue import refresh_overdue
from lakeweir.cloud.smoke import SMOKE_PROJECT, smoke_environment, split_smoke
from lakeweir.core.errors import UsageError
from lakeweir.guard.generation import read_generation
from lakeweir.project.layout import Layout
from lakeweir.project.load import Project, load_project, load_settings

if TYPE_CHECKING:
    from lakeweir.app.bootstrap.guard import Guarding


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
    """Gives messages for the queue, so that each missed delivery has a whole handler's time."""
    with logged_failure("Sweeping", run_id=invocation_id):
        app = _app(root)
        missed = app.handler(invocation_id).missed()
        refresh_overdue(app.project, app.environment)
        log("swept", missed=len(missed), run_id=invocation_id)
        return [events.missed(path) for path in missed]


def launch(root: Path, invocation_id: str) -> None:
    from lakeweir.app.bootstrap.launcher import (
        open_launcher,  # Handlers do without the Databricks SDK.
    )

    with logged_failure("Launching", run_id=invocation_id):
        app = _app(root)
        try:
            if generation := read_generation(app.environment.lake):
                open_launcher(app.environment, generation, app.credential).tick()
        finally:
            app.alert()


def pull(root: Path, invocation_id: str) -> None:
    """The launcher's timer tells of what fails here."""
    from lakeweir.app.bootstrap.puller import open_puller

    with logged_failure("Pulling", run_id=invocation_id):
        app = _app(root)
        if app.environment.settings.pulls:
            puller = open_puller(app.project, app.environment, app.credential)
            pull_what_is_due(app.environment, puller, invocation_id)


def guard(root: Path, invocation_id: str) -> None:
    from lakeweir.app.adoption import look_for_unguarded

    if guarding := _take_turn(
        "guard", root, invocation_id, lambda guarding: guarding.guard.tick().unsent_because
    ):
        # Last, and without the lease that a kill needs.
        look_for_unguarded(guarding.environment, guarding.credential, invocation_id)


def teardown(root: Path, invocation_id: str) -> None:
    _take_turn(
        "teardown", root, invocation_id, lambda guarding: guarding.teardown.tick().unsent_because
    )


def _take_turn(
    name: str, root: Path, run_id: str, tick: Callable[["Guarding"], dict[str, str]]
) -> "Guarding | None":
    """A monitor outside the app is to raise the alarm when the heartbeats stop."""
    from lakeweir.app.bootstrap.guard import Guarding

    with logged_failure(f"The {name}'s tick", run_id=run_id):
        app = _app(root)
        with app.environment.leases.hold(name) as is_held:
            if is_held and app.environment.budget:
                guarding = Guarding(app.environment, app.credential, app.routes)
                log_trouble(tick(guarding), run_id=run_id)
                log("heartbeat", timer=name, run_id=run_id)
                return guarding
    return None


class _App:
    def __init__(self, root: Path) -> None:
        if not (environment := os.environ.get("WEIR_ENV")):
            raise UsageError("The app setting WEIR_ENV must name an environment of weir.yml.")
        self._layout = Layout(root)
        settings = load_settings(self._layout)
        self.credential = ManagedIdentityCredential(client_id=os.environ.get("AZURE_CLIENT_ID"))
        self.environment = open_environment(settings, environment, self.credential)
        self.routes = routes_of_the_app(settings.name, self.environment, self.credential)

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
