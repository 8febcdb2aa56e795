"""What all bank formats share: the statement and entry types, their checks, and their columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from datetime import date
from decimal import Decimal

import pyarrow as pa

from lakeweir.core.causes import Cause
from lakeweir.ingest.formats._format import File
from lakeweir.ingest.holds.profile import Listing, Span, Statement
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import SkippedRow
from lakeweir.ingest.readers.chunk import ROWS_PER_CHUNK, Chunk, number_text, pages, records, texts
from lakeweir.project.values.numbers import exact_sum


@dataclass(frozen=True, slots=True)
class Entry:
    booking_date: date | None
    value_date: date | None
    amount: Decimal
    """Money in is positive."""
    currency: str | None = None
    """Set only where it may differ from the statement's."""
    bank_reference: str | None = None
    reference: str | None = None
    """The payer's or account holder's reference, such as an end-to-end id or cheque number."""
    counterparty: str | None = None
    counterparty_account: str | None = None
    text: str | None = None
    code: str | None = None
    """The bank's code for the kind of transaction."""


COLUMNS = ("account", *(each.name for each in fields(Entry)), "balance")

_Line = tuple[str | None, ...]


@dataclass
class BankStatement:
    name: str
    """What messages call it, such as `statement 12/1`."""
    account: str | None
    currency: str | None
    entries: list[Entry] = field(default_factory=list)
    """The booked entries, in the file's order."""
    pending: list[Entry] = field(default_factory=list)
    """Entries that are not booked yet. They are not loaded, as each is sent again once booked."""
    opening: Decimal | None = None
    closing: Decimal | None = None
    """The closing balance that the entries must reach. Never the balance on the download day."""
    ledger: Decimal | None = None
    """OFX's ledger balance on the last day, too unreliable to derive running balances from."""
    days: Span | None = None
    holds: list[Hold] = field(default_factory=list)
    verified: set[str] = field(default_factory=set)
    """What the entries were checked against, other than balances: `totals` or `trailers`."""
    left_out: list[tuple[str, Entry]] = field(default_factory=list)
    """Other entries that are not loaded, each with its kind."""

    @classmethod
    def of_holds(cls, holds: Iterable[Hold]) -> "BankStatement":
        """Return an empty statement that carries the holds of a file or a group of statements."""
        return cls("", None, None, holds=list(holds))


def signed(amount: Decimal, is_out: bool) -> Decimal:
    """Negate the amount if it is money out, without rounding and never giving minus zero."""
    return amount.copy_negate() if is_out and amount else amount


def mismatch(what: str, stated: object, found: object) -> Hold:
    return Hold(
        cause=Cause.FILE_TOTAL_MISMATCH,
        detail=f"gives {stated} as {what}, and its entries come to {found}",
        remedy="Fetch the file from the bank again, and deliver that.",
    )


def side_mismatches(
    statement: BankStatement, total: Decimal, count: int | None, *, is_out: bool
) -> Iterator[Hold]:
    """Yield a hold if the stated sum or count of all debits, or of all credits, is wrong."""
    amounts = [signed(each.amount, is_out) for each in (*statement.entries, *statement.pending)]
    side = [amount for amount in amounts if amount > 0]
    what = f"the {'debits' if is_out else 'credits'} of {statement.name}"
    if (found := exact_sum(side)) != total:
        yield mismatch(f"the total of {what}", f"{total:f}", f"{found:f}")
    elif count and not len(side) <= count <= len(side) + amounts.count(Decimal(0)):
        yield mismatch(f"the number of {what}", count, len(side))


def as_chunks(statements: Iterable[BankStatement], file: File) -> Iterator[Chunk]:
    """Turn statements into chunks, and check them. Records are numbered from 1 in each file."""
    row, mark, repeats = 1, file.entity.file.decimal_mark, _Repeats()
    for page in pages(statements, lambda each: 300 * len(each.entries), ROWS_PER_CHUNK):
        lines: list[_Line] = []
        stated: list[Statement] = []
        listed: list[Listing] = []
        notes: list[SkippedRow] = []
        holds: list[Hold] = []
        for each in page:
            stated += _stated(each, row + len(lines))
            listed += _listed(each, row + len(lines))
            lines += (own := [tuple(_text(cell, mark) for cell in line) for line in _lines(each)])
            holds += (*each.holds, *_unbalanced(each), *repeats.holds(each, own))
            left_out = (*(("pending", entry) for entry in each.pending), *each.left_out)
            notes += (_note(kind, entry, row + len(lines) - 1) for kind, entry in left_out)
        columns = {name: texts([line[at] for line in lines]) for at, name in enumerate(COLUMNS)}
        yield Chunk(
            records(pa.arange(row, row + len(lines)), columns),
            skipped_rows=tuple(notes),
            holds=tuple(holds),
            statements=tuple(stated),
            listings=tuple(listed),
            verified=_verified(page) if page else None,
        )
        row += len(lines)


class _Repeats:
    """Finds entries that would count twice, because overlapping downloads were joined in a file."""

    def __init__(self) -> None:
        self._statements: set[int] = set()
        self._latest: dict[object, tuple[Decimal | None, set[int]]] = {}
        """By account: its last closing balance, and the hashes of its last statement's lines."""

    def holds(self, statement: BankStatement, lines: Sequence[_Line]) -> Iterator[Hold]:
        if not lines:
            return
        account, hashes = (statement.account, statement.currency), [*map(hash, lines)]
        reached, before = self._latest.get(account, (None, set()))
        follows = reached is not None and reached == statement.opening
        whole = hash(tuple(hashes))
        if whole in self._statements or not (follows or before.isdisjoint(hashes)):
            yield Hold(
                cause=Cause.REPEATED_ROWS,
                detail=f"has entries in {statement.name} that an earlier statement in it has too",
                remedy="Deliver each download as a file of its own.",
            )
        self._statements.add(whole)
        self._latest[account] = statement.closing, set(hashes)


def _lines(statement: BankStatement) -> Iterator[Sequence[object]]:
    """Yield each entry as a row, with a running balance that keeps equal payments distinct."""
    balance = _opening(statement)
    for entry in statement.entries:
        balance = None if balance is None else exact_sum([balance, entry.amount])
        values = {name: getattr(entry, name) for name in COLUMNS[1:-1]}
        values["currency"] = entry.currency or statement.currency
        values["booking_date"] = entry.booking_date or entry.value_date
        yield statement.account, *values.values(), balance


def _opening(statement: BankStatement) -> Decimal | None:
    if statement.opening is None and statement.closing is not None:
        return exact_sum([statement.closing, _moved(statement).copy_negate()])
    return statement.opening


def _moved(statement: BankStatement) -> Decimal:
    return exact_sum(entry.amount for entry in statement.entries)


def _unbalanced(statement: BankStatement) -> Iterator[Hold]:
    if statement.opening is not None and statement.closing is not None:
        reached = exact_sum([statement.opening, _moved(statement)])
        if reached != statement.closing:
            what = f"the closing balance of {statement.name}"
            yield mismatch(what, f"{statement.closing:f}", f"{reached:f}")


def _verified(statements: Sequence[BankStatement]) -> tuple[str, ...]:
    """Name the checks made, such as `balances` or `totals`. Empty if any statement had none."""
    figures = [
        each.verified | (set() if None in (each.opening, each.closing) else {"balances"})
        for each in statements
    ]
    is_whole = all(own or not each.entries for own, each in zip(figures, statements, strict=True))
    return tuple(sorted(set().union(*figures))) if is_whole else ()


def _stated(statement: BankStatement, row: int) -> Iterator[Statement]:
    if (opening := _opening(statement)) is not None and statement.days:
        yield Statement(
            row=row,
            opening=opening,
            closing=exact_sum([opening, _moved(statement)]),
            account=statement.account,
            currency=statement.currency,
            days=statement.days,
        )


def _listed(statement: BankStatement, row: int) -> Iterator[Listing]:
    dates = [day for each in statement.entries if (day := each.booking_date or each.value_date)]
    if dates and statement.opening is None and statement.closing is None:
        period = statement.days if statement.ledger is not None else None
        yield Listing(
            row=row,
            account=statement.account,
            currency=statement.currency,
            days=period or Span(first=min(dates), last=max(dates)),
            moved=_moved(statement),
            ledger=statement.ledger,
        )


def _note(kind: str, entry: Entry, row: int) -> SkippedRow:
    cells = (entry.booking_date or entry.value_date, entry.amount, entry.counterparty, entry.text)
    return SkippedRow.of(row, (_text(cell, ".") or "" for cell in cells), kind)


def _text(value: object, mark: str) -> str | None:
    if isinstance(value, Decimal):
        return number_text(value, mark)
    return None if value is None else str(value)
