"""The ladder's SQL, which is the same on both engines but for what `dialect.py` spells."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from lakeweir.core.dialect import Dialect
from lakeweir.core.ports import Row, Warehouse
from lakeweir.core.records import digest
from lakeweir.reconcile.changes import DELIVERY, Slices


@dataclass(frozen=True)
class Queries:
    warehouse: Warehouse
    package: str = "lakeweir.reconcile"
    types: dict[str, str] = field(default_factory=dict, compare=False)
    """What `types_of` has been told, by a digest of the expression and its table's columns."""

    @property
    def sql(self) -> Dialect:
        return self.warehouse.dialect

    @cached_property
    def tables(self) -> Mapping[str, Mapping[str, str]]:
        return self.warehouse.tables()

    def run(self, template: str, **context: object) -> list[Row]:
        return self.warehouse.query(self.render(template, **context))

    def render(self, template: str, **context: object) -> str:
        return _templates(self.package, self.sql).get_template(f"{template}.sql").render(context)

    def types_of(self, table: str, expressions: Collection[str]) -> list[str]:
        """Of expressions over a table's columns. Each is asked for once, and no row is read."""
        columns = self.tables.get(table, {})
        plain = {self.sql.quote(name): kind for name, kind in columns.items()} | dict(columns)
        keys = {sql: digest(table, columns, sql) for sql in expressions if sql not in plain}
        if unknown := [sql for sql, key in keys.items() if key not in self.types]:
            (row,) = self.run("types_of", table=table, expressions=unknown)
            self.types.update({keys[sql]: row[f"type_{at}"] for at, sql in enumerate(unknown)})
        return [plain.get(sql) or self.types[keys[sql]] for sql in expressions]

    def names(self, columns: Iterable[str]) -> str:
        return ", ".join(map(self.sql.quote, columns))

    def among_deliveries(self, ids: Iterable[str]) -> str:
        """The ids are spelled out, so that the engine can skip whole files."""
        return Slices(DELIVERY, frozenset(ids)).condition(self.sql)

    def checksum(self, parts: Iterable[str], amounts: Iterable[str]) -> str:
        """Of rows, in any order. DuckDB hashes 0 and -0.01 alike in a wide decimal."""
        signed = (f"coalesce({amount}, 0), coalesce({amount}, 0) < 0" for amount in amounts)
        return f"sum({self.sql.hash([*parts, *signed])})"


@cache
def _templates(package: str, sql: Dialect) -> Environment:
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(name, "sql") for name in (package, __package__)]),
        undefined=StrictUndefined,
        auto_reload=False,
    )
    templates.filters |= {
        "quote": sql.quote,
        "literal": sql.literal,
        "relation": lambda table: ".".join(map(sql.quote, table.split(".", 1))),
        "hash": sql.hash,
        "numbered": lambda items, prefix: [f"{prefix}{at}" for at in range(len(items))],
    }
    templates.globals["days_between"] = sql.days_between
    return templates
