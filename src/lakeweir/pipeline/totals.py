"""The tables' totals as the ladder found them, by which one build is compared with another."""

from collections.abc import Iterable, Mapping
from decimal import Decimal

from lakeweir.core.records import Exact, Value
from lakeweir.reconcile.layers import is_about_export
from lakeweir.reconcile.results import Result, Rung


class Difference(Value):
    total: str
    before: Exact
    after: Exact | None


def totals_of(ladder: Iterable[Result]) -> dict[str, Decimal]:
    totals: dict[str, Decimal] = {}
    for result in filter(is_about_tables, ladder):
        name = " ".join(filter(None, (result.rung, result.check_name, result.currency)))
        figures = {"": result.actual} | result.terms
        totals |= {f"{name} {term}".strip(): n for term, n in figures.items() if n is not None}
    return totals


def differences(before: Mapping[str, Decimal], ladder: Iterable[Result]) -> tuple[Difference, ...]:
    after = totals_of(ladder)
    return tuple(
        Difference(total=name, before=figure, after=after.get(name))
        for name, figure in before.items()
        if after.get(name) != figure
    )


def is_partial(ladder: Iterable[Result]) -> bool:
    """Whether batches were still waiting, so that the ladder added up only a part of each table."""
    return any(result.check_name == "backlog" for result in ladder)


def is_about_tables(result: Result) -> bool:
    return result.rung != Rung.SOURCE_TO_FILE and not is_about_export(result)
