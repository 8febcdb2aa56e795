"""The history checks, which compare how a delivery writes its values with the entity's others."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from lakeweir.ingest.holds.history.amounts import (
    flipped_signs,
    lost_signs,
    swapped_amounts,
    unlike_amounts,
)
from lakeweir.ingest.holds.history.columns import emptied_amounts, lacking_columns
from lakeweir.ingest.holds.history.days import future_versions, unlike_days
from lakeweir.ingest.holds.history.ids import restyled_keys, turned_into_dates, unlike_ids
from lakeweir.ingest.holds.history.names import currency_in_name, new_sheets
from lakeweir.ingest.holds.history.statements import beside_statements, lost_endings
from lakeweir.ingest.holds.history.states import reworded_states
from lakeweir.ingest.holds.profile import Column, Findings, Profile, S
from lakeweir.ingest.ledger.records import Accepted
from lakeweir.project.rules.entities import Entity


def unlike_the_others(entity: Entity, deliveries: Sequence[Accepted]) -> Findings:
    """Run every history check. Yield at most one hold for each delivery and cause."""
    deliveries = sorted(deliveries, key=lambda accepted: accepted.delivery)

    def by_column(pick: Callable[[Profile], Sequence[S]]) -> list[Column[S]]:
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
        *(restyled_keys(column) for column in by_column(lambda profile: profile.keys)),
        *(turned_into_dates(column) for column in by_column(lambda profile: profile.dashed)),
        emptied_amounts(entity, by_column(lambda profile: profile.filled)),
        *(lost_signs(column, deliveries) for column in by_column(lambda profile: profile.signs)),
        *(flipped_signs(column) for column in by_column(lambda profile: profile.sides)),
        *(reworded_states(entity, column) for column in by_column(lambda profile: profile.states)),
        currency_in_name(entity, deliveries),
        future_versions(entity, deliveries),
        swapped_amounts(entity, by_column(lambda profile: profile.amounts)),
        *(unlike_days(column) for column in by_column(lambda profile: profile.days)),
        *(unlike_amounts(entity, column) for column in by_column(lambda profile: profile.amounts)),
    ]
    reported = set()
    for delivery, hold in (found for each in findings for found in each):
        if (delivery, hold.cause) not in reported:
            reported.add((delivery, hold.cause))
            yield delivery, hold
