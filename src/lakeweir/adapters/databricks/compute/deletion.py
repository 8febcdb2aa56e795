"""Deleting warehouses and endpoints, and creating them again. An endpoint's id is its name."""

from contextlib import suppress

from databricks.sdk import WorkspaceClient
from databricks.sdk.errors import BadRequest, NotFound

from lakeweir.adapters.databricks.compute.calls import get, send
from lakeweir.adapters.databricks.compute.definitions import Json, definition_of
from lakeweir.adapters.databricks.compute.permissions import Permissions
from lakeweir.adapters.databricks.compute.survey import survey
from lakeweir.core.errors import ServiceError
from lakeweir.guard.ports import Compute, Definition, Kind

_APIS = {  # Each one's path, and what the permissions API calls it.
    Kind.WAREHOUSE: ("/api/2.0/sql/warehouses", "warehouses"),
    Kind.SERVING: ("/api/2.0/serving-endpoints", "serving-endpoints"),
    Kind.VECTOR_SEARCH: ("/api/2.0/vector-search/endpoints", "vector-search-endpoints"),
}


def definition(client: WorkspaceClient, compute: Compute) -> Definition | None:
    path, things = _APIS[compute.kind]
    thing = get(client, f"{path}/{compute.id}")
    # A count that is left out must not be taken for none.
    is_search = compute.kind == Kind.VECTOR_SEARCH
    if is_search and any(client.vector_search_indexes.list_indexes(compute.id)):
        return None
    return definition_of(compute.kind, thing, Permissions(client, things, thing["id"]).reply)


def delete(client: WorkspaceClient, compute: Compute) -> None:
    send(client, "DELETE", f"{_APIS[compute.kind][0]}/{compute.id}")


def create(client: WorkspaceClient, compute: Compute, definition: Definition) -> str:
    """Recreate a warehouse or endpoint with its grants, and return its id. Safe to repeat."""
    (path, things), settings = _APIS[compute.kind], dict(definition["settings"])
    tags = settings.pop("custom_tags", None)  # A vector search endpoint's have their own call.
    thing = _named(client, compute) or send(client, "POST", _creator(path, settings), settings)
    if compute.kind == Kind.WAREHOUSE:
        client.warehouses.stop(thing["id"])  # A new one starts.
    if tags:
        send(client, "PATCH", f"{path}/{compute.id}/tags", {"custom_tags": tags})
    permissions = Permissions(client, things, thing["id"])
    for grant in sorted(definition["grants"], key=lambda grant: grant[2] != "IS_OWNER"):
        with suppress(BadRequest, NotFound):  # Its holder has left.
            if grant[2] == "IS_OWNER":
                permissions.hand_over(grant)
            else:
                permissions.add([grant])
    return str(thing["id"]) if compute.kind == Kind.WAREHOUSE else compute.id


def _named(client: WorkspaceClient, compute: Compute) -> Json | None:
    for found in survey(client, compute.kind):
        if compute.name == found.name or compute.id == found.id:
            thing = get(client, f"{_APIS[compute.kind][0]}/{found.id}")
            if thing.get("state") == "DELETING":
                raise ServiceError("Databricks is still deleting the old one.")
            return thing
    return None


def _creator(path: str, settings: Json) -> str:
    entities = settings.get("config", {}).get("served_entities", [])
    return f"{path}/pt" if any("provisioned_model_units" in each for each in entities) else path
