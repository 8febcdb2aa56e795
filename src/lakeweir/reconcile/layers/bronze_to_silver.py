"""Checks that every Bronze row, key and amount is either current in Silver or set aside.

Each term is measured. None is worked out as what the others leave over.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Row, Store
from lakeweir.ingest.ledger import Batch, clashing_ids
from lakeweir.project.load import Project
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.layers.measures import (
    Comparison,
    Figures,
    by_currency,
    compare_money,
    currency_sql,
)
from lakeweir.reconcile.memory import Keys
from lakeweir.reconcile.results import TERMS, Result, Rung

_RUNG = Rung.BRONZE_TO_SILVER
_NOT_LOADED = Cause.NOT_LOADED_TO_SILVER
_LEFT_OUT = ("retired", "held")


def check_silver(bronze: Figures, batch: Batch, *, is_built: bool) -> Iterator[Result]:
    name, entity, queries = bronze.name, bronze.entity, bronze.queries
    delivered: Counter[str] = Counter()
    for (delivery, _), rows in bronze.rows.items():
        delivered[delivery] += rows
    if absent := [t for t in (f"silver.{name}", f"set_aside.{name}") if t not in queries.tables]:
        result = Result.of(_RUNG, f"{name}.rows", (delivered.total(), 0))
        yield result.failing(_NOT_LOADED, {f"{absent[0]} does not exist": delivered.total()})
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
    yield rows_result.failing(_NOT_LOADED, ["Silver did not build"] if is_unnoticed else [])
    if declared:
        yield from _check_money(bronze, groups_of)
    if entity.key and is_built:
        yield _check_keys(name, bronze.key_terms())


def _has_columns(bronze: Figures) -> bool:
    """Whether Silver has the money columns. After a failed build it may follow earlier rules."""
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
        yield _with_terms(result, terms).failing(_NOT_LOADED, differences)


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
        _NOT_LOADED,
        comparison.described("rows in Bronze", "accounted for")
        or Comparison(decided, retired).described("rows to retire or hold", "retired or held"),
    )


def _check_keys(name: str, terms: dict[str, Keys]) -> Result:
    outcomes = {term: keys for term, keys in terms.items() if term != "delivered"}
    delivered, accounted = terms["delivered"], Keys.sum(outcomes.values())
    result = Result.of(_RUNG, f"{name}.keys", (delivered.count, accounted.count))
    difference = {"the keys in Silver are not those in Bronze": delivered.count - accounted.count}
    result = _with_terms(result, ((term, keys.count) for term, keys in outcomes.items()))
    return result.failing(_NOT_LOADED, {} if delivered == accounted else difference)


def _with_terms(result: Result, parts: Iterable[tuple[str, Decimal | int]]) -> Result:
    collected = defaultdict(list)
    for term, part in parts:
        collected[term].append(part)
    result = result.changed(terms={term: exact_sum(collected[term]) for term in TERMS})
    if not any(collected["quarantined"]):
        return result
    return result.explained(Cause.QUARANTINED, f"{result.terms['quarantined']:f} in quarantine")


def undeclared(project: Project, batch: Batch) -> list[str]:
    """Return the entities that have unretired deliveries, but no rules."""
    live = {a.entity for a in batch.deliveries if not batch.retirement(a)}
    return sorted(live - project.entities.keys())


def check_undeclared(project: Project, lake: Store, batch: Batch) -> Iterator[Result]:
    """Fail each entity with deliveries but no rules, so that a rename cannot hide its rows."""
    for name in undeclared(project, batch):
        if successor := project.renames.get(name):
            why = (
                f"{name} is not carried over to {successor}, since both have other files under "
                f"the id {', '.join(clashing_ids(project, lake, successor)[:5])}. Retire one of "
                f"the two with `weir delivery retire {name} ID`, and send it under a new id."
            )
        else:
            why = (
                f"{name} has accepted deliveries and no rules, so its tables are left as they "
                f"were. If it was renamed, give the new entity `renamed_from: {name}`."
            )
        yield Result.failed(_RUNG, f"{name}.rows", Cause.NO_RULES, why)
