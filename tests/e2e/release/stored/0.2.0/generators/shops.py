"""One shop, which moves every day."""

from datetime import UTC, datetime, time

import pyarrow as pa

from lakeweir.generate import Request, Sender


def generate(request: Request, sender: Sender) -> None:
    for day, town in zip(request.dates, ("Leeds", "York"), strict=True):
        shops = pa.table({"id": ["S-1"], "town": [town]})
        sender.deliver("shop", str(day), shops, datetime.combine(day, time(12), UTC))
    sender.expect("moved shop", "history", "shop", ["S-1"], "CHANGED")
