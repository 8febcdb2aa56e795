"""Prepares breaks for the search: each one's side, open amount, references and names."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain

from lakeweir.core.causes import Cause
from lakeweir.reconcile.matching import KEYLESS, Break
from lakeweir.reconcile.suggest.text import plain, references_in, squeezed, words_in

_EXPLAINED_OTHERWISE = (
    Cause.CURRENCY_MISMATCH,
    Cause.COUNTERPARTY_MISMATCH,
    Cause.STALE_VERSION,
    Cause.QUARANTINED,
    Cause.FUTURE_DATE,
    Cause.DELIVERY_MISSING,
)
_MOST_WITH_A_REFERENCE = 24
_COMMON_SHARE, _COMMON_FROM = 0.15, 8
"""A word is ignored if more than this share of a side, and more than this many items, have it."""


@dataclass(eq=False, slots=True)
class Item:
    """A break, seen from the side that has too much."""

    source: Break
    is_ours: bool
    amount: Decimal
    """What is open, with the sign that its own side gives it."""
    day: int
    key: str
    """Its key in letters and digits, or "" if it has none."""
    text: str
    """Its key and all of its text, likewise."""
    references: set[str]
    names: tuple[str, ...]
    """The distinctive words of each text column."""
    peers: int = 1
    """How many items of its side have this amount."""

    @property
    def has_other_explanation(self) -> bool:
        """Whether its partner may be no open break, or it may be a second payment of its key."""
        is_overpaid = not self.is_ours and bool(self.source.ours)
        return is_overpaid or self.source.cause in _EXPLAINED_OTHERWISE


def sides_of(breaks: Sequence[Break]) -> tuple[list[Item], list[Item]]:
    """Return our items and theirs, oldest first, without the text that many of them share."""
    usual = _usual_values(breaks, is_ours=True) & _usual_values(breaks, is_ours=False)
    items = sorted(
        (_item(each, usual) for each in breaks), key=lambda e: (e.day, e.source.item_key)
    )
    sides = [each for each in items if each.is_ours], [each for each in items if not each.is_ours]
    everywhere = {word for word, n in _word_counts(items).items() if n == len(items) > 3}
    for side in sides:
        most = max(_COMMON_FROM, _COMMON_SHARE * len(side))
        common = everywhere | {word for word, n in _word_counts(side).items() if n > most}
        quoted = Counter(chain.from_iterable(each.references for each in side))
        shared = {reference for reference, n in quoted.items() if n > _MOST_WITH_A_REFERENCE}
        amounts = Counter(each.amount for each in side)
        for item in side:
            names = (" ".join(w for w in name.split() if w not in common) for name in item.names)
            item.names = tuple(dict.fromkeys(name for name in names if len(name) > 2))
            item.references = item.references - shared
            item.peers = amounts[item.amount]
    return sides


def _word_counts(items: Iterable[Item]) -> Counter[str]:
    return Counter(chain.from_iterable({*" ".join(each.names).split()} for each in items))


def _is_ours(source: Break) -> bool:
    return bool(source.ours) and (source.amount > 0) == (source.ours > 0)


def _values(source: Break, is_ours: bool) -> list[str]:
    lines = (line for line in source.lines if line.is_ours == is_ours)
    return list({value: None for line in lines for value in line.texts.values()})


def _usual_values(breaks: Sequence[Break], *, is_ours: bool) -> set[str]:
    """Return the values that most items of a side have, such as a status."""
    side = [_values(each, is_ours) for each in breaks if _is_ours(each) == is_ours]
    return {value for value, n in Counter(chain.from_iterable(side)).items() if 2 * n > len(side)}


def _item(source: Break, usual: set[str]) -> Item:
    is_ours, day = _is_ours(source), source.business_day
    known = (source.item_key, source.currency, source.counterparty)
    texts = [plain(v) for v in _values(source, is_ours) if v not in known and v not in usual]
    key = "" if KEYLESS.match(source.item_key) else plain(source.item_key)
    references = references_in(" ".join(texts)) - {str(day and day.year)}
    named = [*texts, key] if squeezed(key).isalpha() else texts
    return Item(
        source=source,
        is_ours=is_ours,
        amount=source.amount if is_ours else source.amount.copy_negate(),
        day=day.toordinal() if day else 0,
        key=squeezed(key),
        text=squeezed(key + "".join(texts)),
        references=references | references_in(key),
        names=tuple(" ".join(words_in(text)) for text in named),
    )
