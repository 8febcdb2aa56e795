"""The guard's main rule: when spend calls for an alert or a kill."""

from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal

from lakeweir.guard.enforcement.second_line import Firing
from lakeweir.guard.estimate.usage import Draw, Usage
from lakeweir.guard.months import month_before, month_of, start_of, when
from lakeweir.guard.ports import Kind, Meter
from lakeweir.guard.rule.actions import Action
from lakeweir.guard.rule.facts import Facts
from lakeweir.guard.rule.outlook import describe
from lakeweir.guard.rule.warnings import of_failures, of_recoveries, of_trouble, under_latch

_LOOK_AHEAD = timedelta(minutes=15)
"""How long compute may run on if the guard dies now. The second line takes up to 13 minutes."""
_A_DAY = timedelta(days=1)
_NOTEBOOK_DAYS = 3
_ZERO = Decimal(0)


def decide(facts: Facts, spend: Decimal) -> list[Action]:
    """Return the new actions that this month's spend calls for. A kill comes first."""
    reason = None if facts.switch.latch else reason_to_kill(facts, spend)
    actions = [
        *([kill_action(facts, reason)] if reason else []),
        *_alerts(facts, facts.month, spend),
        *_of_a_fresh_bill(facts),
        *of_failures(facts),
        *of_recoveries(facts),
        *_lapse(facts),
    ]
    return _untaken(facts, actions)


def after_enforcing(facts: Facts) -> list[Action]:
    latch = facts.switch.latch
    return _untaken(facts, [*(under_latch(facts, latch) if latch else ()), *of_trouble(facts)])


def _untaken(facts: Facts, actions: list[Action]) -> list[Action]:
    return [action for action in actions if action.key not in facts.switch.outbox.taken]


def reason_to_kill(facts: Facts, spend: Decimal) -> str | None:
    money, committed = facts.budget.money, spend + facts.fixed_to_come()
    if committed >= facts.kill_point:
        return (
            f"the month is committed to {money(committed)}, "
            f"and the kill point is {money(facts.kill_point)}"
        )
    if committed + (run_on := cost_of_stopping(facts)) > facts.limit:
        return (
            f"the month is committed to {money(committed)}, and the {money(run_on)} that could be "
            f"spent before everything stops would pass {money(facts.limit)}"
        )
    return None


def cost_of_stopping(facts: Facts) -> Decimal:
    """Return what could still be spent between a kill and the moment that all has stopped."""
    return room_for_the_unseen(facts) + facts.cost_of(facts.usage.running, facts.now + _LOOK_AHEAD)


def room_for_the_unseen(facts: Facts) -> Decimal:
    """Return a safety margin for usage that only the bill shows, at most 10% of the budget."""
    unexplained = facts.cost_of(facts.unexplained, facts.now + _A_DAY)
    return min(unexplained + _room_for_notebooks(facts), facts.limit / 10)


def _room_for_notebooks(facts: Facts) -> Decimal:
    """Return a margin for notebooks: a day's cost, plus the month's until 3 days have settled."""
    if not (costs := _notebooks_by_day(facts.usage)):
        return _ZERO
    recent = (cost for day, cost in costs.items() if (facts.now.date() - day).days < _NOTEBOOK_DAYS)
    pace = Draw(Meter.INTERACTIVE, "", max(recent, default=_ZERO) / 24)
    room = facts.cost_of([pace], facts.now + _A_DAY)
    if sum(day < facts.bill.settled_before for day in costs) < _NOTEBOOK_DAYS:
        room += sum((cost for day, cost in costs.items() if day >= facts.month), _ZERO)
    return room


def _notebooks_by_day(usage: Usage) -> dict[date, Decimal]:
    """Return the cost of notebooks on each day that a trial did not make free."""
    costs: dict[date, Decimal] = {}
    for day, meters in usage.listed.items():
        if Meter.INTERACTIVE in meters and usage.payable[day][Meter.INTERACTIVE]:
            for name, cost in meters[Meter.INTERACTIVE].items():
                if name.startswith(Kind.NOTEBOOK):
                    costs[day] = costs.get(day, _ZERO) + cost
    return costs


def kill_action(facts: Facts, reason: str) -> Action:
    key = f"kill {facts.now} after {len(facts.switch.outbox.taken)}"
    return facts.action("kill", key, reason, describe(facts, facts.month, forecasts=False))


def _alerts(facts: Facts, month: date, spend: Decimal) -> Iterator[Action]:
    budget, taken = facts.budget, facts.switch.outbox.taken
    for threshold in (each for each in facts.thresholds if each <= spend):
        if (key := f"{month} reached {threshold.normalize():f}") not in taken:
            reason = (
                f"spend in {month:%B} has reached {budget.money(threshold)}, "
                f"of a budget of {facts.limit:,.2f}"
            )
            yield facts.action("alert", key, reason, describe(facts, month), threshold=threshold)


def _of_a_fresh_bill(facts: Facts) -> Iterator[Action]:
    if facts.bill.read_at != facts.now:
        return
    if facts.usage.watched_since < start_of(facts.month):
        last = month_before(facts.month)
        yield from _alerts(facts, last, facts.spend(last))
    yield from _too_large(facts)


def _too_large(facts: Facts) -> Iterator[Action]:
    budget, largest = facts.budget, facts.usage.largest
    if largest and (a_tick := facts.burn_of([largest]) / 12) > budget.monthly - budget.kill_at:
        yield facts.warning(
            "budget-alert",
            f"{largest} is too large",
            f"{largest.name} can pass the budget between two ticks",
            f"Five minutes of it cost {budget.money(a_tick)}, which is more than lies between "
            "`kill_at` and the budget. Make it smaller, or lower `kill_at`.",
        )


def after_allowance(facts: Facts) -> str:
    budget = facts.budget
    deletes = ", and a bill that has reached it deletes the workspace" * facts.policy.tears_down
    return f"After that the budget is {budget.money(budget.monthly)} again{deletes}."


def _lapse(facts: Facts) -> Iterator[Action]:
    """Warn 72 and 24 hours before a raised budget ends, unless it ends with the month."""
    allowance = facts.allowance
    end = start_of(allowance.until + timedelta(days=1)) if allowance else facts.month_end
    if end < facts.month_end and (left := end - facts.now) <= timedelta(hours=72):
        hours = 24 if left <= timedelta(hours=24) else 72
        reason = f"the raised budget ends within {hours} hours, at {when(end)}"
        detail = f"{after_allowance(facts)} `weir guard resume --budget N` extends it."
        yield facts.warning("budget-alert", f"{hours} before {end}", reason, detail)


def of_a_firing(facts: Facts, firing: Firing) -> Action:
    """Return a warning that the second line fired, or a kill if Azure's own budget was spent."""
    is_comparable = not (facts.allowance or facts.bill.other_currency)
    if firing.cause == "budget" and is_comparable and month_of(firing.at) == facts.month:
        return kill_action(facts, "Azure's own budget is spent")
    why = "the guard was silent" if firing.cause == "heartbeat" else "Azure's own budget was spent"
    deleted = "".join(f" It deleted {each.compute}." for each in firing.deleted)
    detail = (
        f"It stopped the warehouses and paused the job.{deleted} "
        "The guard now undoes that, unless the kill switch holds."
    )
    reason = f"the second line fired at {when(firing.at)}, because {why}"
    return facts.warning("guard-silent", f"second line {firing.at}", reason, detail)
