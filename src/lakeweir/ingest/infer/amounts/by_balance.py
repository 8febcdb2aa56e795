"""Find the amount and its sign from a running balance, whose arithmetic works in any language."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations, pairwise, product

from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.amounts.by_header import unseen_side
from lakeweir.ingest.infer.amounts.directions import known_direction
from lakeweir.ingest.infer.amounts.formula import BLANK, Direction, Formula, Term, one_way, plus
from lakeweir.ingest.infer.currencies import holds_currencies
from lakeweir.ingest.infer.draft import Draft, DraftColumn
from lakeweir.ingest.infer.times import runs_in_time

_ROWS, _COLUMNS, _KINDS = 200, 10, 12  # The most that are searched.
_WHY = "what the running balance moves by"

Step = tuple[Decimal, Sequence[int]]
"""One change in the running balance: its size, and the rows that caused it."""
Order = tuple[tuple[DraftColumn, ...], list[list[int]]]
"""The columns that tell accounts apart, and each account's rows in order."""


@dataclass(frozen=True)
class Statement:
    balance: DraftColumn
    per: tuple[DraftColumn, ...]
    amount: Formula
    fitting: int
    broken: int
    """How many of the balance's steps do not fit. The sample may itself lack a line."""


def find_statement(draft: Draft, likely: Formula | None, *, is_given: bool) -> Statement | None:
    """Find a running balance and the amount formula that best explains it. Ties go to `likely`."""
    head, mark = range(min(_ROWS, len(draft.columns[0].values))), draft.decimal_mark
    numbers = _numbers(draft)
    formulas = [likely] if likely else []
    formulas += [] if is_given else _formulas(numbers, likely, draft)
    moves = {formula: formula.values(mark, len(head)) for formula in formulas}
    found, orders = [], _orders(draft, head) if numbers else []
    for balance in [c for c in numbers if c.label_has(vocabulary.BALANCE)] or numbers:
        for per, steps in _steps_in(orders, balance, mark):
            learnt = [] if is_given else _learnt_directions(numbers, steps, draft)
            for formula, moved in (moves | {f: f.values(mark, len(head)) for f in learnt}).items():
                if balance not in formula.money:
                    fitting = sum(by == sum(moved[row] for row in rows) for by, rows in steps)
                    found.append(Statement(balance, per, formula, fitting, len(steps) - fitting))
    proven = (each for each in found if _is_no_chance(each))
    best = max(proven, key=lambda s: (s.fitting, -s.broken, s.amount is likely), default=None)
    if best and likely and best.amount is not likely and _is_one_round_step(best, mark):
        return None
    return best and _with_its_other_side(best, draft)


def moves_both_ways(amount: Formula, draft: Draft) -> bool:
    """Whether a balance both rises and falls while the amounts are all positive, so lack a sign."""
    sizes = amount.values(draft.decimal_mark, _ROWS)
    for balance in draft.named(vocabulary.BALANCE, "money") if min(sizes) >= 0 else ():
        for _, steps in _steps_in(_orders(draft, range(len(sizes))), balance, draft.decimal_mark):
            fitting = [by for by, rows in steps if abs(by) == sizes[rows[-1]]]
            if 2 * len(fitting) > len(steps) and min(fitting) < 0 < max(fitting):
                return True
    return False


def _numbers(draft: Draft) -> list[DraftColumn]:
    columns = (c for c in draft.columns if c.is_number and not c.label_has(vocabulary.MEASURE))
    paid = [column for column in columns if any(column.numbers(draft.decimal_mark))]
    paid.sort(key=lambda c: (c.type != "money", not c.label_has(vocabulary.BALANCE)))
    return paid[:_COLUMNS]


def _formulas(numbers: list[DraftColumn], likely: Formula | None, draft: Draft) -> list[Formula]:
    """List candidate amount formulas: one column, money in and out, or an amount less its fees."""
    groups = [group for size in (1, 2) for group in combinations(numbers, size)]
    sums = [
        tuple(Term(sign, (column,)) for sign, column in zip(signs, group, strict=True))
        for group in groups
        for signs in product((1, -1), repeat=len(group))
    ]
    simple = [Formula(tuple(sorted(terms, key=lambda term: -term.sign)), _WHY) for terms in sums]
    if not likely:
        return simple
    fees = [c for c in numbers if c.label_has(vocabulary.PART) and c not in likely.money]
    taken = [one_way(fee, -1, draft.decimal_mark) for fee in fees]
    extras = [*((fee,) for fee in taken), *combinations(taken, 2)]
    net = [Formula((*likely.terms, *extra), _WHY, likely.direction) for extra in extras]
    return [replace(likely.negated(), why=_WHY), *simple, *net]


def _orders(draft: Draft, rows: range) -> list[Order]:
    """List the possible row orders (oldest or newest first) for each way of grouping by account."""
    texts = [column for column in draft.of_type("text") if column.is_complete]
    accounts = [(column,) for column in texts if column.label_has(vocabulary.ACCOUNT)]
    mixed = [(c,) for c in texts if len(set(c.values[: len(rows)])) > 1 and holds_currencies(c)]
    orders, ways = [], sorted(runs_in_time(draft)) or (1, -1)
    for per, currency in product((*accounts, ()), ((), *mixed)):
        lines = defaultdict(list)
        for row in rows:
            lines[tuple(column.values[row] for column in (*per, *currency))].append(row)
        orders += [(per, [own[::way] for own in lines.values()]) for way in ways]
    return orders


def _steps_in(
    orders: list[Order], balance: DraftColumn, mark: str
) -> Iterator[tuple[tuple[DraftColumn, ...], list[Step]]]:
    stated = balance.numbers(mark)
    for per, accounts in orders:
        yield per, [step for rows in accounts for step in _steps(stated, rows)]


def _steps(stated: Sequence[Decimal | None], rows: list[int]) -> Iterator[Step]:
    # Some banks give a balance only once a day.
    balances = [(at, each) for at, row in enumerate(rows) if (each := stated[row]) is not None]
    for (start, before), (end, after) in pairwise(balances):
        if after != before:
            yield after - before, rows[start + 1 : end + 1]


def _learnt_directions(
    numbers: list[DraftColumn], steps: list[Step], draft: Draft
) -> Iterator[Formula]:
    """Learn which words of a text column mean money in or out, from how the balance moves."""
    for amount in numbers:
        sizes = amount.numbers(draft.decimal_mark)
        went = {rows[0]: by < 0 for by, rows in steps if abs(by) == sizes[rows[0]] and not rows[1:]}
        if 2 * len(went) > len(steps) and any(went.values()):
            ways = filter(None, (_learnt(column, went) for column in draft.of_type("text")))
            for way in sorted(ways, key=lambda way: len(way.words))[:1]:
                yield Formula((plus(amount),), _WHY, way)


def _learnt(column: DraftColumn, went: dict[int, bool]) -> Direction | None:
    said = Counter(value or BLANK for value in column.values)
    is_few = len(said) == 2 or 2 * len(said) <= said.total()
    if not (is_few and 1 < len(said) <= _KINDS) or holds_currencies(column):
        return known_direction(column)
    seen = {(column.values[row] or BLANK, is_out) for row, is_out in went.items()}
    is_out = dict(seen)
    if len(said) == 2 and len(is_out) == 1:
        is_out = dict.fromkeys(said, not any(is_out.values())) | is_out
    if len(is_out) < max(len(seen), len(said)) or len(set(is_out.values())) == 1:
        return None
    inward, outward = (tuple(w for w in said if is_out[w] is side) for side in (False, True))
    return Direction(column, inward, outward)


def _is_no_chance(found: Statement) -> bool:
    # The less the columns look like money, the more steps it takes: a counter adds up too.
    columns = (found.balance, *found.amount.money)
    if found.balance.label_has(vocabulary.BALANCE):
        return found.fitting > found.broken
    is_money = [column.type == "money" or _has_cents(column) for column in columns]
    least = 1 if all(is_money) and len(columns) == 2 else 2
    is_varied = all(is_money) or len({v for c in found.amount.money for v in c.filled}) > 1
    return is_varied and found.fitting >= least and found.fitting >= 4 * found.broken


def _has_cents(column: DraftColumn) -> bool:
    # A workbook's numbers lose their last zeros, and with them their two decimals.
    return any(re.search(r"[.,]\d[1-9]$", value) for value in column.filled[:_ROWS])


def _is_one_round_step(found: Statement, mark: str) -> bool:
    # One round step is too little to overrule headers that name money in and money out.
    amounts = found.amount.values(mark, _ROWS)
    is_round = all(len(amount.normalize().as_tuple().digits) == 1 for amount in amounts)
    return found.fitting == 1 and len(found.amount.terms) > 1 and is_round


def _with_its_other_side(found: Statement, draft: Draft) -> Statement:
    first, *others = found.amount.terms
    if others or found.amount.direction or not (other := unseen_side(first.money, draft)):
        return found
    went_out = min(first.values(draft.decimal_mark)) < 0
    second = one_way(other, 1 if went_out else -1, draft.decimal_mark)
    terms = (second, first) if went_out else (first, second)
    return replace(found, amount=Formula(terms, _WHY))
