"""Parses one MT940 message into a statement: its account, balances, entries and totals."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from lakeweir.ingest.formats._bank import BankStatement, Entry, side_mismatches, signed
from lakeweir.ingest.formats._bank_text import bank_day, damaged, reference, short_date, tidy
from lakeweir.ingest.formats.mt940.details import details_of
from lakeweir.ingest.formats.mt940.fields import END, Field
from lakeweir.ingest.holds.profile import Span
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.limits import UnreadableError

_AMOUNT = r"\d{1,30}(?:[,.]\d{0,9})?|,\d{1,9}"
_BALANCE = re.compile(rf"([CD])(\d{{6}})([A-Z]{{3}})? *({_AMOUNT})-?", re.ASCII)
_TOTAL = re.compile(rf"(\d{{1,9}})[A-Z]{{3}}({_AMOUNT})", re.ASCII)
_ONCE = ("25", "60", "62")
_ENTRY = re.compile(
    rf"""\s*(?P<value>\d{{6}}) (?:(?P<booked>\d{{4}})|\ {{4}})?
    (?P<mark>[RE]?[CD]) [A-Z\ ]?  # The funds code, which is the currency's third letter.
    (?P<amount>{_AMOUNT}) \ ?
    (?:(?=NONREF|//|\s*$)|(?P<code>[A-Z][A-Z0-9\ ]{{0,3}}))
    (?P<references>.*)""",
    re.VERBOSE | re.ASCII,
)
_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z0-9]{11,30}")
_OUT = ("D", "ED", "RC")
"""The debit/credit marks that mean money out. `RC` is the reversal of a credit."""


@dataclass(frozen=True)
class Page:
    statement: BankStatement
    is_continued: bool
    goes_on: bool

    @property
    def is_interim(self) -> bool:
        return self.statement.opening is None

    def without_entries(self) -> "Page":
        return replace(self, statement=replace(self.statement, entries=[], pending=[]))


class _Balance(NamedTuple):
    day: date
    currency: str | None
    amount: Decimal


def page_of(message: Sequence[Field]) -> Page:
    fields = _by_kind(message)
    name = f"the statement that starts in line {message[0].line:,}"
    _require_whole(fields, name)
    statement = BankStatement(name, None, _value(fields.get("34"))[:3] or None)
    for field, details in _entries(message):
        entry, is_expected = _entry_of(field, details)
        (statement.pending if is_expected else statement.entries).append(entry)
    if "60" in fields:
        _set_balances(statement, fields["60"], fields["62"])
    account = _value(fields.get("25")).removesuffix(statement.currency or "")
    statement.account = account.rstrip(" /") or None
    statement.holds += _wrong_totals(message, statement)
    if "90" in fields:
        statement.verified.add("totals")
    tags = {field.tag for field in fields.values()}
    return Page(statement, is_continued="60M" in tags, goes_on="62M" in tags)


def _by_kind(message: Sequence[Field]) -> dict[str, Field]:
    fields: dict[str, Field] = {}
    for field in message:
        kind = field.tag[:2]
        if fields.setdefault(kind, field) is not field and kind in _ONCE:
            raise damaged(f"a second :{field.tag}: in one statement", field.line)
    return fields


def _require_whole(fields: dict[str, Field], name: str) -> None:
    is_interim = fields.keys() & {"34", "13"} and not fields.keys() & {"60", "62"}
    if is_interim:
        if not fields.keys() & {"90", END}:
            raise UnreadableError(f"is cut short: {name} has neither its totals nor a last line")
    elif "60" not in fields:
        raise UnreadableError(
            f"has no opening balance in {name}, so it is cut short or is another SWIFT message"
        )
    elif "62" not in fields:
        raise UnreadableError(f"is cut short: {name} has no closing balance")


def _value(field: Field | None) -> str:
    return tidy(field.lines[0])[:100] if field else ""


def _entries(message: Sequence[Field]) -> list[tuple[Field, list[str]]]:
    """Pair each entry with its description. Text below the last balance describes no entry."""
    entries: list[tuple[Field, list[str]]] = []
    for field in message:
        if field.tag == "61":
            entries.append((field, []))
        elif field.tag[:2] in ("62", "90", END):
            break
        elif entries and field.tag == "86":
            entries[-1][1].extend(field.lines)
        elif entries and field.tag == "NS":
            entries[-1][1].extend(line[2:] for line in field.lines)  # Each starts with a number.
    return entries


def _set_balances(statement: BankStatement, first: Field, last: Field) -> None:
    opening, closing = _balance(first), _balance(last)
    statement.currency = opening.currency or closing.currency
    if closing.currency not in (None, statement.currency):
        raise damaged("a closing balance in another currency than the opening one", last.line)
    statement.opening, statement.closing = opening.amount, closing.amount
    statement.days = _days(opening.day, closing.day, statement.entries)


def _days(opened: date, closed: date, entries: Sequence[Entry]) -> Span:
    """Return the days covered. The opening balance often has the previous statement's date."""
    booked = (day for entry in entries if (day := entry.booking_date or entry.value_date))
    return Span(first=min(max(opened, min(booked, default=closed)), closed), last=closed)


def _balance(field: Field) -> _Balance:
    try:
        if found := _BALANCE.fullmatch(_value(field)):
            mark, day, currency, amount = found.groups()
            return _Balance(short_date(day), currency, signed(_amount_of(amount), mark == "D"))
    except ValueError:
        pass
    raise damaged("a balance that cannot be read", field.line)


def _wrong_totals(message: Sequence[Field], statement: BankStatement) -> Iterator[Hold]:
    for field in {each.tag: each for each in message if each.tag[:2] == "90"}.values():
        if not (found := _TOTAL.fullmatch(_value(field))):
            raise damaged("a total that cannot be read", field.line)
        is_out = field.tag == "90D"
        yield from side_mismatches(statement, _amount_of(found[2]), int(found[1]), is_out=is_out)


def _amount_of(text: str) -> Decimal:
    return Decimal(text.replace(",", "."))


def _entry_of(field: Field, described: Sequence[str]) -> tuple[Entry, bool]:
    """Parse field 61. Return the entry, and whether it is expected but not yet booked."""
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
        amount=signed(_amount_of(found["amount"]), is_out),
        bank_reference=reference(bank_reference),
        reference=reference(details.reference, tidy(own_reference)),
        counterparty=details.counterparty,
        counterparty_account=details.account or account,
        text=details.text if account or remark in details.text else f"{details.text} {remark}",
        code=found["code"],
    )
    return entry, found["mark"][0] == "E"


def _booking_date(digits: str | None, value_date: date) -> date | None:
    """Parse MMDD, in the year that puts it nearest to the value date."""
    if not digits or digits == "0000":
        return None
    month, day = int(digits[:2]), int(digits[2:])
    return bank_day(value_date.year + round((value_date.month - month) / 12), month, day)
