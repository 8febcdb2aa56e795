"""Finds the entities behind a side of a business check, whose quarantine can explain breaks."""

import re
from dataclasses import dataclass

from lakeweir.project.meta import names_in
from lakeweir.project.rules.business import Side, Upstream
from lakeweir.project.rules.factors import may_convert
from lakeweir.reconcile.gold import Gold

_MAY_FAIL = re.compile(r"/|::|\bcast\b", re.IGNORECASE)
"""Matches divisions and casts, which could fail on the value that got a row quarantined."""


@dataclass(frozen=True)
class UpstreamSql:
    """The SQL that finds an entity's quarantined rows, and their amounts, to explain breaks."""

    is_ours: bool
    entity: str
    entity_key: tuple[str, ...]
    item_key: str
    parts: int
    where: str | None
    amount: str
    money_columns: tuple[str, ...]
    """The columns that `amount` reads. If one is unreadable, the row could hold any sum."""
    is_exact: bool
    """Whether a row would add exactly `amount` to the side, rather than up to that much."""


def upstream_of(side: Side, gold: Gold) -> tuple[Upstream, ...]:
    """Return the entities behind a side: its `upstream`, or else the one it reads or mirrors."""
    if side.upstream is not None:
        return side.upstream
    entity = _entity_behind(side, gold)
    return (Upstream(entity=entity),) if entity else ()


def upstream_sql(
    side: Side, upstream: Upstream, item_key: str, gold: Gold, *, is_ours: bool
) -> UpstreamSql:
    entity, quote = gold.entities[upstream.entity], gold.queries.sql.quote
    is_own = upstream.entity == _entity_behind(side, gold)
    own = _amount_over_entity(side, gold) if is_own else None
    if own and _MAY_FAIL.search(own):
        own = None
    read = [name for name in entity.money_columns if own is None or name in names_in(own)]
    all_money = " + ".join(f"abs(coalesce({quote(name)}, 0))" for name in read)
    model = gold.models.get(side.table)
    is_filtered = side.where or (model and model.mirrors and model.mirrors.where)
    return UpstreamSql(
        is_ours=is_ours,
        entity=upstream.entity,
        entity_key=entity.key,
        item_key=item_key,
        parts=len(upstream.key or side.key),
        where=upstream.where,
        amount=own or all_money or "cast(null as int)",
        money_columns=tuple(read),
        is_exact=own is not None and not is_filtered,
    )


def stated_currency(side: Side, gold: Gold) -> str | None:
    """Return SQL for the currency that the rules give a side's amount, unless it is converted."""
    amount, read = _amount_over_entity(side, gold), gold.amounts_in(side.table, side.amount)
    if amount is None or not read or may_convert(amount):
        return None
    currencies = {gold.currency(side.table, column) for column in read}
    return currencies.pop() if len(currencies) == 1 else None


def _entity_behind(side: Side, gold: Gold) -> str | None:
    model = gold.models.get(side.table)
    table = model.upstream[model.mirrors.table] if model and model.mirrors else side.table
    schema, _, name = table.partition(".")
    return name if schema == "silver" and name in gold.entities else None


def _amount_over_entity(side: Side, gold: Gold) -> str | None:
    """Return a side's amount as SQL over the Silver table that it reads or mirrors, or None."""
    if _entity_behind(side, gold) is None:
        return None
    columns, quote = gold.queries.tables.get(side.table, {}), gold.queries.sql.quote
    model = gold.models.get(side.table)
    if not (model and model.mirrors):
        return quote(side.amount) if side.amount in columns else side.amount
    mirrored = model.mirrors.amounts
    if not names_in(side.amount) & columns.keys() <= mirrored.keys():
        return None
    return re.sub(
        r"""["`]?\b(\w+)\b["`]?""",
        lambda word: f"({mirrored[name]})" if (name := word[1].lower()) in mirrored else word[0],
        side.amount,
    )
