"""An advice or an intraday report beside the statement that has its entries too."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lakeweir.core.causes import Cause
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted


def beside_statements(deliveries: Sequence[Accepted]) -> Iterator[tuple[str, Hold]]:
    """Their lines need not be alike: one may split a batch, and only one has balances."""
    sources = [(each.delivery, source) for each in deliveries for source in each.reading.sources]
    stated = defaultdict(list)
    for delivery, source in sources:
        for each in source.statements:
            if each.days:
                stated[each.account, each.currency].append((each.days, delivery, source.name))
    for delivery, source in sources:
        for listing in source.listings:
            for days, other, file in stated[listing.account, listing.currency]:
                first = max(days.first, listing.days.first)
                if first <= min(days.last, listing.days.last):
                    hold = Hold(
                        cause=Cause.REPEATED_ROWS,
                        detail=f"{source.name} has entries without balances, and {file} of "
                        f"{other} is that account's statement for {first}, which has them too",
                        remedy="Deliver advices and intraday reports to an entity of their own.",
                        file=source.name,
                        row=listing.row,
                        against=None if other == delivery else other,
                    )
                    yield delivery, hold
                    break
