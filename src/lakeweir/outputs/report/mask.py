"""What may be shown. A value is masked unless the catalog says that its column holds no person."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from lakeweir.core.escaping import MASKED
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.reconcile.matching.decisions import KEYLESS
from lakeweir.transform.catalog.described import Described

_CURRENCY = re.compile(r"[A-Z]{3}(\+[A-Z]{3})*")


@dataclass(frozen=True)
class Mask:
    plain: frozenset[tuple[str, str]]
    """Each table and column whose class is `none`."""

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
        """Part by part, so that the account is masked and the day beside it is not."""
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
        """A column or a constant. What an expression gives away cannot be known."""
        return (table, sql) in self.plain or bool(re.fullmatch("'[^']*'", sql))


def currency(code: str | None) -> str | None:
    """In a row whose fields have slipped, anything may stand where the currency should."""
    return code if code is None or _CURRENCY.fullmatch(code) else MASKED
