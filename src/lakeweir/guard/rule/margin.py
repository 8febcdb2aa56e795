"""The safety margin: what could still be spent between a kill and the moment all has stopped."""

from datetime import date, timedelta
from decimal import Decimal

from lakeweir.guard.estimate.usage import Draw, Usage
from lakeweir.guard.ports import Kind, Meter
from lakeweir.guard.rule.facts import Facts

_LOOK_AHEAD = timedelta(minutes=15)
"""If this tick is the last, the second line takes up to 13 minutes to stop a warehouse for good."""
_A_DAY = timedelta(days=1)
_NOTEBOOK_DAYS = 3
_ZERO = Decimal(0)


def cost_of_stopping(facts: Facts) -> Decimal:
    return room_for_the_unseen(facts) + facts.cost_of(facts.usage.running, facts.now + _LOOK_AHEAD)


def room_for_the_unseen(facts: Facts) -> Decimal:
    """Return the margin for unseen usage. It is capped: a much earlier kill would not stop that."""
    unexplained = facts.cost_of(facts.unexplained, facts.now + _A_DAY)
    return min(unexplained + _room_for_notebooks(facts), facts.limit / 10)


def _room_for_notebooks(facts: Facts) -> Decimal:
    """Return a day of notebooks' cost, plus this month's again until a few days have settled."""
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
