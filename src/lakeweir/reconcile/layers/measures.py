"""Measures an entity's rows, money and keys in Bronze and Silver, for the ladder to compare."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from lakeweir.core.ports import Row
from lakeweir.project.rules.entities import Currency, Entity
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.changes import DELIVERY
from lakeweir.reconcile.memory import Delivered, Kept, Keys
from lakeweir.reconcile.queries import Queries, grouped
from lakeweir.reconcile.totals import Measure

Amount = tuple[str, str | None, str, Decimal]
"""A column, a currency, a delivery, and a sum."""


def currency_sql(currency: Currency | None, queries: Queries) -> str:
    if currency is None:
        return "cast(null as string)"
    column = currency.column
    return f"upper({queries.sql.quote(column)})" if column else f"'{currency.code}'"


def by_currency(entity: Entity, columns: Iterable[str], queries: Queries) -> dict[str, list[str]]:
    return grouped(columns, lambda name: currency_sql(entity.currency_of(name), queries))


@dataclass(frozen=True)
class Figures:
    name: str
    entity: Entity
    kept: Kept

    @property
    def queries(self) -> Queries:
        return self.kept.queries

    @property
    def tables(self) -> list[str]:
        return [f"{schema}.{self.name}" for schema in ("bronze", "staging", "silver", "set_aside")]

    def measure(
        self, schema: str, by: Mapping[str, str], sums: Mapping[str, str], **more: str
    ) -> Measure:
        """Return a `Measure` that totals one of the entity's tables by delivery."""
        labelled = {"by": {DELIVERY: DELIVERY, **by}, "sums": sums, **more}
        return Measure(table=f"{schema}.{self.name}", slice=DELIVERY, **labelled)

    @cached_property
    def rows(self) -> Counter[tuple[str, str]]:
        """Bronze's row counts, by delivery and file."""
        if f"bronze.{self.name}" not in self.queries.tables:
            return Counter()
        measure = self.measure("bronze", {"file": "_source_file"}, {"rows": "count(*)"})
        (found,) = self.kept.totals.of(measure)
        return Counter({(row[DELIVERY], row["file"]): int(row["rows"]) for row in found})

    @cached_property
    def money(self) -> list[Amount]:
        """Bronze's sums, read through the staging view, which types every row afresh."""
        declared = by_currency(self.entity, self.entity.money_columns, self.queries)
        measures = (
            self.measure("staging", {"_currency": currency}, self._sums(columns))
            for currency, columns in (declared.items() if self.rows else ())
        )
        return [
            (column, row["_currency"], row[DELIVERY], row[column])
            for rows in self.kept.totals.of(*measures)
            for row in rows
            for column in self.entity.money_columns
            if row.get(column) is not None
        ]

    def dispositions(self, currency: str, money: Iterable[str], *, is_built: bool) -> list[Row]:
        """Total Silver's rows and those set aside, by delivery, currency and disposition.

        A row that is current in `set_aside` still waits for its merge. So does one that a failed
        build has set aside, and that Silver has yet to give up.
        """
        sums = {"_rows": "count(*)", **self._sums(money)}
        silver = self.queries.sql.table(f"silver.{self.name}")
        waiting = f"as set_aside anti join {silver} using (_delivery, _source_file, _source_row)"
        current, set_aside = self.kept.totals.of(
            self.measure("silver", {"_currency": currency}, sums),
            self.measure(
                "set_aside",
                {"_currency": currency, "_disposition": "_disposition"},
                sums,
                where="_disposition <> 'current'",
                join="" if is_built else waiting,
            ),
        )
        return [*(row | {"_disposition": "current"} for row in current), *set_aside]

    def key_terms(self) -> dict[str, Keys]:
        """Count the keys that were `delivered`, and those that ended in each disposition."""
        queries, key = self.queries, self.entity.key
        known = self.kept.delivered.get(self.name, Delivered())
        deliveries = frozenset(delivery for delivery, _ in self.rows)
        new = queries.among_deliveries(deliveries - known.deliveries) if known.deliveries else None
        sums = {"keys": "count(*)", "checksum": f"sum(hash({queries.names(key)}))"}
        (current,) = self.kept.totals.of(Measure(table=self.tables[2], slice=DELIVERY, sums=sums))
        rows = queries.run("key_terms", entity=self.name, key=key, new=new)
        terms = {"current": Keys()} | {
            row.get("term", "current"): Keys(count=row["keys"], checksum=row["checksum"] or 0)
            for row in (*current, *rows)
        }
        delivered = Keys.sum([known.keys, terms["delivered"]])
        self.kept.delivered[self.name] = Delivered(deliveries=deliveries, keys=delivered)
        return terms | {"delivered": delivered}

    def forget(self) -> "Figures":
        """Drop the entity's cached totals, and return new `Figures` that will query them again."""
        self.kept.totals.forget(lambda measure: measure.table in self.tables)
        self.kept.delivered.pop(self.name, None)
        return Figures(self.name, self.entity, self.kept)

    def _sums(self, columns: Iterable[str]) -> dict[str, str]:
        return {column: f"sum({self.queries.sql.quote(column)})" for column in columns}


@dataclass(frozen=True)
class Comparison:
    """An expected and an actual figure for each delivery, so that differences cannot cancel out."""

    expected: Mapping[str, Decimal | int]
    actual: Mapping[str, Decimal | int]

    @property
    def totals(self) -> tuple[Decimal, Decimal]:
        return exact_sum(self.expected.values()), exact_sum(self.actual.values())

    def differences(self) -> Iterator[tuple[str, Decimal, Decimal]]:
        for place in sorted({*self.expected, *self.actual}):
            expected, actual = self.expected.get(place, 0), self.actual.get(place, 0)
            if expected != actual:
                yield place, Decimal(expected), Decimal(actual)

    def described(self, first: str, second: str) -> dict[str, Decimal]:
        return {
            f"{place} has {expected:f} {first} and {actual:f} {second}": expected - actual
            for place, expected, actual in self.differences()
        }


def compare_money(
    expected: Iterable[Amount], actual: Iterable[Amount]
) -> list[tuple[str, str | None, Comparison]]:
    sides: dict[tuple[str, str | None], tuple[dict[str, Decimal], dict[str, Decimal]]] = {}
    for side, amounts in enumerate((expected, actual)):
        for column, currency, delivery, amount in amounts:
            sums = sides.setdefault((column, currency), ({}, {}))[side]
            sums[delivery] = exact_sum([sums.get(delivery, 0), amount])
    ordered = sorted(sides, key=lambda pair: (pair[0], pair[1] or ""))
    return [(*pair, Comparison(*sides[pair])) for pair in ordered]
