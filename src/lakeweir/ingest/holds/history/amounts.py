"""Amounts that are a hundred or a thousand times out, by how the entity's others are written."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.holds.profile import Amounts
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.rules.entities import Entity

_MANY = 20
"""So many amounts have a median that means something by itself."""
_FAR_APART = 10

Column = Sequence[tuple[str, Amounts]]


@dataclass(frozen=True)
class _Usual:
    """What some files have in common."""

    delivery: str
    low: int
    median: int
    high: int
    """Of their medians, leaving out a tenth at either end."""
    marked: float
    fractional: float
    """Shares of their amounts."""

    @classmethod
    def of(cls, column: Column) -> "_Usual":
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


def unlike_amounts(entity: Entity, column: Column) -> Iterator[tuple[str, Hold]]:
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


def swapped_amounts(entity: Entity, columns: Sequence[Column]) -> Iterator[tuple[str, Hold]]:
    """Without a header, only their sizes show that an amount and its fee have changed places."""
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


def _beside_decimals(entity: Entity, column: Column, usual: _Usual) -> Iterator[tuple[str, Hold]]:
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
    """They are whole and far larger, and have lost the fractions or the mark that others have."""
    is_larger = 20 * usual.high <= amounts.median <= 1000 * usual.median
    if amounts.fractional or amounts.count < 2 or not is_larger:
        return False
    if amounts.is_one_price and amounts.marked:
        return False  # One round price shows no more for being paid often.
    all_whole_by_chance = (1 - usual.fractional) ** amounts.count
    if amounts.hundreds == amounts.count and all_whole_by_chance < 0.2:
        return False  # Round sums. The others' fractions would show in their last two digits.
    return all_whole_by_chance < 0.01 or (not amounts.marked and usual.marked >= 0.5)


def _by_size_alone(entity: Entity, column: Column) -> Iterator[tuple[str, Hold]]:
    """Where all are whole numbers, the rules say which way a hundredfold gap is wrong."""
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
