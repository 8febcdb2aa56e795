"""Finds several items of one side that add up to one item of the other."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from math import gcd

from lakeweir.reconcile.suggest.items import Item
from lakeweir.reconcile.suggest.pairings import Fit, Link, Pairing, Reference, fit_of

MOST_PARTS = 12
"""The most items whose every combination is tried."""
MOST_SUMS = 4


def part_of(link: Link, whole: Item) -> Item:
    return link.theirs if whole.is_ours else link.ours


def quoted_sum(whole: Item, links: Sequence[Link]) -> Pairing | None:
    """Pair an item with all that share its reference, however many, if their total fits."""
    quoted = tuple(link for link in links if link.reference == Reference.SAME)
    if len(quoted) < 2:
        return None
    total = sum((part_of(link, whole).amount for link in quoted), Decimal(0))
    fit = fit_of(whole.amount, total) if whole.is_ours else fit_of(total, whole.amount)
    return Pairing(quoted, fit) if fit in (Fit.EXACT, Fit.FEE) else None


def exact_sums(whole: Item, links: Sequence[Link]) -> Iterator[Pairing]:
    """Yield the combinations that add up. A few are enough to show that none is the only one."""
    parts = [part_of(link, whole) for link in links]
    totals = [Decimal(0)]
    for part in parts:  # The bits of a total's position say which parts it has.
        totals += [total + part.amount for total in totals]
    if whole.amount not in totals:
        return
    found = (at for at, total in enumerate(totals) if total == whole.amount and at.bit_count() > 1)
    for position in islice(found, MOST_SUMS):
        chosen = tuple(link for bit, link in enumerate(links) if position >> bit & 1)
        yield Pairing(chosen, Fit.EXACT, chance_of_sum(whole, parts))


def chance_of_sum(whole: Item, parts: Sequence[Item]) -> float:
    """Estimate how likely a combination is to add up by luck. Round amounts often do."""
    amounts = [each.amount for each in (whole, *parts)]
    places = max(-int(amount.as_tuple().exponent) for amount in amounts)
    units = [int(amount.scaleb(places)) for amount in amounts]
    combinations = (1 << len(parts)) - len(parts) - 1
    return combinations * gcd(*units) / abs(units[0])


def could_be_part(part: Item, whole: Item) -> bool:
    """Whether it is smaller, or has the other sign, as a credit note does."""
    return part.amount < whole.amount if whole.amount > 0 else part.amount > whole.amount
