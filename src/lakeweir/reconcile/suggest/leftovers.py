"""Pairs the items that no reference or name links, by amount and date alone."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter

from lakeweir.reconcile.queries import grouped
from lakeweir.reconcile.suggest.index import nearest
from lakeweir.reconcile.suggest.items import Item
from lakeweir.reconcile.suggest.pairings import USUAL_LAG, Fit, Link, Pairing, fit_of
from lakeweir.reconcile.suggest.sums import MOST_PARTS, chance_of_sum, could_be_part, exact_sums

_FEW, _SMALL_CHANCE = 5, 0.01


def guesses(ours: Sequence[Item], theirs: Sequence[Item], taken: set[Item]) -> Iterator[Pairing]:
    """Yield pairings of items that are not taken. The caller adds to `taken` as it goes."""

    def left(items: Sequence[Item]) -> list[Item]:
        return [each for each in items if each not in taken]

    by_amount = grouped(left(ours), attrgetter("amount"))
    for item in left(theirs):
        equal = by_amount.get(item.amount, [])
        links = _timely(item, nearest(equal, item.day, MOST_PARTS))
        if pairings := [Pairing((link,), Fit.EXACT) for link in links]:
            yield (best := min(pairings, key=Pairing.rank))
            start = max(0, bisect_right(equal, item.day, key=attrgetter("day")) - MOST_PARTS)
            del equal[equal.index(best.links[0].ours, start)]
    for wholes, parts in ((left(theirs), left(ours)), (left(ours), left(theirs))):
        for whole in (each for each in wholes if each not in taken):
            near = [
                e for e in left(nearest(parts, whole.day, MOST_PARTS)) if could_be_part(e, whole)
            ]
            if len(parts) <= _FEW or chance_of_sum(whole, near) < _SMALL_CHANCE:
                yield from exact_sums(whole, _timely(whole, near))
    if len(few := left(ours)) <= MOST_PARTS:  # Among more, some amount is always nearly the same.
        for link in (link for item in left(theirs) for link in _timely(item, few)):
            if fit_of(link.ours.amount, link.theirs.amount) == Fit.FEE:
                yield Pairing((link,), Fit.FEE)


def _timely(item: Item, others: Sequence[Item]) -> list[Link]:
    links = (Link(item, each) if item.is_ours else Link(each, item) for each in others)
    return [link for link in links if link.theirs.day - link.ours.day in USUAL_LAG]
