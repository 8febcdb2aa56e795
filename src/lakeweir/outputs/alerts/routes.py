"""Which channels an alert goes to."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from lakeweir.outputs.alerts.alert import Alert

LOG = "(log)"
"""The route that logs every alert, and counts as telling nobody. No channel can have its name."""
Send = Callable[[Alert], None]


@dataclass(frozen=True)
class Route:
    name: str
    send: Send | None
    """It raises `ServiceError`. Without it, alerts wait for a caller who has it."""
    topics: Collection[str] = ()


def names_for(alert: Alert, routes: Sequence[Route]) -> set[str]:
    """Return the channels that an alert goes to. If none asks for its topic, it goes to all."""
    people = [each for each in routes if each.name not in (LOG, alert.about_channel)]
    asked = alert.topic if any(alert.topic in each.topics for each in people) else "rest"
    takers = [each for each in people if asked in each.topics or not each.topics] or people
    return {each.name for each in takers} | {each.name for each in routes if each.name == LOG}
