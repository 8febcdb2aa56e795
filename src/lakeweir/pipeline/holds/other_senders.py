"""Where senders share an entity, a key belongs to the one that sent it first.

A later version or a delete marker from another sender would replace or close it without a trace.
"""

from collections.abc import Mapping, Sequence

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Row
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted
from lakeweir.ingest.senders import Senders
from lakeweir.pipeline.holds.neighbours import Neighbours
from lakeweir.pipeline.holds.typed import TypedRows
from lakeweir.project.settings.senders import OPERATOR

_REMEDY = (
    "If senders number their rows alike, add a column to `key` that tells them apart. If this "
    "sender sent those keys itself before senders were declared, list its `earlier_deliveries`."
)


def hold_other_senders_keys(neighbours: Neighbours, rows: TypedRows, senders: Senders) -> None:
    """A delivery that is held owns no key, so those behind it are compared again without it."""
    owners = {name: senders.owner_of(each) for name, each in neighbours.deliveries.items()}
    sent = [each for name, each in neighbours.deliveries.items() if owners[name] != OPERATOR]
    sent.sort(key=lambda each: (each.attempt.recorded_at, each.delivery))
    is_shared = len({owners[each.delivery] for each in sent}) > 1
    judged = {turn for turn, each in enumerate(sent) if each.attempt.sender}
    while is_shared and judged:
        clashes = [
            row
            for row in _clashes(neighbours, rows, sent, owners)
            if row["turn"] in judged and not neighbours.is_released(sent[row["turn"]], _hold(row))
        ]
        doubted = {row["turn"] for row in clashes}
        for row in (row for row in clashes if row["first_turn"] not in doubted):
            if row["turn"] in judged:
                neighbours.hold(sent[row["turn"]], _hold(row))
                judged.remove(row["turn"])
        if not clashes:
            return


def _clashes(
    neighbours: Neighbours,
    rows: TypedRows,
    sent: Sequence[Accepted],
    owners: Mapping[str, str | None],
) -> list[Row]:
    """What a sender has superseded is still its own. What an operator has retired is nobody's."""
    numbers = {owner: number for number, owner in enumerate(dict.fromkeys(owners.values()))}
    of_turns = [numbers[owners[each.delivery]] for each in sent]
    places, turns = {}, []
    for turn, each in enumerate(sent):
        is_out = each.delivery in neighbours.held or neighbours.was_decided("retire", each.delivery)
        for at, source in enumerate(each.reading.sources):
            places[f"{turn}.{at}"] = each, source
            turns.append((f"{turn}.{at}", turn, of_turns[turn], int(not is_out)))
    key = neighbours.entity.key
    return rows.query("other_senders_keys", places, key=key, turns=turns, senders=of_turns)


def _hold(row: Row) -> Hold:
    """It names neither the other sender nor its delivery, so it can be passed on as it is."""
    return Hold(
        cause=Cause.OTHER_SENDERS_KEYS,
        file=row["_source_file"],
        row=row["first_row"],
        detail=f"Row {row['first_row']} of {row['_source_file']} has a key that is not its "
        "sender's, and would replace or close that row",
        remedy=_REMEDY,
    )
