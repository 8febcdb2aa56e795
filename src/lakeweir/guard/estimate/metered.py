"""Usage from Databricks' `system.billing`. Only the job reads it, since that wakes a warehouse."""

from datetime import datetime, timedelta

from lakeweir.core.ports import QueryError, Store, Warehouse
from lakeweir.core.records import Exact, Record, Value, read_record, replace_record
from lakeweir.guard.months import month_of
from lakeweir.reconcile.queries import Queries

METERED = "guard/metered.json"
_ARRIVES_WITHIN = timedelta(hours=12)


class MeteredLine(Value):
    product: str | None = None
    """The billed product. It tells predictive optimization from jobs, which share a SKU."""
    sku: str
    job_id: str | None
    warehouse_id: str | None
    dbus: Exact
    at_list_price: Exact | None
    """The cost at list price in USD, or None for a SKU that has no price."""


class Metered(Record):
    """Databricks' own usage figures for the month of `read_at`."""

    read_at: datetime
    lines: tuple[MeteredLine, ...] = ()
    failure: str = ""


def read_metered(lake: Store, now: datetime) -> Metered | None:
    metered = read_record(lake, METERED, Metered)
    return metered if metered and month_of(metered.read_at) == month_of(now) else None


def save_metered(warehouse: Warehouse, warehouse_id: str, lake: Store, now: datetime) -> None:
    if (last := read_metered(lake, now)) and now - last.read_at < _ARRIVES_WITHIN:
        return
    queries = Queries(warehouse, __package__)
    try:
        rows = queries.run("metered", month=month_of(now), warehouse=warehouse_id)
        metered = Metered(read_at=now, lines=tuple(map(MeteredLine.model_validate, rows)))
    except QueryError as error:  # Most often, the job has no grant on `system.billing`.
        metered = Metered(read_at=now, failure=str(error).partition("\n")[0])
    replace_record(lake, METERED, metered)
