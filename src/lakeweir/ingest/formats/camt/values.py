"""Parses CAMT's amounts, dates and accounts."""

import re
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from lakeweir.ingest.formats._bank import signed
from lakeweir.ingest.formats._xml import Element
from lakeweir.ingest.readers.limits import UnreadableError

STATEMENTS = {"Stmt": "statement", "Rpt": "report", "Ntfctn": "advice"}

_NUMBER = re.compile(r"[+-]?(\d{1,18}(\.\d{0,17})?|\.\d{1,17})", re.ASCII)


class Money(NamedTuple):
    amount: Decimal
    currency: str | None


def number(element: Element, *paths: str) -> Decimal | None:
    if (text := element.text(*paths)) is None:
        return None
    if not _NUMBER.fullmatch(text):
        raise _fault(element, f"has {text[:40]!r} for a number")
    return Decimal(text)


def money(element: Element, path: str) -> Money | None:
    if (amount := number(element, path)) is None:
        return None
    return Money(amount, element.all(path)[0].attributes.get("Ccy"))


def is_debit(element: Element) -> bool | None:
    """Read `CdtDbtInd`. A reversal states its own direction, so `RvslInd` changes no sign."""
    if (text := element.text("CdtDbtInd")) not in ("DBIT", "CRDT", None):
        raise _fault(element, "is neither CRDT nor DBIT")
    return None if text is None else text == "DBIT"


def directed(amount: Decimal, *, is_out: bool) -> Decimal:
    """Make money out negative, whether or not the bank also wrote a minus."""
    return signed(amount.copy_abs() if is_out else amount, is_out)


def signed_money(element: Element) -> Money:
    found, is_out = money(element, "Amt"), is_debit(element)
    if found is None or is_out is None:
        raise _fault(element, "lacks its Amt or its CdtDbtInd")
    if element.all("Amt")[1:] or element.all("CdtDbtInd")[1:]:
        raise _fault(element, "has two amounts")
    return Money(directed(found.amount, is_out=is_out), found.currency)


def day(element: Element, *paths: str) -> date | None:
    """Return the date as the bank wrote it, ignoring any time and offset."""
    if (text := element.text(*paths)) is None:
        return None
    try:
        return date.fromisoformat(text[:10])
    except ValueError:
        raise _fault(element, f"has {text[:40]!r} for a date") from None


def account(element: Element, path: str) -> str | None:
    return element.text(f"{path}/Id/IBAN", f"{path}/Id/Othr/Id")


def name_of(statement: Element) -> str:
    return f"{STATEMENTS[statement.tag]} {(statement.text('Id') or '')[:40]}".rstrip()


def _fault(element: Element, what: str) -> UnreadableError:
    statement = element.above(STATEMENTS)
    place = f" in {name_of(statement)}" if statement else ""
    return UnreadableError(f"has a <{element.tag}>{place} that {what}")
