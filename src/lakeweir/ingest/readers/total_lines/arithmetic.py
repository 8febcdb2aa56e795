"""Tests whether a line is the total of nearby records, or the balance that they add up to."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import product
from math import inf
from operator import mul

from lakeweir.ingest.readers.table.labels import Role
from lakeweir.ingest.readers.table.lines import Line
from lakeweir.ingest.readers.total_lines.record_sums import Rounding, Run, Sums

_FURTHEST = 100
"""How many candidate lines a subtotal may span. A section's or a file's total spans them all."""
_MOST_PARTS = 4


@dataclass(frozen=True)
class Span:
    """The count and sums of the records between two candidate lines. -1 is the file's start."""

    after: int
    before: int
    count: int
    sums: Sums


class SummedTable:
    """A table's candidate lines, with the sums of the records between them."""

    def __init__(
        self, lines: Sequence[Line], runs: list[Run], starts: list[int], rounding: Rounding | None
    ) -> None:
        self.lines, self._runs, self._rounding = lines, runs, rounding
        self._starts = [0, *starts, len(lines)]

    def count_as_records(self, counted: set[int]) -> None:
        """Recompute the running sums, counting only these candidate lines as records."""
        self.counted, self.largest = counted, max(run.largest for run in self._runs)
        self._before: list[tuple[int, Sums]] = []
        self._through: list[tuple[int, Sums]] = []
        count, sums = 0, Sums()
        for at, run in enumerate(self._runs):
            count, sums = count + run.count, _added(sums, run.sums)
            self._before.append((count, sums))
            if at in counted:
                line = self.lines[at]
                count, sums = count + 1, _added(sums, _as_record(line))
                if line.is_identified and not line.role:
                    self.largest = max([self.largest, *map(abs, line.amounts.values())])
            self._through.append((count, sums))

    def span(self, after: int, before: int) -> Span:
        (start, less), (end, sums) = (
            self._through[after] if after >= 0 else (0, {}),
            self._before[before],
        )
        moved = {key: total - less.get(key, 0) for key, total in sums.items()}
        return Span(after, before, end - start, moved)

    def section(self, at: int) -> tuple[int, int]:
        """Return the positions just before and just after the line's section."""
        index = bisect_right(self._starts, at)
        start, end = self._starts[index - 1 : index + 1]
        return start - 1, end

    def above(self, at: int) -> Span:
        return self.span(self.section(at)[0], at)

    def below(self, at: int) -> Span:
        return self.span(at, self.section(at)[1])

    def is_at_edge(self, at: int) -> bool:
        return not (self.above(at).count and self.below(at).count)

    def has_no_record_below(self, at: int) -> bool:
        is_identified = any(line.is_record for line in self.lines[at + 1 :])
        return not (is_identified or any(run.count for run in self._runs[at + 1 :]))

    def totalled_by(self, at: int, *, is_below: bool, in_parts: bool) -> Span | None:
        """Return the records that the line totals: those above it if `is_below`, else below."""
        line, (start, end), last = self.lines[at], self.section(at), len(self.lines)
        if is_below:
            bounds = (*range(at - 1, max(-1, at - _FURTHEST), -1), start, -1)
        else:
            bounds = (*range(at + 1, min(last, at + _FURTHEST)), end, last)
        for other in bounds:
            if other in (start, end) or self._may_bound(other, line):
                span = self.span(min(at, other), max(at, other))
                if span.count and self._adds_up(line, span, in_parts=in_parts):
                    return span
        return None

    def leads(self, first: Line, second: Line, span: Span) -> bool:
        """Whether the span's amounts explain the difference between two balance lines."""
        currency = first.currency or second.currency
        columns = {key[0] for key in span.sums}.union(first.amounts, second.amounts)
        ends = [_signed(line, has_sides=len(columns) > 1) for line in (first, second)]
        return any(
            _is_close(abs(one - other), abs(moved))
            for sums in _by_currency(span.sums, currency)
            for moved in _nets(sums, signs=(1, -1))
            for one, other in product(*ends)
        )

    def fits_running_balance(self, at: int) -> bool | None:
        """Whether a balance line matches the records' running balance. None if they have none."""
        start, end = self.section(at)
        beside = range(max(at - 5, start + 1), min(at + 6, end + 1))
        places = {*beside, *range(start + 1, end + 1)[:10], *range(start + 1, end + 1)[-10:]}
        ends = [each for place in places for each in self._runs[place].ends]
        records = (self.lines[place] for place in places & self.counted if place < end)
        ends += [
            (r.balance, [*r.amounts.values()])
            for r in records
            if r.balance is not None and r.amounts
        ]
        stated = {balance for balance, _ in ends}
        role = self.lines[at].role
        if role is not Role.CLOSING:
            is_signed = role is not Role.OPENING and _is_signed(self.span(start, end).sums)
            signs = (-1,) if is_signed else (1, -1)
            stated |= {b + s * amount for b, amounts in ends for amount in amounts for s in signs}
        return not stated.isdisjoint(_signed(self.lines[at])) if ends else None

    def moves_running_balance(self, at: int) -> bool:
        line = self.lines[at]
        if line.balance is None or abs(line.balance) in map(abs, line.values):
            return False
        beside = []
        for ends, place in (
            (self._runs[at].ends[-1:], at - 1),
            (self._runs[at + 1].ends[:1], at + 1),
        ):
            others = self.lines[place : place + 1]
            beside += ends or [(n.balance, [*n.values]) for n in others if n.balance is not None]
        return bool(beside) and all(
            balance != line.balance
            and abs(balance - line.balance) in map(abs, (*line.values, *own))
            for balance, own in beside
        )

    def _adds_up(self, line: Line, span: Span, *, in_parts: bool) -> bool:
        fits = partial(is_total, line, span.sums, in_parts=in_parts)
        if (is_exact := fits()) or not self._rounding or span.count < 2:
            return is_exact
        after = self.lines[span.after].row if span.after >= 0 else 0
        before = self.lines[span.before].row if span.before < len(self.lines) else inf
        return self._rounding.excuses(fits, (after, before), span.count, line.currency)

    def _may_bound(self, at: int, total: Line) -> bool:
        """Whether a subtotal's group may end at this line: a heading, or a similar subtotal."""
        if at not in self.counted or not self.lines[at].amounts:
            return True
        marks = self.lines[at].role, self.lines[at].gaps
        return any(marks) and marks == (total.role, total.gaps)


def is_total(line: Line, sums: Sums, slack: Decimal = Decimal(0), *, in_parts: bool) -> bool:
    """Whether the line's figures equal the sums. With `in_parts`, only money in or out will do."""
    for own in _by_currency(sums, line.currency):
        columns = {column for column, _, _ in own}
        totals = {name: _sum(v for key, v in own.items() if key[0] == name) for name in columns}
        is_split = in_parts or any(direction not in "+-" for _, _, direction in own)
        nets = _nets(own, signs=(1, -1, 0) if is_split else (1, -1))
        nets += [Decimal(0)] * (in_parts and len({key[2] for key in own}) == 1)  # Nothing came in.
        is_net = line.role and len(columns) > 1 and not line.is_payee_like
        others = nets if is_split or is_net else []
        if line.amounts:
            fits = (
                any(
                    _is_close(amount, each, slack)
                    for each in (totals.get(name, Decimal(0)), *others)
                )
                for name, amount in line.amounts.items()
            )
            if all(fits):
                return True
        elif line.figures:
            sums_ = (*totals.values(), *others)
            fitting = sum(any(_is_close(f, total, slack) for total in sums_) for f in line.figures)
            stated = sum(figure.as_tuple().exponent != 0 for figure in line.figures)
            if fitting >= max(1, min(stated, len(columns))):
                return True
    return False


def is_about(line: Line, span: Span) -> bool:
    """Whether the line is within a third of the sum of several records."""
    totals = [_sum(own.values()) for own in _by_currency(span.sums, line.currency)]
    pairs = product(line.values, totals if span.count > 1 else ())
    return any(3 * abs(value - total) <= abs(total) for value, total in pairs)


def is_near(line: Line, span: Span, largest: Decimal) -> bool:
    """Whether the line is more like a slightly wrong total than like one more record."""
    is_larger = span.count > 1 and any(abs(value) > largest for value in line.values)
    return is_larger or is_about(line, span)


def _is_signed(sums: Sums) -> bool:
    """Whether the amounts are in one column, with their direction given by their sign."""
    return len({key[0] for key in sums}) == 1 and all(key[2] in "+-" for key in sums)


def _by_currency(sums: Sums, currency: str) -> Iterator[Sums]:
    """Yield the sums in this currency. Without one, yield all sums, then each currency's."""
    currencies = {key[1] for key in sums}
    if currency and currencies - {""}:
        currencies = {currency}
    else:
        yield sums
    if currency or len(currencies) > 1:
        yield from ({k: v for k, v in sums.items() if k[1] == code} for code in currencies)


def _nets(sums: Sums, signs: Collection[int]) -> list[Decimal]:
    """Return the net sums under every choice of signs, as any part may be money out."""
    parts: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for (column, _, direction), total in sums.items():
        parts[column, direction if 0 in signs or direction not in "+-" else ""] += total
    nets = [_sum(v for key, v in parts.items() if key[0] == name) for name, _ in parts]
    if len(parts) <= _MOST_PARTS:
        for chosen in product(signs, repeat=len(parts)):
            if any(chosen) or not parts:
                nets.append(_sum(map(mul, chosen, parts.values())))
    return nets


def _signed(line: Line, *, has_sides: bool = False) -> list[Decimal]:
    """Return a balance line's values, in both signs if an overdraft may lack its minus."""
    values = [*line.values]
    is_told = line.direction or (has_sides and line.amounts)
    return [*values, *(-value for value in values)] if is_told else values


def _as_record(line: Line) -> Sums:
    return {
        (name, line.currency, line.direction or "-+"[amount >= 0]): amount
        for name, amount in line.amounts.items()
    }


def _added(sums: Sums, more: Sums) -> Sums:
    return sums | {key: sums.get(key, 0) + total for key, total in more.items()} if more else sums


def _sum(values: Iterable[Decimal]) -> Decimal:
    return sum(values, Decimal(0))


def _is_close(stated: Decimal, total: Decimal, slack: Decimal = Decimal(0)) -> bool:
    """Whether they agree to half a penny, since a total may be rounded or carry a float's error."""
    return abs(stated - total) <= max(slack, Decimal("0.005"))
