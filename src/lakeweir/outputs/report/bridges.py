"""Each business check's bridge from their figure to ours, cause by cause."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from enum import StrEnum

from lakeweir.core.ports import Row
from lakeweir.outputs.report.bounded import Bounded, first
from lakeweir.outputs.report.mask import Mask, currency
from lakeweir.outputs.report.money import Money
from lakeweir.project.rules.business import BusinessCheck, Tolerance
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.matching import Exposure, by_currency, exposures, meaning_of, result_of
from lakeweir.reconcile.queries import grouped
from lakeweir.reconcile.results import Verdict

_MOST_EXPOSURES = 3


class Effect(StrEnum):
    """What a break does to its check, from worst to best."""

    FAILS = "Fails the check"
    TOLERATED = "Within the limit"
    TIMING = "Only timing"
    SETTLED = "Settled"


@dataclass(frozen=True)
class Step:
    """The items of one check, currency and cause."""

    cause: str
    meaning: str
    effect: Effect
    """The worst among its items."""
    items: int
    failing: int
    """How many of the items fall on a day that is over the limit."""
    difference: Decimal
    size: Money
    """The items' differences, added without signs."""
    lacks_amounts: bool

    @property
    def is_due(self) -> bool:
        return self.effect in (Effect.FAILS, Effect.TOLERATED)


@dataclass(frozen=True)
class Bridge:
    """One check in one currency. Their figure and the steps' differences add up to ours."""

    check: str
    currency: str
    status: Verdict
    tables: tuple[str, str]
    tolerance: Tolerance
    ours: Decimal
    theirs: Decimal
    steps: tuple[Step, ...]
    over_limit: Bounded[Exposure]

    @property
    def difference(self) -> Decimal:
        return exact_sum([self.ours, self.theirs.copy_negate()])

    @property
    def unexplained(self) -> Decimal:
        return exact_sum([self.difference, *(s.difference.copy_negate() for s in self.steps)])


class Bridges:
    def __init__(
        self, checks: Mapping[str, BusinessCheck], groups: Mapping[str, list[Row]], mask: Mask
    ) -> None:
        self._checks, self._mask = checks, mask
        self._groups = {
            (name, code): rows for name, own in groups.items() for code, rows in by_currency(own)
        }
        self._over = {
            (name, code): {
                (each.counterparty, each.day): each
                for each in exposures(rows, checks[name].tolerance)
                if each.is_over
            }
            for (name, code), rows in self._groups.items()
        }

    def effect_on(
        self, check: str, code: str | None, counterparty: str | None, day: date | None
    ) -> Effect:
        """Say what a break that is due does to its check."""
        is_over = (counterparty, day) in self._over.get((check, code), ())
        return Effect.FAILS if is_over else Effect.TOLERATED

    def worst_first(self) -> list[Bridge]:
        """Return every bridge: the worst status first, and then the most money that is due."""

        def rank(bridge: Bridge) -> tuple[int, Decimal]:
            due = exact_sum(step.size.amount for step in bridge.steps if step.is_due)
            return -list(Verdict).index(bridge.status), -due

        return sorted((self._bridge(*each, rows) for each, rows in self._groups.items()), key=rank)

    def _bridge(self, name: str, code: str | None, rows: list[Row]) -> Bridge:
        check = self._checks[name]
        result, steps = result_of(name, code, rows, check.tolerance), self._steps(name, code, rows)
        over = (
            replace(each, counterparty=self._mask.counterparty(check, each.counterparty))
            for each in self._over[name, code].values()
        )
        return Bridge(
            check=name,
            currency=currency(code) or "",
            status=result.status,
            tables=(check.ours.table, check.theirs.table),
            tolerance=check.tolerance,
            ours=result.expected or Decimal(0),
            theirs=result.actual or Decimal(0),
            steps=tuple(sorted(steps, key=_worst_step_first)),
            over_limit=first(_MOST_EXPOSURES, over),
        )

    def _steps(self, name: str, code: str | None, rows: Sequence[Row]) -> Iterator[Step]:
        def effect(row: Row) -> Effect:
            if row["state"] == "exception":
                return self.effect_on(name, code, row["counterparty"], row["business_day"])
            return Effect.TIMING if row["state"] == "not_due" else Effect.SETTLED

        caused = grouped((row for row in rows if row["cause"]), lambda r: (r["cause"], r["state"]))
        for (cause, state), own in caused.items():
            yield Step(
                cause=cause + " (written off)" * (state == "accepted"),
                meaning=meaning_of(cause, self._checks[name]),
                effect=min(map(effect, own), key=list(Effect).index),
                items=sum(row["items"] for row in own),
                failing=sum(row["items"] for row in own if effect(row) == Effect.FAILS),
                difference=exact_sum(
                    n for r in own for n in (r["ours"], Decimal(r["theirs"]).copy_negate())
                ),
                size=Money(exact_sum(row["size"] for row in own), code),
                lacks_amounts=any(row["empty_lines"] for row in own),
            )


def _worst_step_first(step: Step) -> tuple[int, Decimal, str]:
    return list(Effect).index(step.effect), -step.size.amount, step.cause
