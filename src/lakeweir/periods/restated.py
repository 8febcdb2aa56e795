"""Check, in each run, whether the closed periods still come to what was reported."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Literal

from lakeweir.core.ports import Store
from lakeweir.ingest.ledger import Batch
from lakeweir.periods.dating import dates_of, period_tables
from lakeweir.periods.figures import figures_of
from lakeweir.periods.period import Period
from lakeweir.periods.records import Change, Close, Figure, Name, Restatement
from lakeweir.periods.sources import Books
from lakeweir.periods.tables import PeriodTable
from lakeweir.project.load import Project
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.totals import Totals


def check_closed(
    closes: Sequence[Close],
    project: Project,
    lake: Store,
    batch: Batch,
    gold: Gold,
    totals: Totals,
) -> Iterator[Restatement]:
    books = Books.of(period_tables(project, gold, dates_of(closes)), batch, project.renames)
    books.save(lake)
    periods = [Period(close.period) for close in closes]
    now = figures_of(books.tables.values(), periods, totals, gold.queries.sql)
    # A table whose build failed is a problem of its own, and no change to a period.
    declared = {*gold.models, *(f"silver.{name}" for name in project.entities)}
    unbuilt = declared - gold.queries.tables.keys()
    for close in closes:
        changes = compared(close, now[Period(close.period)], books, unbuilt)
        if changed := tuple(each for each in changes if each.difference):
            yield Restatement(period=close.period, version=close.version, changes=changed)


def compared(
    close: Close, now: Iterable[Figure], books: Books, but: Collection[str] = ()
) -> list[Change]:
    """Pair a close's figures with today's. A table or column that is new since then has none."""
    was: dict[Name, Decimal] = {figure.name: figure.amount for figure in close.figures}
    found: dict[tuple[str, str], dict[str | None, Decimal]] = {}
    for figure in now:
        found.setdefault((figure.table, figure.column), {})[figure.currency] = figure.amount
    changes = []
    for table, columns in close.columns.items():
        for column in () if books.name_of(table) in but else columns:
            ours = found.get((books.name_of(table), column), {})
            today = books.tables.get(books.name_of(table))
            gone = _gone(today, column)
            currencies = {*ours, *(name[2] for name in was if name[:2] == (table, column))}
            for currency in sorted(currencies, key=str):
                reported, amount = was.get((table, column, currency)), ours.get(currency)
                zero = 0 * (reported or amount or Decimal(0))  # With the other's decimal places.
                amounts = {"reported": reported or abs(zero), "now": amount or abs(zero)}
                name = {"table": table, "column": column, "currency": currency}
                changes.append(Change(**name, **amounts, gone=gone))
    return changes


def _gone(today: PeriodTable | None, column: str) -> Literal["table", "column"] | None:
    if not (today and today.dating):
        return "table"
    return None if column in today.amounts else "column"
