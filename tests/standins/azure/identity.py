"""Made-up sign-ins, in the two places where the real credentials look for them."""

import json
import os
import time

import jwt
from azure.core.credentials import AccessToken

from tests.standins.rest import RefusedError, RestServer

STORAGE, DATABRICKS = "https://storage.azure.com", "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d"
MANAGEMENT = "https://management.azure.com"
CLASSIC_MANAGEMENT = "https://management.core.windows.net/"
_KEY = "made up, and long enough for HS256"
ADA = {"upn": "ada@example.com", "oid": "00000000-0000-0000-0000-000000000ada"}


def token_for(resource):
    now = int(time.time())
    claims = {"iss": "https://sts.windows.net/made-up/", "aud": resource.removesuffix("/.default")}
    claims |= {"iat": now - 60, "nbf": now - 60, "exp": now + 86_400}
    claims |= ADA if claims["aud"] == STORAGE else {}
    return AccessToken(jwt.encode(claims, _KEY), claims["exp"])


def require_databricks_token(request):
    require_token(request, DATABRICKS)


def require_management_token(request):
    require_token(request, MANAGEMENT)


def require_token(request, audience):
    token = request.headers.get("authorization", "").removeprefix("Bearer ")
    try:
        jwt.decode(token, _KEY, ["HS256"], audience=audience)
    except jwt.InvalidTokenError as error:
        raise RefusedError(401, "UNAUTHENTICATED", str(error)) from error


class MadeUpCredential:
    def get_token(self, scope, **_):
        return token_for(scope)


class ManagedIdentity(RestServer):
    """The endpoint that a Function app's platform names in its environment."""

    def __init__(self):
        super().__init__()
        self.route("GET", "/token", self._token)
        self.environment = {"IDENTITY_ENDPOINT": f"{self.url}/token", "IDENTITY_HEADER": "made-up"}

    def _token(self, request):
        if request.headers.get("x-identity-header") != "made-up":
            raise RefusedError(401, "unauthorized", "No identity header.")
        resource = request.fields["resource"]
        token, expires_on = token_for(resource)
        return {"access_token": token, "expires_on": str(expires_on), "resource": resource}


def signed_in_az(folder):
    """Puts an `az` into a folder, and gives the environment in which it is found first."""

    def answer(resource):
        token, expires_on = token_for(resource)
        reply = json.dumps({"accessToken": token, "expires_on": expires_on})
        return f"  *get-access-token*{resource}*) echo '{reply}';;"

    resources = STORAGE, DATABRICKS, MANAGEMENT, CLASSIC_MANAGEMENT
    lines = ["#!/bin/sh", 'case "$*" in', *map(answer, resources)]
    (folder / "az").write_text("\n".join([*lines, "  *) exit 2;;", "esac", ""]))
    (folder / "az").chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
