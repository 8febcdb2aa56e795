"""Turns a CAMT entry into one row, or into one row for each transaction of its batch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from lakeweir.ingest.formats._bank import Entry, mismatch
from lakeweir.ingest.formats._xml import Element
from lakeweir.ingest.formats.camt.values import (
    STATEMENTS,
    Money,
    account,
    day,
    directed,
    is_debit,
    money,
    name_of,
    number,
    signed_money,
)
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.limits import UnreadableError
from lakeweir.project.values.numbers import exact_sum

_AMOUNTS = (
    "Amt",
    "AmtDtls/TxAmt/Amt",
    "AmtDtls/CntrValAmt/Amt",
    "AmtDtls/PrtryAmt/Amt",
    "AmtDtls/InstdAmt/Amt",
)
"""The XML paths at which different banks put a transaction's booked amount."""

_NOT_BOOKED = ("PDNG", "INFO", "FUTR")


class Party(NamedTuple):
    name: str | None = None
    account: str | None = None


@dataclass(frozen=True, slots=True)
class Detail:
    """One transaction inside an entry: a `TxDtls` element."""

    amounts: Sequence[Money | None] = ()
    charges: Sequence[Money] = ()
    is_debit: bool | None = None
    is_return: bool = False
    debtor: Party = Party()  # noqa: RUF009
    creditor: Party = Party()  # noqa: RUF009
    bank_reference: str | None = None
    reference: str | None = None
    text: str | None = None
    code: str | None = None


def detail_of(element: Element) -> Detail:
    structured = [each.text("CdtrRefInf/Ref") for each in element.all("RmtInf/Strd")]
    references = (element.text("Refs/EndToEndId"), *structured, element.text("Refs/ChqNb"))
    remittance = [
        *(line.value.strip() for line in element.all("RmtInf/Ustrd")),
        *structured,
        *(each.text("RfrdDocInf/Nb", "AddtlRmtInf") for each in element.all("RmtInf/Strd")),
    ]
    return Detail(
        amounts=[money(element, path) for path in _AMOUNTS],
        charges=tuple(_charges(element)),
        is_debit=is_debit(element),
        is_return=bool(element.first("RtrInf")),
        debtor=_party(element, "Dbtr"),
        creditor=_party(element, "Cdtr"),
        bank_reference=_provided(element.text("Refs/AcctSvcrRef")),
        reference=next(filter(_provided, references), None),
        text=" ".join(filter(None, map(_provided, remittance))) or element.text("AddtlTxInf"),
        code=_code_of(element),
    )


def _provided(text: str | None) -> str | None:
    return None if text in ("NOTPROVIDED", "NOT PROVIDED", "NONREF") else text


def _code_of(element: Element) -> str | None:
    parts = (element.text(f"BkTxCd/Domn/{path}") for path in ("Cd", "Fmly/Cd", "Fmly/SubFmlyCd"))
    return "/".join(filter(None, parts)) or element.text("BkTxCd/Prtry/Cd")


def _shares(entry: Element, booked: Money, details: list[Detail]) -> list[tuple[Detail, Decimal]]:
    """Split a batch entry into (transaction, amount) pairs. Empty if the amounts do not add up."""
    charge = _sum(list(_charges(entry)), booked.currency)
    for amounts in _readings(booked, details):
        shares = list(zip(details, amounts, strict=True))
        if exact_sum(amounts) == booked.amount:
            return shares
        if exact_sum([*amounts, charge]) == booked.amount:
            return [*shares, (Detail(text="Charges", code="CHRG"), charge)]
    return []


def _batch_mismatches(
    entry: Element, booked: Money, details: Sequence[Detail], name: str
) -> Iterator[Hold]:
    """Check a batch's stated count and total, if it lists its transactions. Many do not."""
    groups = entry.all("NtryDtls")
    counts = [n for each in groups if (n := number(each, "Btch/NbOfTxs")) is not None]
    if len(details) <= len(groups):
        return
    if len(counts) == len(groups) > 0 and exact_sum(counts) != len(details):
        yield mismatch(f"the count of a batch in {name}", exact_sum(counts), len(details))
    total = money(groups[0], "Btch/TtlAmt") if len(groups) == 1 else None
    if total and total.currency == booked.currency:
        sums = [exact_sum(each).copy_abs() for each in _readings(booked, details)]
        if sums and total.amount.copy_abs() not in (booked.amount.copy_abs(), *sums):
            yield mismatch(f"the total of a batch in {name}", f"{total.amount:f}", f"{sums[0]:f}")


def _readings(booked: Money, details: Sequence[Detail]) -> Iterator[list[Decimal]]:
    """Yield each way to read a batch's amounts: by `_AMOUNTS` path, without or with charges."""
    for kind in range(len(_AMOUNTS)):
        amounts = [a for each in details if (a := _amount(each, kind, booked)) is not None]
        if len(amounts) == len(details):
            yield amounts
            charges = (_sum(each.charges, booked.currency) for each in details)
            yield [exact_sum(pair) for pair in zip(amounts, charges, strict=True)]


def _amount(detail: Detail, kind: int, booked: Money) -> Decimal | None:
    is_out = booked.amount < 0 if detail.is_debit is None else detail.is_debit
    for each in (detail.amounts[kind], *detail.amounts):
        if each and each.currency == booked.currency:
            return directed(each.amount, is_out=is_out)
    return None


def _charges(element: Element) -> Iterator[Money]:
    """Yield the charges. Version 2 repeats `Chrgs`; later ones nest records, or give a total."""
    for group in element.all("Chrgs"):
        for each in group.all("Rcrd") or [group]:
            if found := money(each, "Amt") or money(each, "TtlChrgsAndTaxAmt"):
                is_out = is_debit(each) is not False
                yield Money(directed(found.amount, is_out=is_out), found.currency)


def _sum(charges: Sequence[Money], currency: str | None) -> Decimal:
    return exact_sum(each.amount for each in charges if each.currency == currency)


def _party(element: Element, role: str) -> Party:
    if not (parties := element.first("RltdPties")):
        return Party()
    names = (f"{role}/Nm", f"{role}/Pty/Nm", f"{role}/Agt/FinInstnId/Nm")
    name = parties.text(*names) or parties.text(*(f"Ultmt{each}" for each in names))
    return Party(_provided(name), _provided(account(parties, f"{role}Acct")))


@dataclass(frozen=True, slots=True)
class Booking:
    """One entry, an `Ntry` element, with the rows that it gives."""

    amount: Decimal
    currency: str | None
    is_debit: bool
    is_booked: bool
    rows: Sequence[Entry]
    holds: Sequence[Hold]


def booking_of(entry: Element, details: list[Detail]) -> Booking:
    if not (statement := entry.above(STATEMENTS)):
        raise UnreadableError("has entries that belong to no account's statement")
    status = entry.text("Sts", "Sts/Cd", "Sts/Prtry") or "BOOK"
    if status not in ("BOOK", *_NOT_BOOKED):
        raise UnreadableError(
            f"has an entry in {name_of(statement)} with the status {status[:40]!r}, which does "
            "not say whether it is booked"
        )
    booked, own = signed_money(entry), account(statement, "Acct")
    reference = _provided(entry.text("AcctSvcrRef"))
    is_reversal = entry.text("RvslInd") in ("true", "1")

    def row(detail: Detail, amount: Decimal, bank_reference: str | None) -> Entry:
        other = _counterparty(detail, amount, own, is_reversal=is_reversal)
        return Entry(
            booking_date=day(entry, "BookgDt/Dt", "BookgDt/DtTm"),
            value_date=day(entry, "ValDt/Dt", "ValDt/DtTm"),
            amount=amount,
            bank_reference=bank_reference or _provided(entry.text("NtryRef")),
            reference=detail.reference or _provided(entry.text("NtryDtls/Btch/PmtInfId")),
            counterparty=other.name,
            counterparty_account=other.account,
            text=detail.text or entry.text("AddtlNtryInf"),
            code=detail.code or _code_of(entry),
        )

    if details[1:] and (shares := _shares(entry, booked, details)):
        rows = [row(each, amount, each.bank_reference or reference) for each, amount in shares]
    else:
        only = details[0] if len(details) == 1 else Detail()
        rows = [row(only, booked.amount, reference or only.bank_reference)]
    return Booking(
        *booked,
        is_debit=entry.text("CdtDbtInd") == "DBIT",
        is_booked=status == "BOOK",
        rows=rows,
        holds=tuple(_batch_mismatches(entry, booked, details, name_of(statement))),
    )


def _counterparty(detail: Detail, amount: Decimal, own: str | None, *, is_reversal: bool) -> Party:
    """Return the other party: the creditor for money out. Returns keep the original roles."""
    sides = [detail.creditor, detail.debtor] if amount < 0 else [detail.debtor, detail.creditor]
    if is_reversal or detail.is_return:
        sides.reverse()
    elif own is None or sides[0].account != own:
        return sides[0]
    return next((s for s in sides if any(s) and (own is None or s.account != own)), Party())
