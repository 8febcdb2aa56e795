"""Prices a deployment: its idle cost, the guard's price list, and Azure's own budget."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property

from lakeweir.cloud.deploy.azure import Azure
from lakeweir.cloud.deploy.terraform.plan import Plan
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.core.errors import ServiceError
from lakeweir.core.records import R, read_record
from lakeweir.guard.estimate import BILL, PRICES, Bill, Prices
from lakeweir.guard.storage import Memory
from lakeweir.project.settings.list_prices import IDLE_PRICES, LOG_ALERT, IdlePrice, per_day

_DAYS_ASKED_ABOUT = timedelta(days=27)
_MOST_GROUPS = 50
_ROOM_FOR_DRIFT = Decimal("1.1")
_BY_FREQUENCY = {"PT1M": "3.00", "PT5M": "1.50", "PT10M": "1.00"}


@dataclass(frozen=True)
class LineItem:
    item: str
    count: int
    monthly: Decimal


def idle_prices(plans: Iterable[Plan]) -> Iterator[IdlePrice]:
    for resource in (each for plan in plans for each in plan.resources if each.action != "destroy"):
        if price := IDLE_PRICES.get(resource.type):
            often = resource.values["evaluation_frequency"] if resource.type == LOG_ALERT else ""
            yield price._replace(monthly=_BY_FREQUENCY.get(often, price.monthly))


def idle_cost(plans: Iterable[Plan]) -> list[LineItem]:
    counted = Counter(idle_prices(plans)).items()
    items = (LineItem(price.item, n, n * Decimal(price.monthly)) for price, n in counted)
    return sorted(items, key=lambda each: -each.monthly)


def currency_of_bill(azure: Azure, today: date) -> str:
    """Return the currency that Azure bills in, from any resource group's recent charges."""
    asked = {*list(azure.groups)[:_MOST_GROUPS], *azure.names.groups}
    return azure.bill.charges(asked, today - _DAYS_ASKED_ABOUT, today).currency


@dataclass(frozen=True)
class Pricing:
    """A deployment's prices. Neither the price list nor the bill can fail the deployment."""

    environment: CloudEnvironment
    azure: Azure

    @cached_property
    def prices(self) -> Prices:
        known, environment = self._stored(PRICES, Prices) or Prices(), self.environment
        if self.azure.price_list is None:
            return known
        currencies = self._currency, self.billed_in
        return known.read_again(
            self.azure.price_list, environment.settings.region, currencies, environment.clock()
        )

    @cached_property
    def billed_in(self) -> str:
        """The bill's currency, or the budget's until there is a bill."""
        with suppress(ServiceError):
            return currency_of_bill(self.azure, self.environment.clock().date())
        return (self._stored(BILL, Bill) or Bill()).other_currency or self._currency

    @property
    def exchange_rate(self) -> Decimal | None:
        """The exchange rate for the budget set in Azure, or None if the currencies are the same.

        It is a fixed rate and not the month's, since only an Owner can deploy a new amount.
        """
        rate = Prices().exchange(self._currency, self.billed_in)
        is_other = self.billed_in != self._currency
        return round(rate * _ROOM_FOR_DRIFT, 6) if rate and is_other else None

    def store(self, memory: Memory, plans: Mapping[str, Plan]) -> None:
        """Save the prices for the guard, with the idle costs from the plans if they show them."""
        prices = self.prices
        if "foundation" in plans:
            prices = prices.changed(azure_budget_in=self.billed_in)
        if "workspace" in plans:
            prices = prices.changed(idle=per_day(idle_prices(plans.values())))
        memory.write(PRICES, prices)

    @property
    def _currency(self) -> str:
        return self.environment.require_policy().budget.currency

    def _stored(self, path: str, kind: type[R]) -> R | None:
        if self.azure.has_lake:
            with suppress(ServiceError):  # The lake may be only partly created.
                return read_record(self.environment.lake, path, kind)
        return None
