"""A statement that is missing between two whole ones."""

from collections.abc import Iterator

from lakeweir.ingest.holds.downloads import download_gaps
from lakeweir.ingest.holds.profile import Profile
from lakeweir.ingest.holds.statements import Sent, gap_between, gaps
from lakeweir.ingest.ledger.records import Accepted
from lakeweir.pipeline.holds.neighbours import Neighbours


def report_gaps(neighbours: Neighbours) -> None:
    """The later statement is sound, so it counts. A declared `balance` finds gaps line by line."""
    found = list(download_gaps(neighbours.counted()))
    sent = [each for accepted in neighbours.counted() for each in _statements(accepted)]
    for before, after in gaps(sent):
        if not neighbours.entity.balance or any(map(_may_have_no_line, (before, after))):
            found.append((after.delivery, gap_between(before, after)))
    for delivery, hold in found:
        neighbours.report(neighbours.deliveries[delivery], hold)


def _may_have_no_line(sent: Sent) -> bool:
    """As a bank's statement of a quiet day, whose balance is then in no row."""
    return bool(sent.statement.days) and sent.statement.opening == sent.statement.closing


def _statements(accepted: Accepted) -> Iterator[Sent]:
    profile = accepted.reading.profile or Profile()
    spans = {days.file: days.span for days in reversed(profile.days)}
    for source in accepted.reading.sources:
        for statement in source.statements:
            if days := statement.days or spans.get(source.name):
                yield Sent(days.first, days.last, accepted.delivery, source.name, statement)
