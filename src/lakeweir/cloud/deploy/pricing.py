"""The prices that a deployment shows and leaves for the guard, and Azure's own budget."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property

from lakeweir.cloud.deploy.idle_cost import idle_prices
from lakeweir.cloud.deploy.terraform.plan import Plan
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.core.errors import ServiceError
from lakeweir.core.records import R, read_record
from lakeweir.guard.estimate.bill import BILL, Bill
from lakeweir.guard.estimate.prices import PRICES, Prices
from lakeweir.guard.ports import CostFeed, PriceList
from lakeweir.guard.storage import Memory
from lakeweir.project.settings.list_prices import per_day
from lakeweir.project.settings.names import Names

_DAYS_ASKED_ABOUT = timedelta(days=27)
_MOST_GROUPS = 50
_ROOM_FOR_DRIFT = Decimal("1.1")


def currency_of_bill(feed: CostFeed, names: Names, groups: Iterable[str], today: date) -> str:
    """Any of the subscription's groups will do, and ours may not exist yet."""
    asked = {*names.groups, *list(groups)[:_MOST_GROUPS]}
    return feed.charges(asked, today - _DAYS_ASKED_ABOUT, today).currency


@dataclass(frozen=True)
class Pricing:
    """Neither the price list nor the bill can fail a deployment."""

    environment: CloudEnvironment
    price_list: PriceList | None
    feed: CostFeed
    groups: Iterable[str]
    has_lake: Callable[[], bool]

    @cached_property
    def prices(self) -> Prices:
        known, environment = self._stored(PRICES, Prices) or Prices(), self.environment
        if self.price_list is None:
            return known
        currencies = self._currency, self.billed_in
        return known.read_again(
            self.price_list, environment.settings.region, currencies, environment.clock()
        )

    @cached_property
    def billed_in(self) -> str:
        """The budget's currency, until there is a bill to say otherwise."""
        with suppress(ServiceError):
            names, today = self.environment.settings.names, self.environment.clock().date()
            return currency_of_bill(self.feed, names, self.groups, today)
        return (self._stored(BILL, Bill) or Bill()).other_currency or self._currency

    @property
    def exchange_rate(self) -> Decimal | None:
        """For Azure's own budget, if that is in another currency.

        It is a fixed rate and not the month's, since only an Owner can deploy a new amount.
        """
        rate = Prices().exchange(self._currency, self.billed_in)
        is_other = self.billed_in != self._currency
        return round(rate * _ROOM_FOR_DRIFT, 6) if rate and is_other else None

    def store(self, memory: Memory, plans: Mapping[str, Plan]) -> None:
        """What the plans do not show stays as it was."""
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
        if self.has_lake():
            with suppress(ServiceError):  # It may be half made.
                return read_record(self.environment.lake, path, kind)
        return None
