"""Learns what a table's records look like from its first rows, and compares lines with that."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Self

import pyarrow as pa

from lakeweir.ingest.readers.table.columns import Columns
from lakeweir.ingest.readers.table.labels import (
    Role,
    may_be_a_name,
    may_be_a_transfer,
    role_of,
    stem_of,
)
from lakeweir.ingest.readers.table.lines import Line
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.file_options import DELIMITERS
from lakeweir.project.rules.headers import bronze_names
from lakeweir.project.values.currencies import EXPONENTS
from lakeweir.project.values.shapes import MOMENT, number, share

_SAMPLED = 60
_LETTER = re.compile(r"[^\W\d_]")

_RULED = re.compile(r"[-=_*+ ]{3,}")
_REFERENCE = re.compile(r"^\d{6,}$|[A-Z]{3}")
_AFTER_A_LABEL = re.compile(r"[:=]\s*([^:=]+)$|\s(\S*\d[.,]\d\d\S*(?: [A-Z]{3})?)$")


class RecordShape:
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
        """Return this shape, or a new one if the next rows add to its sample or change columns."""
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
        """The columns filled in at least a third of rows. Half of all rows may be subtotals."""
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
        """The columns that usually hold words, other than the key."""
        columns = self.columns
        others = (*columns.keys, *columns.dates, *columns.numbers, columns.currency)
        usual = (name for name in self._filled(1 / 2) if name not in others)
        return [name for name in usual if share(self.sample(name), self.is_words) >= 1 / 2]

    @cached_property
    def prefixes(self) -> dict[str, str]:
        """For each key column, the letters that most of its values share, such as `inv`."""
        found = {key: Counter(stem_of([t]) for t in self.sample(key)) for key in self.numbered_keys}
        return {key: stem for key, n in found.items() for stem in n if 2 * n[stem] > n.total()}

    @cached_property
    def unadded(self) -> set[str]:
        """The usually filled columns other than amounts, dates and text, such as a quantity."""
        return {*self._filled(0.51)} - {*self.texts, *self.columns.amounts, *self.dates}

    @cached_property
    def commonplace(self) -> set[str]:
        """Texts that appear in most rows, and so mark no total even if they say `Total`."""
        counts = (Counter(self.sample(name)).items() for name in self.texts)
        return {text for each in counts for text, n in each if n > max(3, self.sampled * 2 / 3)}

    @cached_property
    def largest(self) -> Decimal:
        """The largest amount below the first row."""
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

    def line(self, row: int, cells: Sequence[str], *, is_whole: bool) -> Line:
        columns, mark = self.columns, self.mark
        sent, cells = cells, ["" if cell in self._file.nulls else cell[:1000] for cell in cells]
        at = dict.fromkeys(self.names, "") | dict(zip(self.names, cells, strict=False))
        read = ((name, number(at[column], mark)) for column, name in columns.amounts.items())
        amounts = {name: amount for name, amount in read if amount is not None and is_whole}
        sound = [name for name in columns.keys if self._is_key(name, at[name], bool(amounts))]
        is_keyed = bool(sound) and len(sound) == len(columns.keys)
        dated = [name for name in columns.dates if is_date(at[name])]
        worded = [name for name in self.texts if self.is_words(at[name])]
        is_like = dated or worded or all(stem_of([at[k]]) == v for k, v in self.prefixes.items())
        has_key = is_keyed and bool(self.numbered_keys) and bool(is_like)
        codes = {at[name] for name in (*sound, *dated) if has_digit(at[name])}
        words = [cell for cell in cells if cell not in codes and self.is_words(cell)]
        expected = (*columns.keys, *self.dates, *self.texts)
        is_worded = bool(worded) and not self.dates and all(at[name] for name in columns.keys)
        is_identified = is_keyed or bool(dated) or is_worded or not expected
        is_full = sum(map(bool, cells)) > max(1, len(self.usual) * 2 / 3)
        is_filled_in = is_identified and is_full and (dated or worded or codes)
        # As in JSON, a line's only label may be the name of its field.
        fields = [] if words or is_identified or amounts else [name for name in at if at[name]]
        role, is_plain = self._role(words or fields)
        if any(cells) and all(_RULED.fullmatch(cell) for cell in cells if cell):
            role, is_plain, is_identified = Role.NOTE, True, False
        elif role in (Role.NOTE, Role.COUNT) and is_filled_in:
            role, is_plain = None, False  # `Created` is a status, and `Line 4` a product.
        elif has_key and dated and not is_plain:
            role = None  # A sale of `Total Care` is a sale.
        elif dated and len(worded) > 1 and any(map(may_be_a_transfer, words)):
            role, is_plain = None, False
        gaps = tuple(name for name in expected if name not in (*sound, *dated, *worded))
        is_payee_like = bool(is_plain and dated and amounts) and not gaps
        is_payee_like = is_payee_like and any(map(may_be_a_name, words))
        is_in_columns = is_whole and (is_identified or bool(amounts))
        return Line(
            row=row,
            cells=sent,
            label=" ".join(words),
            role=role,
            is_plain=is_plain,
            amounts=amounts,
            figures=self._figures(cells, role, is_whole=is_in_columns),
            balance=number(at.get(columns.balance or "", ""), mark),
            currency=self._currency(at, cells),
            direction=at.get(columns.direction or "", "").upper(),
            is_identified=is_identified,
            has_key=has_key,
            gaps=gaps,
            is_label_only=len(expected) > 1 and not (is_identified or worded) and len(words) < 2,
            would_load=is_whole
            and all(at[name] for name in columns.required)
            and all(name in dated for name in columns.dates if at[name]),
            is_whole=is_whole,
            is_full=is_full,
            is_wrapped=not is_identified and self._is_wrapped(cells),
            is_payee_like=is_payee_like,
        )

    def title(self, row: int, cells: Sequence[str]) -> Line:
        return self.line(row, cells, is_whole=False).changed(is_title=True, is_identified=False)

    def is_sound(self, line: Line) -> bool:
        """Whether the line has an amount, and a key and a date like those of the records."""
        names = {*self.columns.keys, *self.dates[:1]}
        is_complete = line.is_identified and names.isdisjoint(line.gaps)
        return is_complete and bool(line.amounts or not self.columns.amounts)

    def looks_like_a_record(self, line: Line) -> bool:
        """Whether a line outside the table, where titles and notes are usual, is a record."""
        cells = [cell[:1000] for cell in line.cells if cell]
        if self.is_unsplit_record(line):
            return True
        if line.is_plain or any(cell.endswith(":") for cell in cells):
            return False
        if (
            line.amounts
            and self.numbered_keys
            and {*self.numbered_keys, *self.texts} <= {*line.gaps}
        ):
            return not line.label  # A total would have a label where a record has its key.
        if line.amounts and (line.has_key or any(name not in line.gaps for name in self.dates)):
            return True
        # Its columns may be in another order.
        patterns = {_digit_pattern(key) for name in self.numbered_keys for key in self.sample(name)}
        figures = [cell for cell in cells if number(cell, self.mark) is not None]
        is_priced = any(self.mark in figure for figure in figures)
        is_dated = bool(self.dates) and any(map(MOMENT.fullmatch, cells)) and not line.role
        ids = [cell for cell in cells if _digit_pattern(cell) in patterns]
        has_id = bool(ids) and (is_priced or line.has_key or ids[0] not in figures)
        is_rate = bool(self.texts) and not line.label and any(c in EXPONENTS for c in cells)
        is_priced_record = is_priced and (is_dated or line.is_record) and not is_rate
        return line.is_full and (is_priced_record or (has_id and bool({*figures} - {*ids})))

    def is_unsplit_record(self, line: Line) -> bool:
        """Whether a line is a record that was not split into cells, as with a wrong delimiter."""
        cells = [cell[:1000] for cell in line.cells if cell]
        for delimiter in DELIMITERS if 0 < len(cells) < len(self.names) else ():
            parts = [part.strip('" ') for part in ",".join(cells).split(delimiter)]
            if len(parts) == len(self.names) and delimiter in cells[0]:
                split = self.line(line.row, parts, is_whole=True)
                if split.is_record and not split.gaps:
                    return True
        return False

    def _is_wrapped(self, cells: Sequence[str]) -> bool:
        """Whether a row only continues the text above. A short number may be a stray amount."""
        filled = {name: cell for name, cell in zip(self.names, cells, strict=False) if cell}
        are_texts = all(
            name in self.wrapping and (number(cell, self.mark) is None or _REFERENCE.search(cell))
            for name, cell in filled.items()
        )
        return bool(filled) and are_texts and len(cells) <= len(self.names)

    @cached_property
    def wrapping(self) -> list[str]:
        """The columns whose text may run on into the next row."""
        columns = self.columns
        typed = (*columns.keys, *columns.dates, *columns.numbers, columns.currency, columns.balance)
        are_told_apart = columns.amounts and (columns.dates or self.numbered_keys)
        free = [name for name in self.names if name not in (*typed, *columns.coded)]
        return free if are_told_apart else []

    def _role(self, labels: Sequence[str]) -> tuple[Role | None, bool]:
        """Return the role, such as total, that the labels name best, and whether it is plain."""
        said = (role_of(label) for label in labels[:8] if label not in self.commonplace)
        return max(said, key=lambda each: (each[1], bool(each[0])), default=(None, False))

    def _figures(self, cells: Sequence[str], role: Role | None, *, is_whole: bool) -> list[Decimal]:
        if len(cells) == len(self.names) and not (role and (role.is_balance or role is Role.COUNT)):
            cells = [c for n, c in zip(self.names, cells, strict=True) if n not in self.unadded]
        texts = [*cells]
        for found in map(_AFTER_A_LABEL.search, cells if role and not is_whole else ()):
            texts += [found[1] or found[2]] if found else []
        figures = (number(text.removesuffix(" CR"), self.mark) for text in texts if text)
        return [figure for figure in figures if figure is not None]

    def _currency(self, at: Mapping[str, str], cells: Sequence[str]) -> str:
        if not self.columns.currency:
            return ""
        named = (at[self.columns.currency].upper(), *re.findall(r"\b[A-Z]{3}\b", " ".join(cells)))
        return next((code for code in named if code in EXPONENTS), "")

    def _is_key(self, name: str, text: str, has_amount: bool) -> bool:
        is_numbered = name in self.numbered_keys
        if " " in text and name not in self.spaced_keys and (is_numbered or not has_amount):
            return False
        return has_digit(text) if is_numbered else bool(text)


def is_date(text: str) -> bool:
    if _LETTER.search(text):
        return bool(MOMENT.fullmatch(text))
    return len(text) >= 5 and has_digit(text)


def has_digit(text: str) -> bool:
    return bool(re.search("[0-9]", text))


def _digit_pattern(text: str) -> str:
    return re.sub("[0-9]", "9", text)
