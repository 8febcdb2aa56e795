"""Rung 3 for what is left out: a figure is not sound while much of a delivery is in quarantine."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from lakeweir.intake.binding import bound_columns
from lakeweir.intake.ledger import Accepted
from lakeweir.ports import Row
from lakeweir.project.rules import Entity
from lakeweir.reconcile.measures import currency_sql
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import MUCH_QUARANTINED, Result, Rung

_RUNG = Rung.BRONZE_TO_SILVER
_MOST_UNREAD = 10_000
"""Rows whose amount is looked for in their text."""
_ANY_NUMBER = re.compile(r"\d(?:[\d,.' ]*\d)?")
_WITH_PENCE = re.compile(r"(?<![\w.:/])(?:\d{1,3}(?:[,.' ]\d{3})+|\d+)[.,]\d\d(?![\d./:])")


def subject_of(entity: str) -> str:
    return f"quarantine:{entity}"


def is_about_quarantine(result: Result) -> bool:
    return result.check_name.startswith(subject_of(""))


@dataclass
class _Share:
    """Money is added up without its signs, so that payments in and out do not cancel."""

    rows: int = 0
    first: str = ""
    left_out: dict[str | None, Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    sound: dict[str | None, Decimal] = field(default_factory=lambda: defaultdict(Decimal))

    def excess(self, records: int, limit: Decimal) -> Iterator[str]:
        if self.rows * 100 > limit * records:
            yield f"{self.rows:,} of its {records:,} rows"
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
        found[row["_delivery"]].left_out[row["currency"]] += _about(entity, row)
    return found


def _about(entity: Entity, row: Row) -> Decimal:
    """Roughly what an amount is worth that was not read. Large ones break most easily."""
    text, mark = row["raw_record"] or "", entity.file.decimal_mark
    if row["reason"] == "MALFORMED_ROW":
        numbers = _WITH_PENCE.findall(text[:10_000])
        return max((_whole(number, mark) for number in numbers), default=Decimal(0))
    worth, record = Decimal(0), json.loads(text or "{}")
    for at, name in enumerate(entity.amount_columns):
        unit = 100 if entity.columns[name].minor_units else 1
        for column in bound_columns(entity, name, record) if row[f"is_empty_{at}"] else ():
            if number := _ANY_NUMBER.search(record[column] or ""):
                worth += _whole(number[0], mark) / unit
    return worth


def _whole(number: str, mark: str) -> Decimal:
    """Before one or two last digits, either mark is the decimal one."""
    pence = re.search(r"[.,]\d\d?$", number)
    whole = number[: pence.start()] if pence else number.partition(mark)[0]
    return Decimal(re.sub(r"\D", "", whole)[:20])
