"""Rung 3: every Bronze row, key and amount is current or set aside. No term is a remainder."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Row
from lakeweir.ingest.ledger.batch import Batch
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.layers.measures import (
    Comparison,
    Figures,
    by_currency,
    compare_money,
    currency_sql,
)
from lakeweir.reconcile.memory import Keys
from lakeweir.reconcile.results import TERMS, Result, Rung, Verdict

_RUNG = Rung.BRONZE_TO_SILVER
_LEFT_OUT = ("retired", "held")


def check_silver(bronze: Figures, batch: Batch, *, is_built: bool) -> Iterator[Result]:
    name, entity, queries = bronze.name, bronze.entity, bronze.queries
    delivered: Counter[str] = Counter()
    for (delivery, _), rows in bronze.rows.items():
        delivered[delivery] += rows
    if absent := [t for t in (f"silver.{name}", f"set_aside.{name}") if t not in queries.tables]:
        result = Result.of(_RUNG, f"{name}.rows", (delivered.total(), 0))
        yield result.failing(
            Cause.NOT_LOADED_TO_SILVER, {f"{absent[0]} does not exist": delivered.total()}
        )
        return

    declared = by_currency(entity, entity.money_columns, queries)
    if not is_built and not _has_columns(bronze):
        declared = {}
    groups_of: dict[str, list[Row]] = {}
    for currency, money in (declared or {currency_sql(None, queries): []}).items():
        groups = bronze.dispositions(currency, money, is_built=is_built)
        groups_of |= dict.fromkeys(money, groups)
    decided = {
        a.delivery: len(batch.resolved_rows(a)) if batch.counts(a) else a.reading.rows
        for a in batch.of(name)
    }
    rows_result = _check_rows(name, delivered, groups, decided)
    is_unnoticed = not is_built and not rows_result.is_problem
    yield rows_result.failing(
        Cause.NOT_LOADED_TO_SILVER, ["Silver did not build"] if is_unnoticed else []
    )
    if declared:
        yield from _check_money(bronze, groups_of)
    if entity.key and is_built:
        yield _check_keys(name, bronze.key_terms())


def _has_columns(bronze: Figures) -> bool:
    """A table that did not build may be of earlier rules, with other money."""
    entity, columns = bronze.entity, bronze.queries.tables[f"silver.{bronze.name}"]
    return all(name in columns for name in (*entity.money_columns, *entity.currency_columns))


def _check_money(bronze: Figures, groups_of: dict[str, list[Row]]) -> Iterator[Result]:
    amounts = [
        (column, group["_currency"], group["_delivery"], group[column])
        for column, groups in groups_of.items()
        for group in groups
        if group[column]
    ]
    for column, code, comparison in compare_money(bronze.money, amounts):
        groups = (group for group in groups_of[column] if group["_currency"] == code)
        terms = ((group["_disposition"], group[column] or 0) for group in groups)
        result = Result.of(_RUNG, f"{bronze.name}.{column}", comparison.totals, code)
        differences = comparison.described("in Bronze", "accounted for")
        yield _with_terms(result, terms).failing(Cause.NOT_LOADED_TO_SILVER, differences)


def _check_rows(
    name: str, delivered: Counter[str], groups: list[Row], decided: dict[str, int]
) -> Result:
    accounted: Counter[str] = Counter()
    retired: Counter[str] = Counter()
    for group in groups:
        accounted[group["_delivery"]] += group["_rows"]
        retired[group["_delivery"]] += group["_rows"] * (group["_disposition"] in _LEFT_OUT)
    comparison = Comparison(delivered, accounted)
    terms = ((group["_disposition"], group["_rows"]) for group in groups)
    return _with_terms(Result.of(_RUNG, f"{name}.rows", comparison.totals), terms).failing(
        Cause.NOT_LOADED_TO_SILVER,
        comparison.described("rows in Bronze", "accounted for")
        or Comparison(decided, retired).described("rows to retire or hold", "retired or held"),
    )


def _check_keys(name: str, terms: dict[str, Keys]) -> Result:
    fates = {term: keys for term, keys in terms.items() if term != "delivered"}
    delivered, accounted = terms["delivered"], Keys.sum(fates.values())
    result = Result.of(_RUNG, f"{name}.keys", (delivered.count, accounted.count))
    difference = {"the keys in Silver are not those in Bronze": delivered.count - accounted.count}
    return _with_terms(result, ((term, keys.count) for term, keys in fates.items())).failing(
        Cause.NOT_LOADED_TO_SILVER, {} if delivered == accounted else difference
    )


def _with_terms(result: Result, parts: Iterable[tuple[str, Decimal | int]]) -> Result:
    collected = defaultdict(list)
    for term, part in parts:
        collected[term].append(part)
    result = result.model_copy(update={"terms": {t: exact_sum(collected[t]) for t in TERMS}})
    if not any(collected["quarantined"]):
        return result
    detail = f"{result.terms['quarantined']:f} in quarantine"
    return result.model_copy(
        update={"status": Verdict.EXPLAINED, "cause": Cause.QUARANTINED, "detail": detail}
    )
