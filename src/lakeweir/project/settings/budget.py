"""The `budget` of `weir.yml`: as it is declared, and with its defaults filled in."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Self

from pydantic import AfterValidator, Field

from lakeweir.project.parsing.schema import Declared, OneOrMore
from lakeweir.project.settings.list_prices import ROUGHLY_PER_DOLLAR, USUAL_PER_DAY

Amount = Annotated[Decimal, Field(gt=0, lt=10**12)]
Rate = Annotated[Decimal, Field(ge=0, lt=10**9)]
Currency = Annotated[str, Field(pattern="^[A-Za-z]{3}$"), AfterValidator(str.upper)]

_ALERT_PERCENTS = (50, 75, 88, 95, 100)
_KILL_PERCENT = 95
_PIPELINE_PERCENT = Decimal(50)
_MAIN_PRICES = ("sql_dbu", "job_dbu", "cluster_dbu", "machine_hour", "fixed_per_day", "nat_per_day")


class Rates(Declared):
    """Prices that replace Azure's list. Each default is a fallback, in USD."""

    sql_dbu: Rate = Decimal("1.09")
    """The price of a warehouse's DBU, at the serverless rate."""
    job_dbu: Rate = Decimal("0.65")
    """The price of a job's or pipeline's DBU."""
    cluster_dbu: Rate = Decimal("0.55")
    """The price of an all-purpose cluster's DBU."""
    interactive_dbu: Rate = Decimal("1.14")
    """The price of a serverless notebook's or app's DBU."""
    serving_dbu: Rate = Decimal("0.112")
    """The price of a serving or vector search DBU."""
    database_dbu: Rate = Decimal("0.45")
    """The price of a Lakebase DBU."""
    machine_hour: Rate = Decimal("0.47")
    """The hourly price of a four-core machine, in classic compute or a pool."""
    fixed_per_day: Rate = USUAL_PER_DAY["fixed_per_day"]
    """The daily idle cost. Each deployment works it out."""
    nat_per_day: Rate = USUAL_PER_DAY["nat_per_day"]
    """The daily cost of a NAT gateway and its IP. Each deployment works it out."""
    job_dbus_per_hour: Rate = Decimal(4)
    """A guess at a serverless run's usage, which Databricks does not report."""
    notebook_dbus_per_hour: Rate = Decimal(4)
    """A guess at a serverless notebook's usage."""
    node_dbus_per_hour: Rate = Decimal(1)
    """A guess at the usage of each node of a cluster."""


class DeclaredBudget(Declared):
    """What each environment may spend in a calendar month, in UTC."""

    monthly: Amount | None = None
    """The amount. Every budget needs one."""
    currency: Currency | None = None
    """USD by default. A bill in another currency is converted."""
    alerts: OneOrMore[Amount] | None = None
    """The amounts that send an alert. By default 50, 75, 88, 95 and 100% of `monthly`."""
    kill_at: Amount | None = None
    """The amount at which the guard stops compute. By default 95% of `monthly`."""
    pipeline_percent: Annotated[Decimal, Field(gt=0, le=100)] = _PIPELINE_PERCENT
    """The share that Lakeweir's job may use of `kill_at` minus all other spending."""
    rates: Rates = Rates()
    """Your own prices."""

    def overridden_by(self, other: Self) -> Self:
        rates = self.rates.model_copy(update=_given(other.rates))
        return self.model_copy(update=_given(other) | {"rates": rates})


@dataclass(frozen=True)
class Budget:
    monthly: Decimal
    currency: str
    alerts: tuple[Decimal, ...]
    kill_at: Decimal
    rates: Rates
    """The declared rates. `guard.prices.rates_of` adds Azure's prices to them."""
    pipeline_percent: Decimal = _PIPELINE_PERCENT

    @classmethod
    def of(cls, declared: DeclaredBudget) -> Self:
        """Fill in the defaults. Raises `ValueError` if the amounts or currency cannot work."""
        monthly, rates, currency = declared.monthly, declared.rates, declared.currency or "USD"
        if monthly is None:
            raise ValueError("`monthly` is required")
        kill_at = declared.kill_at or monthly * _KILL_PERCENT / 100
        if kill_at > monthly:
            raise ValueError(
                f"`kill_at` is {kill_at}, above the monthly budget of {monthly}, so compute would "
                "be stopped too late; lower it"
            )
        given = rates.model_fields_set
        if currency not in ROUGHLY_PER_DOLLAR and not given.issuperset(_MAIN_PRICES):
            raise ValueError(
                f"Azure has no prices in {currency}, so choose a `currency` among "
                f"{', '.join(ROUGHLY_PER_DOLLAR)}, or under `rates` give these in {currency}: "
                + ", ".join(name for name in _MAIN_PRICES if name not in given)
            )
        exchange = 1 if "fixed_per_day" in given else ROUGHLY_PER_DOLLAR[currency]
        if (fixed := rates.fixed_per_day * exchange * 31) >= kill_at:
            raise ValueError(
                f"`rates.fixed_per_day` alone comes to {fixed:.2f} a month, so "
                f"nothing could run below `kill_at` of {kill_at}"
            )
        by_default = [monthly * percent / 100 for percent in _ALERT_PERCENTS]
        alerts = by_default if declared.alerts is None else declared.alerts
        ordered = tuple(sorted(set(alerts)))
        return cls(monthly, currency, ordered, kill_at, rates, declared.pipeline_percent)

    def money(self, amount: Decimal) -> str:
        return f"{self.currency} {amount:,.2f}"


def _given(declared: Declared) -> dict[str, object]:
    return {name: getattr(declared, name) for name in declared.model_fields_set}
