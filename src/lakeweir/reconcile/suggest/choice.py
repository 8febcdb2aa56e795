"""Chooses the best pairing for each open break, and says whether it is sure."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain

from lakeweir.core.causes import Cause
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.matching import Break
from lakeweir.reconcile.queries import grouped
from lakeweir.reconcile.suggest.items import Item, sides_of
from lakeweir.reconcile.suggest.leftovers import guesses
from lakeweir.reconcile.suggest.pairings import Pairing
from lakeweir.reconcile.suggest.search import Search


@dataclass(frozen=True)
class Suggestion:
    """Breaks of one check that seem to settle each other. Ours come first, oldest first."""

    items: tuple[Break, ...]
    why: str
    """The evidence, and any doubt. It never quotes a line's text, so it needs no masking."""
    sure: bool

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(each.item_key for each in self.items)

    @property
    def difference(self) -> Decimal:
        """What would stay open after the match, as ours less theirs."""
        return exact_sum(each.amount for each in self.items)


def suggest_matches(
    breaks: Sequence[Break], checks: Mapping[str, BusinessCheck]
) -> list[Suggestion]:
    """Suggest matches, the sure ones first and then by size. No break is in two of them.

    A decided break is in none. It still counts as a rival until a run applies the decision, so
    that recording the sure suggestions makes no others sure.
    """

    def pool(each: Break) -> tuple[str, str | None, str | None]:
        compares = checks[each.check_name].compares_counterparties
        return each.check_name, each.currency, each.counterparty if compares else None

    known = (each for each in breaks if each.check_name in checks)
    usable = (each for each in known if each.amount and each.cause != Cause.EMPTY_AMOUNT)
    found = chain.from_iterable(map(_suggest, grouped(usable, pool).values()))
    return sorted(found, key=lambda s: (not s.sure, -max(abs(e.amount) for e in s.items), s.keys))


def _suggest(breaks: Sequence[Break]) -> Iterator[Suggestion]:
    ours, theirs = sides_of(breaks)
    search = Search(ours, theirs)
    rivals: dict[Item, list[Pairing]] = defaultdict(list)
    for pairing in search.pairings:
        for item in pairing.items:
            rivals[item].append(pairing)
    doubts = {each: _doubt(each, rivals, search.cut_short) for each in search.pairings}
    best_first = sorted(search.pairings, key=lambda each: (bool(doubts[each]), each.rank()))
    taken = {each for each in (*ours, *theirs) if each.source.decided}
    for pairing in chain(best_first, guesses(ours, theirs, taken)):
        if taken.isdisjoint(pairing.items) and _is_matchable(pairing):
            taken.update(pairing.items)
            doubt = doubts.get(pairing, "No reference or name links them.")
            why = f"{pairing.why()} {doubt}".rstrip()
            items = sorted(pairing.items, key=lambda each: (not each.is_ours, each.day))
            yield Suggestion(tuple(each.source for each in items), why, sure=not doubt)


def _doubt(pairing: Pairing, rivals: Mapping[Item, list[Pairing]], cut_short: set[Item]) -> str:
    """Say why a pairing is not sure, or return "" if it is."""
    own = set(pairing.items)
    for rival in (rival for item in pairing.items for rival in rivals[item]):
        is_within = rival is pairing or (rival.fit < pairing.fit and own.issuperset(rival.items))
        if not is_within and not pairing.outweighs(rival):
            return "Another pairing fits too."
    if not (pairing.reference and pairing.name) and not cut_short.isdisjoint(own):
        return "There were too many similar items to try them all."
    return "" if pairing.is_convincing() else "That is too little to be sure."


def _is_matchable(pairing: Pairing) -> bool:
    """Whether its keys differ, and it has one counterparty where only one side names any."""
    sources = [each.source for each in pairing.items]
    parties = {each.counterparty for each in sources} - {None}
    return len(parties) < 2 and len({each.item_key for each in sources}) == len(sources)
