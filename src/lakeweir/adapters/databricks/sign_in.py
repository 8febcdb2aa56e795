"""Signing in to a workspace with an Azure identity, and to Azure from inside a workspace."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from azure.core.credentials import AccessToken, TokenCredential
from azure.core.exceptions import AzureError
from azure.identity import get_bearer_token_provider
from databricks.sdk import WorkspaceClient
from databricks.sdk.config import Config
from databricks.sdk.credentials_provider import CredentialsStrategy
from databricks.sdk.service.catalog import GenerateTemporaryServiceCredentialAzureOptions

from lakeweir.adapters.databricks.errors import workspace_failures
from lakeweir.core.errors import ServiceError

_DATABRICKS_SCOPE = "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d/.default"
_MANAGEMENT_SCOPE = "https://management.core.windows.net//.default"
_RETRY_SECONDS = 60


def workspace_client(
    url: str,
    credential: TokenCredential,
    retry_seconds: int | None = None,
    workspace_id: str | None = None,
) -> WorkspaceClient:
    """Sign in to a workspace. Given `workspace_id`, a login with the Azure role becomes admin."""
    config = _KnownHost(
        host=url,
        credentials_strategy=_ByEntra(credential, workspace_id),
        retry_timeout_seconds=retry_seconds or _RETRY_SECONDS,
    )
    return WorkspaceClient(config=config)


class _KnownHost(Config):
    attributes = Config.attributes  # It looks for them on the class itself, and not on its bases.

    def _resolve_host_metadata(self) -> None:
        """Skip the SDK's look-up of the host, which takes five minutes if it has been deleted."""


class _ByEntra(CredentialsStrategy):
    def __init__(self, credential: TokenCredential, workspace_id: str | None) -> None:
        self._token = get_bearer_token_provider(credential, _DATABRICKS_SCOPE)
        self._management_token = get_bearer_token_provider(credential, _MANAGEMENT_SCOPE)
        self._workspace_id = workspace_id

    def auth_type(self) -> str:
        return "azure-identity"

    def __call__(self, cfg: Config) -> Callable[[], dict[str, str]]:
        return self._headers

    def _headers(self) -> dict[str, str]:
        try:
            headers = {"Authorization": f"Bearer {self._token()}"}
            if self._workspace_id:
                headers["X-Databricks-Azure-Workspace-Resource-Id"] = self._workspace_id
                headers["X-Databricks-Azure-SP-Management-Token"] = self._management_token()
            return headers
        except AzureError as error:
            raise ServiceError(f"Signing in to Databricks failed: {error}") from error


@dataclass(frozen=True)
class ServiceCredential:
    """The job's Azure credential, which gets tokens from a Unity Catalog service credential."""

    client: WorkspaceClient
    name: str

    def get_token(self, *scopes: str, **_: Any) -> AccessToken:
        options = GenerateTemporaryServiceCredentialAzureOptions(list(scopes))
        with workspace_failures(f"lend the service credential {self.name}"):
            lent = self.client.credentials.generate_temporary_service_credential(
                self.name, azure_options=options
            )
        if not (lent.azure_aad and lent.azure_aad.aad_token and lent.expiration_time):
            raise ServiceError(f"The service credential {self.name} is not one for Azure.")
        return AccessToken(lent.azure_aad.aad_token, lent.expiration_time // 1000)
