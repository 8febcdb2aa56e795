"""What can go wrong with a call to a service."""

from collections import Counter
from datetime import timedelta

from lakeweir.core.errors import ServiceError
from tests.e2e.soak.scheduler import HOUR, MINUTE, Crash

# The highest chance of each, for one call, event or run.
_CHANCES = {
    "crash before a write": 0.04,
    "crash after a write": 0.04,
    "lost reply": 0.04,
    "call sent twice": 0.1,
    "throttled call": 0.02,
    "outage": 0.002,
    "expired lease": 0.01,
    "clock jump": 0.003,
    "repeated event": 0.8,
    "late event": 0.5,
    "lost event": 0.6,
    "failed job": 0.6,
}
_RARER = dict.fromkeys(("crash before a write", "crash after a write", "lost reply"), 5)
_RARER |= dict.fromkeys(("throttled call", "outage", "expired lease", "clock jump"), 40)
"""How many times rarer each is in a seed with SQL."""
KINDS = {*_CHANCES, "poison message", "kill during a run", "teardown during a run"}


class Faults:
    """Each seed has some kinds and not others, so that frequent ones do not hide the rare."""

    def __init__(self, scheduler, random, *, are_runs_long):
        """Long runs make many calls, and would never get far if each failed as often."""
        self._scheduler, self._random = scheduler, random
        self._chances = {
            kind: most * random.random() for kind, most in _CHANCES.items() if random.random() < 0.6
        }
        for kind in self._chances.keys() & _RARER.keys() if are_runs_long else ():
            self._chances[kind] /= _RARER[kind]
        self._down_until, self._clock_offset = {}, 0
        self.counts, self.on_stall = Counter(), lambda process: None

    def stop(self):
        self._chances, self._down_until, self._clock_offset = {}, {}, 0

    def strikes(self, kind):
        if kind not in self._chances or self._random.random() >= self._chances[kind]:
            return False
        self.note(kind)
        return True

    def note(self, kind):
        self.counts[kind] += 1
        self._scheduler.tell(f"! {kind}")

    def clock(self):
        """The product's. Storage and the workspace keep true time."""
        return self._scheduler.now + timedelta(seconds=self._clock_offset)

    def read(self, service, effect):
        self._travel(service)
        return effect()

    def write(self, service, what, effect, *, is_retried=True):
        self._travel(service)
        self._crash_if("crash before a write")
        self._scheduler.tell(what)
        reply = effect()
        self._crash_if("crash after a write")
        if self.strikes("lost reply"):
            raise ServiceError(f"{service} did not answer.")
        if is_retried and self.strikes("call sent twice"):  # By an SDK that missed the first reply.
            self._scheduler.sleep(self._random.uniform(1, 20))
            return effect()
        return reply

    def _travel(self, service):
        scheduler, random = self._scheduler, self._random
        scheduler.sleep(random.expovariate(5))
        if self.strikes("clock jump"):
            self._clock_offset = random.choice((0, 1, 1, 12)) * random.uniform(-HOUR, HOUR)
        if self.strikes("expired lease"):
            self.on_stall(scheduler.current)
            scheduler.sleep(random.uniform(1, 20) * MINUTE)
        if self.strikes("outage"):
            self._down_until[service] = scheduler.seconds + random.uniform(1, 30) * MINUTE
        if scheduler.seconds < self._down_until.get(service, 0) or self.strikes("throttled call"):
            raise ServiceError(f"{service} is too busy.")

    def _crash_if(self, kind):
        if self.strikes(kind):
            self._scheduler.kill(self._scheduler.current)
            raise Crash
