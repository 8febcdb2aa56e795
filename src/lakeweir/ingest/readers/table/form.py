"""Holding a line against what a table's records look like."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cached_property

from lakeweir.ingest.readers.table.labels import (
    Role,
    may_be_a_name,
    may_be_a_transfer,
    role_of,
    stem_of,
)
from lakeweir.ingest.readers.table.lines import Line
from lakeweir.ingest.readers.table.sample import Sample, has_digit, is_date
from lakeweir.project.rules.file_options import DELIMITERS
from lakeweir.project.values.currencies import EXPONENTS
from lakeweir.project.values.shapes import MOMENT, number

_RULED = re.compile(r"[-=_*+ ]{3,}")
_REFERENCE = re.compile(r"^\d{6,}$|[A-Z]{3}")
_AFTER_A_LABEL = re.compile(r"[:=]\s*([^:=]+)$|\s(\S*\d[.,]\d\d\S*(?: [A-Z]{3})?)$")


class Form(Sample):
    def line(self, row: int, cells: Sequence[str], *, is_whole: bool) -> Line:
        columns, mark = self.columns, self.mark
        sent, cells = cells, ["" if cell in self._file.nulls else cell[:1000] for cell in cells]
        at = dict.fromkeys(self.names, "") | dict(zip(self.names, cells, strict=False))
        read = ((name, number(at[column], mark)) for column, name in columns.amounts.items())
        amounts = {name: amount for name, amount in read if amount is not None and is_whole}
        sound = [name for name in columns.keys if self._is_key(name, at[name], bool(amounts))]
        is_keyed = bool(sound) and len(sound) == len(columns.keys)
        dated = [name for name in columns.dates if is_date(at[name])]
        told = [name for name in self.texts if self.is_words(at[name])]
        is_like = dated or told or all(stem_of([at[k]]) == v for k, v in self.prefixes.items())
        has_key = is_keyed and bool(self.numbered_keys) and bool(is_like)
        codes = {at[name] for name in (*sound, *dated) if has_digit(at[name])}
        words = [cell for cell in cells if cell not in codes and self.is_words(cell)]
        expected = (*columns.keys, *self.dates, *self.texts)
        is_told = bool(told) and not self.dates and all(at[name] for name in columns.keys)
        is_named = is_keyed or bool(dated) or is_told or not expected
        is_full = sum(map(bool, cells)) > max(1, len(self.usual) * 2 / 3)
        # As in JSON, a line's only label may be the name of its field.
        fields = [] if words or is_named or amounts else [name for name in at if at[name]]
        role, is_plain = self._role(words or fields)
        if any(cells) and all(_RULED.fullmatch(cell) for cell in cells if cell):
            role, is_plain, is_named = Role.NOTE, True, False
        elif role in (Role.NOTE, Role.COUNT) and is_named and is_full and (dated or told or codes):
            role, is_plain = None, False  # `Created` is a status, and `Line 4` a product.
        elif has_key and dated and not is_plain:
            role = None  # A sale of `Total Care` is a sale.
        elif dated and len(told) > 1 and any(map(may_be_a_transfer, words)):
            role, is_plain = None, False
        gaps = tuple(name for name in expected if name not in (*sound, *dated, *told))
        is_namesake = bool(is_plain and dated and amounts) and not gaps
        is_namesake = is_namesake and any(map(may_be_a_name, words))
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
            gaps=gaps,
            is_hollow=len(expected) > 1 and not (is_named or told) and len(words) < 2,
            would_load=is_whole
            and all(at[name] for name in columns.required)
            and all(name in dated for name in columns.dates if at[name]),
            is_whole=is_whole,
            is_full=is_full,
            is_wrapped=not is_named and self._is_wrapped(cells),
            is_namesake=is_namesake,
        )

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
        if self.is_unsplit_record(line):
            return True
        if line.is_plain or any(cell.endswith(":") for cell in cells):
            return False
        if (
            line.amounts
            and self.numbered_keys
            and {*self.numbered_keys, *self.texts} <= {*line.gaps}
        ):
            return not line.label  # It has one, where a record has its key.
        if line.amounts and (line.has_key or any(name not in line.gaps for name in self.dates)):
            return True
        # Its columns may be in another order.
        shapes = {_shape(key) for name in self.numbered_keys for key in self.sample(name)}
        figures = [cell for cell in cells if number(cell, self.mark) is not None]
        is_priced = any(self.mark in figure for figure in figures)
        is_dated = bool(self.dates) and any(map(MOMENT.fullmatch, cells)) and not line.role
        ids = [cell for cell in cells if _shape(cell) in shapes]
        has_id = bool(ids) and (is_priced or line.has_key or ids[0] not in figures)
        is_rate = bool(self.texts) and not line.label and any(c in EXPONENTS for c in cells)
        is_priced_record = is_priced and (is_dated or line.is_record) and not is_rate
        return line.is_full and (is_priced_record or (has_id and bool({*figures} - {*ids})))

    def is_unsplit_record(self, line: Line) -> bool:
        """A line of CSV that was pasted into one cell, or has another delimiter."""
        cells = [cell[:1000] for cell in line.cells if cell]
        for delimiter in DELIMITERS if 0 < len(cells) < len(self.names) else ():
            parts = [part.strip('" ') for part in ",".join(cells).split(delimiter)]
            if len(parts) == len(self.names) and delimiter in cells[0]:
                split = self.line(line.row, parts, is_whole=True)
                if split.is_record and not split.gaps:
                    return True
        return False

    def _is_wrapped(self, cells: Sequence[str]) -> bool:
        """A lone number may be an amount that has slipped, unless it is as long as a reference."""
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
        """The plainest that any of them gives."""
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


def _shape(text: str) -> str:
    return re.sub("[0-9]", "9", text)
