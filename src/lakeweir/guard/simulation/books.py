"""Simulated billing: the true cost, and the late and provisional bill that Azure would give."""

import random
from collections import defaultdict, deque
from collections.abc import Collection
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cache

from lakeweir.core.errors import ServiceError
from lakeweir.guard.ports import Charges, Days, Meter
from lakeweir.guard.simulation.price_list import list_prices, per_dollar
from lakeweir.guard.simulation.timeline import DAY, HOUR, Timeline

PUBLISHED_EVERY = 6 * HOUR

_SETTLES_AFTER = 72 * HOUR


class Books:
    """The simulated bill and price list. It shares no arithmetic with the guard's estimate."""

    def __init__(self, timeline: Timeline, currency: str) -> None:
        self._timeline, scenario, self._published = timeline, timeline.scenario, 0
        self._lag, self._rerated = scenario.bill_lag_hours * HOUR, scenario.rerated_percent / 100
        self._bill_currency = scenario.bill_currency or currency
        self._exchange = float(per_dollar(self._bill_currency) / per_dollar(currency))
        self._random = random.Random(scenario.seed)
        self._unbilled: deque[tuple[int, dict[Meter, float]]] = deque()
        self._billed: dict[int, dict[Meter, float]] = {}
        self._provisional: dict[int, float] = {}
        self._shown: Days = {_date(timeline.start // DAY - 1): {}}  # The account is not new.
        self._by_day: dict[int, float] = defaultdict(float)

    def charge(self, meter: Meter, amount: float, at: int) -> None:
        hour = at // HOUR
        if not self._unbilled or self._unbilled[-1][0] != hour:
            self._unbilled.append((hour, defaultdict(float)))
        self._unbilled[-1][1][meter] += amount
        self._by_day[at // DAY] += amount

    def true_in(self, month: date) -> Decimal:
        first = (month - _date(0)).days
        return Decimal(f"{sum(cost for day, cost in self._by_day.items() if day >= first):.2f}")

    def true_months(self) -> dict[str, Decimal]:
        months: dict[str, float] = defaultdict(float)
        for day, amount in self._by_day.items():
            months[f"{_date(day):%Y-%m}"] += amount
        return {month: Decimal(f"{amount:.2f}") for month, amount in months.items()}

    def charges(self, groups: Collection[str], first: date, last: date) -> Charges:
        self._timeline.require("cost_api")
        latest = self._timeline.seconds // PUBLISHED_EVERY * PUBLISHED_EVERY
        if latest > self._published:
            self._publish(latest)
        days = {day: meters for day, meters in self._shown.items() if first <= day <= last}
        if not days:
            raise ServiceError("The bill has no lines yet.")
        return Charges(self._bill_currency, days)

    def prices(self, region: str, currency: str) -> dict[str, Decimal]:
        self._timeline.require("price_api")
        return list_prices(region, currency)

    def per_dollar(self, currency: str) -> Decimal:
        self._timeline.require("price_api")
        return per_dollar(currency)

    def _publish(self, now: int) -> None:
        self._published, changed = now, set()
        while self._unbilled and (self._unbilled[0][0] + 1) * HOUR + self._lag <= now:
            hour, amounts = self._unbilled.popleft()
            billed = self._billed.setdefault(day := hour * HOUR // DAY, defaultdict(float))
            for meter, amount in amounts.items():
                billed[meter] += amount * self._exchange
            if day not in self._provisional:
                self._provisional[day] = 1 + self._random.uniform(-self._rerated, self._rerated)
            changed.add(day)
        for day in [day for day in self._provisional if now >= (day + 1) * DAY + _SETTLES_AFTER]:
            del self._provisional[day]
            changed.add(day)
        for day in changed:
            amounts, factor = self._billed[day], self._provisional.get(day, 1)
            self._shown[_date(day)] = {m: Decimal(f"{a * factor:.6f}") for m, a in amounts.items()}


@cache
def _date(day: int) -> date:
    return datetime.fromtimestamp(day * DAY, UTC).date()
