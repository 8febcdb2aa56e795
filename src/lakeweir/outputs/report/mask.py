"""Masking in the report: a value is hidden unless the catalog says its column is not personal."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from lakeweir.core.escaping import MASKED
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.project.values.currencies import ISO_CODES
from lakeweir.reconcile.matching import KEYLESS
from lakeweir.transform.catalog import Described

_CURRENCY = re.compile(r"[A-Z]{3}(\+[A-Z]{3})*")
_UNKNOWN = " (not a known currency)"
_LONGEST = 80


@dataclass(frozen=True)
class Mask:
    plain: frozenset[tuple[str, str]]
    """The (table, column) pairs that the catalog classes as not personal, and so may be shown."""

    @classmethod
    def of(cls, described: Described) -> Self:
        columns = ((table.name, column) for table in described.tables for column in table.columns)
        return cls(frozenset((table, c.name) for table, c in columns if c.personal == "none"))

    def shows(self, table: str, columns: Iterable[str]) -> bool:
        return all((table, column) in self.plain for column in columns)

    def shows_counterparty(self, check: BusinessCheck) -> bool:
        sides = ((side.table, side.per or check.per) for side in (check.ours, check.theirs))
        return all(self._shows_sql(table, sql) for table, sql in sides if sql)

    def counterparty(self, check: BusinessCheck, name: str | None) -> str | None:
        return name if not name or self.shows_counterparty(check) else MASKED

    def key(self, check: BusinessCheck, key: str) -> str:
        """Mask a key part by part, so that an account is hidden and the day beside it is not."""
        if keyless := KEYLESS.match(key):
            return keyless[0].rstrip(": ")
        is_plain = [
            self._shows_sql(check.ours.table, ours.column)
            and self._shows_sql(check.theirs.table, theirs.column)
            for ours, theirs in zip(check.ours.key, check.theirs.key, strict=True)
        ]
        parts = key.split("/") if len(is_plain) > 1 else [key]
        if len(parts) != len(is_plain):
            return MASKED
        return "/".join(p if shown else MASKED for p, shown in zip(parts, is_plain, strict=True))

    def _shows_sql(self, table: str, sql: str) -> bool:
        """Whether `sql` is a non-personal column or a constant. Any expression is masked."""
        return (table, sql) in self.plain or bool(re.fullmatch("'[^']*'", sql))


def cut(text: str) -> str:
    return text[:_LONGEST] + "…" * (len(text) > _LONGEST)


def currency(code: str | None) -> str | None:
    """Mark an unknown currency code, and mask what is no code: a shifted field may be anything."""
    if code is None:
        return None
    code = code.removesuffix(_UNKNOWN)
    if not _CURRENCY.fullmatch(code):
        return MASKED
    return code if all(each in ISO_CODES for each in code.split("+")) else code + _UNKNOWN
