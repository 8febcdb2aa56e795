"""A window is read whole, and again if its pages could have shifted meanwhile."""

import hashlib
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import requests

from lakeweir.core.errors import DataError, ServiceError, UsageError
from lakeweir.core.ports import Clock
from lakeweir.ingest.pull.extract import Extract, Position, Window
from lakeweir.ingest.pull.rest.api import Api
from lakeweir.ingest.pull.rest.client import Client
from lakeweir.ingest.pull.rest.page import Page
from lakeweir.ingest.pull.rest.positions import as_param, order, position_of
from lakeweir.ingest.pull.rest.request import Request
from lakeweir.ingest.pull.rest.walk import Walk
from lakeweir.project.pulls.rest import NumberedPaging, OffsetPaging, Rest

_MOST_READINGS = 4


@dataclass
class _Reading:
    file: Path
    may_have_shifted: bool = False
    has_repeats: bool = False
    """A record is on two pages."""
    is_counted: bool = False
    """The API counts as many records as it gave."""
    newest: Position | None = None
    records: Counter[tuple[bytes, float]] = field(default_factory=Counter)
    """Each one's hash, and the order of its position."""

    def add(self, page: Page) -> None:
        self.may_have_shifted |= page.may_shift
        incremental, marks = page.pull.incremental, []
        for record, line in zip(page.records, page.lines, strict=True):
            position = position_of(record, incremental) if incremental else None
            if position is not None and (
                self.newest is None or order(position) > order(self.newest)
            ):
                self.newest = position
            mark = hashlib.blake2b(line.encode(), digest_size=16).digest()
            marks.append((mark, -math.inf if position is None else order(position)))
        self.has_repeats |= any(mark in self.records for mark in marks)
        self.records.update(marks)

    def is_borne_out_by(self, later: "_Reading", *, has_keys: bool) -> bool:
        """It missed nothing but what the next window holds, and has no line twice."""
        reach = math.inf if self.newest is None else order(self.newest)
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
        if reading.is_borne_out_by(later, has_keys=bool(window.entity.key)):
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
        request = request.setting(pull.incremental.param, as_param(since, pull.incremental))
    if isinstance(pull.paging, NumberedPaging | OffsetPaging):
        request = request.setting(pull.paging.param, pull.paging.first)
    return request
