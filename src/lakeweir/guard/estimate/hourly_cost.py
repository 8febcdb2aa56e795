"""What an hour of each kind of compute costs, at list price."""

from contextlib import suppress
from decimal import Decimal

from lakeweir.core.errors import ServiceError
from lakeweir.guard.estimate.prices import PRICE_OF
from lakeweir.guard.estimate.usage import Draw
from lakeweir.guard.ports import Compute, ComputeApi, Kind, Meter
from lakeweir.pipeline.state import Tariff
from lakeweir.project.settings.budget import Rates

DBUS_PER_HOUR = {
    "2X-Small": 4,
    "X-Small": 6,
    "Small": 12,
    "Medium": 24,
    "Large": 40,
    "X-Large": 80,
    "2X-Large": 144,
    "3X-Large": 272,
    "4X-Large": 528,
    "5X-Large": 1042,
}
_DBUS_OF_THE_LARGEST = max(DBUS_PER_HOUR.values())
_METER_OF = {
    Kind.WAREHOUSE: Meter.SQL,
    Kind.RUN: Meter.JOBS,
    Kind.PIPELINE: Meter.JOBS,
    Kind.CLUSTER: Meter.CLUSTERS,
    Kind.NOTEBOOK: Meter.INTERACTIVE,
    Kind.APP: Meter.INTERACTIVE,
    Kind.SERVING: Meter.SERVING,
    Kind.VECTOR_SEARCH: Meter.SERVING,
    Kind.DATABASE: Meter.DATABASE,
}


def fixed_draws(rates: Rates, *, has_nat: bool) -> list[Draw]:
    storage = Draw(Meter.OTHER, "storage and logs", rates.fixed_per_day / 24)
    return [storage, Draw(Meter.NAT, "NAT gateway", rates.nat_per_day / 24)][: 1 + has_nat]


def draws_of(compute: Compute, rates: Rates) -> list[Draw]:
    name, draws = str(compute), []
    if meter := _METER_OF.get(compute.kind):
        draws.append(Draw(meter, name, _dbus_of(compute, rates) * getattr(rates, PRICE_OF[meter])))
    is_of_nodes = compute.kind in (Kind.CLUSTER, Kind.POOL)
    if machines := compute.units if is_of_nodes else compute.machines:
        draws.append(Draw(Meter.MACHINES, name, machines * rates.machine_hour))
    return draws


def run_draws(name: str, machines: int, rates: Rates) -> list[Draw]:
    job = Draw(Meter.JOBS, name, rates.job_dbus_per_hour * rates.job_dbu)
    return [job, Draw(Meter.MACHINES, name, machines * rates.machine_hour)] if machines else [job]


def tariff_of(api: ComputeApi, warehouse_id: str, rates: Rates, currency: str) -> Tariff | None:
    """Return the hourly cost of the job and its warehouse, or None if the size cannot be read."""
    with suppress(ServiceError):
        for warehouse in api.survey(Kind.WAREHOUSE):
            if warehouse.id == warehouse_id:
                job, sql = run_draws("", 0, rates)[0], draws_of(warehouse, rates)[0]
                return Tariff(currency=currency, job=job.per_hour, warehouse=sql.per_hour)
    return None


def _dbus_of(compute: Compute, rates: Rates) -> Decimal | int:
    match compute.kind:
        case Kind.WAREHOUSE:
            return max(compute.units, 1) * DBUS_PER_HOUR.get(compute.size, _DBUS_OF_THE_LARGEST)
        case Kind.CLUSTER:
            return compute.units * rates.node_dbus_per_hour
        case Kind.RUN | Kind.PIPELINE:
            return rates.job_dbus_per_hour
        case Kind.NOTEBOOK:
            return rates.notebook_dbus_per_hour
    return compute.dbus
