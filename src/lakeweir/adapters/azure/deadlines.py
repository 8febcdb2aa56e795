"""A time limit for calls to Azure that a kill may be waiting for, and a check of their links."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar
from urllib.parse import urlsplit

from lakeweir.core.errors import ServiceError

T = TypeVar("T")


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
