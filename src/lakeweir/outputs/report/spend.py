"""The report's figures of spend against budget, which the guard supplies."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal


@dataclass(frozen=True)
class SpendDay:
    """The month's cumulative spend at the end of one day."""

    day: date
    billed: Decimal | None
    """The amount billed so far, or None for a day that the bill does not cover yet."""
    estimated: Decimal


@dataclass(frozen=True)
class Spend:
    currency: str
    billed: Decimal | None
    estimated: Decimal
    spend: Decimal
    forecast: Decimal
    budget: Decimal
    kill_at: Decimal
    kill_expected_at: datetime | None
    thresholds: tuple[Decimal, ...]
    days: tuple[SpendDay, ...]
    last_day: date
    read_at: datetime
    doubts: tuple[str, ...]
    is_killed: bool
    simulated: str | None = None
    """What the simulation assumes, if this is one."""

    @property
    def unbilled(self) -> Decimal:
        """The estimate of what the bill does not show yet. With the bill, it makes `spend`."""
        return self.spend - (self.billed or 0)


@dataclass(frozen=True)
class NoSpend:
    why: str
