"""Which of the rows behind a failed quarantine check the due breaks already account for."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from lakeweir.core.causes import Cause
from lakeweir.outputs.report.bounded import Bounded
from lakeweir.outputs.report.breaks import OpenBreak
from lakeweir.outputs.report.bridges import Effect
from lakeweir.outputs.report.quarantine import QuarantinedRow
from lakeweir.reconcile.results import Result


@dataclass(frozen=True)
class LeftOut:
    cited: int
    uncited: int


def left_out_of(
    ladder: Iterable[Result], rows: Bounded[QuarantinedRow], breaks: Iterable[OpenBreak]
) -> dict[str, LeftOut]:
    """Count each failed check's rows, given the unmasked ladder. A doubtful row is uncited."""
    places = {each.quarantined_at for each in breaks if each.effect != Effect.TIMING}
    # A break does not name the row's entity, and two entities may have files of one name.
    uses = Counter(row.place for row in rows.shown)
    cited = [row for row in rows.shown if row.place in places and uses[row.place] == 1]
    found = {}
    for result in ladder:
        if result.cause == Cause.MUCH_QUARANTINED and result.differences and not rows.left_out:
            entity = result.check_name.partition(":")[2]
            # Each difference begins with its delivery, and counts that delivery's rows.
            deliveries = {place.partition(" has ")[0] for place in result.differences}
            own = sum(row.entity == entity and row.delivery in deliveries for row in cited)
            found[result.check_name] = LeftOut(own, int(sum(result.differences.values())) - own)
    return found
