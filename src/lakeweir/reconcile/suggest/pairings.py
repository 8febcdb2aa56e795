"""Weighs the evidence for one way of pairing items, and puts it into words."""

from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum
from typing import NamedTuple

from lakeweir.reconcile.suggest.items import Item

USUAL_LAG = range(-5, 91)
"""The days from our line to theirs, within which a pairing needs no reference."""
_FEE_SHARE, _FLAT_FEE_SHARE, _FLAT_FEE = Decimal("0.05"), Decimal("0.1"), 30
_MOST_PEERS = 3
_NEGLIGIBLE_CHANCE = 0.001


class Reference(IntEnum):
    """How alike two items' references are. As in `Name` and `Fit`, the value is a weight."""

    NONE = 0
    NEAR = 4
    SAME = 8


class Name(IntEnum):
    NONE = 0
    SIMILAR = 6
    SAME = 7


class Fit(IntEnum):
    PART = -4
    FEE = 2
    EXACT = 6


class Link(NamedTuple):
    """What the text of one of our items and one of theirs have in common."""

    ours: Item
    theirs: Item
    reference: Reference = Reference.NONE
    name: Name = Name.NONE


def fit_of(ours: Decimal, theirs: Decimal) -> Fit | None:
    """Return how their amount fits ours. A fee lessens a receipt, and adds to a payment."""
    if ours == theirs:
        return Fit.EXACT
    fee, size = ours - theirs, abs(ours)
    if 0 < fee <= size * (_FLAT_FEE_SHARE if fee <= _FLAT_FEE else _FEE_SHARE):
        return Fit.FEE
    return Fit.PART if 0 < theirs < ours or ours < theirs < 0 else None


@dataclass(eq=False, slots=True)
class Pairing:
    """One item and its partners on the other side, with a link to each."""

    links: tuple[Link, ...]
    fit: Fit
    chance: float = 0
    """For a sum that was searched for, how likely the search was to find one by coincidence."""
    items: tuple[Item, ...] = field(init=False)
    reference: Reference = field(init=False)
    name: Name = field(init=False)

    def __post_init__(self) -> None:
        ours, theirs, references, names = zip(*self.links, strict=True)
        self.items = tuple(dict.fromkeys(ours + theirs))
        self.reference, self.name = min(references), min(names)

    def rank(self) -> tuple[float, int]:
        """Order by evidence, and then by closeness in time. Theirs seldom comes before ours."""
        weight = sum(link.reference + link.name for link in self.links) / len(self.links)
        lag = max(3 * -days if days < 0 else days for days in self._lags())
        is_early = min(self._lags()) < USUAL_LAG.start
        return (len(self.links) > 1) + 3 * is_early - weight - self.fit, lag

    def outweighs(self, rival: "Pairing") -> bool:
        """Whether it has all of the rival's evidence, and a kind that the rival lacks."""
        has_all = self.reference >= rival.reference and self.name >= rival.name
        has_more = (self.reference and not rival.reference) or (self.name and not rival.name)
        return has_all and bool(has_more)

    def is_convincing(self) -> bool:
        """Whether the evidence would be enough even if the true partner were not in the books."""
        if self.fit == Fit.PART or any(each.has_other_explanation for each in self.items):
            return False
        is_quoted_whole = self.fit == Fit.EXACT and all(map(_quotes_key, self.links))
        if self.reference == Reference.SAME and (self.name or is_quoted_whole):
            return True
        if any(lag not in USUAL_LAG for lag in self._lags()):
            return False
        peers = max(link.ours.peers for link in self.links)
        if self.reference and self.name:
            return peers <= _MOST_PEERS
        if self.fit != Fit.EXACT or self.chance > _NEGLIGIBLE_CHANCE:
            return False
        if self.reference:
            return peers == 1 and (self.reference == Reference.SAME or _is_odd(self.items[0]))
        if not self.name or any(map(_quotes_another, self.links)):
            return False
        return (
            peers <= _MOST_PEERS
            if self.name == Name.SAME
            else peers == 1 and _is_odd(self.items[0])
        )

    def why(self) -> str:
        """Give the evidence in words, without quoting any line's text."""
        gap = abs(sum(each.source.amount for each in self.items))
        ours = sum(each.is_ours for each in self.items)
        many = f"{len(self.links)} of {'our' if ours > 1 else 'their'} items add up to the amount"
        amount = many if len(self.links) > 1 else "the same amount"
        days = max(map(abs, self._lags()))
        apart = f"{'up to ' * (len(self.links) > 1)}{days:,} day{'s' * (days != 1)} apart"
        evidence = (
            {
                Fit.EXACT: amount,
                Fit.FEE: f"{amount} but for {gap:,f}, which may be a fee",
                Fit.PART: f"a part payment that leaves {gap:,f}",
            }[self.fit],
            {Reference.SAME: "the same reference", Reference.NEAR: "a similar reference"}.get(
                self.reference
            ),
            {Name.SAME: "the same name", Name.SIMILAR: "a similar name"}.get(self.name),
            all(each.day for each in self.items) and (apart if days else "on the same day"),
        )
        said = ", ".join(each for each in evidence if each)
        return f"{said[0].upper()}{said[1:]}."

    def _lags(self) -> list[int]:
        return [link.theirs.day - link.ours.day for link in self.links]


def _quotes_key(link: Link) -> bool:
    """Whether one has the other's whole key. A bare number could be any number."""
    both = (link.ours.key, link.theirs.text), (link.theirs.key, link.ours.text)
    return any(len(key) > 4 and not key.isdigit() and key in text for key, text in both)


def _quotes_another(link: Link) -> bool:
    """Whether theirs has a reference that looks like one of ours, and is not this item's."""
    lengths = set(map(len, link.ours.references))
    return not link.reference and any(len(each) in lengths for each in link.theirs.references)


def _is_odd(item: Item) -> bool:
    """Whether its amount is not round. Strangers often pay the same round amount."""
    return item.amount != 5 * (item.amount / 5).to_integral_value()
