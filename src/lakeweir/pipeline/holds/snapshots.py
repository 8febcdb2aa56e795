"""A snapshot closes every key that it lacks, and the latest one decides what is current."""

from datetime import timedelta

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds.history.snapshots import unlike_the_last
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.pipeline.holds.losses import loss
from lakeweir.pipeline.holds.neighbours import Neighbours
from lakeweir.pipeline.holds.typed import TypedRows

_ANY_CLOCK = timedelta(days=1)
"""A sender may be in any time zone, or stamp a file with the end of its day."""


def hold_future(neighbours: Neighbours) -> None:
    """It would override every true delivery until that day. Synthetic data keeps its own time."""
    for accepted in neighbours.deliveries.values() if neighbours.entity.needs_as_of else ():
        as_of, came = accepted.as_of, accepted.attempt.recorded_at
        if as_of and as_of > came + _ANY_CLOCK and not accepted.manifest.fingerprint:
            detail = f"It is as of {as_of:%Y-%m-%d %H:%M} UTC, and came on {came:%Y-%m-%d}"
            remedy = "Deliver it again with the right --as-of, and retire this one."
            neighbours.hold(accepted, Hold(cause=Cause.FUTURE_AS_OF, detail=detail, remedy=remedy))


def hold_short_snapshots(neighbours: Neighbours, rows: TypedRows) -> None:
    """Each is compared with the last one before it that counts."""
    dated = [accepted for accepted in neighbours.counted() if accepted.as_of]
    if len(dated) > 1:
        rows.measure(dated)
    before = None
    for accepted in sorted(dated, key=lambda a: (a.as_of, -a.reading.rows, a.delivery)):
        if before and (what := loss(neighbours.entity, rows, accepted, before)):
            hold = Hold(
                cause=Cause.SHORT_SNAPSHOT,
                file=accepted.manifest.files[0].path,
                detail=f"{accepted.manifest.files[0].path} {what}",
                remedy="Have the whole table sent again, with --supersedes. If this table often "
                "loses that much, raise `max_shrink_percent`.",
            )
            if neighbours.hold(accepted, hold):
                continue
        unlike = unlike_the_last(accepted, before) if before else None
        if not (unlike and neighbours.hold(accepted, unlike)):
            before = accepted
