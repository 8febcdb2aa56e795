"""Corrections to the estimate for each meter, learned by comparing it with the bill."""

from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal
from statistics import median

from lakeweir.guard.estimate.bill import Bill
from lakeweir.guard.estimate.usage import FIXED, Correction, Usage
from lakeweir.guard.ports import Meter

_DAYS_COMPARED = 7
_DAYS_OF_RECURRENCE = 4
_HIGHEST_FACTOR = Decimal(2)
"""The largest price correction. A bill further above the estimate means unseen usage."""
_RERATED_BY = Decimal("1.05")
_ZERO, _ONE, _PLACES = Decimal(0), Decimal(1), Decimal("0.0001")


def calibrate(bill: Bill, usage: Usage, least: Decimal) -> dict[Meter, Correction]:
    """Return the correction of each meter that needs one. A day's cost under `least` is ignored."""
    settled_before, (settled, recent) = bill.settled_before, _days(bill, usage)
    used = {m for day in (*settled, *recent) for m in (*bill.days[day], *usage.payable[day])}
    factors = {m: factor for m in used if (factor := _factor(bill, usage, m, settled, least))}
    # A meter that has not been used yet is likely to be as dear as the others.
    usual = median([factor for meter, factor in factors.items() if meter not in FIXED] or [_ONE])

    def excess(meter: Meter, factor: Decimal, among: Iterable[date]) -> list[Decimal]:
        return [
            bill.days[day].get(meter, _ZERO)
            - usage.payable[day].get(meter, _ZERO)
            * (factor if day < settled_before else factor * _RERATED_BY)
            for day in among
        ]

    corrections = {}
    for meter in Meter:
        factor = factors.get(meter, _ONE if meter in FIXED else usual)
        beyond = typical = _ZERO
        if meter in used:
            # The second largest, since what happened once need not happen again.
            beyond = sorted([_ZERO, _ZERO, *excess(meter, factor, recent)])[-2]
            drawn = [day for day in settled if usage.payable[day].get(meter, _ZERO) >= least]
            if beyond < least and drawn:
                beyond = min(_ZERO, median(excess(meter, factor, drawn)))
                typical = median(usage.payable[day][meter] for day in drawn)
        beyond = beyond if abs(beyond) >= least else _ZERO
        if factor != 1 or beyond:
            figures = (each.quantize(_PLACES) for each in (factor, beyond, typical))
            corrections[meter] = Correction(*figures)
    return corrections


def may_be_a_price(bill: Bill, usage: Usage, meter: Meter, least: Decimal) -> bool:
    """Whether a meter's bill may exceed its estimate from a wrong price, and not unseen usage."""
    settled, recent = _days(bill, usage)
    too_dear = sum(
        bill.days[day].get(meter, _ZERO) - usage.payable[day].get(meter, _ZERO) * _HIGHEST_FACTOR
        >= least
        for day in recent
    )
    return too_dear <= 1 and _factor(bill, usage, meter, settled, least) is None


def _days(bill: Bill, usage: Usage) -> tuple[list[date], list[date]]:
    """Return the days to compare with the bill: the last 7 settled, and the last 4 of any kind."""
    first, settled_before = usage.watched_since.date() + timedelta(days=1), bill.settled_before
    days = sorted(day for day in bill.days if day >= first and day in usage.payable)
    settled = [day for day in days if day < settled_before]
    return settled[-_DAYS_COMPARED:], days[-_DAYS_OF_RECURRENCE:]


def _factor(
    bill: Bill, usage: Usage, meter: Meter, days: list[date], least: Decimal
) -> Decimal | None:
    """Return a meter's median ratio of billed to estimated cost, kept between 1 and 2."""
    ratios = [
        bill.days[day].get(meter, _ZERO) / sure
        for day in days
        if (sure := usage.payable[day].get(meter, 0) - usage.unsure.get(day, {}).get(meter, 0))
        >= least
    ]
    return min(max(median(ratios), _ONE), _HIGHEST_FACTOR).quantize(_PLACES) if ratios else None
