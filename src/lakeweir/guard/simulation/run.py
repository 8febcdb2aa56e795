"""Running a scenario through the real guard and teardown, one simulated tick at a time.

A tick at which nothing has changed, and nothing can fall due, is left out. The next one catches up.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal

from lakeweir.core.errors import UsageError
from lakeweir.core.records import Exact, Value
from lakeweir.guard.enforcement.state import Allowance, why_nothing_may_start
from lakeweir.guard.enforcement.teardown import Teardown
from lakeweir.guard.estimate.bill import total_of
from lakeweir.guard.generation import GENERATION
from lakeweir.guard.months import last_day_of, month_of
from lakeweir.guard.rule.actions import Action
from lakeweir.guard.rule.decide import cost_of_stopping
from lakeweir.guard.rule.facts import Facts, Policy
from lakeweir.guard.rule.pace import pace_of
from lakeweir.guard.rule.warnings import BILL_MAY_FAIL_FOR
from lakeweir.guard.simulation.books import PUBLISHED_EVERY
from lakeweir.guard.simulation.cloud import Cloud
from lakeweir.guard.simulation.scenario import Deliveries, Resume, Scenario
from lakeweir.guard.simulation.second_line import LogicApp
from lakeweir.guard.simulation.timeline import DAY, HOUR, MINUTE, NEVER, Timeline, moment
from lakeweir.guard.storage import Memory, Scratch
from lakeweir.guard.watch import Guard
from lakeweir.outputs.alerts import Alert, Post, Route
from lakeweir.project.settings.budget import Budget, Rates

_TICK = 5 * MINUTE
_SAMPLE_EVERY = 6 * HOUR
_SLACK = 3
"""A safety factor on the hourly cost, when working out how many ticks can be skipped."""


class Sample(Value):
    """The month's true, billed and estimated spend at one moment."""

    at: datetime
    true: Exact
    billed: Exact
    estimated: Exact


@dataclass
class Story:
    """The result of a simulation: the guard's actions, and the spend over time."""

    events: list[Action] = field(default_factory=list)
    mailed: dict[str, datetime] = field(default_factory=dict)
    """When each event was mailed, by its key."""
    spent_by: dict[str, Decimal] = field(default_factory=dict)
    """The month's true spend when each event was mailed, by its key."""
    months: dict[str, Decimal] = field(default_factory=dict)
    """What was truly payable for each month."""
    loads: list[datetime] = field(default_factory=list)
    """When the pipeline ran, in a scenario with deliveries."""
    samples: list[Sample] = field(default_factory=list)
    last_facts: Facts | None = None


def simulate(scenario: Scenario, budget: Budget, *, every_tick: bool = False) -> Story:
    known = Decimal(f"{1 - scenario.rates_low_percent / 100:.6f}")
    fixed = {name: getattr(scenario, name) * known for name in ("fixed_per_day", "nat_per_day")}
    believed = replace(budget, rates=budget.rates.model_copy(update=fixed))
    return _Simulation(scenario, budget, believed, is_blind=False).run(every_tick=every_tick)


def simulate_bill_only(scenario: Scenario, budget: Budget) -> Story:
    """Simulate a guard that sees only the bill: zero rates, no calibration and no second line."""
    blind = replace(budget, rates=Rates(**dict.fromkeys(Rates.model_fields, Decimal(0))))
    return _Simulation(scenario, budget, blind, is_blind=True).run(every_tick=False)


class _Simulation:
    def __init__(
        self, scenario: Scenario, budget: Budget, believed: Budget, *, is_blind: bool
    ) -> None:
        self._timeline = timeline = Timeline(scenario)
        self._story, self._memory, self._is_blind = Story(), Scratch(), is_blind
        self._cloud = cloud = Cloud(timeline, budget)
        self._memory.write(GENERATION, cloud.generation)
        policy = Policy(believed, tears_down=scenario.teardown, region=scenario.region)
        post = Post([Route("mail", self._mail)], timeline.now)
        services = cloud.resources, lambda _: cloud, post, timeline.now
        self._teardown = Teardown(policy, self._memory, *services)
        self._second_line = None if is_blind else LogicApp(timeline, cloud, self._memory)
        guard = Guard(policy, self._memory, cloud.books, *services, cloud.books, self._second_line)
        self._guard = replace(guard, calibrate=lambda *_: {}) if is_blind else guard
        given = timeline, cloud, self._memory, policy
        self._launcher = _Launcher(scenario.deliveries, *given) if scenario.deliveries else None
        self._resumes = sorted(scenario.resumes, key=lambda resume: resume.on_day)
        self._appointments = deque(sorted(_appointments(timeline)))

    def run(self, *, every_tick: bool) -> Story:
        timeline, story, next_sample = self._timeline, self._story, self._timeline.start
        while timeline.seconds < timeline.end:
            while self._resumes and timeline.on_day(self._resumes[0].on_day) <= timeline.seconds:
                self._resume(self._resumes.pop(0))
            due = timeline.seconds if "guard" in timeline.down else self._tick()
            if timeline.seconds >= next_sample:
                story.samples.append(self._sample(self._guard.facts()))
                next_sample += _SAMPLE_EVERY
            later = timeline.seconds + _TICK
            if not every_tick and due > later:
                due = min(due, next_sample)
                later = max(later, due + (timeline.start - due) % _TICK)  # Up to a whole tick.
            self._wait_until(min(later, timeline.end))
        story.months = self._cloud.books.true_months()
        story.loads = [moment(at) for job in self._cloud.pipeline[:1] for at, _ in job.history]
        return story

    def _tick(self) -> int:
        """Tick the guard, teardown and launcher, and return when a tick is next needed."""
        now, story, appointments = self._timeline.seconds, self._story, self._appointments
        outcome, step = self._guard.tick(), self._teardown.tick()
        story.events += outcome.actions + step.actions
        story.last_facts = outcome.facts
        launch = self._launcher.tick() if self._launcher else NEVER
        if outcome.actions or step.state.order or outcome.spend is None:
            return now
        while appointments[0] <= now:
            appointments.popleft()
        looks = not self._is_blind or outcome.facts.switch.latch
        change = self._cloud.next_change() if looks else NEVER
        due = min(launch, change, appointments[0], _next_news(now))
        if due <= now + _TICK:
            return due
        # Rounded down, so that the tick which reaches a limit is not passed over.
        return min(due, _next_limit(outcome.facts, outcome.spend) - _TICK + 1)

    def _wait_until(self, end: int) -> None:
        while self._second_line and (look := self._second_line.next_look()) <= end:
            self._cloud.run_until(look)
            self._second_line.look()
        self._cloud.run_until(end)

    def _resume(self, resume: Resume) -> None:
        now = self._timeline.now()
        until = resume.until or last_day_of(month_of(now))
        allowance = Allowance(monthly=resume.budget, until=until) if resume.budget else None
        reason = f"a person resumed{f' with a budget of {resume.budget}' if allowance else ''}"
        try:
            self._story.events += self._guard.resume(reason, allowance).actions
        except UsageError as error:
            reason = "a resume was refused, since the next tick would kill again"
            refusal = Action(kind="warning", key="", at=now, reason=reason, detail=str(error))
            self._story.events.append(refusal)

    def _mail(self, alert: Alert) -> None:
        self._timeline.require("mail")
        self._story.mailed[alert.key] = now = self._timeline.now()
        self._story.spent_by[alert.key] = self._cloud.books.true_in(month_of(now))

    def _sample(self, facts: Facts) -> Sample:
        month = facts.month
        days = (meters for day, meters in facts.usage.payable.items() if day >= month)
        return Sample(
            at=facts.now,
            true=self._cloud.books.true_in(month),
            billed=round(facts.bill.of_month(month), 2),
            estimated=round(total_of(days), 2),
        )


@dataclass
class _Launcher:
    """The simulated launcher, which starts pipeline runs by the real pacing rule."""

    deliveries: Deliveries
    timeline: Timeline
    cloud: Cloud
    memory: Memory
    policy: Policy

    def __post_init__(self) -> None:
        self._last = self._free_at = self.timeline.start

    def tick(self) -> int:
        """Start a run if one is due, and return when there may next be something to do."""
        now, deliveries = self.timeline.seconds, self.deliveries
        if now < (ready := max(self._free_at, self._last + deliveries.batch_minutes * MINUTE)):
            return ready
        facts = Facts.read(self.memory, self.policy, self.timeline.now())
        if not facts.generation or why_nothing_may_start(self.memory, facts.generation):
            return NEVER
        if (pace := pace_of(facts, moment(self._last))) and pace.not_before > facts.now:
            return int(pace.not_before.timestamp())
        minutes = deliveries.run_minutes + deliveries.minutes_per_day * (now - self._last) / DAY
        self._last, self._free_at = now, now + round(minutes * MINUTE)
        for each in self.cloud.pipeline:
            each.wanted.append((now, self._free_at))
        return self._free_at


def _appointments(timeline: Timeline) -> Iterator[int]:
    """Yield the times at which a tick must run: around outages, at resumes and in a trial."""
    scenario = timeline.scenario
    yield from (edge + offset for edge in timeline.edges for offset in range(-_TICK, HOUR, _TICK))
    days = (*(resume.on_day for resume in scenario.resumes), scenario.upgraded_on_day or 1)
    yield from map(timeline.on_day, (*days, *range(1, 2 + (scenario.trial_days or 0))))
    yield NEVER


def _next_news(now: int) -> int:
    """Return when the bill is next published, or one more of its days is settled."""
    return min(
        (now // PUBLISHED_EVERY + 1) * PUBLISHED_EVERY, ((now - HOUR) // DAY + 1) * DAY + HOUR
    )


def _next_limit(facts: Facts, spend: Decimal) -> int:
    """Return the soonest that spend could reach an alert or the kill, or a failure be reported."""
    usage, switch, now = facts.usage, facts.switch, int(facts.now.timestamp())
    if usage.failing_since or switch.trouble or (switch.originals and not switch.latch):
        return now
    gap = min([each - spend for each in facts.thresholds if each > spend], default=facts.limit)
    if not switch.latch:
        committed = spend + facts.fixed_to_come()
        gap = min(gap, facts.kill_point - committed)
        if committed > facts.limit / 2 or usage.running:
            gap = min(gap, facts.limit - committed - cost_of_stopping(facts))
    fixed = facts.rates.fixed_per_day + facts.rates.nat_per_day * facts.has_nat
    beyond = sum(each.beyond for each in usage.corrections.values() if each.beyond > 0)
    burn = facts.burn_of(usage.running) + (fixed + beyond) / 24
    soonest = now + int(gap / (burn * _SLACK) * HOUR) if burn else NEVER
    if (since := facts.bill.failing_since) and (told := since + BILL_MAY_FAIL_FOR) > facts.now:
        return min(soonest, int(told.timestamp()))
    return soonest
