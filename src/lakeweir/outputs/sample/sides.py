"""Tracing the sides of business checks back to the entities that a sample delivers."""

from collections.abc import Mapping
from dataclasses import dataclass

from lakeweir.project.rules.business import BusinessCheck, KeyPart, Side, Upstream
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.matching.upstream import upstream_of


@dataclass(frozen=True)
class Feed:
    """An entity whose rows end up on a side."""

    entity: str
    key: tuple[KeyPart, ...]
    """As many of the item key's first parts as the entity has, over its own columns."""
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
    def traced(name: str, side: Side) -> TracedSide:
        feeds = (_feed(upstream, side, gold) for upstream in upstream_of(side, gold))
        return TracedSide(name, side, tuple(feeds))

    return [
        TracedCheck(
            n, check, (traced(f"{n}.ours", check.ours), traced(f"{n}.theirs", check.theirs))
        )
        for n, check in checks.items()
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
