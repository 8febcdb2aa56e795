"""The report's one list of what to look at, by money, and the money in doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.ingest.ledger import Amount
from lakeweir.outputs.report.bounded import Bounded, first
from lakeweir.outputs.report.breaks import OpenBreak
from lakeweir.outputs.report.bridges import Bridge, Effect, Step
from lakeweir.outputs.report.money import Money, totals
from lakeweir.outputs.report.owners import Owners
from lakeweir.pipeline.health import Health
from lakeweir.pipeline.verdict import OpenProblem
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.queries import grouped
from lakeweir.reconcile.results import Result

_IN_VIEW, _MOST = 8, 200
_UNCOVERED = (Cause.IN_NO_CHECK, Cause.IN_TWO_CHECKS)


@dataclass(frozen=True)
class Differences:
    """The due breaks of one check, currency and cause."""

    check: str
    step: Step
    largest: OpenBreak | None
    """None if the table of breaks had no room for it."""
    decided: int


@dataclass(frozen=True)
class Concern:
    money: Money | None
    """None where nobody can say how much is at stake."""
    meaning: str
    owner: str
    breaks: Differences | None = None
    problem: OpenProblem | None = None
    table: str = ""
    """The entity or model that the problem is about."""

    @property
    def is_in_total(self) -> bool:
        """Whether its money is added up. One fault in our own tables fails several checks."""
        return bool(self.money) and (not self.problem or self.problem.cause in _UNCOVERED)


@dataclass(frozen=True)
class Concerns:
    in_view: tuple[Concern, ...]
    folded: Bounded[Concern]
    folded_money: tuple[Money, ...]
    in_doubt: tuple[Money, ...]
    uncounted: int
    """How many concerns may put more in doubt than `in_doubt` says."""
    timing: tuple[Money, ...]


def concerns_of(
    health: Health, bridges: Sequence[Bridge], breaks: Sequence[OpenBreak], owners: Owners
) -> Concerns:
    """Rank the concerns of masked health. An unknown amount could be any, so it comes first."""
    bridged = {bridge.check for bridge in bridges}
    others = (
        _of_problem(problem, health, owners)
        for problem in health.problems
        if not (problem.is_break and problem.result and problem.result.check_name in bridged)
    )
    ranked = sorted([*others, *_of_breaks(bridges, breaks, owners)], key=_by_money)
    in_view: list[Concern] = []
    folded: list[Concern] = []
    currencies = set()
    for place, each in enumerate(ranked):
        # Currencies are not converted, so none may crowd another's largest sum out of view.
        code = each.money.currency if each.money and each.is_in_total else None
        is_largest = code is not None and code not in currencies
        (in_view if place < _IN_VIEW or is_largest else folded).append(each)
        currencies.add(code)
    steps = (step for bridge in bridges for step in bridge.steps)
    return Concerns(
        in_view=tuple(in_view),
        folded=first(_MOST, folded),
        folded_money=_total(folded),
        in_doubt=_total(ranked),
        uncounted=sum(not each.is_in_total for each in ranked),
        timing=totals(step.size for step in steps if step.effect == Effect.TIMING),
    )


def _by_money(concern: Concern) -> tuple[bool, Decimal]:
    return (True, -concern.money.amount) if concern.money else (False, Decimal(0))


def _total(concerns: Sequence[Concern]) -> tuple[Money, ...]:
    # Breaks with an empty amount still have the difference of their other lines.
    sums = (c.breaks.step.size if c.breaks else c.is_in_total and c.money for c in concerns)
    return totals(money for money in sums if money)


def _of_breaks(
    bridges: Sequence[Bridge], breaks: Sequence[OpenBreak], owners: Owners
) -> Iterator[Concern]:
    due = (each for each in breaks if each.effect != Effect.TIMING)
    by_step = grouped(due, lambda each: (each.check, each.currency, each.cause))
    for bridge in bridges:
        for step in (step for step in bridge.steps if step.is_due):
            own = by_step.get((bridge.check, bridge.currency, step.cause), [])
            decided = sum(each.decided is not None for each in own)
            found = Differences(bridge.check, step, own[0] if own else None, decided)
            money = None if step.lacks_amounts else step.size
            yield Concern(money, step.meaning, owners.of(*bridge.tables), breaks=found)


def _of_problem(problem: OpenProblem, health: Health, owners: Owners) -> Concern:
    cause, result = Cause.lookup(problem.cause), problem.result
    # The subject of a delivery, a gate or a model begins with its table.
    table = _table_of(result) if result else problem.subject.partition(" ")[0]
    owner = "" if problem.kind in ("hosting", "run") else owners.of(table)
    meaning = cause.meaning if cause else "The two sides differ."
    return Concern(_at_stake(problem, table, health), meaning, owner, problem=problem, table=table)


def _table_of(result: Result) -> str:
    return result.check_name.rpartition(":")[2].partition(".")[0]


def _at_stake(problem: OpenProblem, table: str, health: Health) -> Money | None:
    if problem.cause == Cause.MUCH_QUARANTINED:
        left_out = health.verdict.left_out.amounts
        return _largest([each for each in left_out if each.column.startswith(f"{table}.")])
    for attempt in health.open_deliveries:
        if attempt.stake and problem.about == f"{attempt.entity} {attempt.delivery}":
            return _largest(attempt.stake.amounts)
    result = problem.result
    if not result or not result.currency or result.is_checksum:
        return None
    gap = exact_sum([result.expected or 0, (result.actual or Decimal(0)).copy_negate()])
    return Money(gap.copy_abs(), result.currency) if gap else None


def _largest(amounts: Sequence[Amount]) -> Money | None:
    """Return the largest column's money, since a stake and a win cannot be added."""
    sizes = (Money(each.sum.copy_abs(), each.currency) for each in amounts if each.sum)
    return max(sizes, key=lambda money: money.amount, default=None)
