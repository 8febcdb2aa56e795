"""Splits the difference of a business check by cause, down to its items and lines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from lakeweir.core.ports import Row
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.calendar import Calendar
from lakeweir.reconcile.explain.explanation import Split, shares_of
from lakeweir.reconcile.explain.layers import split_of
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.matching.business import by_currency, exposures, groups_of, result_of
from lakeweir.reconcile.matching.decisions import BreakDecision, matched_keys
from lakeweir.reconcile.matching.items import decided_table
from lakeweir.reconcile.matching.sides import comparable, sides_of
from lakeweir.reconcile.totals import Totals


@dataclass(frozen=True)
class BusinessExplainer:
    gold: Gold
    calendar: Calendar
    decisions: Sequence[BreakDecision]
    limit: int

    def explain(self, name: str, check: BusinessCheck, day: date | None) -> Iterator[Split]:
        queries = self.gold.queries
        groups, later = groups_of(name, queries)
        for currency, rows in by_currency(g for g in groups if day in (None, g["business_day"])):
            found = queries.run("business", name=name, currency=currency, day=day, limit=self.limit)
            shares = shares_of(self._with_places(name, check, found, later))
            remarks = (*self._remarks(check, rows), *_cut_off_remark(later, currency))
            result = result_of(name, currency, rows, check.tolerance)
            yield split_of(result, shares, remarks=remarks)

    def _with_places(
        self, name: str, check: BusinessCheck, items: list[Row], later: list[Row]
    ) -> list[Row]:
        """Repeat each item once for each of its lines, with that line's file and row."""
        if not items:
            return []

        def identity(key: str, row: Row) -> tuple[str, str | None]:
            return key, row["counterparty"] if check.compares_counterparties else None

        places, queries = defaultdict(list), self.gold.queries
        decisions = [decision for decision in self.decisions if decision.check == name]
        is_matched = matched_keys(decisions, check) and decided_table(name) in queries.tables
        later_days = {row["business_day"] for row in later}
        for line in queries.run(
            "business_places",
            check=check,
            sides=comparable(sides_of(check, self.gold), self.calendar, self.gold, Totals(queries)),
            matches=decided_table(name) if is_matched else None,
            wanted=None,
            keys=[item["item"] for item in items],
        ):
            is_later = line["business_day"] in later_days
            remark = f", dated {line['business_day']} and so not counted" if is_later else ""
            places[identity(line["item_key"], line)].append(line["place"] + remark)
        return [
            item | {"place": at, "note": "; ".join(_notes(decisions, check, item))}
            for item in items
            for at in places[identity(item["item"], item)] or [None]
        ]

    def _remarks(self, check: BusinessCheck, groups: list[Row]) -> tuple[str, ...]:
        remarks = []
        waiting = {group["business_day"] for group in groups if group["state"] == "not_due"}
        if due := sorted({str(self.calendar.due_on(day, check.due)) for day in waiting}):
            entities = (name for side in sides_of(check, self.gold) for name in side.entities)
            has_schedule = any(self.gold.entities[name].expected for name in entities)
            grace = ", or once the delivery for that day is in or overdue" if has_schedule else ""
            remarks.append(f"{check.causes.not_due} falls due on {', '.join(due)}{grace}.")
        exposed = [e for e in exposures(groups, check.tolerance) if e.exceptions or e.is_over]
        remarks += [f"{e}: {'FAIL' if e.is_over else 'within it'}." for e in exposed[: self.limit]]
        if over := sum(each.is_over for each in exposed[self.limit :]):
            remarks.append(f"And {over:,} more over the limit.")
        return tuple(remarks)


def _notes(decisions: Sequence[BreakDecision], check: BusinessCheck, item: Row) -> Iterator[str]:
    """Yield an item's own note, then who matched it or wrote it off, and why."""
    yield item["note"]
    own = [decision for decision in decisions if decision.covers(item["counterparty"], check)]
    keys = {each.key for each in matched_keys(own, check) if each.goes_by == item["item"]}
    for each in own:
        signed = f"by {each.decided_by} on {each.decided_at:%Y-%m-%d}: {each.reason}"
        if each.action == "match" and each.keys[0] in keys:
            yield f"{' + '.join(each.keys)} matched {signed}"
        elif each.write_off and each.keys[0] == item["item"]:
            yield f"{each.write_off.amount:+,f} accepted {signed}"


def _cut_off_remark(later: list[Row], currency: str | None) -> Iterator[str]:
    if rows := [row for row in later if row["currency"] == currency]:
        ours, theirs = (exact_sum(row[side] for row in rows) for side in ("ours", "theirs"))
        yield (
            f"Lines dated from {min(row['business_day'] for row in rows)} on lie after the run's "
            f"as-of day, and are not counted: ours {ours:,f}, theirs {theirs:,f}."
        )
