"""Reads ISO 20022 statements (camt.053), intraday reports (052) and advices (054), any version."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from lakeweir.ingest.formats._bank import as_chunks
from lakeweir.ingest.formats._format import File, Format
from lakeweir.ingest.formats._xml import markup, read_xml
from lakeweir.ingest.formats.camt.entries import Booking, Detail, booking_of, detail_of
from lakeweir.ingest.formats.camt.statements import Page, Pages, statements_of
from lakeweir.ingest.formats.camt.values import STATEMENTS
from lakeweir.ingest.readers.chunk import Chunk, with_last
from lakeweir.ingest.readers.limits import UnreadableError

_SIGNATURE = re.compile(
    r"<([\w.-]+:)?BkToCstmr(Stmt|AcctRpt|DbtCdtNtfctn)[\s>]|(xsd:|MsgDefIdr>)camt\.05[234]\."
)


def _is_camt(file: File) -> bool:
    head = markup(file)
    return head.startswith("<") and bool(_SIGNATURE.search(head))


def _read(file: File) -> Iterator[Chunk]:
    pages, records = Pages(), 0
    statements = chain.from_iterable(map(statements_of, pages.joined(_pages(file))))
    for chunk, is_last in with_last(as_chunks(statements, file)):
        records += chunk.rows.num_rows
        yield replace(chunk, extents=tuple(pages.extents(records))) if is_last else chunk


def _pages(file: File) -> Iterator[Page]:
    details: list[Detail] = []
    bookings: list[Booking] = []
    has_any = False
    for element in read_xml(file, {"TxDtls", "Ntry", *STATEMENTS}):
        if element.tag == "TxDtls":
            details.append(detail_of(element))
        elif element.tag == "Ntry":
            bookings.append(booking_of(element, details))
            details = []
        elif element.first("Acct"):  # An envelope may have a `Rpt` of its own.
            yield Page.of(element, bookings)
            bookings, has_any = [], True
        elif bookings:
            break
    if bookings or details:
        raise UnreadableError("has entries that belong to no account's statement")
    if not has_any:
        raise UnreadableError("is CAMT without a statement, a report or an advice of an account")


FORMAT = Format(
    name="CAMT",
    endings=(".camt", ".c52", ".c53", ".c54"),
    signature=_is_camt,
    read=_read,
    has_typed_numbers=True,
)
