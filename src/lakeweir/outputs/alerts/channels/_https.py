"""Posts JSON to a secret HTTPS URL. It uses urllib, since urllib3 would log the URL."""

import json
import ssl
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from urllib import request
from urllib.error import URLError
from urllib.parse import urlsplit

import certifi

from lakeweir.core.errors import ServiceError
from lakeweir.outputs.alerts.post import BusyError

_TIMEOUT_SECONDS = 10
_WORTH_WAITING, _USUAL_PAUSE, _LONGEST_PAUSE = 5, 60, 6 * 3600
_HEADERS = {"Content-Type": "application/json; charset=utf-8", "User-Agent": "lakeweir"}


def post_json(url: str, document: object) -> None:
    if not _is_address(url):
        raise ServiceError("Its secret is no address that starts with https.")
    body = json.dumps(document, ensure_ascii=False).encode()
    status, pause = _post(url, body)
    if status == HTTPStatus.TOO_MANY_REQUESTS and pause <= _WORTH_WAITING:
        time.sleep(pause)
        status, pause = _post(url, body)
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        raise BusyError("It answered HTTP 429: too many requests.", timedelta(seconds=pause))
    if status // 100 == 3:
        raise ServiceError(f"It answered HTTP {status}, and no redirect is followed.")
    if status // 100 != 2:
        raise ServiceError(f"It answered HTTP {status}.")


def _is_address(url: str) -> bool:
    """Whether it is an HTTPS URL with a valid port. One above 65535 would wrap round to another."""
    with suppress(ValueError):
        return url.startswith("https://") and urlsplit(url).port != 0
    return False


def _post(url: str, body: bytes) -> tuple[int, float]:
    """POST, and return (status, seconds to wait). The body may quote the URL, so is not read."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    opener = request.OpenerDirector()  # It has no handler for redirects.
    opener.add_handler(request.ProxyHandler())
    opener.add_handler(request.HTTPSHandler(context=context))
    try:
        with opener.open(request.Request(url, body, _HEADERS), timeout=_TIMEOUT_SECONDS) as reply:
            return reply.status, _seconds_in(reply.headers.get("Retry-After", ""))
    except Exception as error:  # Any of their messages may quote the address.
        reason = error.reason if isinstance(error, URLError) else error
        raise ServiceError(f"It could not be reached ({type(reason).__name__}).") from None


def _seconds_in(retry_after: str) -> float:
    seconds: float = _USUAL_PAUSE
    with suppress(ValueError):
        seconds = int(retry_after)
    with suppress(ValueError):
        until = parsedate_to_datetime(retry_after)
        seconds = (until.replace(tzinfo=until.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return min(max(seconds, 0), _LONGEST_PAUSE)
