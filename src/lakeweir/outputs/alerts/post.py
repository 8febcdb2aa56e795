"""Routes the outbox's alerts to channels and sends them in order, each channel independently."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta

from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import Clock
from lakeweir.outputs.alerts.alert import Alert
from lakeweir.outputs.alerts.outbox import Failure, Outbox

_TIME_FOR_A_CHANNEL = timedelta(minutes=1)
LOG = "(log)"
"""The name of the route that logs every alert. Logging does not count as telling anyone."""
Send = Callable[[Alert], None]


@dataclass(frozen=True)
class Route:
    name: str
    send: Send | None
    """Sends one alert, or raises `ServiceError`. If None, the route's alerts stay in the outbox."""
    topics: Collection[str] = ()


def names_for(alert: Alert, routes: Sequence[Route]) -> set[str]:
    """Return the channels that an alert goes to. If none asks for its topic, it goes to all."""
    people = [each for each in routes if each.name not in (LOG, alert.about_channel)]
    asked = alert.topic if any(alert.topic in each.topics for each in people) else "rest"
    takers = [each for each in people if asked in each.topics or not each.topics] or people
    return {each.name for each in takers} | {each.name for each in routes if each.name == LOG}


class BusyError(ServiceError):
    """A channel is rate-limiting, and has asked for a pause before the next alert."""

    def __init__(self, message: str, pause: timedelta) -> None:
        super().__init__(message)
        self.pause = pause


@dataclass(frozen=True)
class Post:
    routes: Sequence[Route]
    clock: Clock

    def send(
        self,
        outbox: Outbox,
        store: Callable[[Outbox], None],
        amend: Callable[[Alert], Alert] = lambda alert: alert,
    ) -> dict[str, str]:
        """Send unsent alerts, and return failing channels. A crash can repeat but not lose one."""

        def keep(changed: Outbox) -> None:
            nonlocal outbox
            if (changed := self._tidied(changed)) != outbox:
                store(outbox := changed)

        def work_off(name: str, send: Send) -> None:
            until = self.clock() + _TIME_FOR_A_CHANNEL
            for alert in [each for each in outbox.unsent if name in self.lacking(outbox, each)]:
                try:
                    send(amend(alert))
                except ServiceError as error:
                    failure = self._failure(error, outbox.failures.get(name))
                    keep(outbox.changed(failures=outbox.failures | {name: failure}))
                    return
                keep(outbox.after_sending(alert, name))
                if self.clock() > until:
                    return

        keep(outbox)
        # One that failed last time goes last, since it may take its whole time to fail again.
        for route in sorted(self.routes, key=lambda each: each.name in outbox.failures):
            failure = outbox.failures.get(route.name)
            is_resting = failure and failure.not_before and self.clock() < failure.not_before
            if route.send and not is_resting:
                work_off(route.name, route.send)
        return outbox.trouble(self.clock())

    def lacking(self, outbox: Outbox, alert: Alert) -> set[str]:
        """Return the configured channels that have yet to receive an alert."""
        return names_for(alert, self.routes).difference(outbox.sent_to.get(alert.key, ()))

    def _tidied(self, outbox: Outbox) -> Outbox:
        lacking = {alert.key: self.lacking(outbox, alert) for alert in outbox.unsent}
        behind = {name for names in lacking.values() for name in names}
        failures = {name: each for name, each in outbox.failures.items() if name in behind}
        return outbox.keeping(a for a in outbox.unsent if lacking[a.key]).changed(failures=failures)

    def _failure(self, error: ServiceError, before: Failure | None) -> Failure:
        now = self.clock()
        not_before = now + error.pause if isinstance(error, BusyError) else None
        return Failure(why=str(error), since=before.since if before else now, not_before=not_before)
