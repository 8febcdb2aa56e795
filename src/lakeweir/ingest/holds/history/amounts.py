"""Find amounts whose size or sign is unlike those in the entity's other files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.holds.profile import Amounts, Column, Findings, Profile, Side, Signs
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted
from lakeweir.project.rules.entities import Entity

_MANY = 20
"""The fewest amounts that a file needs for its median alone to be compared."""
_FAR_APART = 10
_ENOUGH, _JUMP = 5, 50
"""How many amounts two snapshots need to be compared, and the factor in size that holds one."""
_LIKE_THE_OTHERS = "Have it exported like the others."
_CHANCE = 0.01


@dataclass(frozen=True)
class _Usual:
    delivery: str
    low: int
    median: int
    high: int
    """`low`, `median` and `high` are of the files' medians, without a tenth at either end."""
    marked: float
    fractional: float
    """The shares of the amounts that have a decimal mark, and a fraction."""

    @classmethod
    def of(cls, column: Column[Amounts]) -> "_Usual":
        ranked = sorted(column, key=lambda each: each[1].median)
        (delivery, middle), tenth = ranked[len(ranked) // 2], len(ranked) // 10
        count = sum(amounts.count for _, amounts in column)
        return cls(
            delivery=delivery,
            low=ranked[tenth][1].median,
            median=middle.median,
            high=ranked[-1 - tenth][1].median,
            marked=sum(amounts.marked for _, amounts in column) / count,
            fractional=sum(amounts.fractional for _, amounts in column) / (count + 1),
        )


def unlike_amounts(entity: Entity, column: Column[Amounts]) -> Findings:
    rules = entity.columns[column[0][1].column]
    currencies = defaultdict(list)
    for delivery, amounts in column:
        currencies[amounts.currency].append((delivery, amounts))
    for alike in currencies.values():
        decimal = [(d, amounts) for d, amounts in alike if amounts.marked > amounts.grouped]
        if decimal and not rules.minor_units:
            fractional = [(d, amounts) for d, amounts in decimal if amounts.fractional]
            yield from _beside_decimals(entity, alike, _Usual.of(fractional or decimal))
        else:
            yield from _by_size_alone(entity, alike)


def swapped_amounts(entity: Entity, columns: Sequence[Column[Amounts]]) -> Findings:
    """Hold a headerless file in which two money columns look swapped, judging by their sizes."""
    for one, other in combinations(columns, 2) if entity.file.header else ():
        # Only amounts of the same rows: a debit and a credit may be of any size.
        beside = {(d, a.file, a.currency, a.row, a.count): a.median for d, a in other}
        smaller, larger = [], []
        for delivery, own in (each for each in one if each[1].count > 2):
            size = beside.get((delivery, own.file, own.currency, own.row, own.count), own.median)
            smaller += [(delivery, own)] * (own.median * _FAR_APART <= size)
            larger += [(delivery, own)] * (size * _FAR_APART <= own.median)
        usual, odd = sorted((larger, smaller), key=len, reverse=True)
        for delivery, own in odd:
            detail = f"and {other[0][1].column} have each other's size, unlike in {usual[0][0]}"
            remedy = "Have the file exported with its columns in the order of `file.header`."
            yield delivery, own.hold(Cause.SCHEMA_DRIFT, detail, remedy, usual[0][0])


def _beside_decimals(entity: Entity, column: Column[Amounts], usual: _Usual) -> Findings:
    for delivery, amounts in column:
        has_two_places = entity.columns[amounts.column].decimals <= 2
        is_small = amounts.median * 20 <= usual.low
        if has_two_places and amounts.grouped == amounts.marked > 0 and is_small:
            detail = f"has three digits after each decimal mark, unlike in {usual.delivery}"
            remedy = remedies.other_mark(entity)
            yield delivery, amounts.hold(Cause.OTHER_DECIMAL_MARK, detail, remedy, usual.delivery)
        elif _are_minor_units(amounts, usual):
            yield delivery, _other_unit(entity, amounts, usual)


def _are_minor_units(amounts: Amounts, usual: _Usual) -> bool:
    """Whether amounts look like pence for pounds: whole, and far larger than in other files."""
    is_larger = 20 * usual.high <= amounts.median <= 1000 * usual.median
    if amounts.fractional or amounts.count < 2 or not is_larger:
        return False
    if amounts.is_one_price and amounts.marked:
        return False  # One round price shows no more for being paid often.
    all_whole_by_chance = (1 - usual.fractional) ** amounts.count
    if amounts.hundreds == amounts.count and all_whole_by_chance < 0.2:
        return False  # Round sums. The others' fractions would show in their last two digits.
    return all_whole_by_chance < 0.01 or (not amounts.marked and usual.marked >= 0.5)


def _by_size_alone(entity: Entity, column: Column[Amounts]) -> Findings:
    """Hold files whose typical amount is about 100 times too large or small for the others."""
    is_minor = entity.columns[column[0][1].column].minor_units
    large = [each for each in column if each[1].count >= _MANY]
    ranked = sorted(large, key=lambda each: each[1].median)
    for at in range(1, len(ranked)):
        if 50 <= ranked[at][1].median / ranked[at - 1][1].median <= 200:
            right, wrong = (ranked[at:], ranked[:at]) if is_minor else (ranked[:at], ranked[at:])
            if len(wrong) > 3 * len(right):
                right, wrong = wrong, right
            usual = _Usual.of(right)
            yield from ((d, _other_unit(entity, amounts, usual)) for d, amounts in wrong)
            return


def _other_unit(entity: Entity, amounts: Amounts, usual: _Usual) -> Hold:
    own, theirs = (Decimal(size) / 100 for size in (amounts.median, usual.median))
    detail = (
        f"is in whole numbers around {own:,f}, and in {usual.delivery} around {theirs:,f}, "
        "as if one were in minor units and the other not"
    )
    remedy = remedies.other_unit(entity, amounts.column)
    return amounts.hold(Cause.OTHER_UNIT, detail, remedy, usual.delivery)


def unlike_the_last(snapshot: Accepted, before: Accepted) -> Hold | None:
    """Hold a snapshot whose amounts differ from the last one's in size or sign."""
    now, last = (each.reading.profile or Profile() for each in (snapshot, before))
    return next(_changes(now, last, before.delivery), None)


def _changes(now: Profile, last: Profile, before: str) -> Iterator[Hold]:
    """Yield holds where the first money column has jumped in size, or flipped its signs."""
    first = {signs.column for signs in now.signs}
    for own in (each for each in now.amounts if each.column in first and each.count >= _ENOUGH):
        alike = (a for a in last.amounts if (a.column, a.currency) == (own.column, own.currency))
        sizes = [sorted((own.median, each.median)) for each in alike if each.count >= _ENOUGH]
        if sizes and all(small * _JUMP <= large for small, large in sizes):
            detail = (
                f"is over {_JUMP} times as large or as small as in {before}, as in another unit"
            )
            yield own.hold(Cause.OTHER_UNIT, detail, _LIKE_THE_OTHERS, before)
    negative, count = sum(s.negative for s in last.signs), sum(s.count for s in last.signs)
    for signs in now.signs if count >= _ENOUGH else ():
        is_flipped = abs(signs.negative / signs.count - negative / count) >= 0.8
        if is_flipped and signs.count >= _ENOUGH:
            detail = f"has the opposite signs of those in {before}"
            yield signs.hold(Cause.SCHEMA_DRIFT, detail, _LIKE_THE_OTHERS, before)


def lost_signs(column: Column[Signs], deliveries: Sequence[Accepted]) -> Findings:
    signed = [(delivery, signs) for delivery, signs in column if signs.negative]
    if not signed:
        return
    headers = {(a.delivery, s.name): s.columns for a in deliveries for s in a.reading.sources}
    known = {name for delivery, signs in signed for name in headers[delivery, signs.file]}
    positive = 1 - sum(s.negative for _, s in signed) / (sum(s.count for _, s in signed) + 1)
    other, usual = signed[0]
    for delivery, signs in column:
        is_no_chance = positive**signs.count < _CHANCE
        suspects = [n for n in signs.directions if n not in known or n in signs.switches]
        suspects += [name for name in signs.switches if name not in known and is_no_chance]
        if suspects:
            detail = (
                f"is never negative, unlike in {usual.file} of {other}, "
                f"and no rule reads {suspects[0]}, which may give its sign"
            )
            remedy = remedies.other_sign(signs.column, suspects[0])
            yield delivery, signs.hold(Cause.SCHEMA_DRIFT, detail, remedy, other)


def flipped_signs(column: Column[Side]) -> Findings:
    """Hold files whose debit or credit column has the opposite sign to that of most files."""
    telling = [(d, side) for d, side in column if side.count > 2]  # One or two may be reversals.
    ways = {
        "positive": [(delivery, side) for delivery, side in telling if not side.negative],
        "negative": [(delivery, side) for delivery, side in telling if side.negative == side.count],
    }
    usual, odd = sorted(ways, key=lambda way: -len(ways[way]))
    for delivery, side in ways[odd]:
        other, example = ways[usual][0]
        detail = f"is always {odd}, and in {example.file} of {other} always {usual}"
        remedy = (
            "Have it exported like the others. "
            f"A rule that computes with abs({side.column}) reads both, if no row is a reversal."
        )
        yield delivery, side.hold(Cause.SCHEMA_DRIFT, detail, remedy, other)
