"""Rung 5 again: a summary can agree with its fact while both leave out what a join emptied."""

from collections.abc import Iterator
from functools import cache

from lakeweir.ports import Warehouse
from lakeweir.project.meta import Model
from lakeweir.reconcile.memory import Unchanged
from lakeweir.reconcile.results import AMOUNT_EMPTIED, Result, Rung


def check_empty_amounts(
    model: Model, warehouse: Warehouse, unchanged: Unchanged
) -> Iterator[Result]:
    """Gives a result only for a fault: finding none does not show that a summary is right."""
    name = f"{model.name}.empty_amounts"
    if unchanged.covers([model.table]) and all(r.check_name != name for r in unchanged.results):
        return

    @cache
    def count(query: str) -> int:
        return int(warehouse.query(query)[0]["faults"] or 0)

    additions = (each for each in model.additions if count(each.empty))
    leaks = dict.fromkeys(leak for addition in additions for leak in addition.leaks)
    faults = [
        f"{leak.model} leaves {rows:,} of its source's amounts empty, in {leak.sql}"
        for leak in leaks
        if (rows := count(leak.query))
    ]
    if faults:
        yield Result(rung=Rung.GOLD_TO_REPORT, check_name=name).failing(AMOUNT_EMPTIED, faults)
