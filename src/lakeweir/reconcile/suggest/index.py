"""Looks up our items by reference, name and date, in a time that does not grow with the books."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import pairwise
from operator import attrgetter

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from lakeweir.reconcile.suggest.items import Item
from lakeweir.reconcile.suggest.pairings import Name, Reference

_SHORTEST_TYPO, _LONGEST_TYPO = 4, 40
_SHORTEST_SIMILAR, _LEAST_SIMILARITY = 5, 88
_MOST_NAMES = 40


class Index:
    """Our items, by what one of their lines might say about them. Each list is oldest first."""

    def __init__(self, ours: Sequence[Item]) -> None:
        self.by_reference: dict[str, list[Item]] = defaultdict(list)
        self.by_name: dict[str, list[Item]] = defaultdict(list)
        self.by_name_and_amount: dict[tuple[str, Decimal], list[Item]] = defaultdict(list)
        self._by_variant: dict[str, list[Item]] = defaultdict(list)
        self._names_by_stem: dict[str, list[str]] = defaultdict(list)
        self._similar: dict[str, dict[str, Name]] = {}
        for item in ours:
            for reference in item.references:
                self.by_reference[reference].append(item)
            for variant in _variants(item.references):
                self._by_variant[variant].append(item)
            for name in item.names:
                self.by_name[name].append(item)
                self.by_name_and_amount[name, item.amount].append(item)
        for name in self.by_name:
            for stem in _stems(name):
                self._names_by_stem[stem].append(name)

    def quoted_by(self, theirs: Item) -> list[Item]:
        return [each for r in sorted(theirs.references) for each in self.by_reference.get(r, ())]

    def misquoted_by(self, theirs: Item) -> list[Item]:
        """Return items whose reference may be one typo away. `compare_references` tells."""
        variants = sorted(_variants(theirs.references))
        return [each for variant in variants for each in self._by_variant.get(variant, ())]

    def names_like(self, theirs: Item) -> dict[str, Name]:
        found: dict[str, Name] = {}
        for text in theirs.names:
            if text not in self._similar:
                self._similar[text] = self._names_like(text)
            found |= {n: max(v, found.get(n, v)) for n, v in self._similar[text].items()}
        return found

    def _names_like(self, text: str) -> dict[str, Name]:
        """Compare the names that share a rare stem with the text. A common stem says nothing."""
        names: list[str] = []
        for sharing in sorted((self._names_by_stem.get(s, []) for s in _stems(text)), key=len):
            if len(names) + len(sharing) <= _MOST_NAMES:
                names += sharing
        scores = {name: _similarity(name, text) for name in sorted({*names})}
        least = 100 if 100 in scores.values() else _LEAST_SIMILARITY  # Typos come second.
        return {name: _likeness(name, text) for name, score in scores.items() if score >= least}


def compare_references(ours: Item, theirs: Item) -> Reference:
    """A near reference has one character wrong, missing or added, or two neighbours swapped."""
    if not ours.references.isdisjoint(theirs.references):
        return Reference.SAME
    for own in ours.references:
        for other in theirs.references if len(own) >= _SHORTEST_TYPO else ():
            if OSA.distance(own, other, score_cutoff=1) == 1:
                return Reference.NEAR
    return Reference.NONE


def nearest(items: Sequence[Item], day: int, most: int) -> Sequence[Item]:
    """Return at most `most` of the items around a day, mostly earlier ones. They are in order."""
    after = bisect_right(items, day, key=attrgetter("day"))
    end = min(len(items), max(most, after + most // 4))
    return items[max(0, end - most) : end]


def _similarity(name: str, text: str) -> float:
    """Score from 0 to 100 how well the shorter is found in the longer, or has its words."""
    own, other = name.replace(" ", ""), text.replace(" ", "")
    if {*name.split()} <= {*text.split()}:
        return 100
    is_long_enough = min(len(own), len(other)) >= _SHORTEST_SIMILAR
    return fuzz.partial_ratio(own, other, score_cutoff=_LEAST_SIMILARITY) if is_long_enough else 0


def _likeness(name: str, text: str) -> Name:
    """Grade a similar name. A single word could be a surname, a town or a category."""
    own, other = name.split(), text.split()
    is_same = len(own) > 1 and ("".join(own) == "".join(other) or {*own} <= {*other})
    return Name.SAME if is_same else Name.SIMILAR


def _variants(references: Iterable[str]) -> set[str]:
    """Each reference, whole and less one character. Two that are one typo apart share a variant."""
    usable = (each for each in references if _SHORTEST_TYPO - 1 <= len(each) <= _LONGEST_TYPO)
    return {each[:at] + each[at + 1 :] for each in usable for at in range(len(each) + 1)}


def _stems(name: str) -> list[str]:
    """Return pieces of a name, of which some survive a typo or its being cut short."""
    words = name.split()
    starts = ["".join(words[at : at + 3]) for at in range(len(words))]
    ends = (f"{end} {b[:3]}" for a, b in pairwise(words) for end in (a[:2], a[-3:]))
    return sorted({start[:length] for start in starts for length in (4, 7, 10)}.union(ends))
