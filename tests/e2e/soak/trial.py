"""One seed: some hours of faults, and then calm until all is done."""

from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from tests.e2e.soak import desk, promises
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
SQL_EVERY = 499
"""A prime, so that any number of workers share those seeds evenly."""
_STORM, _LONGEST_STORM = 1.5 * HOUR, 6 * HOUR
# The clock may have been twelve hours ahead, and what it wrote then is waited for.
_PAUSES_IN_THE_CALM = (10 * MINUTE,) * 6 + (HOUR,) * 30


def runs_sql(seed):
    return seed % SQL_EVERY == SQL_EVERY - 1


class Trial:
    def __init__(self, seed):
        random, self.scheduler = Random(seed), Scheduler()
        sql = runs_sql(seed)
        self.faults = Faults(self.scheduler, random, are_runs_long=sql)
        self.cloud = Cloud(_project(sql)[0], self.scheduler, self.faults, random, runs_sql=sql)
        self.senders = Senders(self.scheduler, self.cloud.landing, random)
        self._operator = Operator(self.cloud, self.scheduler, self.faults, random)
        self._desk = desk.Desk(self.cloud, self.senders, self.scheduler, random)
        self._is_checked = False
        self._deliveries = random.randint(2, 6)

    def run(self):
        """Raises `AssertionError` for a broken promise."""
        promises.watch(self.cloud, self.scheduler)
        with self.cloud.hosting():
            self.senders.start(self._deliveries, within=_STORM / 2)
            self._operator.start(within=_STORM)
            self.scheduler.start("time", self._storm)
            self.scheduler.run()
            self._calm()
            self.scheduler.start("check", self._check)
            self.scheduler.run()
        assert self._is_checked, self.scheduler.story[-1]
        return self

    def _check(self):
        promises.require_exactly_once(self.cloud, self.senders.sent)
        promises.require_nothing_lost(self.cloud, self.senders.sent)
        if self.cloud.runs_sql:
            promises.require_erased(self.cloud)
            promises.require_closed_as_sent(self.cloud)
        promises.require_verified(self.cloud)
        self._is_checked = True

    def _storm(self):
        """With SQL, it lasts until an hour after the desk's last decision, if that comes."""
        scheduler, end = self.scheduler, _STORM
        while scheduler.seconds < end:
            self.cloud.fire_timers()
            self._desk.visit(after=MINUTE)
            if self.cloud.runs_sql and self._desk.chores:
                end = min(max(end, scheduler.seconds + HOUR), _LONGEST_STORM)
                if scheduler.seconds > _STORM:
                    scheduler.start("person, to fix", self._operator.fix, after=2 * MINUTE)
            scheduler.sleep(10 * MINUTE)
        self.faults.stop()
        self.scheduler.tell("the faults stop")

    def _calm(self):
        scheduler, left = self.scheduler, []

        def look():
            left[:] = promises.unfinished(self.cloud)
            left.extend(f"the desk has yet to {chore}" for chore in self._desk.chores[:1])

        for pause in _PAUSES_IN_THE_CALM:
            scheduler.start("time", self.cloud.fire_timers, after=pause)
            scheduler.start("person, to fix", self._operator.fix, after=pause + MINUTE)
            self._desk.visit(after=pause + 2 * MINUTE)
            scheduler.run()
            scheduler.start("look", look)
            scheduler.run()
            if not left:
                return
        raise AssertionError(f"stuck: {'; '.join(left)}")


@cache
def _project(sql):
    """With its folder, which lasts for as long as it is held."""
    folder = TemporaryDirectory()
    house = Lakehouse(Path(folder.name), RULES + desk.RULES * sql, _SETTINGS)
    if sql:
        house.write("catalog/shop.yml", desk.CATALOG)
    return load_project(Layout(house.root)), folder
