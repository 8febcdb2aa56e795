"""Which channels an alert goes to."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from lakeweir.outputs.alerts.alert import Alert

LOG = "(log)"
"""It takes every alert, and counts as nobody. No declared channel can have this name."""
Send = Callable[[Alert], None]


@dataclass(frozen=True)
class Route:
    name: str
    send: Send | None
    """It raises `ServiceError`. Without it, alerts wait for a caller who has it."""
    topics: Collection[str] = ()


def names_for(alert: Alert, routes: Sequence[Route]) -> set[str]:
    """An alert that no channel asks for goes to all of them."""
    people = [each for each in routes if each.name not in (LOG, alert.about_channel)]
    asked = alert.topic if any(alert.topic in each.topics for each in people) else "rest"
    takers = [each for each in people if asked in each.topics or not each.topics] or people
    return {each.name for each in takers} | {each.name for each in routes if each.name == LOG}
