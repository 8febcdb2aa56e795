"""Which of a table's unusual lines are totals, balances and notes, and whether they are right."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from lakeweir.intake.causes import Cause
from lakeweir.intake.readers.arithmetic import Book, Span, is_near, is_total
from lakeweir.intake.readers.balances import agreeing_balances, disagreeing_balance
from lakeweir.intake.readers.labels import Role, is_bare_total
from lakeweir.intake.readers.lines import Line
from lakeweir.intake.readers.patterns import LinePattern
from lakeweir.intake.readers.runs import Run
from lakeweir.project.numbers import exact_sum

Verdict = tuple[Role | None, Cause | None]
"""What the line is, or None for a record; and why it holds the file, if it does."""
RECORD: Verdict = (None, None)
_DOUBTFUL: Verdict = (None, Cause.DOUBTFUL_ROW)
_WRONG: Verdict = (Role.TOTAL, Cause.FILE_TOTAL_MISMATCH)
_ROUNDS = 3


class Judge:
    """Lines that are unlike records are first left out of the sums, and the others counted.

    Whatever then adds up is settled. The rest are counted as records in a next round, in which a
    total over a record without a date adds up as well.
    """

    def __init__(
        self,
        lines: Sequence[Line],
        runs: Sequence[Run],
        starts: Sequence[int],
        skips: Sequence[LinePattern],
    ) -> None:
        self._lines, self._skips = lines, skips
        self._forms: dict[object, list[int]] = defaultdict(list)
        for at, line in enumerate(lines):
            self._forms[_form(line)].append(at)
        self._roles: dict[int, Role] = {}
        self._spans: dict[int, Span] = {}
        self._proven: set[int] = set()
        self._left_out: set[int] = set()
        counted = {at for at, line in enumerate(lines) if not self._is_odd(line)}
        for _ in range(_ROUNDS):
            self.book = Book(lines, runs, starts, counted)
            self._settle()
            counted = {at for at, line in enumerate(lines) if self._may_count(at, line)}
            if counted == self.book.counted:
                break

    def verdicts(self) -> Iterator[Verdict]:
        """One for each line."""
        wrong = disagreeing_balance(self.book, self._roles)
        for at, line in enumerate(self._lines):
            if at == wrong:
                yield line.role or Role.BALANCE, Cause.FILE_TOTAL_MISMATCH
            elif at in self._roles:
                yield self._roles[at], None
            elif at in self._proven:
                yield RECORD
            elif line.is_title and not (line.is_plain and line.role is Role.TOTAL):
                yield Role.NOTE, None
            elif line.role and _says_so(line):
                yield self._by_label(at, line, line.role)
            else:
                yield self._by_looks(at, line)

    def _is_odd(self, line: Line) -> bool:
        return not line.is_named or (_says_so(line) and not _may_be_a_payee(line))

    def _may_count(self, at: int, line: Line) -> bool:
        if at in self._roles or line.is_title or not (line.amounts or line.is_named):
            return False
        return _may_be_a_payee(line) or not (line.is_plain and _says_so(line))

    def _settle(self) -> None:
        book = self.book
        for role, places, span in agreeing_balances(book, {*self._proven, *self._spans}):
            self._roles |= dict.fromkeys(places, role)
            self._note(span)
        # The odd lines come first, since a total over a line proves that to be a record.
        for group in sorted(self._forms.values(), key=lambda g: g[0] in book.counted):
            spans = self._totals_among([at for at in group if at not in self._proven])
            self._spans |= spans
            counts = [self._spans[at].count for at in group if at in self._spans]
            is_regular = 1 < len(counts) > len(group) / 2 and max(counts) > 1
            for at in spans:
                line = self._lines[at]
                if (is_regular and _is_marked(line)) or self._is_credible(at, counts, group):
                    self._roles.setdefault(at, Role.TOTAL)
                    self._note(spans[at])
            self._proven -= self._roles.keys()
        self._settle_blocks()

    def _totals_among(self, places: Sequence[int]) -> dict[int, Span]:
        """Subtotals all stand on one side of their groups. Only a grand total may do otherwise."""
        book = self.book
        below = self._agreeing(places, is_below=True)
        if 2 * len(below) > len(places):
            return self._agreeing([at for at in places if not book.above(at).count]) | below
        above = self._agreeing(places)
        if len(above) > len(below):
            return {at: span for at, span in below.items() if not book.below(at).count} | above
        return {at: span for at, span in above.items() if not book.above(at).count} | below

    def _agreeing(self, places: Sequence[int], *, is_below: bool = False) -> dict[int, Span]:
        spans: dict[int, Span | None] = {}
        for at in places:
            line = self._lines[at]
            if line.values and not (line.role and line.role.is_balance and line.is_plain):
                is_part = line.role is Role.TOTAL and _says_so(line)
                is_part &= not is_bare_total(line.label)
                spans[at] = self.book.totalled_by(at, is_below=is_below, in_parts=is_part)
        return {at: span for at, span in spans.items() if span}

    def _is_credible(self, at: int, agreeing: Sequence[int], group: Sequence[int]) -> bool:
        """One record may well equal another, and now and then the sum of a few."""
        line, count = self._lines[at], self._spans[at].count
        is_at_edge = self.book.is_at_edge(at)
        if _says_so(line) or line.is_title or line.is_named_by(self._skips):
            return count > 1 or is_at_edge or not line.is_named
        if line.match(self._skips) and not line.is_named:
            return True
        is_alone = len(agreeing) == len(group)
        is_bare = line.is_hollow or not line.label
        return not line.is_named and is_alone and is_at_edge and (count > 1 or is_bare)

    def _note(self, span: Span) -> None:
        """What a sum that agrees shows of the lines that it reaches over."""
        for at in range(span.after + 1, span.before):
            if any(self._lines[at].amounts.values()) and at not in self._roles:
                (self._proven if at in self.book.counted else self._left_out).add(at)

    def _settle_blocks(self) -> None:
        """A total for each customer, say, in one block below all the records."""
        book, lines = self.book, self._lines
        open_ = (at for at in range(len(lines)) if at not in book.counted and lines[at].amounts)
        open_ = (at for at in open_ if at not in self._roles and not is_bare_total(lines[at].label))
        for _, places in groupby(open_, lambda at: book.span(-1, at).count):
            block = [*places]
            whole = max(book.above(block[0]), book.below(block[-1]), key=lambda span: span.count)
            for parts in (block, block[:-1], block[1:]):
                if len(parts) > 1 and whole.count > 1 and book.is_at_edge(block[0]):
                    together = _together([lines[at] for at in parts])
                    if is_total(together, whole.sums, in_parts=False):
                        self._roles |= dict.fromkeys(parts, Role.TOTAL)

    def _by_label(self, at: int, line: Line, role: Role) -> Verdict:
        """It says what it is, and no sum has borne that out."""
        book = self.book
        is_exempt = line.is_named_by(self._skips) and not is_bare_total(line.label)
        if not any(line.values) and not (line.values and role is Role.TOTAL):
            return (role, None) if not line.is_named or line.is_plain else RECORD
        if role is Role.NOTE:
            is_note = not line.amounts or (line.is_plain and not line.is_named)
            return (role, None) if is_note or is_exempt else RECORD
        if is_exempt or (not role.is_balance and self._is_count(at, line)):
            return role, None
        if role.is_balance:
            is_sure = line.is_plain and not (line.is_named and role is Role.BALANCE)
            if is_sure or not line.amounts or line.match(self._skips):
                return role, None
            is_lone = book.is_at_edge(at) and len(self._forms[_form(line)]) < 3
            return _DOUBTFUL if is_lone or not line.is_named else RECORD
        if not (book.largest or any(line.values)):
            return role, None
        if _may_be_a_payee(line):
            is_last = role is Role.TOTAL and not book.below(at).count
            is_first = not book.above(at).count and is_near(line, book.below(at), book.largest)
            return _DOUBTFUL if is_last or is_first or self._has_kin(at) else RECORD
        return _WRONG

    def _by_looks(self, at: int, line: Line) -> Verdict:
        book, span = self.book, self._spans.get(at)
        is_last, is_alone = not book.below(at).count, len(self._forms[_form(line)]) == 1
        is_complete = line.is_named and line.is_full and not line.is_named_by(self._skips)
        if line.match(self._skips) and not (line.is_record or is_complete):
            return Role.NOTE, None
        if line.is_record and line.is_named_by(self._skips):
            return (line.role, None) if line.role else _DOUBTFUL
        is_no_payment = not line.amounts or (line.is_hollow and not line.would_load)
        if not line.is_named and is_no_payment and is_last and self._is_count(at, line):
            return Role.COUNT, None
        if not line.amounts:
            is_placed = is_last or Role.TOTAL in self._roles.values()
            is_note = line.is_note and is_placed
            return (Role.NOTE, None) if is_note else RECORD
        if self._has_kin(at) and (_is_marked(line) or not line.is_named):
            return _WRONG
        if line.is_named:
            is_sparse = bool(line.gaps) and is_alone and not line.has_key
            is_marked = is_sparse or line.is_plain or line.is_singled_out
            agrees = span is not None and span.count > 1 and book.is_at_edge(at)
            return _DOUBTFUL if agrees and is_marked else RECORD
        is_few = is_last or len(self._forms[_form(line)]) < 3
        if at in self._left_out or (span and (span.count > 1 or is_alone) and is_few):
            return _DOUBTFUL if line.would_load else RECORD
        # On top of a statement, a payment that is pending has no date either.
        is_placed = is_last or (line.is_hollow and book.is_at_edge(at))
        beside = book.above(at) if is_last else book.below(at)
        signs = line.is_hollow + line.would_load + is_near(line, beside, book.largest)
        if is_placed and is_alone and beside.count and signs > 1:
            return _WRONG if line.is_hollow or not line.label else _DOUBTFUL
        return RECORD

    def _has_kin(self, at: int) -> bool:
        """Other lines of its form are totals."""
        return any(self._roles.get(each) for each in self._forms[_form(self._lines[at])][:100])

    def _is_count(self, at: int, line: Line) -> bool:
        """A count may take in the header, and its own line."""
        book = self.book
        spans = book.above(at), book.below(at), book.span(-1, len(self._lines))
        counts = {str(span.count + more) for span in spans for more in (0, 1, 2) if span.count}
        if line.role is not Role.COUNT:
            counts = {str(span.count) for span in spans if span.count}
        return bool(line.label and line.values) and all(str(v) in counts for v in line.values)


def _says_so(line: Line) -> bool:
    """By its label it is no record, and it has nothing that speaks against that."""
    return bool(line.role) and not line.has_key and (line.is_plain or not line.is_named)


def _is_marked(line: Line) -> bool:
    return bool(line.role or (line.gaps and not line.has_key))


def _may_be_a_payee(line: Line) -> bool:
    """A filling station is called Total."""
    is_short = line.role in (Role.COUNT, Role.NOTE) or is_bare_total(line.label)
    return line.is_named and bool(line.amounts) and is_short


def _together(lines: Sequence[Line]) -> Line:
    names = {name for line in lines for name in line.amounts}
    sums = {name: exact_sum(line.amounts.get(name, 0) for line in lines) for name in names}
    return lines[0].changed(amounts=sums)


def _form(line: Line) -> object:
    role = line.role and (line.role.is_balance, _says_so(line))
    return role, line.is_named, line.gaps, line.is_whole, line.is_title, bool(line.amounts)
