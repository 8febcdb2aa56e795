"""An account's balances, summaries and entries for the day of its group."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.ingest.formats._bank import BankStatement, Entry, side_mismatches, signed
from lakeweir.ingest.formats._bank_text import damaged, reference
from lakeweir.ingest.formats.bai2.records import Record
from lakeweir.ingest.holds.profile import Span
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.values.currencies import EXPONENTS
from lakeweir.project.values.numbers import in_major_units

_OPENING, _CLOSING, _ALL_CREDITS, _ALL_DEBITS = 10, 15, 100, 400
_CREDITS = frozenset((*range(100, 400), *range(720, 760), *range(920, 960)))
_DEBITS = frozenset((*range(400, 700), *range(760, 800), *range(960, 1000)))
_STATUSES = {"": "update", "1": "update", "2": "deletion", "3": "correction", "4": "test"}


@dataclass(frozen=True)
class Group:
    line: int
    status: str
    day: date
    currency: str
    is_interim: bool

    @classmethod
    def of(cls, header: Record) -> "Group":
        _receiver, _bank, status = header.field(), header.field(), _STATUSES.get(header.field())
        day, _time, currency = header.day(), header.field(), header.field()
        if not (status and day):
            raise damaged("a group without a day or a known status", header.line)
        return cls(header.line, status, day, currency or "USD", header.field() in ("1", "3"))

    def holds(self) -> Iterator[Hold]:
        if self.status in ("deletion", "correction"):
            yield Hold(
                cause=Cause.DOUBTFUL_ROW,
                detail=f"has a {self.status} of the report for {self.day}, in line {self.line:,}",
                remedy="Retire the delivery that has that report, and then release this one.",
            )


class Account:
    def __init__(self, header: Record, group: Group) -> None:
        self._group = group
        number, currency = header.field(), header.field().upper() or group.currency
        if currency not in EXPONENTS:
            raise damaged("an account in an unknown currency", header.line)
        self._exponent = EXPONENTS[currency]
        self._statement = BankStatement(f"the account in line {header.line:,}", number, currency)
        self._doubtful_line: int | None = None
        self.control_total = 0
        self._stated = {code: (amount, count) for code, amount, count in self._summaries(header)}

    def _summaries(self, header: Record) -> Iterator[tuple[int, Decimal, int | None]]:
        while not header.is_at_end:
            # Banks put a comma too many at a line's end, or too few after a balance.
            if (code := header.number()) is None:
                continue
            amount, count = self._amount(header), None
            if code >= _ALL_CREDITS or not header.is_at_line_end:
                count = header.number()
            if code >= _ALL_CREDITS or not header.is_at_line_end:
                header.value_date()
            if amount is not None:
                yield code, amount, count

    def _amount(self, record: Record) -> Decimal | None:
        if (minor_units := record.number()) is None:
            return None
        self.control_total += minor_units
        return in_major_units(Decimal(minor_units), self._exponent)

    def add(self, record: Record) -> None:
        if (code := record.number()) is None:
            raise damaged("an entry without a type code", record.line)
        amount, value_date = self._amount(record), record.value_date()
        is_out, has_side = code in _DEBITS, code in _DEBITS or code in _CREDITS
        entry = Entry(
            booking_date=self._group.day,
            value_date=value_date,
            amount=signed(amount or Decimal(0), is_out),
            bank_reference=reference(record.field()),
            reference=reference(record.field()),
            text=record.text(),
            code=f"{code:03}",
        )
        if self._group.status in ("deletion", "test"):
            self._statement.left_out.append((self._group.status, entry))
        elif has_side and amount is not None:
            self._statement.entries.append(entry)
        else:
            self._statement.left_out.append(("note", entry))
        # A debit with a minus may be a reversal, or only say twice that it is a debit.
        if amount and (
            not has_side or (is_out and amount < 0) or code in (_ALL_CREDITS, _ALL_DEBITS)
        ):
            self._doubtful_line = self._doubtful_line or record.line

    def statement(self, holds: list[Hold]) -> BankStatement:
        statement, group = self._statement, self._group
        statement.holds += holds
        statement.verified.add("trailers")
        if group.status in ("deletion", "test"):
            return statement
        statement.opening, _ = self._stated.get(_OPENING, (None, None))
        statement.closing, _ = self._stated.get(_CLOSING, (None, None))
        statement.days = None if group.is_interim else Span(first=group.day, last=group.day)
        for code in sorted(self._stated.keys() & {_ALL_CREDITS, _ALL_DEBITS}):
            amount, count = self._stated[code]
            is_out = code == _ALL_DEBITS
            statement.holds += side_mismatches(statement, amount.copy_abs(), count, is_out=is_out)
        if self._doubtful_line and None in (statement.opening, statement.closing):
            statement.holds.append(_doubt(self._doubtful_line))
        return statement


def _doubt(line: int) -> Hold:
    return Hold(
        cause=Cause.DOUBTFUL_ROW,
        detail=f"has an amount in line {line:,} whose type code and sign do not say whether it "
        "is money in, money out or neither",
        remedy="Ask the bank to add the opening and closing ledger balances, which bear it out.",
    )
