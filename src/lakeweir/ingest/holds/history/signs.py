"""Amounts that have lost the sign that the entity's others have, or that have the other one."""

from collections.abc import Iterator, Sequence

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.holds.profile import Side, Signs
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted

_CHANCE = 0.01


def lost_signs(
    column: Sequence[tuple[str, Signs]], deliveries: Sequence[Accepted]
) -> Iterator[tuple[str, Hold]]:
    signed = [(delivery, signs) for delivery, signs in column if signs.negative]
    if not signed:
        return
    headers = {(a.delivery, s.name): s.columns for a in deliveries for s in a.reading.sources}
    known = {name for delivery, signs in signed for name in headers[delivery, signs.file]}
    positive = 1 - sum(s.negative for _, s in signed) / (sum(s.count for _, s in signed) + 1)
    other, usual = signed[0]
    for delivery, signs in column:
        is_no_chance = positive**signs.count < _CHANCE
        suspects = [
            name for name in signs.directions if name not in known or name in signs.switches
        ]
        suspects += [name for name in signs.switches if name not in known and is_no_chance]
        if suspects:
            detail = (
                f"is never negative, unlike in {usual.file} of {other}, "
                f"and no rule reads {suspects[0]}, which may give its sign"
            )
            remedy = remedies.other_sign(signs.column, suspects[0])
            yield delivery, signs.hold(Cause.SCHEMA_DRIFT, detail, remedy, other)


def flipped_signs(column: Sequence[tuple[str, Side]]) -> Iterator[tuple[str, Hold]]:
    """One or two may be reversals. Of as many files each way, the negative ones are held."""
    telling = [(delivery, side) for delivery, side in column if side.count > 2]
    ways = {
        "positive": [(delivery, side) for delivery, side in telling if not side.negative],
        "negative": [(delivery, side) for delivery, side in telling if side.negative == side.count],
    }
    usual, odd = sorted(ways, key=lambda way: -len(ways[way]))
    for delivery, side in ways[odd]:
        other, example = ways[usual][0]
        detail = f"is always {odd}, and in {example.file} of {other} always {usual}"
        remedy = (
            "Have it exported like the others. "
            f"A rule that computes with abs({side.column}) reads both, if no row is a reversal."
        )
        yield delivery, side.hold(Cause.SCHEMA_DRIFT, detail, remedy, other)
