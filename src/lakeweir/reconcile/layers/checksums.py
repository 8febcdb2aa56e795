"""Showing from kept totals that a model agrees with its source, without going group by group."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from lakeweir.core.ports import QueryError, Row
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.scales import scale_of
from lakeweir.reconcile.totals import Measure, Totals


@dataclass(frozen=True)
class Rows:
    """Those of a model, or of the table that it mirrors or sums. All but `table` is SQL."""

    table: str
    groups: list[str]
    amounts: list[str]
    currency: str
    place: str
    rows: str = "1"
    where: str | None = None


def alike(
    gold: Gold, totals: Totals, sides: Sequence[Rows], *, by_row: bool, counts: bool
) -> list[Row] | None:
    """Each currency's `records` and amounts, if both sides have them in the very same groups.

    `by_row`, a group is one row, and a hash of it will do. Otherwise its sums are weighted.
    """
    measures = []
    with suppress(QueryError):  # As when a weighted amount overflows.
        for side in _of_one_type(gold.queries, sides):
            sums = {"records": f"sum({side.rows})"} if counts else {}
            sums |= {f"amount_{n}": f"coalesce(sum({a}), 0)" for n, a in enumerate(side.amounts)}
            if by_row:
                sums["checksum"] = gold.queries.checksum(side.groups, side.amounts)
            measure = Measure(
                table=side.table,
                slice=gold.slice_of(side.table),
                by={"currency": side.currency},
                sums=sums,
                where=side.where,
                groups=() if by_row else tuple(side.groups),
            )
            measures.append(measure)
        found = [{row["currency"]: row for row in rows} for rows in totals.of(*measures)]
        if found and found[0] == found[1]:
            return list(found[0].values())
    totals.forget(measures.__contains__)
    return None


def _of_one_type(queries: Queries, sides: Sequence[Rows]) -> list[Rows]:
    """Equal values of two types hash differently. None where an amount is not exact."""
    types = [queries.types_of(side.table, [*side.groups, *side.amounts]) for side in sides]
    pairs, groups = list(zip(*types, strict=True)), len(sides[0].groups)
    scales = [scale_of(kind) for pair in pairs[groups:] for kind in pair]
    if None in scales:
        return []
    common = [*["string"] * groups, *(f"decimal(38, {scale})" for scale in scales[::2])]
    unified = []
    for side in sides:
        each = zip((*side.groups, *side.amounts), pairs, common, strict=True)
        cast = [sql if a == b else f"cast({sql} as {kind})" for sql, (a, b), kind in each]
        unified.append(replace(side, groups=cast[:groups], amounts=cast[groups:]))
    return unified
