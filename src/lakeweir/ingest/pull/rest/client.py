"""An HTTP client that asks one host for JSON, with retries, and sends nothing to any other."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from urllib.parse import urljoin, urlsplit

import requests

from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import Clock, RefusedError
from lakeweir.ingest.pull.rest import exact
from lakeweir.ingest.pull.transient import TIMEOUT_SECONDS, TransientError, is_transient, retrying

_TRIES = 7
_LONGEST_PAUSE = 300
_MOST_REDIRECTS = 5
_USUAL_PORTS = {"http": 80, "https": 443}
RANGE_OF_RECORDS = re.compile(r"(?!bytes)[^/]*/(\d+)")
_JSON = "application/json"

Content = bytes | Mapping[str, str] | None
"""A request's body: JSON as bytes, or the fields of a form."""


@dataclass(frozen=True)
class Reply:
    url: str
    body: object
    next_link: str | None
    headers: Mapping[str, str]
    """The names are in lower case."""


class NotSignedInError(RefusedError):
    """The server refused the credentials."""


@dataclass(frozen=True)
class Client:
    # No error quotes a reply or a query, since either may hold a credential or a row's data.

    home: str
    session: requests.Session
    clock: Clock
    pause: Callable[[float], None]

    def ask(self, url: str, headers: Mapping[str, str], content: Content = None) -> Reply:
        """Send a GET, or a POST if there is content."""
        retry = retrying(_TRIES, self.pause, self._asked_for)
        try:
            return retry(lambda: _read(self._send(url, headers, content)))
        except TransientError as error:
            raise ServiceError(
                f"{self.home} failed {_TRIES} times ({error}). "
                "Nothing was delivered; try again later."
            ) from None

    def _send(self, url: str, headers: Mapping[str, str], content: Content) -> requests.Response:
        usual = {"Accept": _JSON} | ({"Content-Type": _JSON} if isinstance(content, bytes) else {})
        for _ in range(_MOST_REDIRECTS + 1):
            try:
                response = self.session.request(
                    "POST" if content else "GET",
                    url,
                    data=content,
                    headers={**usual, **headers},
                    auth=self._only_at_home,
                    allow_redirects=False,
                    timeout=TIMEOUT_SECONDS,
                )
            except requests.exceptions.SSLError as error:
                raise TransientError("its TLS handshake or certificate was refused") from error
            except requests.RequestException as error:
                raise TransientError(type(error).__name__) from error
            if not response.is_redirect:
                return response
            url = urljoin(url, response.headers["Location"])
        raise RefusedError(f"{self.home} redirects in a circle. Check the url.")

    def _only_at_home(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """Refuse a request to any host but `home`. Passed as `auth`, it also disables ~/.netrc."""
        if (origin := _origin(str(request.url))) != _origin(self.home):
            raise RefusedError(
                f"{self.home} points on to {origin}, which is not followed: credentials go only to "
                "the host that the rules name. Nothing was delivered. If it has moved, edit them."
            )
        return request

    def _asked_for(self, retry_after: str | None) -> float:
        seconds = 0.0
        with suppress(ValueError):
            seconds = float(retry_after or 0)
        with suppress(ValueError):
            until = parsedate_to_datetime(retry_after or "")
            seconds = (until.replace(tzinfo=until.tzinfo or UTC) - self.clock()).total_seconds()
        if seconds > _LONGEST_PAUSE:
            raise ServiceError(
                f"{self.home} asks for a pause of {seconds:,.0f} seconds. "
                "Nothing was delivered; try again after that."
            )
        return seconds


def _read(response: requests.Response) -> Reply:
    status, retry_after = response.status_code, response.headers.get("Retry-After")
    if is_transient(status) or (status == 403 and retry_after):
        raise TransientError(f"HTTP {status}", retry_after)
    answered = f"{_origin(response.url)}{urlsplit(response.url).path} answered HTTP {status}"
    if status in (401, 403):
        raise NotSignedInError(f"{answered}. Check `auth`, and that its secret is current.")
    headers = {name.lower(): value for name, value in response.headers.items()}
    if status == 204:
        return Reply(response.url, [], None, headers)
    if status != 200 and not (status == 206 and _is_range_of_records(headers)):
        raise RefusedError(f"{answered}. Check the url and the parameters.")
    try:
        body = exact.parse(response.content)
    except exact.TooDeepError as error:
        raise RefusedError(f"{answered}, and its reply {error}.") from error
    except ValueError as error:
        raise TransientError("the reply is not JSON, or was cut short") from error
    return Reply(response.url, body, response.links.get("next", {}).get("url"), headers)


def _is_range_of_records(headers: Mapping[str, str]) -> bool:
    """Whether a partial reply counts all records, as in `Content-Range: 0-24/319`."""
    return bool(RANGE_OF_RECORDS.fullmatch(headers.get("content-range", "")))


def _origin(url: str) -> str:
    parts = urlsplit(url)
    port = "" if parts.port in (None, _USUAL_PORTS.get(parts.scheme)) else f":{parts.port}"
    return f"{parts.scheme}://{parts.hostname}{port}"
