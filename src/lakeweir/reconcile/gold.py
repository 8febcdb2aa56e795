"""Answers questions about Silver and Gold tables: their amounts, currencies and lineage."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lakeweir.project.meta import Mirror, Model, Sum, names_in
from lakeweir.project.rules.entities import Currency, Entity
from lakeweir.reconcile.changes import DELIVERY
from lakeweir.reconcile.layers.measures import currency_sql
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Result

PLACE = "_source_file || ' row ' || cast(_source_row as string) || ' in ' || _delivery"
_UNKNOWN = "cast(null as string)"


@dataclass(frozen=True)
class Gold:
    """Looks up amounts and currencies in the entities, and in models by `schema.table`."""

    models: Mapping[str, Model]
    entities: Mapping[str, Entity]
    queries: Queries

    def currency_column(self, table: str, amount: str | None = None) -> str | None:
        if own := self.own_currency(table, amount):
            return own.column
        if entity := self._entity(table):
            return entity.currency_column
        model = self.models.get(table)
        declared = [n for d in model.declared for n in self.shared(model, d)] if model else []
        inherited = self.currency_column(model.compared_with or "") if model else None
        columns = self.queries.tables.get(table, ())
        return next((name for name in (*declared, inherited, "currency") if name in columns), None)

    def currency(self, table: str, amount: str | None = None) -> str:
        """Return SQL for an amount's currency: a column of its table, or a code fixed upstream."""
        if own := self.own_currency(table, amount):
            return currency_sql(own, self.queries)
        if entity := self._entity(table):
            return currency_sql(entity.currency, self.queries)
        if column := self.currency_column(table):
            return f"upper({self.queries.sql.quote(column)})"
        upstream = self.models[table].compared_with if table in self.models else None
        return (
            self.currency(upstream) if upstream and not self.currency_column(upstream) else _UNKNOWN
        )

    def own_currency(self, table: str, amount: str | None) -> Currency | None:
        """Return an amount's currency if it differs from the table's main one, or else None."""
        if entity := self._entity(table):
            own = entity.currency_of(amount) if amount in entity.money_columns else None
            return None if own == entity.currency else own
        model = self.models.get(table)
        if model and model.reporting_currency and amount in model.converts:
            return Currency(code=model.reporting_currency.code)
        if not (origin := self._origin(table, amount)):
            return None
        declared, theirs = origin
        if theirs.code:
            return theirs
        named = (
            ours for ours, sql in declared.currency.items() if names_in(sql) == {theirs.column}
        )
        column = next(named, theirs.column)
        return Currency(column=column) if column in self.queries.tables.get(table, ()) else None

    def shared(self, model: Model, declared: Mirror | Sum) -> dict[str, str]:
        """Return the declared `currency` columns, except those specific to certain amounts."""
        source = model.upstream[declared.table]
        currencies = (self.own_currency(source, amount) for amount in self.amounts(source))
        own = [{currency.column} for currency in currencies if currency]
        return {ours: sql for ours, sql in declared.currency.items() if names_in(sql) not in own}

    def amounts_in(self, table: str, sql: str) -> list[str]:
        return [amount for amount in self.amounts(table) if amount in names_in(sql)]

    def balances(self, table: str) -> list[str]:
        """Return a table's running balances: an entity's own, or those that a fact mirrors."""
        if entity := self._entity(table):
            return [entity.balance.column] if entity.balance else []
        model = self.models.get(table)
        if model is None or model.mirrors is None:
            return []
        source = model.upstream[model.mirrors.table]
        theirs, amounts = self.balances(source), model.mirrors.amounts
        own = [a for a in amounts if theirs and self.amounts_in(source, amounts[a]) == theirs]
        return own + [name for name, amount in model.converts.items() if amount in own]

    def summable(self, table: str) -> dict[str, str]:
        """Return the amounts whose totals mean something, each with SQL for its currency."""
        amounts = (each for each in self.amounts(table) if each not in self.balances(table))
        return {a: self.currency(table, a) for a in amounts if not self.has_lost_currency(table, a)}

    def marking_checksums(self, results: Iterable[Result]) -> list[Result]:
        tables = {name: f"silver.{name}" for name in self.entities}
        tables |= {model.name: table for table, model in self.models.items()}
        names = {f"{name}.{column}" for name, t in tables.items() for column in self.balances(t)}
        return [r.changed(is_checksum=True) if r.check_name in names else r for r in results]

    def slice_of(self, table: str) -> str | None:
        """Return the column (delivery or day) by which builds replace part of a table, if any."""
        days = self.models[table].days if table in self.models else None
        return days.column if days else DELIVERY if self._entity(table) else None

    def place(self, table: str) -> str:
        """Return SQL for a row's source file and row number, or null if the table lacks them."""
        lineage = {"_delivery", "_source_file", "_source_row"}
        return PLACE if lineage <= self.queries.tables.get(table, {}).keys() else _UNKNOWN

    def has_lost_currency(self, table: str, amount: str | None = None) -> bool:
        """Whether a model dropped an amount's currency column, so that it cannot be added up."""
        upstream = self.models[table].compared_with if table in self.models else None
        if upstream is None or self.own_currency(table, amount):
            return False
        if self._origin(table, amount):
            return True
        if self.currency_column(table):
            return False
        return bool(self.currency_column(upstream)) or self.has_lost_currency(upstream)

    def _origin(self, table: str, amount: str | None) -> tuple[Mirror | Sum, Currency] | None:
        """Return the declaration and source currency of an amount that has its own currency."""
        model = self.models.get(table)
        for declared in model.declared if model else ():
            source = self.models[table].upstream[declared.table]
            read = self.amounts_in(source, declared.amounts.get(amount or "", ""))
            own = list(filter(None, (self.own_currency(source, each) for each in read)))
            if own and len(own) == len(read):
                return declared, own[0]
        return None

    def amounts(self, table: str) -> list[str]:
        if entity := self._entity(table):
            return entity.money_columns
        return self.models[table].amounts if table in self.models else []

    def _entity(self, table: str) -> Entity | None:
        schema, _, name = table.partition(".")
        return self.entities.get(name) if schema == "silver" else None
