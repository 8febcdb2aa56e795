"""Rung 3 for what is left out: a figure is not sound while much of a delivery is in quarantine."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from lakeweir.intake.ledger import Accepted
from lakeweir.project.rules import Entity
from lakeweir.reconcile.measures import currency_sql
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import MUCH_QUARANTINED, Result, Rung
from lakeweir.reconcile.rough_worth import rough_worth

_RUNG = Rung.BRONZE_TO_SILVER
_MOST_UNREAD = 10_000
"""Rows whose amount is looked for in their text."""


def subject_of(entity: str) -> str:
    return f"quarantine:{entity}"


def is_about_quarantine(result: Result) -> bool:
    return result.check_name.startswith(subject_of(""))


@dataclass
class _Share:
    """Money is added up without its signs, so that payments in and out do not cancel."""

    rows: int = 0
    first: str = ""
    is_unknown: bool = False
    left_out: dict[str | None, Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    sound: dict[str | None, Decimal] = field(default_factory=lambda: defaultdict(Decimal))

    def excess(self, records: int, limit: Decimal) -> Iterator[str]:
        if self.rows * 100 > limit * records:
            yield f"{self.rows:,} of its {records:,} rows"
        if self.is_unknown and limit < 100:
            yield "an amount that was too wide for its cell"
        for currency, amount in self.left_out.items():
            # A currency that no sound row has may be a typing mistake for the main one.
            whole = amount + (self.sound.get(currency) or max(self.sound.values(), default=0))
            if amount * 100 > limit * whole:
                yield f"{amount / whole:.1%} of its money"


def check_quarantine(
    name: str,
    entity: Entity,
    deliveries: Sequence[Accepted],
    layers: Sequence[Result],
    queries: Queries,
) -> Iterator[Result]:
    """Where the `layers` do not add up, no share of them means anything."""
    has_rows = any(result.terms.get("quarantined") for result in layers)
    if any(result.is_problem for result in layers) or not (has_rows or entity.kind == "snapshot"):
        return
    money = {c: currency_sql(entity.currency_of(c), queries) for c in entity.amount_columns}
    found = _measure(name, entity, money, queries) if has_rows else {}
    limit, records = entity.quarantine_limit, {a.delivery: a.reading.rows for a in deliveries}
    places = {
        f"{delivery} has {' and '.join(excess[:2])} in quarantine, from {each.first} on": each.rows
        for delivery, each in sorted(found.items())
        if (excess := [*each.excess(records.get(delivery, each.rows), limit)])
    }
    if entity.kind == "snapshot":
        places |= _stale(name, money, limit, queries)
    result = Result.of(_RUNG, subject_of(name), (sum(places.values()), 0))
    yield result.failing(MUCH_QUARANTINED, places)


def _stale(name: str, money: dict[str, str], limit: Decimal, queries: Queries) -> dict[str, int]:
    """One unreadable key keeps a snapshot from closing any, however many have gone."""
    stale, records = _Share(), 0
    for row in queries.run("stale", entity=name, money=money):
        records += row["records"]
        stale.rows += row["records"] * row["is_stale"]
        (stale.left_out if row["is_stale"] else stale.sound)[row["currency"]] += row["gross"]
    if not (excess := " and ".join([*stale.excess(records, limit)][:2])):
        return {}
    why = "since the latest one has rows that could not be read"
    return {f"Silver has {excess} from an earlier snapshot, {why}": stale.rows}


def _measure(
    name: str,
    entity: Entity,
    money: dict[str, str],
    queries: Queries,
) -> dict[str, _Share]:
    found: dict[str, _Share] = defaultdict(_Share)
    for row in queries.run("quarantined_rows", entity=name):
        found[row["_delivery"]].rows += row["records"]
        found[row["_delivery"]].first = f"row {row['first_row']} of {row['_source_file']}"
    if not (money and found):
        return found
    only = queries.among_deliveries(found)
    for row in queries.run("quarantined_money", entity=name, money=money, only=only):
        delivery = found[row["_delivery"]]
        side = delivery.left_out if row["is_quarantined"] else delivery.sound
        side[row["currency"]] += row["gross"] or 0
    for row in queries.run("quarantined_unread", entity=name, money=money, most=_MOST_UNREAD):
        unread = [name for at, name in enumerate(money) if row[f"is_empty_{at}"]]
        worth = rough_worth(entity, unread, row["raw_record"] or "", row["reason"])
        if worth is None:
            found[row["_delivery"]].is_unknown = True
        else:
            found[row["_delivery"]].left_out[row["currency"]] += worth
    return found
