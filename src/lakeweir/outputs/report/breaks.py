"""The report's breaks by cause and age, and each check's bridge from our figure to theirs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import chain, zip_longest

from lakeweir.core.escaping import MASKED
from lakeweir.core.ports import Row
from lakeweir.outputs.report.bounded import Bounded, first
from lakeweir.outputs.report.mask import Mask, currency
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.explain import Item, Split
from lakeweir.reconcile.matching import BREAKS, exposures
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Verdict

AGES = {"Up to 7": 7, "8 to 14": 14, "15 to 30": 30, "Older": None}
_MOST_PLACES, _MOST_EXPOSURES = 4, 3
# The place ends a note. What comes before it quotes the row.
_QUARANTINED_AT = re.compile(r".*, (.+ row \d+ in .+)", re.DOTALL)
_Identity = tuple[str, str | None, str | None]
"""An item's key, counterparty and currency."""


@dataclass(frozen=True)
class Aged:
    cause: str
    not_due: int
    due: tuple[int, ...]
    """How many due breaks fall in each band of `AGES`. A break without a day counts as oldest."""
    sizes: Mapping[str, Decimal]
    """The breaks' unsigned total in each currency."""


@dataclass(frozen=True)
class Break:
    key: str
    counterparty: str | None
    day: date | None
    ours: Decimal
    theirs: Decimal
    places: Bounded[str]


@dataclass(frozen=True)
class Step:
    cause: str
    change: Decimal
    """How much this cause adds to our figure, on the way to theirs."""
    breaks: Bounded[Break]


@dataclass(frozen=True)
class Bridge:
    """The steps from our figure to theirs, for one check in one currency."""

    check: str
    currency: str | None
    status: Verdict
    tables: tuple[str, str]
    ours: Decimal
    theirs: Decimal
    steps: tuple[Step, ...]
    unexplained: Decimal
    over_limit: Bounded[str]

    @property
    def name(self) -> str:
        return f"{self.check} {self.currency or ''}".strip()

    @property
    def change(self) -> Decimal:
        return exact_sum([self.theirs, self.ours.copy_negate()])


def ages_of(queries: Queries) -> tuple[Aged, ...]:
    by_cause = defaultdict(list)
    for row in queries.run("break_ages") if BREAKS in queries.tables else ():
        by_cause[row["cause"]].append(row)
    aged = (_aged(cause, rows) for cause, rows in by_cause.items())
    return tuple(sorted(aged, key=lambda each: (-sum(each.due), -each.not_due, each.cause)))


def _aged(cause: str, rows: list[Row]) -> Aged:
    counts: Counter[str | None] = Counter()
    sizes = defaultdict(list)
    for row in rows:
        age = row["age_days"]
        bands = (n for n, most in AGES.items() if most is None or (age is not None and age <= most))
        counts[next(bands) if row["is_due"] else None] += row["items"]
        if currency(row["currency"]) != MASKED:  # Those that are masked may differ.
            sizes[row["currency"] or ""].append(row["size"])
    totals = {code: exact_sum(amounts) for code, amounts in sizes.items()}
    return Aged(cause, counts[None], tuple(counts[band] for band in AGES), totals)


def worst_first(bridge: Bridge) -> tuple[int, int]:
    """Return a sort key: worst status first, then most breaches of the tolerance."""
    return -list(Verdict).index(bridge.status), -bridge.over_limit.total


@dataclass(frozen=True)
class Bridges:
    checks: Mapping[str, BusinessCheck]
    groups: Mapping[str, list[Row]]
    queries: Queries
    mask: Mask

    def of(self, splits: Sequence[Split]) -> Iterator[Bridge]:
        for name, check in self.checks.items():
            own = [split for split in splits if split.check_name == name]
            keys = [item.key for split in own for share in split.shares for item in share.items]
            rows = self.queries.run("break_items", check=name, keys=keys) if keys else []
            items = {(row["item_key"], row["counterparty"], row["currency"]): row for row in rows}
            yield from (self._bridge(check, split, items) for split in own)

    def _bridge(self, check: BusinessCheck, split: Split, items: Mapping[_Identity, Row]) -> Bridge:
        steps = []
        for share in split.shares:
            rows = ((i, items[i.key, i.counterparty, split.currency]) for i in share.items)
            breaks = Bounded(tuple(self._break(check, *pair) for pair in rows), share.count)
            steps.append(Step(share.cause, share.amount.copy_negate(), breaks))
        groups = (g for g in self.groups[split.check_name] if g["currency"] == split.currency)
        over = (
            str(replace(each, counterparty=self.mask.counterparty(check, each.counterparty)))
            for each in exposures(groups, check.tolerance)
            if each.is_over
        )
        return Bridge(
            check=split.check_name,
            currency=currency(split.currency),
            status=split.status,
            tables=(check.ours.table, check.theirs.table),
            ours=split.left or Decimal(0),
            theirs=split.right or Decimal(0),
            steps=tuple(steps),
            unexplained=(split.unexplained or Decimal(0)).copy_negate(),
            over_limit=first(_MOST_EXPOSURES, over),
        )

    def _break(self, check: BusinessCheck, item: Item, row: Row) -> Break:
        held = _QUARANTINED_AT.fullmatch(row["note"] or "")
        # The sides alternate, so that one with many lines does not crowd the other out.
        sides = ([at for at in item.places if at.startswith(side)] for side in ("ours", "theirs"))
        places = [f"quarantined: {held[1]}"] if held else []
        places += filter(None, chain.from_iterable(zip_longest(*sides)))
        return Break(
            key=self.mask.key(check, item.key),
            counterparty=self.mask.counterparty(check, item.counterparty),
            day=row["business_day"],
            ours=row["ours"],
            theirs=row["theirs"],
            places=first(_MOST_PLACES, places),
        )
