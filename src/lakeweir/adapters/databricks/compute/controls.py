"""Reading and changing the settings that let compute start."""

from collections.abc import Callable

from databricks.sdk import WorkspaceClient
from databricks.sdk.errors import NotFound

from lakeweir.adapters.databricks.compute import rights as fleet_rights
from lakeweir.adapters.databricks.compute import switches as fleet_switches
from lakeweir.adapters.databricks.compute.calls import get, send, send_each
from lakeweir.adapters.databricks.compute.definitions import Json, warehouse_settings
from lakeweir.adapters.databricks.compute.panel import Panel
from lakeweir.adapters.databricks.compute.permissions import Permissions
from lakeweir.guard.ports import Compute, Controls, Kind


def read_panel(client: WorkspaceClient, compute: Compute) -> Panel:
    panels: dict[Kind, Callable[[WorkspaceClient, str], Panel]] = {
        Kind.JOB: _Job,
        Kind.WAREHOUSE: _Warehouse,
        Kind.CLUSTER: _Cluster,
        Kind.POOL: _Pool,
        Kind.APP: fleet_switches.App,
        Kind.DATABASE: fleet_switches.database,
        Kind.SERVING: fleet_switches.ServingEndpoint,
        Kind.ACCESS: fleet_rights.Access,
        Kind.CATALOG: fleet_rights.Catalog,
    }
    return panels.get(compute.kind, Panel)(client, compute.id)


class _Job(Panel):
    def __init__(self, client: WorkspaceClient, thing_id: str) -> None:
        super().__init__(client, thing_id)
        self._settings = settings = get(client, "/api/2.2/jobs/get", job_id=thing_id)["settings"]
        self._starters = {
            **{k: settings[k] for k in ("schedule", "trigger", "continuous") if k in settings},
            **{f"triggers.{n}": trigger for n, trigger in enumerate(settings.get("triggers", []))},
        }

    def controls(self) -> Controls:
        controls = {"max_concurrent_runs": self._settings.get("max_concurrent_runs", 1)}
        if "queue" in self._settings:
            controls["queue"] = self._settings["queue"].get("enabled", False)
        return controls | {k: v.get("pause_status") != "PAUSED" for k, v in self._starters.items()}

    def change(self, changes: Controls) -> None:
        for name, value in changes.items():
            if name in self._starters:
                self._starters[name]["pause_status"] = "UNPAUSED" if value else "PAUSED"
            elif name == "queue":
                self._settings[name]["enabled"] = value
            else:
                self._settings[name] = value
        # Nothing may fire while the limit is 0: its run would be skipped, or left in the queue.
        fields = sorted(
            dict.fromkeys(name.partition(".")[0] for name in changes),
            key=lambda field: field == "max_concurrent_runs",
            reverse=changes.get("max_concurrent_runs") != 0,
        )
        updates = (
            {"job_id": int(self._id), "new_settings": {f: self._settings[f]}} for f in fields
        )
        send_each(self._client, "POST", "/api/2.2/jobs/update", updates)


class _Cluster(Panel):
    def __init__(self, client: WorkspaceClient, thing_id: str) -> None:
        client.clusters.get(thing_id)  # Its permissions may outlive it.
        self._permissions = Permissions(client, "clusters", thing_id)

    def controls(self) -> Controls:
        return {"permissions": self._permissions.grants}

    def change(self, changes: Controls) -> None:
        self._permissions.set(changes.get("permissions", self._permissions.grants))


_SIZING = {
    "size": "cluster_size",
    "min_clusters": "min_num_clusters",
    "max_clusters": "max_num_clusters",
}


class _Warehouse(Panel):
    def __init__(self, client: WorkspaceClient, thing_id: str) -> None:
        super().__init__(client, thing_id)
        self._path = f"/api/2.0/sql/warehouses/{thing_id}"
        self._warehouse = get(client, self._path)
        if self._warehouse.get("state") == "DELETED":
            raise NotFound(f"Warehouse {thing_id} was deleted.")
        self._permissions = Permissions(client, "warehouses", thing_id)

    def controls(self) -> Controls:
        sizing = {k: self._warehouse[f] for k, f in _SIZING.items() if f in self._warehouse}
        return {"permissions": self._permissions.grants} | sizing

    def change(self, changes: Controls) -> None:
        try:
            self._permissions.set(changes.get("permissions", self._permissions.grants))
        finally:
            if sizing := {field: changes[k] for k, field in _SIZING.items() if k in changes}:
                self._edit(sizing)

    def _edit(self, sizing: Json) -> None:
        settings = warehouse_settings(self._warehouse)
        try:
            send(self._client, "POST", f"{self._path}/edit", settings | sizing)
        finally:  # An edit starts it, and so may one whose reply was lost.
            if self._warehouse.get("state") in ("STOPPED", "STOPPING"):
                self._client.warehouses.stop(self._id)


_POOL_READINGS = {"state", "stats", "status", "default_tags"}


class _Pool(Panel):
    def __init__(self, client: WorkspaceClient, thing_id: str) -> None:
        super().__init__(client, thing_id)
        self._pool = get(client, "/api/2.0/instance-pools/get", instance_pool_id=thing_id)
        if self._pool.get("state") == "DELETED":
            raise NotFound(f"Pool {thing_id} was deleted.")

    def controls(self) -> Controls:
        return {"min_idle": self._pool.get("min_idle_instances", 0)}

    def change(self, changes: Controls) -> None:
        if changes:
            settings = {k: v for k, v in self._pool.items() if k not in _POOL_READINGS}
            settings["min_idle_instances"] = changes["min_idle"]
            send(self._client, "POST", "/api/2.0/instance-pools/edit", settings)
