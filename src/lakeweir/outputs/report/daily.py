"""The project's daily figures: what its summaries declare in `sums`, by day and currency.

Nothing is added across days, because a sum of the tills' balances is declared as any other is.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from lakeweir.core.ports import Row
from lakeweir.outputs.report.bounded import Bounded, first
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
    """The `measures` that are row counts rather than money."""
    days: Bounded[tuple[date, tuple[Decimal | None, ...]]]
    """Each day with its figures, latest first."""


@dataclass(frozen=True)
class Summary:
    name: str
    table: str
    status: Verdict
    series: Bounded[Series]


def summaries_of(gold: Gold, ladder: Sequence[Result], unbuilt: set[str]) -> Bounded[Summary]:
    columns = ((model, day_column(model, gold)) for model in gold.models.values() if model.sums)
    dated = ((model, day) for model, day in columns if day)
    daily = first(_MOST_SUMMARIES, sorted(dated, key=lambda pair: pair[0].name))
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
        shown = tuple(replace(each, days=first(days, each.days.shown)) for each in series.shown)
        cut = Bounded(shown, series.total)
        statuses = [r.status for r in results] + [Verdict.NOT_CHECKED] * (model.name in unbuilt)
        summaries.append(Summary(model.name, model.table, worst(statuses), cut))
    return Bounded(tuple(summaries), daily.total)


def _largest_first(series: Series) -> tuple[Decimal, str]:
    """Return a sort key for most rows first, since amounts in two currencies cannot be compared."""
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


def day_column(model: Model, gold: Gold) -> str | None:
    """Return a model's business day: `days`, or else the one date that its sums are grouped by."""
    candidates = {model.days.column} if model.days else set(_implied(model, gold))
    dates = [column for column in candidates if _is_date(gold, model.table, column)]
    return dates[0] if len(dates) == 1 else None


def _implied(model: Model, gold: Gold) -> Iterator[str]:
    for summary in gold.models.values():
        for declared in summary.sums:
            source = summary.upstream[declared.table]
            # A date that is worked out may be the first of a month, so only a copied one counts.
            copied = {c: sql for c, sql in declared.by.items() if _is_date(gold, source, sql)}
            if summary is model and sum(_is_date(gold, model.table, c) for c in model.grain) < 2:
                yield from copied
            elif source == model.table:
                yield from copied.values()


def _is_date(gold: Gold, table: str, column: str) -> bool:
    return gold.queries.tables.get(table, {}).get(column) == "date"
