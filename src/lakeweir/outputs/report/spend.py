"""Spend against budget, as the report shows it. The guard fills it in."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal


@dataclass(frozen=True)
class SpendDay:
    """The month up to the end of a day."""

    day: date
    billed: Decimal | None
    """None for a day that the bill has not reached."""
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


@dataclass(frozen=True)
class NoSpend:
    why: str
