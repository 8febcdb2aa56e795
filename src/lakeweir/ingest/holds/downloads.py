"""Downloads whose only balance is that of their last day, and whether each leads to the next."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lakeweir.ingest.holds.statements import Listing, Sent, Statement, gap_between
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted
from lakeweir.project.values.numbers import exact_sum


def download_gaps(deliveries: Sequence[Accepted]) -> Iterator[tuple[str, Hold]]:
    """Only between neighbours that both have one, and that have no day in common."""
    accounts = defaultdict(list)
    for accepted in deliveries:
        for source in accepted.reading.sources:
            for each in source.listings:
                accounts[each.account, each.currency].append((each, accepted.delivery, source.name))
    for listed in accounts.values():
        listed.sort(key=lambda each: (each[0].days.first, each[0].days.last, *each[1:]))
        latest = listed[0]
        for following in listed[1:]:
            before, after = _sent(*latest), _sent(*following)
            latest = max(latest, following, key=lambda each: each[0].days.last)
            if before and after and before.last < after.first:
                # Some banks date today's balance back, and both downloads then have the same.
                ends = (after.statement.opening, after.statement.closing)
                if before.statement.closing not in ends:
                    yield after.delivery, gap_between(before, after)


def _sent(listing: Listing, delivery: str, file: str) -> Sent | None:
    if listing.ledger is None:
        return None
    opening = exact_sum([listing.ledger, listing.moved.copy_negate()])
    statement = Statement(row=listing.row, opening=opening, closing=listing.ledger)
    return Sent(listing.days.first, listing.days.last, delivery, file, statement)
