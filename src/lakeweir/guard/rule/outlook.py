"""The month's spend so far and its forecast, for `weir guard status` and for alerts."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal

from lakeweir.core.records import Exact, Value
from lakeweir.guard.estimate.hourly_cost import fixed_draws
from lakeweir.guard.estimate.usage import FIXED, UNCORRECTED, Draw
from lakeweir.guard.months import hours_between, month_after, start_of, when
from lakeweir.guard.ports import Meter
from lakeweir.guard.rule.facts import UNEXPLAINED, Facts

_PACE_OF = timedelta(days=3)
_CENT = Decimal("0.01")


class Driver(Value):
    name: str
    meter: Meter
    at_list_price: Exact


class MeterFigures(Value):
    meter: Meter
    billed: Exact | None
    estimated: Exact
    at_list_price: Exact
    factor: Exact
    """Billed prices divided by list prices. `estimated` already includes this correction."""


class Outlook(Value):
    month: str
    currency: str
    budget: Exact
    kill_at: Exact
    billed: Exact | None
    """Azure's bill for the month so far. None if it has never been read."""
    estimated: Exact
    at_list_price: Exact
    spend: Exact
    committed: Exact
    burn_per_hour: Exact
    """The cost of the compute that is running, and of what only the bill shows."""
    forecast: Exact
    """The month's total at the pace of the last three days, if nothing stops compute."""
    kill_expected_at: datetime | None
    kill_at_this_burn: datetime | None
    month_after_trial: Exact | None
    """What a whole month would cost at the current pace, once the free trial has ended."""
    meters: tuple[MeterFigures, ...]
    drivers: tuple[Driver, ...]


def outlook_of(facts: Facts) -> Outlook:
    month, usage = facts.month, facts.usage
    spend = facts.spend(month)
    ahead, pace = _Forecast(facts, spend + facts.fixed_to_come()), _pace(facts)
    meters, burning = _meters(facts, month), (*usage.running, *facts.unexplained)
    draws = (*pace, *fixed_draws(facts.rates, has_nat=facts.has_nat))
    whole = facts.burn_of(draws) * hours_between(start_of(month), facts.month_end)
    return Outlook(
        month=f"{month:%Y-%m}",
        currency=facts.budget.currency,
        budget=facts.limit,
        kill_at=facts.kill_point,
        billed=_cents(facts.bill.of_month(month)) if facts.bill.days else None,
        estimated=_cents(sum(each.estimated for each in meters)),
        at_list_price=_cents(sum(each.at_list_price for each in meters)),
        spend=_cents(spend),
        committed=_cents(ahead.committed),
        burn_per_hour=_cents(facts.burn_of(burning)),
        forecast=_cents(ahead.total(pace, facts.month_end)),
        kill_expected_at=ahead.kill_time(pace),
        kill_at_this_burn=ahead.kill_time(burning),
        month_after_trial=_cents(whole) if usage.free_until else None,
        meters=meters,
        drivers=drivers_of(facts, month),
    )


def drivers_of(facts: Facts, month: date) -> tuple[Driver, ...]:
    costs = facts.usage.listed_between(month, month_after(month))
    for each in _meters(facts, month):
        seen = each.at_list_price * each.factor
        if (unseen := max(each.billed or 0, each.estimated) - seen) > facts.budget.monthly / 100:
            costs[each.meter, UNEXPLAINED] = unseen
    drivers = (Driver(name=n, meter=m, at_list_price=_cents(c)) for (m, n), c in costs.items())
    return tuple(sorted((d for d in drivers if d.at_list_price), key=lambda d: -d.at_list_price))


def describe(facts: Facts, month: date, *, forecasts: bool = True) -> str:
    """Return the body of an alert about a month's spend."""
    money, bill = facts.budget.money, facts.bill
    billed = money(bill.of_month(month)) if bill.days else "unknown"
    read = f", as read at {when(bill.read_at)}" if bill.read_at else ""
    lines = [f"Spend in {month:%B}: {money(facts.spend(month))}. Billed: {billed}{read}."]
    if forecasts and month == facts.month:
        outlook = outlook_of(facts)
        kill = outlook.kill_expected_at
        then = f", and compute is stopped at about {when(kill)}" if kill else ""
        lines.append(f"Forecast for the month: {money(outlook.forecast)}{then}.")
    if drivers := drivers_of(facts, month)[:5]:
        lines += ["", "What drove it, at list price:"]
        lines += [f"  {money(d.at_list_price)}  {d.name} ({d.meter})" for d in drivers]
    return "\n".join(lines)


@dataclass(frozen=True)
class _Forecast:
    facts: Facts
    committed: Decimal

    def total(self, draws: tuple[Draw, ...], until: datetime) -> Decimal:
        facts = self.facts
        last = facts.now if facts.switch.latch or not facts.generation else facts.teardown_at
        return self.committed + facts.cost_of(draws, min(until, last or until))

    def kill_time(self, draws: tuple[Draw, ...]) -> datetime | None:
        early, late, point = self.facts.now, self.facts.month_end, self.facts.kill_point
        if self.facts.switch.latch or self.total(draws, late) < point:
            return None
        while late - early > timedelta(seconds=30):
            middle = early + (late - early) / 2
            early, late = (middle, late) if self.total(draws, middle) < point else (early, middle)
        return late.replace(second=0, microsecond=0)


def _pace(facts: Facts) -> tuple[Draw, ...]:
    usage = facts.usage
    first = max((facts.now - _PACE_OF).date(), usage.watched_since.date().replace(day=1))
    first = max(first, min(usage.listed, default=first))
    hours = max(hours_between(start_of(first), usage.read_at), Decimal(1))
    recent = usage.listed_between(first, date.max).items()
    seen = (Draw(m, name, cost / hours) for (m, name), cost in recent if m not in FIXED)
    return (*seen, *facts.unexplained)


def _meters(facts: Facts, month: date) -> tuple[MeterFigures, ...]:
    end = month_after(month)
    listed = facts.usage.listed_between(month, end)
    estimated = {day: facts.estimate(day) for day in facts.usage.payable if month <= day < end}

    def total(days: dict[date, dict[Meter, Decimal]], meter: Meter) -> Decimal:
        return _cents(sum(m.get(meter, 0) for day, m in days.items() if month <= day < end))

    figures = (
        MeterFigures(
            meter=meter,
            billed=total(facts.bill.days, meter) if facts.bill.days else None,
            estimated=total(estimated, meter),
            factor=facts.usage.corrections.get(meter, UNCORRECTED).factor,
            at_list_price=_cents(sum(cost for (m, _), cost in listed.items() if m == meter)),
        )
        for meter in Meter
    )
    return tuple(each for each in figures if each.billed or each.at_list_price)


def _cents(amount: Decimal | int) -> Decimal:
    return Decimal(amount).quantize(_CENT)
