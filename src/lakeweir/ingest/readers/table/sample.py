"""What the records of a table look like, going by its first rows."""

import re
from collections import Counter
from decimal import Decimal
from functools import cached_property
from typing import Self

import pyarrow as pa

from lakeweir.ingest.readers.table.columns import Columns
from lakeweir.ingest.readers.table.labels import stem_of
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import bronze_names
from lakeweir.project.values.currencies import EXPONENTS
from lakeweir.project.values.shapes import MOMENT, number, share

_SAMPLED = 60
_LETTER = re.compile(r"[^\W\d_]")


class Sample:
    def __init__(self, entity: Entity, rows: pa.Table) -> None:
        self._entity, self._file, self.mark = entity, entity.file, entity.file.decimal_mark
        above = bronze_names(entity.file.above_header)
        self.names = [name for name in rows.column_names[2:] if name not in above]
        self.columns = Columns.of(entity, self.names)
        self._first = rows[:_SAMPLED]
        if self._first["_malformed"].null_count < self._first.num_rows:
            self._first = self._first.filter(self._first["_malformed"].is_null())
        self.sampled: int = self._first.num_rows
        self.is_well_sampled = self.sampled > _SAMPLED / 2

    def after(self, rows: pa.Table) -> Self:
        """For the table's next rows, which may be few, or have other columns."""
        if self.is_well_sampled and rows.column_names == self._first.column_names:
            return self
        both = pa.concat_tables([self._first, rows[:_SAMPLED]], promote_options="default")
        return type(self)(self._entity, both.select(rows.column_names))

    def sample(self, name: str, *without: int) -> list[str]:
        pairs = zip(self._rows, self._first[name].to_pylist(), strict=True)
        return [text for row, text in pairs if text and row not in without]

    @cached_property
    def _rows(self) -> list[int]:
        return list(self._first["_source_row"].to_pylist())

    @cached_property
    def usual(self) -> list[str]:
        """The columns that records fill. Subtotals may be half of all rows, and more."""
        return self._filled(1 / 3)

    def _filled(self, least: float) -> list[str]:
        nulls = {name: self._first[name].null_count for name in self.names}
        return [name for name in self.names if self.sampled - nulls[name] >= least * self.sampled]

    @cached_property
    def numbered_keys(self) -> list[str]:
        keys = self.columns.keys
        return [name for name in keys if share(self.sample(name), has_digit) >= 1 / 3]

    @cached_property
    def dates(self) -> list[str]:
        return [name for name in self.columns.dates if name in self.usual]

    @cached_property
    def texts(self) -> list[str]:
        """The usual columns of words, but for the key."""
        columns = self.columns
        others = (*columns.keys, *columns.dates, *columns.numbers, columns.currency)
        usual = (name for name in self._filled(1 / 2) if name not in others)
        return [name for name in usual if share(self.sample(name), self.is_words) >= 1 / 2]

    @cached_property
    def prefixes(self) -> dict[str, str]:
        """The letters that most keys have, such as `inv`."""
        found = {key: Counter(stem_of([t]) for t in self.sample(key)) for key in self.numbered_keys}
        return {key: stem for key, n in found.items() for stem in n if 2 * n[stem] > n.total()}

    @cached_property
    def unadded(self) -> set[str]:
        """Columns of other numbers. A total in one of them is not a total of ours."""
        return {*self._filled(0.51)} - {*self.texts, *self.columns.amounts, *self.dates}

    @cached_property
    def commonplace(self) -> set[str]:
        """What most rows say is no label of a total, even if it is `Total`."""
        counts = (Counter(self.sample(name)).items() for name in self.texts)
        return {text for each in counts for text, n in each if n > max(3, self.sampled * 2 / 3)}

    @cached_property
    def largest(self) -> Decimal:
        """Of the amounts below the first row."""
        texts = (text for name in self.columns.amounts for text in self.sample(name)[1:])
        return max(
            (abs(number(text, self.mark) or Decimal(0)) for text in texts), default=Decimal(0)
        )

    @cached_property
    def spaced_keys(self) -> list[str]:
        keys = self.columns.keys
        return [name for name in keys if share(self.sample(name), lambda key: " " in key) > 1 / 2]

    def is_words(self, text: str) -> bool:
        if not _LETTER.search(text) or text in EXPONENTS or text.startswith("="):
            return False
        return not is_date(text) and number(text, self.mark) is None


def is_date(text: str) -> bool:
    if _LETTER.search(text):
        return bool(MOMENT.fullmatch(text))
    return len(text) >= 5 and has_digit(text)


def has_digit(text: str) -> bool:
    return bool(re.search("[0-9]", text))
