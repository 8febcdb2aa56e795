"""List prices, from Azure's retail prices API. It needs no sign-in."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import requests

from lakeweir.adapters.azure.management import T, origin, within
from lakeweir.core.errors import ServiceError
from lakeweir.project.settings.budget import Rates
from lakeweir.project.settings.list_prices import ROUGHLY_PER_DOLLAR

_PATIENCE_SECONDS = 15.0
_MOST_PAGES = 10
_DATABRICKS = {"serviceName": "Azure Databricks"}
_MACHINE = {"serviceName": "Virtual Machines", "armSkuName": "Standard_D4ds_v5"}
# Patterns for the whole of "product/meter". So no trial, promotion, spot or Windows price fits.
_DBU = "azure databricks[^/]*/premium (?:{}) dbu"
_METERS = {
    "sql_dbu": _DBU.format("serverless sql"),
    "job_dbu": _DBU.format("(?:automated|jobs) serverless compute"),
    "cluster_dbu": _DBU.format("all-purpose (?:compute|photon)"),
    "interactive_dbu": _DBU.format("(?:interactive|all-purpose) serverless compute"),
    "serving_dbu": _DBU.format("serverless real-?time inferenc(?:e|ing)"),
    "database_dbu": _DBU.format("database serverless compute"),
    "machine_hour": "virtual machines ddsv5 series(?: linux)?/d4ds v5",
}
_YARDSTICK_REGION, _YARDSTICK = "eastus", "sql_dbu"
_BELIEVABLE = 5
"""A listed price is refused if it is this many times above or below the default price."""

_Item = dict[str, Any]


class RetailPrices:
    def __init__(self, endpoint: str) -> None:
        self._endpoint = endpoint.rstrip("/")

    def prices(self, region: str, currency: str) -> dict[str, Decimal]:
        def read() -> dict[str, Decimal]:
            if not (dbus := self._dearest(_DATABRICKS, region, currency)):
                raise ServiceError(f"Azure lists no prices of Databricks in {region}.")
            return dbus | self._dearest(_MACHINE, region, currency)

        return _bounded(read)

    def per_dollar(self, currency: str) -> Decimal:
        """Return Azure's exchange rate, derived from one price in this currency and in USD."""

        def price_in(each: str) -> Decimal:
            return self._dearest(_DATABRICKS, _YARDSTICK_REGION, each)[_YARDSTICK]

        return _bounded(lambda: round(price_in(currency) / price_in("USD"), 4))

    def _dearest(self, wanted: dict[str, str], region: str, currency: str) -> dict[str, Decimal]:
        found: dict[str, Decimal] = {}
        for item in self._items(wanted | {"armRegionName": region}, currency):
            name = " ".join(f"{item['productName']}/{item['meterName']}".lower().split())
            rate = next((r for r, pattern in _METERS.items() if re.fullmatch(pattern, name)), None)
            if rate and item["type"] == "Consumption" and item["retailPrice"] != 0:
                price = _price(item, rate, region, currency)
                found[rate] = max(found.get(rate, price), price)
        return found

    def _items(self, wanted: dict[str, str], currency: str) -> Iterator[_Item]:
        query = {
            "currencyCode": f"'{currency}'",
            "$filter": " and ".join(f"{field} eq '{value}'" for field, value in wanted.items()),
        }
        link = f"{self._endpoint}/api/retail/prices?{urlencode(query, safe='$', quote_via=quote)}"
        for _ in range(_MOST_PAGES):
            reply = requests.get(link, timeout=_PATIENCE_SECONDS, allow_redirects=False)
            if reply.status_code != 200:
                raise ServiceError(f"Azure's price list answered with status {reply.status_code}.")
            page = reply.json(parse_float=Decimal, parse_int=Decimal)
            yield from page["Items"]
            if not (link := page["NextPageLink"]):
                return
            if origin(link) != origin(self._endpoint):
                host = urlsplit(link).netloc
                raise ServiceError(f"The price list goes on at {host}, which is not Azure.")
        raise ServiceError(f"Azure's price list had not ended after {_MOST_PAGES} pages.")


def _price(item: _Item, rate: str, region: str, currency: str) -> Decimal:
    price: Decimal = item["retailPrice"]
    terms = item["armRegionName"], item["currencyCode"], item["unitOfMeasure"]
    usual = Rates.model_fields[rate].default * ROUGHLY_PER_DOLLAR[currency]
    is_believable = usual / _BELIEVABLE <= price <= usual * _BELIEVABLE
    if terms != (region, currency, "1 Hour") or not is_believable:
        listed = f"{terms[1]} {price} for {terms[2]} in {terms[0]}"
        raise ServiceError(f"Azure lists {item['meterName']} at {listed}, which makes no sense.")
    return price


def _bounded(read: Callable[[], T]) -> T:
    try:
        return within(_PATIENCE_SECONDS, "its prices", read)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise ServiceError(f"Azure's price list gave a strange reply: {error!r}.") from error
    except OSError as error:
        raise ServiceError(f"Azure's price list cannot be reached: {error}.") from error
