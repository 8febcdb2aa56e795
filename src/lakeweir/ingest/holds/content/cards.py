"""Hold a file that has full card numbers, in any column or line.

One id in ten passes the Luhn check by chance, so a number is judged with the others of its kind in
its column. The less a label or the layout says "card", the more of them must be cards.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds.content.card_numbers import (
    CARD_WORDS,
    Kind,
    Label,
    is_card,
    label_of,
    long_numbers,
    masked,
    passes_luhn,
)
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers import Chunk
from lakeweir.ingest.readers.buffers import Characters, characters
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import answering, bindings_of_header

OTHER_LINES = "_other_lines"
"""What the rules call everything outside a column: titles, headers, footers and malformed rows."""

_SHORTEST, _USUAL_LENGTHS = 13, (15, 16)
_SAMPLE = 300
"""How many of a chunk's values are read for each pattern, where a column is full of numbers."""
_LONG, _USUAL = r"\b\d{13,19}\b|\d{4}[ -]\d{4,6}[ -]\d{4}", r"\b\d{15,16}\b"
_MARKED = (
    r"(?:^|[^\d -]|\D[ -])\d{4}[ -](?:\d{6}|\d{4}[ -]\d{4})[ -]\d{4}",
    rf"(?i)(?:{CARD_WORDS})\D{{1,14}}\d{{13}}",
)
_NOTES = re.compile("note|comment|remark")
_FREE_REFERENCE = re.compile("(?:^|_)ref(?:erence)?$")


@dataclass
class _Tally:
    """The distinct numbers of one kind in one column."""

    numbers: set[str] = field(default_factory=set)
    cards: dict[str, int] = field(default_factory=dict)
    """Those that could be cards, each with its first row."""
    strays: int = 0
    """How many pass the Luhn check and are no cards, as where an id has that check digit too."""

    def add(self, digits: str, row: int) -> None:
        if digits not in self.numbers:
            self.numbers.add(digits)
            if is_card(digits):
                self.cards[digits] = row
            else:
                self.strays += passes_luhn(digits)

    def shows_cards(self, kind: Kind, *, is_rare: bool) -> bool:
        """Whether chance cannot explain the cards. `is_rare` says that few rows have a number."""
        count, share = len(self.cards), len(self.cards) / len(self.numbers)
        is_usual = kind.is_grouped or kind.length in _USUAL_LENGTHS
        if kind.label is Label.LOOKALIKE or not (is_usual or kind.label is Label.CARD):
            return False
        is_many = count >= 20 and share >= 0.3 and 4 * self.strays <= count
        starts = {digits[:9] for digits in self.cards}  # Ids count up from one start.
        if kind.label is Label.ID:
            is_lone = kind.is_grouped and is_rare and share == 1
            is_mixed = len({start[0] for start in starts}) > 1
            return is_lone or (is_mixed and (is_many or (count >= 8 and share >= 0.9)))
        if kind.label is Label.CARD or kind.is_grouped or is_rare:
            return is_many or share > 0.5
        return len(starts) > 1 and (is_many or (count >= 3 and share >= 0.9))


class _Column:
    def __init__(self, label: Label = Label.NONE) -> None:
        self.label, self.numbered_rows = label, 0
        self.tallies: dict[Kind, _Tally] = defaultdict(_Tally)

    def add(self, row: int, text: str) -> None:
        for kind, digits in long_numbers(text, self.label):
            self.tallies[kind].add(digits, row)

    def read(self, rows: pa.ChunkedArray, values: pa.ChunkedArray) -> None:
        places = _with_digit_runs(values)
        if not len(places):
            return
        if len(places) < len(values):
            rows, values = rows.take(places), values.take(places)
        if all((part.codes - ord("0") <= 9).all() for part in characters(values)):
            self.numbered_rows += len(values)
            groups = [np.arange(len(values))]
        else:
            self.numbered_rows += len(_matching(values, _LONG))
            patterns = (_USUAL, *_MARKED) if len(values) > _SAMPLE else ("",)
            groups = [_matching(values, pattern) for pattern in patterns]
        chosen = np.unique(np.concatenate([g[:: len(g) // _SAMPLE + 1] for g in groups]))
        for row, text in zip(*(c.take(chosen).to_pylist() for c in (rows, values)), strict=True):
            self.add(row, text)


class Cards:
    """The search for card numbers in one file or sheet."""

    def __init__(self, entity: Entity, source: str) -> None:
        self._source, self._rows = source, 0
        self._allows_other_lines = OTHER_LINES in entity.allow_card_numbers
        self._allowed = [
            binding
            for name in entity.allow_card_numbers
            for binding in (
                entity.bindings(name)
                if name in entity.read_columns
                else bindings_of_header(name, ())
            )
        ]
        self._has_allowed_column = False
        self._columns: dict[str, _Column] = {}
        self._malformed, self._margins = _Column(), _Column()

    def add(self, chunk: Chunk) -> None:
        rows, allowed = chunk.rows, answering(self._allowed, chunk.columns)
        self._rows += rows.num_rows
        self._has_allowed_column |= bool(allowed)
        for name in (name for name in chunk.columns if name not in allowed):
            if name not in self._columns:
                # People type anything into a payment's reference.
                label = Label.NONE if _FREE_REFERENCE.search(name) else label_of(name)
                self._columns[name] = _Column(label)
            self._columns[name].read(rows["_source_row"], rows[name])
        if not self._allows_other_lines:
            self._add_other_lines(chunk)

    def holds(self) -> Iterator[Hold]:
        for name, row in self.found().items():
            is_in_column, shown = name != OTHER_LINES, masked(name)
            place = f"in {shown}" if is_in_column else "outside any column"
            yield Hold(
                cause=Cause.CARD_NUMBERS,
                detail=f"{self._source} row {row} has what looks like a full card number {place}",
                remedy="If it is no card number, or you may keep it, give the entity "
                f'`allow_card_numbers: ["{shown}"]`.',
                file=self._source,
                row=row,
            )

    def found(self) -> dict[str, int]:
        """Return each column that has card numbers, with the first row that was seen to."""
        judged = [
            (name, kind, tally, self._is_rare(name))
            for name, column in self._columns.items()
            for kind, tally in column.tallies.items()
        ]
        # A malformed row has the values of the columns, which say better what such a number is.
        known = {kind[1:] for _, kind, _, _ in judged}
        for kind, tally in () if self._has_allowed_column else self._malformed.tallies.items():
            if kind.label is Label.CARD or kind[1:] not in known:
                judged.append((OTHER_LINES, kind, tally, True))
        judged += ((OTHER_LINES, *each, False) for each in self._margins.tallies.items())
        found: dict[str, list[int]] = defaultdict(list)
        for name, kind, tally, is_rare in judged:
            if tally.shows_cards(kind, is_rare=is_rare):
                found[name] += tally.cards.values()
        return {name: min(rows) for name, rows in found.items()}

    def _is_rare(self, name: str) -> bool:
        return bool(_NOTES.search(name)) or 10 * self._columns[name].numbered_rows <= self._rows

    def _add_other_lines(self, chunk: Chunk) -> None:
        rows = chunk.rows
        if rows["_malformed"].null_count < rows.num_rows:
            lines = pc.replace_substring_regex(rows["_malformed"], r"[,;\t]", "|")
            self._malformed.read(rows["_source_row"], lines)
        for line in chunk.skipped_rows:
            self._margins.add(line.row, line.text)
        for section in chunk.sections:
            for row, cells in section.titles:
                self._margins.add(row, " ".join(cells))
        # In a file without a header, these are the first record.
        header_row = chunk.sections[0].row if chunk.sections else 1
        self._malformed.add(header_row or 1, "|".join(chunk.headers))


def without_numbers(holds: Sequence[Hold]) -> tuple[Hold, ...]:
    """Mask the long numbers that a delivery's other holds quote, if it has card numbers."""
    if all(hold.cause is not Cause.CARD_NUMBERS for hold in holds):
        return tuple(holds)
    return tuple(
        hold
        if hold.cause is Cause.CARD_NUMBERS
        else hold.changed(detail=masked(hold.detail), remedy=masked(hold.remedy))
        for hold in holds
    )


def _matching(values: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return np.flatnonzero(pc.match_substring_regex(values, pattern).fill_null(False).to_numpy())


def _with_digit_runs(values: pa.ChunkedArray) -> np.ndarray:
    """Return the places of the values that may have a card number. Most columns have none."""
    places, start = [np.zeros(0, np.int64)], 0
    for part in characters(values):
        lengths = part.lengths
        if lengths.max(initial=0) >= _SHORTEST and (starts := _run_starts(part)) is not None:
            long = np.flatnonzero(lengths >= _SHORTEST)
            # A stretch takes in the short values after it, which can only add a place to look at.
            places.append(start + long[np.logical_or.reduceat(starts, part.edges[long])])
        start += len(lengths)
    found = np.concatenate(places)
    return found[values.is_valid().to_numpy()[found]] if values.null_count and len(found) else found


def _run_starts(text: Characters) -> np.ndarray | None:
    """Mark where four digits come, and four more one byte later, as in any layout of a card."""
    digits = text.codes - ord("0") <= 9
    pairs = digits[:-1] & digits[1:]
    fours = pairs[:-2] & pairs[2:]
    starts: np.ndarray = fours[:-5] & fours[5:]
    return starts if starts.any() else None
