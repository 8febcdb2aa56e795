"""Rung 5 again: what a model's sums skip or mix, whether or not it declares what they add up."""

from collections.abc import Iterator
from functools import cache

from lakeweir.core.causes import Cause
from lakeweir.project.meta import Model
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Result, Rung


def check_empty_amounts(model: Model, queries: Queries) -> Iterator[Result]:
    """Gives a result only for a fault: finding none does not show that a summary is right."""
    emptied, mixed = (
        Result(rung=Rung.GOLD_TO_REPORT, check_name=f"{model.name}.{check}")
        for check in ("empty_amounts", "mixed_currencies")
    )

    @cache
    def count(query: str) -> int:
        return int(queries.warehouse.query(query)[0]["faults"] or 0)

    additions = (each for each in model.additions if count(each.doubt))
    leaks = {leak: count(leak.query) for addition in additions for leak in addition.leaks}
    if empties := [
        f"{leak.model} leaves {rows:,} of its source's amounts empty, in {leak.sql}"
        for leak, rows in leaks.items()
        if rows and not leak.mixes
    ]:
        yield emptied.failing(Cause.AMOUNT_EMPTIED, empties)
    if mixes := [
        f"{leak.sql} adds different currencies together, in {rows:,} of its sums"
        for leak, rows in leaks.items()
        if rows and leak.mixes
    ]:
        yield mixed.failing(Cause.CURRENCIES_MIXED, mixes)
