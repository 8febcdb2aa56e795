"""Which rows and columns of a table a pull reads, and how their values are spelled."""

from dataclasses import dataclass
from typing import Self

from psycopg.postgres import types
from psycopg.sql import SQL, Composable, Composed, Identifier, Literal

from lakeweir.core.errors import UsageError
from lakeweir.ingest.pull.extract import Position
from lakeweir.ingest.pull.postgres.session import Session
from lakeweir.project.pulls.kinds import Postgres
from lakeweir.project.pulls.parts import Incremental

_WHOLE_NUMBERS = ("int2", "int4", "int8")
NUMBERS = (*_WHOLE_NUMBERS, "numeric", "money", "float4", "float8")
_TIMES = ("timestamptz", "timestamp", "date")
_TYPE_NAMES = {known.oid: known.name for known in types}
_SPELLINGS = {
    "money": "{}::numeric",  # Without the sign and the thousands marks of the server's locale.
    "float4": "{}::text::numeric",  # Every digit, and no exponent. A direct cast would round.
    "float8": "{}::text::numeric",
    "timestamptz": "replace({}::text, '+00', 'Z')",
}


@dataclass(frozen=True)
class Column:
    name: str
    type: str

    @property
    def value(self) -> Composable:
        return SQL(_SPELLINGS.get(self.type, "{}")).format(Identifier(self.name))


@dataclass(frozen=True)
class Rows:
    columns: list[Column]
    source: Composable
    """What follows `from`."""
    newest: Composable

    @classmethod
    def of(cls, session: Session, pull: Postgres, since: Position | None) -> Self:
        table = table_of(pull)
        columns = _describe(session, table, pull.columns)
        if not pull.incremental:
            return cls(columns, table, Literal(None))
        (column,) = _describe(session, table, (pull.incremental.column,))
        newest = _newest(column, pull.incremental)
        if since is None:
            return cls(columns, table, newest)
        # A row without a value lies in no window, so it comes with each.
        window = SQL("{0} where {1} >= {2} or {1} is null")
        return cls(columns, window.format(table, Identifier(column.name), since), newest)

    @property
    def as_csv(self) -> Composed:
        values = (
            SQL("{} as {}").format(each.value, Identifier(each.name)) for each in self.columns
        )
        copy = SQL("copy (select {} from {}) to stdout (format csv, header)")
        return copy.format(SQL(", ").join(values), self.source)


def table_of(pull: Postgres) -> Identifier:
    return Identifier(*pull.table.split(".", 1))


def _describe(session: Session, table: Composable, names: tuple[str, ...]) -> list[Column]:
    chosen = SQL(", ").join(map(Identifier, names)) if names else SQL("*")
    cursor = session.execute(SQL("select {} from {} limit 0").format(chosen, table))
    return [
        Column(each.name, _TYPE_NAMES.get(each.type_code, each.type_display))
        for each in cursor.description or ()
    ]


def _newest(column: Column, incremental: Incremental) -> Composable:
    name = Identifier(column.name)
    if column.type in _WHOLE_NUMBERS and not incremental.is_by_time:
        return SQL("max({})").format(name)
    if column.type in _TIMES and incremental.is_by_time:
        # People write infinity, or the year 9999, for "not yet".
        latest = SQL("max({0}) filter (where {0} between '1000-01-01' and '9000-01-01')")
        return latest.format(name) + SQL("::timestamp" if column.type == "date" else "")
    raise UsageError(
        f"The column {column.name} is of type {column.type}. `incremental` takes a time or a date "
        "with an `overlap` such as 1h, or a whole number with an `overlap` such as 1000."
    )
