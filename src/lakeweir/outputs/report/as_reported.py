"""The page of one close. It is made from the close's record alone, so it is always the same."""

from dataclasses import dataclass
from datetime import UTC
from decimal import Decimal

from lakeweir.outputs.report.ages import AGES, band_of
from lakeweir.outputs.report.page import render_page
from lakeweir.periods import ROWS, BreakTotal, Close, Figure, Period
from lakeweir.project.layout import LOCAL
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.queries import grouped


@dataclass(frozen=True)
class _Table:
    name: str
    rows: Decimal | None
    """None for a summary, whose rows are not counted."""
    amounts: list[Figure]


@dataclass(frozen=True)
class _Breaks:
    """One check's breaks of one cause and currency, which are all due or all not."""

    first: BreakTotal
    counts: list[int]
    """How many fall in each band of `AGES`."""
    amount: Decimal


def render_close(close: Close) -> str:
    """Return one HTML document, with no script. It masks a currency that is no currency code."""
    figures = grouped(close.figures, lambda each: each.table)
    breaks = grouped(close.breaks, lambda b: (b.check_name, not b.is_due, b.cause, str(b.currency)))
    return render_page(
        "as_reported.html",
        UTC,  # A zone's rules differ from one machine to the next.
        LOCAL,
        close=close,
        period=Period(close.period),
        tables=[_table(name, own, figures.get(name, [])) for name, own in close.columns.items()],
        breaks=[_breaks(breaks[kind]) for kind in sorted(breaks)],
    )


def _table(name: str, columns: tuple[str, ...], figures: list[Figure]) -> _Table:
    rows = exact_sum(each.amount for each in figures if each.column == ROWS)
    return _Table(name, rows if ROWS in columns else None, [f for f in figures if f.column != ROWS])


def _breaks(totals: list[BreakTotal]) -> _Breaks:
    counts = [sum(t.breaks for t in totals if band_of(t.age_days) == band) for band in AGES]
    return _Breaks(totals[0], counts, exact_sum(each.amount for each in totals))
