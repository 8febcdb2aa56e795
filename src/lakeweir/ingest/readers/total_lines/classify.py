"""Classifies each candidate line as a record, total, balance or note, and says if it is wrong."""

from collections.abc import Iterator, Mapping, Sequence

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds.profile import Statement
from lakeweir.ingest.readers.table.labels import Role, is_bare_total
from lakeweir.ingest.readers.table.lines import Line, LinePattern
from lakeweir.ingest.readers.total_lines.arithmetic import is_about, is_near
from lakeweir.ingest.readers.total_lines.balances import disagreeing_balance
from lakeweir.ingest.readers.total_lines.proofs import Proofs

Verdict = tuple[Role | None, Cause | None]
"""A line's role (None for a record), and the cause for holding the file (None if all is well)."""
RECORD: Verdict = (None, None)
_DOUBTFUL: Verdict = (None, Cause.DOUBTFUL_ROW)
_WRONG: Verdict = (Role.TOTAL, Cause.FILE_TOTAL_MISMATCH)


class Classifier:
    """Classifies lines by what the sums prove, then by their labels, and last by their looks."""

    def __init__(self, proofs: Proofs, skips: Sequence[LinePattern]) -> None:
        self._proofs, self._table, self._skips = proofs, proofs.table, skips
        self._lines = proofs.table.lines
        self._payees = {line.label for line in self._lines if line.is_record}
        totals = (at for at, role in proofs.roles.items() if role is Role.TOTAL)
        first = min(totals, default=len(self._lines))
        is_last = self._table.has_no_record_below(first) and self._table.span(-1, first).count
        self._last_total = first if is_last else len(self._lines)

    def verdicts(self) -> Iterator[Verdict]:
        wrong = disagreeing_balance(self._table, self._proofs.roles, self._proofs.proven)
        for at, line in enumerate(self._lines):
            if at == wrong:
                yield line.role or Role.BALANCE, Cause.FILE_TOTAL_MISMATCH
            elif self._is_zero_record(line):
                yield RECORD
            elif at in self._proofs.roles:
                yield self._proofs.roles[at], None
            elif self._is_below_the_total(at, line):
                yield self._as_footer(line)
            elif at in self._proofs.proven:
                yield RECORD
            elif at in self._proofs.doubted:
                yield _DOUBTFUL
            elif line.is_title and not (line.is_plain and line.role is Role.TOTAL):
                yield Role.NOTE, None
            elif line.role and line.is_labelled:
                yield self._by_label(at, line, line.role)
            else:
                yield self._by_looks(at, line)

    def _is_zero_record(self, line: Line) -> bool:
        """Whether a line is a record of amount zero, which only looks like a total of zeros."""
        is_zero = bool(line.amounts) and not any(line.amounts.values())
        is_unnamed = not (line.role or line.is_named_by(self._skips))
        return is_zero and is_unnamed and line.is_identified and line.would_load

    def _is_below_the_total(self, at: int, line: Line) -> bool:
        is_below = at > self._last_total and at < self._table.section(self._last_total)[1]
        return is_below and bool(line.amounts) and not line.role

    def _as_footer(self, line: Line) -> Verdict:
        if (line.is_label_only and line.label) or line.is_named_by(self._skips):
            return Role.NOTE, None
        return _DOUBTFUL if line.would_load else RECORD

    def _by_label(self, at: int, line: Line, role: Role) -> Verdict:
        """Classify a line whose label gives it a role that no sum has confirmed."""
        table = self._table
        is_exempt = line.is_named_by(self._skips) and not is_bare_total(line.label)
        if not any(line.values) and not (line.values and role is Role.TOTAL):
            return (role, None) if not line.is_identified or line.is_plain else RECORD
        if role is Role.NOTE:
            if is_exempt or not line.amounts:
                return role, None
            return RECORD if line.is_identified else _DOUBTFUL
        if is_exempt or (not role.is_balance and self._is_count(at, line)):
            return role, None
        if role.is_balance:
            if not line.amounts or (line.is_plain and not line.is_identified):
                return role, None
            if role is not Role.BALANCE and line.is_plain:
                return (role, None) if table.is_at_edge(at) else _DOUBTFUL
            is_lone = table.is_at_edge(at) and len(self._proofs.alike(at)) < 3
            return _DOUBTFUL if is_lone or not line.is_identified else RECORD
        if not (table.largest or any(line.values)):
            return role, None
        if line.may_be_a_payee:
            is_last = role is Role.TOTAL and not table.below(at).count
            is_last = is_last and not self._is_outweighed(at, line)
            is_first = not table.above(at).count and is_near(line, table.below(at), table.largest)
            span = self._proofs.spans.get(at)
            agrees = span is not None and (span.count > 1 or table.is_at_edge(at))
            is_doubtful = is_last or is_first or agrees or self._proofs.has_like_total(at)
            return _DOUBTFUL if is_doubtful else RECORD
        return _WRONG

    def _is_outweighed(self, at: int, line: Line) -> bool:
        """Whether a line like `Total due` is less than one record, and so is not a total."""
        is_one_way = len(self._table.above(at).sums) == 1
        is_less = all(0 < abs(value) < self._table.largest for value in line.values)
        return is_one_way and is_less and not is_bare_total(line.label)

    def _by_looks(self, at: int, line: Line) -> Verdict:
        is_last = not self._table.below(at).count
        if line.is_named_by(self._skips):
            return (line.role or Role.NOTE, None) if line.role or not line.is_record else _DOUBTFUL
        may_be_record = (line.is_identified and line.is_full) or (line.amounts and line.would_load)
        if line.match(self._skips) and not (line.is_record or may_be_record):
            return Role.NOTE, None
        is_no_payment = not line.amounts or (line.is_label_only and not line.would_load)
        if not line.is_identified and is_no_payment and is_last and self._is_count(at, line):
            return Role.COUNT, None
        if not line.amounts:
            is_on_top = not (self._table.above(at).count or line.would_load)
            is_placed = is_last or is_on_top or line.is_lone_text
            is_placed = is_placed or Role.TOTAL in self._proofs.roles.values()
            is_note = (line.is_note and is_placed) or (line.is_prose and is_last)
            is_note = is_note or line.is_wrapped or (is_on_top and line.is_of_units)
            return (Role.NOTE, None) if is_note else RECORD
        if self._proofs.has_like_total(at) and (line.is_marked or not line.is_identified):
            return _WRONG
        if line.is_identified:
            return _DOUBTFUL if self._is_doubtful(at, line) else RECORD
        return self._unidentified(at, line)

    def _is_doubtful(self, at: int, line: Line) -> bool:
        """Whether a line with an amount, and a record's key or date, may still be a total."""
        table, span, alike = self._table, self._proofs.spans.get(at), self._proofs.alike(at)
        is_rare = len(alike) < 3 and all(map(table.is_at_edge, alike))
        is_sparse = bool(line.gaps) and is_rare and (line.is_bare or not line.has_key)
        stands_out = is_sparse or line.is_plain or line.is_singled_out
        agrees = span is not None and span.count > 1 and table.is_at_edge(at)
        is_trailer = line.is_bare and is_rare and table.above(at).count > 2
        is_out = not table.below(at).count and (is_trailer or is_bare_total(line.label))
        opens = line.role is Role.OPENING and not (line.has_key or table.above(at).count)
        return (
            line.is_unlikely_sum
            or (agrees and stands_out)
            or (is_out and is_about(line, table.above(at)))
            or (opens and len(alike) == 1)
        )

    def _unidentified(self, at: int, line: Line) -> Verdict:
        """Classify a line that has an amount, and neither the key nor the date of a record."""
        table, proofs, span = self._table, self._proofs, self._proofs.spans.get(at)
        is_last, is_alone = not table.below(at).count, len(proofs.alike(at)) == 1
        is_few = is_last or len(proofs.alike(at)) < 3
        agrees = span and is_few and (span.count > 1 or line.label not in self._payees)
        is_below_total = is_last and Role.TOTAL in map(proofs.roles.get, range(at - 3, at))
        if agrees or is_below_total or at in proofs.left_out:
            return _DOUBTFUL if line.would_load else RECORD
        beside = table.above(at) if is_last else table.below(at)
        # One of these signs alone may just mean a pending payment, or a row for quarantine.
        signs = line.is_label_only + line.would_load + is_near(line, beside, table.largest)
        signs += len(line.cells) == len(line.amounts) + 1 and is_about(line, beside)
        if table.is_at_edge(at) and is_alone and beside.count and signs > 1:
            return _WRONG if line.is_label_only or not line.label else _DOUBTFUL
        return RECORD

    def _is_count(self, at: int, line: Line) -> bool:
        """Whether the line counts the records. A count may include the header and its own line."""
        table = self._table
        spans = table.above(at), table.below(at), table.span(-1, len(self._lines))
        counts = {str(span.count + more) for span in spans for more in (0, 1, 2) if span.count}
        if line.role is not Role.COUNT:
            counts = {str(span.count) for span in spans if span.count}
        return bool(line.label and line.values) and all(str(v) in counts for v in line.values)


def statement_of(verdicts: Mapping[Line, Verdict]) -> tuple[Statement, ...]:
    """Return the table's opening and closing balances, unsigned, since overdrafts' signs vary."""
    balances = {
        line: abs(line.values[-1] if line.balance is None else line.balance)
        for line, (role, _) in verdicts.items()
        if role and role.is_balance and (line.values or line.balance is not None)
    }
    if len(balances) < 2 or any(cause for _, cause in verdicts.values()):
        return ()
    named = [[n for n in balances if n.role is role] for role in (Role.OPENING, Role.CLOSING)]
    is_ordered = all(len(lines) == 1 for lines in named)
    if not is_ordered and len(balances) > 2:
        return ()  # They may be of several accounts.
    first, last = (lines[0] for lines in named) if is_ordered else balances
    ends = {"opening": balances[first], "closing": balances[last], "is_ordered": is_ordered}
    return (Statement(row=first.row, currency=first.currency or None, **ends),)


def checked_figures(
    verdicts: Mapping[Line, Verdict], skips: Sequence[LinePattern]
) -> tuple[str, ...]:
    """Name what the table's records were checked against: `balances`, `totals`, both or neither."""
    has_total = any(
        role in (Role.TOTAL, Role.COUNT)
        and line.values
        and (is_bare_total(line.label) or not line.is_named_by(skips))
        for line, (role, _) in verdicts.items()
    )
    return ("balances",) * len(statement_of(verdicts)) + ("totals",) * has_total
