"""What the witnesses share: cheap questions to a column, and how sightings are weighed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.core.causes import Cause
from lakeweir.core.records import Value
from lakeweir.ingest.binding import undeclared_columns
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.buffers import characters
from lakeweir.ingest.verify.totals import text_of
from lakeweir.project.rules.entities import Entity

_LONGEST = 60
"""No number, date or currency is longer."""
_FIRST = 1000

T = TypeVar("T")


class Seen(NamedTuple):
    """Values of one sort: the first of them, how many they are, and the row of the last."""

    text: str = ""
    row: int = 0
    times: int = 0
    last: int = 0

    def __bool__(self) -> bool:
        return self.times > 0

    @property
    def said(self) -> str:
        more = f" (and {self.times - 1:,} more like it)" if self.times > 1 else ""
        return f"{self.text[:_LONGEST]!r}{more}"


def together(sightings: Iterable[Seen]) -> Seen:
    seen = list(filter(None, sightings))
    if not seen:
        return Seen()
    first = min(seen, key=lambda each: each.row)
    return Seen(first.text, first.row, sum(s.times for s in seen), max(s.last for s in seen))


def are_typos(against: Seen, proof: Seen) -> bool:
    """One typo, or a few that are far apart, among values that prove the declared format."""
    are_scattered = against.last - against.row >= 25 * against.times
    are_few = against.times == 1 or (are_scattered and against.times * 100 <= proof.times)
    return proof.times > 1 and are_few


def are_a_habit(against: Seen, rows: int) -> bool:
    """Where no value can prove the declared format, only their number tells them from typos."""
    return against.times > 1 and against.times * 1000 > rows


def stretches(sample: Sequence[T], sort: Callable[[T], object]) -> list[Sequence[T]]:
    """Its two parts, if it changes sort once, as where two exports were joined."""
    parts: list[Sequence[T]] = [list(part) for _, part in groupby(sample, sort)]
    return parts if len(parts) == 2 and min(map(len, parts)) > 2 else [sample]


@dataclass(frozen=True)
class Cells:
    """A column's texts and their row numbers."""

    text: pa.ChunkedArray
    rows: pa.ChunkedArray
    sample_size: int

    @property
    def filled(self) -> int:
        return int(len(self.text) - self.text.null_count)

    @cached_property
    def places(self) -> list[int]:
        """Of an even sample of those that are not empty, with the first and the last."""
        size = min(self.filled, self.sample_size)
        ranks = [at * (self.filled - 1) // max(size - 1, 1) for at in range(size)]
        if not ranks or not self.text.null_count:
            return ranks
        return list(pc.indices_nonzero(self.text.is_valid()).take(ranks).to_pylist())

    @cached_property
    def sample(self) -> list[Seen]:
        """Each stands for its share of the column."""
        share = self.filled // max(len(self.places), 1)
        pairs = zip(pick(self.text, self.places), pick(self.rows, self.places), strict=True)
        return [Seen(text[:_LONGEST], row, share, row) for text, row in pairs]

    def is_within(self, least: str, most: str) -> bool:
        """Every character is."""
        return all(ord(least) <= low and high <= ord(most) for _, low, high in self._bytes)

    def may_hold(self, *parts: bytes) -> bool:
        return any(
            part in data.tobytes()
            for data, low, high in self._bytes
            for part in parts
            if low <= min(part) and max(part) <= high
        )

    def matching(self, pattern: str, *, matches: bool = True) -> "Cells":
        found = pc.match_substring_regex(self.text, f"^(?:{pattern})$")
        return self.where(found if matches else pc.invert(found))

    def any_matches(self, *patterns: str) -> bool:
        """One value matches them all. As a rule one of the first does, or none."""
        for part in (slice(_FIRST), slice(_FIRST, None)):
            cells = Cells(self.text[part], self.rows[part], self.sample_size)
            if cells.filled and reduce(Cells.matching, patterns, cells).filled:
                return True
        return False

    def where(self, mask: pa.ChunkedArray) -> "Cells":
        return Cells(self.text.filter(mask), self.rows.filter(mask), self.sample_size)

    def seen(self) -> Seen:
        """All that are not empty, as one sort."""
        if not self.filled:
            return Seen()
        first, last = self.places[0], self.places[-1]
        text, row = self.text[first].as_py(), self.rows[first].as_py()
        return Seen(text, row, self.filled, self.rows[last].as_py())

    def distinct(self) -> list[Seen]:
        groups = pa.table({"text": self.text, "row": self.rows}).group_by("text", use_threads=False)
        found = groups.aggregate([("row", "min"), ("row", "count"), ("row", "max")])
        columns = (found[name].to_pylist() for name in ("text", "row_min", "row_count", "row_max"))
        return [Seen(*each) for each in zip(*columns, strict=True) if each[0] is not None]

    @cached_property
    def _bytes(self) -> list[tuple[np.ndarray, int, int]]:
        """Each array's characters, with the least and the greatest of their bytes."""
        parts = (part.codes for part in characters(self.text))
        return [(codes, int(codes.min()), int(codes.max())) for codes in parts if len(codes)]


def pick(column: pa.ChunkedArray, places: list[int]) -> list[Any]:
    """One by one, since `take` would first copy the whole column."""
    if len(places) == len(column):
        return list(column.to_pylist())
    return [column[at].as_py() for at in places]


class Page:
    """The intact rows of one chunk."""

    def __init__(
        self, entity: Entity, rows: pa.Table, headers: Sequence[int], sample_size: int
    ) -> None:
        self.rows = rows
        self.headers = headers
        """The rows at which its sections start."""
        self._entity = entity
        self._sample_size = sample_size
        self._declared: dict[str, Cells] = {}

    def declared(self, name: str) -> Cells:
        if name not in self._declared:
            self._declared[name] = self._cells(text_of(self._entity, self.rows, name))
        return self._declared[name]

    @cached_property
    def undeclared(self) -> dict[str, Cells]:
        columns = undeclared_columns(self._entity, self.rows.column_names[2:])
        return {column: self._cells(self.rows[column]) for column in columns}

    def _cells(self, text: pa.Array | pa.ChunkedArray) -> Cells:
        chunked = text if isinstance(text, pa.ChunkedArray) else pa.chunked_array([text])
        return Cells(chunked, self.rows["_source_row"], self._sample_size)


class Source(NamedTuple):
    """A file or sheet."""

    name: str
    format: str
    has_typed_numbers: bool


class Detector(ABC):
    """Watches one file or sheet for one kind of mishap."""

    def __init__(self, entity: Entity, source: Source) -> None:
        self.entity = entity
        self.source = source.name
        self.has_types = source.has_typed_numbers
        """Its numbers may have come as numbers, whose decimal mark is in no doubt."""

    @abstractmethod
    def add(self, page: Page) -> None: ...

    def holds(self) -> Iterable[Hold]:
        return ()

    def habits(self) -> Iterable[Value]:
        """For the profile."""
        return ()

    def hold(self, cause: Cause, row: int, detail: str, remedy: str) -> Hold:
        detail = f"{self.source} row {row}: {detail}"
        return Hold(cause=cause, detail=detail, remedy=remedy, file=self.source, row=row)
