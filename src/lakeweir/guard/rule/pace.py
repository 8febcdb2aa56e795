"""When the pipeline may run next, so that its share of the budget lasts the month."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from lakeweir.guard.estimate.hourly_cost import run_draws
from lakeweir.guard.months import hours_between, start_of
from lakeweir.guard.ports import Kind
from lakeweir.guard.rule.facts import Facts

_RUNS_COMPARED = 5
_DAILY = Decimal(23)
"""The most hours between runs, if the budget allows. Under 24, as runs start on a timer."""


class Pace(NamedTuple):
    not_before: datetime
    why: str
    is_out_of_money: bool = False
    """True if the budget allows no more runs this month, not even a retry."""


def pace_of(facts: Facts, last_launch: datetime | None = None) -> Pace | None:
    """Return when the next run may start. None while runs are free, or their cost is unknown."""
    loads, now, money = facts.usage.loads, facts.now, facts.budget.money
    if not (loads and facts.generation) or now < (facts.usage.free_until or now):
        return None
    warehouse = facts.usage.known.get(f"{Kind.WAREHOUSE}/{facts.generation.warehouse_id}", ())
    per_hour = facts.burn_of((*run_draws("", 0, facts.rates), *warehouse))
    starts, first = sorted(loads), start_of(facts.month)
    recent = [per_hour * hours_between(start, loads[start]) for start in starts[-_RUNS_COMPARED:]]
    if not (cost := sum(recent) / Decimal(len(recent))):
        return None
    left = facts.kill_point - facts.committed()
    # Room for a run that is dearer than any before, and for the bill's own noise.
    spare = left - max(recent) - facts.limit / 20
    if spare < cost and starts[-1] >= first:
        why = f"a run costs about {money(cost)}, and only {money(left)} is left before the kill"
        return Pace(facts.month_end, why, is_out_of_money=True)
    ran = sum((loads[start] - start for start in starts if start >= first), timedelta())
    spent = per_hour * hours_between(first, first + ran)
    share = min((left + spent) * facts.budget.pipeline_percent / 100 - spent, spare)
    last = max(starts[-1], last_launch or starts[-1])
    hours = hours_between(last, facts.month_end)
    wait = min(hours * cost / max(share, cost), max(_DAILY, hours * cost / max(spare, cost)))
    due = min(last + timedelta(minutes=int(wait * 60)), facts.month_end)
    why = (
        f"a run costs about {money(cost)}, and the pipeline has "
        f"{money(max(share, Decimal(0)))} of its share left for this month"
    )
    return Pace(due, why)
