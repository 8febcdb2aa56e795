"""Compare Silver's row counts and money before and after a run, for `weir run --dry-run`."""

from collections.abc import Iterator
from decimal import Decimal

from lakeweir.core.ports import Warehouse
from lakeweir.core.records import Exact, Value
from lakeweir.pipeline.verdict import OpenProblem
from lakeweir.project.load import Project
from lakeweir.project.rules.entities import Entity
from lakeweir.reconcile.layers import currency_sql
from lakeweir.reconcile.queries import Queries

Figures = dict[tuple[str, str | None, str | None], Decimal]
"""Totals by entity, money column and currency. A column of None stands for the row count."""


class Figure(Value):
    entity: str
    column: str | None
    currency: str | None
    before: Exact
    after: Exact


class Preview(Value):
    silver: tuple[Figure, ...]
    """Silver as it would be once everything in `to_confirm` is confirmed."""
    to_confirm: tuple[OpenProblem, ...]
    problems: tuple[OpenProblem, ...]
    """The problems that would remain after those confirmations."""
    erased: tuple[str, ...] = ()


def silver_figures(project: Project, warehouse: Warehouse) -> Figures:
    queries, figures = Queries(warehouse, __package__), Figures()
    for name, entity in project.entities.items():
        for table in (f"silver.{each}" for each in (name, *entity.renamed_from)):
            for column, currency, figure in _of_table(queries, table, entity):
                figures[name, column, currency] = figures.get((name, column, currency), 0) + figure
    return figures


def compared(before: Figures, after: Figures) -> list[Figure]:
    places = sorted({*before, *after}, key=lambda place: [part or "" for part in place])
    rows = ((*place, before.get(place, 0), after.get(place, 0)) for place in places)
    return [Figure(**dict(zip(Figure.model_fields, row, strict=True))) for row in rows]


def _of_table(
    queries: Queries, table: str, entity: Entity
) -> Iterator[tuple[str | None, str | None, Decimal]]:
    # The table may have been built under other rules, and lack a column of today's.
    if not (types := queries.tables.get(table)):
        return
    (row,) = queries.run("silver_figure", table=table, column=None)
    yield None, None, Decimal(row["figure"])
    for column in (c for c in entity.amount_columns if types.get(c, "").startswith("decimal")):
        is_known = entity.currency_column_of(column) in (None, *types)
        currency = currency_sql(entity.currency_of(column) if is_known else None, queries)
        for row in queries.run("silver_figure", table=table, column=column, currency=currency):
            yield column, row["currency"], row["figure"] or Decimal(0)
