"""Detect amounts in the wrong unit, such as pounds for pence, and profile their sizes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from statistics import median_low
from typing import NamedTuple

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import bound_columns, computed_from
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.holds.content.detector import (
    Detector,
    Page,
    Seen,
    are_systematic,
    pick,
    stretches,
    together,
)
from lakeweir.ingest.holds.profile import Amounts
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.values import numbers
from lakeweir.project.values.currencies import EXPONENTS, ISO_CODES

_FEW_ROWS = 20
_FEW_FRACTIONS = 5
_MINOR_WORDS = re.compile("(?:^|_)(?:cents?|pence|pennies|centimes|centavos|minor)(?:$|_)")
_EXPONENT = re.compile("(?:^|_)(?:exponent|divisor)$")
_CURRENCIES_KEPT = 3


class _Amount(NamedTuple):
    row: int
    whole: int
    decimals: str | None
    """The digits after the decimal mark, as written. None if there is no mark."""

    @property
    def hundredths(self) -> int:
        return self.whole * 100 + int(f"{self.decimals or ''}00"[:2])


class Units(Detector):
    def start(self) -> None:
        self._mark = self.entity.file.decimal_mark
        self._number = re.compile(f"[^0-9.,]*({numbers.digits(self._mark)})[^0-9.,]*")
        self._headers: list[str] = []
        self._exponents: set[str] = set()
        self._major: dict[str, Seen] = defaultdict(Seen)
        self._samples: dict[str, dict[str | None, list[_Amount]]] = {
            name: defaultdict(list) for name in self.money
        }

    def add(self, page: Page) -> None:
        self._headers = page.columns
        for column in filter(_EXPONENT.search, page.undeclared):
            if any(seen.text in ("2", "-2", "100") for seen in page.undeclared[column].sample):
                self._exponents.add(column)
        for name in self.money:
            cells = page.declared(name)
            if self.entity.columns[name].minor_units and cells.may_hold(self._mark.encode()):
                # 1050.0 is a count that went through a float, and 10.50 or 1050.00 is none.
                major = cells.matching(f".*[{self._mark}](?:[1-9]|[0-9][1-9]|[1-9]0|00)[^0-9]*")
                self._major[name] = together([self._major[name], major.seen()])
            currency = self.entity.currency_column_of(name)
            codes = pick(page.declared(currency).text, cells.places) if currency else None
            for at, seen in enumerate(cells.sample):
                code = (codes[at] or "").upper() if codes else None
                if (code is None or code in ISO_CODES) and (amount := self._amount(seen)):
                    self._samples[name][code].append(amount)

    def holds(self) -> Iterator[Hold]:
        for name, major in self._major.items():
            if are_systematic(major, self.rows.times) or (major and self.rows.times <= _FEW_ROWS):
                detail = (
                    f"{name} is {major.said}, which is no count of minor units, "
                    "so its whole numbers would be read too small"
                )
                remedy = remedies.other_unit(self.entity, name)
                yield self.hold(Cause.OTHER_UNIT, major.row, detail, remedy)
        for name in self.money:
            yield from self._headed_as_minor(name)
            yield from self._thousands_for_decimals(name)

    def _thousands_for_decimals(self, name: str) -> Iterator[Hold]:
        # A database may write 1.25 pounds as 1.250, but there are no 1.25 yen.
        fixed = self.entity.currency_of(name)
        for code, sample in self._samples[name].items():
            has_no_fractions = EXPONENTS.get(code or (fixed and fixed.code) or "") == 0
            if has_no_fractions and self.entity.columns[name].decimals <= 2:
                found = self._summary(name, code, sample)
                if found.fractional and found.grouped == found.marked:
                    detail = f"{name} has three decimals, in a currency that has none"
                    remedy = remedies.other_mark(self.entity)
                    yield self.hold(Cause.OTHER_DECIMAL_MARK, found.row, detail, remedy)

    def _headed_as_minor(self, name: str) -> Iterator[Hold]:
        """Hold whole numbers under a header like `amount_cents`, if read as major units."""
        entity, sample = self.entity, [*chain.from_iterable(self._samples[name].values())]
        if entity.columns[name].minor_units or name in computed_from(entity):
            return
        headers = filter(_MINOR_WORDS.search, bound_columns(entity, name, self._headers))
        for header in (*headers, *sorted(self._exponents)):
            if sample and all(amount.decimals is None for amount in sample):
                detail = f"{name} is in whole numbers, and {header} shows that they are minor units"
                remedy = remedies.other_unit(entity, name)
                yield self.hold(Cause.OTHER_UNIT, sample[0].row, detail, remedy)

    def profile(self) -> Iterator[Amounts]:
        for name, samples in self._samples.items():
            for code in sorted(samples, key=lambda code: -len(samples[code]))[:_CURRENCIES_KEPT]:
                sample = sorted(samples[code], key=lambda amount: amount.row)
                # Bare numbers are a different part of the file only if the others keep the zero
                # of 12.50, or have too many fractions to stand together by chance.
                is_fixed = any(amount.decimals and amount.decimals[-1] == "0" for amount in sample)
                is_fixed |= sum(bool(amount.decimals) for amount in sample) >= _FEW_FRACTIONS
                parts = stretches(sample, lambda a: a.decimals is None) if is_fixed else [sample]
                yield from (self._summary(name, code, part) for part in parts)

    def _amount(self, seen: Seen) -> _Amount | None:
        if not (found := self._number.fullmatch(seen.text)):
            return None
        whole, mark, decimals = found[1].rstrip("-–—").partition(self._mark)
        digits = whole if whole.isdecimal() else re.sub("[^0-9]", "", whole) or "0"
        amount = _Amount(seen.row, int(digits), decimals if mark else None)
        return amount if amount.hundredths else None

    def _summary(self, name: str, code: str | None, sample: Sequence[_Amount]) -> Amounts:
        sizes = [amount.hundredths for amount in sample]
        grouped = sum(0 < a.whole < 1000 and len(a.decimals or "") == 3 for a in sample)
        return Amounts(
            file=self.source,
            column=name,
            row=sample[0].row,
            count=len(sample),
            currency=code,
            marked=sum(amount.decimals is not None for amount in sample),
            fractional=sum(size % 100 > 0 for size in sizes),
            is_one_price=len(set(sizes)) == 1,
            hundreds=sum(size % 10_000 == 0 for size in sizes),
            grouped=0 if self.has_types else grouped,
            median=median_low(sizes),
        )
