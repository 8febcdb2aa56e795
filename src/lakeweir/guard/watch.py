"""One tick of the guard: read usage, decide, store the decision, enforce it, and then alert."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal

from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.core.ports import Clock
from lakeweir.core.records import DamagedError
from lakeweir.guard.enforcement.heartbeat import HEARTBEAT, Heartbeat, heartbeat_of
from lakeweir.guard.enforcement.kill_switch import Enforcer, adopt, woken_under
from lakeweir.guard.enforcement.second_line import Firing, SecondLine
from lakeweir.guard.enforcement.state import SWITCH, Allowance, Latch, Switch, read_teardowns
from lakeweir.guard.estimate.bill import BILL, Bill
from lakeweir.guard.estimate.calibration import calibrate
from lakeweir.guard.estimate.hourly_cost import draws_of
from lakeweir.guard.estimate.metering import measure
from lakeweir.guard.estimate.prices import PRICE_OF, PRICES
from lakeweir.guard.estimate.usage import USAGE, Correction, Draw, Usage
from lakeweir.guard.generation import GENERATION, Generation
from lakeweir.guard.ports import Compute, ComputeApi, CostFeed, Kind, Meter, PriceList, Resources
from lakeweir.guard.rule import decide as rule
from lakeweir.guard.rule.actions import Action
from lakeweir.guard.rule.facts import Facts, Policy
from lakeweir.guard.rule.warnings import unseen_under
from lakeweir.guard.storage import Memory, Scratch
from lakeweir.outputs.alerts import Alert, Outbox, Post

_SKU_HOLDS_FOR = timedelta(hours=6)


@dataclass(slots=True)
class Outcome:
    """What a tick, a kill or a resume did."""

    facts: Facts
    actions: list[Action]
    spend: Decimal | None = None
    unsent_because: dict[str, str] = field(default_factory=dict)
    """Why alerts could not be sent, by channel name."""


@dataclass(frozen=True)
class Guard:
    """The spend guard of one environment. The caller holds the lease."""

    policy: Policy
    memory: Memory
    feed: CostFeed
    resources: Resources
    compute_api_of: Callable[[Generation], ComputeApi]
    post: Post | None
    """Sends the alerts. If None, they wait in the outbox for a later tick."""
    clock: Clock
    price_list: PriceList | None = None
    second_line: SecondLine | None = None
    calibrate: Callable[[Bill, Usage, Decimal], dict[Meter, Correction]] = calibrate
    is_dry_run: bool = False

    def dry_run(self) -> "Guard":
        """Return a guard that reads and decides, and changes nothing."""
        return replace(self, memory=Scratch(self.memory), post=None, is_dry_run=True)

    def facts(self) -> Facts:
        return Facts.read(self.memory, self.policy, self.clock())

    def tick(self) -> Outcome:
        facts = self.facts()
        api = self._compute_api(facts)
        firing = self._firing(facts) if api else None
        self._look(facts, api, firing)
        spend, has_seen = facts.spend(facts.month), facts.usage.read_at == facts.now
        actions = rule.decide(facts, spend)
        if firing and has_seen:  # Undo nothing while the workspace cannot be read.
            facts.switch, action = adopt(facts.switch, firing), rule.of_a_firing(facts, firing)
            is_killed = facts.switch.latch or any(each.kind == "kill" for each in actions)
            actions += [] if is_killed and action.kind == "kill" else [action]
        outcome = Outcome(facts, [], spend)
        self._take(outcome, actions)
        beat = heartbeat_of(facts, spend + facts.fixed_to_come()) if has_seen else None
        if beat:
            self.memory.write(HEARTBEAT, beat)
        if firing and has_seen and self.second_line and not self.is_dry_run:
            self._store(facts.switch)
            self.second_line.forget()
        try:
            return self._enforce(outcome, api)
        except Exception as error:
            # A fault of the guard's own comes again on each tick, so the second line takes over.
            if beat and facts.switch.latch and not isinstance(error, ServiceError):
                self.memory.write(HEARTBEAT, beat.changed(silent_at=facts.now))
            raise

    def kill(self, reason: str) -> Outcome:
        facts = self.facts()
        actions = [] if facts.switch.latch else [rule.kill_action(facts, reason)]
        return self._carry_out(facts, actions)

    def resume(self, reason: str, allowance: Allowance | None) -> Outcome:
        facts = self.facts()
        before = facts.switch
        facts.switch = before.changed(latch=None, allowance=allowance or before.allowance)
        facts.usage = facts.usage.changed(running=()) if before.latch else facts.usage
        if again := rule.reason_to_kill(facts, facts.spend(facts.month)):
            raise UsageError(
                f"The next tick would stop compute again: {again}. Raise the budget for a while "
                "with `weir guard resume --budget N`, or wait for the next month."
            )
        key = f"resume {facts.now} after {len(before.outbox.taken)}"
        detail = rule.after_allowance(facts) if facts.allowance else ""
        actions = [facts.action("resume", key, reason, detail)] if before.latch or allowance else []
        return self._carry_out(facts, actions)

    def _firing(self, facts: Facts) -> Firing | None:
        """Return what the second line has done, or None if its notes cannot be read."""
        with suppress(ServiceError):
            if self.second_line and facts.generation:
                return self.second_line.firing(facts.generation)
        return None

    def _look(self, facts: Facts, api: ComputeApi | None, firing: Firing | None) -> None:
        now, generation = facts.now, facts.generation
        self._read_prices(facts)
        earlier = facts.bill.days, facts.bill.settled_before
        self._read_bill(facts)
        is_news = earlier != (facts.bill.days, facts.bill.settled_before)
        free = self._free_until(facts, generation if api else None)
        rates, declared = facts.rates, facts.budget.rates.model_fields_set
        prices = {meter: getattr(rates, name) for meter, name in PRICE_OF.items()}
        is_repriced = prices != facts.usage.prices
        if is_repriced:
            given = [meter for meter, name in PRICE_OF.items() if name in declared]
            facts.usage = facts.usage.at_prices(prices, given)
        usage = measure(
            *(facts.usage, api, rates, now),
            has_nat=facts.has_nat,
            free_until=free,
            job_id=generation.job_id if generation else None,
            stopped_by=self._stopped_by(firing, now) if firing else None,
        )
        if is_repriced or is_news:
            usage = usage.changed(corrections=self.calibrate(facts.bill, usage, facts.negligible))
        facts.usage = usage
        self.memory.write(USAGE, usage)

    def _stopped_by(self, firing: Firing, now: datetime) -> datetime | None:
        """Return the time by which the second line had stopped all compute, if it is known."""
        with suppress(DamagedError):
            if last := self.memory.read(HEARTBEAT, Heartbeat):
                return min(now, max(last.safe_until, firing.at))
        return None

    def _read_prices(self, facts: Facts) -> None:
        other, prices = facts.bill.other_currency, facts.prices
        asked = self.policy.region, (facts.budget.currency, *filter(None, [other])), facts.now
        if self.price_list and prices.is_due(*asked):
            facts.prices = prices.read_again(self.price_list, *asked)
            self.memory.write(PRICES, facts.prices)

    def _read_bill(self, facts: Facts) -> None:
        if facts.bill.is_due(facts.now):
            groups = facts.generation.groups if facts.generation else ()
            bill = facts.bill.changed(remembered=facts.bill.remembered.union(groups))
            facts.bill = bill.read_again(self.feed, facts.budget.currency, facts.prices, facts.now)
            self.memory.write(BILL, facts.bill)

    def _free_until(self, facts: Facts, generation: Generation | None) -> datetime | None:
        """Return when the free trial ends. If Azure cannot say, reuse its answer for 6 hours."""
        usage, free = facts.usage, None
        try:
            if generation and (end := generation.trial_ends_at) and usage.read_at < end:
                free = end if self.resources.is_trial(generation.workspace_id) else None
        except ServiceError as error:
            since = usage.sku_failing_since or facts.now
            facts.usage = usage.changed(sku_failing_since=since, sku_failure=str(error))
            return usage.free_until if facts.now - since < _SKU_HOLDS_FOR else None
        if usage.sku_failure:
            facts.usage = usage.changed(sku_failing_since=None, sku_failure="")
        return free

    def _compute_api(self, facts: Facts) -> ComputeApi | None:
        order = read_teardowns(self.memory).order_for(facts.generation)
        if facts.generation is None or (order and order.is_workspace_gone):
            return None
        return self.compute_api_of(facts.generation)

    def _carry_out(self, facts: Facts, actions: list[Action]) -> Outcome:
        api, outcome = self._compute_api(facts), Outcome(facts, [])
        self._take(outcome, actions)
        return self._enforce(outcome, api)

    def _enforce(self, outcome: Outcome, api: ComputeApi | None) -> Outcome:
        facts = outcome.facts
        if api and not facts.switch.is_at_rest and not self.is_dry_run:
            enforcer = Enforcer(api, facts.switch, self._store, facts.now)
            if latch := facts.switch.latch:
                self._hold(facts, enforcer, latch)
            else:
                facts.switch = enforcer.restore(lambda old, id_: self._follow(facts, old, id_))
                outcome.actions += enforcer.warnings
        self._take(outcome, rule.after_enforcing(facts))
        if self.post and facts.switch.outbox.unsent:
            self._send(outcome, self.post)
        return outcome

    def _hold(self, facts: Facts, enforcer: Enforcer, latch: Latch) -> None:
        def cost(*draws: Draw) -> str:
            return f"{facts.budget.money(facts.burn_of(draws))} an hour"

        usage, unseen = facts.usage, unseen_under(facts, latch)
        unlisted = [
            *(f"{d.name} ({cost(d)})" for d in usage.running if d.name.startswith(Kind.NOTEBOOK)),
            *(f"{d.meter} compute that only the bill shows ({cost(d)})" for d in unseen),
        ]
        woken = woken_under(facts, latch)
        facts.switch = enforcer.hold(
            latch, lambda each: cost(*draws_of(each, facts.rates)), unlisted, woken
        )
        if usage.running and not facts.switch.trouble:
            left = (facts.switch.latch or latch).unstoppable
            on = tuple(d for d in usage.running if any(n.startswith(f"{d.name} (") for n in left))
            awake = {
                k: t for k, t in usage.awake_until.items() if {*usage.known.get(k, ())} & {*on}
            }
            facts.usage = usage.changed(running=on, awake_until=awake)
            self.memory.write(USAGE, facts.usage)

    def _follow(self, facts: Facts, old: Compute, new_id: str) -> None:
        """Put a recreated warehouse's id in the generation record, where the job looks for it."""
        generation = facts.generation
        if generation and (old.kind, old.id) == (Kind.WAREHOUSE, generation.warehouse_id):
            facts.generation = generation.changed(warehouse_id=new_id)
            self.memory.write(GENERATION, facts.generation)

    def _take(self, outcome: Outcome, actions: list[Action]) -> None:
        """Save the actions' alerts, and any kill's latch, in one write before anything stops."""
        if actions:
            switch = outcome.facts.switch
            kills = (Latch(at=a.at, reason=a.reason) for a in actions if a.kind == "kill")
            outbox = switch.outbox.plus(action.alert for action in actions)
            switch = switch.changed(latch=next(kills, switch.latch), outbox=outbox)
            self._store(switch)
            outcome.facts.switch = switch
            outcome.actions += actions

    def _send(self, outcome: Outcome, post: Post) -> None:
        facts = outcome.facts

        def amend(alert: Alert) -> Alert:
            if alert.kind != "kill":
                return alert
            return alert.changed(detail=f"{report(facts.switch)}\n\n{alert.detail}")

        def store(outbox: Outbox) -> None:
            facts.switch = facts.switch.changed(outbox=outbox)
            self._store(facts.switch)

        outcome.unsent_because = post.send(facts.switch.outbox, store, amend)

    def _store(self, switch: Switch) -> None:
        self.memory.write(SWITCH, switch)


def report(switch: Switch) -> str:
    """Describe what the kill switch has stopped, and what it could not."""
    if switch.latch is None:
        return "\n".join(switch.trouble) or "The kill switch has been lifted."
    others = switch.latch.unstoppable
    lines = [*switch.trouble] or [f"All {'other ' * bool(others)}compute is off."]
    if others:
        lines.append(f"Stop these by hand, since the guard cannot: {', '.join(others)}.")
    if deleted := ", ".join(str(each.compute) for each in switch.gone):
        lines.append(f"Deleted until the resume: {deleted}.")
    lines.append("Deliveries are still verified and archived. `weir guard resume` loads them.")
    return "\n".join(lines)
