"""The SQL that selects a pull's rows, and that has the database count and total them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, Self

from psycopg.postgres import types
from psycopg.sql import SQL, Composable, Composed, Identifier, Literal

from lakeweir.core.errors import UsageError
from lakeweir.ingest.binding import bound_columns, money_in_files
from lakeweir.ingest.manifest import ManifestTotal
from lakeweir.ingest.pull.postgres.session import Session, statement
from lakeweir.ingest.pull.window import Extract, Position
from lakeweir.project.pulls.kinds import Postgres
from lakeweir.project.pulls.parts import Incremental
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import bronze_names
from lakeweir.project.values.currencies import EXPONENTS
from lakeweir.project.values.numbers import exact_sum, in_major_units

_WHOLE_NUMBERS = ("int2", "int4", "int8")
NUMBERS = (*_WHOLE_NUMBERS, "numeric", "money", "float4", "float8")
_TIMES = ("timestamptz", "timestamp", "date")
_TYPE_NAMES = {known.oid: known.name for known in types}
_FORMATS = {
    "money": "{}::numeric",  # Without the sign and the thousands marks of the server's locale.
    "float4": "{}::text::numeric",  # Every digit, and no exponent. A direct cast would round.
    "float8": "{}::text::numeric",
    "timestamptz": "replace({}::text, '+00', 'Z')",
}
_SUM_OF_READABLE = SQL("sum({}) filter (where {} not in ('NaN', 'Infinity', '-Infinity'))")


@dataclass(frozen=True)
class Column:
    name: str
    type: str

    @property
    def value(self) -> Composable:
        return SQL(_FORMATS.get(self.type, "{}")).format(Identifier(self.name))


@dataclass(frozen=True)
class Rows:
    columns: list[Column]
    source: Composable
    """The SQL that follows `from`."""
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


@dataclass(frozen=True)
class _Money:
    name: str
    currency: Composable
    sum: Composable


def count_and_total(session: Session, rows: Rows, entity: Entity, file: Path) -> Extract:
    """Have PostgreSQL count the rows, and total their money by currency, in one scan."""
    money = list(_money(rows, entity))
    query = statement("control").format(
        texts=SQL(", ").join(_text(column) for column in rows.columns),
        newest=rows.newest,
        currencies=SQL(", ").join(each.currency for each in money),
        sums=SQL(", ").join(each.sum for each in money),
        rows=rows.source,
    )
    groups = session.execute(query).fetchall()
    newest = max((group.newest for group in groups if group.newest is not None), default=None)
    totals = tuple(_totals(money, groups, entity))
    return Extract(file, sum(group.records for group in groups), newest, totals)


def _money(rows: Rows, entity: Entity) -> Iterator[_Money]:
    # Money that is stored as text has no sum in the database, and a missing column is drift.
    for name in money_in_files(entity):
        amount, currency = _bound(rows, entity, name), _currency(rows, entity, name)
        if amount and amount.type in NUMBERS and currency:
            text = _text(amount, entity.file.nulls)
            yield _Money(name, currency, _SUM_OF_READABLE.format(amount.value, text))


def _currency(rows: Rows, entity: Entity, name: str) -> Composable | None:
    declared = entity.currency_of(name)
    if declared and declared.column:
        column = _bound(rows, entity, declared.column)
        return SQL("upper({})").format(_text(column, entity.file.nulls)) if column else None
    return Literal(declared.code) if declared else None


def _bound(rows: Rows, entity: Entity, name: str) -> Column | None:
    columns = dict(zip(bronze_names([c.name for c in rows.columns]), rows.columns, strict=True))
    found = bound_columns(entity, name, columns)
    return columns[found[0]] if len(found) == 1 else None


def _text(column: Column, nulls: Iterable[str] = ()) -> Composable:
    """SQL for a value as Bronze will have it: trimmed, and null if it is empty or in `nulls`."""
    text = SQL(r"btrim({}::text, E' \t\r\n')").format(column.value)
    for nothing in ("", *nulls):
        text = SQL("nullif({}, {})").format(text, nothing)
    return text


def _totals(money: list[_Money], groups: Iterable[Any], entity: Entity) -> Iterator[ManifestTotal]:
    # A manifest has no total for rows without a currency, or for minor units of an unknown one.
    sums: dict[tuple[str, str], list[Decimal]] = defaultdict(list)
    for group in groups:
        for each, currency, amount in zip(money, group.currencies, group.sums, strict=True):
            if currency and amount is not None:
                sums[each.name, currency].append(amount)
    for (name, currency), amounts in sorted(sums.items()):
        exponent = EXPONENTS.get(currency) if entity.columns[name].minor_units else 0
        if exponent is not None:
            total = in_major_units(exact_sum(amounts), exponent)
            yield ManifestTotal(column=name, currency=currency, sum=total)
