"""Joins the pages of a CAMT statement, and checks its balances and summary against its entries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from lakeweir.core.causes import Cause
from lakeweir.ingest.formats._bank import BankStatement, mismatch
from lakeweir.ingest.formats._xml import Element
from lakeweir.ingest.formats.camt.entries import Booking
from lakeweir.ingest.formats.camt.values import (
    account,
    day,
    directed,
    is_debit,
    name_of,
    number,
    signed_money,
)
from lakeweir.ingest.holds.profile import Span
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.table.extents import Extent
from lakeweir.project.values.numbers import exact_sum

_BOOKED = ("OPBD", "PRCD", "ITBD", "CLBD")
"""The kinds of booked balance. Available and forward balances include more than the entries."""
_SUMMARIES = {
    "TtlNtries": ("entries", (True, False)),
    "TtlCdtNtries": ("credits", (False,)),
    "TtlDbtNtries": ("debits", (True,)),
}


@dataclass
class Page:
    """One page of a statement, or consecutive pages joined. Most statements are one page."""

    elements: list[Element]
    bookings: list[Booking]
    first: int
    last: int
    has_more: bool

    @classmethod
    def of(cls, statement: Element, bookings: list[Booking]) -> "Page":
        own = statement.first(f"{statement.tag}Pgntn")
        paging = own or (statement.parent and statement.parent.first("GrpHdr/MsgPgntn"))
        page = int(number(paging, "PgNb") or 1) if paging else 1
        has_more = bool(paging and paging.text("LastPgInd") in ("false", "0"))
        return cls([statement], bookings, page, page, has_more)

    @property
    def is_whole(self) -> bool:
        return self.first <= 1 and not self.has_more

    def is_continued_by(self, other: "Page") -> bool:
        ours, theirs = (account(each.elements[0], "Acct") for each in (self, other))
        return self.has_more and other.first == self.last + 1 and ours == theirs


class Pages:
    """Joins one file's pages, and notes missing ones, which the delivery's other files may have."""

    def __init__(self) -> None:
        self._starts: dict[int, str] = {}
        self._open_ends: dict[int, str] = {}
        self._numbers: set[int] = set()

    def joined(self, pages: Iterable[Page]) -> Iterator[Page]:
        waiting: Page | None = None
        for page in pages:
            self._note(page)
            if waiting and waiting.is_continued_by(page):
                waiting.elements += page.elements
                waiting.bookings += page.bookings
                waiting.last, waiting.has_more = page.last, page.has_more
                continue
            if waiting:
                yield waiting
            waiting = page
        if waiting:
            yield waiting

    def extents(self, records: int) -> Iterator[Extent]:
        if lacking := [n for n in self._open_ends if n + 1 not in self._numbers]:
            yield Extent(None, f"{self._open_ends[lacking[0]]}, and not the last")
        elif lacking := [n for n in self._starts if n - 1 not in self._numbers]:
            yield Extent(None, self._starts[lacking[0]], records + 1)

    def _note(self, page: Page) -> None:
        told = f"page {page.first} of {name_of(page.elements[0])}"
        self._numbers.add(page.first)
        if page.first > 1:
            self._starts[page.first] = told
        if page.has_more:
            self._open_ends[page.first] = told


class _Balance(NamedTuple):
    kind: str
    amount: Decimal
    day: date | None


def statements_of(page: Page) -> Iterator[BankStatement]:
    """Yield one statement for each currency, since an account may keep several."""
    element = page.elements[0]
    usual = element.text("Acct/Ccy")
    balances: dict[str | None, list[_Balance]] = defaultdict(list)
    for currency, balance in _balances(page):
        balances[currency or usual].append(balance)
    bookings: dict[str | None, list[Booking]] = defaultdict(list)
    for booking in page.bookings:
        bookings[booking.currency or usual or next(iter(balances), None)].append(booking)
    holds = [hold for each in page.bookings for hold in each.holds][:1]
    figures = list(_summary(page))
    holds += [
        mismatch(f"the {what} of {name_of(element)}", f"{stated:f}", f"{found[0]:f}")
        for what, stated, found in figures
        if stated not in found
    ][:1]
    for currency in {**balances, **bookings} or [usual]:
        statement = BankStatement(name_of(element), account(element, "Acct"), currency, holds=holds)
        for booking in bookings[currency]:
            (statement.entries if booking.is_booked else statement.pending).extend(booking.rows)
        statement.opening, statement.closing = _ends(balances[currency], page)
        if element.tag == "Stmt" and page.is_whole:
            statement.holds += _unclosed(statement)
        statement.days = _days(element, statement, balances[currency])
        statement.verified = {"totals"} if figures else set()
        yield statement
        holds = []


def _balances(page: Page) -> Iterator[tuple[str | None, _Balance]]:
    for each in (each for element in page.elements for each in element.all("Bal")):
        if (kind := each.text("Tp/CdOrPrtry/Cd", "Tp/CdOrPrtry/Prtry", "Tp/Cd")) in _BOOKED:
            amount, currency = signed_money(each)
            yield currency, _Balance(str(kind), amount, day(each, "Dt/Dt", "Dt/DtTm"))


def _ends(balances: Sequence[_Balance], page: Page) -> tuple[Decimal | None, Decimal | None]:
    """Return the opening and closing balances, or interim ones where those are missing."""
    by_day = sorted(balances, key=lambda each: each.day or date.min)
    opened, previous, interim, closed = ([b.amount for b in by_day if b.kind == k] for k in _BOOKED)
    opening, closing = (opened or previous)[:1], closed[-1:]
    is_continuation = page.first > 1
    if not opening and (interim[1:] or (is_continuation and interim)):
        opening = [interim.pop(0)]
    return next(iter(opening), None), next(iter(closing or interim[-1:]), None)


def _unclosed(statement: BankStatement) -> Iterator[Hold]:
    if statement.opening is not None and statement.closing is None:
        yield Hold(
            cause=Cause.CUT_SHORT,
            detail=f"has no closing balance in {statement.name} to match its opening one",
            remedy="Fetch the file from the bank again, and deliver that.",
        )


def _days(element: Element, statement: BankStatement, balances: Sequence[_Balance]) -> Span | None:
    """Return the days covered. The opening balance is ignored, as it may be dated earlier."""
    days = [day(element, "FrToDt/FrDtTm"), day(element, "FrToDt/ToDtTm")]
    if not all(days):
        days += [each.day for each in balances if each.kind == "CLBD"]
        days += [each.booking_date for each in statement.entries]
    known = [each for each in days if each]
    return Span(first=min(known), last=max(known)) if known else None


def _summary(page: Page) -> Iterator[tuple[str, Decimal, list[Decimal]]]:
    """Yield each summary figure as (name, stated value, values that would match the entries)."""
    summaries = [summary for each in page.elements for summary in each.all("TxsSummry")]
    if len(summaries) != 1 or not page.is_whole:
        return
    booked = [each for each in page.bookings if each.is_booked]
    for tag, (what, sides) in _SUMMARIES.items():
        groups = [[e for e in each if e.is_debit in sides] for each in (booked, page.bookings)]
        for totals in summaries[0].all(tag)[:1]:
            for figure, stated, found in _figures(totals, groups):
                if stated is not None:
                    yield f"{figure} of the {what}", stated, found


def _figures(
    stated: Element, groups: Sequence[Sequence[Booking]]
) -> Iterator[tuple[str, Decimal | None, list[Decimal]]]:
    """Yield the stated count, sum and net, each with the values a bank might compute for it."""
    counts = [len(each) for each in groups] + [sum(len(b.rows) for b in each) for each in groups]
    yield "count", number(stated, "NbOfNtries"), list(map(Decimal, counts))
    gross = [exact_sum(b.amount.copy_abs() for b in each) for each in groups]
    nets = [exact_sum(b.amount for b in each) for each in groups]
    unsigned = [each.copy_abs() for each in nets]
    yield "sum", number(stated, "Sum"), [*gross, *nets, *unsigned]
    holder = stated.first("TtlNetNtry") or stated
    net, is_out = number(holder, "Amt", "TtlNetNtryAmt"), is_debit(holder)
    if net is not None:
        either = [*nets, *unsigned] if is_out is None else nets
        yield "net amount", directed(net, is_out=bool(is_out)), either
