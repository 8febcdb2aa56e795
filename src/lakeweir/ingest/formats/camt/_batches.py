"""The transactions inside an entry, and whether they add up to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from lakeweir.ingest.formats._bank import mismatch
from lakeweir.ingest.formats._xml import Element
from lakeweir.ingest.formats.camt._values import Money, account, directed, is_debit, money, number
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.values.numbers import exact_sum

_AMOUNTS = (
    "Amt",
    "AmtDtls/TxAmt/Amt",
    "AmtDtls/CntrValAmt/Amt",
    "AmtDtls/PrtryAmt/Amt",
    "AmtDtls/InstdAmt/Amt",
)
"""Banks differ in which of these is the one that was booked."""


class Party(NamedTuple):
    name: str | None = None
    account: str | None = None


@dataclass(frozen=True, slots=True)
class Detail:
    """What is kept of a `TxDtls`."""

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
        bank_reference=provided(element.text("Refs/AcctSvcrRef")),
        reference=next(filter(provided, references), None),
        text=" ".join(filter(None, map(provided, remittance))) or element.text("AddtlTxInf"),
        code=code_of(element),
    )


def provided(text: str | None) -> str | None:
    return None if text in ("NOTPROVIDED", "NOT PROVIDED", "NONREF") else text


def code_of(element: Element) -> str | None:
    parts = (element.text(f"BkTxCd/Domn/{path}") for path in ("Cd", "Fmly/Cd", "Fmly/SubFmlyCd"))
    return "/".join(filter(None, parts)) or element.text("BkTxCd/Prtry/Cd")


def split(entry: Element, booked: Money, details: Sequence[Detail]) -> list[tuple[Detail, Decimal]]:
    """Each transaction with its amount, if some reading of them adds up exactly. Otherwise none."""
    charge = _sum(list(_charges(entry)), booked.currency)
    for amounts in _readings(booked, details):
        shares = list(zip(details, amounts, strict=True))
        if exact_sum(amounts) == booked.amount:
            return shares
        if exact_sum([*amounts, charge]) == booked.amount:
            return [*shares, (Detail(text="Charges", code="CHRG"), charge)]
    return []


def unlike_its_header(
    entry: Element, booked: Money, details: Sequence[Detail], name: str
) -> Iterator[Hold]:
    """Only for a batch that lists its transactions. Many give none, or one that sums them up."""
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
    """By each kind of amount in turn: as it stands, and with each transaction's own charges."""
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
    """Version 2 repeats `Chrgs`. Later ones have records inside it, or only their total."""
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
    return Party(provided(name), provided(account(parties, f"{role}Acct")))
