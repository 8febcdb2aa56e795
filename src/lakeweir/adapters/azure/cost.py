"""Reading the bill from Azure Cost Management."""

import re
from collections.abc import Collection, Iterator
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from azure.core.credentials import TokenCredential
from azure.core.rest import HttpRequest
from azure.mgmt.costmanagement import CostManagementClient, models

from lakeweir.adapters.azure import management
from lakeweir.core.errors import ServiceError
from lakeweir.guard.ports import Charges, Days, Meter, NoChargesError

_PATIENCE_SECONDS = 30.0
_MOST_PAGES = 50
# Callers that give no name share one quota, which others can keep used up all day.
_CALLER = {"ClientType": "Lakeweir"}
_ROLE = "the role Cost Management Reader on the subscription"
_OFFERS = (
    "Check the subscription's id and offer: sponsorship and student offers have no cost API, "
    "and a new subscription has none for up to 48 hours."
)
_METERS = {  # Patterns for "category/meter". The first that fits decides.
    Meter.SQL: r"azure databricks/.*\bsql\b",
    Meter.JOBS: r"azure databricks/.*\b(jobs|automated|delta live tables|dlt|pipelines?)\b",
    Meter.INTERACTIVE: r"azure databricks/.*\b(all.purpose|interactive) serverless\b",
    Meter.SERVING: r"azure databricks/.*\b(inferenc(e|ing)|serving|vector search|model training)\b",
    Meter.DATABASE: r"azure databricks/.*\bdatabase serverless\b",
    Meter.CLUSTERS: r"azure databricks/.*\b(all.purpose|interactive)\b",
    Meter.MACHINES: r"virtual machines|storage/.*\bdisks?\b",
    Meter.NAT: r"nat gateway/|virtual network/.*\bpublic ip",
}

_Row = dict[str, Any]
"""A row of the cost query's result, by lower-case column name."""


class CostManagement:
    def __init__(self, credential: TokenCredential, subscription: str, endpoint: str) -> None:
        self._scope, self._endpoint = f"subscriptions/{subscription}", endpoint.rstrip("/")
        self._client = CostManagementClient(
            credential, self._endpoint, **management.one_attempt(credential)
        )

    def charges(self, groups: Collection[str], first: date, last: date) -> Charges:
        return management.within(
            _PATIENCE_SECONDS, "the bill", lambda: self._read(groups, first, last)
        )

    def _read(self, groups: Collection[str], first: date, last: date) -> Charges:
        rows: list[_Row] = []
        with management.failures("read the bill", needs=_ROLE, otherwise=_OFFERS):
            for start, end in _periods(first, last):
                rows += self._rows(_query(groups, start, end))
                if not rows:  # Only the latest period must have any: the groups may be new.
                    raise NoChargesError(
                        f"Azure has no charges for {', '.join(sorted(groups))} since {start}. The "
                        "first take up to 72 hours to appear. After that, check the groups' names."
                    )
            return _add_up(rows)

    def _rows(self, query: models.QueryDefinition) -> Iterator[_Row]:
        page = self._client.query.usage(self._scope, query, headers=_CALLER)
        for _ in range(_MOST_PAGES):
            if page is None or page.properties is None:
                return
            names = [str(column.name).lower() for column in page.properties.columns or []]
            yield from (dict(zip(names, row, strict=True)) for row in page.properties.rows or [])
            if not page.properties.next_link:
                return
            page = self._follow(page.properties.next_link, query)
        raise ServiceError(f"The bill had not ended after {_MOST_PAGES} pages.")

    def _follow(self, link: str, query: models.QueryDefinition) -> models.QueryResult:
        """Fetch the next page, which the SDK does not do."""
        if management.origin(link) != management.origin(
            self._endpoint
        ):  # The request would carry our token.
            raise ServiceError(f"The bill goes on at {urlsplit(link).netloc}, which is not Azure.")
        request = HttpRequest("POST", link, json=query.as_dict(), headers=_CALLER)
        reply = self._client.send_request(request)
        reply.raise_for_status()
        if reply.status_code != 200 or not reply.json().get("properties"):
            raise ServiceError(f"A page of the bill is missing (status {reply.status_code}).")
        return models.QueryResult(reply.json())


def _periods(first: date, last: date) -> Iterator[tuple[date, date]]:
    """Split a date range into month-long parts, latest first. Azure may truncate longer queries."""
    while first <= last:
        start = max(first, min(last.replace(day=1), last - timedelta(days=27)))
        yield start, last
        last = start - timedelta(days=1)


def _query(groups: Collection[str], first: date, last: date) -> models.QueryDefinition:
    among = models.QueryComparisonExpression(
        name="ResourceGroupName", operator="In", values_property=sorted(map(str.lower, groups))
    )
    return models.QueryDefinition(
        type="ActualCost",
        timeframe="Custom",
        time_period=models.QueryTimePeriod(
            from_property=datetime.combine(first, time(), UTC),
            to=datetime.combine(last, time(23, 59, 59), UTC),
        ),
        dataset=models.QueryDataset(
            granularity="Daily",
            aggregation={"totalCost": models.QueryAggregation(name="Cost", function="Sum")},
            grouping=[
                models.QueryGrouping(type="Dimension", name=name)
                for name in ("MeterCategory", "Meter")
            ],
            filter=models.QueryFilter(dimensions=among),
        ),
    )


def _add_up(rows: list[_Row]) -> Charges:
    currencies = sorted({row["currency"] for row in rows})
    if len(currencies) > 1:
        raise ServiceError(f"The bill mixes {' and '.join(currencies)}, and cannot be added up.")
    days: Days = {}
    for row in rows:
        day, meter = days.setdefault(date.fromisoformat(str(row["usagedate"])), {}), _meter(row)
        # The column is named for what was summed, which differs by agreement, or for its alias.
        cost = row[next((name for name in ("pretaxcost", "totalcost") if name in row), "cost")]
        day[meter] = day.get(meter, Decimal()) + Decimal(str(cost))
    return Charges(currencies[0], days)


def _meter(row: _Row) -> Meter:
    name = f"{row['metercategory']}/{row['meter']}".lower()
    return next((m for m, pattern in _METERS.items() if re.match(pattern, name)), Meter.OTHER)
