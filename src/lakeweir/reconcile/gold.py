"""What is known of the built tables: their declarations, currencies and lineage."""

from collections.abc import Mapping
from dataclasses import dataclass

from lakeweir.project.meta import Model
from lakeweir.project.rules import Entity
from lakeweir.reconcile.measures import currency_sql
from lakeweir.reconcile.queries import Queries

PLACE = "_source_file || ' row ' || cast(_source_row as string) || ' in ' || _delivery"
_UNKNOWN = "cast(null as string)"


@dataclass(frozen=True)
class Gold:
    """The project's hand-written models, by `schema.table`."""

    models: Mapping[str, Model]
    entities: Mapping[str, Entity]
    queries: Queries

    def currency_column(self, table: str) -> str | None:
        if entity := self._entity(table):
            return entity.currency_column
        model = self.models.get(table)
        declared = (name for each in (model.declared if model else ()) for name in each.currency)
        inherited = self.currency_column(model.compared_with or "") if model else None
        columns = self.queries.tables.get(table, ())
        return next((name for name in (*declared, inherited, "currency") if name in columns), None)

    def currency(self, table: str) -> str:
        """SQL for the currency of a table's rows: its own column, or a code fixed upstream."""
        if entity := self._entity(table):
            return currency_sql(entity, self.queries)
        if column := self.currency_column(table):
            return f"upper({self.queries.warehouse.quote(column)})"
        upstream = self.models[table].compared_with if table in self.models else None
        return (
            self.currency(upstream) if upstream and not self.currency_column(upstream) else _UNKNOWN
        )

    def place(self, table: str) -> str:
        """SQL for where a row came from, if its table still says."""
        lineage = {"_delivery", "_source_file", "_source_row"}
        return PLACE if lineage <= self.queries.tables.get(table, {}).keys() else _UNKNOWN

    def has_lost_currency(self, table: str) -> bool:
        """Its amounts came with a currency column, and it has none: they cannot be added up."""
        upstream = self.models[table].compared_with if table in self.models else None
        if upstream is None or self.currency_column(table):
            return False
        return bool(self.currency_column(upstream)) or self.has_lost_currency(upstream)

    def _entity(self, table: str) -> Entity | None:
        schema, _, name = table.partition(".")
        return self.entities.get(name) if schema == "silver" else None
