"""The incremental column, as records give it and as the API takes it."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from lakeweir.ingest.pull.extract import Position
from lakeweir.ingest.pull.rest.exact import at_or_none
from lakeweir.project.pulls.rest import RestIncremental

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNITS = {"s": timedelta(seconds=1), "ms": timedelta(milliseconds=1)}


def position_of(record: object, incremental: RestIncremental) -> Position | None:
    """A record without one is delivered all the same, and moves no cursor."""
    text = str(at_or_none(record, incremental.column))
    with suppress(ValueError, ArithmeticError):
        if not incremental.is_by_time:
            return int(text)
        if incremental.format in _UNITS:
            return _EPOCH + int(Decimal(text)) * _UNITS[incremental.format]
        return datetime.fromisoformat(text)
    return None


def order(position: Position) -> float:
    """Also of times of which only some have an offset, as when a source begins to give one."""
    if isinstance(position, int):
        return position
    return position.replace(tzinfo=position.tzinfo or UTC).timestamp()


def as_param(since: Position, incremental: RestIncremental) -> str | int:
    """Rounded down, which only widens the window."""
    if isinstance(since, int):
        return since
    if incremental.format in _UNITS:
        return (since - _EPOCH) // _UNITS[incremental.format]
    if incremental.format == "date":
        return since.date().isoformat()
    if since.tzinfo:
        return f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    return since.isoformat(timespec="seconds")
