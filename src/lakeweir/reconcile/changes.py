"""Which rows of each table a build may have written, so that checks can skip the rest."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date

from lakeweir.core.dialect import Dialect

DELIVERY = "_delivery"
ANYWHERE = "*"
"""A table name for checks that could read any table. It always counts as changed."""


@dataclass(frozen=True)
class Slices:
    """A subset of a table's rows, chosen by delivery id or by day. It is empty by default."""

    column: str | None = None
    values: frozenset[str] = frozenset()
    onwards: date | None = None
    """If set, every day from this date onwards is included too."""

    def condition(self, sql: Dialect) -> str:
        column = sql.quote(self.column or "")
        kind = "" if self.column == DELIVERY else "date "
        listed = ", ".join(kind + sql.literal(value) for value in sorted(self.values))
        conditions = [f"{column} in ({listed})"] if listed else []
        conditions += [f"{column} >= date '{self.onwards}'"] if self.onwards else []
        conditions += [f"{column} is null"] if kind else []
        return " or ".join(conditions) or "false"

    def __contains__(self, value: str) -> bool:
        """Whether a delivery id or day is included. Undated rows, given as "", always are."""
        is_later = self.onwards is not None and _in_order(value) >= _in_order(str(self.onwards))
        return not value or value in self.values or is_later


def _in_order(day: str) -> tuple[int, str]:
    """Return a sort key for a day. The engines also have five-digit years and `infinity`."""
    return len(day.partition("-")[0]), day


UNCHANGED = Slices()


@dataclass(frozen=True)
class Changes:
    """What one build wrote. By default, anything may have changed."""

    since: str | None = None
    """The id of the previous build, which these changes are relative to."""
    tables: Mapping[str, Slices] = field(default_factory=dict)
    """The rows written in each table. An unlisted table may have changed anywhere."""

    def touch(self, tables: Iterable[str]) -> bool:
        return any(self.tables.get(table) != UNCHANGED for table in tables)
