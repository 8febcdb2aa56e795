"""The database's own count and totals of a pull's rows, which intake compares with the file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from psycopg.sql import SQL, Composable, Literal

from lakeweir.ingest.binding import bound_columns
from lakeweir.ingest.manifest import ManifestTotal
from lakeweir.ingest.pull.extract import Position
from lakeweir.ingest.pull.postgres.rows import NUMBERS, Column, Rows
from lakeweir.ingest.pull.postgres.session import Session, statement
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import bronze_names
from lakeweir.project.values.currencies import EXPONENTS
from lakeweir.project.values.numbers import exact_sum, in_major_units

_SUM_OF_READABLE = SQL("sum({}) filter (where {} not in ('NaN', 'Infinity', '-Infinity'))")


@dataclass(frozen=True)
class Control:
    rows: int
    newest: Position | None
    totals: tuple[ManifestTotal, ...]


@dataclass(frozen=True)
class _Money:
    name: str
    currency: Composable
    sum: Composable


def take_control(session: Session, rows: Rows, entity: Entity) -> Control:
    """In one scan, with a group for each combination of currencies."""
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
    return Control(sum(group.records for group in groups), newest, totals)


def _money(rows: Rows, entity: Entity) -> Iterator[_Money]:
    """Money that is kept as text has no sum in the database, and a missing column is drift."""
    for name in (name for name in entity.money_columns if name in entity.read_columns):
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
    """As Bronze will have it: trimmed, and null if it is empty or stands for nothing."""
    text = SQL(r"btrim({}::text, E' \t\r\n')").format(column.value)
    for nothing in ("", *nulls):
        text = SQL("nullif({}, {})").format(text, nothing)
    return text


def _totals(money: list[_Money], groups: Iterable[Any], entity: Entity) -> Iterator[ManifestTotal]:
    """A manifest cannot speak of rows with no currency, nor of minor units of an unknown one."""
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
