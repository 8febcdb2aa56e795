"""Fails a model whose sums skip amounts that its SQL turned null, or mix currencies."""

from collections.abc import Iterator
from functools import cache

from lakeweir.core.causes import Cause
from lakeweir.project.meta import Model
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Result, Rung

_RUNG = Rung.GOLD_TO_REPORT


def check_empty_amounts(model: Model, queries: Queries) -> Iterator[Result]:
    """Run a model's checks for emptied amounts and mixed currencies. Yield only failures."""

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
        yield Result.failed(_RUNG, f"{model.name}.empty_amounts", Cause.AMOUNT_EMPTIED, *empties)
    if mixes := [
        f"{leak.sql} adds different currencies together, in {rows:,} of its sums"
        for leak, rows in leaks.items()
        if rows and leak.mixes
    ]:
        yield Result.failed(_RUNG, f"{model.name}.mixed_currencies", Cause.CURRENCIES_MIXED, *mixes)
