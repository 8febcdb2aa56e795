"""Detect a file that uses the other decimal mark, so that 1.250 would be read 1,000 times off."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.holds.content.detector import Detector, Page, Seen, are_typos, together
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.rules.entities import NUMBERS
from lakeweir.project.values import numbers

_AROUND = "[^0-9.,]*"
_EITHER = f"{_AROUND}[1-9][0-9]{{0,2}}[.,][0-9]{{3}}{_AROUND}"


def _number(mark: str) -> str:
    return f"{_AROUND}(?:{numbers.digits(mark)}){_AROUND}"


class _Numbers(NamedTuple):
    proof: Seen = Seen()
    """Numbers that read only with the declared mark."""
    against: Seen = Seen()
    """Numbers that read only with the other mark."""
    doubtful: Seen = Seen()
    """Numbers like 1.250, which are valid with either mark but differ a thousandfold."""
    bare: Seen = Seen()
    """Whole numbers, without any mark."""

    @classmethod
    def of(cls, parts: Iterable["_Numbers"]) -> "_Numbers":
        return cls(*map(together, zip(*parts, strict=True)))


class DecimalMark(Detector):
    def start(self) -> None:
        self._mark = self.entity.file.decimal_mark
        self._other = "," if self._mark == "." else "."
        self._names = [name for name, c in self.entity.read_columns.items() if c.type in NUMBERS]
        self._columns: dict[str, _Numbers] = defaultdict(_Numbers)
        self._grouped: dict[str, list[str]] = defaultdict(list)

    def add(self, page: Page) -> None:
        is_number, is_either = re.compile(_number(self._mark)), re.compile(_EITHER)
        for name in self._names:
            cells = page.declared(name)
            proof, doubtful, bare, against = [], [], [], Seen()
            for seen in cells.sample:
                if is_either.fullmatch(seen.text):
                    doubtful.append(seen)
                elif "." not in seen.text and "," not in seen.text:
                    bare += [seen] if re.search("[1-9]", seen.text) else []
                elif is_number.fullmatch(seen.text):
                    proof.append(seen)
            self._grouped[name] += (seen.text for seen in doubtful)
            if cells.may_hold(self._other.encode()):
                unread = cells.matching(_number(self._mark), matches=False)
                against = unread.matching(_number(self._other)).seen()
            if against or self._columns[name].against:
                doubtful = [cells.matching(_EITHER).seen()]
            found = _Numbers(together(proof), against, together(doubtful), together(bare))
            self._columns[name] = _Numbers.of([self._columns[name], found])

    def holds(self) -> Iterator[Hold]:
        whole_file = _Numbers.of(self._columns.values())
        for name, found in self._columns.items():
            basis = found if whole_file.proof else whole_file
            if found.against and self._is_contradicted(basis):
                detail = f"{name} is {found.against.said}, with the decimal mark {self._other!r}"
                if basis.doubtful:
                    detail += f", so {basis.doubtful.said} would be a thousand times out"
                yield self._hold(found.against, detail)
            elif self._groups_thousands(name, found):
                detail = (
                    f"{name} is {found.doubtful.said} beside {found.bare.text!r}, "
                    f"so {self._mark!r} groups thousands and is no decimal mark"
                )
                yield self._hold(found.doubtful, detail)

    def _is_contradicted(self, found: _Numbers) -> bool:
        if not found.doubtful:
            return found.against.times > max(1, found.proof.times)
        # Where such values are as rare as the stray ones, they were written the same way.
        are_rare = not self.has_types and found.doubtful.times <= 3 * found.against.times
        return are_rare or not are_typos(found.against, found.proof)

    def _groups_thousands(self, name: str, found: _Numbers) -> bool:
        # Whoever keeps the last zero of 1.250 as a decimal would write 300 as 300.000.
        column = self.entity.columns[name]
        if self.has_types or found.proof or not found.bare or column.decimals > 2:
            return False
        return any(re.search(f"[{self._mark}][0-9]{{2}}0", text) for text in self._grouped[name])

    def _hold(self, seen: Seen, detail: str) -> Hold:
        remedy = remedies.other_mark(self.entity)
        return self.hold(Cause.OTHER_DECIMAL_MARK, seen.row, detail, remedy)
