"""`Line`, a row with the clues to whether it is a record, and `LinePattern`, which matches rows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from lakeweir.core import limits
from lakeweir.ingest.readers.table.labels import Role, is_bare_total, is_count
from lakeweir.project.rules.file_options import DELIMITERS
from lakeweir.project.values.shapes import MOMENT

_MONEY_IN_TEXT = re.compile(r"(?<![\d.:])\d[\d,]*[.,]\d\d(?![\d.:])|[;|\t,]-?\d")
_FIELDS = re.compile(r"[|\t]|;\S|\D,\S")


class LinePattern:
    """A `skip_rows` or `above_header` regex, which matches a row of a CSV file or a sheet alike."""

    def __init__(self, pattern: str) -> None:
        self._search = re.compile(pattern).search
        self._delimiters = [each for each in DELIMITERS if each in pattern.replace(r"\t", "\t")]

    def search(self, cells: Sequence[str]) -> re.Match[str] | None:
        """Search the trimmed cells, joined by a space or by a delimiter that the pattern has."""
        line = " ".join(filter(None, cells))
        if len(line) > limits.SEARCHED_LINE.most:
            return None  # Even `.*Total` takes time that is quadratic in the line's length.
        found = self._search(line)
        for delimiter in self._delimiters:
            found = found or self._search(delimiter.join(cells).rstrip(delimiter))
        return found

    def value(self, lines: Iterable[Sequence[str]]) -> str | None:
        """Return the text that the pattern captures in the first line that it matches."""
        found = (self.search([cell.strip() for cell in cells]) for cells in lines)
        return next((match[1].strip() for match in found if match and match[1]), None)


@dataclass(frozen=True, eq=False)
class Line:
    row: int
    cells: Sequence[str]
    label: str
    """Its cells that are words and not numbers or dates, joined with spaces."""
    role: Role | None
    is_plain: bool
    """Its label is only the name of its role: `Total` is plain, and `Total Fuels` is not."""
    amounts: Mapping[str, Decimal]
    """Its values in the amount columns, by declared column name."""
    figures: Sequence[Decimal]
    """Its other numbers that may be a total or a balance."""
    balance: Decimal | None
    currency: str
    direction: str
    is_identified: bool
    """It has a record's key or date or, in a table without those, a record's text."""
    has_key: bool
    """Its key looks like the other keys, and not like a word."""
    gaps: tuple[str, ...]
    """The key, date and text columns that records fill and this line does not."""
    is_label_only: bool
    """It has no key or date and at most one cell of words, where records have more."""
    would_load: bool
    """It has its required values and valid dates, so as a record it would escape quarantine."""
    is_whole: bool
    """It has as many fields as the header."""
    is_full: bool
    """It fills about as many cells as a record."""
    is_wrapped: bool = False
    """It only continues the text of the record above, with no date or amount of its own."""
    is_title: bool = False
    is_payee_like: bool = False
    """It is a complete, dated record whose label, such as `Total`, may be a payee's name."""
    is_singled_out: bool = False
    """It looks like a record, but holds the file if it equals the sum of the other records."""
    is_unlikely_sum: bool = False
    """It equals the sum of other lines, too exactly to be chance."""

    def changed(self, **changes: Any) -> "Line":
        return replace(self, **changes)

    def as_note(self) -> "Line":
        """Return the line as a note, without figures that could be taken for a total."""
        note = self.changed(role=Role.NOTE, is_plain=True, is_identified=False)
        return note.changed(amounts={}, figures=(), balance=None)

    @property
    def values(self) -> Sequence[Decimal]:
        return [*self.amounts.values()] or self.figures

    @property
    def is_record(self) -> bool:
        """Whether it looks like a record: it has a key or date, an amount, and no plain label."""
        return self.is_identified and bool(self.amounts) and not self.is_plain

    @property
    def is_note(self) -> bool:
        """Whether it is only words, and not a record that was saved with another delimiter."""
        if self.is_identified or self.amounts or not (self.is_label_only or self._filled < 3):
            return False
        text = MOMENT.sub("", " ".join(self.cells)[:1000])
        return bool(self.label) and not (self.figures or _MONEY_IN_TEXT.search(text))

    @property
    def is_prose(self) -> bool:
        """Whether it is a sentence, such as a bank's small print, whatever figures it has."""
        text = ", ".join(filter(None, self.cells))[:1000]
        if self.is_identified or self.values or self._filled > 2 or _FIELDS.search(text):
            return False
        is_long = len(re.findall(r"[^\W\d_]{2,}", text)) > 4
        return (is_long and not MOMENT.search(text)) or is_count(text)

    @property
    def is_lone_text(self) -> bool:
        """Whether it is several words in one cell, as a heading or a wrapped text is."""
        return self.is_whole and self._filled == 1 and " " in self.label

    @property
    def is_of_units(self) -> bool:
        """Whether it may be a row of units under the header, such as `EUR` or `%`."""
        return self.is_label_only and not re.search(r"\d", "".join(self.cells))

    @property
    def is_bare(self) -> bool:
        """Whether it has only an amount and perhaps a key, as a trailer does."""
        return bool(self.amounts) and len(self.gaps) > 1 and not self.label

    @property
    def is_title_like(self) -> bool:
        """Whether it is a short note without figures, which may be a section's title."""
        return self.is_note and self.role in (None, Role.NOTE) and not self.is_full

    @property
    def is_labelled(self) -> bool:
        """Whether its label marks it as a total, balance, count or note, and it has no key."""
        return bool(self.role) and not self.has_key and (self.is_plain or not self.is_identified)

    @property
    def is_marked(self) -> bool:
        return bool(self.role or (self.gaps and not self.has_key))

    @property
    def may_be_a_payee(self) -> bool:
        """Whether its label may name a payee, such as a filling station called Total."""
        is_short = self.role in (Role.COUNT, Role.NOTE) or is_bare_total(self.label)
        return self.is_identified and bool(self.amounts) and (is_short or self.is_payee_like)

    @property
    def _filled(self) -> int:
        return sum(map(bool, self.cells))

    def match(self, patterns: Sequence[LinePattern]) -> re.Match[str] | None:
        return next(filter(None, (pattern.search(self.cells) for pattern in patterns)), None)

    def is_named_by(self, patterns: Sequence[LinePattern]) -> bool:
        """Whether a pattern matches its whole label: `^Total` does not name `Total Fuels`."""
        found, words = self.match(patterns), re.findall(r"[^\W\d_]+", self.label)
        return found is not None and all(word in found[0] for word in words)
