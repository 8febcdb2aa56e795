"""What the planned resources cost in a month in which nothing is delivered or queried."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from lakeweir.cloud.deploy.terraform.plan import Plan
from lakeweir.project.settings.list_prices import IDLE_PRICES, LOG_ALERT, IdlePrice

_BY_FREQUENCY = {"PT1M": "3.00", "PT5M": "1.50", "PT10M": "1.00"}


@dataclass(frozen=True)
class LineItem:
    item: str
    count: int
    monthly: Decimal


def idle_prices(plans: Iterable[Plan]) -> Iterator[IdlePrice]:
    """One for each resource that has any."""
    for resource in (each for plan in plans for each in plan.resources if each.action != "destroy"):
        if price := IDLE_PRICES.get(resource.type):
            often = resource.values["evaluation_frequency"] if resource.type == LOG_ALERT else ""
            yield price._replace(monthly=_BY_FREQUENCY.get(often, price.monthly))


def idle_cost(plans: Iterable[Plan]) -> list[LineItem]:
    counted = Counter(idle_prices(plans)).items()
    items = (LineItem(price.item, n, n * Decimal(price.monthly)) for price, n in counted)
    return sorted(items, key=lambda each: -each.monthly)
