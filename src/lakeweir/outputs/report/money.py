"""Amounts with their currency, and their totals by currency."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from lakeweir.outputs.report.mask import currency
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.queries import grouped


@dataclass(frozen=True)
class Money:
    amount: Decimal
    code: str | None
    """As the data has it. Show `currency` instead."""

    @property
    def currency(self) -> str:
        return currency(self.code) or ""


def totals(amounts: Iterable[Money]) -> tuple[Money, ...]:
    """Add up each currency by itself, and return the largest total first."""
    by_code = grouped(amounts, lambda each: each.code)
    sums = (Money(exact_sum(each.amount for each in own), code) for code, own in by_code.items())
    return tuple(sorted(sums, key=lambda each: (-each.amount, each.currency)))
