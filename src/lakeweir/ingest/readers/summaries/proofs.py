"""What arithmetic proves of a table's unusual lines."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from lakeweir.ingest.readers.summaries.arithmetic import Book, Span, is_total
from lakeweir.ingest.readers.summaries.balances import agreeing_balances
from lakeweir.ingest.readers.summaries.rounding import Rounding
from lakeweir.ingest.readers.summaries.runs import Run
from lakeweir.ingest.readers.table.labels import Role, is_bare_total
from lakeweir.ingest.readers.table.lines import Line
from lakeweir.ingest.readers.table.patterns import LinePattern
from lakeweir.project.values.numbers import exact_sum

_ROUNDS = 3


class Proofs:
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
        rounding: Rounding | None,
    ) -> None:
        self._lines, self._skips = lines, skips
        self._forms: dict[object, list[int]] = defaultdict(list)
        for at, line in enumerate(lines):
            self._forms[_form(line)].append(at)
        self.roles: dict[int, Role] = {}
        self.spans: dict[int, Span] = {}
        """The records that a line adds up, be it by chance."""
        self.proven: set[int] = set()
        """Records, since a sum that agrees counts them."""
        self.left_out: set[int] = set()
        """A sum agrees without them."""
        self.doubted: set[int] = set()
        """They look like records, and may add up as balances by chance."""
        counted = {at for at, line in enumerate(lines) if not self._is_odd(line)}
        for _ in range(_ROUNDS):
            self.book = Book(lines, runs, starts, counted, rounding)
            self._settle()
            counted = {at for at, line in enumerate(lines) if self._may_count(at, line)}
            if counted == self.book.counted:
                break

    def _is_odd(self, line: Line) -> bool:
        is_said = says_so(line) and not may_be_a_payee(line)
        return is_said or not line.is_named or line.is_named_by(self._skips)

    def _may_count(self, at: int, line: Line) -> bool:
        if at in self.roles or line.is_title or not (line.amounts or line.is_named):
            return False
        # Filled like a record and among them, it is one if a total or a balance counts it.
        is_among = line.is_named and not (line.gaps or self.book.is_at_edge(at))
        return is_among or may_be_a_payee(line) or not (line.is_plain and says_so(line))

    def _settle(self) -> None:
        book = self.book
        named = {at for at, line in enumerate(self._lines) if line.is_named_by(self._skips)}
        namesakes = (at for at, line in enumerate(self._lines) if line.is_namesake)
        self.proven.update(filter(book.moves_running_balance, namesakes))
        for places, span in agreeing_balances(book, {*self.proven, *self.spans}, named):
            if span is None:
                self.doubted.update(places)
            else:
                self.roles |= dict.fromkeys(places, Role.BALANCE)
                self._note(span)
        # The odd lines come first, since a total over a line proves that to be a record.
        for group in sorted(self._forms.values(), key=lambda g: g[0] in book.counted):
            spans = self._totals_among([at for at in group if at not in self.proven])
            self.spans |= spans
            counts = [self.spans[at].count for at in group if at in self.spans]
            is_regular = 1 < len(counts) > len(group) / 2 and max(counts) > 1
            is_regular &= self._may_be_subtotals(group)
            # One payment to Total may equal the one before, and one of several a few others.
            is_placed = not book.below(group[-1]).count or (
                book.is_at_edge(group[0]) and sum(counts) > 3
            )
            is_telling = is_placed and len(counts) == len(group) and max(counts) > 1
            for at in spans:
                line = self._lines[at]
                if line.is_namesake and not (is_telling or at in named):
                    continue
                if (is_regular and is_marked(line)) or self._is_credible(at, counts, group):
                    self.roles.setdefault(at, Role.TOTAL)
                    self._note(spans[at])
            self.proven -= self.roles.keys()
        self._settle_blocks()

    def _may_be_subtotals(self, group: Sequence[int]) -> bool:
        """They go on to the end. Where only a word marks them, each names another group."""
        line, labels = self._lines[group[0]], {self._lines[at].label for at in group}
        are_distinct = (
            line.role is Role.TOTAL and not line.is_plain and 2 * len(labels) > len(group)
        )
        ends = (at for at in (*group[:5], *group[-5:]) if at in self.spans)
        is_unlike = bool(line.gaps) or not (line.is_record or line.has_key)
        return (is_unlike or are_distinct) and any(map(self.book.is_at_edge, ends))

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
                is_part = line.role is Role.TOTAL and says_so(line)
                is_part &= not is_bare_total(line.label)
                spans[at] = self.book.totalled_by(at, is_below=is_below, in_parts=is_part)
        return {at: span for at, span in spans.items() if span}

    def _is_credible(self, at: int, agreeing: Sequence[int], group: Sequence[int]) -> bool:
        """One record may well equal another, and now and then the sum of a few."""
        line, count = self._lines[at], self.spans[at].count
        is_at_edge = self.book.is_at_edge(at)
        if says_so(line) or line.is_title or line.is_named_by(self._skips):
            return count > 1 or is_at_edge or not line.is_named
        if line.match(self._skips) and not line.is_named:
            return True
        is_alone = len(agreeing) == len(group) or (line.is_hollow and count > 2)
        is_bare = line.is_hollow or not line.label
        is_no_record = not line.is_named or not (line.would_load or line.label or line.has_key)
        return is_no_record and is_alone and is_at_edge and (count > 1 or is_bare)

    def _note(self, span: Span) -> None:
        """What a sum that agrees shows of the lines that it reaches over."""
        for at in range(span.after + 1, span.before):
            if any(self._lines[at].amounts.values()) and at not in self.roles:
                (self.proven if at in self.book.counted else self.left_out).add(at)

    def _settle_blocks(self) -> None:
        """A total for each customer, say, in one block below all the records."""
        book, lines = self.book, self._lines
        open_ = (at for at in range(len(lines)) if at not in book.counted and lines[at].amounts)
        open_ = (at for at in open_ if at not in self.roles and not is_bare_total(lines[at].label))
        for _, places in groupby(open_, lambda at: book.span(-1, at).count):
            block = [*places]
            whole = max(book.above(block[0]), book.below(block[-1]), key=lambda span: span.count)
            for parts in (block, block[:-1], block[1:]):
                if len(parts) > 1 and whole.count > 1 and book.is_at_edge(block[0]):
                    together = _together([lines[at] for at in parts])
                    if is_total(together, whole.sums, in_parts=False):
                        self.roles |= dict.fromkeys(parts, Role.TOTAL)

    def has_kin(self, at: int) -> bool:
        """Other lines of its form are totals."""
        return any(self.roles.get(each) for each in self.alike(at)[:100])

    def alike(self, at: int) -> Sequence[int]:
        """The lines that lack and say the same things as this one."""
        return self._forms[_form(self._lines[at])]


def says_so(line: Line) -> bool:
    """By its label it is no record, and it has nothing that speaks against that."""
    return bool(line.role) and not line.has_key and (line.is_plain or not line.is_named)


def is_marked(line: Line) -> bool:
    return bool(line.role or (line.gaps and not line.has_key))


def may_be_a_payee(line: Line) -> bool:
    """A filling station is called Total."""
    is_short = line.role in (Role.COUNT, Role.NOTE) or is_bare_total(line.label)
    return line.is_named and bool(line.amounts) and (is_short or line.is_namesake)


def _together(lines: Sequence[Line]) -> Line:
    names = {name for line in lines for name in line.amounts}
    sums = {name: exact_sum(line.amounts.get(name, 0) for line in lines) for name in names}
    return lines[0].changed(amounts=sums)


def _form(line: Line) -> object:
    role = line.role and (line.role.is_balance, says_so(line))
    return role, line.is_named, line.gaps, line.is_whole, line.is_title, bool(line.amounts)
