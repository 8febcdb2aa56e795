"""The usage estimate: what has run and what it cost at list price, by day and meter."""

from collections.abc import Container, Iterable, Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from pydantic import Field

from lakeweir.core.records import Record
from lakeweir.guard.months import hours_between, month_before, month_of, start_of
from lakeweir.guard.ports import Days, Meter

USAGE = "guard/usage.json"
FIXED = frozenset((Meter.NAT, Meter.OTHER))
"""The meters that a kill does not stop."""
DBUS = frozenset(Meter) - FIXED - {Meter.MACHINES}
"""The meters that a trial makes free."""

_PLACES = Decimal("0.000001")


class Draw(NamedTuple):
    """The hourly cost of one resource while it is on, such as a warehouse."""

    meter: Meter
    name: str
    per_hour: Decimal


Span = tuple[Draw, datetime, datetime]


class Correction(NamedTuple):
    """How a meter's bill has differed from its estimate."""

    factor: Decimal = Decimal(1)
    """Billed prices divided by estimated ones: 1.2 means that the bill is 20% higher."""
    beyond: Decimal = Decimal(0)
    """The daily cost that `factor` does not explain. Negative if a typical day is billed less."""
    typical: Decimal = Decimal(0)
    """A typical day's estimated cost, by which a negative `beyond` is scaled."""

    def of(self, estimate: Decimal, part_of_day: Decimal) -> Decimal:
        """Return the corrected estimate. A discount is capped at a typical day's."""
        share = part_of_day if self.beyond >= 0 else min(estimate / self.typical, Decimal(1))
        return estimate * self.factor + self.beyond * share


UNCORRECTED = Correction()
# Release 0.1.0 stored no prices, and went by these, unless weir.yml gave others.
_UNSTORED = {Meter.SQL: "0.70", Meter.JOBS: "0.45", Meter.CLUSTERS: "0.55", Meter.MACHINES: "0.30"}


class Usage(Record):
    payable: Days = Field(default_factory=dict)
    listed: dict[date, dict[Meter, dict[str, Decimal]]] = Field(default_factory=dict)
    """Cost at list price, ignoring any free trial, by day, meter and the name of what ran."""
    unsure: Days = Field(default_factory=dict)
    """The part of `payable` that may not have run, since its exact stop time is unknown."""
    prices: dict[Meter, Decimal] = Field(default_factory=dict)
    """The prices at which `payable` is counted."""
    corrections: dict[Meter, Correction] = Field(default_factory=dict)
    watched_since: datetime
    ticked_at: datetime
    """The time up to which fixed costs are counted."""
    read_at: datetime
    """The time up to which compute is counted."""
    running: tuple[Draw, ...] = ()
    awake_until: dict[str, datetime] = Field(default_factory=dict)
    """By compute key, when each running resource will stop if nothing uses it again."""
    known: dict[str, tuple[Draw, ...]] = Field(default_factory=dict)
    """Hourly costs of all warehouses and running compute, kept to price any that is deleted."""
    queried_at: dict[str, datetime] = Field(default_factory=dict)
    """When each warehouse's last query began."""
    loads: dict[datetime, datetime] = Field(default_factory=dict)
    """The start and end of the pipeline's own runs, in this month and the last."""
    oldest_open_query: datetime | None = None
    free_until: datetime | None = None
    """The end of the workspace's free trial, if it was on one when last checked."""
    sku_failing_since: datetime | None = None
    sku_failure: str = ""
    largest: Draw | None = None
    """The dearest warehouse, whether on or off."""
    failing_since: datetime | None = None
    failure: str = ""

    @classmethod
    def first(cls, now: datetime) -> "Usage":
        return cls(watched_since=now, ticked_at=now, read_at=start_of(month_of(now)))

    def plus(
        self,
        spans: Iterable[Span],
        free_until: datetime | None,
        doubtful: Iterable[Span] = (),
        **changes: object,
    ) -> "Usage":
        """Return the usage with these spans' costs added. `doubtful` parts also go in `unsure`."""
        payable, listed, unsure = dict(self.payable), dict(self.listed), self.unsure
        for day, (meter, name, _), cost, owed in _priced(spans, free_until):
            owing, meters = payable.get(day, {}), listed.get(day, {})
            payable[day] = owing | {meter: owing.get(meter, 0) + owed}
            names = meters.get(meter, {})
            listed[day] = meters | {meter: names | {name: names.get(name, 0) + cost}}
        for day, (meter, _, _), _, owed in _priced(doubtful, free_until):
            owing = unsure.get(day, {})
            unsure = unsure | {day: owing | {meter: owing.get(meter, 0) + owed}}
        if len(payable) > len(self.payable):
            oldest = month_before(month_of(self.ticked_at))
            payable = {day: meters for day, meters in payable.items() if day >= oldest}
            listed = {day: listed[day] for day in payable}
            unsure = {day: meters for day, meters in unsure.items() if day >= oldest}
        sums = {"payable": payable, "listed": listed, "unsure": unsure}
        return self.changed(**sums, free_until=free_until, **changes)

    def at_prices(self, prices: dict[Meter, Decimal], declared: Container[Meter]) -> "Usage":
        """Return the usage with past days repriced too, and with its corrections cleared."""
        if prices == self.prices:
            return self
        before = self.prices or {m: Decimal(p) for m, p in _UNSTORED.items() if m not in declared}
        ratios = {m: price / before[m] for m, price in prices.items() if before.get(m)}

        def at_new(meter: Meter, cost: Decimal) -> Decimal:
            return (cost * ratios.get(meter, 1)).quantize(_PLACES)

        def repriced(days: Days) -> Days:
            return {day: {m: at_new(m, cost) for m, cost in ms.items()} for day, ms in days.items()}

        listed = {
            day: {m: {n: at_new(m, cost) for n, cost in names.items()} for m, names in ms.items()}
            for day, ms in self.listed.items()
        }
        sums = {"payable": repriced(self.payable), "unsure": repriced(self.unsure)}
        return self.changed(**sums, listed=listed, prices=prices, corrections={})

    def listed_between(self, first: date, end: date) -> dict[tuple[Meter, str], Decimal]:
        totals: dict[tuple[Meter, str], Decimal] = {}
        for meters in (meters for day, meters in self.listed.items() if first <= day < end):
            for meter, names in meters.items():
                for name, cost in names.items():
                    totals[meter, name] = totals.get((meter, name), 0) + cost
        return totals


def _priced(
    spans: Iterable[Span], free_until: datetime | None
) -> Iterator[tuple[date, Draw, Decimal, Decimal]]:
    """Yield (day, draw, cost at list price, cost payable) for each day of each span."""
    for draw, first, last in spans:
        for day, start, end in _by_day(first, last):
            cost = owed = (draw.per_hour * hours_between(start, end)).quantize(_PLACES)
            if free_until and draw.meter in DBUS:
                paid = hours_between(max(start, free_until), end)
                owed = (draw.per_hour * paid).quantize(_PLACES)
            yield day, draw, cost, owed


def _by_day(start: datetime, end: datetime) -> Iterator[tuple[date, datetime, datetime]]:
    while start.date() < end.date():
        midnight = start_of(start.date() + timedelta(days=1))
        yield start.date(), start, midnight
        start = midnight
    if start < end:
        yield start.date(), start, end
