"""Renders and runs the ladder's SQL templates, and looks up the types of expressions."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TypeVar

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from lakeweir.core.dialect import Dialect
from lakeweir.core.ports import Row, Warehouse
from lakeweir.core.records import digest
from lakeweir.reconcile.changes import DELIVERY, Slices

_OWN_PACKAGES = (__package__, f"{__package__}.layers", f"{__package__}.matching")
_T = TypeVar("_T")
_K = TypeVar("_K")


@dataclass(frozen=True)
class Queries:
    warehouse: Warehouse
    package: str = "lakeweir.reconcile"
    """The package whose `sql/` folder is searched for a template before the ladder's own."""
    types: dict[str, str] = field(default_factory=dict, compare=False)
    """The cache of `types_of`, by a digest of the expression and its table's columns."""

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
        """Return the types of expressions over a table. Each is queried once, and reads no row."""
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
        """Return `_delivery in (...)` for these ids, so that the engine can skip whole files."""
        return Slices(DELIVERY, frozenset(ids)).condition(self.sql)

    def checksum(self, parts: Iterable[str], amounts: Iterable[str]) -> str:
        """Return SQL that sums row hashes. Signs are hashed too: DuckDB can confuse 0 and -0.01."""
        signed = (f"coalesce({amount}, 0), coalesce({amount}, 0) < 0" for amount in amounts)
        return f"sum({self.sql.hash([*parts, *signed])})"


def grouped(items: Iterable[_T], key: Callable[[_T], _K]) -> dict[_K, list[_T]]:
    groups: dict[_K, list[_T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def scale_of(kind: str) -> int | None:
    """Return a type's decimal places, or None if it is not an exact number."""
    found = re.fullmatch(r"decimal\(\d+, ?(\d+)\)|\w*int|integer", kind)
    return int(found[1] or 0) if found else None


def finest_type(types: Iterable[str]) -> str | None:
    """Return a decimal type with the largest scale, or None if scales agree or one is inexact."""
    scales = set(map(scale_of, types))
    is_needed = len(scales) > 1 and None not in scales
    return f"decimal(38, {max(scale or 0 for scale in scales)})" if is_needed else None


def at_one_scale(queries: Queries, *amounts: tuple[str, str]) -> list[str]:
    """Return SQL for each (table, SQL) amount, cast so that a union loses no decimal place.

    In a union of decimal(38, 2), which is what a sum gives, and decimal(18, 3), both engines keep
    two places and round silently.
    """
    common = finest_type(queries.types_of(table, [sql])[0] for table, sql in amounts)
    return [f"cast({sql} as {common})" if common else sql for _, sql in amounts]


@cache
def _templates(package: str, sql: Dialect) -> Environment:
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(name, "sql") for name in (package, *_OWN_PACKAGES)]),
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
