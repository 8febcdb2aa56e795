"""A statement's own balances, and whether each opens where the one before it closed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from lakeweir.core.causes import Cause
from lakeweir.core.records import Exact, Value
from lakeweir.ingest.holds.profile import Span
from lakeweir.ingest.ledger.hold import Hold


class Statement(Value):
    """One whose lines lead from its opening balance to its closing one."""

    row: int
    opening: Exact
    closing: Exact
    account: str | None = None
    """None in a table, which has no place for one."""
    currency: str | None = None
    days: Span | None = None
    """None in a table, whose rows' dates say."""
    is_ordered: bool = True
    """False where the file does not say which balance is which."""

    @property
    def openings(self) -> set[Exact]:
        return {self.opening} if self.is_ordered else {self.opening, self.closing}

    @property
    def closings(self) -> set[Exact]:
        return {self.closing} if self.is_ordered else {self.opening, self.closing}


class Listing(Value):
    """A bank's entries that have no running balance, as in an advice or an OFX download."""

    row: int
    account: str | None
    currency: str | None
    days: Span
    moved: Exact
    ledger: Exact | None = None
    """The balance that it gives for its last day, which nothing in it bears out."""


class Sent(NamedTuple):
    """A statement among an entity's others."""

    first: date
    last: date
    delivery: str
    file: str
    statement: Statement


def gaps(statements: Sequence[Sent]) -> Iterator[tuple[Sent, Sent]]:
    """Where one statement ends, the next starts later, and their balances differ."""
    accounts = defaultdict(list)
    for sent in sorted(statements, key=lambda sent: (*sent[:4], sent.statement.row)):
        accounts[sent.statement.account, sent.statement.currency].append(sent)
    for of_account in accounts.values():
        yield from _gaps_in(of_account)


def _gaps_in(statements: Sequence[Sent]) -> Iterator[tuple[Sent, Sent]]:
    """Tables of several accounts may be mixed, so any statement may be the one before."""
    opening, closing = defaultdict(list), defaultdict(list)
    for sent in statements:
        for balance in sent.statement.openings:
            opening[balance].append(sent)
        for balance in sent.statement.closings:
            closing[balance].append(sent)
    latest = statements[0]
    for sent in statements[1:]:
        before, latest = latest, max(latest, sent, key=lambda each: each.last)
        # Downloads that overlap have no balance in common. Their lines are compared instead.
        if sent.first <= before.last:
            continue
        is_led_to = any(e.last <= sent.first for e in _at(closing, sent.statement.openings, sent))
        is_followed = any(
            each.first >= before.last for each in _at(opening, before.statement.closings, before)
        )
        if not (is_led_to or is_followed):
            yield before, sent


def _at(by_balance: Mapping[Exact, list[Sent]], balances: set[Exact], but: Sent) -> Iterator[Sent]:
    return (each for balance in balances for each in by_balance.get(balance, ()) if each is not but)


def gap_between(before: Sent, after: Sent) -> Hold:
    one, other = before.statement, after.statement
    told = f"opens at {other.opening:,f}, and {before.file} closed at {one.closing:,f}"
    if not (one.is_ordered and other.is_ordered):
        told = f"has neither balance of {before.file}"
    return Hold(
        cause=Cause.STATEMENT_GAP,
        detail=f"{after.file} row {other.row}: the statement {told}",
        remedy=f"Deliver the statement of the days between {before.last} and {after.first}. "
        "If these are two accounts, give each an entity of its own.",
        file=after.file,
        row=other.row,
        against=before.delivery,
    )
