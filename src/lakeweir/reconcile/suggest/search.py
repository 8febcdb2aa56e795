"""Finds every pairing that a reference or a name supports."""

from collections import defaultdict
from collections.abc import Sequence

from lakeweir.reconcile.suggest.index import Index, compare_references, nearest
from lakeweir.reconcile.suggest.items import Item
from lakeweir.reconcile.suggest.pairings import Fit, Link, Name, Pairing, Reference, fit_of
from lakeweir.reconcile.suggest.sums import (
    MOST_PARTS,
    MOST_SUMS,
    could_be_part,
    exact_sums,
    part_of,
    quoted_sum,
)

_MOST_OF_A_NAME, _MOST_NAMES, _MOST_MISQUOTED = 16, 6, 6


class Search:
    """The pairings among items that may be matched with each other."""

    def __init__(self, ours: Sequence[Item], theirs: Sequence[Item]) -> None:
        self.pairings: list[Pairing] = []
        self.cut_short: set[Item] = set()
        """Items that may have a pairing, by name or by reference alone, that was not tried."""
        self._index = Index(ours)
        self._crowded_names: set[str] = set()
        links = [link for each in theirs for link in self._links(each)]
        for name in self._crowded_names:
            self.cut_short.update(self._index.by_name[name])
        # Where amount, reference and name all agree, a name alone is no claim on either item.
        claimed = {each for link in links if _is_complete(link) for each in link[:2]}
        by_item: dict[Item, list[Link]] = defaultdict(list)
        for link in links:
            if link.reference or not (link.ours in claimed or link.theirs in claimed):
                self._pair(link)
                if link.name or link.reference == Reference.SAME:
                    by_item[link.ours].append(link)
                    by_item[link.theirs].append(link)
        for whole, own in by_item.items():
            if len(own) > 1:
                self._add_up(whole, own)

    def _links(self, theirs: Item) -> list[Link]:
        names = self._index.names_like(theirs)

        def link(ours: Item) -> Link:
            name = max([names.get(each, Name.NONE) for each in ours.names], default=Name.NONE)
            return Link(ours, theirs, compare_references(ours, theirs), name)

        found = dict.fromkeys((*self._index.quoted_by(theirs), *self._named(theirs, names)))
        links = [link(each) for each in found]
        if theirs in self.cut_short or not any(map(_is_complete, links)):
            others = dict.fromkeys(self._index.misquoted_by(theirs))
            fitting = (e for e in others if e.amount == theirs.amount and e not in found)
            near = [each for each in map(link, fitting) if each.reference]
            near.sort(key=lambda each: (not each.name, abs(theirs.day - each.ours.day)))
            most = max(_MOST_MISQUOTED, sum(bool(each.name) for each in near))
            links += near[:most]
            if near[most:]:
                self.cut_short.update((theirs, *(each.ours for each in near[most:])))
        return links

    def _named(self, theirs: Item, names: dict[str, Name]) -> list[Item]:
        """Return our items with those names, nearest in time, and note where there are more."""
        found: list[Item] = []
        for place, name in enumerate(sorted(names, key=lambda each: -names[each])):
            most = _MOST_OF_A_NAME if place < _MOST_NAMES else 0
            equal = self._index.by_name_and_amount.get((name, theirs.amount), [])
            found += nearest(equal, theirs.day, most)
            found += nearest(self._index.by_name[name], theirs.day, most)
            if len(self._index.by_name[name]) > most:
                self.cut_short.add(theirs)
                self._crowded_names.add(name)
        return found

    def _pair(self, link: Link) -> None:
        fit = fit_of(link.ours.amount, link.theirs.amount)
        if fit is not None and (fit != Fit.PART or link.reference == Reference.SAME):
            self.pairings.append(Pairing((link,), fit))

    def _add_up(self, whole: Item, links: list[Link]) -> None:
        if quoted := quoted_sum(whole, links):
            self.pairings.append(quoted)
            if quoted.fit == Fit.EXACT:
                return
        links = [link for link in links if could_be_part(part_of(link, whole), whole)]
        links.sort(key=lambda e: (-e.reference, -e.name, abs(e.theirs.day - e.ours.day)))
        sums = list(exact_sums(whole, links[:MOST_PARTS]))
        self.pairings += sums
        if len(links) > MOST_PARTS or len(sums) == MOST_SUMS:
            self.cut_short.update(each for link in links for each in link[:2])


def _is_complete(link: Link) -> bool:
    is_quoted = link.reference == Reference.SAME
    return is_quoted and bool(link.name) and link.ours.amount == link.theirs.amount
