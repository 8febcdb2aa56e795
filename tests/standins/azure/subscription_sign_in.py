"""Where Terraform learns a cloud's addresses, and signs in with a made-up secret."""

import time

import jwt

from tests.standins.azure.identity import MANAGEMENT, STORAGE, require_management_token
from tests.standins.certificate import STORAGE_SUFFIX
from tests.standins.rest import RefusedError

TENANT = "00000000-0000-0000-0000-0000000000aa"
OWNER = "00000000-0000-0000-0000-0000000000bb"
"""The object id, and the client id, of whoever runs Terraform."""
_SECRET = "made up, and long enough for HS256"


class SignIn:
    def __init__(self, server):
        self._url, self._audiences = server.url, {}
        server.route("GET", "/metadata/endpoints", self._endpoints, public=True)
        server.route("POST", f"/{TENANT}/oauth2/v2.0/token", self._token, public=True)
        self.environment = {
            "ARM_METADATA_HOSTNAME": server.url.removeprefix("https://"),
            "ARM_TENANT_ID": TENANT,
            "ARM_CLIENT_ID": OWNER,
            "ARM_CLIENT_SECRET": _SECRET,
        }
        # Older backends read the shorter name, and without it would go to Azure's own addresses.
        self.environment["ARM_METADATA_HOST"] = self.environment["ARM_METADATA_HOSTNAME"]

    def require_management_token(self, request):
        """Terraform's, or one that the Python SDKs got from the other stand-ins."""
        if self._audience(request) != MANAGEMENT:
            require_management_token(request)

    def require_storage_token(self, request):
        if self._audience(request) != STORAGE:
            raise RefusedError(403, "KeyBasedAuthenticationNotPermitted", "No token for storage.")

    def _audience(self, request):
        return self._audiences.get(request.headers.get("authorization", "").removeprefix("Bearer "))

    def _endpoints(self, request):
        return {
            "name": "Loopback",
            "resourceManager": self._url,
            "microsoftGraphResourceId": self._url,
            "authentication": {
                "loginEndpoint": self._url,
                "audiences": [self._url],
                "tenant": "common",
                "identityProvider": "AAD",
            },
            "suffixes": {"storage": STORAGE_SUFFIX, "keyVaultDns": "vault.invalid"},
        }

    def _token(self, request):
        if request.fields.get("client_secret") != _SECRET:
            raise RefusedError(401, "invalid_client", "Wrong secret.")
        resource = request.fields["scope"].removesuffix("/.default")
        audience = MANAGEMENT if resource == self._url else resource
        claims = {"aud": audience, "oid": OWNER, "appid": OWNER, "tid": TENANT, "idtyp": "app"}
        token = jwt.encode(claims | {"exp": int(time.time()) + 3600}, _SECRET)
        self._audiences[token] = audience
        return {"access_token": token, "token_type": "Bearer", "expires_in": 3600}
