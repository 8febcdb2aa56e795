"""The launcher's timer, for deliveries that come all day. It goes by the real pace."""

from lakeweir.guard.enforcement.state import why_nothing_may_start
from lakeweir.guard.rule.facts import Facts, Policy
from lakeweir.guard.rule.pace import pace_of
from lakeweir.guard.simulation.cloud import Cloud
from lakeweir.guard.simulation.scenario import Deliveries
from lakeweir.guard.simulation.timeline import DAY, MINUTE, NEVER, Timeline, moment
from lakeweir.guard.storage import Memory


class Launcher:
    """The launcher's timer, for deliveries that come all day. It uses the real pacing rule."""
    def __init__(
        self,
        deliveries: Deliveries,
        timeline: Timeline,
        cloud: Cloud,
        memory: Memory,
        policy: Policy,
    ) -> None:
        self._deliveries, self._timeline, self._cloud = deliveries, timeline, cloud
        self._memory, self._policy = memory, policy
        self._last = self._free_at = timeline.start

    def tick(self) -> int:
        """Start a run if one is due, and return when there may next be something to do."""
        now, deliveries = self._timeline.seconds, self._deliveries
        if now < (ready := max(self._free_at, self._last + deliveries.batch_minutes * MINUTE)):
            return ready
        facts = Facts.read(self._memory, self._policy, self._timeline.now())
        if not facts.generation or why_nothing_may_start(self._memory, facts.generation):
            return NEVER
        if (pace := pace_of(facts, moment(self._last))) and pace.not_before > facts.now:
            return int(pace.not_before.timestamp())
        minutes = deliveries.run_minutes + deliveries.minutes_per_day * (now - self._last) / DAY
        self._last, self._free_at = now, now + round(minutes * MINUTE)
        for each in self._cloud.pipeline:
            each.wanted.append((now, self._free_at))
        return self._free_at
