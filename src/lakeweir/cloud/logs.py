"""Structured logs: one JSON object a line, with ids and codes, and never a row's data."""

import json
import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lakeweir.core.errors import ServiceError, WeirError
from lakeweir.core.ports import QueryError

_OURS = str(Path(__file__).parents[1])
_logger = logging.getLogger("lakeweir")


def log(event: str, level: int = logging.INFO, **ids: object) -> None:
    _logger.log(level, json.dumps({"event": event, **ids}, default=str))


def describe(error: Exception) -> str:
    """Describe an error without quoting data, which a library's own message may do."""
    if isinstance(error, QueryError):
        return "The warehouse refused a statement. `weir status` has its message."
    if isinstance(error, WeirError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    frame = [each for each in frames if each.filename.startswith(_OURS)][-1]
    return f"{type(error).__name__} in {frame.name}, {frame.filename} line {frame.lineno}"


@contextmanager
def logged_failure(doing: str, **ids: object) -> Iterator[None]:
    """Log the block's error, and raise it again with no data in it, since the host logs it too."""
    try:
        yield
    except Exception as error:
        log("failed", logging.ERROR, doing=doing, error=describe(error), **ids)
        raise ServiceError(f"{doing} failed: {describe(error)}") from None
