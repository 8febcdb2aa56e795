"""Amounts that have lost the sign that the entity's others have, to a column that no rule reads."""

from collections.abc import Iterator, Sequence

from lakeweir.intake import remedies
from lakeweir.intake.causes import Cause
from lakeweir.intake.holds import Hold
from lakeweir.intake.ledger import Accepted
from lakeweir.intake.profile import Signs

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
