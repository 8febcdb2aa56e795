"""Gold's built tables, with the types, currencies and dates that a Power BI model needs."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from lakeweir.core.ports import Warehouse
from lakeweir.outputs.powerbi.model import FIXED_PLACES, Kind, kind_of
from lakeweir.project.meta import Model
from lakeweir.project.rules.entities import Currency, Entity
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.queries import Queries
from lakeweir.transform.catalog import Column, Described, Table


@dataclass(frozen=True)
class GoldTable:
    model: Model
    described: Table
    currency: Currency | None = None
    foreign: tuple[str, ...] = ()
    """Amounts that are not in `currency`, or whose currency is no longer known."""

    @property
    def name(self) -> str:
        """Its name in the `gold` schema and in the export, which need not be its model's."""
        return self.model.table.removeprefix("gold.")

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {column.name: column for column in self.described.columns}

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """The Power BI type of each column, omitting columns that it has no type for."""
        return {n: kind for n, column in self.columns.items() if (kind := kind_of(column.type))}

    @cached_property
    def day(self) -> str | None:
        """The date column that the calendar filters the table by, even one that holds months."""
        days = [self.model.days.column] if self.model.days else []
        grouped = (name for each in self.model.sums for name in each.by)
        names = (*days, *grouped, *self.model.grain)
        return next((name for name in names if self.kinds.get(name) is Kind.DATE), None)

    def why_not_added(self, name: str) -> str | None:
        if name in self.foreign:
            return "is not in its table's currency"
        if self.kinds.get(name) not in (Kind.INTEGER, Kind.FIXED):
            most = f"a fixed decimal holds a number of {FIXED_PLACES} places at most"
            return f"is {self.columns[name].type}, and {most}"
        return None


def read_gold(
    models: Iterable[Model],
    entities: Mapping[str, Entity],
    described: Described,
    warehouse: Warehouse,
) -> dict[str, GoldTable]:
    """Return Gold's tables by model name, with the currencies that the ladder counts them in."""
    gold = Gold({model.table: model for model in models}, entities, Queries(warehouse))
    tables = {table.name: table for table in described.tables}
    return {
        model.name: _table(gold, model, tables[name])
        for name, model in gold.models.items()
        if name.startswith("gold.") and name in tables and name in gold.queries.tables
    }


def _table(gold: Gold, model: Model, described: Table) -> GoldTable:
    table = model.table
    known = [amount for amount in model.amounts if not gold.has_lost_currency(table, amount)]
    first = next(iter(known), None)
    sql = gold.currency(table, first)
    foreign = (a for a in model.amounts if a not in known or gold.currency(table, a) != sql)
    if code := re.fullmatch(r"'(\w+)'", sql):
        return GoldTable(model, described, Currency(code=code[1]), tuple(foreign))
    column = gold.currency_column(table, first)
    if column and kind_of(gold.queries.tables[table].get(column)) is not Kind.TEXT:
        return GoldTable(model, described, None, tuple(model.amounts))
    return GoldTable(model, described, Currency(column=column) if column else None, tuple(foreign))
