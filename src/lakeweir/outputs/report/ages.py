"""The report's open breaks by cause and age."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from lakeweir.core.ports import Row
from lakeweir.outputs.report.money import Money, totals
from lakeweir.reconcile.matching import BREAKS
from lakeweir.reconcile.queries import Queries, grouped

AGES = {"Up to 7 days": 7, "8 to 14 days": 14, "15 to 30 days": 30, "Older": None}


@dataclass(frozen=True)
class Aged:
    cause: str
    is_due: bool
    counts: tuple[int, ...]
    """How many breaks fall in each band of `AGES`. A break without a day counts as oldest."""
    sizes: tuple[Money, ...]


def ages_of(queries: Queries) -> tuple[Aged, ...]:
    """Return the causes that are due before those that are not, each with the most money first."""
    rows = queries.run("break_ages") if BREAKS in queries.tables else []
    by_cause = grouped(rows, lambda row: (row["cause"], row["is_due"]))
    aged = map(_aged, by_cause.values())
    return tuple(sorted(aged, key=lambda a: (not a.is_due, -a.sizes[0].amount, a.cause)))


def band_of(age: int | None) -> str:
    return next(n for n, most in AGES.items() if most is None or (age is not None and age <= most))


def _aged(rows: list[Row]) -> Aged:
    counts: Counter[str] = Counter()
    for row in rows:
        counts[band_of(row["age_days"])] += row["items"]
    sizes = totals(Money(row["size"] or Decimal(0), row["currency"]) for row in rows)
    return Aged(rows[0]["cause"], rows[0]["is_due"], tuple(counts[band] for band in AGES), sizes)
