"""Reads SWIFT statements: MT940, the plainer MT950, and MT942 intraday reports."""

import re
from collections.abc import Iterable, Iterator

from lakeweir.core.causes import Cause
from lakeweir.ingest.formats._bank import BankStatement, as_chunks, mismatch
from lakeweir.ingest.formats._format import File, Format
from lakeweir.ingest.formats.mt940.fields import messages
from lakeweir.ingest.formats.mt940.statement import Page, page_of
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.limits import UnreadableError

_FIRST_FIELDS = re.compile(r":20:[^\r\n]{0,99}?(?:[\r\n]\s*|@@):(?:\d\d[A-Z]?|NS):")
_NOT_A_BANKS_HEADER = re.compile(r'["<\x00]|[,;\t|].*[,;\t|].*[\r\n]+.*[,;\t|]')
_LONGEST_HEADER = 1_000

_Account = tuple[str | None, str | None]


def _is_swift(file: File) -> bool:
    """Whether the file starts as a SWIFT message, and does not merely contain one."""
    found = _FIRST_FIELDS.search(file.opening, 0, _LONGEST_HEADER)
    return bool(found and not _NOT_A_BANKS_HEADER.search(file.opening, 0, found.start()))


def _statements(pages: Iterable[Page]) -> Iterator[BankStatement]:
    """Yield each page's statement, with a hold if its account's pages do not follow each other."""
    latest: dict[_Account, Page] = {}
    for page in pages:
        statement = page.statement
        before = latest.get(account := (statement.account, statement.currency))
        if page.is_interim and before and not before.is_interim:
            # What a bank adds below a statement is not booked yet, and is in the next one.
            statement.entries, statement.pending = [], statement.entries + statement.pending
        else:
            statement.holds += _breaks(before, page)
            latest[account] = page.without_entries()
        yield statement
    if not latest:
        raise UnreadableError("has no MT940 statement")
    yield BankStatement.of_holds(_lacks("last", page) for page in latest.values() if page.goes_on)


def _breaks(before: Page | None, page: Page) -> Iterator[Hold]:
    if before and before.is_interim and not page.is_interim:
        yield Hold(
            cause=Cause.REPEATED_ROWS,
            detail=f"has an interim report before {page.statement.name}, which may repeat it",
            remedy="Deliver statements and interim reports as files of different entities.",
        )
    elif before and (before.goes_on or page.is_continued):
        if (reached := before.statement.closing) != page.statement.opening:
            what = f"the opening balance of {page.statement.name}"
            yield mismatch(what, page.statement.opening, reached)
    elif page.is_continued:
        yield _lacks("first", page)


def _lacks(which: str, page: Page) -> Hold:
    return Hold(
        cause=Cause.CUT_SHORT,
        detail=f"lacks the {which} page of {page.statement.name}",
        remedy="Fetch the statement from the bank again, with all its pages in one file.",
    )


FORMAT = Format(
    name="MT940",
    endings=(".sta", ".mt940", ".940", ".mt942", ".942", ".mt950", ".swi", ".mta"),
    signature=_is_swift,
    read=lambda file: as_chunks(_statements(map(page_of, messages(file))), file),
    has_typed_numbers=True,
    most_in_a_function=10 * 2**20,
)
