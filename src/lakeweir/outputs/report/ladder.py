"""The report's ladder by rung and day. A day is green only where a check that covers it passed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from lakeweir.core.ports import QueryError, Row
from lakeweir.ingest.ledger import Accepted
from lakeweir.outputs.report.daily import day_column
from lakeweir.outputs.report.deliveries import Arrivals
from lakeweir.outputs.report.grid import Calendar, Finding, Mark, calendar_of
from lakeweir.project.meta import Model
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.layers import agreements, is_about_open_delivery
from lakeweir.reconcile.matching import by_currency, result_of
from lakeweir.reconcile.results import Result, Rung, Verdict

_BY_DELIVERY = (Rung.SOURCE_TO_FILE, Rung.FILE_TO_BRONZE, Rung.BRONZE_TO_SILVER)


@dataclass(frozen=True)
class LadderByDay:
    arrivals: Arrivals
    gold: Gold
    quarantined: Sequence[Row]
    business_groups: Mapping[str, list[Row]]

    def calendar(self) -> Calendar:
        findings = self._findings
        # While a backlog is loaded, no rung has been checked whole.
        waiting = {r.rung for r in self.arrivals.health.ladder if r.check_name == "backlog"}
        held = (Finding(f.line, f.day, Mark.NOT_CHECKED, "") for f in findings if f.line in waiting)
        return calendar_of(list(Rung), [*findings, *held], self.arrivals.today)

    def period(self) -> tuple[date, date] | None:
        """Return the first and last business day up to the as-of day, or else of the deliveries."""
        past = [each for each in self._findings if each.day <= self.arrivals.today]
        days = {f.day for f in past if f.line not in _BY_DELIVERY} or {f.day for f in past}
        return (min(days), max(days)) if days else None

    @cached_property
    def _findings(self) -> list[Finding]:
        return [*self._of_deliveries(), *self._of_models(), *self._of_business()]

    def _results(self) -> dict[tuple[Rung, str], list[Result]]:
        results = defaultdict(list)
        for result in self.arrivals.health.ladder:
            if not is_about_open_delivery(result) and not result.check_name.endswith(".expected"):
                results[result.rung, result.check_name.partition(".")[0]].append(result)
        return results

    def _of_deliveries(self) -> Iterator[Finding]:
        arrivals, results = self.arrivals, self._results()
        in_quarantine: Counter[tuple[str, str]] = Counter()
        for row in self.quarantined:
            in_quarantine[row["entity"], row["_delivery"]] += row["records"]
        for rung in _BY_DELIVERY:
            for entity in {accepted.entity for accepted in arrivals.batch.deliveries}:
                deliveries, own = arrivals.batch.of(entity), results[rung, entity]
                named = [(result, _named(result, deliveries)) for result in own]
                for accepted in deliveries:
                    day, is_checked = arrivals.day_of(accepted), arrivals.was_checked(accepted)
                    marks = _marks(named, accepted.delivery) if is_checked and own else None
                    for mark in marks or [Mark.NOT_CHECKED]:
                        yield Finding(rung, day, mark, entity * (mark != Mark.PASS))
                    rows = in_quarantine[entity, accepted.delivery]
                    if rows and rung == Rung.BRONZE_TO_SILVER:
                        note = f"{entity}: {rows:,} in quarantine"
                        yield Finding(rung, day, Mark.EXPLAINED, note)
        for each in arrivals.turned_away:
            if each.is_open:
                note = f"{each.attempt.delivery} is {each.attempt.status}"
                yield Finding(Rung.SOURCE_TO_FILE, each.day, Mark.FAIL, note)
        for entity, day in arrivals.missing:
            yield Finding(Rung.SOURCE_TO_FILE, day, Mark.FAIL, f"nothing from {entity}")

    def _of_models(self) -> Iterator[Finding]:
        models = {model.name: model for model in self.gold.models.values() if model.declared}
        columns = {name: day_column(model, self.gold) for name, model in models.items()}
        dated = {name: (models[name].table, column) for name, column in columns.items() if column}
        days = defaultdict(set)
        for row in self.gold.queries.run("days", dated=dated) if dated else ():
            days[row["model"]].add(row["business_day"])
        results = self._results()
        unbuilt = {step.step for step in self.arrivals.health.current_state.unbuilt}
        for name, (_, column) in dated.items():
            model = models[name]
            rung = Rung.SILVER_TO_GOLD if model.mirrors else Rung.GOLD_TO_REPORT
            statuses = {result.status for result in results[rung, name]} or {Verdict.NOT_CHECKED}
            failing = self._differing_days(model, column) if Verdict.FAIL in statuses else set()
            if Verdict.FAIL in statuses and not failing:
                mark = Mark.UNPLACED
            else:
                is_stale = Verdict.NOT_CHECKED in statuses or name in unbuilt
                mark = Mark.NOT_CHECKED if is_stale else Mark.PASS
            yield from (Finding(rung, day, mark, name * (mark != Mark.PASS)) for day in days[name])
            yield from (Finding(rung, day, Mark.FAIL, name) for day in failing)

    def _differing_days(self, model: Model, column: str) -> set[date]:
        """Return the days on which a summary differs, or none if any difference has no day."""
        if not model.sums or any(column not in declared.by for declared in model.sums):
            return set()
        days = set()
        with suppress(QueryError):
            for agreement in (each for each in agreements(self.gold) if each.model is model):
                declared = next(each for each in model.sums if each is agreement.declared)
                rows = agreement.query(
                    "differing_days",
                    position=list(declared.by).index(column),
                    compared=list(agreement.measures.values()),
                )
                days |= {row["business_day"] for row in rows}
            return set() if None in days else days
        return set()

    def _of_business(self) -> Iterator[Finding]:
        checks = self.arrivals.project.business_checks
        seen: set[date] = set()
        for name, groups in self.business_groups.items():
            by_day = defaultdict(list)
            for group in groups:
                by_day[group["business_day"]].append(group)
            marks = {
                day: {
                    Mark(result_of(name, code, rows, checks[name].tolerance).status.lower())
                    for code, rows in by_currency(of_day)
                }
                for day, of_day in by_day.items()
            }
            undated = [Mark.UNPLACED] if Mark.FAIL in marks.pop(None, ()) else []
            seen |= marks.keys()
            for day, own in marks.items():
                for mark in (*own, *undated):
                    yield Finding(Rung.BUSINESS, day, mark, name * (mark != Mark.PASS))
        for name in checks.keys() - self.business_groups.keys():
            yield from (Finding(Rung.BUSINESS, day, Mark.NOT_CHECKED, name) for day in seen)


def _named(result: Result, deliveries: Sequence[Accepted]) -> set[str]:
    """Return the deliveries that a result's differences name, or none unless all name one."""
    named = set()
    for place in result.differences:
        ids = {
            each.delivery
            for each in deliveries
            if f"{place} ".startswith((f"{each.delivery} ", f"{each.delivery}:"))
            or place.startswith(tuple(f"{path} " for path in each.archive))
        }
        if not ids:
            return set()
        named |= ids
    return named


def _marks(results: list[tuple[Result, set[str]]], delivery: str) -> Iterator[Mark]:
    for result, named in results:
        if result.status == Verdict.NOT_CHECKED:
            yield Mark.NOT_CHECKED
        elif result.status == Verdict.FAIL and not named:
            yield Mark.UNPLACED
        else:
            yield Mark(result.status.lower()) if delivery in named else Mark.PASS
