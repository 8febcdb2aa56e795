"""The controls of what stays off once it is turned off: apps, Lakebase and serving endpoints."""

from databricks.sdk import WorkspaceClient
from databricks.sdk.common.types.fieldmask import FieldMask
from databricks.sdk.service.database import DatabaseInstance
from databricks.sdk.service.postgres import Endpoint

from lakeweir.adapters.databricks.compute.calls import get, send
from lakeweir.adapters.databricks.compute.panel import Panel
from lakeweir.adapters.databricks.compute.permissions import Permissions
from lakeweir.adapters.databricks.compute.services import (
    app_state,
    deployed,
    instance_state,
    serving_state,
)
from lakeweir.adapters.databricks.compute.sizes import has_provisioned_throughput
from lakeweir.core.errors import ServiceError
from lakeweir.guard.ports import Controls, State


def database(client: WorkspaceClient, path: str) -> Panel:
    return (_ProjectEndpoint if path.startswith("postgres/") else _Instance)(client, path)


class _Switch(Panel):
    """Something that stays off once it is turned off: an app, Lakebase or a serving endpoint."""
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


class App(_Switch):
    def __init__(self, client: WorkspaceClient, name: str) -> None:
        super().__init__(client, name)
        self._state = app_state(get(client, f"/api/2.0/apps/{name}"))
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
        self._state = instance_state(instance)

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


class ServingEndpoint(_Switch):
    """A serving endpoint. Only one of custom models has a stop: documented, but not in the SDK."""

    def __init__(self, client: WorkspaceClient, name: str) -> None:
        super().__init__(client, name)
        self._path = f"/api/2.0/serving-endpoints/{name}"
        endpoint = get(client, self._path)
        self._state = serving_state(endpoint)
        self._has_a_stop = not any(map(has_provisioned_throughput, deployed(endpoint)))

    def controls(self) -> Controls:
        return super().controls() if self._has_a_stop else {}

    def _turn(self, *, on: bool) -> None:
        send(self._client, "POST", f"{self._path}/config:{'start' if on else 'stop'}")
