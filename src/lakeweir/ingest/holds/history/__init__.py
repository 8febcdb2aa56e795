"""Deliveries that write their values unlike the entity's others, which no file shows by itself."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from lakeweir.ingest.holds.history.advices import beside_statements
from lakeweir.ingest.holds.history.amounts import swapped_amounts, unlike_amounts
from lakeweir.ingest.holds.history.blanks import emptied_amounts
from lakeweir.ingest.holds.history.columns import lacking_columns
from lakeweir.ingest.holds.history.days import future_versions, unlike_days
from lakeweir.ingest.holds.history.endings import lost_endings
from lakeweir.ingest.holds.history.ids import turned_into_dates, unlike_ids
from lakeweir.ingest.holds.history.keys import respelled_keys
from lakeweir.ingest.holds.history.names import named_otherwise
from lakeweir.ingest.holds.history.sheets import new_sheets
from lakeweir.ingest.holds.history.signs import flipped_signs, lost_signs
from lakeweir.ingest.holds.history.states import reworded_states
from lakeweir.ingest.holds.profile import Profile, Stretch
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted
from lakeweir.project.rules.entities import Entity

S = TypeVar("S", bound=Stretch)


def unlike_the_others(entity: Entity, deliveries: Sequence[Accepted]) -> Iterator[tuple[str, Hold]]:
    """Of one entity's live deliveries, by id, and with one hold of a cause at most for each."""
    deliveries = sorted(deliveries, key=lambda accepted: accepted.delivery)

    def by_column(pick: Callable[[Profile], Sequence[S]]) -> list[list[tuple[str, S]]]:
        columns = defaultdict(list)
        for accepted in deliveries:
            for stretch in pick(profile) if (profile := accepted.reading.profile) else ():
                columns[stretch.column].append((accepted.delivery, stretch))
        return [found for column, found in sorted(columns.items()) if column in entity.columns]

    findings = [
        lacking_columns(entity, deliveries),
        new_sheets(deliveries),
        lost_endings(deliveries),
        beside_statements(deliveries),
        *(unlike_ids(entity, column) for column in by_column(lambda profile: profile.ids)),
        *(respelled_keys(column) for column in by_column(lambda profile: profile.keys)),
        *(turned_into_dates(column) for column in by_column(lambda profile: profile.dashed)),
        emptied_amounts(entity, by_column(lambda profile: profile.filled)),
        *(lost_signs(column, deliveries) for column in by_column(lambda profile: profile.signs)),
        *(flipped_signs(column) for column in by_column(lambda profile: profile.sides)),
        *(reworded_states(entity, column) for column in by_column(lambda profile: profile.states)),
        named_otherwise(entity, deliveries),
        future_versions(entity, deliveries),
        swapped_amounts(entity, by_column(lambda profile: profile.amounts)),
        *(unlike_days(column) for column in by_column(lambda profile: profile.days)),
        *(unlike_amounts(entity, column) for column in by_column(lambda profile: profile.amounts)),
    ]
    said = set()
    for delivery, hold in (found for each in findings for found in each):
        if (delivery, hold.cause) not in said:
            said.add((delivery, hold.cause))
            yield delivery, hold
