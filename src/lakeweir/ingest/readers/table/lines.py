"""One line of a table, as it compares with the table's records."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from lakeweir.ingest.readers.table.labels import Role, is_count
from lakeweir.ingest.readers.table.patterns import LinePattern
from lakeweir.project.values.shapes import MOMENT

_MONEY_IN_TEXT = re.compile(r"(?<![\d.:])\d[\d,]*[.,]\d\d(?![\d.:])|[;|\t,]-?\d")
_FIELDS = re.compile(r"[|\t]|;\S|\D,\S")


@dataclass(frozen=True, eq=False)
class Line:
    row: int
    cells: Sequence[str]
    label: str
    """Its words."""
    role: Role | None
    is_plain: bool
    """Its label names its role and nothing else."""
    amounts: Mapping[str, Decimal]
    """What it would add as a record, by declared column."""
    figures: Sequence[Decimal]
    """Its other numbers that may be a total or a balance."""
    balance: Decimal | None
    """In the column of the running balance."""
    currency: str
    direction: str
    is_named: bool
    """It has a key or a date like the records', or where they have neither, their text."""
    has_key: bool
    """One that looks like the others, and not like a word."""
    gaps: tuple[str, ...]
    """The columns in which it lacks what the records have."""
    is_hollow: bool
    """It has a label at most, where records have more."""
    would_load: bool
    """As a record, it would not be quarantined for what it lacks."""
    is_whole: bool
    """It has the header's fields."""
    is_full: bool
    """It fills about as many cells as a record."""
    is_wrapped: bool = False
    """It has only text, where records have theirs, and neither their date nor their amount."""
    is_title: bool = False
    is_namesake: bool = False
    """It is dated and filled like a record, and its label may as well name a payee."""
    is_singled_out: bool = False
    """It looks like a record, and if it adds the others up, that is too much for chance."""
    is_unlikely_sum: bool = False
    """It does add up others, and too well for chance."""

    def changed(self, **changes: Any) -> "Line":
        return replace(self, **changes)

    def as_note(self) -> "Line":
        """Its figures are not in the records' columns, and prove nothing."""
        note = self.changed(role=Role.NOTE, is_plain=True, is_named=False)
        return note.changed(amounts={}, figures=(), balance=None)

    @property
    def values(self) -> Sequence[Decimal]:
        return [*self.amounts.values()] or self.figures

    @property
    def is_record(self) -> bool:
        """By its looks alone."""
        return self.is_named and bool(self.amounts) and not self.is_plain

    @property
    def is_note(self) -> bool:
        """Words that hide no money, as a record does that was saved with another delimiter."""
        if self.is_named or self.amounts or not (self.is_hollow or sum(map(bool, self.cells)) < 3):
            return False
        text = MOMENT.sub("", " ".join(self.cells)[:1000])
        return bool(self.label) and not (self.figures or _MONEY_IN_TEXT.search(text))

    @property
    def is_prose(self) -> bool:
        """A sentence, such as a bank's small print, whatever figures it has."""
        text = ", ".join(filter(None, self.cells))[:1000]
        if self.is_named or self.values or sum(map(bool, self.cells)) > 2 or _FIELDS.search(text):
            return False
        is_long = len(re.findall(r"[^\W\d_]{2,}", text)) > 4
        return (is_long and not MOMENT.search(text)) or is_count(text)

    @property
    def is_lone_text(self) -> bool:
        """Several words in one cell, as in a heading or in a text that wraps onto the next row."""
        return self.is_whole and sum(map(bool, self.cells)) == 1 and " " in self.label

    @property
    def is_of_units(self) -> bool:
        """Signs or codes without a digit, as a second row of the header may have."""
        return self.is_hollow and not re.search(r"\d", "".join(self.cells))

    @property
    def is_bare(self) -> bool:
        """It has an amount and perhaps a key, as a trailer has, where records have more."""
        return bool(self.amounts) and len(self.gaps) > 1 and not self.label

    @property
    def is_title_like(self) -> bool:
        """Leaving it out can lose neither money nor a total."""
        return self.is_note and self.role in (None, Role.NOTE) and not self.is_full

    def match(self, patterns: Sequence[LinePattern]) -> re.Match[str] | None:
        return next(filter(None, (pattern.search(self.cells) for pattern in patterns)), None)

    def is_named_by(self, patterns: Sequence[LinePattern]) -> bool:
        """`^Total` matches a payment to Total Fuels, and names only a line that says Total."""
        found, words = self.match(patterns), re.findall(r"[^\W\d_]+", self.label)
        return found is not None and all(word in found[0] for word in words)
