"""A person's sign-in to Azure."""

from typing import Any

from azure.core.credentials import AccessToken
from azure.core.exceptions import ClientAuthenticationError
from azure.identity import AzureCliCredential

from lakeweir.core.errors import ServiceError


class AzureLogin:
    """A credential from `az login`. It raises our error, as Storage retries the SDK's for 15 s."""

    def get_token(self, *scopes: str, **options: Any) -> AccessToken:
        try:
            token: AccessToken = AzureCliCredential().get_token(*scopes, **options)
        except ClientAuthenticationError as error:
            reason = str(error).partition("\n")[0].rstrip(".")
            raise ServiceError(f"Not signed in to Azure ({reason}). Run `az login`.") from error
        return token
