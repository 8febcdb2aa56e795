"""Finds opening and closing balance lines, and checks them against the records between them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby, pairwise, product
from math import gcd

from lakeweir.ingest.readers.table.labels import Role, are_akin, stem_of
from lakeweir.ingest.readers.table.lines import Line
from lakeweir.ingest.readers.table.shape import RecordShape, has_digit
from lakeweir.ingest.readers.total_lines.arithmetic import Span, SummedTable

_LOOKED_BACK = 4
_ODDS = 100


def with_balances(lines: Sequence[Line], starts: Sequence[int], shape: RecordShape) -> list[Line]:
    """Mark the first and last lines of each section, if they look like a pair of balances."""
    marked = [*lines]
    for start, end in pairwise([0, *starts, len(lines)]):
        body = [at for at in range(start, end) if not lines[at].is_title]
        for at in body[:1] + body[-1:]:
            line = lines[at]
            if line.balance is not None and not (line.amounts or line.role or line.has_key):
                marked[at] = line.changed(role=Role.BALANCE, is_plain=True, figures=[line.balance])
        stated = [at for at in body if lines[at].values]
        if len(stated) > 1:
            first, last = marked[stated[0]], marked[stated[-1]]
            marked[stated[0]], marked[stated[-1]] = _as_pair(first, last, shape)
    return marked


def _as_pair(first: Line, last: Line, shape: RecordShape) -> list[Line]:
    ends = [first, last]
    if any(map(_moves_the_balance, ends)):
        return ends
    roles, is_akin = {first.role, last.role}, are_akin(first.label, last.label, ())
    if roles == {Role.OPENING, Role.CLOSING}:
        are_unlike = first.is_record and last.is_record and not is_akin
        return [line.changed(is_plain=True, is_payee_like=are_unlike) for line in ends]
    # `Balance at 1 June` is a balance, and `Balance transfer` is not.
    is_vague = any(line.is_record and not has_digit(line.label) for line in ends)
    is_paid = last.has_key or (is_vague and not is_akin)
    if Role.BALANCE in roles and roles & {Role.OPENING, Role.CLOSING} and not is_paid:
        is_plain = first.is_plain or last.is_plain
        return [n.changed(is_plain=is_plain, is_payee_like=is_vague and n.is_record) for n in ends]
    if any(line.role or line.has_key for line in ends):
        return ends
    others = {text for name in shape.texts for text in shape.sample(name, first.row, last.row)}
    own = (" ".join(c for c in line.cells if c in line.label and c not in others) for line in ends)
    if not are_akin(next(own), next(own), others):
        return ends
    if any(line.is_record for line in ends):
        return [line.changed(is_singled_out=True) for line in ends]
    return [line.changed(role=Role.BALANCE, is_plain=True) for line in ends]


def agreeing_balances(
    table: SummedTable, others: Collection[int], named: Collection[int]
) -> Iterator[tuple[Sequence[int], Span | None]]:
    """Yield the positions of lines that the sums prove to be balances, with the records between.

    `named` are those that `file.skip_rows` names. Lines that may as well be payments come without
    records, since they prove nothing.
    """
    lines = table.lines
    unworded = (at for at in sorted(named) if lines[at].is_record and not lines[at].role)
    for first, second in pairwise(unworded):
        if (span := table.span(first, second)).count and table.leads(
            lines[first], lines[second], span
        ):
            yield [first, second], span
    places = [
        at
        for at, line in enumerate(lines)
        if line.values and (_is_worded(line) or not (line.role or line.is_record or at in others))
    ]
    # If balances appear only in the running balance's column, a line with an amount is no balance.
    are_apart = any(
        _is_stated(n) and n.balance is not None and not (n.amounts or n.is_title) for n in lines
    )
    places = [
        at
        for at in places
        if not (_moves_the_balance(lines[at]) or (are_apart and lines[at].is_record))
    ]
    eligible = {*places}
    worded = [at for at in places if _is_worded(lines[at])]
    pairs = {(a, b) for n, b in enumerate(worded) for a in worded[max(0, n - _LOOKED_BACK) : n]}
    pairs |= {*pairwise(at for at in worded if lines[at].is_plain)}
    pairs |= {pair for pair in pairwise(places) if any(lines[at].is_plain for at in pair)}
    spans = {pair: span for pair in sorted(pairs) if (span := table.span(*pair)).count}
    led = [(a, b) for (a, b), span in spans.items() if table.leads(lines[a], lines[b], span)]
    led = _without_payments(table, led)
    # Payments may be called `Balance`, and two of many may differ by what lies between them.
    linked = {at for pair in led for at in pair}
    payees = {at for at in worded if lines[at].is_record}
    amid = {at for at in payees if not table.is_at_edge(at)}
    is_chain = 2 * len(linked) > len(worded) - len(payees - linked)
    is_unbroken = len(worded) > 2 and {*pairwise(worded)} <= {*led}
    is_daily = is_unbroken and _recur([lines[at] for at in worded])
    for first, second in led:
        ends, span = (lines[first], lines[second]), spans[first, second]
        is_telling = all(line.is_plain for line in ends) or ends[0].label != ends[1].label
        is_chance = not (is_unbroken or amid.isdisjoint((first, second)))
        if is_chance or not (_is_pair(*ends) or (is_chain and (is_telling or is_daily))):
            continue
        unsure = [at for at in {first, second}.difference(named) if _may_be_paid(lines[at])]
        if unsure and not is_daily and _are_round(*ends):
            yield unsure, None
        else:
            between = eligible.intersection(range(first, second)) - table.counted
            yield [first, second, *between], span
    for at in worded:
        if not lines[at].is_record and table.fits_running_balance(at):
            yield [at], table.span(at, at)


def disagreeing_balance(
    table: SummedTable, roles: Mapping[int, Role], records: Collection[int]
) -> int | None:
    """Return the position of the first balance line that the records do not add up to."""
    lines = table.lines
    stated = [at for at, line in enumerate(lines) if _is_stated(line) and at not in records]
    for (section, _), group in groupby(
        sorted(stated, key=lambda at: (table.section(at), lines[at].currency)),
        lambda at: (table.section(at), lines[at].currency),
    ):
        places = [*group]
        blocks = [[*block] for _, block in groupby(places, lambda at: table.span(-1, at).count)]
        # Both may stand above the records, or both below them.
        for before, after in pairwise(blocks) if blocks[1:] else [(places, places)]:
            span = table.span(before[-1], after[0]) if blocks[1:] else table.span(*section)
            across = product(before[-_LOOKED_BACK:], after[:_LOOKED_BACK])
            pairs = [(a, b) for a, b in across if _is_pair(lines[a], lines[b], is_known=a in roles)]
            if pairs and not any(table.leads(lines[a], lines[b], span) for a, b in pairs):
                return max(pairs[0], key=lambda at: (lines[at].role is Role.CLOSING, at))
        for at in places:
            # With an amount, it may be a payment that has a running balance like any other.
            line = lines[at]
            may_be_paid = line.has_key or (line.role is Role.BALANCE and line.amounts)
            if not (at in roles or may_be_paid) and table.fits_running_balance(at) is False:
                return at
    return _across_sections(table, stated)


def _across_sections(table: SummedTable, stated: Sequence[int]) -> int | None:
    """Check a statement that opens in one section and closes in another, such as its last page."""
    lines = table.lines
    ends = [at for at in stated if lines[at].role is not Role.BALANCE]
    if len(ends) != 2 or table.section(ends[0]) == table.section(ends[1]):
        return None
    one, other = (lines[at] for at in ends)
    is_pair = one.role is not other.role and one.currency == other.currency
    return ends[1] if is_pair and not table.leads(one, other, table.span(-1, len(lines))) else None


def _without_payments(table: SummedTable, led: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Drop candidate balance pairs that include a line already proved to be a payment."""
    lines = table.lines
    plain = (pair for pair in led if all(_is_stated(lines[at]) for at in pair))
    paid = {at for pair in plain for at in range(*pair) if lines[at].is_record} & table.counted
    return [pair for pair in led if paid.isdisjoint(pair)]


def _recur(lines: Sequence[Line]) -> bool:
    """Whether the lines repeat a label as daily balances do. Three records alone are too few."""
    labels = Counter(stem_of([line.label]) for line in lines)
    times = [labels[stem_of([line.label])] for line in lines if line.is_record]
    return 1 not in times and (len(lines) > 3 or len(times) < len(lines))


def _may_be_paid(line: Line) -> bool:
    return _is_worded(line) and (line.is_record or line.is_payee_like)


def _are_round(*lines: Line) -> bool:
    """Whether the amounts are so round that they may well add up by chance."""
    sizes = [int(abs(value) * 10_000) for line in lines for value in line.values]
    return max(sizes) <= _ODDS * gcd(*sizes)


def _moves_the_balance(line: Line) -> bool:
    """Whether a line looks like a record, and its running balance is not just its own amount."""
    if line.balance is None or not line.is_record:
        return False
    return abs(line.balance) not in map(abs, line.values)


def _is_worded(line: Line) -> bool:
    return bool(line.role and line.role.is_balance)


def _is_stated(line: Line) -> bool:
    """Whether a line plainly states a balance. A bare `Balance` in a title may be today's."""
    is_vague = line.is_title and line.role is Role.BALANCE
    return _is_worded(line) and line.is_plain and bool(line.values) and not is_vague


def _is_pair(first: Line, second: Line, *, is_known: bool = False) -> bool:
    """Whether two lines may open and close one statement. Two opening balances are two accounts."""
    ends = (first, second)
    may_be_payments = all(line.is_identified and line.amounts for line in ends)
    if first.role is second.role is Role.BALANCE:
        is_telling = first.is_plain and second.is_plain and first.label != second.label
        return first is not second and (is_known or is_telling or not may_be_payments)
    return first.role is not second.role and any(line.is_plain for line in ends)
