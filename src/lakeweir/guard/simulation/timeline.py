"""Simulated time, in whole seconds since 1970, and the outages in it."""

from datetime import UTC, datetime

from lakeweir.core.errors import ServiceError
from lakeweir.guard.simulation.scenario import Scenario

MINUTE, HOUR, DAY = 60, 3600, 86_400
NEVER = 2**62


def moment(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


class Timeline:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.start = int(scenario.start.timestamp())
        self.end = self.start + scenario.days * DAY
        self._outages = [
            (each.of, self.on_day(each.from_day), self.on_day(each.from_day + each.days))
            for each in scenario.outages
        ]
        self.edges = sorted({edge for _, *edges in self._outages for edge in edges})
        """The times at which any outage begins or ends, in order."""
        self.move_to(self.start)

    def move_to(self, seconds: int) -> None:
        self.seconds, self._now = seconds, moment(seconds)
        self.down = {of for of, start, end in self._outages if start <= seconds < end}

    def now(self) -> datetime:
        return self._now

    def on_day(self, day: float) -> int:
        return self.start + round((day - 1) * DAY)

    def require(self, service: str) -> None:
        if service in self.down:
            raise ServiceError(f"The {service.replace('_api', ' API')} is down.")
