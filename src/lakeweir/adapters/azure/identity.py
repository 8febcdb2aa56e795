"""Who a credential signs in as, read from its token."""

import base64
import json
from contextlib import suppress
from typing import Any

from azure.core.credentials import TokenCredential

from lakeweir.core.errors import ServiceError

_STORAGE = "https://storage.azure.com/.default"
_NAMES = ("upn", "unique_name", "preferred_username", "appid", "oid")
"""The claims that name a member, a guest or an application, the most readable first."""


def claims_of(credential: TokenCredential, *scopes: str) -> dict[str, Any]:
    """Sign in, and return the token's claims if it is readable, as Entra's are."""
    token = credential.get_token(*scopes).token
    with suppress(LookupError, TypeError, ValueError):
        return dict(json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "==")))
    return {}


def identity_of(credential: TokenCredential) -> tuple[str, str]:
    """Return the name and the object id that Storage knows this credential by."""
    claims = claims_of(credential, _STORAGE)
    if not claims.get("oid"):
        raise ServiceError("The sign-in does not say who you are. Run `az login`, and try again.")
    return str(next(filter(None, map(claims.get, _NAMES)))), str(claims["oid"])
