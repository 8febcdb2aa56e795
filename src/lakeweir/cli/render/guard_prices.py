"""Prints the budgets, and the prices that the guard uses."""

from decimal import Decimal

from lakeweir.cli.output import print_table, say
from lakeweir.guard.estimate import PRICE_OF, UNCORRECTED, Prices, rates_of, sources_of
from lakeweir.guard.rule import Facts
from lakeweir.project.settings.budget import Budget
from lakeweir.project.settings.environments import Settings


def budgets(settings: Settings) -> dict[str, object]:
    each = settings.budgets
    totals: dict[str, Decimal] = {}
    for budget in each.values():
        totals[budget.currency] = totals.get(budget.currency, 0) + budget.monthly
    return {"environments": {name: b.monthly for name, b in each.items()}, "total": totals}


def print_budgets(settings: Settings) -> None:
    each = settings.budgets
    for currency in sorted({budget.currency for budget in each.values()}):
        amounts = {name: b.monthly for name, b in each.items() if b.currency == currency}
        parts = " + ".join(f"{name} {amount:,f}" for name, amount in amounts.items())
        say(f"Budget: {parts} = {currency} {sum(amounts.values()):,f} a month.")


def price_line(budget: Budget, region: str | None, prices: Prices) -> str:
    rates = rates_of(budget, region, prices)
    dbus = f"{_plain(rates.sql_dbu)} in a warehouse and {_plain(rates.job_dbu)} in a job"
    return f"{_origin(budget, region, prices)}: a DBU costs {budget.currency} {dbus}."


def print_prices(facts: Facts) -> None:
    budget, region, prices = facts.budget, facts.policy.region, facts.prices
    say(f"\n{_origin(budget, region, prices)}, in {budget.currency}.")
    rows = ((m["rate"], m["price"], m["source"], m["factor"]) for m in _meters(facts))
    print_table(["Rate", "Price", "From", "Factor by the bill"], rows)
    if (other := facts.bill.other_currency) and (rate := _exchange_rate(facts)):
        whose = "Azure's own" if prices.knows(other) and prices.knows(budget.currency) else "rough"
        say(f"The bill is in {other}, and counts at {rate} {budget.currency} each ({whose}).")


def prices_document(facts: Facts) -> dict[str, object]:
    prices, is_listed = facts.prices, facts.prices.listed_for(facts.policy.region)
    return {
        "region": prices.region if is_listed else None,
        "read_at": prices.read_at if is_listed else None,
        "bill_currency": facts.bill.other_currency or facts.budget.currency,
        "exchange_rate": _exchange_rate(facts),
        "meters": _meters(facts),
    }


def price_warnings(facts: Facts) -> list[str]:
    prices, other = facts.prices, facts.bill.other_currency
    warnings = [f"Azure's prices cannot be read. {prices.failure}"] if prices.failure else []
    if other and other != prices.azure_budget_in and _exchange_rate(facts):
        warnings.append(
            f"Azure's own budget is in {other}, and no deployment has converted its amount. "
            "`weir deploy` does, as an Owner."
        )
    return warnings


def _origin(budget: Budget, region: str | None, prices: Prices) -> str:
    whose = "the dearest region's"
    if prices.listed_for(region):
        whose = f"Azure's for {prices.region}, as of {prices.read_at:%Y-%m-%d}"
    is_given = budget.rates.model_fields_set & {*PRICE_OF.values()}
    return f"Prices are {whose}{', but for those in weir.yml' * bool(is_given)}"


def _meters(facts: Facts) -> list[dict[str, object]]:
    sources = sources_of(facts.budget, facts.policy.region, facts.prices)
    return [
        {
            "meter": meter,
            "rate": name,
            "price": _plain(getattr(facts.rates, name)),
            "source": sources[name],
            "factor": round(facts.usage.corrections.get(meter, UNCORRECTED).factor, 2),
        }
        for meter, name in PRICE_OF.items()
    ]


def _exchange_rate(facts: Facts) -> Decimal | None:
    """Return the value of one unit of the bill's currency, in the budget's."""
    ours = facts.budget.currency
    rate = facts.prices.exchange(facts.bill.other_currency or ours, ours)
    return rate and _plain(rate)


def _plain(amount: Decimal) -> Decimal:
    """Round to between two and six decimals."""
    amount = round(amount, 6)
    return round(amount, 2) if amount == round(amount, 2) else amount.normalize()
