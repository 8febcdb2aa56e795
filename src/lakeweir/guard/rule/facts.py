"""The inputs of the guard's decisions, and the spend figures that follow from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from lakeweir.core.errors import UsageError
from lakeweir.guard.enforcement.state import Allowance, Switch, read_switch
from lakeweir.guard.estimate.bill import BILL, Bill
from lakeweir.guard.estimate.prices import PRICES, Prices, rates_of
from lakeweir.guard.estimate.usage import DBUS, FIXED, UNCORRECTED, USAGE, Draw, Usage
from lakeweir.guard.generation import GENERATION, Generation
from lakeweir.guard.months import hours_between, month_after, month_of, start_of
from lakeweir.guard.ports import Meter
from lakeweir.guard.rule.actions import Action, Runbook
from lakeweir.guard.storage import Memory
from lakeweir.project.settings.budget import Budget, Rates

BEFORE_TRIAL_ENDS = timedelta(days=1)
UNEXPLAINED = "billed beyond the estimate"

_UNREAD, _ZERO, _WHOLE = Prices(), Decimal(0), Decimal(1)


@dataclass(frozen=True)
class Policy:
    budget: Budget
    resource_groups: tuple[str, ...] = ()
    tears_down: bool = False
    region: str | None = None

    def require_teardown(self) -> None:
        if not self.tears_down:
            raise UsageError("Teardown is off. Set the environment's `teardown: true` in weir.yml.")


@dataclass(slots=True)
class Facts:
    now: datetime
    policy: Policy
    generation: Generation | None
    bill: Bill
    usage: Usage
    switch: Switch
    prices: Prices = _UNREAD
    _rates: tuple[Prices, Rates] | None = None

    @classmethod
    def read(cls, memory: Memory, policy: Policy, now: datetime) -> "Facts":
        bill, usage = memory.read(BILL, Bill) or Bill(), memory.read(USAGE, Usage)
        is_comparable = bill.currency in (None, policy.budget.currency)
        if bill.configured != policy.resource_groups or not is_comparable:  # It would mislead.
            bill = Bill(configured=policy.resource_groups, remembered=bill.remembered)
        generation = memory.read(GENERATION, Generation)
        switch = read_switch(memory).for_generation(generation)
        prices = memory.read(PRICES, Prices) or _UNREAD
        return cls(now, policy, generation, bill, usage or Usage.first(now), switch, prices)

    def action(self, kind: str, key: str, reason: str, detail: str, **more: Any) -> Action:
        return Action(kind=kind, key=key, at=self.now, reason=reason, detail=detail, **more)

    def warning(self, runbook: Runbook, key: str, reason: str, detail: str) -> Action:
        return self.action("warning", key, reason, detail, runbook=runbook)

    @property
    def budget(self) -> Budget:
        return self.policy.budget

    @property
    def rates(self) -> Rates:
        if self._rates is None or self._rates[0] is not self.prices:
            self._rates = self.prices, rates_of(self.budget, self.policy.region, self.prices)
        return self._rates[1]

    @property
    def month(self) -> date:
        return month_of(self.now)

    @property
    def month_end(self) -> datetime:
        return start_of(month_after(self.month))

    @property
    def allowance(self) -> Allowance | None:
        allowance = self.switch.allowance
        is_higher = allowance is not None and allowance.monthly > self.budget.monthly
        return allowance if allowance and is_higher and self.now.date() <= allowance.until else None

    @property
    def limit(self) -> Decimal:
        return allowance.monthly if (allowance := self.allowance) else self.budget.monthly

    @property
    def kill_point(self) -> Decimal:
        """The committed spend at which compute is stopped. A raised budget raises it equally."""
        return self.limit - (self.budget.monthly - self.budget.kill_at)

    @property
    def thresholds(self) -> tuple[Decimal, ...]:
        """The alert thresholds. A raised budget adds its own, in the same proportions."""
        alerts, monthly, limit = self.budget.alerts, self.budget.monthly, self.limit
        if limit == monthly:
            return alerts
        scaled = (round(each * limit / monthly) for each in alerts)
        return (*alerts, *(Decimal(each) for each in scaled if each > max(alerts)))

    @property
    def negligible(self) -> Decimal:
        """A daily cost too small to draw conclusions from."""
        return self.budget.monthly / 10_000

    @property
    def has_nat(self) -> bool:
        return bool(self.generation and self.generation.nat_gateway_id)

    @property
    def teardown_at(self) -> datetime | None:
        trial_end = self.usage.free_until
        return trial_end - BEFORE_TRIAL_ENDS if trial_end and self.policy.tears_down else None

    def spend(self, month: date) -> Decimal:
        """Return a month's spend: the bill, plus any excess of the estimate on unsettled days."""
        end, settled_before, bill = month_after(month), self.bill.settled_before, self.bill.days
        total = self.bill.of_month(month)
        for day in self.usage.payable:
            if (day >= settled_before or day not in bill) and month <= day < end:
                billed = bill.get(day, {})
                for meter, cost in self.estimate(day).items():
                    if (unbilled := cost - billed.get(meter, 0)) > 0:
                        total += unbilled
        return total

    def estimate(self, day: date) -> dict[Meter, Decimal]:
        """Return a day's estimate by meter, corrected by what the bill has shown."""
        estimated, corrections = self.usage.payable[day], self.usage.corrections
        if not corrections:
            return estimated
        if day < self.bill.settled_before:  # What went unseen on it is on the bill.
            part = _ZERO
        else:
            part = _WHOLE if day < self.now.date() else hours_between(start_of(day), self.now) / 24
        return estimated | {m: c.of(estimated.get(m, _ZERO), part) for m, c in corrections.items()}

    def committed(self) -> Decimal:
        return self.spend(self.month) + self.fixed_to_come()

    def fixed_to_come(self) -> Decimal:
        rates, now, end = self.rates, self.now, self.month_end
        cost = self._a_day(Meter.OTHER, rates.fixed_per_day) * hours_between(now, end)
        if self.has_nat:
            until = min(end, self.teardown_at or end)
            cost += self._a_day(Meter.NAT, rates.nat_per_day) * hours_between(now, until)
        return cost / 24

    def _a_day(self, meter: Meter, estimate: Decimal) -> Decimal:
        return self.usage.corrections.get(meter, UNCORRECTED).of(estimate, _WHOLE)

    def burn_of(self, draws: Iterable[Draw]) -> Decimal:
        """Return the total hourly cost of these draws, corrected to the prices on the bill."""
        corrections = self.usage.corrections
        return sum(
            (d.per_hour * corrections.get(d.meter, UNCORRECTED).factor for d in draws), _ZERO
        )

    @property
    def unexplained(self) -> list[Draw]:
        """Compute that only the bill shows, such as a notebook's plain Python."""
        return [
            Draw(meter, UNEXPLAINED, each.beyond / each.factor / 24)
            for meter, each in self.usage.corrections.items()
            if each.beyond > 0 and meter not in FIXED
        ]

    def cost_of(self, draws: Iterable[Draw], until: datetime) -> Decimal:
        """Return what these draws would cost if left on until `until`, within this month."""
        now, until = self.now, min(until, self.month_end)
        paid_from = max(now, self.usage.free_until or now)
        costs = (
            self.burn_of([draw]) * hours_between(paid_from if draw.meter in DBUS else now, until)
            for draw in draws
        )
        return sum(costs, _ZERO)
