"""A snapshot lists the same things as the one before it, so its amounts are of the same sort."""

from collections.abc import Iterator

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds.profile import Profile
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted

_ENOUGH = 5
_FAR = 50
_REMEDY = "Have it exported like the others."


def unlike_the_last(snapshot: Accepted, before: Accepted) -> Hold | None:
    now, last = (each.reading.profile or Profile() for each in (snapshot, before))
    return next(_changes(now, last, before.delivery), None)


def _changes(now: Profile, last: Profile, before: str) -> Iterator[Hold]:
    """Of the first amount. Each file is held against all of the last snapshot's."""
    first = {signs.column for signs in now.signs}
    for own in (each for each in now.amounts if each.column in first and each.count >= _ENOUGH):
        alike = (a for a in last.amounts if (a.column, a.currency) == (own.column, own.currency))
        sizes = [sorted((own.median, each.median)) for each in alike if each.count >= _ENOUGH]
        if sizes and all(small * _FAR <= large for small, large in sizes):
            detail = f"is over {_FAR} times as large or as small as in {before}, as in another unit"
            yield own.hold(Cause.OTHER_UNIT, detail, _REMEDY, before)
    negative, count = sum(s.negative for s in last.signs), sum(s.count for s in last.signs)
    for signs in now.signs if count >= _ENOUGH else ():
        is_turned = abs(signs.negative / signs.count - negative / count) >= 0.8
        if is_turned and signs.count >= _ENOUGH:
            detail = f"has the opposite signs of those in {before}"
            yield signs.hold(Cause.SCHEMA_DRIFT, detail, _REMEDY, before)
