"""The guard's prices: from weir.yml, else Azure's price list, else the dearest region's."""

from datetime import datetime, timedelta
from decimal import Decimal

from pydantic import Field

from lakeweir.core.errors import ServiceError
from lakeweir.core.records import Exact, Record
from lakeweir.guard.months import month_of
from lakeweir.guard.ports import Meter, PriceList
from lakeweir.project.settings.budget import Budget, Rates
from lakeweir.project.settings.list_prices import ROUGHLY_PER_DOLLAR

PRICES = "guard/prices.json"
PRICE_OF = {
    Meter.SQL: "sql_dbu",
    Meter.JOBS: "job_dbu",
    Meter.CLUSTERS: "cluster_dbu",
    Meter.INTERACTIVE: "interactive_dbu",
    Meter.SERVING: "serving_dbu",
    Meter.DATABASE: "database_dbu",
    Meter.MACHINES: "machine_hour",
    Meter.NAT: "nat_per_day",
    Meter.OTHER: "fixed_per_day",
}

_RETRY_AFTER = timedelta(hours=6)
_CHEAPEST_SQL_DBU = Decimal("0.70")


class Prices(Record):
    region: str | None = None
    currency: str = "USD"
    listed: dict[str, Exact] = Field(default_factory=dict)
    """Azure's list prices in `currency`, by their keys in `budget.rates`."""
    idle: dict[str, Exact] = Field(default_factory=dict)
    """The fixed daily costs `fixed_per_day` and `nat_per_day` in USD, from the last deployment."""
    azure_budget_in: str | None = None
    """The currency into which the last deployment converted the amount of Azure's own budget."""
    per_dollar: dict[str, Exact] = Field(default_factory=dict)
    read_at: datetime | None = None
    failed_at: datetime | None = None
    failure: str = ""

    def is_due(self, region: str | None, currencies: tuple[str, ...], now: datetime) -> bool:
        """Whether to read the prices again. The first of the currencies is the budget's."""
        if self.failed_at and now - self.failed_at < _RETRY_AFTER:
            return False
        is_fresh = self.read_at is not None and month_of(self.read_at) == month_of(now)
        is_ours = (self.region, self.currency) == (region or self.region, _listed_in(currencies))
        return not (is_fresh and is_ours and all(map(self.knows, _exchanged(currencies))))

    def read_again(
        self, source: PriceList, region: str | None, currencies: tuple[str, ...], now: datetime
    ) -> "Prices":
        """Return the prices as Azure lists them now. After a failure, the known ones are kept."""
        region, currency = region or self.region, _listed_in(currencies)
        try:
            listed = source.prices(region, currency) if region else {}
            per_dollar = {each: source.per_dollar(each) for each in _exchanged(currencies)}
        except ServiceError as error:
            return self.changed(failed_at=now, failure=str(error))
        read = {"region": region, "currency": currency, "listed": listed, "per_dollar": per_dollar}
        return self.changed(**read, read_at=now, failed_at=None, failure="")

    def listed_for(self, region: str | None) -> dict[str, Decimal]:
        """Return the region's list prices. No region in weir.yml means the deployed one."""
        return self.listed if region in (None, self.region) else {}

    def knows(self, currency: str) -> bool:
        """Whether the currency's exchange rate came from Azure."""
        return currency == "USD" or currency in self.per_dollar

    def exchange(self, source: str, target: str) -> Decimal | None:
        """Return what one unit of the source currency is worth in the target."""
        if source == target:
            return Decimal(1)
        old, new = map((ROUGHLY_PER_DOLLAR | self.per_dollar).get, (source, target))
        return new / old if old and new else None


def rates_of(budget: Budget, region: str | None, prices: Prices) -> Rates:
    declared, listed = budget.rates, prices.listed_for(region)
    # In a currency that Azure does not list, a dollar is worth no more than `sql_dbu` implies.
    per_dollar = prices.exchange("USD", budget.currency) or declared.sql_dbu / _CHEAPEST_SQL_DBU
    of_list = prices.exchange(prices.currency, budget.currency)

    def price(name: str) -> Decimal:
        if of_list and name in listed:
            return listed[name] * of_list
        dollars: Decimal = getattr(declared, name)
        return prices.idle.get(name, dollars) * per_dollar

    wanted = set(PRICE_OF.values()) - declared.model_fields_set
    return declared.model_copy(update={name: price(name) for name in wanted})


def sources_of(budget: Budget, region: str | None, prices: Prices) -> dict[str, str]:
    """Return each price's source: "weir.yml", "Azure", "deployment" or "default"."""
    is_usable = prices.exchange(prices.currency, budget.currency)
    sources = {
        "weir.yml": budget.rates.model_fields_set,
        "Azure": prices.listed_for(region) if is_usable else (),
        "deployment": prices.idle,
    }
    return {
        name: next((source for source, names in sources.items() if name in names), "default")
        for name in PRICE_OF.values()
    }


def _listed_in(currencies: tuple[str, ...]) -> str:
    return currencies[0] if currencies[0] in ROUGHLY_PER_DOLLAR else "USD"


def _exchanged(currencies: tuple[str, ...]) -> list[str]:
    return sorted(ROUGHLY_PER_DOLLAR.keys() & set(currencies) - {"USD"})
