"""A new sheet of records in a workbook, which `file.sheet` was not written to leave out."""

from collections import Counter
from collections.abc import Iterator, Sequence

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds.remedies import UNLISTED_SHEET
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted


def new_sheets(deliveries: Sequence[Accepted]) -> Iterator[tuple[str, Hold]]:
    """Only the first delivery with each is held, so that one release settles that sheet."""
    workbooks = [each for each in deliveries if any("#" in s.name for s in each.reading.sources)]
    found = [
        (each.delivery, title)
        for each in workbooks
        for title in sorted({t for source in each.reading.sources for t in source.sheets_left_out})
    ]
    times = Counter(title for _, title in found)
    for delivery, title in found:
        if times.pop(title, len(workbooks)) < len(workbooks):
            detail = f"its sheet {title} has the header and records, and other deliveries lack it"
            yield delivery, Hold(cause=Cause.UNREAD_ROWS, detail=detail, remedy=UNLISTED_SHEET)
