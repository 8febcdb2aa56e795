"""Read a REST API's new records, and read them again if its pages could have shifted meanwhile."""

import hashlib
import math
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import requests

from lakeweir.core.errors import DataError, ServiceError, UsageError
from lakeweir.core.ports import Clock
from lakeweir.ingest.pull.rest.api import Api, Request
from lakeweir.ingest.pull.rest.client import Client
from lakeweir.ingest.pull.rest.exact import at_or_none
from lakeweir.ingest.pull.rest.page import Page
from lakeweir.ingest.pull.rest.walk import Walk
from lakeweir.ingest.pull.window import Extract, Position, Window
from lakeweir.project.pulls.rest import NumberedPaging, OffsetPaging, Rest, RestIncremental

_MOST_READINGS = 4
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNITS = {"s": timedelta(seconds=1), "ms": timedelta(milliseconds=1)}


@dataclass
class _Reading:
    file: Path
    may_have_shifted: bool = False
    has_repeats: bool = False
    is_counted: bool = False
    """True if the API's own count equals the records that it gave."""
    newest: Position | None = None
    records: Counter[tuple[bytes, float]] = field(default_factory=Counter)
    """Counts each record by its hash and the sort order of its position."""

    def add(self, page: Page) -> None:
        self.may_have_shifted |= page.may_shift
        incremental, marks = page.pull.incremental, []
        for record, line in zip(page.records, page.lines, strict=True):
            position = _position_of(record, incremental) if incremental else None
            place = -math.inf if position is None else _order(position)
            if position is not None and (self.newest is None or place > _order(self.newest)):
                self.newest = position
            marks.append((hashlib.blake2b(line.encode(), digest_size=16).digest(), place))
        self.has_repeats |= any(mark in self.records for mark in marks)
        self.records.update(marks)

    def is_confirmed_by(self, later: "_Reading", *, has_keys: bool) -> bool:
        """Whether a second reading shows that this one skipped and doubled no records."""
        reach = math.inf if self.newest is None else _order(self.newest)
        missed = [place for _, place in later.records - self.records if place < reach]
        return not missed and (has_keys or not self.records - later.records)


def read_rest(pull: Rest, window: Window, clock: Clock, pause: Callable[[float], None]) -> Extract:
    with requests.Session() as session:
        api = Api(pull, Client(pull.url, session, clock, pause), window.secrets)
        reading = _settled(pull, window, lambda: Walk(pull, api, pause, bool(window.entity.key)))
    rows = reading.records.total()
    if window.entity.kind == "snapshot" and not rows and pull.total is None:
        raise DataError(
            f"{pull.url} gave no records, which as a snapshot would close every key. Nothing was "
            "delivered. If it is truly empty, name its count with `total`, or use `weir deliver`."
        )
    if pull.incremental and rows and reading.newest is None:
        what = "time" if pull.incremental.is_by_time else "whole number"
        raise UsageError(
            f"No record of {pull.url} has a {what} at {pull.incremental.column!r}. "
            "Check `column`, `overlap` and `format` under `incremental`."
        )
    return Extract(reading.file, rows, reading.newest, is_senders_count=reading.is_counted)


def _settled(pull: Rest, window: Window, walk: Callable[[], Walk]) -> _Reading:
    reading = _read(pull, window, walk(), 1)
    if not reading.may_have_shifted:
        return reading
    stagger = 0
    for number in range(2, _MOST_READINGS + 1):
        # An order with ties, or offsets that count from 1, go wrong alike in each reading, at the
        # ends of pages. Ending them elsewhere tells that from records that do come twice.
        stagger += reading.has_repeats and isinstance(pull.paging, OffsetPaging)
        later = _read(pull, window, replace(walk(), stagger=stagger), number)
        if reading.is_confirmed_by(later, has_keys=bool(window.entity.key)):
            return reading
        reading = later
    raise ServiceError(
        f"The pages of {pull.url} changed each of the {_MOST_READINGS} times that they were read. "
        "Nothing was delivered. Check `first`, have the records sorted by something unique, or "
        "pull at a quieter time, with larger pages, or by cursor."
    )


def _read(pull: Rest, window: Window, walk: Walk, number: int) -> _Reading:
    reading = _Reading(window.folder / str(number) / f"{pull.entity}.jsonl")
    reading.file.parent.mkdir()
    with reading.file.open("w", encoding="ascii", newline="") as file:
        for page in walk.pages(_first_page(pull, window.since)):
            if code := window.entity.currency_code:
                page.require_currency(code)
            file.writelines(f"{line}\n" for line in page.lines)
            reading.add(page)
    reading.is_counted = walk.rows in walk.totals
    return reading


def _first_page(pull: Rest, since: Position | None) -> Request:
    request = Request.of(pull)
    if pull.incremental and since is not None:
        request = request.setting(pull.incremental.param, _as_param(since, pull.incremental))
    if isinstance(pull.paging, NumberedPaging | OffsetPaging):
        request = request.setting(pull.paging.param, pull.paging.first)
    return request


def _position_of(record: object, incremental: RestIncremental) -> Position | None:
    """Return the value of a record's incremental column, or None if it is missing or invalid."""
    text = str(at_or_none(record, incremental.column))
    with suppress(ValueError, ArithmeticError):
        if not incremental.is_by_time:
            return int(text)
        if incremental.format in _UNITS:
            return _EPOCH + int(Decimal(text)) * _UNITS[incremental.format]
        return datetime.fromisoformat(text)
    return None


def _order(position: Position) -> float:
    """A sort key that also works when only some of the times have an offset."""
    if isinstance(position, int):
        return position
    return position.replace(tzinfo=position.tzinfo or UTC).timestamp()


def _as_param(since: Position, incremental: RestIncremental) -> str | int:
    """Format a position as the API takes it. It is rounded down, which only widens the window."""
    if isinstance(since, int):
        return since
    if incremental.format in _UNITS:
        return (since - _EPOCH) // _UNITS[incremental.format]
    if incremental.format == "date":
        return since.date().isoformat()
    if since.tzinfo:
        return f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    return since.isoformat(timespec="seconds")
