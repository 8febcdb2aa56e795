"""The dbt profile for a Databricks warehouse, which puts no token in any file."""

import os
from collections import UserDict
from collections.abc import Mapping

from databricks.sdk import WorkspaceClient

from lakeweir.core.errors import ServiceError

# dbt keeps variables with this prefix out of its logs and artifacts.
_TOKEN = "DBT_ENV_SECRET_WEIR_TOKEN"


def dbt_target(client: WorkspaceClient, warehouse_id: str, catalog: str) -> Mapping[str, object]:
    settings = {
        "type": "databricks",
        "host": client.config.host.removeprefix("https://"),
        "http_path": f"/sql/1.0/warehouses/{warehouse_id}",
        "token": f"{{{{ env_var('{_TOKEN}') }}}}",
        "catalog": catalog,
        "schema": "gold",
        "threads": 4,
        "session_properties": {"timezone": "UTC", "ansi_mode": "true"},
        "connection_parameters": {"enable_telemetry": False},
    }
    return _Target(client, settings)


class _Target(UserDict[str, object]):
    """dbt settings that refresh the access token whenever it is read, since tokens expire."""

    def __init__(self, client: WorkspaceClient, settings: Mapping[str, object]) -> None:
        super().__init__(settings)
        self._client = client

    def __getitem__(self, key: str) -> object:
        if key == "token":
            os.environ[_TOKEN] = self._token()
        return self.data[key]

    def _token(self) -> str:
        try:
            header = self._client.config.authenticate().get("Authorization", "")
        except (OSError, ValueError) as error:
            raise ServiceError(f"Could not sign in to Databricks: {error}") from error
        scheme, _, token = header.partition(" ")
        if scheme != "Bearer":
            raise ServiceError("dbt needs a token, and this Databricks login gives none.")
        return token
