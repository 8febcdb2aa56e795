"""A bank's transaction or a broker's trade, as what it does to the account's cash."""

from dataclasses import dataclass
from decimal import Decimal

from lakeweir.ingest.formats._bank import Entry, signed
from lakeweir.ingest.formats._xml import Element
from lakeweir.ingest.formats.ofx._values import day, number
from lakeweir.ingest.readers.chunk import UnreadableError

STATEMENTS = ("STMTRS", "CCSTMTRS", "INVSTMTRS")
COSTS = ("INVEXPENSE", "MARGININTEREST")
_TRADES = tuple(
    side + kind for side in ("BUY", "SELL") for kind in ("DEBT", "MF", "OPT", "OTHER", "STOCK")
)
_WITHOUT_CASH = ("REINVEST", "TRANSFER", "SPLIT", "CLOSUREOPT", "JRNLSEC", "JRNLFUND")
"""These move securities, or cash between parts of one account."""
_INVESTMENTS = (*_TRADES, "INCOME", "RETOFCAP", *COSTS, *_WITHOUT_CASH)
LINES = ("STMTTRN", "STMTTRNP", *_INVESTMENTS)


@dataclass(slots=True)
class Line:
    entry: Entry
    is_pending: bool
    corrects: str | None
    """The FITID of the line that it replaces or deletes."""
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
    # Cash goes against the units, also where a trade is cancelled. Otherwise a sign was left out.
    if element.tag in _TRADES and (amount < 0) == (element.text("UNITS") or "").startswith("-"):
        return signed(amount.copy_abs(), element.tag.startswith("BUY"))
    return amount
