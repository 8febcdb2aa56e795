"""Cost Management's query API, over a bill that the test writes."""

from collections import Counter
from datetime import datetime, timedelta
from decimal import Decimal

from lakeweir.guard.ports import Meter
from tests.standins.azure.management import require_subscription
from tests.standins.rest import RefusedError, Reply

QUERY = "/subscriptions/([^/]+)/providers/Microsoft.CostManagement/query"
METERS = {
    Meter.SQL: ("Azure Databricks", "Premium Serverless SQL DBU"),
    Meter.JOBS: ("Azure Databricks", "Premium Automated Serverless Compute DBU"),
    Meter.CLUSTERS: ("Azure Databricks", "Premium All-purpose Compute DBU"),
    Meter.INTERACTIVE: ("Azure Databricks", "Premium Interactive Serverless Compute DBU"),
    Meter.SERVING: ("Azure Databricks", "Premium Serverless Realtime Inferencing DBU"),
    Meter.DATABASE: ("Azure Databricks", "Premium Database Serverless Compute DBU"),
    Meter.MACHINES: ("Virtual Machines", "D4ds v5"),
    Meter.NAT: ("NAT Gateway", "Standard Gateway"),
    Meter.OTHER: ("Storage", "Hot LRS Data Stored"),
}


class Bill:
    def __init__(self, server, group="weir-dev"):
        self.group, self.lines, self.currency = group, [], "USD"
        self.page_size, self.link_host = 1000, server.url
        self.columns = ["Cost", "UsageDate", "MeterCategory", "Meter", "Currency"]
        """In the order of the reply. The first may also be called PreTaxCost or totalCost."""
        self.when_empty = 204
        """Or 200, with no rows. Azure does both."""
        self._throttles = []
        server.route("POST", QUERY, self._query)

    def charge(self, day, amount, meter=Meter.SQL, *, group=None, currency=None):
        """`meter` may also be Azure's own pair of category and name."""
        names = METERS.get(meter, meter)
        self.lines.append((group or self.group, day, *names, currency, Decimal(str(amount))))

    def throttle(self, *, times=1, **seconds_by_quota):
        """Such as `qpu=30`. As in Azure, there is no plain Retry-After."""
        headers = {
            f"x-ms-ratelimit-microsoft.costmanagement-{quota}-retry-after": seconds
            for quota, seconds in seconds_by_quota.items()
        }
        body = {"error": {"code": "429", "message": "Too many requests. Please retry."}}
        self._throttles += [Reply(body, 429, headers)] * times

    def _query(self, request, subscription):
        require_subscription(subscription)
        if "clienttype" not in request.headers:  # Such callers share a quota, which others use up.
            self.throttle(clienttype=30)
        if self._throttles:
            return self._throttles.pop(0)
        fields = request.only(
            required=["api-version", "type", "timeframe", "timePeriod", "dataset"],
            optional=["$skiptoken"],
        )
        rows = self._rows(_groups(fields), *_period(fields["timePeriod"]))
        if not rows and self.when_empty == 204:
            return Reply(b"", 204)
        start = int(fields.get("$skiptoken", "0").removesuffix("=="))
        end = start + self.page_size
        link = f"{self.link_host}{request.path}?api-version={fields['api-version']}"
        return {
            "properties": {
                "columns": [{"name": name} for name in self.columns],
                "rows": rows[start:end],
                "nextLink": f"{link}&$skiptoken={end}%3D%3D" if end < len(rows) else None,
            }
        }

    def _rows(self, groups, first, last):
        sums = Counter()
        for group, day, category, meter, currency, amount in self.lines:
            if group.lower() in groups and first <= day <= last:
                sums[int(f"{day:%Y%m%d}"), category, meter, currency or self.currency] += amount
        rows = (
            dict(zip(("UsageDate", "MeterCategory", "Meter", "Currency"), key, strict=True))
            | dict.fromkeys(("Cost", "PreTaxCost", "totalCost"), float(amount))
            for key, amount in sorted(sums.items())
        )
        return [[row.get(name) for name in self.columns] for row in rows]


def _groups(fields):
    match fields:
        case {
            "type": "ActualCost",
            "timeframe": "Custom",
            "dataset": {
                "granularity": "Daily",
                "aggregation": {"totalCost": {"name": "Cost", "function": "Sum"}, **others},
                "grouping": [
                    {"type": "Dimension", "name": "MeterCategory"},
                    {"type": "Dimension", "name": "Meter"},
                ],
                "filter": {
                    "dimensions": {"name": "ResourceGroupName", "operator": "In", "values": groups}
                },
            },
        } if groups and not others:
            return [group.lower() for group in groups]
    raise RefusedError(400, "BadRequest", "Invalid query definition.")


def _period(period):
    """No more than a month is answered, and nothing says that the rest was left out."""
    first, last = (datetime.fromisoformat(period[end]).date() for end in ("from", "to"))
    before = last.replace(day=1) - timedelta(days=1)
    month_ago = before.replace(day=min(last.day, before.day))
    return max(first, month_ago + timedelta(days=1)), last
