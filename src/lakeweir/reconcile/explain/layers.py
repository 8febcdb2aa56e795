"""Splits the difference between two layers by cause, down to key, file and row."""

from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.project.meta import Mirror
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.explain.explanation import Item, Share, Split, shares_of
from lakeweir.reconcile.gold import PLACE, Gold
from lakeweir.reconcile.layers.agreement import agreements
from lakeweir.reconcile.layers.measures import currency_sql
from lakeweir.reconcile.results import Result, Rung, Verdict

_SIDES = {
    Rung.SOURCE_TO_FILE: ("promised", "found"),
    Rung.FILE_TO_BRONZE: ("files", "Bronze"),
    Rung.BRONZE_TO_SILVER: ("Bronze", "accounted for"),
    Rung.SILVER_TO_GOLD: ("Silver", "Gold"),
    Rung.GOLD_TO_REPORT: ("facts", "report"),
    Rung.BUSINESS: ("ours", "theirs"),
}


def explain_layer(result: Result, gold: Gold, limit: int) -> Split:
    if result.status == Verdict.NOT_CHECKED:
        why = f"It was not checked: {result.detail}"
        return split_of(result, (), left=None, right=None, remarks=(why,))
    subject, _, measure = result.check_name.partition(".")
    if result.terms and measure != "keys":
        return _explain_silver(result, gold, subject, None if measure == "rows" else measure, limit)
    for agreement in agreements(gold) if result.expected is not None else ():
        if result.rung == agreement.rung and result.check_name in agreement.measures:
            rows = agreement.query(
                "gold",
                traced=True,
                is_mirror=isinstance(agreement.declared, Mirror),
                mismatch=agreement.cause(Cause.VALUE_MISMATCH),
                measure=agreement.measures[result.check_name],
                currency=result.currency,
                limit=limit,
            )
            return split_of(result, shares_of(rows))
    return _explain_as_recorded(result, limit)


def split_of(result: Result, shares: tuple[Share, ...], **changes: object) -> Split:
    left_name, right_name = _SIDES[result.rung]
    fields = result.model_dump(include={"rung", "check_name", "status", "currency"})
    sides = {"left": result.expected or Decimal(0), "right": result.actual or Decimal(0)}
    names = {"left_name": left_name, "right_name": right_name}
    return Split(**fields | sides | names | changes, shares=shares)


def _explain_silver(result: Result, gold: Gold, name: str, column: str | None, limit: int) -> Split:
    entity, queries = gold.entities[name], gold.queries
    key = (f"coalesce(cast({queries.sql.quote(part)} as string), '')" for part in entity.key)
    rows = queries.run(
        "silver",
        entity=name,
        column=column,
        key_sql=", ".join(key),
        place=PLACE,
        currency=result.currency,
        currency_sql=currency_sql(entity.currency_of(column) if column else None, queries),
        limit=limit,
    )
    return split_of(result, shares_of(rows), right_name="Silver", right=result.terms["current"])


def _explain_as_recorded(result: Result, limit: int) -> Split:
    """Explain a check from the differences stored in its result, without running a query."""
    items = [Item(key=place, amount=amount) for place, amount in result.differences.items()]
    if not items:
        return split_of(result, (), remarks=(result.detail,) if result.detail else ())
    share = Share(
        cause=str(result.cause),
        amount=exact_sum(item.amount for item in items),
        count=len(items),
        items=tuple(sorted(items, key=lambda item: -abs(item.amount))[:limit]),
    )
    return split_of(result, (share,))
