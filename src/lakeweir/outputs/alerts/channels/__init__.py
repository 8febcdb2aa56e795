"""The alert channels: one module for each `type`, with a function `send(message, destination)`.

It raises `ServiceError`, and quotes no reply. A new module needs no mention anywhere else.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from importlib import import_module

from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.ingest.pull import Secrets, Vault
from lakeweir.outputs.alerts.alert import Alert
from lakeweir.outputs.alerts.message import Message
from lakeweir.outputs.alerts.post import Route
from lakeweir.project.settings.channels import Channel
from lakeweir.project.settings.environments import Environment

_MOST_SECONDS = 45


@dataclass(frozen=True)
class Destination:
    channel: Channel
    settings: Environment
    secrets: Secrets

    @property
    def url(self) -> str:
        """The channel's secret URL. It is read each time, so that a new one needs no restart."""
        return self.secrets.reveal(self.channel.url).strip() if self.channel.url else ""


@dataclass(frozen=True)
class Channels:
    project: str
    environment: str
    settings: Environment
    open_vault: Callable[[], Vault]

    @property
    def routes(self) -> list[Route]:
        declared = self.settings.all_channels.items()
        return [Route(name, self._sender(each), each.topics) for name, each in declared]

    def read(self, name: str) -> str:
        return self.open_vault().read(name)

    def _sender(self, channel: Channel) -> Callable[[Alert], None]:
        def send(alert: Alert) -> None:
            destination = Destination(channel, self.settings, Secrets(self))
            with destination.secrets.kept_out_of_errors():
                message = Message.of(alert, self.project, self.environment)
                import_module(f"{__name__}.{channel.type}").send(message, destination)

        return lambda alert: _in_time(lambda: send(alert))


def _in_time(work: Callable[[], None]) -> None:
    """Run `work` with an overall time limit, since socket timeouts miss DNS and slow replies."""
    done: Future[None] = Future()

    def run() -> None:
        try:
            work()
            done.set_result(None)
        except BaseException as error:
            done.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        done.result(_MOST_SECONDS)
    except TimeoutError:
        raise ServiceError(f"It had not answered after {_MOST_SECONDS} seconds.") from None
    except UsageError as error:  # A secret that is missing stops only its own channel.
        raise ServiceError(str(error)) from None
