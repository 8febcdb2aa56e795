"""One seed: some hours of faults, and then calm until all is done."""

from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from tests.e2e.soak import promises
from tests.e2e.soak.cloud import Cloud
from tests.e2e.soak.faults import Faults
from tests.e2e.soak.operator import Operator
from tests.e2e.soak.scheduler import HOUR, MINUTE, Scheduler
from tests.e2e.soak.senders import RULES, Senders
from tests.lakehouse import Lakehouse

_SETTINGS = """
name: soak
budget: {monthly: 200, kill_at: 190}
environments:
  dev:
    storage: soak
    subscription: 00000000-0000-0000-0000-000000000000
    recipients: ops@example.com
    teardown: true
    export: false
"""
_STORM = 1.5 * HOUR
# The clock may have been twelve hours ahead, and what it wrote then is waited for.
_PAUSES_IN_THE_CALM = (10 * MINUTE,) * 6 + (HOUR,) * 30


class Trial:
    def __init__(self, seed):
        random, self.scheduler = Random(seed), Scheduler()
        self.faults = Faults(self.scheduler, random)
        self.cloud = Cloud(_project()[0], self.scheduler, self.faults, random)
        self.senders = Senders(self.scheduler, self.cloud.landing, random)
        self._operator = Operator(self.cloud, self.scheduler, self.faults, random)
        self._deliveries = random.randint(2, 6)

    def run(self):
        """Raises `AssertionError` for a broken promise."""
        promises.watch_the_latch(self.cloud, self.scheduler)
        with self.cloud.hosting():
            self.senders.start(self._deliveries, within=_STORM / 2)
            self._operator.start(within=_STORM)
            self.scheduler.start("time", self._storm)
            self.scheduler.run()
            self._calm()
        promises.require_exactly_once(self.cloud, self.senders.sent)
        promises.require_nothing_lost(self.cloud, self.senders.sent)
        return self

    def _storm(self):
        while self.scheduler.seconds < _STORM:
            self.cloud.fire_timers()
            self.scheduler.sleep(10 * MINUTE)
        self.faults.stop()
        self.scheduler.tell("the faults stop")

    def _calm(self):
        scheduler, left = self.scheduler, []

        def look():
            left[:] = promises.unfinished(self.cloud)

        for pause in _PAUSES_IN_THE_CALM:
            scheduler.start("time", self.cloud.fire_timers, after=pause)
            scheduler.start("person, to fix", self._operator.fix, after=pause + MINUTE)
            scheduler.run()
            scheduler.start("look", look)
            scheduler.run()
            if not left:
                return
        raise AssertionError(f"stuck: {'; '.join(left)}")


@cache
def _project():
    """With its folder, which lasts for as long as it is held."""
    folder = TemporaryDirectory()
    return load_project(Layout(Lakehouse(Path(folder.name), RULES, _SETTINGS).root)), folder
