"""The gate `rule_change`, which stops an edit to the rules from silently taking rows out of Silver.

A changed `key`, `version` or `kind`, or a column that they read, can make distinct rows pass for
versions or copies of one another. Every row would still be accounted for, so nothing else tells.
"""

from collections.abc import Callable, Mapping

from lakeweir.core.ports import Row
from lakeweir.project.meta import GateResult
from lakeweir.transform.silver.columns import staged_columns
from lakeweir.transform.silver.compiler import EntitySql, Tables
from lakeweir.transform.silver.increment import RuleChange

_NOTHING_TO_COMPARE = (
    "The table to compare with is gone. "
    "To see what really leaves, run once with the earlier rules. "
)


def find_losses(
    compiled: EntitySql,
    change: RuleChange,
    tables: Mapping[str, Mapping[str, str]],
    query: Callable[[str], list[Row]],
) -> GateResult | None:
    """Return a failed gate if the rule change would take rows out of Silver, or else None."""
    sql, entity = compiled.sql, compiled.entity
    is_kept = {f"{schema}.{change.built_as}" for schema in ("silver", "set_aside")} <= {*tables}
    staged = {name: c.sql_type for name, c in staged_columns(sql, entity, "UTC").items()}
    types = tables[f"silver.{change.built_as}"] if is_kept else staged
    amounts = [name for name in entity.amount_columns if types.get(name, "").startswith("decimal")]
    currencies = (entity.currency_column_of(name) for name in amounts)

    def currency_of(amount: str) -> str:
        currency = entity.currency_of(amount)
        if currency and currency.column and currency.column in types:
            return sql.name(currency.column)
        return sql.text((currency and currency.code) or "")

    losses = compiled.render(
        "losses",
        earlier=Tables.of(sql, change.built_as) if is_kept else None,
        earlier_key=change.earlier_key if {*change.earlier_key} <= {*compiled.staged} else (),
        money={name: currency_of(name) for name in amounts},
        currencies=[name for name in dict.fromkeys(currencies) if name and name in types],
    )
    if not (found := [row for row in query(losses) if row["leaving"]]):
        return None
    money = ", ".join(row[name].strip() for row in found for name in row if name != "leaving")
    effect = f"{'takes' if is_kept else 'may take'} these rows out of Silver"
    return GateResult(
        model=compiled.name,
        node=compiled.name,
        name="rule_change",
        severity="error",
        failing=sum(row["leaving"] for row in found),
        detail=f"since changing {change.described} {effect}" + (money and f", with {money}"),
        remedy=("" if is_kept else _NOTHING_TO_COMPARE) + change.remedy,
        confirm_code=change.code,
    )
