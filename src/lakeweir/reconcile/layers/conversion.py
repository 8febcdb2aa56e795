"""Checks that a fact's converted amounts are its own amounts at the rates that Silver holds."""

from collections.abc import Iterator

from lakeweir.core.causes import Cause
from lakeweir.project.meta import EXCHANGE_RATE, Model
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.queries import scale_of
from lakeweir.reconcile.results import Result, Rung

_RUNG = Rung.SILVER_TO_GOLD
_MOST_PLACES = 12


def check_conversion(gold: Gold, model: Model) -> Iterator[Result]:
    """Check each converted column, row by row. It shares no SQL with the macro that converts."""
    queries, reporting = gold.queries, model.reporting_currency
    if not (reporting and model.rate_for and model.table in queries.tables):
        return
    for converted, amount in model.converts.items():
        result = Result(rung=_RUNG, check_name=f"{model.name}.{converted}", currency=reporting.code)
        columns = amount, converted, EXCHANGE_RATE
        types = queries.types_of(model.table, [queries.sql.quote(name) for name in columns])
        if inexact := [
            f"{name} is {kind}; conversion needs a decimal of at most {_MOST_PLACES} places"
            for name, kind in zip(columns, types, strict=True)
            if (scale := scale_of(kind)) is None or scale > _MOST_PLACES
        ]:
            yield result.failing(Cause.VALUE_MISMATCH, inexact)
            continue
        found = queries.run(
            "conversion",
            table=model.table,
            day=model.rate_for.day,
            currency=gold.currency(model.table, amount),
            amount=amount,
            converted=converted,
            reporting=reporting,
        )
        faults = {
            "rate": f"a rate that is not the one in {reporting.rates}",
            "amount": f"a {converted} that is not {amount} at that row's rate, rounded",
        }
        why = [
            f"{row['records']:,} {'row has' if row['records'] == 1 else 'rows have'} "
            f"{faults[row['fault']]}, e.g. {row['example']}"
            for row in found
        ]
        yield result.failing(Cause.VALUE_MISMATCH, why)
