"""The size of each kind of compute, in DBUs an hour on Azure or in machines of four cores."""

import re
from decimal import Decimal
from math import ceil

from lakeweir.adapters.databricks.compute.definitions import Json

_APP_DBUS = {"MEDIUM": Decimal("0.5"), "LARGE": Decimal(1)}
_SEARCH_DBUS = {"STANDARD": Decimal(4), "STORAGE_OPTIMIZED": Decimal("18.29")}
_AUTOSCALING_DBUS_A_CU = Decimal("0.213")
_REPLICA_DBUS = {  # A replica answers four requests at once.
    "CPU": Decimal(4),
    "GPU_SMALL": Decimal("10.48"),
    "GPU_LARGE": Decimal("78.6"),
    "GPU_LARGE_2": Decimal("157.2"),
    "GPU_LARGE_4": Decimal("314.4"),
}
_LEAST_CONCURRENCY = {"Medium": 8, "Large": 16}
_LEAST_THROUGHPUT_DBUS = Decimal(20)
_CORES_OF_OLD_D = {1: 1, 2: 2, 3: 4, 4: 8, 5: 16, 11: 2, 12: 4, 13: 8, 14: 16, 15: 20}


def app_dbus(app: Json) -> Decimal:
    instances: int = app.get("compute_status", {}).get("active_instances") or 1
    return instances * _APP_DBUS.get(app.get("compute_size", "MEDIUM"), _APP_DBUS["LARGE"])


def instance_dbus(instance: Json) -> Decimal:
    units = Decimal(instance.get("capacity", "CU_1").removeprefix("CU_"))
    return units * int(instance.get("effective_node_count") or 1)


def project_endpoint_dbus(status: Json) -> Decimal:
    units = Decimal(str(status.get("autoscaling_limit_min_cu") or "0.5"))
    return units * int(status.get("group", {}).get("min") or 1) * _AUTOSCALING_DBUS_A_CU


def vector_search_dbus(endpoint: Json) -> Decimal:
    """Return a vector search endpoint's DBUs an hour, for one unit. With no index, it is free."""
    dbus = _SEARCH_DBUS.get(endpoint.get("endpoint_type", ""), _SEARCH_DBUS["STANDARD"])
    return dbus if endpoint.get("num_indexes") else Decimal(0)


def entity_dbus(entity: Json) -> Decimal:
    """Return the DBUs an hour of a served model that is awake."""
    if has_provisioned_throughput(entity):  # The figure is the model's own, and no API gives it.
        return _LEAST_THROUGHPUT_DBUS
    by_size = _LEAST_CONCURRENCY.get(entity.get("workload_size", ""), 4)
    least = 4 if entity.get("scale_to_zero_enabled") else by_size
    replicas: int = ceil((entity.get("min_provisioned_concurrency") or least) / 4)
    kind = entity.get("workload_type", "CPU")
    smallest = _REPLICA_DBUS["GPU_SMALL" if "GPU" in kind else "CPU"]
    return replicas * _REPLICA_DBUS.get(kind, smallest)


def has_provisioned_throughput(entity: Json) -> bool:
    return bool(entity.keys() & {"max_provisioned_throughput", "provisioned_model_units"})


def cluster_machines(cluster: Json) -> int:
    """Count a cluster's four-core machines: its driver, and at least its minimum workers."""
    wanted = cluster.get("autoscale", {}).get("min_workers", cluster.get("num_workers", 0))
    workers: int = max(wanted, len(cluster.get("executors", [])))
    worker = cluster.get("node_type_id")
    return machines_of(cluster.get("driver_node_type_id", worker)) + workers * machines_of(worker)


def machines_of(node_type: str | None) -> int:
    """Return how many four-core machines a node type equals: 2 for Standard_D8s_v3."""
    if not (found := re.match(r"Standard_([A-Z]+)(\d+)(.*)", node_type or "")):
        return 1
    series, number, rest = found[1], int(found[2]), found[3]
    is_old = series in ("D", "DS") and rest in ("", "_v2")
    return ceil((_CORES_OF_OLD_D.get(number, number) if is_old else number) / 4)
