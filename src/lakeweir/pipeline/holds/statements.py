"""Find overlapping statements that disagree about the days that both cover.

A line that the later one words, dates or values otherwise is a second line to Silver. A line that
it only adds is no fault, since banks book some lines late.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from operator import attrgetter
from typing import NamedTuple

from lakeweir.pipeline.holds.pairs import Pair
from lakeweir.pipeline.holds.typed import Clash, Place, Summary, TypedRows


class Line(NamedTuple):
    row: int
    booked: datetime
    amounts: int
    labels: tuple[int, ...]
    content: int


_BY_CONTENT = attrgetter("content")
_BY_AMOUNT, _BY_WORDS = attrgetter("booked", "amounts"), attrgetter("booked", "labels")


@dataclass(frozen=True)
class _Statement:
    content: str
    summary: Summary
    constants: Mapping[int, int]
    """The values that are the same in every line, by the position of their column."""
    lines: Sequence[Line]
    """The lines that another statement may share, in the file's order."""

    def between(self, first: datetime, last: datetime) -> list[Line]:
        return [line for line in self.lines if first <= line.booked <= last]

    def could_have(self, line: Line) -> bool:
        # A statement of one account lacks the lines of another.
        is_alone = self.summary.rows == 1
        return is_alone or all(line.labels[at] == value for at, value in self.constants.items())


def disagreements(
    rows: TypedRows, places: Mapping[str, Place], candidates: Iterable[Pair]
) -> Iterator[Clash]:
    entity, summaries = rows.entity, rows.measured.summaries
    accounts = [*entity.currency_columns, *(entity.balance.per if entity.balance else ())]
    pairs = [
        pair.contents
        for pair in candidates
        if _may_disagree(pair) and not pair.one.differs_from(pair.other, accounts)
    ]
    if not pairs:
        return
    spans = [[summaries[content].times for content in pair] for pair in pairs]
    first, last = min(max(a[0], b[0]) for a, b in spans), max(min(a[1], b[1]) for a, b in spans)
    involved = {content: places[content] for pair in pairs for content in pair}
    lines = defaultdict(list)
    for row in rows.query("lines", involved, first=first, last=last):
        labels = tuple(row[f"label_{at}"] for at in range(len(rows.labels)))
        booked = row["booked"].replace(tzinfo=UTC)
        line = Line(row["source_row"], booked, row["amounts"], labels, row["line"])
        lines[row["content"]].append(line)
    statements = {
        content: _Statement(
            content,
            summaries[content],
            {rows.labels.index(name): v for name, v in summaries[content].constants.items()},
            sorted(lines[content]),
        )
        for content in involved
    }
    for one, other in pairs:
        if clash := _compare(statements[one], statements[other]):
            yield clash


def _may_disagree(pair: Pair) -> bool:
    # Most overlapping statements agree in every line, which their counts already show.
    has_anything = pair.whole.lines or pair.but_words.lines or pair.but_amounts.lines
    return bool(has_anything) and pair.whole.lines < pair.in_common_days[1]


def _compare(one: _Statement, other: _Statement) -> Clash | None:
    (start_a, end_a), (start_b, end_b) = one.summary.times, other.summary.times
    first, last = max(start_a, start_b), min(end_a, end_b)
    ours, theirs = one.between(first, last), other.between(first, last)
    _, only_ours = _match(ours, theirs, _BY_CONTENT)
    _, only_theirs = _match(theirs, ours, _BY_CONTENT)
    if not (ours and theirs and (only_ours or only_theirs)):
        return None
    same, (fewer, more) = len(ours) - len(only_ours), sorted((len(ours), len(theirs)))
    if same and first == last and {_side(only_ours, ours), _side(only_theirs, theirs)} == {-1, 1}:
        return None  # One ends and the other starts in the middle of this day.
    twins, _ = _match(only_ours, only_theirs, _BY_AMOUNT)
    revalued = _match(only_ours, only_theirs, _BY_WORDS)[0] if ours[0].labels else []
    if not same:  # They may be of two accounts, or two tills, which agree only by chance.
        is_all = max(len(twins), len(revalued)) == more
        has_constant = max(one.summary.rows, other.summary.rows) > 1
        if has_constant and one.summary.differs_from(other.summary):
            is_one_account = len(twins) == more > 2 and start_a != start_b and end_a != end_b
        elif start_a == end_a == start_b == end_b:
            is_one_account = is_all
        else:
            is_one_account = is_all or len(twins) == fewer or 5 * len(twins) >= 4 * more
        is_one_price = len(twins) > 1 and len({line.amounts for line in twins}) == 1
        if is_one_price or not (is_one_account and (twins or revalued)):
            return None
    faulty = {
        one.content: twins or revalued or _dropped(one, only_ours, other, only_theirs),
        other.content: _dropped(other, only_theirs, one, only_ours),
    }
    if not (lines := max(faulty.values(), key=len)):
        return None
    nearest = (_nearest(only_ours or ours, lines[0]), _nearest(only_theirs or theirs, lines[0]))
    return Clash(rows=dict(zip(faulty, nearest, strict=True)), lines=len(lines))


def _side(own: Sequence[Line], lines: Sequence[Line]) -> int:
    """Return -1 if a file's unshared lines all come first, 1 if they all come last, or else 0."""
    contents, all_contents = ([line.content for line in each] for each in (own, lines))
    if own and contents == all_contents[: len(own)]:
        return -1
    return int(bool(own) and contents == all_contents[-len(own) :])


def _match(
    lines: Sequence[Line], others: Sequence[Line], trait: Callable[[Line], Hashable]
) -> tuple[list[Line], list[Line]]:
    """Match lines one to one with `others` by `trait`. Return the matched and the unmatched."""
    left = Counter(map(trait, others))
    paired: list[Line] = []
    alone: list[Line] = []
    for line in lines:
        (paired if left[trait(line)] > 0 else alone).append(line)
        left[trait(line)] -= 1
    return paired, alone


def _dropped(
    earlier: _Statement, own: Sequence[Line], later: _Statement, its_own: Sequence[Line]
) -> list[Line]:
    """Return the lines that a later statement lacks, although it covers their time."""
    (start, end), (its_start, its_end) = earlier.summary.times, later.summary.times
    if end > its_end:
        return []
    changed = {line.booked for line in its_own}
    shared = {line.content for line in later.lines}
    at_start = [e.row for e in earlier.lines if e.booked == its_start and e.content in shared]
    is_newest_first = earlier.summary.is_newest_first

    def is_covered(line: Line) -> bool:
        if line.booked == its_end:
            return line.booked in changed and (its_start < its_end or start < its_start)
        if line.booked > its_start or (line.booked == start and line.booked in changed):
            return True
        # On its first day, it has every line from the first that both have.
        if is_newest_first is None or not at_start or line.content in shared:
            return False
        return line.row < max(at_start) if is_newest_first else line.row > min(at_start)

    return [line for line in own if later.could_have(line) and is_covered(line)]


def _nearest(lines: Sequence[Line], to: Line) -> int:
    return min(lines, key=lambda e: (e.amounts != to.amounts, abs(e.booked - to.booked))).row
