"""Parses an OFX transaction or trade into its effect on the account's cash."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from lakeweir.ingest.formats._bank import Entry, signed
from lakeweir.ingest.formats._xml import Element
from lakeweir.ingest.readers.limits import UnreadableError
from lakeweir.project.values.currencies import EXPONENTS

STATEMENTS = ("STMTRS", "CCSTMTRS", "INVSTMTRS")
COSTS = ("INVEXPENSE", "MARGININTEREST")
_TRADES = tuple(
    side + kind for side in ("BUY", "SELL") for kind in ("DEBT", "MF", "OPT", "OTHER", "STOCK")
)
_WITHOUT_CASH = ("REINVEST", "TRANSFER", "SPLIT", "CLOSUREOPT", "JRNLSEC", "JRNLFUND")
"""Transactions that leave the account's cash alone: they move securities, or cash within it."""
_INVESTMENTS = (*_TRADES, "INCOME", "RETOFCAP", *COSTS, *_WITHOUT_CASH)
LINES = ("STMTTRN", "STMTTRNP", *_INVESTMENTS)

_PLAIN = re.compile(r"[+-]?(\d{1,24}([.,]\d{0,18})?|[.,]\d{1,18})", re.ASCII)
_GROUPED = re.compile(r"[+-]?\d{1,3}((,\d{3}){1,6}\.|(\.\d{3}){1,6},)\d{1,18}", re.ASCII)
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2},\d\d\d")


@dataclass(slots=True)
class Line:
    entry: Entry
    is_pending: bool
    corrects: str | None
    """The bank's id (FITID) of the earlier transaction that this one replaces or deletes."""
    deletes: bool


def line_of(element: Element) -> Line:
    if not (statement := element.above(STATEMENTS)):
        raise UnreadableError(f"has a <{element.tag}> outside a bank, card or investment statement")
    # With ORIGCURRENCY in its place, the amount has been converted already.
    currency = element.text("CURRENCY/CURSYM")
    is_investment = element.tag in _INVESTMENTS
    cheque = element.text("CHECKNUM") or ""
    entry = Entry(
        booking_date=day(element, "DTPOSTED", "DTTRADE", "DTTRAN", "DTUSER"),
        value_date=day(element, "DTAVAIL", "DTSETTLE"),
        amount=_amount(element, currency or statement.text("CURDEF")),
        currency=currency and currency.upper(),
        bank_reference=element.text("FITID"),
        reference=cheque if cheque.strip("0") else element.text("REFNUM", "UNIQUEID"),
        counterparty=element.text("NAME", "EXTDNAME"),
        counterparty_account=element.text("BANKACCTTO/ACCTID", "CCACCTTO/ACCTID"),
        text=element.text("MEMO", "EXTDNAME", "NAME"),
        code=element.tag if is_investment else (element.text("TRNTYPE") or "").upper() or None,
    )
    return Line(
        entry,
        is_pending=element.tag == "STMTTRNP" or entry.code == "HOLD",
        corrects=element.text("CORRECTFITID"),
        deletes=(element.text("CORRECTACTION") or "").upper() == "DELETE",
    )


def _amount(element: Element, currency: str | None) -> Decimal:
    if len([*element.all("TRNAMT"), *element.all("TOTAL")]) > 1:
        raise UnreadableError(f"has a <{element.tag}> with two amounts")
    if element.tag in _WITHOUT_CASH:
        return number(element, "FRACCASH", currency) or Decimal(0)
    tag = "TOTAL" if element.tag in _INVESTMENTS else "TRNAMT"
    if (amount := number(element, tag, currency)) is None:
        raise UnreadableError(f"has a <{element.tag}> without its <{tag}>")
    # Cash and units have opposite signs, even in a cancelled trade. If not, a sign was left out.
    if element.tag in _TRADES and (amount < 0) == (element.text("UNITS") or "").startswith("-"):
        return signed(amount.copy_abs(), element.tag.startswith("BUY"))
    return amount


def number(element: Element, path: str, currency: str | None = None) -> Decimal | None:
    """Parse an amount, whose decimal mark may be a point or a comma."""
    if (written := element.text(path)) is None:
        return None
    text = written.replace(" ", "")
    if _GROUPED.fullmatch(text):
        text = re.sub(r"[.,](?=.*[.,])", "", text)
    if _EITHER.fullmatch(text) and EXPONENTS.get(currency or "", 2) < 3:
        raise UnreadableError(f"has {text} as a <{path}>, whose comma may or may not be decimal")
    if not _PLAIN.fullmatch(text):
        raise UnreadableError(f"has {written[:40]!r} as a <{path}>, which is no number")
    return Decimal(text.replace(",", "."))


def day(element: Element, *paths: str) -> date | None:
    """Return the date as the bank wrote it, ignoring any time and offset."""
    if (text := element.text(*paths)) is None or not text.strip("0"):
        return None
    try:
        return date.fromisoformat(text[:10] if text[4:5] == "-" else text[:8])
    except ValueError:
        raise UnreadableError(f"has {text[:40]!r} as a date in a <{element.tag}>") from None
