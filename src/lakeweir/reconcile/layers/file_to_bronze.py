"""Checks the rows and money that intake counted in the files against Bronze."""

from collections.abc import Iterator, Sequence

from lakeweir.core.causes import Cause
from lakeweir.core.ports import QueryError
from lakeweir.ingest.ledger import Accepted, total_options
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.layers.measures import Comparison, Figures, compare_money
from lakeweir.reconcile.results import Result, Rung

_RUNG = Rung.FILE_TO_BRONZE


def check_bronze(bronze: Figures, deliveries: Sequence[Accepted]) -> Iterator[Result]:
    deliveries = [accepted for accepted in deliveries if not accepted.purged]
    counted = {f"{a.delivery}, {s.name}": s.rows for a in deliveries for s in a.reading.sources}
    try:
        landed = {f"{delivery}, {file}": rows for (delivery, file), rows in bronze.rows.items()}
    except QueryError as error:
        rows = sum(counted.values())
        result = Result.of(_RUNG, f"{bronze.name}.rows", (rows, 0))
        yield result.failing(Cause.NOT_LANDED, {f"Bronze cannot be read: {error}": rows})
        return
    yield _result(f"{bronze.name}.rows", Comparison(counted, landed))

    entity = bronze.entity
    money = [column for column in entity.money_columns if column in entity.read_columns]
    options = total_options(entity)
    outdated = [a.delivery for a in deliveries if a.reading.total_options != options]
    if money and outdated:
        why = f"{outdated[0]} has not been totalled under today's rules"
        yield Result.not_checked(_RUNG, f"{bronze.name}.money", why)
    current = [accepted for accepted in deliveries if accepted.delivery not in outdated]
    totalled = (
        # A value too precise for its column is in the file's total, and has no typed value.
        (t.column, t.currency, a.delivery, exact_sum([t.sum, t.unfit.copy_negate()]))
        for a in current
        for t in a.reading.totals
        if t.column in money
    )
    found = (row for row in bronze.money if row[0] in money and row[2] not in outdated)
    for column, currency, comparison in compare_money(totalled, found):
        yield _result(f"{bronze.name}.{column}", comparison, currency)


def _result(check_name: str, comparison: Comparison, currency: str | None = None) -> Result:
    doubled = any(abs(actual) > abs(expected) for _, expected, actual in comparison.differences())
    cause = Cause.DUPLICATE_LOAD if doubled else Cause.NOT_LANDED
    result = Result.of(_RUNG, check_name, comparison.totals, currency)
    return result.failing(cause, comparison.described("in files", "in Bronze"))
