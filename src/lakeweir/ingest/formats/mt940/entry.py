"""An entry, which is field 61."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from lakeweir.ingest.formats._bank import Entry, signed
from lakeweir.ingest.formats._bank_text import bank_day, damaged, reference, short_date, tidy
from lakeweir.ingest.formats.mt940.details import details_of
from lakeweir.ingest.formats.mt940.fields import Field

AMOUNT = r"\d{1,30}(?:[,.]\d{0,9})?|,\d{1,9}"

_ENTRY = re.compile(
    rf"""\s*(?P<value>\d{{6}}) (?:(?P<booked>\d{{4}})|\ {{4}})?
    (?P<mark>[RE]?[CD]) [A-Z\ ]?  # The funds code, which is the currency's third letter.
    (?P<amount>{AMOUNT}) \ ?
    (?:(?=NONREF|//|\s*$)|(?P<code>[A-Z][A-Z0-9\ ]{{0,3}}))
    (?P<references>.*)""",
    re.VERBOSE | re.ASCII,
)
_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z0-9]{11,30}")
_OUT = ("D", "ED", "RC")
"""The reversal of a credit takes money out."""


def amount_of(text: str) -> Decimal:
    return Decimal(text.replace(",", "."))


def entry_of(field: Field, described: Sequence[str]) -> tuple[Entry, bool]:
    """With whether it is only expected."""
    if not (found := _ENTRY.match(field.lines[0])):
        raise damaged("an entry that cannot be read", field.line)
    try:
        value_date = short_date(found["value"])
        booking_date = _booking_date(found["booked"], value_date)
    except ValueError:
        raise damaged("an entry on a day that does not exist", field.line) from None
    is_out = found["mark"] in _OUT
    details = details_of(described, is_out=is_out)
    own_reference, _, bank_reference = found["references"].partition("//")
    remark = tidy(" ".join(field.lines[1:]))
    account = remark if _IBAN.fullmatch(remark) else None
    entry = Entry(
        booking_date=booking_date,
        value_date=value_date,
        amount=signed(amount_of(found["amount"]), is_out),
        bank_reference=reference(bank_reference),
        reference=reference(details.reference, tidy(own_reference)),
        counterparty=details.counterparty,
        counterparty_account=details.account or account,
        text=details.text if account or remark in details.text else f"{details.text} {remark}",
        code=found["code"],
    )
    return entry, found["mark"][0] == "E"


def _booking_date(digits: str | None, value_date: date) -> date | None:
    """It has no year, and is the day nearest to the value date."""
    if not digits or digits == "0000":
        return None
    month, day = int(digits[:2]), int(digits[2:])
    return bank_day(value_date.year + round((value_date.month - month) / 12), month, day)
