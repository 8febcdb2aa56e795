"""Listing apps, Lakebase and endpoints, which bill by the hour without a query or a run."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from enum import Enum

from databricks.sdk import WorkspaceClient, errors

from lakeweir.adapters.databricks.compute import sizes
from lakeweir.adapters.databricks.compute.calls import get, listed
from lakeweir.adapters.databricks.compute.definitions import Json
from lakeweir.guard.ports import Compute, Kind, State

_STATES: dict[str, State] = {
    **dict.fromkeys(("STOPPING", "TERMINATING", "DELETING"), "stopping"),
    **dict.fromkeys(("STOPPED", "TERMINATED", "DELETED", "IDLE", "FAILED", "ERROR"), "stopped"),
}


def state_of(state: Enum | str | None) -> State:
    """Map an API's state to "running", "stopping" or "stopped". Unknown states count as running."""
    return _STATES.get(state.name if isinstance(state, Enum) else state or "", "running")


def apps(client: WorkspaceClient) -> Iterator[Compute]:
    for app in listed(client, "apps", "apps"):
        name = app["name"]
        yield Compute(Kind.APP, name, name, app_state(app), dbus=sizes.app_dbus(app))


def app_state(app: Json) -> State:
    return state_of(app.get("compute_status", {}).get("state"))


def databases(client: WorkspaceClient) -> Iterator[Compute]:
    """Yield Lakebase instances and project endpoints. Each one's id is its API path."""
    for instance in listed(client, "database/instances", "database_instances"):
        name, dbus = instance["name"], sizes.instance_dbus(instance)
        state = instance_state(instance)
        yield Compute(Kind.DATABASE, f"database/instances/{name}", name, state, dbus=dbus)
    for project in listed(client, "postgres/projects", "projects"):
        for branch in listed(client, f"postgres/{project['name']}/branches", "branches"):
            for endpoint in listed(client, f"postgres/{branch['name']}/endpoints", "endpoints"):
                path, status = endpoint["name"], endpoint.get("status", {})
                name = "/".join(path.split("/")[1::2])
                state = _told_to_stop(state_of(status.get("current_state")), status.get("disabled"))
                dbus = sizes.project_endpoint_dbus(status)
                yield Compute(Kind.DATABASE, f"postgres/{path}", name, state, dbus=dbus)


def instance_state(instance: Json) -> State:
    return _told_to_stop(state_of(instance.get("state")), instance.get("effective_stopped"))


def serving_endpoints(client: WorkspaceClient) -> Iterator[Compute]:
    for summary in listed(client, "serving-endpoints", "endpoints"):
        if not _is_paid_by_token(summary):
            with suppress(errors.NotFound):  # Only a `get` gives the sizes.
                name = summary["name"]
                endpoint = get(client, f"/api/2.0/serving-endpoints/{name}")
                dbus = sum(map(sizes.entity_dbus, _awake(endpoint)), Decimal(0))
                state = serving_state(endpoint) if dbus else "stopped"
                yield Compute(Kind.SERVING, name, name, state, dbus=dbus)


def serving_state(endpoint: Json) -> State:
    """Return an endpoint's state. One scaled to zero is not stopped: a request wakes it."""
    suspension = endpoint.get("state", {}).get("suspend")
    if suspension == "IN_PROGRESS":
        return "stopping"
    return state_of(suspension) if deployed(endpoint) else "stopped"


def deployed(endpoint: Json) -> list[Json]:
    """Return the served models that have compute of their own, or are getting it."""
    is_updating = endpoint.get("state", {}).get("config_update") == "IN_PROGRESS"
    config = endpoint.get("pending_config" if is_updating else "config") or endpoint.get("config")
    ended = ("DEPLOYMENT_STOPPED", "DEPLOYMENT_FAILED", "DEPLOYMENT_ABORTED")
    return [
        entity
        for entity in (config or {}).get("served_entities", [])
        if "external_model" not in entity and entity.get("state", {}).get("deployment") not in ended
    ]


def vector_search_endpoints(client: WorkspaceClient) -> Iterator[Compute]:
    for endpoint in listed(client, "vector-search/endpoints", "endpoints"):
        name, state = endpoint["name"], endpoint.get("endpoint_status", {}).get("state")
        if state != "DELETED":
            dbus = sizes.vector_search_dbus(endpoint)
            yield Compute(Kind.VECTOR_SEARCH, name, name, "running", dbus=dbus)


def _awake(endpoint: Json) -> Iterator[Json]:
    for entity in deployed(endpoint):
        said = entity.get("state", {}).get("deployment_state_message", "")
        if not said.lower().startswith("scaled to zero"):
            yield entity


def _is_paid_by_token(endpoint: Json) -> bool:
    """Whether an endpoint is billed by token, not by hour: it has external or built-in models."""
    served = endpoint.get("config", {}).get("served_entities", [])
    return bool(served) and all(
        "external_model" in each or ("foundation_model" in each and not endpoint.get("creator"))
        for each in served
    )


def _told_to_stop(state: State, is_told: bool | None) -> State:
    return "stopping" if is_told and state == "running" else state
