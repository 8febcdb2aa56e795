"""The report's one list of what to look at, by money, and the money in doubt."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.ingest.ledger import Amount
from lakeweir.outputs.report.breaks import OpenBreak
from lakeweir.outputs.report.bridges import Bridge, Effect, Step
from lakeweir.outputs.report.first_screen.actions import about_breaks, about_problem
from lakeweir.outputs.report.first_screen.left_out import LeftOut
from lakeweir.outputs.report.first_screen.owners import Owners
from lakeweir.outputs.report.money import Money, totals
from lakeweir.pipeline.health import Health
from lakeweir.pipeline.verdict import OpenProblem
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.queries import grouped
from lakeweir.reconcile.results import Result

_IN_VIEW = 5
_UNCOVERED = (Cause.IN_NO_CHECK, Cause.IN_TWO_CHECKS)


@dataclass(frozen=True)
class Differences:
    """The due breaks of one check, currency and cause."""

    check: str
    step: Step
    largest: OpenBreak | None
    """None if the table of breaks had no room for it."""
    decided: int
    quarantined_at: tuple[str, ...]
    """The quarantined rows that the breaks cite."""


@dataclass(frozen=True)
class Concern:
    money: Money | None
    """What it adds to the money in doubt."""
    is_open_ended: bool
    """Whether it may put more in doubt than `money`."""
    meaning: str
    owner: str
    action: str
    breaks: Differences | None = None
    problem: OpenProblem | None = None
    table: str = ""
    """The entity or model that the problem is about."""
    hint: Money | None = None
    """A figure that is not added up, since one fault in our own tables fails several checks."""
    left_out: LeftOut | None = None


@dataclass(frozen=True)
class InCurrency:
    """The concerns that add up to one currency's money in doubt, largest first."""

    total: Money
    in_view: tuple[Concern, ...]
    folded: tuple[Concern, ...]

    @property
    def folded_money(self) -> tuple[Money, ...]:
        return totals(each.money for each in self.folded if each.money)


@dataclass(frozen=True)
class Concerns:
    unknown: tuple[Concern, ...]
    currencies: tuple[InCurrency, ...]
    timing: tuple[Money, ...]

    @property
    def in_doubt(self) -> list[Money]:
        return [each.total for each in self.currencies]

    @property
    def open_ended(self) -> list[Concern]:
        sums = (each for currency in self.currencies for each in currency.in_view)
        return [each for each in (*self.unknown, *sums) if each.is_open_ended]


def concerns_of(
    health: Health,
    bridges: Sequence[Bridge],
    breaks: Sequence[OpenBreak],
    left_out: Mapping[str, LeftOut],
    owners: Owners,
) -> Concerns:
    """List the concerns of masked health. Quarantined rows that breaks cite come under those."""
    bridged = {bridge.check for bridge in bridges}
    problems = (
        _of_problem(problem, health, left_out, owners)
        for problem in health.problems
        if problem.kind != "period"  # It puts nothing in doubt, and has a list of its own.
        and not (problem.is_break and problem.result and problem.result.check_name in bridged)
    )
    others = (each for each in problems if not each.left_out or each.left_out.uncited)
    steps = (step for bridge in bridges for step in bridge.steps)
    timing = totals(step.size for step in steps if step.effect == Effect.TIMING)
    return arranged([*others, *_of_breaks(bridges, breaks, owners)], timing)


def arranged(concerns: Sequence[Concern], timing: tuple[Money, ...]) -> Concerns:
    """Put unknown amounts first, and then each currency by itself, since none is converted."""
    ranked = sorted(concerns, key=_by_money)
    currencies = []
    for total in totals(each.money for each in ranked if each.money):
        own = [each for each in ranked if each.money and each.money.code == total.code]
        cut = max([_IN_VIEW, *(n for n, each in enumerate(own, 1) if each.is_open_ended)])
        currencies.append(InCurrency(total, tuple(own[:cut]), tuple(own[cut:])))
    return Concerns(tuple(each for each in ranked if not each.money), tuple(currencies), timing)


def _by_money(concern: Concern) -> tuple[bool, Decimal]:
    money = concern.money or concern.hint
    return (True, -money.amount) if money else (False, Decimal(0))


def _of_breaks(
    bridges: Sequence[Bridge], breaks: Sequence[OpenBreak], owners: Owners
) -> Iterator[Concern]:
    due = (each for each in breaks if each.effect != Effect.TIMING)
    by_step = grouped(due, lambda each: (each.check, each.currency, each.cause))
    for bridge in bridges:
        for step in (step for step in bridge.steps if step.is_due):
            own = by_step.get((bridge.check, bridge.currency, step.cause), [])
            decided = sum(each.decided is not None for each in own)
            cited = tuple(dict.fromkeys(each.quarantined_at for each in own if each.quarantined_at))
            yield Concern(
                # Breaks with an empty amount still have the difference of their other lines.
                money=step.size if step.size.amount or not step.lacks_amounts else None,
                is_open_ended=step.lacks_amounts,
                meaning=step.meaning,
                owner=owners.of(*bridge.tables),
                action=about_breaks(step.meaning),
                breaks=Differences(bridge.check, step, own[0] if own else None, decided, cited),
            )


def _of_problem(
    problem: OpenProblem, health: Health, left_out: Mapping[str, LeftOut], owners: Owners
) -> Concern:
    cause, result = Cause.lookup(problem.cause), problem.result
    # The subject of a delivery, a gate or a model begins with its table.
    table = _table_of(result) if result else problem.subject.partition(" ")[0]
    stake = _at_stake(problem, health)
    money = stake if cause in _UNCOVERED else None
    return Concern(
        money=money,
        is_open_ended=not money,
        meaning=cause.meaning if cause else "The two sides differ.",
        owner="" if problem.kind in ("hosting", "run") else owners.of(table),
        action=about_problem(problem),
        problem=problem,
        table=table,
        hint=None if money else stake,
        left_out=left_out.get(result.check_name) if result else None,
    )


def _table_of(result: Result) -> str:
    return result.check_name.rpartition(":")[2].partition(".")[0]


def _at_stake(problem: OpenProblem, health: Health) -> Money | None:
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
