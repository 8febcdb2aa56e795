"""An entry gives one row, or one for each transaction of its batch, and never both."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from lakeweir.ingest.formats._bank import Entry
from lakeweir.ingest.formats._xml import Element
from lakeweir.ingest.formats.camt._batches import (
    Detail,
    Party,
    code_of,
    provided,
    split,
    unlike_its_header,
)
from lakeweir.ingest.formats.camt._values import STATEMENTS, account, day, name_of, signed_money
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.chunk import UnreadableError

_NOT_BOOKED = ("PDNG", "INFO", "FUTR")


@dataclass(frozen=True, slots=True)
class Booking:
    """What is kept of an `Ntry`."""

    amount: Decimal
    currency: str | None
    is_debit: bool
    is_booked: bool
    rows: Sequence[Entry]
    holds: Sequence[Hold]


def booking_of(entry: Element, details: Sequence[Detail]) -> Booking:
    if not (statement := entry.above(STATEMENTS)):
        raise UnreadableError("has entries that belong to no account's statement")
    status = entry.text("Sts", "Sts/Cd", "Sts/Prtry") or "BOOK"
    if status not in ("BOOK", *_NOT_BOOKED):
        raise UnreadableError(
            f"has an entry in {name_of(statement)} with the status {status[:40]!r}, which does "
            "not say whether it is booked"
        )
    booked, own = signed_money(entry), account(statement, "Acct")
    reference = provided(entry.text("AcctSvcrRef"))
    is_reversal = entry.text("RvslInd") in ("true", "1")

    def row(detail: Detail, amount: Decimal, bank_reference: str | None) -> Entry:
        other = _counterparty(detail, amount, own, is_reversal=is_reversal)
        return Entry(
            booking_date=day(entry, "BookgDt/Dt", "BookgDt/DtTm"),
            value_date=day(entry, "ValDt/Dt", "ValDt/DtTm"),
            amount=amount,
            bank_reference=bank_reference or provided(entry.text("NtryRef")),
            reference=detail.reference or provided(entry.text("NtryDtls/Btch/PmtInfId")),
            counterparty=other.name,
            counterparty_account=other.account,
            text=detail.text or entry.text("AddtlNtryInf"),
            code=detail.code or code_of(entry),
        )

    if details[1:] and (shares := split(entry, booked, details)):
        rows = [row(each, amount, each.bank_reference or reference) for each, amount in shares]
    else:
        only = details[0] if len(details) == 1 else Detail()
        rows = [row(only, booked.amount, reference or only.bank_reference)]
    return Booking(
        *booked,
        is_debit=entry.text("CdtDbtInd") == "DBIT",
        is_booked=status == "BOOK",
        rows=rows,
        holds=tuple(unlike_its_header(entry, booked, details, name_of(statement))),
    )


def _counterparty(detail: Detail, amount: Decimal, own: str | None, *, is_reversal: bool) -> Party:
    """Money that comes back should keep the roles of its first journey. Not every bank does so."""
    sides = [detail.creditor, detail.debtor] if amount < 0 else [detail.debtor, detail.creditor]
    if is_reversal or detail.is_return:
        sides.reverse()
    elif own is None or sides[0].account != own:
        return sides[0]
    return next((s for s in sides if any(s) and (own is None or s.account != own)), Party())
