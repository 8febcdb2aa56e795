"""What settled days teach the estimate. Today is 21 June, and the 17th is the last settled."""

from decimal import Decimal

import pytest

from lakeweir.guard.estimate.calibration import calibrate
from lakeweir.guard.months import start_of
from lakeweir.guard.ports import Meter
from tests.unit.guard.test_rule import JOBS, JUNE, NOW, SQL, at, facts

WEEK = range(11, 18)


def calibrated(billed, estimated, unsure=None):
    given = facts(billed, estimated, read_at=at(1))
    unsure = facts({}, unsure or {}).usage.payable
    usage = given.usage.changed(watched_since=start_of(JUNE), unsure=unsure)
    given.usage = usage.changed(corrections=calibrate(given.bill, usage, Decimal("0.02")))
    return given


def each_day(costs, days=WEEK):
    return dict.fromkeys(days, costs)


def unbilled(given):
    return round(given.spend(JUNE) - given.bill.of_month(JUNE), 2)


@pytest.mark.parametrize("meter", [SQL, Meter.SERVING], ids=["its own", "one not used yet"])
def test_prices_that_were_higher_raise_what_is_not_billed_yet(meter):
    given = calibrated(each_day({SQL: "2.6"}), each_day({SQL: 2}) | {20: {meter: 100}})
    assert unbilled(given) == 130


def test_days_that_are_not_settled_change_no_price():
    days = range(18, 20)
    given = calibrated(each_day({SQL: 1}, days), each_day({SQL: 2}, days) | {20: {SQL: 100}})
    assert unbilled(given) == 102


def test_a_generous_estimate_does_not_hide_a_higher_price():
    estimated = each_day({SQL: "2.6"}) | {20: {SQL: 100}}
    given = calibrated(each_day({SQL: "2.6"}), estimated, unsure=each_day({SQL: "0.6"}))
    assert 129 < unbilled(given) <= 130


def test_a_discount_is_trusted_for_a_usual_day_and_not_for_a_runaway():
    given = calibrated(each_day({JOBS: 2}), each_day({JOBS: 4}) | {19: {JOBS: 4}, 20: {JOBS: 100}})
    assert unbilled(given) == 2 + 98


def test_one_odd_day_teaches_nothing():
    given = calibrated(each_day({SQL: 2}) | {17: {SQL: 50}}, each_day({SQL: 2}, range(11, 21)))
    assert (unbilled(given), given.unexplained) == (6, [])


def test_what_only_the_bill_shows_goes_on_burning():
    billed = each_day({Meter.INTERACTIVE: 12}, range(17, 19))
    given = calibrated(billed, each_day({}, range(11, 22)))
    given.now = NOW.replace(hour=12)
    assert (unbilled(given), given.burn_of(given.unexplained)) == (12 * 2.5, Decimal("0.5"))


def test_a_new_price_is_not_corrected_for_again():
    given = facts(each_day({SQL: "2.6"}), each_day({SQL: 2}), read_at=at(1))
    usage = given.usage.changed(watched_since=start_of(JUNE), prices={SQL: Decimal("0.70")})
    usage = usage.at_prices({SQL: Decimal("0.91")}, declared=())
    assert calibrate(given.bill, usage, Decimal("0.02")) == {}
