"""Checks that a running balance rolls forward from line to line, to detect missing lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import product

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Row
from lakeweir.project.rules.entities import TIMES, Balance, Entity
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.gold import PLACE
from lakeweir.reconcile.layers.measures import currency_sql
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Result, Rung

_RUNG = Rung.SOURCE_TO_FILE
_MOST_LISTED = 100


@dataclass(frozen=True)
class _Attempt:
    """One way to order a statement's lines, and to choose which of them count."""

    order_by: str | None
    also: tuple[str, ...]
    """The dispositions, such as `excluded`, whose rows count as well as Silver's."""


@dataclass(frozen=True)
class Statement:
    """Checks an entity's running balance. Any row order that fits passes: none fits by chance."""

    name: str
    entity: Entity
    balance: Balance
    queries: Queries

    @property
    def check_name(self) -> str:
        return f"{self.name}.roll_forward"

    def check(self, *, is_built: bool) -> Iterator[Result]:
        if not is_built:
            yield Result.not_checked(_RUNG, self.check_name, f"silver.{self.name} did not build")
            return
        best: dict[str | None, tuple[int, Result]] = {}
        for attempt in self._attempts():
            found = self._query("balance_gaps", attempt)
            for moved in self._query("balance_moved", attempt):
                code = moved["currency"]
                gaps = [gap for gap in found if gap["currency"] == code]
                count = gaps[0]["gaps"] if gaps else 0
                if code not in best or count < best[code][0]:
                    best[code] = count, self._result(attempt, moved, gaps)
            if not any(count for count, _ in best.values()):
                break
        yield from (result for _, result in best.values())

    def _attempts(self) -> Iterator[_Attempt]:
        orders = self.balance.order_by
        if orders is None:
            orders = tuple(name for name, kind in self.entity.types.items() if kind in TIMES)
        excluded = ("excluded",) if self.entity.where else ()
        counted = dict.fromkeys([(), excluded, (*excluded, "quarantined")])
        return (_Attempt(order, also) for also, order in product(counted, orders or [None]))

    def _result(self, attempt: _Attempt, moved: Row, gaps: list[Row]) -> Result:
        differences = _described(gaps)
        figures = exact_sum([moved["amount"], *differences.values()]), moved["amount"]
        result = Result.of(_RUNG, self.check_name, figures, moved["currency"])
        if "quarantined" in attempt.also:
            detail = "rolls forward only with rows that are in quarantine"
            result = result.explained(Cause.QUARANTINED, detail)
        return result.failing(Cause.BALANCE_BREAK, differences)

    def _query(self, template: str, attempt: _Attempt) -> list[Row]:
        accounts = (f"account_{n + 1}" for n in range(len(self.balance.per)))
        return self.queries.run(
            template,
            entity=self.name,
            balance=self.balance,
            account=", ".join(["currency", *accounts]),
            currency=currency_sql(self.entity.currency_of(self.balance.column), self.queries),
            attempt=attempt,
            place=PLACE,
            limit=_MOST_LISTED,
        )


def _described(gaps: list[Row]) -> dict[str, Decimal]:
    """Return a description of each gap, with how much the balance moves in it."""
    described: dict[str, Decimal] = {}
    for gap in gaps:
        left, found = Decimal(gap["left_at"]), Decimal(gap["found_at"])
        account = f"in {gap['account']}, " if gap["account"] else ""
        text = (
            f"{account}the balance is {left:f} after {gap['left_in']}, "
            f"and {found:f} before {gap['found_in']}"
        )
        described[text] = exact_sum([found, left.copy_negate()])
    if gaps and (more := gaps[0]["gaps"] - len(gaps)):
        listed = exact_sum([gaps[0]["all_left_at"], *described.values()])
        unlisted = exact_sum([gaps[0]["all_found_at"], listed.copy_negate()])
        described[f"{more:,} more gaps"] = unlisted
    return described
