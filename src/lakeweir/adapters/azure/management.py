"""Client options, paging, time limits and error handling for Azure's management and price APIs."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar
from urllib.parse import urlsplit

from azure.core.credentials import TokenCredential
from azure.core.exceptions import AzureError, HttpResponseError
from azure.core.pipeline.policies import ContentDecodePolicy, UserAgentPolicy
from azure.core.rest import HttpRequest
from azure.core.settings import settings
from azure.mgmt.core.policies import ARMChallengeAuthenticationPolicy
from azure.mgmt.core.tools import get_arm_endpoints
from azure.mgmt.resource.resources import ResourceManagementClient

from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import RefusedError
from lakeweir.guard.ports import ThrottledError

_UNSTATED_WAIT_SECONDS = 60
_MOST_PAGES = 20
_GONE = {"ResourceNotFound", "ResourceGroupNotFound", "NotFound"}
"""The error codes of a deleted resource. Other 404s, as for a wrong API version, prove nothing."""
T = TypeVar("T")


def token_scopes() -> list[str]:
    return list(get_arm_endpoints(settings.azure_cloud())["credential_scopes"])


def one_attempt(credential: TokenCredential) -> dict[str, Any]:
    """Return options for an SDK client that sends each request once, with no retry or redirect.

    The next tick is the retry. Left to themselves, the SDKs sleep for as long as the service tells
    them to, follow redirects, and register any resource provider that a call turns out to need.
    """
    sign_in = ARMChallengeAuthenticationPolicy(credential, *token_scopes())
    policies = [UserAgentPolicy("lakeweir"), ContentDecodePolicy(), sign_in]
    return {"policies": policies, "connection_timeout": 10, "read_timeout": 30}


def resource_client(
    credential: TokenCredential, subscription: str, endpoint: str
) -> ResourceManagementClient:
    options = one_attempt(credential)
    return ResourceManagementClient(credential, subscription, endpoint.rstrip("/"), **options)


def answer(client: ResourceManagementClient, request: HttpRequest) -> Any:
    """Send a request that the SDK has no method for, and return the reply's JSON."""
    reply = client.send_request(request)
    reply.raise_for_status()
    return reply.json()


def listed(client: ResourceManagementClient, path: str) -> list[dict[str, Any]]:
    """Return all items of a paged Azure listing, or none if the resource group does not exist."""
    items: list[dict[str, Any]] = []
    for _ in range(_MOST_PAGES):
        try:
            page = answer(client, HttpRequest("GET", path))
        except HttpResponseError as error:
            raise_unless_gone(error)
            return []
        items += page["value"]
        if not page.get("nextLink"):
            return items
        link = urlsplit(page["nextLink"])  # Less its host, since the request carries our token.
        path = f"/{link.path.lstrip('/')}?{link.query}"
    raise ServiceError(f"Azure's list had not ended after {_MOST_PAGES} pages.")


def raise_unless_gone(error: HttpResponseError) -> None:
    if not (error.error and error.error.code in _GONE):
        raise error


@contextmanager
def failures(doing: str, *, needs: str, otherwise: str = "") -> Iterator[None]:
    """Turn Azure's errors into ours. `needs` names the missing role, `otherwise` other advice."""
    try:
        yield
    except HttpResponseError as error:
        status = error.status_code
        if status == 429:
            wait = _longest_wait(error)
            message = f"Azure is too busy to {doing}, and asks for a pause of {wait} s."
            raise ThrottledError(message, timedelta(seconds=wait)) from error
        reason = f"{error.error.code}: {error.error.message}" if error.error else error.message
        if status is None or status >= 500:
            raise ServiceError(f"Azure could not {doing}: {reason}") from error
        advice = f"This login needs {needs}." if status in (401, 403) else otherwise
        raise RefusedError(f"Azure refused to {doing}: {reason} {advice}".rstrip()) from error
    except (AzureError, OSError) as error:
        raise ServiceError(f"Azure could not {doing}: {error}") from error
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise ServiceError(f"Asked to {doing}, Azure gave a strange reply: {error!r}") from error


def _longest_wait(error: HttpResponseError) -> int:
    """Return the most seconds that any Retry-After header asks for. Each quota has its own."""
    headers: dict[str, str] = getattr(error.response, "headers", {})
    waits = (value for name, value in headers.items() if name.lower().endswith("retry-after"))
    return max(map(int, filter(str.isdecimal, waits)), default=_UNSTATED_WAIT_SECONDS)


def within(seconds: float, what: str, read: Callable[[], T]) -> T:
    """Call `read` with a time limit. A socket's timeout bounds neither sign-in nor paging."""
    reader = ThreadPoolExecutor(1)
    try:
        return reader.submit(read).result(seconds)
    except TimeoutError:
        raise ServiceError(f"Azure did not give {what} within {seconds:g} seconds.") from None
    finally:
        reader.shutdown(wait=False)


def origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or 443
