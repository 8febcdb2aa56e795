"""Finding the columns that share values, and the rules that read a column's value."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import sqlglot
from sqlglot import exp

from lakeweir.project.rules.business import BusinessCheck, KeyPart, Side, Upstream
from lakeweir.project.rules.entities import Entity
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.matching import upstream_of


@dataclass(frozen=True)
class Spot:
    """An entity's column, or the reference within its text that the regex `extract` finds."""

    entity: str
    column: str
    extract: str | None = None

    def __str__(self) -> str:
        return f"{self.entity}.{self.column}" + (f" at {self.extract}" if self.extract else "")

    @property
    def whole(self) -> "Spot":
        return Spot(self.entity, self.column)


@dataclass(frozen=True)
class Link:
    """Columns whose masks must preserve equality, since they are joined or identify rows."""

    spots: tuple[Spot, ...]
    lost_side: str | None = None
    """The name of a check's side that also compares them, if its column cannot be traced."""


@dataclass(frozen=True)
class Use:
    spot: Spot
    by: str
    sees_value: bool = True
    """False if the rule only asks whether there is a value."""


@dataclass(frozen=True)
class Feed:
    """An entity whose rows end up on one side of a business check."""

    entity: str
    key: tuple[KeyPart, ...]
    """The leading parts of the check's key that the entity has, as its own columns."""
    where: str | None


@dataclass(frozen=True)
class TracedSide:
    name: str
    side: Side
    feeds: tuple[Feed, ...]


@dataclass(frozen=True)
class TracedCheck:
    name: str
    check: BusinessCheck
    sides: tuple[TracedSide, ...]


def trace(checks: Mapping[str, BusinessCheck], gold: Gold) -> list[TracedCheck]:
    """Trace each side of the business checks back to the entities that feed it."""

    def traced(name: str, side: Side) -> TracedSide:
        feeds = (_feed(upstream, side, gold) for upstream in upstream_of(side, gold))
        return TracedSide(name, side, tuple(feeds))

    return [
        TracedCheck(name, c, (traced(f"{name}.ours", c.ours), traced(f"{name}.theirs", c.theirs)))
        for name, c in checks.items()
    ]


def _feed(upstream: Upstream, side: Side, gold: Gold) -> Feed:
    if side.table == f"silver.{upstream.entity}":
        return Feed(upstream.entity, side.key, side.where)
    model = gold.models.get(side.table)
    renamed = model.mirrors.key if model and model.mirrors else {}
    key = []
    for part in side.key:
        column = renamed.get(part.column, part.column)
        if column not in gold.entities[upstream.entity].columns:
            break
        key.append(KeyPart(column=column, extract=part.extract))
    return Feed(upstream.entity, upstream.key or tuple(key), upstream.where)


def links(entities: Mapping[str, Entity], checks: Sequence[TracedCheck]) -> Iterator[Link]:
    for name, entity in entities.items():
        identity = entity.read_columns if entity.files_overlap else entity.key
        accounts = entity.balance.per if entity.balance else ()
        yield from (Link((Spot(name, column),)) for column in (*identity, *accounts))
        for parent in entity.parents:
            for own, key in zip(parent.columns, entities[parent.entity].key, strict=True):
                yield Link((Spot(name, own), Spot(parent.entity, key)))
        yield from _shared_headers(name, entity)
    for traced in checks:
        yield from _compared(traced, entities)


def uses(entities: Mapping[str, Entity], checks: Sequence[TracedCheck]) -> Iterator[Use]:
    for name, entity in entities.items():
        conditions = {"`where`": entity.where, "`deleted_when`": entity.deleted_when}
        conditions |= {f"the check {check.name}": check.expect for check in entity.checks}
        for by, sql in conditions.items():
            yield from _reads(name, sql, by)
        named = [("`version`", entity.version)]
        named += [("`currency`", column) for column in entity.currency_columns]
        if entity.balance:
            rule = entity.balance
            named += [("`balance`", c) for c in (rule.column, rule.amount, *(rule.order_by or ()))]
        yield from (Use(Spot(name, column), by) for by, column in named if column)
    for traced in checks:
        for each in traced.sides:
            yield from _side_uses(each, traced, entities)


def _shared_headers(name: str, entity: Entity) -> Iterator[Link]:
    readers = defaultdict(list)
    for column in entity.read_columns:
        for header in entity.bindings(column):
            readers[header].append(Spot(name, column))
    return (Link(tuple(spots)) for spots in readers.values() if len(spots) > 1)


def _compared(traced: TracedCheck, entities: Mapping[str, Entity]) -> Iterator[Link]:
    def link(parts: Mapping[str, list[tuple[str, KeyPart]]]) -> Link:
        spots = {
            side: [Spot(e, p.column, p.extract) for e, p in own if p.column in entities[e].columns]
            for side, own in parts.items()
        }
        lost = next((side for side, found in spots.items() if not found), None)
        return Link(tuple(spot for found in spots.values() for spot in found), lost)

    check, sides = traced.check, traced.sides
    for at in range(len(check.ours.key)):
        yield link({s.name: [(f.entity, f.key[at]) for f in s.feeds if f.key[at:]] for s in sides})
    if check.compares_counterparties:
        per = {s.name: KeyPart(column=str(s.side.per or check.per)) for s in sides}
        yield link({s.name: [(feed.entity, per[s.name]) for feed in s.feeds] for s in sides})


def _side_uses(
    traced: TracedSide, of: TracedCheck, entities: Mapping[str, Entity]
) -> Iterator[Use]:
    side, by = traced.side, f"the business check {of.name}"
    for feed in traced.feeds:
        for sql in (side.where, side.amount, side.currency, side.day, feed.where):
            yield from _reads(feed.entity, sql, by)
        for sql in (side.per or of.check.per, *(part.column for part in feed.key)):
            if sql in entities[feed.entity].columns:
                yield Use(Spot(feed.entity, str(sql)), by, sees_value=False)
            else:
                yield from _reads(feed.entity, sql, by)


def _reads(entity: str, sql: str | None, by: str) -> Iterator[Use]:
    if sql:
        tree = sqlglot.parse_one(sql, read="duckdb", error_level=sqlglot.ErrorLevel.IGNORE)
        for column in tree.find_all(exp.Column):
            asks_if_empty = isinstance(column.parent, exp.Is) and column.parent.find(exp.Null)
            yield Use(Spot(entity, column.name.lower()), by, sees_value=not asks_if_empty)
