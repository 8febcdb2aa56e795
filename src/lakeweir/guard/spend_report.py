"""The report's section on spend, from the guard's records or from a simulated month."""

from datetime import date, timedelta
from decimal import Decimal

from lakeweir.guard.estimate.bill import total_of
from lakeweir.guard.estimate.prices import Prices, rates_of
from lakeweir.guard.months import last_day_of
from lakeweir.guard.ports import Meter
from lakeweir.guard.rule.facts import Facts
from lakeweir.guard.rule.outlook import outlook_of
from lakeweir.guard.simulation.run import simulate
from lakeweir.guard.simulation.scenario import built_in, load_scenario
from lakeweir.outputs.report import NoSpend, Spend, SpendDay
from lakeweir.project.settings.budget import Budget

_SCENARIO, _SIMULATED_DAYS = "quiet-month", 18
_STALE_AFTER = timedelta(minutes=15)
_ZERO = Decimal(0)
NO_BUDGET = NoSpend("No budget is set in weir.yml, so there is nothing to hold spend against.")
NEVER_TICKED = NoSpend("The guard has never ticked, so spend is unknown. See `weir guard status`.")


def simulated_spend(budget: Budget) -> Spend | NoSpend:
    scenario = load_scenario(str(built_in()[_SCENARIO]))
    idle = rates_of(budget, None, Prices()).fixed_per_day
    fixed = {"days": _SIMULATED_DAYS, "fixed_per_day": idle}
    facts = simulate(scenario.model_copy(update=fixed), budget).last_facts
    return spend_of(facts, scenario.about) if facts else NEVER_TICKED


def spend_of(facts: Facts, simulated: str | None = None) -> Spend:
    month, bill, usage = facts.month, facts.bill, facts.usage
    billed_to = max(bill.days, default=date.min)

    estimates = {day: facts.estimate(day) for day in usage.payable if day >= month}

    def billed(last: date) -> Decimal:
        return round(total_of(each for day, each in bill.days.items() if month <= day <= last), 2)

    def estimated(last: date) -> Decimal:
        """Return the month's estimate up to a day, rounded by meter as the month's total is."""
        days = [each for day, each in estimates.items() if day <= last]
        sums = (sum((each.get(meter, _ZERO) for each in days), _ZERO) for meter in Meter)
        return sum((round(each, 2) for each in sums), _ZERO)

    so_far = (month + timedelta(days=number) for number in range(facts.now.day))
    doubts = {
        "The bill cannot be read, so billed spend may be higher.": bill.failing_since,
        "Usage cannot be read, so the estimate may be too low.": usage.failing_since,
        "Azure's prices cannot be read, so the estimate may be off.": facts.prices.failure,
        "The guard has not ticked lately.": facts.now - usage.ticked_at > _STALE_AFTER,
    }
    outlook = outlook_of(facts)
    return Spend(
        currency=outlook.currency,
        billed=outlook.billed,
        estimated=outlook.estimated,
        spend=outlook.spend,
        forecast=outlook.forecast,
        budget=outlook.budget,
        kill_at=outlook.kill_at,
        kill_expected_at=outlook.kill_expected_at,
        thresholds=facts.thresholds,
        days=tuple(
            SpendDay(day, billed(day) if day <= billed_to else None, estimated(day))
            for day in so_far
        ),
        last_day=last_day_of(month),
        read_at=usage.ticked_at,
        doubts=tuple(doubt for doubt, holds in doubts.items() if holds),
        is_killed=facts.switch.latch is not None,
        simulated=simulated,
    )
