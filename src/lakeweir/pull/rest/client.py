"""Asking one host for JSON, patiently. Nothing is ever sent to another."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from urllib.parse import urljoin, urlsplit

import requests

from lakeweir.errors import ServiceError
from lakeweir.ports import Clock, RefusedError
from lakeweir.pull.passing import TIMEOUT_SECONDS, PassingError, may_pass
from lakeweir.pull.rest import exact

_RETRY_PAUSES = (1, 2, 4, 8, 16, 32)
_LONGEST_PAUSE = 300
_MOST_REDIRECTS = 5
_USUAL_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Reply:
    url: str
    body: object
    next_link: str | None
    total_count: str | None = None
    """As a header gives it."""


class NotSignedInError(RefusedError):
    """The credentials were not taken."""


@dataclass(frozen=True)
class Client:
    """No error quotes a reply or a query: either may repeat a credential, or hold a row's data."""

    home: str
    session: requests.Session
    clock: Clock
    pause: Callable[[float], None]

    def ask(
        self, url: str, headers: Mapping[str, str], form: Mapping[str, str] | None = None
    ) -> Reply:
        """A GET, or with a form a POST."""
        pauses = iter(_RETRY_PAUSES)
        while True:
            try:
                return _read(self._send(url, headers, form))
            except PassingError as error:
                if (usual := next(pauses, None)) is None:
                    raise ServiceError(
                        f"{self.home} failed {len(_RETRY_PAUSES) + 1} times ({error}). "
                        "Nothing was delivered; try again later."
                    ) from None
                self.pause(max(usual, self._asked_for(error.retry_after)))

    def _send(
        self, url: str, headers: Mapping[str, str], form: Mapping[str, str] | None
    ) -> requests.Response:
        for _ in range(_MOST_REDIRECTS + 1):
            try:
                response = self.session.request(
                    "POST" if form else "GET",
                    url,
                    data=form,
                    headers={"Accept": "application/json", **headers},
                    auth=self._only_at_home,
                    allow_redirects=False,
                    timeout=TIMEOUT_SECONDS,
                )
            except requests.exceptions.SSLError as error:
                raise PassingError("its TLS handshake or certificate was refused") from error
            except requests.RequestException as error:
                raise PassingError(type(error).__name__) from error
            if not response.is_redirect:
                return response
            url = urljoin(url, response.headers["Location"])
        raise RefusedError(f"{self.home} redirects in a circle. Check the url.")

    def _only_at_home(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """Judges the address as it will be sent. As `auth`, it also keeps ~/.netrc out."""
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
                f"{self.home} asks to be left alone for {seconds:,.0f} seconds. "
                "Nothing was delivered; try again after that."
            )
        return seconds


def _read(response: requests.Response) -> Reply:
    status, retry_after = response.status_code, response.headers.get("Retry-After")
    if may_pass(status) or (status == 403 and retry_after):
        raise PassingError(f"HTTP {status}", retry_after)
    answered = f"{_origin(response.url)}{urlsplit(response.url).path} answered HTTP {status}"
    if status in (401, 403):
        raise NotSignedInError(f"{answered}. Check `auth`, and that its secret is current.")
    if status == 204:
        return Reply(response.url, [], None)
    if status != 200:
        raise RefusedError(f"{answered}. Check the url and the parameters.")
    try:
        body = exact.parse(response.content)
    except exact.TooDeepError as error:
        raise RefusedError(f"{answered}, and its reply {error}.") from error
    except ValueError as error:
        raise PassingError("the reply is not JSON, or was cut short") from error
    link = response.links.get("next", {}).get("url")
    counts = filter(None, map(response.headers.get, ("X-Total-Count", "X-Total", "X-WP-Total")))
    return Reply(response.url, body, link, next(counts, None))


def _origin(url: str) -> str:
    parts = urlsplit(url)
    port = "" if parts.port in (None, _USUAL_PORTS.get(parts.scheme)) else f":{parts.port}"
    return f"{parts.scheme}://{parts.hostname}{port}"
