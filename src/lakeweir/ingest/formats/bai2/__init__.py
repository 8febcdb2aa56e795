"""Reads BAI2 bank files. A file has groups, a group has accounts, and each ends with a trailer."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.ingest.formats._bank import (
    BankStatement,
    Entry,
    as_chunks,
    mismatch,
    side_mismatches,
    signed,
)
from lakeweir.ingest.formats._bank_text import damaged, reference
from lakeweir.ingest.formats._format import Format, opens_with
from lakeweir.ingest.formats.bai2.records import Record, records
from lakeweir.ingest.holds.profile import Span
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.limits import UnreadableError
from lakeweir.project.values.currencies import EXPONENTS
from lakeweir.project.values.numbers import in_major_units

_OPENING, _CLOSING, _ALL_CREDITS, _ALL_DEBITS = 10, 15, 100, 400
_CREDITS = frozenset((*range(100, 400), *range(720, 760), *range(920, 960)))
_DEBITS = frozenset((*range(400, 700), *range(760, 800), *range(960, 1000)))
_STATUSES = {"": "update", "1": "update", "2": "deletion", "3": "correction", "4": "test"}


@dataclass(frozen=True)
class _Group:
    line: int
    status: str
    day: date
    currency: str
    is_interim: bool

    @classmethod
    def of(cls, header: Record) -> "_Group":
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


class _Account:
    def __init__(self, header: Record, group: _Group) -> None:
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
            doubt = Hold(
                cause=Cause.DOUBTFUL_ROW,
                detail=f"has an amount in line {self._doubtful_line:,} whose type code and sign do "
                "not say whether it is money in, money out or neither",
                remedy="Ask the bank to add the opening and closing ledger balances.",
            )
            statement.holds.append(doubt)
        return statement


@dataclass
class _Tally:
    """The counts and the total that a trailer must agree with."""

    records: int
    total: int = 0
    parts: int = 0

    def add(self, part: "_Tally") -> None:
        self.records += part.records
        self.total += part.total
        self.parts += 1

    def close(self, trailer: Record, parts: str = "") -> list[Hold]:
        self.records += trailer.count
        figures = {"control total": self.total}
        if parts:
            figures[f"number of {parts}"] = self.parts
        figures["number of records"] = self.records
        return [
            mismatch(f"the {what} in line {trailer.line:,}", stated, found)
            for what, found in figures.items()
            if (stated := trailer.number() or 0) != found
        ]


_Part = Generator[BankStatement, None, _Tally]


def _files(rest: Iterator[Record]) -> Iterator[BankStatement]:
    """Yield the statements of each BAI2 file, since several may have been joined into one."""
    header: Record | None = _next(rest, "01")
    while header:
        tally = _Tally(header.count)
        while (record := _next(rest, "02", "99")).code == "02":
            tally.add((yield from _group(record, rest)))
        yield BankStatement.of_holds(tally.close(record, "groups"))
        if (header := next(rest, None)) and header.code != "01":
            raise damaged("a record after its last trailer", header.line)


def _group(header: Record, rest: Iterator[Record]) -> _Part:
    group, tally = _Group.of(header), _Tally(header.count)
    while (record := _next(rest, "03", "98")).code == "03":
        tally.add((yield from _account(record, group, rest)))
    yield BankStatement.of_holds([*tally.close(record, "accounts"), *group.holds()])
    return tally


def _account(header: Record, group: _Group, rest: Iterator[Record]) -> _Part:
    account, tally = _Account(header, group), _Tally(header.count)
    while (record := _next(rest, "16", "49")).code == "16":
        account.add(record)
        tally.records += record.count
    tally.total = account.control_total
    yield account.statement(tally.close(record))
    return tally


def _next(rest: Iterator[Record], *codes: str) -> Record:
    if not (record := next(rest, None)):
        raise UnreadableError(f"is cut short: it ends before record {codes[-1]}")
    if record.code not in codes:
        raise damaged(f"record {record.code} where {' or '.join(codes)} must be", record.line)
    return record


FORMAT = Format(
    name="BAI2",
    endings=(".bai", ".bai2"),
    # The group's header tells it from a table whose lines are numbered.
    signature=opens_with(
        r"01,[^,\n]*,[^,\n]*,\d{6},[\d:]*,"
        r"(?:[^\n]{0,200}/\s*(?:$|88,|02,|99,)|[^\n]{0,200}\s+02,[^,\n]*,[^,\n]*,[1-4],\d{6},)"
    ),
    read=lambda file: as_chunks(_files(records(file)), file),
    has_typed_numbers=True,
    most_in_a_function=10 * 2**20,
)
