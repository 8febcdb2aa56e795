"""Whom to ask about a table, according to the catalog."""

from dataclasses import dataclass

from lakeweir.project.rules.business import BusinessCheck
from lakeweir.transform.catalog import Described, named


@dataclass(frozen=True)
class Owners:
    described: Described

    def of(self, *tables: str) -> str:
        """Name the owners of these tables, models or entities, each once."""
        found = (named(self.described, name) for name in tables)
        return " or ".join(dict.fromkeys(table.owner for table in found if table and table.owner))

    def of_check(self, check: BusinessCheck) -> str:
        return self.of(check.ours.table, check.theirs.table)
