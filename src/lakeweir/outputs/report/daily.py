"""The project's daily figures: what its summaries declare in `sums`, by day and currency.

Nothing is added across days, because a sum of the tills' balances is declared as any other is.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from lakeweir.core.ports import Row
from lakeweir.outputs.report.bounded import Bounded, first
from lakeweir.outputs.report.days import day_column
from lakeweir.outputs.report.mask import currency
from lakeweir.project.meta import Model
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.results import Result, Rung, Verdict, worst

_MOST_SUMMARIES, _MOST_SERIES, _MOST_DAYS, _MOST_FIGURES = 16, 8, 800, 40_000


@dataclass(frozen=True)
class Series:
    currency: str | None
    measures: tuple[str, ...]
    counts: tuple[str, ...]
    """Those of the measures that count rows, and are no money."""
    days: Bounded[tuple[date, tuple[Decimal | None, ...]]]
    """The latest first."""


@dataclass(frozen=True)
class Summary:
    name: str
    table: str
    status: Verdict
    series: Bounded[Series]


def summaries_of(gold: Gold, ladder: Sequence[Result], unbuilt: set[str]) -> Bounded[Summary]:
    columns = ((model, day_column(model, gold)) for model in gold.models.values() if model.sums)
    daily = first(_MOST_SUMMARIES, sorted(((m, c) for m, c in columns if c), key=_by_name))
    summaries = []
    for model, day in daily.shown:
        results = [
            result
            for result in ladder
            if result.rung == Rung.GOLD_TO_REPORT and result.check_name.split(".")[0] == model.name
        ]
        mixes = any(result.check_name == f"{model.name}.currency" for result in results)
        found = _series(gold, model, day, mixes_currencies=mixes)
        series = first(_MOST_SERIES, sorted(found, key=_largest_first))
        figures = sum(len(each.measures) for each in series.shown) * len(daily.shown)
        days = min(_MOST_DAYS, _MOST_FIGURES // max(figures, 1))
        cut = (
            Series(s.currency, s.measures, s.counts, first(days, s.days.shown))
            for s in series.shown
        )
        status = worst(
            [*(r.status for r in results), *[Verdict.NOT_CHECKED] * (model.name in unbuilt)]
        )
        summaries.append(
            Summary(model.name, model.table, status, Bounded(tuple(cut), series.total))
        )
    return Bounded(tuple(summaries), daily.total)


def _by_name(dated: tuple[Model, str]) -> str:
    return dated[0].name


def _largest_first(series: Series) -> tuple[Decimal, str]:
    """Sort by rows, since amounts in two currencies cannot be compared."""
    counted = (figures[-1] or 0 for _, figures in series.days.shown) if series.counts else ()
    return -Decimal(sum(counted)), series.currency or ""


def _series(gold: Gold, model: Model, day: str, *, mixes_currencies: bool) -> Iterator[Series]:
    """Yield a series for each currency, with one query for each column that gives a currency."""
    present = gold.queries.tables[model.table]
    by_currency = defaultdict(list)
    for amount in () if mixes_currencies else model.amounts:
        if amount in present and not gold.has_lost_currency(model.table, amount):
            by_currency[gold.currency(model.table, amount)].append(amount)
    counts = tuple(dict.fromkeys(s.rows for s in model.sums if s.rows and s.rows in present))
    for sql, amounts in (by_currency or {"cast(null as string)": []}).items():
        if not (measures := (*amounts, *counts)):
            continue
        rows: dict[str | None, list[Row]] = defaultdict(list)
        asked = {"table": model.table, "day": day, "currency": sql, "measures": measures}
        for row in gold.queries.run("daily", **asked):
            rows[row["currency"]].append(row)
        for code, own in rows.items():
            days = tuple((r["business_day"], _figures(r, len(measures))) for r in reversed(own))
            yield Series(currency(code), measures, counts, Bounded(days, len(days)))
        counts = ()


def _figures(row: Row, measures: int) -> tuple[Decimal | None, ...]:
    values = (row[f"measure_{position}"] for position in range(measures))
    return tuple(None if value is None else Decimal(str(value)) for value in values)
