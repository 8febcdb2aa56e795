"""Ids that a spreadsheet or a float has rounded, so that two of them may have become one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import source_columns
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.holds.content.detector import Detector, Page, Seen, Source, stretches, together
from lakeweir.ingest.holds.content.keys import dashed, spellings
from lakeweir.ingest.holds.profile import Dashed, Ids, Keys
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.rules.entities import Entity

_EXPONENT = "[0-9](?:[.,][0-9]+)?[Ee][+][0-9]{2,3}|[0-9][.,][0-9]+[Ee][0-9]{2}"
_DIGITS = re.compile("([0-9]+)([.,]0)?")
_NANOSECONDS = re.compile("1[4-9][0-9]{11}0{6}|1[4-9][0-9]{11}0{3}")
"""Or microseconds, since 1970, from a clock that has only milliseconds."""
_SHOWN, _KEPT_BY_EXCEL, _KEPT_BY_FLOAT = 6, 15, 17
"""How many digits of a number."""
_TELLING_ZEROS = 3
"""So many come by chance once in a thousand."""

_Id = tuple[int, re.Match[str]]


class IdDigits(Detector):
    def __init__(self, entity: Entity, source: Source) -> None:
        super().__init__(entity, source)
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
            is_sampled = any(
                "." in s.text and re.fullmatch(_EXPONENT, s.text) for s in cells.sample
            )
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

    def habits(self) -> Iterator[Ids | Keys | Dashed]:
        """Only of text: as an integer, 007 is 7."""
        for name, sample in self._samples.items():
            in_order = sorted(sample, key=lambda seen: seen.row)
            ids = [
                (seen.row, found) for seen in in_order if (found := _DIGITS.fullmatch(seen.text))
            ]
            if self.entity.columns[name].type == "text" and 2 * len(ids) > len(sample):
                yield from (self._summary(name, part) for part in _by_padding(ids))
            if self._is_compared_as_written(name):
                yield from spellings(self.source, name, in_order)
                yield from dashed(self.source, name, in_order)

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
        numbers = [
            seen for seen in self._samples[name] if re.fullmatch("[1-9][0-9]{11,}", seen.text)
        ]
        long = [seen for seen in numbers if len(seen.text) > _KEPT_BY_EXCEL]
        if all(_NANOSECONDS.fullmatch(seen.text) for seen in numbers):
            return Seen()
        ids = {seen.text for seen in long}
        lost = [min(_zeros(text), len(text) - _KEPT_BY_EXCEL) for text in ids]
        are_cut = all(lost) and all(len(text) - _zeros(text) <= _KEPT_BY_FLOAT for text in ids)
        # Without a version, a key has no reason to come twice.
        have_met = len(ids) < len(long) and self.entity.key == (name,) and not self.entity.version
        if are_cut and (have_met or sum(lost) >= _TELLING_ZEROS):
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
