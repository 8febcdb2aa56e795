"""Reading an environment's secrets from its Key Vault."""

from azure.core.credentials import TokenCredential
from azure.core.exceptions import AzureError, HttpResponseError, ResourceNotFoundError
from azure.keyvault.secrets import SecretClient

from lakeweir.core.errors import ServiceError, UsageError


class KeyVault:
    def __init__(self, url: str, credential: TokenCredential) -> None:
        self._url, self._client = url, SecretClient(url, credential)

    def read(self, name: str) -> str:
        """Fetch the secret's current version each time, so that a rotation needs no restart."""
        stored_as = name.lower().replace("_", "-")
        try:
            return self._client.get_secret(stored_as).value or ""
        except ResourceNotFoundError as error:
            raise UsageError(
                f"{self._url} has no secret {stored_as}. Set it with `az keyvault secret set`."
            ) from error
        except AzureError as error:
            if isinstance(error, HttpResponseError) and error.status_code:
                raise ServiceError(
                    f"{self._url} answered HTTP {error.status_code} for {stored_as}. It must be "
                    "enabled, and its reader needs the role Key Vault Secrets User."
                ) from error
            raise ServiceError(
                f"{self._url} could not be asked for {stored_as} ({type(error).__name__})."
            ) from error
