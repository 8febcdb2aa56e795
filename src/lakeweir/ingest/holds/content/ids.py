"""Detect ids that a spreadsheet or a float has rounded, and profile how they are written."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import source_columns
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.holds.content.detector import Detector, Page, Seen, stretches, together
from lakeweir.ingest.holds.profile import Dashed, Ids, Keys
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.values.shapes import MOMENT, MONTH

_EXPONENT = "[0-9](?:[.,][0-9]+)?[Ee][+][0-9]{2,3}|[0-9][.,][0-9]+[Ee][0-9]{2}"
_DIGITS = re.compile("([0-9]+)([.,]0)?")
_NANOSECONDS = re.compile("1[4-9][0-9]{11}0{6}|1[4-9][0-9]{11}0{3}")
"""Unix times in nanoseconds or microseconds, whose trailing zeros are no sign of rounding."""
_SHOWN, _KEPT_BY_EXCEL, _KEPT_BY_FLOAT = 6, 15, 17
"""The digits of a number that a spreadsheet shows, that Excel keeps and that a float keeps."""
_TELLING_ZEROS = 3
"""How many trailing zeros suggest rounding: three come by chance once in a thousand ids."""

_Id = tuple[int, re.Match[str]]
_LIKE_A_DATE = re.compile("[0-9]{1,4}[-/][0-9]{1,4}")
_MONTH_IN_WORDS = re.compile(f"(?i)[0-9]{{1,2}}-{MONTH}|{MONTH}-[0-9]{{2}}")


class IdDigits(Detector):
    def start(self) -> None:
        entity = self.entity
        references = (name for parent in entity.parents for name in parent.columns)
        self._keys = source_columns(entity, [*entity.key, *references])
        kinds = {name: column.type for name, column in entity.read_columns.items()}
        self._names = [
            name
            for name, kind in kinds.items()
            if (name in self._keys and kind in ("text", "integer"))
            or (entity.may_overlap and kind == "text")
        ]
        self._rounded: dict[str, Seen] = defaultdict(Seen)
        self._samples: dict[str, list[Seen]] = defaultdict(list)

    def add(self, page: Page) -> None:
        for name in self._names:
            cells = page.declared(name)
            self._samples[name] += cells.sample
            pointed = (seen.text for seen in cells.sample if "." in seen.text)
            is_sampled = any(re.fullmatch(_EXPONENT, text) for text in pointed)
            if is_sampled or cells.may_hold(b"E+", b"e+"):
                rounded = cells.matching(_EXPONENT).seen()
                self._rounded[name] = together([self._rounded[name], rounded])

    def holds(self) -> Iterator[Hold]:
        for name in self._names:
            if seen := self._rounded[name]:
                detail = f"{name} is {seen.said}, an id that was rounded as if it were a number"
            elif name in self._keys and (seen := self._ending_in_zeros(name)):
                detail = f"{name} is {seen.text!r}, and every long id ends in zeros, as if rounded"
            else:
                continue
            yield self.hold(Cause.DAMAGED_IDS, seen.row, detail, remedies.ORIGINAL_IDS)

    def profile(self) -> Iterator[Ids | Keys | Dashed]:
        # Only text is profiled, since as an integer 007 is 7.
        for name, sample in self._samples.items():
            in_order = sorted(sample, key=lambda seen: seen.row)
            ids = [(s.row, found) for s in in_order if (found := _DIGITS.fullmatch(s.text))]
            if self.entity.columns[name].type == "text" and 2 * len(ids) > len(sample):
                yield from (self._summary(name, part) for part in _by_padding(ids))
            if self._is_compared_as_written(name):
                yield from _key_styles(self.source, name, in_order)
                yield from _dashed(self.source, name, in_order)

    def _is_compared_as_written(self, name: str) -> bool:
        column = self.entity.columns[name]
        return name in self.entity.key and column.type == "text" and not column.allowed

    def _summary(self, name: str, ids: Sequence[_Id]) -> Ids:
        digits = [found[1] for _, found in ids]
        return Ids(
            file=self.source,
            column=name,
            row=ids[0][0],
            count=len(ids),
            padded=sum(map(_is_padded, digits)),
            pointed=sum(bool(found[2]) for _, found in ids),
            shortest=min(map(len, digits)),
            longest=max(map(len, digits)),
        )

    def _ending_in_zeros(self, name: str) -> Seen:
        numbers = [s for s in self._samples[name] if re.fullmatch("[1-9][0-9]{11,}", s.text)]
        long = [seen for seen in numbers if len(seen.text) > _KEPT_BY_EXCEL]
        if all(_NANOSECONDS.fullmatch(seen.text) for seen in numbers):
            return Seen()
        ids = {seen.text for seen in long}
        lost = [min(_zeros(text), len(text) - _KEPT_BY_EXCEL) for text in ids]
        are_cut = all(lost) and all(len(text) - _zeros(text) <= _KEPT_BY_FLOAT for text in ids)
        # Without a version, a key has no reason to come twice.
        have_merged = (
            len(ids) < len(long) and self.entity.key == (name,) and not self.entity.version
        )
        if are_cut and (have_merged or sum(lost) >= _TELLING_ZEROS):
            return together(long)
        # 1.23457E+11, written out again.
        is_as_shown = max((len(s.text) - _zeros(s.text) for s in numbers), default=0) == _SHOWN
        return together(numbers) if is_as_shown and len(numbers) > 1 else Seen()


def _by_padding(ids: Sequence[_Id]) -> list[Sequence[_Id]]:
    widths = {len(found[1]) for _, found in ids if _is_padded(found[1])}
    return stretches(ids, lambda each: len(each[1][1]) in widths)


def _is_padded(digits: str) -> bool:
    return digits[0] == "0" and len(digits) > 1


def _zeros(digits: str) -> int:
    return len(digits) - len(digits.rstrip("0"))


def _key_styles(source: str, name: str, sample: Sequence[Seen]) -> Iterator[Keys]:
    """Record the case and punctuation of a file's keys, if they all share the same style."""
    for part in stretches(sample, _style):
        found = set(map(_style, part))
        if len(found) == 1:
            ((case, punctuation),) = found
            bare = ["".join(filter(str.isalnum, seen.text)).lower() for seen in part]
            yield Keys(
                file=source,
                column=name,
                row=part[0].row,
                count=len(part),
                case=case,
                punctuation=punctuation,
                least=min(bare, key=Keys.rank),
                greatest=max(bare, key=Keys.rank),
            )


def _dashed(source: str, name: str, sample: Sequence[Seen]) -> Iterator[Dashed]:
    for are_dates, patterns in ((False, [_LIKE_A_DATE]), (True, [MOMENT, _MONTH_IN_WORDS])):
        if rows := [s.row for s in sample if any(each.fullmatch(s.text) for each in patterns)]:
            yield Dashed(
                file=source, column=name, row=rows[0], count=len(rows), are_dates=are_dates
            )


def _style(seen: Seen) -> tuple[Literal["upper", "lower", "mixed"] | None, str]:
    text = seen.text
    punctuation = "".join(sorted({each for each in text if not each.isalnum()}))
    if text.upper() == text.lower():
        return None, punctuation
    return "upper" if text.isupper() else "lower" if text.islower() else "mixed", punctuation
