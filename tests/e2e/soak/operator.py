"""A person, who at any moment may stop compute, tear down, rebuild or retire a delivery."""

from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal

from lakeweir.cloud.generations import record_generation
from lakeweir.cloud.monitoring.health import read_environment_health
from lakeweir.cloud.runs.launches import Order
from lakeweir.core.causes import Cause
from lakeweir.core.decisions import Signature
from lakeweir.guard.enforcement.state import Allowance
from lakeweir.guard.generation import read_generation
from lakeweir.ingest.ledger.records import Ledger
from lakeweir.ingest.ledger.register import Retirement
from tests.e2e.soak.scheduler import MINUTE, START

_RAISED = Allowance(monthly=Decimal(1000), until=START.date() + timedelta(days=15))


class Operator:
    def __init__(self, cloud, scheduler, faults, random):
        self._cloud, self._scheduler, self._faults, self._random = cloud, scheduler, faults, random
        self._environment = cloud.environment

    def start(self, within):
        """Kills and teardowns wait for a run to be under way, if one comes."""
        for act in (self.kill, self.overspend, self.tear_down, self.retire, self.load, self.fix):
            if self._random.random() < 0.3:
                after = self._random.uniform(0, within)
                self._scheduler.start(f"person, to {act.__name__}", act, after=after)

    def kill(self):
        self._wait_for_a_run()
        with self._turn_at("guard"):
            self._cloud.guarding.guard.kill("a person asked")

    def overspend(self):
        self._cloud.billed = self._random.choice((Decimal(195), Decimal(205)))

    def tear_down(self):
        self._wait_for_a_run()
        with self._turn_at("teardown"):
            self._cloud.guarding.teardown.tick(by_order_of="a person")

    def retire(self):
        environment = self._environment
        of_senders = [a for a in Ledger(environment.lake).accepted() if a.delivery.startswith("d")]
        for accepted in of_senders[:1]:
            retirement = Retirement(accepted.entity, accepted.delivery, accepted, ())
            decision = retirement.decision(
                Signature(
                    reason="it was a test", decided_by="a person", decided_at=environment.clock()
                )
            )
            retirement.carry_out(
                environment.landing, environment.lake, decision, environment.leases
            )

    def load(self):
        if generation := read_generation(self._environment.lake):
            order = Order(full_refresh=self._random.random() < 0.3)
            self._cloud.launcher(generation).carry_out(order, lambda: self._scheduler.sleep(MINUTE))

    def fix(self):
        """Does what `weir status` says, where only a person may."""
        cloud, environment = self._cloud, self._environment
        if cloud.guarding.guard.facts().switch.latch:
            with self._turn_at("guard"):
                cloud.guarding.guard.resume("a person resumed", _RAISED)
        elif read_generation(environment.lake) is None:
            if cloud.workspace_presence() == "gone":
                cloud.build_workspace(keeps_tables=self._random.random() < 0.5)
            record_generation(environment.lake, cloud.workspace.generation, environment.clock())
        elif Cause.LOADING_HALTED in (
            problem.cause for problem in read_environment_health(environment).problems
        ):
            self.load()

    def _wait_for_a_run(self):
        for _ in range(30):
            if self._cloud.workspace.active:
                break
            self._scheduler.sleep(MINUTE)
        self._scheduler.sleep(self._random.uniform(0, 4 * MINUTE))

    @contextmanager
    def _turn_at(self, lease):
        while True:
            with self._environment.leases.hold(lease) as is_held:
                if is_held:
                    yield
                    return
            self._scheduler.sleep(5)
