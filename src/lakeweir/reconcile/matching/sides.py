"""Compiles the two sides of a business check to SQL, and finds the part that an engine refuses."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from lakeweir.core.errors import suggest
from lakeweir.core.ports import QueryError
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
from lakeweir.reconcile.queries import Queries, at_one_scale
from lakeweir.reconcile.totals import Measure, Totals

_NO_REFERENCE = ("", "NONREF", "NOTPROVIDED")
"""What SWIFT and SEPA write for "no reference". `N/A` is left out: it may be a real value."""


@dataclass(frozen=True)
class SideSql:
    is_ours: bool
    table: str
    where: str | None
    item_key: str
    key_parts: tuple[str, ...]
    is_keyless: str
    keyless_name: str
    """SQL that names a line without a key, by its day, its amount and a digest of its content."""
    amount: str
    currency: str
    day: str
    per: str
    place: str
    """SQL for a line's source file and row, if its table has them."""
    entities: tuple[str, ...]
    upstream: tuple[UpstreamSql, ...]
    show: tuple[str, ...] = ()
    named_keys: str | None = None
    """Every key in a line's text, where the key is extracted from one column."""
    offsets: tuple[tuple[datetime, int], ...] = ()
    """If `day` is a timestamp, the project zone's UTC offsets and when each begins."""

    @property
    def tables(self) -> list[str]:
        """The tables that its items and their causes depend on."""
        own = self.where, self.item_key, self.amount, self.currency, self.day, self.per
        behind = (sql for each in self.upstream for sql in (each.where, each.item_key))
        if reads_beyond_its_row(*own, *behind):
            return [ANYWHERE]
        return [self.table, *(f"silver.{each.entity}" for each in self.upstream)]

    @property
    def names_several(self) -> str:
        return f"instr({self.named_keys}, chr(31)) > 0" if self.named_keys else "false"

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
    """Return the sides with their days in the project's zone, and their amounts at one scale."""
    amounts = at_one_scale(gold.queries, *((side.table, side.amount) for side in sides))
    return [
        replace(_in_local_time(side, calendar, gold, totals), amount=amount)
        for side, amount in zip(sides, amounts, strict=True)
    ]


def _in_local_time(side: SideSql, calendar: Calendar, gold: Gold, totals: Totals) -> SideSql:
    """Give a side its zone's offsets, since converting each row by the zone's name is slow."""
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
    keyed = (
        (each, key_sql(each.key or side.key, len(side.key), gold))
        for each in upstream
        if each.key or all(p.column in gold.entities[each.entity].columns for p in side.key)
    )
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
        upstream=tuple(upstream_sql(side, e, key, gold, is_ours=is_ours) for e, key in keyed),
        show=tuple(name.lower() for name in side.show),
        named_keys=_named_keys(side.key, gold),
    )


def _code(side: Side, gold: Gold) -> str:
    """Return SQL for a side's currency: the rules' own if known, or else the check's fixed code."""
    stated = stated_currency(side, gold)
    return f"coalesce({stated}, '{side.currency}')" if stated else f"'{side.currency}'"


def _is_keyless(key: Key, gold: Gold) -> str:
    """Return SQL for whether a line has no key, or only a placeholder such as NONREF."""
    texts = _key_parts(key, gold)
    if len(key) == 1:
        placeholders = ", ".join(map(gold.queries.sql.literal, _NO_REFERENCE))
        return f"coalesce({texts[0]}, '') in ({placeholders})"
    # Of a plain column, an engine knows from its statistics that none is null, and reads no row.
    parts = (text if p.extract else _column(p, gold) for p, text in zip(key, texts, strict=True))
    return " or ".join(f"({part}) is null" for part in parts)


def _content_digest(columns: Iterable[str], gold: Gold) -> str:
    """Return SQL that hashes a line's content, omitting lineage, which overlapping files change."""
    sql = gold.queries.sql
    values = (
        f"{sql.literal(f'{column}=')} || cast({sql.quote(column)} as string)"
        for column in sorted(columns)
        if not column.startswith("_")
    )
    return f"left(md5(concat_ws('|', {', '.join(values) or 'null'})), 8)"


def key_sql(key: Key, parts: int, gold: Gold) -> str:
    """Return SQL that joins a key's parts with `/`. With several parts, a `/` inside one is %2F."""
    escaped = "replace(replace({}, '%', '%25'), '/', '%2F')" if parts > 1 else "{}"
    return " || '/' || ".join(map(escaped.format, _key_parts(key, gold)))


def parts_of_key(key: str, parts: int) -> list[str | None]:
    """Split a key that `key_sql` joined. Text with the wrong number of parts gives Nones."""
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


def _named_keys(key: Key, gold: Gold) -> str | None:
    if len(key) > 1 or not (pattern := key[0].extract):
        return None
    text, group = f"cast({_column(key[0], gold)} as string)", min(re.compile(pattern).groups, 1)
    return gold.queries.sql.all_matches(text, pattern, group)


def _column(part: KeyPart, gold: Gold) -> str:
    return gold.queries.sql.quote(part.column) if part.column.isidentifier() else part.column


def side_fault(
    name: str, check: BusinessCheck, sides: Sequence[SideSql], queries: Queries
) -> str | None:
    """Find which part of a check, such as `ours.amount`, makes its query fail, and say why."""
    for side in sides:
        which, declared = ("ours", check.ours) if side.is_ours else ("theirs", check.theirs)
        words = {
            "key": [part.column for part in declared.key],
            "amount": [declared.amount],
            "currency": [declared.currency],
            "day": [declared.day],
            "show": list(declared.show),
            "per": [declared.per or check.per or ""],
        }
        for part, table, sql, where in _declared_parts(side):
            try:
                queries.run("side_part", table=table, part=part, sql=sql, where=where)
            except QueryError as error:
                why = str(error).partition("\n")[0].split(" Error: ", 1)[-1]
                columns = [c for c in queries.tables.get(table, ()) if not c.startswith("_")]
                for word in words.get(part, ()):
                    if word.isidentifier() and word.lower() not in map(str.lower, columns):
                        why = f"no column {word!r}; {suggest(word, columns)}"
                        break
                return f"{name}.{which}.{part}, over {table}: {why}"
    return None


def _declared_parts(side: SideSql) -> Iterator[tuple[str, str, str, str | None]]:
    yield "from", side.table, "1", None
    yield "where", side.table, "1", side.where
    parts = {"amount": side.amount, "currency": side.currency, "day": side.day, "per": side.per}
    for part, sql in (parts | {"key": side.item_key}).items():
        yield part, side.table, sql, side.where
    for column in side.show:
        yield "show", side.table, column, side.where
    for upstream in side.upstream:
        yield "upstream", f"set_aside.{upstream.entity}", upstream.item_key, upstream.where
