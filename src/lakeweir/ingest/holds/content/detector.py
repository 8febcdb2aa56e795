"""The base of the content checks: cheap queries on a column, and rules for what is a typo."""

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
from lakeweir.ingest.binding import bound_columns, money_in_files, undeclared_columns
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers import Chunk
from lakeweir.ingest.readers.buffers import characters
from lakeweir.ingest.verify.totals import text_of
from lakeweir.project.rules.entities import Entity

_LONGEST = 60
"""The characters kept of each value. No number, date or currency is longer."""
_FIRST = 1000

T = TypeVar("T")


class Seen(NamedTuple):
    """A group of values: the first one and its row, how many there are, and the last one's row."""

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


def together(groups: Iterable[Seen]) -> Seen:
    seen = list(filter(None, groups))
    if not seen:
        return Seen()
    first = min(seen, key=lambda each: each.row)
    return Seen(first.text, first.row, sum(s.times for s in seen), max(s.last for s in seen))


def are_typos(against: Seen, proof: Seen) -> bool:
    """Whether the values `against` a format are so few, beside its `proof`, as to be typos."""
    are_scattered = against.last - against.row >= 25 * against.times
    are_few = against.times == 1 or (are_scattered and against.times * 100 <= proof.times)
    return proof.times > 1 and are_few


def are_systematic(against: Seen, rows: int) -> bool:
    """Whether odd values are too many to be typos: at least two, and over 0.1% of the rows."""
    return against.times > 1 and against.times * 1000 > rows


def stretches(sample: Sequence[T], kind: Callable[[T], object]) -> list[Sequence[T]]:
    """Split a sample in two if it changes kind exactly once, as where two exports were joined."""
    parts: list[Sequence[T]] = [list(part) for _, part in groupby(sample, kind)]
    return parts if len(parts) == 2 and min(map(len, parts)) > 2 else [sample]


@dataclass(frozen=True)
class Cells:
    text: pa.ChunkedArray
    rows: pa.ChunkedArray
    sample_size: int

    @property
    def filled(self) -> int:
        return int(len(self.text) - self.text.null_count)

    @cached_property
    def places(self) -> list[int]:
        """The positions of an even sample of the filled cells, with the first and the last."""
        size = min(self.filled, self.sample_size)
        ranks = [at * (self.filled - 1) // max(size - 1, 1) for at in range(size)]
        if not ranks or not self.text.null_count:
            return ranks
        return list(pc.indices_nonzero(self.text.is_valid()).take(ranks).to_pylist())

    @cached_property
    def sample(self) -> list[Seen]:
        """The sampled values, each of which counts for its share of the column."""
        share = self.filled // max(len(self.places), 1)
        pairs = zip(pick(self.text, self.places), pick(self.rows, self.places), strict=True)
        return [Seen(text[:_LONGEST], row, share, row) for text, row in pairs]

    def is_within(self, least: str, most: str) -> bool:
        """Whether every character in the column lies between `least` and `most`."""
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
        """Whether one value matches all patterns. The first rows usually tell, so they go first."""
        for part in (slice(_FIRST), slice(_FIRST, None)):
            cells = Cells(self.text[part], self.rows[part], self.sample_size)
            if cells.filled and reduce(Cells.matching, patterns, cells).filled:
                return True
        return False

    def where(self, mask: pa.ChunkedArray) -> "Cells":
        return Cells(self.text.filter(mask), self.rows.filter(mask), self.sample_size)

    def seen(self) -> Seen:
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
        """Each Arrow chunk's raw bytes, with the smallest and the largest byte value."""
        parts = (part.codes for part in characters(self.text))
        return [(codes, int(codes.min()), int(codes.max())) for codes in parts if len(codes)]


def pick(column: pa.ChunkedArray, places: list[int]) -> list[Any]:
    # One by one, since `take` would first copy the whole column.
    if len(places) == len(column):
        return list(column.to_pylist())
    return [column[at].as_py() for at in places]


class Page:
    """One chunk of a file without its malformed rows, as the detectors see it."""

    def __init__(
        self, entity: Entity, rows: pa.Table, headers: Sequence[int], sample_size: int
    ) -> None:
        self.rows = rows
        self.columns: list[str] = rows.column_names[2:]
        self.headers = headers
        """The row numbers of its header lines, each of which starts a section."""
        numbers = rows["_source_row"]
        self.extent = Seen("", numbers[0].as_py(), len(numbers), numbers[-1].as_py())
        self._entity = entity
        self._sample_size = sample_size
        self._declared: dict[str, Cells] = {}

    def declared(self, name: str) -> Cells:
        if name not in self._declared:
            self._declared[name] = self._cells(text_of(self._entity, self.rows, name))
        return self._declared[name]

    @cached_property
    def undeclared(self) -> dict[str, Cells]:
        columns = undeclared_columns(self._entity, self.columns)
        return {column: self._cells(self.rows[column]) for column in columns}

    def undeclared_and(self, names: Iterable[str]) -> dict[str, Cells]:
        """Return the undeclared columns and these declared ones, by the file's names for them."""
        bound = ((n, c) for n in names for c in bound_columns(self._entity, n, self.columns))
        return self.undeclared | {column: self.declared(name) for name, column in bound}

    def _cells(self, text: pa.Array | pa.ChunkedArray) -> Cells:
        chunked = text if isinstance(text, pa.ChunkedArray) else pa.chunked_array([text])
        return Cells(chunked, self.rows["_source_row"], self._sample_size)


class Detector(ABC):
    """Checks one file or sheet for one kind of fault, a page at a time."""

    def __init__(self, entity: Entity, source: str, first: Chunk) -> None:
        self.entity = entity
        self.money = money_in_files(entity)
        self.source = source
        self.is_json = first.format == "JSON"
        self.has_types = first.has_typed_numbers
        """True if the file's format has typed numbers, so their decimal mark is not in doubt."""
        self.rows = Seen()
        """The count and range of the well-formed rows read so far."""
        self.found: list[Hold] = []
        self.start()

    def read(self, page: Page) -> None:
        self.rows = together([self.rows, page.extent])
        self.add(page)

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def add(self, page: Page) -> None: ...

    def holds(self) -> Iterable[Hold]:
        return self.found

    def profile(self) -> Iterable[Value]:
        return ()

    def hold(self, cause: Cause, row: int, detail: str, remedy: str) -> Hold:
        detail = f"{self.source} row {row}: {detail}"
        return Hold(cause=cause, detail=detail, remedy=remedy, file=self.source, row=row)
