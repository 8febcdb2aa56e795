"""Azure's retail prices API. Its DBUs are at the prices of East US, in any region that it has."""

import re
from decimal import Decimal
from urllib.parse import urlencode

from tests.standins.rest import RefusedError

PRICES = "/api/retail/prices"
CLASSIC, SERVERLESS = "Azure Databricks", "Azure Databricks Regional"
_LINUX = "Virtual Machines Ddsv5 Series"
_DOLLARS = [
    (SERVERLESS, "Premium - Free Trial Serverless SQL DBU", "0"),
    (SERVERLESS, "POC Non-Billable Serverless SQL DBU", "0"),
    (SERVERLESS, "Premium Serverless SQL DBU", "0.70"),
    (SERVERLESS, "Premium SQL Compute Pro DBU", "0.55"),
    (SERVERLESS, "Premium Automated Serverless Compute DBU", "0.45"),
    (SERVERLESS, "Premium Automated Serverless Compute - Promo DBU", "0.225"),
    (SERVERLESS, "Premium Interactive Serverless Compute DBU", "0.95"),
    (SERVERLESS, "Premium Serverless Realtime Inferencing DBU", "0.07"),
    (SERVERLESS, "Premium Database Serverless Compute DBU", "0.26"),
    (SERVERLESS, "Premium Model Training DBU", "0.65"),
    (CLASSIC, "Premium All-purpose Compute DBU", "0.55"),
    (CLASSIC, "Premium All-Purpose Photon DBU", "0.55"),
    (CLASSIC, "Standard All-purpose Compute DBU", "0.40"),
    (CLASSIC, "Premium Jobs Compute DBU", "0.30"),
    (CLASSIC, "Premium Advanced Compute Delta Live Tables DBU", "0.54"),
    (_LINUX, "D4ds v5", "0.30"),
    (_LINUX, "D4ds v5 Spot", "0.04"),
    (_LINUX, "D4ds v5 Low Priority", "0.06"),
    (f"{_LINUX} Windows", "D4ds v5", "0.484"),
]


class RetailPriceList:
    def __init__(self, server):
        self.items, self.page_size, self.link_host = [], 1000, server.url
        self.per_dollar = {"USD": "1", "EUR": "0.8", "GBP": "0.75", "JPY": "160"}
        for region in ("eastus", "uksouth"):
            for line in _DOLLARS:
                self.add(region, *line)
            self.add(region, _LINUX, "D4ds v5", "1168", type="Reservation")
        server.route("GET", PRICES, self._list, public=True)

    def add(self, region, product, meter, dollars, **fields):
        is_machine = product.startswith("Virtual Machines")
        item = {
            "retailPrice": dollars,
            "armRegionName": region,
            "meterName": meter,
            "productName": product,
            "serviceName": "Virtual Machines" if is_machine else CLASSIC,
            "armSkuName": "Standard_D4ds_v5" if is_machine else "",
            "unitOfMeasure": "1 Hour",
            "type": "Consumption",
        }
        self.items.append(item | fields)

    def change(self, meter, **fields):
        for item in self.items:
            item |= fields if item["meterName"] == meter else {}

    def _list(self, request):
        assert "authorization" not in request.headers
        fields = request.only(optional=["api-version", "currencyCode", "$filter", "$skip"])
        currency = fields.get("currencyCode", "USD").strip("'")
        terms = [re.fullmatch(r"(\w+) eq '(.*)'", t) for t in fields["$filter"].split(" and ")]
        if currency not in self.per_dollar or not all(t and t[1] in self.items[0] for t in terms):
            raise RefusedError(400, "BadRequest", "Invalid OData parameters supplied")
        found = [item for item in self.items if all(item[t[1]] == t[2] for t in terms)]
        start = int(fields.get("$skip", 0))
        end = start + self.page_size
        link = f"{self.link_host}{PRICES}?{urlencode(fields | {'$skip': end})}"
        items = [self._converted(item, currency) for item in found[start:end]]
        return {
            "BillingCurrency": currency,
            "Items": items,
            "NextPageLink": link if end < len(found) else None,
            "Count": len(items),
        }

    def _converted(self, item, currency):
        price = item["retailPrice"]
        price = price and float(round(Decimal(price) * Decimal(self.per_dollar[currency]), 4))
        return {"currencyCode": currency} | item | {"retailPrice": price, "unitPrice": price}
