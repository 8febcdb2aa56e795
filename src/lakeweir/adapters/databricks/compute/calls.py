"""Calls to the workspace's API in plain JSON, through the SDK's client.

An edit replaces whole fields, and the SDK's classes drop what they do not know. So settings are
read as JSON, and go back as they came.
"""

from collections.abc import Iterable, Iterator
from typing import cast

from databricks.sdk import WorkspaceClient, errors
from databricks.sdk.service.iam import PatchSchema

from lakeweir.adapters.databricks.compute.definitions import Json

SCIM_PATCH = [PatchSchema.URN_IETF_PARAMS_SCIM_API_MESSAGES_2_0_PATCH_OP]


def get(client: WorkspaceClient, path: str, **query: object) -> Json:
    return cast(Json, client.api_client.do("GET", path, query=query))


def listed(client: WorkspaceClient, things: str, key: str, version: str = "2.0") -> Iterator[Json]:
    """Yield all items of a paged listing, or none if the workspace lacks that feature."""
    query: Json = {}
    while True:
        try:
            page = get(client, f"/api/{version}/{things}", **query)
        except OSError as error:
            is_missing = isinstance(error, errors.NotFound | errors.NotImplemented)
            is_off = getattr(error, "error_code", None) == "FEATURE_DISABLED"
            if not query and (is_missing or is_off):
                return
            raise
        yield from page.get(key, [])
        if not (token := page.get("next_page_token")):
            return
        query = {"page_token": token}


def send(client: WorkspaceClient, method: str, path: str, body: Json | None = None) -> Json:
    return cast(Json, client.api_client.do(method, path, body=body))


def send_each(client: WorkspaceClient, method: str, path: str, bodies: Iterable[Json]) -> None:
    """Send one request for each body, even after a refusal, and then raise the first refusal."""
    refusals = []
    for body in bodies:
        try:
            send(client, method, path, body)
        except (errors.BadRequest, errors.NotFound) as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]
