"""Detect amounts whose sign is in a column that no rule reads, and profile their signs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

import pyarrow.compute as pc

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import computed_from, source_columns
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.holds.content.detector import Cells, Detector, Page, Seen, pick, together
from lakeweir.ingest.holds.profile import Side, Signs
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.rules.entities import NUMBERS
from lakeweir.project.values import numbers

_WORDS = {"d", "c", "s", "h", "in", "out", "debit", "credit", "débit", "crédit"}.union(
    *numbers.DIRECTIONS
)
_OF_CARDS = re.compile("card|funding|method|tender")

Values = set[str | None]


class Direction(Detector):
    def start(self) -> None:
        # Rules that compute from the amount may give it its sign.
        as_read = self.entity.read_columns.keys() - computed_from(self.entity)
        self._name = next((name for name in self.entity.money_columns[:1] if name in as_read), "")
        self._sample: list[Seen] = []
        self._filled = 0
        self._has_minus = False
        self._values: dict[str, Values] = defaultdict(set)

    def add(self, page: Page) -> None:
        if not self._name:
            return
        amounts = page.declared(self._name)
        self._sample += amounts.sample
        self._filled += amounts.filled
        self._has_minus = self._has_minus or _has_minus(amounts)
        for column, cells in () if self._has_minus else page.undeclared.items():
            if len(self._values[column]) <= 2 and not _OF_CARDS.search(column):
                self._values[column] |= _values_of(cells)

    def holds(self) -> Iterator[Hold]:
        for column, values in self._unsigned.items():
            if values in numbers.DIRECTIONS:
                detail = f"{self._name} has no sign, and no rule reads {column}, which gives it one"
                remedy = remedies.other_sign(self._name, column)
                yield self.hold(Cause.SCHEMA_DRIFT, together(self._sample).row, detail, remedy)

    def profile(self) -> Iterator[Signs]:
        if self._sample:
            columns = self._unsigned.items()
            yield Signs(
                file=self.source,
                column=self._name,
                row=together(self._sample).row,
                count=len(self._sample),
                negative=max(_negatives(self._sample), int(self._has_minus)),
                switches=tuple(c for c, values in columns if len(values) == 2),
                directions=tuple(c for c, values in columns if _are_words(values)),
            )

    @property
    def _unsigned(self) -> dict[str, Values]:
        """Undeclared columns that may give the amount its sign, with their values."""
        paid = sum(_is_paid(seen.text) for seen in self._sample)
        is_one_side = len(self.entity.money_columns) > 1 and (
            self._filled < self.rows.times or paid < len(self._sample)
        )
        return {} if self._has_minus or is_one_side or not paid else self._values


class Sides(Detector):
    """Records the signs used in a pair of debit and credit columns, for the history checks."""

    def start(self) -> None:
        entity = self.entity
        read = (source_columns(entity, [name]) for name in entity.money_columns)
        amounts = ([name for name in each if entity.columns[name].type in NUMBERS] for each in read)
        self._pair = next((each for each in amounts if len(each) == 2), [])
        self._samples: dict[str, list[Seen]] = defaultdict(list)

    def add(self, page: Page) -> None:
        for name, other in permutations(self._pair, 2):
            cells = page.declared(name)
            beside = pick(page.declared(other).text, cells.places)
            pairs = zip(cells.sample, beside, strict=True)
            paid = [(seen, text) for seen, text in pairs if _is_paid(seen.text)]
            self._samples[name] += (seen for seen, _ in paid)
            if any(_is_paid(text or "") for _, text in paid):
                self._pair = []

    def profile(self) -> Iterator[Side]:
        for name in self._pair:
            if sample := self._samples[name]:
                row, count, negative = sample[0].row, len(sample), _negatives(sample)
                yield Side(file=self.source, column=name, row=row, count=count, negative=negative)


def _is_paid(text: str) -> bool:
    return bool(re.search("[1-9]", text))


def _negatives(sample: list[Seen]) -> int:
    return sum(bool(re.search(numbers.NEGATIVE, s.text)) for s in sample if _is_paid(s.text))


def _has_minus(amounts: Cells) -> bool:
    may_have = amounts.may_hold(*map(str.encode, "-(−△▲"))
    return may_have and amounts.any_matches(f".*{numbers.NEGATIVE}.*", ".*[1-9].*")


def _values_of(cells: Cells) -> Values:
    """Return a few of a column's values, with None for empty. A rare credit is found too."""
    texts = {seen.text for seen in cells.sample}
    if len(texts) == 1 and _are_words({text.lower() for text in texts}):
        texts = set(pc.unique(cells.text).drop_null()[:3].to_pylist())
    values: Values = {text.lower() for text in texts}
    return values | {None} if cells.text.null_count else values


def _are_words(values: Values) -> bool:
    return any(values) and len(values) <= 2 and values - {None} <= _WORDS
