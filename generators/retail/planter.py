"""How often a fault strikes: at its own rate, and at least once however small the world."""

from dataclasses import dataclass
from datetime import date
from typing import Protocol

import numpy as np

from lakeweir.generate import Request

from ..kit import Ints, Mask, Victims, chance


@dataclass(frozen=True)
class Strike:
    fault: str
    """In words for people."""
    rows: Ints


class Deal(Protocol):
    def __call__(self, fault: str, per_million: int, among: Mask | None = None) -> Strike: ...


class Planter:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._planted: set[str] = set()

    def dealer(self, day: date, subject: str, rows: int) -> Deal:
        """Deals out those rows to faults, no row twice."""
        victims = Victims(self.chance(day, subject), rows, plant=self._request.plant)

        def deal(fault: str, per_million: int, among: Mask | None = None) -> Strike:
            taken = victims.take(per_million, among, at_least=int(self._is_owed(fault, day)))
            if len(taken):
                self._planted.add(fault)
            return Strike(fault, taken)

        return deal

    def once(self, day: date, fault: str) -> bool:
        return len(self.dealer(day, fault, 1)(fault, 0).rows) > 0

    def chance(self, *purpose: object) -> np.random.Generator:
        return chance(self._request.seed, "retail fault", *purpose)

    def has_tomorrow(self, day: date) -> bool:
        return day < self._request.dates[-1]

    def _is_owed(self, fault: str, day: date) -> bool:
        """Each has an early day, from which on it takes the first chance it gets."""
        if fault in self._planted:
            return False
        early = min(self._request.days // 2 or 1, 21)  # In the first half, and the first month.
        return day >= self._request.dates[self.chance(fault).integers(early)]
