"""A session on an environment in Azure, signed in as the user."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

from lakeweir.app.session.failures import AZURE_MODULES, NEEDS_EXTRA
from lakeweir.app.session.local import LocalSession
from lakeweir.core.errors import UsageError

if TYPE_CHECKING:
    from azure.core.credentials import TokenCredential

    from lakeweir.app.session.azure_runner import AzureRunner
    from lakeweir.app.session.guarding import GuardControl
    from lakeweir.app.session.queries import Reader
    from lakeweir.cloud.environment import CloudEnvironment
    from lakeweir.core.ports import Leases, Store
    from lakeweir.ingest.pull import Puller
    from lakeweir.pipeline.health import Health

_LONGEST_PAUSE = 15


@dataclass
class AzureSession(LocalSession):
    owns_logging: bool = False
    """Whether the session may configure logging: true for the CLI, and false for the API."""

    @cached_property
    def credential(self) -> TokenCredential:
        if not all(map(find_spec, AZURE_MODULES)):
            raise UsageError(NEEDS_EXTRA)
        from lakeweir.app.bootstrap.azure import user_credential

        return user_credential()

    @cached_property
    def signed_in(self) -> tuple[str, str]:
        """The name and object id of the identity that writes to the lake."""
        credential = self.credential
        from lakeweir.app.bootstrap.azure import signed_in

        return signed_in(credential)

    @cached_property
    def environment(self) -> CloudEnvironment:
        settings, credential = self.settings, self.credential
        from lakeweir.app.bootstrap.azure import open_environment

        if self.owns_logging:
            # What the launcher logs for the Function app, a command says in its own words.
            logging.getLogger("lakeweir").addHandler(logging.NullHandler())
        return open_environment(settings, self.env, credential, owns_logging=self.owns_logging)

    @property
    def runner(self) -> AzureRunner:
        from lakeweir.app.session.azure_runner import AzureRunner

        return AzureRunner(self)

    @cached_property
    def guarding(self) -> GuardControl:
        from lakeweir.app.session.guarding import GuardControl

        return GuardControl(self)

    @cached_property
    def landing(self) -> Store:
        return self.environment.landing

    @cached_property
    def lake(self) -> Store:
        return self.environment.lake

    @property
    def leases(self) -> Leases:
        return self.environment.leases

    @property
    def lake_place(self) -> str:
        return f"{self.environment.settings.storage}/lake"

    def health(self) -> Health:
        from lakeweir.cloud.monitoring import read_environment_health

        return read_environment_health(self.environment)

    def puller(self) -> Puller:
        if not self.environment.settings.real_data:
            raise UsageError(f"{self.env} has `real_data: false`, and what is pulled is real.")
        from lakeweir.app.bootstrap.azure import open_puller

        return open_puller(self.loaded, self.environment, self.credential)

    def reader(self) -> AbstractContextManager[Reader]:
        return self.runner.reader()

    def idle(self) -> None:
        return None

    def warehouse_index(self) -> None:
        return None

    def require_consent(self, what_it_does: str) -> None:
        """Raise unless the user has agreed to an action that spends money or destroys data."""
        if not self.yes:
            raise UsageError(f"{what_it_does} Pass allow_spend=True to go ahead.")

    def pauses(self) -> Callable[[], None]:
        """Return a function that sleeps between polls, a little longer each time."""
        started = time.monotonic()
        return lambda: time.sleep(min(_LONGEST_PAUSE, 0.2 + (time.monotonic() - started) / 20))
