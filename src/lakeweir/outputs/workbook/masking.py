"""Masking in the workbook: a value is hidden if the catalog says that its column is personal."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from lakeweir.core.escaping import MASKED
from lakeweir.outputs.report.mask import Mask
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.reconcile.matching import KEYLESS, Break, Line
from lakeweir.transform.catalog import Described


@dataclass(frozen=True)
class Masking:
    """Without arguments, it masks nothing."""

    personal: frozenset[tuple[str, str]] = frozenset()
    """The (table, column) pairs to hide, in lower case."""
    _masks: dict[str, Mask | None] = field(default_factory=dict)

    @classmethod
    def of(cls, described: Described) -> Self:
        columns = ((table.name, column) for table in described.tables for column in table.columns)
        marked = ((table, c.name) for table, c in columns if c.personal not in (None, "none"))
        return cls(frozenset((table.lower(), name.lower()) for table, name in marked))

    def shown(self, line: Line) -> list[str]:
        return [MASKED if self._hides(line.table, c) else text for c, text in line.shown.items()]

    def named(self, item: Break, checks: Mapping[str, BusinessCheck]) -> tuple[str, str | None]:
        """Return a break's key and counterparty, as they may be shown."""
        if not (check := checks.get(item.check_name)):  # Nothing says what its key is made of.
            party = item.counterparty and MASKED
            return (MASKED, party) if self.personal else (item.item_key, item.counterparty)
        if item.check_name not in self._masks:
            self._masks[item.check_name] = self._mask(check)
        if not (mask := self._masks[item.check_name]):
            return item.item_key, item.counterparty
        sides = (check.ours, check.theirs)
        is_plain = all(mask.shows(s.table, (part.column for part in s.key)) for s in sides)
        is_kept = is_plain or KEYLESS.match(item.item_key)
        key = item.item_key if is_kept else mask.key(check, item.item_key)
        return key, mask.counterparty(check, item.counterparty)

    def _mask(self, check: BusinessCheck) -> Mask | None:
        """Return the mask for a check's keys and counterparties, or None if none is personal."""
        used = {
            (side.table, sql)
            for side in (check.ours, check.theirs)
            for sql in (side.per or check.per, *(part.column for part in side.key))
            if sql
        }
        plain = frozenset(each for each in used if not self._hides(*each))
        return None if plain == used else Mask(plain)

    def _hides(self, table: str, sql: str) -> bool:
        names = (sql, *re.findall(r"\w+", sql), *re.findall(r'["`]([^"`]+)["`]', sql))
        return any((table.lower(), name.lower()) in self.personal for name in names)
