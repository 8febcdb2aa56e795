"""Which of a table's unusual lines are totals, balances and notes, and whether they are right."""

from collections.abc import Iterator, Sequence

from lakeweir.core.causes import Cause
from lakeweir.ingest.readers.summaries.arithmetic import is_about, is_near
from lakeweir.ingest.readers.summaries.balances import disagreeing_balance
from lakeweir.ingest.readers.summaries.proofs import Proofs, is_marked, may_be_a_payee, says_so
from lakeweir.ingest.readers.table.labels import Role, is_bare_total
from lakeweir.ingest.readers.table.lines import Line
from lakeweir.ingest.readers.table.patterns import LinePattern

Verdict = tuple[Role | None, Cause | None]
"""What the line is, or None for a record; and why it holds the file, if it does."""
RECORD: Verdict = (None, None)
_DOUBTFUL: Verdict = (None, Cause.DOUBTFUL_ROW)
_WRONG: Verdict = (Role.TOTAL, Cause.FILE_TOTAL_MISMATCH)


class Classifier:
    """Goes by what arithmetic has proved, then by what a line says, and last by how it looks."""

    def __init__(self, proofs: Proofs, skips: Sequence[LinePattern]) -> None:
        self._proofs, self._book, self._skips = proofs, proofs.book, skips
        self._lines = proofs.book.lines
        self._payees = {line.label for line in self._lines if line.is_record}
        totals = (at for at, role in proofs.roles.items() if role is Role.TOTAL)
        first = min(totals, default=len(self._lines))
        is_last = self._book.has_no_record_below(first) and self._book.span(-1, first).count
        self._last_total = first if is_last else len(self._lines)

    def verdicts(self) -> Iterator[Verdict]:
        """One for each line."""
        wrong = disagreeing_balance(self._book, self._proofs.roles, self._proofs.proven)
        for at, line in enumerate(self._lines):
            if at == wrong:
                yield line.role or Role.BALANCE, Cause.FILE_TOTAL_MISMATCH
            elif self._is_free(line):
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
            elif line.role and says_so(line):
                yield self._by_label(at, line, line.role)
            else:
                yield self._by_looks(at, line)

    def _is_free(self, line: Line) -> bool:
        """A record of no money. Zero is the sum of any run of such, which proves nothing."""
        is_zero = bool(line.amounts) and not any(line.amounts.values())
        is_unnamed = not (line.role or line.is_named_by(self._skips))
        return is_zero and is_unnamed and line.is_named and line.would_load

    def _is_below_the_total(self, at: int, line: Line) -> bool:
        """It has an amount and no name, as VAT or an average has, below the table's one total."""
        is_below = at > self._last_total and at < self._book.section(self._last_total)[1]
        return is_below and bool(line.amounts) and not line.role

    def _as_footer(self, line: Line) -> Verdict:
        if (line.is_hollow and line.label) or line.is_named_by(self._skips):
            return Role.NOTE, None
        return _DOUBTFUL if line.would_load else RECORD

    def _by_label(self, at: int, line: Line, role: Role) -> Verdict:
        """It says what it is, and no sum has borne that out."""
        book = self._book
        is_exempt = line.is_named_by(self._skips) and not is_bare_total(line.label)
        if not any(line.values) and not (line.values and role is Role.TOTAL):
            return (role, None) if not line.is_named or line.is_plain else RECORD
        if role is Role.NOTE:
            if is_exempt or not line.amounts:
                return role, None
            return RECORD if line.is_named else _DOUBTFUL
        if is_exempt or (not role.is_balance and self._is_count(at, line)):
            return role, None
        if role.is_balance:
            if not line.amounts or (line.is_plain and not line.is_named):
                return role, None
            if role is not Role.BALANCE and line.is_plain:
                return (role, None) if book.is_at_edge(at) else _DOUBTFUL
            is_lone = book.is_at_edge(at) and len(self._proofs.alike(at)) < 3
            return _DOUBTFUL if is_lone or not line.is_named else RECORD
        if not (book.largest or any(line.values)):
            return role, None
        if may_be_a_payee(line):
            is_last = role is Role.TOTAL and not book.below(at).count
            is_last = is_last and not self._is_outweighed(at, line)
            is_first = not book.above(at).count and is_near(line, book.below(at), book.largest)
            span = self._proofs.spans.get(at)
            agrees = span is not None and (span.count > 1 or book.is_at_edge(at))
            return (
                _DOUBTFUL if is_last or is_first or agrees or self._proofs.has_kin(at) else RECORD
            )
        return _WRONG

    def _is_outweighed(self, at: int, line: Line) -> bool:
        """It says more than Total, and is less than one of the records, which all go one way."""
        is_one_way = len(self._book.above(at).sums) == 1
        is_less = all(0 < abs(value) < self._book.largest for value in line.values)
        return is_one_way and is_less and not is_bare_total(line.label)

    def _by_looks(self, at: int, line: Line) -> Verdict:
        is_last = not self._book.below(at).count
        if line.is_named_by(self._skips):
            return (line.role or Role.NOTE, None) if line.role or not line.is_record else _DOUBTFUL
        may_be_record = (line.is_named and line.is_full) or (line.amounts and line.would_load)
        if line.match(self._skips) and not (line.is_record or may_be_record):
            return Role.NOTE, None
        is_no_payment = not line.amounts or (line.is_hollow and not line.would_load)
        if not line.is_named and is_no_payment and is_last and self._is_count(at, line):
            return Role.COUNT, None
        if not line.amounts:
            is_on_top = not (self._book.above(at).count or line.would_load)
            is_placed = is_last or is_on_top or line.is_lone_text
            is_placed = is_placed or Role.TOTAL in self._proofs.roles.values()
            is_note = (line.is_note and is_placed) or (line.is_prose and is_last)
            is_note = is_note or line.is_wrapped or (is_on_top and line.is_of_units)
            return (Role.NOTE, None) if is_note else RECORD
        if self._proofs.has_kin(at) and (is_marked(line) or not line.is_named):
            return _WRONG
        if line.is_named:
            return _DOUBTFUL if self._is_doubtful(at, line) else RECORD
        return self._without_a_name(at, line)

    def _is_doubtful(self, at: int, line: Line) -> bool:
        """It has an amount, and the key or the date of a record."""
        book, span, alike = self._book, self._proofs.spans.get(at), self._proofs.alike(at)
        is_rare = len(alike) < 3 and all(map(book.is_at_edge, alike))
        is_sparse = bool(line.gaps) and is_rare and (line.is_bare or not line.has_key)
        stands_out = is_sparse or line.is_plain or line.is_singled_out
        agrees = span is not None and span.count > 1 and book.is_at_edge(at)
        is_trailer = line.is_bare and is_rare and book.above(at).count > 2
        is_out = not book.below(at).count and (is_trailer or is_bare_total(line.label))
        opens = line.role is Role.OPENING and not (line.has_key or book.above(at).count)
        return (
            line.is_unlikely_sum
            or (agrees and stands_out)
            or (is_out and is_about(line, book.above(at)))
            or (opens and len(alike) == 1)
        )

    def _without_a_name(self, at: int, line: Line) -> Verdict:
        """It has an amount, and neither the key nor the date of a record."""
        book, proofs, span = self._book, self._proofs, self._proofs.spans.get(at)
        is_last, is_alone = not book.below(at).count, len(proofs.alike(at)) == 1
        is_few = is_last or len(proofs.alike(at)) < 3
        agrees = span and is_few and (span.count > 1 or line.label not in self._payees)
        is_below_total = is_last and Role.TOTAL in map(proofs.roles.get, range(at - 3, at))
        if agrees or is_below_total or at in proofs.left_out:
            return _DOUBTFUL if line.would_load else RECORD
        beside = book.above(at) if is_last else book.below(at)
        # Any one sign may be that of a payment that is pending, or of a row for quarantine.
        signs = line.is_hollow + line.would_load + is_near(line, beside, book.largest)
        signs += len(line.cells) == len(line.amounts) + 1 and is_about(line, beside)
        if book.is_at_edge(at) and is_alone and beside.count and signs > 1:
            return _WRONG if line.is_hollow or not line.label else _DOUBTFUL
        return RECORD

    def _is_count(self, at: int, line: Line) -> bool:
        """A count may take in the header, and its own line."""
        book = self._book
        spans = book.above(at), book.below(at), book.span(-1, len(self._lines))
        counts = {str(span.count + more) for span in spans for more in (0, 1, 2) if span.count}
        if line.role is not Role.COUNT:
            counts = {str(span.count) for span in spans if span.count}
        return bool(line.label and line.values) and all(str(v) in counts for v in line.values)
