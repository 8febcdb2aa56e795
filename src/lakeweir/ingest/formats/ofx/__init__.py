"""Reads OFX and Quicken's QFX, in SGML or XML: bank, credit card and investment statements."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from lakeweir.ingest.formats._bank import BankStatement, as_chunks
from lakeweir.ingest.formats._format import File, Format
from lakeweir.ingest.formats._xml import Element, markup
from lakeweir.ingest.formats.ofx.lines import LINES, STATEMENTS, Line, day, line_of, number
from lakeweir.ingest.formats.ofx.repairs import add_lines, drop_balances, restore_signs
from lakeweir.ingest.formats.ofx.tags import read_tags
from lakeweir.ingest.holds.profile import Span
from lakeweir.ingest.readers.limits import UnreadableError

_SIGNATURE = re.compile(r"(?is)OFXHEADER\s*:|(?=<).*?<(\?OFX\s|OFX[\s>])")
_GROUPS = ("BANKACCTTO", "CCACCTTO", "CURRENCY", "ORIGCURRENCY", "LEDGERBAL")
_UNUSED = ("INVPOS", "SECINFO", "INVOOLIST", "INV401K", "INV401KBAL")
"""The tags of holdings, orders and 401(k) summaries, which move no money and are skipped."""


def _statements(file: File) -> Iterator[BankStatement]:
    lines: list[Line] = []
    count = 0
    for element in read_tags(file, _GROUPS, {*LINES, *STATEMENTS, "STATUS", "OFX", *_UNUSED}):
        if element.tag in LINES:
            lines.append(line_of(element))
        elif element.tag == "STATUS":
            _require_success(element)
        elif element.tag in STATEMENTS:
            count += 1
            yield _statement(element, lines, f"statement {count}")
            lines = []
        elif element.first("LOANSTMTRS"):
            raise UnreadableError("has a loan statement, which is not read")
    if not count:
        raise UnreadableError("is OFX without a bank, card or investment statement")


def _require_success(status: Element) -> None:
    if (status.text("SEVERITY") or "").upper() == "ERROR":
        said = " ".join(filter(None, (status.text("CODE"), status.text("MESSAGE"))))
        raise UnreadableError(f"has an error from the bank ({said[:200]}); download it again")


def _statement(element: Element, lines: Sequence[Line], name: str) -> BankStatement:
    if element.first("TRNAMT") or element.first("TOTAL"):
        raise UnreadableError(f"has an amount in {name} that is in no known kind of transaction")
    currency = (element.text("CURDEF") or "").upper() or None
    statement = BankStatement(name, element.text("ACCTID"), currency)
    add_lines(statement, lines)
    ledger = number(element, "LEDGERBAL/BALAMT", currency)
    drop_balances(statement, ledger)
    restore_signs(statement, is_card=element.tag == "CCSTMTRS")
    with suppress(UnreadableError):  # A bad date here changes no entry.
        if element.tag == "STMTRS" and (days := _closed_period(element, statement)):
            statement.days, statement.ledger = days, ledger
    return statement


def _closed_period(element: Element, statement: BankStatement) -> Span | None:
    """Return the statement's period if it is over, has every entry, and ends on the balance day."""
    first, last = day(element, "DTSTART"), day(element, "DTEND")
    made = day(element.parent, "DTSERVER") if element.parent else None
    if not (first and last and made) or last != day(element, "LEDGERBAL/DTASOF") or made <= last:
        return None
    is_inside = all(
        each.booking_date
        and first <= each.booking_date <= last
        and each.currency in (None, statement.currency)
        for each in statement.entries
    )
    return Span(first=first, last=last) if is_inside else None


FORMAT = Format(
    name="OFX",
    endings=(".ofx", ".qfx", ".qbo"),
    signature=lambda file: bool(_SIGNATURE.match(markup(file))),
    read=lambda file: as_chunks(_statements(file), file),
    has_typed_numbers=True,
)
