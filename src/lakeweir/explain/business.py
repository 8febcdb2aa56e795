"""Explaining a business check."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from lakeweir.explain.explanation import Split, shares_of
from lakeweir.explain.layers import split_of
from lakeweir.ports import Row
from lakeweir.project.business import BusinessCheck
from lakeweir.reconcile.business import by_currency, exposures, judge
from lakeweir.reconcile.calendar import Calendar
from lakeweir.reconcile.decisions import BreakDecision, matched_keys
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.sides import sides_of


class BusinessExplainer:
    def __init__(
        self, gold: Gold, calendar: Calendar, decisions: Sequence[BreakDecision], limit: int
    ) -> None:
        self._gold, self._calendar, self._decisions, self._limit = gold, calendar, decisions, limit

    def explain(self, name: str, check: BusinessCheck, day: date | None) -> Iterator[Split]:
        queries = self._gold.queries
        groups = queries.run("business_groups", check=name)
        for currency, rows in by_currency(g for g in groups if day in (None, g["business_day"])):
            found = queries.run(
                "business", check=name, currency=currency, day=day, limit=self._limit
            )
            shares = shares_of(self._with_places(name, check, found))
            yield split_of(
                judge(name, currency, rows, check.tolerance),
                shares,
                remarks=self._remarks(check, rows),
            )

    def _with_places(self, name: str, check: BusinessCheck, items: list[Row]) -> list[Row]:
        """One row for each line that an item is made of."""
        if not items:
            return []
        places = defaultdict(list)
        for line in self._gold.queries.run(
            "business_places",
            sides=sides_of(check, self._gold),
            matches=matched_keys(self._decisions, name),
            keys=[item["item"] for item in items],
        ):
            places[line["item_key"]].append(line["place"])
        return [item | {"place": at} for item in items for at in places[item["item"]] or [None]]

    def _remarks(self, check: BusinessCheck, groups: list[Row]) -> tuple[str, ...]:
        remarks = []
        waiting = {group["business_day"] for group in groups if group["state"] == "not_due"}
        if due := sorted({str(self._calendar.due_on(day, check.due)) for day in waiting}):
            remarks.append(f"{check.causes.not_due} falls due on {', '.join(due)}.")
        exposed = [each for each in exposures(groups, check.tolerance) if each.exceptions]
        remarks += [f"{e}: {'FAIL' if e.is_over else 'within it'}." for e in exposed[: self._limit]]
        if over := sum(each.is_over for each in exposed[self._limit :]):
            remarks.append(f"And {over:,} more over the limit.")
        return tuple(remarks)
