"""Fixes OFX lines that lack their sign, correct another line, or are really a balance.

Each function changes the statement where that is beyond doubt, and otherwise holds it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.ingest.formats._bank import BankStatement, Entry, signed
from lakeweir.ingest.formats.ofx.lines import COSTS, Line
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.table.labels import role_of
from lakeweir.project.values.numbers import exact_sum

_IN = ("CREDIT", "DEP", "DIRECTDEP", "INT", "DIV")
_OUT = ("DEBIT", "CHECK", "FEE", "SRVCHG", "DIRECTDEBIT", "REPEATPMT", "POS", "ATM", "CASH")
_OTHER_FORMAT = "If the bank's own page shows otherwise, fetch these days in another format."


def add_lines(statement: BankStatement, lines: Sequence[Line]) -> None:
    """Add the lines, applying corrections. A repeated FITID replaces nothing: banks reuse them."""
    booked = dict(enumerate(line for line in lines if not line.is_pending))
    places = defaultdict(list)
    for at, line in booked.items():
        if not line.deletes:
            places[line.entry.bank_reference].append(at)
    gone = set()
    for at, line in booked.items():
        if not line.corrects or (line.corrects == line.entry.bank_reference and not line.deletes):
            continue
        gone.update([at] * line.deletes)
        if len(targets := places[line.corrects]) == 1:
            gone.update(targets)
        else:
            remedy = (
                "Download the days of both lines in one file, and have it supersede the "
                "delivery with the first."
            )
            _doubt(statement, "a correction whose original line is missing or repeated", remedy)
    statement.entries = [line.entry for at, line in booked.items() if at not in gone]
    statement.left_out += (("corrected", booked[at].entry) for at in sorted(gone))
    statement.pending = [line.entry for line in lines if line.is_pending]


def restore_signs(statement: BankStatement, *, is_card: bool) -> None:
    """Make debits negative if the bank sent them unsigned. Hold the file if signs are unclear."""
    entries = [each for each in statement.entries if each.amount]
    positive = [each.code for each in entries if each.amount > 0]
    out = _OUT if is_card else (*_OUT, "PAYMENT")
    if any(each.amount < 0 and each.code not in _IN for each in entries):
        # Where money in is called a credit, a positive debit is no mere refund.
        is_doubtful = "DEBIT" in positive and any(code in _IN for code in positive)
    elif "DEBIT" in positive:
        statement.entries = [
            replace(each, amount=signed(each.amount.copy_abs(), each.code in out))
            for each in statement.entries
        ]
        is_doubtful = any(code not in (*_IN, *out) for code in positive)
    else:
        is_doubtful = sum(code in out for code in positive) > 1
    if is_doubtful or any(code in COSTS for code in positive):
        _doubt(statement, "amounts without a minus that may be money in or out", _OTHER_FORMAT)


def drop_balances(statement: BankStatement, ledger: Decimal | None) -> None:
    """Drop lines like "Opening balance" posing as transactions, if the sums prove them balances."""
    entries: list[Entry] = []
    balances: list[Entry] = []
    openings: list[Decimal] = []
    moved = Decimal(0)
    for entry in statement.entries:
        if _is_named_a_balance(entry):
            balances.append(entry)
            openings.append(exact_sum([entry.amount, moved.copy_negate()]))
        else:
            entries.append(entry)
            moved = exact_sum([moved, entry.amount])
    if len(openings) == 1 and ledger is not None:
        openings.append(exact_sum([ledger, moved.copy_negate()]))
    if openings[1:] and len(set(openings)) == 1:
        statement.entries = entries
        statement.left_out += (("balance", each) for each in balances)
    elif any(each.amount for each in balances):
        _doubt(statement, "a line that may be a transaction or a balance", _OTHER_FORMAT)


def _is_named_a_balance(entry: Entry) -> bool:
    role, is_plain = role_of(entry.counterparty or entry.text or "")
    return bool(role and role.is_balance and is_plain)


def _doubt(statement: BankStatement, what: str, remedy: str) -> None:
    if not statement.holds:
        detail = f"has {what}, in {statement.name}"
        statement.holds.append(Hold(cause=Cause.DOUBTFUL_ROW, detail=detail, remedy=remedy))
