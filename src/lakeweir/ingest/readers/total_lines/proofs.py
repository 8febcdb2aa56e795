"""Works out which candidate lines the sums prove to be totals, balances or records."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from lakeweir.ingest.readers.table.labels import Role, is_bare_total
from lakeweir.ingest.readers.table.lines import Line, LinePattern
from lakeweir.ingest.readers.total_lines.arithmetic import Span, SummedTable, is_total
from lakeweir.ingest.readers.total_lines.balances import agreeing_balances
from lakeweir.project.values.numbers import exact_sum

_ROUNDS = 3


class Proofs:
    """Sorts candidate lines into proven totals, balances and records, by testing which add up.

    At first, lines unlike records are left out of the sums, and whatever adds up is settled. Later
    rounds count the others as records, so a total over an undated record adds up as well.
    """

    def __init__(self, table: SummedTable, skips: Sequence[LinePattern]) -> None:
        self.table, self._skips = table, skips
        lines = self._lines = table.lines
        self._kinds: dict[object, list[int]] = defaultdict(list)
        for at, line in enumerate(lines):
            self._kinds[_kind_of(line)].append(at)
        self.roles: dict[int, Role] = {}
        self.spans: dict[int, Span] = {}
        """For each line's position, the records whose sum it equals, even if by chance."""
        self.proven: set[int] = set()
        """The lines proved to be records, because a correct total or balance includes them."""
        self.left_out: set[int] = set()
        """The lines with an amount that a correct total or balance does not include."""
        self.doubted: set[int] = set()
        """The lines that look like records, and may add up as balances by chance."""
        counted = {at for at, line in enumerate(lines) if not self._is_odd(line)}
        for _ in range(_ROUNDS):
            table.count_as_records(counted)
            self._settle()
            counted = {at for at, line in enumerate(lines) if self._may_count(at, line)}
            if counted == table.counted:
                break

    def _is_odd(self, line: Line) -> bool:
        is_said = line.is_labelled and not line.may_be_a_payee
        return is_said or not line.is_identified or line.is_named_by(self._skips)

    def _may_count(self, at: int, line: Line) -> bool:
        if at in self.roles or line.is_title or not (line.amounts or line.is_identified):
            return False
        # A full line among the records is a record if a total or a balance counts it.
        is_among = line.is_identified and not (line.gaps or self.table.is_at_edge(at))
        return is_among or line.may_be_a_payee or not (line.is_plain and line.is_labelled)

    def _settle(self) -> None:
        table = self.table
        named = {at for at, line in enumerate(self._lines) if line.is_named_by(self._skips)}
        payees = (at for at, line in enumerate(self._lines) if line.is_payee_like)
        self.proven.update(filter(table.moves_running_balance, payees))
        for places, span in agreeing_balances(table, {*self.proven, *self.spans}, named):
            if span is None:
                self.doubted.update(places)
            else:
                self.roles |= dict.fromkeys(places, Role.BALANCE)
                self._note(span)
        # The odd lines come first, since a total over a line proves that to be a record.
        for group in sorted(self._kinds.values(), key=lambda g: g[0] in table.counted):
            spans = self._totals_among([at for at in group if at not in self.proven])
            self.spans |= spans
            counts = [self.spans[at].count for at in group if at in self.spans]
            is_regular = 1 < len(counts) > len(group) / 2 and max(counts) > 1
            is_regular &= self._may_be_subtotals(group)
            # A payment to Total may equal earlier ones by chance, so its position must fit too.
            is_placed = not table.below(group[-1]).count or (
                table.is_at_edge(group[0]) and sum(counts) > 3
            )
            is_telling = is_placed and len(counts) == len(group) and max(counts) > 1
            for at in spans:
                line = self._lines[at]
                if line.is_payee_like and not (is_telling or at in named):
                    continue
                if (is_regular and line.is_marked) or self._is_credible(at, counts, group):
                    self.roles.setdefault(at, Role.TOTAL)
                    self._note(spans[at])
            self.proven -= self.roles.keys()
        self._settle_blocks()

    def _may_be_subtotals(self, group: Sequence[int]) -> bool:
        """Whether similar lines could be subtotals: unlike records, and one at a section's end."""
        line, labels = self._lines[group[0]], {self._lines[at].label for at in group}
        are_distinct = (
            line.role is Role.TOTAL and not line.is_plain and 2 * len(labels) > len(group)
        )
        ends = (at for at in (*group[:5], *group[-5:]) if at in self.spans)
        is_unlike = bool(line.gaps) or not (line.is_record or line.has_key)
        return (is_unlike or are_distinct) and any(map(self.table.is_at_edge, ends))

    def _totals_among(self, places: Sequence[int]) -> dict[int, Span]:
        """Find the lines that total the records beside them, either all above or all below."""
        table = self.table
        below = self._agreeing(places, is_below=True)
        if 2 * len(below) > len(places):
            return self._agreeing([at for at in places if not table.above(at).count]) | below
        above = self._agreeing(places)
        if len(above) > len(below):
            return {at: span for at, span in below.items() if not table.below(at).count} | above
        return {at: span for at, span in above.items() if not table.above(at).count} | below

    def _agreeing(self, places: Sequence[int], *, is_below: bool = False) -> dict[int, Span]:
        spans: dict[int, Span | None] = {}
        for at in places:
            line = self._lines[at]
            if line.values and not (line.role and line.role.is_balance and line.is_plain):
                is_part = line.role is Role.TOTAL and line.is_labelled
                is_part &= not is_bare_total(line.label)
                spans[at] = self.table.totalled_by(at, is_below=is_below, in_parts=is_part)
        return {at: span for at, span in spans.items() if span}

    def _is_credible(self, at: int, agreeing: Sequence[int], group: Sequence[int]) -> bool:
        """Whether a line that adds up is a total. A record may equal a few others by chance."""
        line, count = self._lines[at], self.spans[at].count
        is_at_edge = self.table.is_at_edge(at)
        if line.is_labelled or line.is_title or line.is_named_by(self._skips):
            return count > 1 or is_at_edge or not line.is_identified
        if line.match(self._skips) and not line.is_identified:
            return True
        is_alone = len(agreeing) == len(group) or (line.is_label_only and count > 2)
        is_bare = line.is_label_only or not line.label
        is_no_record = not line.is_identified or not (line.would_load or line.label or line.has_key)
        return is_no_record and is_alone and is_at_edge and (count > 1 or is_bare)

    def _note(self, span: Span) -> None:
        """Mark each line inside a correct sum as `proven` if counted, or else as `left_out`."""
        for at in range(span.after + 1, span.before):
            if any(self._lines[at].amounts.values()) and at not in self.roles:
                (self.proven if at in self.table.counted else self.left_out).add(at)

    def _settle_blocks(self) -> None:
        """Find a block of totals, such as one per customer, that together add up the records."""
        table, lines = self.table, self._lines
        open_ = (at for at in range(len(lines)) if at not in table.counted and lines[at].amounts)
        open_ = (at for at in open_ if at not in self.roles and not is_bare_total(lines[at].label))
        for _, places in groupby(open_, lambda at: table.span(-1, at).count):
            block = [*places]
            whole = max(table.above(block[0]), table.below(block[-1]), key=lambda span: span.count)
            for parts in (block, block[:-1], block[1:]):
                if len(parts) > 1 and whole.count > 1 and table.is_at_edge(block[0]):
                    together = _together([lines[at] for at in parts])
                    if is_total(together, whole.sums, in_parts=False):
                        self.roles |= dict.fromkeys(parts, Role.TOTAL)

    def has_like_total(self, at: int) -> bool:
        """Whether a line like this one has been proved a total or a balance."""
        return any(self.roles.get(each) for each in self.alike(at)[:100])

    def alike(self, at: int) -> Sequence[int]:
        """Return the positions of lines with the same kind of label and the same missing values."""
        return self._kinds[_kind_of(self._lines[at])]


def _together(lines: Sequence[Line]) -> Line:
    names = {name for line in lines for name in line.amounts}
    sums = {name: exact_sum(line.amounts.get(name, 0) for line in lines) for name in names}
    return lines[0].changed(amounts=sums)


def _kind_of(line: Line) -> object:
    role = line.role and (line.role.is_balance, line.is_labelled)
    return role, line.is_identified, line.gaps, line.is_whole, line.is_title, bool(line.amounts)
