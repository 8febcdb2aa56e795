"""Reading and changing the settings that let compute start."""

from collections.abc import Callable
from contextlib import suppress

from databricks.sdk import WorkspaceClient
from databricks.sdk.common.types.fieldmask import FieldMask
from databricks.sdk.errors import NotFound, PermissionDenied
from databricks.sdk.service.catalog import EnablePredictiveOptimization
from databricks.sdk.service.database import DatabaseInstance
from databricks.sdk.service.iam import Patch, PatchOp
from databricks.sdk.service.postgres import Endpoint

from lakeweir.adapters.databricks.compute import rights, services
from lakeweir.adapters.databricks.compute.calls import SCIM_PATCH, get, send, send_each
from lakeweir.adapters.databricks.compute.definitions import Json, warehouse_settings
from lakeweir.adapters.databricks.compute.permissions import Permissions
from lakeweir.adapters.databricks.compute.sizes import has_provisioned_throughput
from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import RefusedError
from lakeweir.guard.ports import Compute, Controls, Kind, State


class Panel:
    """Reads and changes the settings that let one resource start. This base class has none."""

    def __init__(self, client: WorkspaceClient, thing_id: str) -> None:
        self._client, self._id = client, thing_id

    def controls(self) -> Controls:
        return {}

    def change(self, changes: Controls) -> None:
        """Apply new settings. The caller passes only those that exist and differ."""


def read_panel(client: WorkspaceClient, compute: Compute) -> Panel:
    panels: dict[Kind, Callable[[WorkspaceClient, str], Panel]] = {
        Kind.JOB: _Job,
        Kind.WAREHOUSE: _Warehouse,
        Kind.CLUSTER: _Cluster,
        Kind.POOL: _Pool,
        Kind.APP: _App,
        Kind.DATABASE: _ProjectEndpoint if compute.id.startswith("postgres/") else _Instance,
        Kind.SERVING: _ServingEndpoint,
        Kind.ACCESS: _Access,
        Kind.CATALOG: _Catalog,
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


class _Switch(Panel):
    """The on/off setting of an app, a Lakebase database or a serving endpoint."""

    _state: State

    def controls(self) -> Controls:
        return {"started": self._state == "running"}

    def change(self, changes: Controls) -> None:
        if changes.get("started") and self._state == "stopping":  # A refusal would be final.
            raise ServiceError("It is still stopping, and is started once it has stopped.")
        if "started" in changes:
            self._turn(on=changes["started"])

    def _turn(self, *, on: bool) -> None:
        raise NotImplementedError


class _App(_Switch):
    def __init__(self, client: WorkspaceClient, name: str) -> None:
        super().__init__(client, name)
        self._state = services.app_state(get(client, f"/api/2.0/apps/{name}"))
        self._permissions = Permissions(client, "apps", name)

    def controls(self) -> Controls:
        return super().controls() | {"permissions": self._permissions.grants}

    def change(self, changes: Controls) -> None:
        try:
            self._permissions.set(changes.get("permissions", self._permissions.grants))
        finally:
            super().change(changes)

    def _turn(self, *, on: bool) -> None:
        (self._client.apps.start if on else self._client.apps.stop)(self._id)


class _Instance(_Switch):
    def __init__(self, client: WorkspaceClient, path: str) -> None:
        instance = get(client, f"/api/2.0/{path}")
        super().__init__(client, instance["name"])
        self._state = services.instance_state(instance)

    def _turn(self, *, on: bool) -> None:
        instance = DatabaseInstance(self._id, stopped=not on)
        self._client.database.update_database_instance(self._id, instance, "stopped")


class _ProjectEndpoint(_Switch):
    """A Lakebase project's endpoint. An idle one counts as started, since a connection wakes it."""

    def __init__(self, client: WorkspaceClient, path: str) -> None:
        endpoint = get(client, f"/api/2.0/{path}")
        super().__init__(client, endpoint["name"])
        self._type = endpoint["status"]["endpoint_type"]
        self._state = "stopped" if endpoint["status"].get("disabled") else "running"

    def _turn(self, *, on: bool) -> None:
        endpoint = Endpoint.from_dict({"spec": {"endpoint_type": self._type, "disabled": not on}})
        mask = FieldMask(["spec.disabled"])  # type: ignore[no-untyped-call]
        self._client.postgres.update_endpoint(self._id, endpoint, mask)


class _ServingEndpoint(_Switch):
    """A serving endpoint's on/off setting. Only endpoints of custom models can be stopped."""

    def __init__(self, client: WorkspaceClient, name: str) -> None:
        super().__init__(client, name)
        self._path = f"/api/2.0/serving-endpoints/{name}"
        endpoint = get(client, self._path)
        self._state = services.serving_state(endpoint)
        self._has_a_stop = not any(map(has_provisioned_throughput, services.deployed(endpoint)))

    def controls(self) -> Controls:
        return super().controls() if self._has_a_stop else {}

    def _turn(self, *, on: bool) -> None:
        send(self._client, "POST", f"{self._path}/config:{'start' if on else 'stop'}")


class _Access(Panel):
    def __init__(self, client: WorkspaceClient, thing_id: str) -> None:
        holders, _, self._id = thing_id.partition("/")
        self._api = client.groups if holders == "groups" else client.users
        self._is_held = rights.is_entitled(self._api.get(self._id))

    def controls(self) -> Controls:
        return {rights.ENTITLEMENT: self._is_held}

    def change(self, changes: Controls) -> None:
        if rights.ENTITLEMENT in changes:
            give = Patch(PatchOp.ADD, "entitlements", [{"value": rights.ENTITLEMENT}])
            take = Patch(PatchOp.REMOVE, f'entitlements[value eq "{rights.ENTITLEMENT}"]')
            patch = give if changes[rights.ENTITLEMENT] else take
            self._api.patch(self._id, operations=[patch], schemas=SCIM_PATCH)


class _Catalog(Panel):
    """A catalog's predictive optimization setting. Changing it without the right is refused."""

    def __init__(self, client: WorkspaceClient, name: str) -> None:
        super().__init__(client, name)
        self._setting = "DISABLE"
        with suppress(PermissionDenied):
            catalog = get(client, f"/api/2.1/unity-catalog/catalogs/{name}")
            self._setting = catalog.get("enable_predictive_optimization", "INHERIT")

    def controls(self) -> Controls:
        return {"predictive_optimization": self._setting}

    def change(self, changes: Controls) -> None:
        if changes:
            setting = EnablePredictiveOptimization(changes["predictive_optimization"])
            try:
                self._client.catalogs.update(self._id, enable_predictive_optimization=setting)
            except PermissionDenied as error:
                raise RefusedError(f"Databricks refused to change it: {error}") from error
