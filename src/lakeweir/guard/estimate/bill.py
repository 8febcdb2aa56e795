"""Azure's bill for this month and the last, as the guard last read it."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from decimal import Decimal

from pydantic import Field

from lakeweir.core.errors import ServiceError
from lakeweir.core.records import Record
from lakeweir.guard.estimate.prices import Prices
from lakeweir.guard.months import month_before, month_of, start_of
from lakeweir.guard.ports import CostFeed, Days, Meter, NoChargesError, ThrottledError

BILL = "guard/bill.json"

# The bill changes a few times a day, and a whole tenant shares 600 queries an hour.
_READ_EVERY = timedelta(hours=1)
_RETRY_EVERY = timedelta(minutes=15)
_LONGEST_LAG = timedelta(hours=72)


def total_of(days: Iterable[dict[Meter, Decimal]]) -> Decimal:
    return sum((amount for meters in days for amount in meters.values()), Decimal(0))


class Bill(Record):
    days: Days = Field(default_factory=dict)
    months: dict[date, Decimal] = Field(default_factory=dict)
    read_at: datetime | None = None
    configured: tuple[str, ...] = ()
    """The resource groups that weir.yml named."""
    remembered: frozenset[str] = frozenset()
    """The resource groups of all workspaces so far, since a deleted one is still on the bill."""
    next_read: datetime | None = None
    failing_since: datetime | None = None
    failure: str = ""
    has_no_charges: bool = False
    """True if the read failed only because Azure has billed nothing yet."""
    currency: str | None = None
    other_currency: str | None = None
    """The currency that Azure bills in, if the amounts were converted from it."""
    is_rough: bool = False
    """True if the amounts were converted at a built-in exchange rate, and not at Azure's."""

    @property
    def settled_before(self) -> date:
        """The first day whose bill may still change. A day is final 72 hours after it ends."""
        if self.read_at is None:
            return date.min
        return (self.read_at - _LONGEST_LAG - timedelta.resolution).date()

    def of_month(self, month: date) -> Decimal:
        return self.months.get(month, Decimal(0))

    @property
    def groups(self) -> frozenset[str]:
        return frozenset(group.lower() for group in (*self.configured, *self.remembered))

    def is_due(self, now: datetime) -> bool:
        return self.next_read is None or self.next_read <= now

    def read_again(self, feed: CostFeed, currency: str, prices: Prices, now: datetime) -> "Bill":
        """Return the bill as Azure has it now. After a failure, the known amounts are kept."""
        try:
            charges = feed.charges(self.groups, month_before(month_of(now)), now.date())
        except ServiceError as error:
            asked = now + error.wait if isinstance(error, ThrottledError) else now
            failed = self._failed(str(error), now, max(asked, _next(now, _RETRY_EVERY)))
            return failed.changed(has_no_charges=isinstance(error, NoChargesError))
        other = None if charges.currency == currency else charges.currency
        if (rate := prices.exchange(charges.currency, currency)) is None:
            why = f"Azure bills in {other}, and gave no exchange rate to {currency}."
            unknown = {"days": {}, "months": {}, "has_no_charges": False}
            return self._failed(why, now, _next(now, _READ_EVERY), other_currency=other, **unknown)
        days, this = _converted(charges.days, rate) if other else charges.days, month_of(now)
        months = {
            month_before(this): total_of(meters for day, meters in days.items() if day < this),
            this: total_of(meters for day, meters in days.items() if day >= this),
        }
        return self.changed(
            days=days,
            months=months,
            read_at=now,
            next_read=_next(now, _READ_EVERY),
            currency=currency,
            other_currency=other,
            is_rough=bool(other) and not all(map(prices.knows, (charges.currency, currency))),
            failing_since=None,
            failure="",
            has_no_charges=False,
        )

    def _failed(self, why: str, now: datetime, again: datetime, **changes: object) -> "Bill":
        since = self.failing_since or now
        return self.changed(failure=why, failing_since=since, next_read=again, **changes)


def _next(now: datetime, every: timedelta) -> datetime:
    """Return the next multiple of `every` on the clock: 10:20 and one hour give 11:00."""
    return now + every - (now - start_of(now.date())) % every


def _converted(days: Days, rate: Decimal) -> Days:
    return {day: {m: round(cost * rate, 6) for m, cost in ms.items()} for day, ms in days.items()}
