"""Fails an entity while too much of one delivery's rows or money is in quarantine."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Row
from lakeweir.ingest.ledger import Accepted
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.layers.measures import Figures, by_currency, currency_sql
from lakeweir.reconcile.layers.rough_worth import rough_worth
from lakeweir.reconcile.results import Result, Rung

_RUNG = Rung.BRONZE_TO_SILVER
_QUARANTINED = "_disposition = 'quarantined'"
_MOST_UNREAD = 10_000
"""The most rows whose unreadable amount is estimated from their text."""


def subject_of(entity: str) -> str:
    return f"quarantine:{entity}"


def is_about_quarantine(result: Result) -> bool:
    return result.check_name.startswith(subject_of(""))


@dataclass
class _Share:
    """The rows and money that are quarantined or stale. Sums are unsigned, so nothing cancels."""

    rows: int = 0
    first: str = ""
    is_unknown: bool = False
    left_out: dict[str | None, Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    valid: dict[str | None, Decimal] = field(default_factory=lambda: defaultdict(Decimal))

    @property
    def where(self) -> str:
        return self.first if self.rows == 1 else f"the first is {self.first}"

    def excess(self, records: int, limit: Decimal) -> Iterator[str]:
        if self.rows * 100 > limit * records:
            yield f"{self.rows:,} of its {records:,} rows"
        if self.is_unknown and limit < 100:
            yield "an amount that was too wide for its cell"
        # A currency that no valid row has may be a typing mistake for the main one.
        largest = max(self.valid.values(), default=0)
        shares = (
            amount / (amount + (self.valid.get(currency) or largest))
            for currency, amount in self.left_out.items()
            if amount
        )
        if (share := max(shares, default=0)) * 100 > limit:
            yield f"{share:.1%} of its money"


def check_quarantine(
    figures: Figures, deliveries: Sequence[Accepted], layers: Sequence[Result]
) -> Iterator[Result]:
    """Check each delivery's quarantined share against the limit, unless `layers` has a problem."""
    name, entity = figures.name, figures.entity
    has_rows = any(result.terms.get("quarantined") for result in layers)
    if any(result.is_problem for result in layers) or not (has_rows or entity.kind == "snapshot"):
        return
    found = _measure(figures) if has_rows else {}
    limit, records = entity.quarantine_limit, {a.delivery: a.reading.rows for a in deliveries}
    places = {
        f"{delivery} has {' and '.join(excess[:2])} in quarantine ({each.where})": each.rows
        for delivery, each in sorted(found.items())
        if (excess := [*each.excess(records.get(delivery, each.rows), limit)])
    }
    if entity.kind == "snapshot":
        places |= _stale(figures, limit)
    result = Result.of(_RUNG, subject_of(name), (sum(places.values()), 0))
    yield result.failing(Cause.MUCH_QUARANTINED, places)


def _stale(figures: Figures, limit: Decimal) -> dict[str, int]:
    """Describe a snapshot's stale rows if over the limit. One unreadable key can cause many."""
    stale, records = _Share(), 0
    for row in _gross(figures, "silver", "_is_stale", as_one=True):
        records += int(row["_rows"])
        stale.rows += int(row["_rows"]) * row["_is_left_out"]
        (stale.left_out if row["_is_left_out"] else stale.valid)[row["_currency"]] += row["_gross"]
    if not (excess := " and ".join([*stale.excess(records, limit)][:2])):
        return {}
    why = "since the latest one has rows that could not be read"
    return {f"Silver has {excess} from an earlier snapshot, {why}": stale.rows}


def _gross(
    figures: Figures, schema: str, is_left_out: str, where: str = "true", *, as_one: bool = False
) -> Iterator[Row]:
    """Yield unsigned sums by delivery and currency. `as_one` uses the first amount's currency."""
    entity, queries = figures.entity, figures.queries
    declared = by_currency(entity, entity.amount_columns, queries)
    if as_one:
        declared = {next(iter(declared), currency_sql(None, queries)): entity.amount_columns}
    for currency, columns in declared.items():
        sums = {column: f"sum(abs({queries.sql.quote(column)}))" for column in columns}
        by = {"_currency": currency, "_is_left_out": is_left_out}
        measure = figures.measure(schema, by, {"_rows": "count(*)", **sums}, where=where)
        for row in figures.kept.totals.of(measure)[0]:
            gross = exact_sum(row[column] or 0 for column in columns)
            yield row | {"_gross": gross, "_is_left_out": row["_is_left_out"] == "true"}


def _measure(figures: Figures) -> dict[str, _Share]:
    entity, queries = figures.entity, figures.queries
    found: dict[str, _Share] = defaultdict(_Share)
    sums = {"rows": "count(*)", "first": "min(_source_row)"}
    by_file = figures.measure("set_aside", {"file": "_source_file"}, sums, where=_QUARANTINED)
    for row in sorted(figures.kept.totals.of(by_file)[0], key=lambda row: -row["rows"]):
        found[row["_delivery"]].rows += int(row["rows"])
        found[row["_delivery"]].first = f"row {row['first']} of {row['file']}"
    money = {c: currency_sql(entity.currency_of(c), queries) for c in entity.amount_columns}
    if not (money and found):
        return found
    for row in (
        *_gross(figures, "silver", "false"),
        *_gross(figures, "set_aside", _QUARANTINED, "_disposition not in ('current', 'excluded')"),
    ):
        if delivery := found.get(row["_delivery"]):
            side = delivery.left_out if row["_is_left_out"] else delivery.valid
            side[row["_currency"]] += row["_gross"]
    context = {"entity": figures.name, "money": money, "most": _MOST_UNREAD}
    for row in queries.run("quarantined_unread", **context):
        unread = [name for at, name in enumerate(money) if row[f"is_empty_{at}"]]
        worth = rough_worth(entity, unread, row["raw_record"] or "", row["reason"])
        if worth is None:
            found[row["_delivery"]].is_unknown = True
        else:
            found[row["_delivery"]].left_out[row["currency"]] += worth
    return found
