"""Add up periods' figures, with the ladder's totals. So a run reads only the slices it wrote."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from lakeweir.core.dialect import Dialect
from lakeweir.periods.period import Period
from lakeweir.periods.records import Figure
from lakeweir.periods.tables import ROWS, PeriodTable
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.queries import grouped
from lakeweir.reconcile.totals import Measure, Totals


def figures_of(
    tables: Iterable[PeriodTable], periods: Sequence[Period], totals: Totals, sql: Dialect
) -> dict[Period, list[Figure]]:
    """Return each period's figures, by table and column. Those of no rows are left out."""
    measures = [measure for table in tables for measure in _measures(table, periods, sql)]
    figures: dict[Period, list[Figure]] = {period: [] for period in periods}
    for measure, rows in zip(measures, totals.of(*measures), strict=True):
        for column in measure.sums:
            parts = defaultdict(list)
            for row in rows:
                currency = None if column == ROWS else row["_currency"]
                parts[row["_period"], currency].append(row[column] or Decimal(0))
            for period, currency in sorted(parts, key=str):
                name = {"table": measure.table, "column": column, "currency": currency}
                figures[period].append(Figure(**name, amount=exact_sum(parts[period, currency])))
    return figures


def undated_rows(tables: Iterable[PeriodTable], totals: Totals) -> dict[str, int]:
    """Count each table's rows whose date is empty, and so are in no period."""
    measures = [
        Measure(
            table=each.table,
            slice=None,
            sums={ROWS: "count(*)"},
            join=each.dating.join,
            where=f"{each.dating.time} is null",
        )
        for each in tables
        if each.dating
    ]
    counts = zip(measures, totals.of(*measures), strict=True)
    return {measure.table: int(rows[0][ROWS]) for measure, rows in counts if rows}


def _measures(table: PeriodTable, periods: Sequence[Period], sql: Dialect) -> Iterator[Measure]:
    if not (dating := table.dating):
        return
    money = [column for column in table.amounts if column != ROWS]
    by_currency = grouped(money, table.amounts.__getitem__)
    if ROWS in table.amounts:
        by_currency.setdefault(next(iter(by_currency), table.amounts[ROWS]), []).insert(0, ROWS)
    # One version of a snapshot's row can be in many periods.
    for some in [[period] for period in periods] if dating.until else [[*periods]]:
        cases = " ".join(f"when {dating.within(period)} then '{period}'" for period in some)
        for currency, columns in by_currency.items():
            yield Measure(
                table=table.table,
                slice=table.slice,
                by={"_period": f"case {cases} end", "_currency": currency},
                sums={c: "count(*)" if c == ROWS else f"sum({sql.quote(c)})" for c in columns},
                join=dating.join,
                where=" or ".join(map(dating.within, some)),
            )
