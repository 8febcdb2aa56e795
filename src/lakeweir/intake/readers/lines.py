"""One line of a table, held against what the table's records look like."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import pyarrow as pa

from lakeweir.intake.readers.columns import Columns
from lakeweir.intake.readers.labels import Role, role_of
from lakeweir.intake.readers.patterns import LinePattern
from lakeweir.project.currencies import EXPONENTS
from lakeweir.project.headers import bronze_names
from lakeweir.project.rules import Entity
from lakeweir.project.spellings import MOMENT, number, share

_SAMPLED = 60
_LETTER = re.compile(r"[^\W\d_]")
_DIGIT = re.compile("[0-9]")
_AFTER_A_LABEL = re.compile(r"[:=]\s*([^:=]+)$|\s(\S*\d[.,]\d\d\S*(?: [A-Z]{3})?)$")
_MONEY_IN_TEXT = re.compile(r"(?<![\d.:])\d[\d,]*[.,]\d\d(?![\d.:])|[;|\t,]-?\d")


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
    is_title: bool = False
    is_singled_out: bool = False
    """It looks like a record, and if it adds the others up, that is too much for chance."""

    def changed(self, **changes: Any) -> "Line":
        return replace(self, **changes)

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
        if self.is_named or self.amounts or not (self.is_hollow or _count(self.cells) < 3):
            return False
        text = MOMENT.sub("", " ".join(self.cells)[:1000])
        return bool(self.label) and not (self.figures or _MONEY_IN_TEXT.search(text))

    @property
    def is_title_like(self) -> bool:
        """Leaving it out can lose neither money nor a total."""
        return self.is_note and self.role in (None, Role.NOTE) and not self.is_full

    def match(self, patterns: Sequence[LinePattern]) -> re.Match[str] | None:
        return next(filter(None, (pattern.search(self.cells) for pattern in patterns)), None)

    def is_named_by(self, patterns: Sequence[LinePattern]) -> bool:
        """`^Total` matches a payment to Total Fuels, and names only a line that says Total."""
        found = self.match(patterns)
        return found is not None and all(word in found[0] for word in _words(self.label))


class Form:
    """What the records of a table look like, going by its first rows."""

    def __init__(self, entity: Entity, rows: pa.Table) -> None:
        self._entity, self._file, self.mark = entity, entity.file, entity.file.decimal_mark
        above = bronze_names(entity.file.above_header)
        self.names = [name for name in rows.column_names[2:] if name not in above]
        self.columns = Columns.of(entity, self.names)
        self._first = rows[:_SAMPLED]
        if self._first["_malformed"].null_count < self._first.num_rows:
            self._first = self._first.filter(self._first["_malformed"].is_null())
        self.sampled: int = self._first.num_rows

    def after(self, rows: pa.Table) -> "Form":
        """For the table's next rows, which may be few, or have other columns."""
        if self.sampled > _SAMPLED / 2 and rows.column_names == self._first.column_names:
            return self
        both = pa.concat_tables([self._first, rows[:_SAMPLED]], promote_options="default")
        return Form(self._entity, both.select(rows.column_names))

    def sample(self, name: str, without: int | None = None) -> list[str]:
        pairs = zip(self._rows, self._first[name].to_pylist(), strict=True)
        return [text for row, text in pairs if text and row != without]

    def title(self, row: int, cells: Sequence[str]) -> Line:
        return self.line(row, cells, is_whole=False).changed(is_title=True, is_named=False)

    def is_sound(self, line: Line) -> bool:
        """It has an amount, and its key and date are like the others."""
        names = {*self.columns.keys, *self.dates[:1]}
        is_identified = line.is_named and names.isdisjoint(line.gaps)
        return is_identified and bool(line.amounts or not self.columns.amounts)

    def looks_like_a_record(self, line: Line) -> bool:
        """For a line that stands outside the table, where titles and notes are to be expected."""
        cells = [cell[:1000] for cell in line.cells if cell]
        if line.is_plain or any(cell.endswith(":") for cell in cells):
            return False
        if line.amounts and (line.has_key or any(name not in line.gaps for name in self.dates)):
            return True
        # Its columns may be in another order.
        shapes = {_shape(key) for name in self.numbered_keys for key in self.sample(name)}
        figures = [cell for cell in cells if number(cell, self.mark) is not None]
        is_priced = any(self.mark in figure for figure in figures)
        is_dated = bool(self.dates) and any(map(MOMENT.fullmatch, cells)) and not line.role
        ids = [cell for cell in cells if _shape(cell) in shapes]
        has_id = bool(ids) and (is_priced or line.has_key or ids[0] not in figures)
        is_priced_record = is_priced and (is_dated or line.is_record)
        return line.is_full and (is_priced_record or (has_id and bool({*figures} - {*ids})))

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
        return [name for name in keys if share(self.sample(name), _DIGIT.search) >= 1 / 3]

    @cached_property
    def dates(self) -> list[str]:
        return [name for name in self.columns.dates if name in self.usual]

    @cached_property
    def texts(self) -> list[str]:
        """The usual columns of words, but for the key."""
        columns = self.columns
        others = (*columns.keys, *columns.dates, *columns.numbers, columns.currency)
        usual = (name for name in self._filled(1 / 2) if name not in others)
        return [name for name in usual if share(self.sample(name), self._is_words) >= 1 / 2]

    @cached_property
    def _commonplace(self) -> set[str]:
        """What most rows say is no label of a total, even if it is `Total`."""
        counts = (Counter(self.sample(name)).items() for name in self.texts)
        return {text for each in counts for text, n in each if n > max(3, self.sampled * 2 / 3)}

    @cached_property
    def _spaced_keys(self) -> list[str]:
        keys = self.columns.keys
        return [name for name in keys if share(self.sample(name), lambda key: " " in key) > 1 / 2]

    def line(self, row: int, cells: Sequence[str], *, is_whole: bool) -> Line:
        columns, mark = self.columns, self._file.decimal_mark
        sent, cells = cells, ["" if cell in self._file.nulls else cell[:1000] for cell in cells]
        at = dict.fromkeys(self.names, "") | dict(zip(self.names, cells, strict=False))
        read = ((name, number(at[column], mark)) for column, name in columns.amounts.items())
        amounts = {name: amount for name, amount in read if amount is not None and is_whole}
        sound = [name for name in columns.keys if self._is_key(name, at[name], bool(amounts))]
        is_keyed = bool(sound) and len(sound) == len(columns.keys)
        has_key = is_keyed and bool(self.numbered_keys)
        dated = [name for name in columns.dates if _is_date(at[name])]
        told = [name for name in self.texts if self._is_words(at[name])]
        codes = {at[name] for name in (*sound, *dated) if _DIGIT.search(at[name])}
        words = [cell for cell in cells if cell not in codes and self._is_words(cell)]
        expected = (*columns.keys, *self.dates, *self.texts)
        is_told = bool(told) and not self.dates and all(at[name] for name in columns.keys)
        is_named = is_keyed or bool(dated) or is_told or not expected
        is_full = _count(cells) > max(1, len(self.usual) * 2 / 3)
        # As in JSON, a line's only label may be the name of its field.
        fields = [] if words or is_named or amounts else [name for name in at if at[name]]
        said = (role_of(each) for each in (words or fields)[:8] if each not in self._commonplace)
        role, is_plain = max(said, key=_certainty, default=(None, False))
        if role is Role.NOTE and is_named and is_full:
            role, is_plain = None, False
        return Line(
            row=row,
            cells=sent,
            label=" ".join(words),
            role=role,
            is_plain=is_plain,
            amounts=amounts,
            figures=self._figures(cells, role, is_whole=is_whole and (is_named or bool(amounts))),
            balance=number(at.get(columns.balance or "", ""), mark),
            currency=self._currency(at, cells),
            direction=at.get(columns.direction or "", "").upper(),
            is_named=is_named,
            has_key=has_key,
            gaps=tuple(name for name in expected if name not in (*sound, *dated, *told)),
            is_hollow=len(expected) > 1 and not (is_named or told) and len(words) < 2,
            would_load=is_whole
            and all(at[name] for name in columns.required)
            and all(name in dated for name in columns.dates if at[name]),
            is_whole=is_whole,
            is_full=is_full,
        )

    def _figures(self, cells: Sequence[str], role: Role | None, *, is_whole: bool) -> list[Decimal]:
        """A total in a column that records fill is the total of that column, and not of ours."""
        if len(cells) == len(self.names) and not (role and (role.is_balance or role is Role.COUNT)):
            others = {*self._filled(0.51)} - {*self.texts, *self.columns.amounts, *self.dates}
            cells = [c for name, c in zip(self.names, cells, strict=True) if name not in others]
        texts = [*cells]
        for found in map(_AFTER_A_LABEL.search, cells if role and not is_whole else ()):
            texts += [found[1] or found[2]] if found else []
        figures = (number(text, self._file.decimal_mark) for text in texts if text)
        return [figure for figure in figures if figure is not None]

    def _currency(self, at: Mapping[str, str], cells: Sequence[str]) -> str:
        if not self.columns.currency:
            return ""
        named = (at[self.columns.currency].upper(), *re.findall(r"\b[A-Z]{3}\b", " ".join(cells)))
        return next((code for code in named if code in EXPONENTS), "")

    def _is_key(self, name: str, text: str, has_amount: bool) -> bool:
        is_numbered = name in self.numbered_keys
        if " " in text and name not in self._spaced_keys and (is_numbered or not has_amount):
            return False
        return bool(_DIGIT.search(text) if is_numbered else text)

    def _is_words(self, text: str) -> bool:
        if not _LETTER.search(text) or text in EXPONENTS or text.startswith("="):
            return False
        return not _is_date(text) and number(text, self._file.decimal_mark) is None


def _is_date(text: str) -> bool:
    if _LETTER.search(text):
        return bool(MOMENT.fullmatch(text))
    return len(text) >= 5 and bool(_DIGIT.search(text))


def _count(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _shape(text: str) -> str:
    return _DIGIT.sub("9", text)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text)


def _certainty(said: tuple[Role | None, bool]) -> tuple[bool, bool]:
    return said[1], said[0] is not None
