"""The two sides of a business check, as SQL."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from lakeweir.project.meta import reads_beyond_its_row
from lakeweir.project.rules.business import BusinessCheck, Key, KeyPart, Side
from lakeweir.reconcile.calendar import Calendar
from lakeweir.reconcile.changes import ANYWHERE
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.matching.upstream import (
    UpstreamSql,
    stated_currency,
    upstream_of,
    upstream_sql,
)
from lakeweir.reconcile.scales import at_one_scale
from lakeweir.reconcile.totals import Measure, Totals

_NO_REFERENCE = ("", "NONREF", "NOTPROVIDED")
"""With the words of SWIFT and SEPA for it. `N/A` and its like may be a real category."""


@dataclass(frozen=True)
class SideSql:
    is_ours: bool
    table: str
    where: str | None
    item_key: str
    key_parts: tuple[str, ...]
    is_keyless: str
    keyless_name: str
    """What a line without a key goes by: its day, its amount and a digest of its content."""
    amount: str
    currency: str
    day: str
    per: str
    place: str
    """Where a line came from, if its table still says."""
    entities: tuple[str, ...]
    upstream: tuple[UpstreamSql, ...]
    offsets: tuple[tuple[datetime, int], ...] = ()
    """Where `day` is a timestamp: what takes it from UTC to the project's zone, and from when."""

    @property
    def tables(self) -> list[str]:
        """All that bear on its items and their causes."""
        own = self.where, self.item_key, self.amount, self.currency, self.day, self.per
        behind = (sql for each in self.upstream for sql in (each.where, each.item_key))
        if reads_beyond_its_row(*own, *behind):
            return [ANYWHERE]
        return [self.table, *(f"silver.{each.entity}" for each in self.upstream)]

    @property
    def business_day(self) -> str:
        shifts = " ".join(
            f"when ({self.day}) >= timestamp '{since}' "
            f"then ({self.day}) + interval '{seconds}' second"
            for since, seconds in reversed(self.offsets)
        )
        return f"cast({f'case {shifts} end' if shifts else self.day} as date)"


def sides_of(check: BusinessCheck, gold: Gold) -> tuple[SideSql, SideSql]:
    return _side(check.ours, check, gold), _side(check.theirs, check, gold)


def comparable(
    sides: Sequence[SideSql], calendar: Calendar, gold: Gold, totals: Totals
) -> list[SideSql]:
    """With their days in the project's zone, and their amounts at one scale."""
    amounts = at_one_scale(gold.queries, *((side.table, side.amount) for side in sides))
    return [
        replace(_in_local_time(side, calendar, gold, totals), amount=amount)
        for side, amount in zip(sides, amounts, strict=True)
    ]


def _in_local_time(side: SideSql, calendar: Calendar, gold: Gold, totals: Totals) -> SideSql:
    """The SQL is given the zone's offsets, since converting each row by name is slow."""
    if not gold.queries.types_of(side.table, [side.day])[0].startswith("timestamp"):
        return side
    day = f"cast({side.day} as date)"
    measure = Measure(
        table=side.table,
        slice=gold.slice_of(side.table),
        by={"day": day},
        sums={"lines": "count(*)"},
        where=f"{day} between date '{date.min}' and date '{date.max}'",
    )
    days = (date.fromisoformat(row["day"]) for row in totals.of(measure)[0])
    return replace(side, offsets=tuple(calendar.offsets(days)))


def _side(side: Side, check: BusinessCheck, gold: Gold) -> SideSql:
    is_ours, columns = side is check.ours, gold.queries.tables.get(side.table, {})

    def sql(text: str) -> str:
        return gold.queries.sql.quote(text) if text in columns else text

    owner = "our" if is_ours else "their"
    day, amount = (f"cast({sql(text)} as string)" for text in (side.day, side.amount))
    name = f"concat_ws(' ', {day}, {amount}, {_content_digest(columns, gold)})"
    is_code = re.fullmatch("[A-Z]{3}", side.currency)
    upstream = upstream_of(side, gold)
    return SideSql(
        is_ours=is_ours,
        table=side.table,
        where=side.where,
        item_key=key_sql(side.key, len(side.key), gold),
        key_parts=_key_parts(side.key, gold),
        is_keyless=_is_keyless(side.key, gold),
        keyless_name=f"'{owner} line without a key: ' || {name}",
        amount=sql(side.amount),
        currency=_code(side, gold) if is_code else f"upper({sql(side.currency)})",
        day=sql(side.day),
        per=sql(side.per or check.per or "null"),
        place=gold.place(side.table),
        entities=tuple(each.entity for each in upstream),
        upstream=tuple(
            upstream_sql(
                side,
                each,
                key_sql(each.key or side.key, len(side.key), gold),
                gold,
                is_ours=is_ours,
            )
            for each in upstream
            if each.key or all(p.column in gold.entities[each.entity].columns for p in side.key)
        ),
    )


def _code(side: Side, gold: Gold) -> str:
    """A code in a check does not relabel money that the rules know to be in another currency."""
    stated = stated_currency(side, gold)
    return f"coalesce({stated}, '{side.currency}')" if stated else f"'{side.currency}'"


def _is_keyless(key: Key, gold: Gold) -> str:
    """A placeholder is no key either, or all such lines would be one item and could cancel."""
    texts = _key_parts(key, gold)
    if len(key) == 1:
        placeholders = ", ".join(map(gold.queries.sql.literal, _NO_REFERENCE))
        return f"coalesce({texts[0]}, '') in ({placeholders})"
    # Of a plain column, an engine knows from its statistics that none is null, and reads no row.
    parts = (text if p.extract else _column(p, gold) for p, text in zip(key, texts, strict=True))
    return " or ".join(f"({part}) is null" for part in parts)


def _content_digest(columns: Iterable[str], gold: Gold) -> str:
    """Without lineage, which changes when an overlapping file brings the line again."""
    sql = gold.queries.sql
    values = (
        f"{sql.literal(f'{column}=')} || cast({sql.quote(column)} as string)"
        for column in sorted(columns)
        if not column.startswith("_")
    )
    return f"left(md5(concat_ws('|', {', '.join(values) or 'null'})), 8)"


def key_sql(key: Key, parts: int, gold: Gold) -> str:
    """Its parts joined by `/`. Where there are several, a `/` inside one is written %2F."""
    escaped = "replace(replace({}, '%', '%25'), '/', '%2F')" if parts > 1 else "{}"
    return " || '/' || ".join(map(escaped.format, _key_parts(key, gold)))


def parts_of_key(key: str, parts: int) -> list[str | None]:
    """What `key_sql` has joined. A name that is no such key gives nulls."""
    texts = [t.replace("%2F", "/").replace("%25", "%") for t in key.split("/")]
    return [key] if parts == 1 else [*texts] if len(texts) == parts else [None] * parts


def _key_parts(key: Key, gold: Gold) -> tuple[str, ...]:
    sql, texts = gold.queries.sql, []
    for part in key:
        text = f"cast({_column(part, gold)} as string)"
        if part.extract:
            group = min(re.compile(part.extract).groups, 1)
            text = f"nullif(regexp_extract({text}, {sql.literal(part.extract)}, {group}), '')"
        texts.append(text)
    return tuple(texts)


def _column(part: KeyPart, gold: Gold) -> str:
    return gold.queries.sql.quote(part.column) if part.column.isidentifier() else part.column
