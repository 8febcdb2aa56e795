"""Hold deliveries with a key that another sender of the same entity sent first.

A later version or a delete marker from another sender would replace or close it without a trace.
"""

from collections.abc import Mapping, Sequence

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Row
from lakeweir.ingest.ledger import Accepted, Hold
from lakeweir.ingest.senders import Senders
from lakeweir.pipeline.holds.neighbours import Neighbours
from lakeweir.project.settings.senders import OPERATOR

_REMEDY = (
    "If senders number their rows alike, add a column to `key` that tells them apart. If this "
    "sender sent those keys itself before senders were declared, list its `earlier_deliveries`."
)


def hold_other_senders_keys(neighbours: Neighbours, senders: Senders) -> None:
    # A held delivery owns no key, so those after it are compared again without it.
    owners = {name: senders.owner_of(each) for name, each in neighbours.deliveries.items()}
    sent = [each for name, each in neighbours.deliveries.items() if owners[name] != OPERATOR]
    sent.sort(key=lambda each: (each.attempt.recorded_at, each.delivery))
    is_shared = len({owners[each.delivery] for each in sent}) > 1
    unchecked = {arrival for arrival, each in enumerate(sent) if each.attempt.sender}
    while is_shared and unchecked:
        clashes = [
            row
            for row in _clashes(neighbours, sent, owners)
            if row["arrival"] in unchecked
            and not neighbours.is_released(sent[row["arrival"]], _hold(row))
        ]
        doubted = {row["arrival"] for row in clashes}
        for row in clashes:
            if row["first_arrival"] not in doubted and row["arrival"] in unchecked:
                neighbours.hold(sent[row["arrival"]], _hold(row))
                unchecked.remove(row["arrival"])
        if not clashes:
            return


def _clashes(
    neighbours: Neighbours, sent: Sequence[Accepted], owners: Mapping[str, str | None]
) -> list[Row]:
    """Find rows whose key another sender sent first, in a delivery neither held nor retired."""
    numbers = {owner: number for number, owner in enumerate(dict.fromkeys(owners.values()))}
    senders = [numbers[owners[each.delivery]] for each in sent]
    places, arrivals = {}, []
    for arrival, each in enumerate(sent):
        is_out = each.delivery in neighbours.held or neighbours.was_decided("retire", each.delivery)
        for at, source in enumerate(each.reading.sources):
            places[f"{arrival}.{at}"] = each, source
            arrivals.append((f"{arrival}.{at}", arrival, senders[arrival], int(not is_out)))
    rows, key = neighbours.rows, neighbours.entity.key
    return rows.query("other_senders_keys", places, key=key, arrivals=arrivals, senders=senders)


def _hold(row: Row) -> Hold:
    # It names neither the other sender nor its delivery, so it can be passed on as it is.
    return Hold(
        cause=Cause.OTHER_SENDERS_KEYS,
        file=row["_source_file"],
        row=row["first_row"],
        detail=f"Row {row['first_row']} of {row['_source_file']} has a key that is not its "
        "sender's, and would replace or close that row",
        remedy=_REMEDY,
    )
