"""Who is woken under the latch, and how often."""

from datetime import timedelta

import pytest

from lakeweir.guard.enforcement.state import Latch
from lakeweir.guard.ports import Meter
from lakeweir.guard.rule.decide import after_enforcing
from lakeweir.guard.rule.warnings import unseen_under
from tests.unit.guard.test_calibration import calibrated, each_day
from tests.unit.guard.test_rule import NOW, SQL, at, facts

LATCH = Latch(at=NOW, reason="too much")
APP, NOTEBOOK = "app a (USD 1.00 an hour)", "notebook b (USD 4.00 an hour)"
UNSETTLED = range(18, 20)


def burning(*things, latch=LATCH):
    return {"latch": latch.changed(unstoppable=things)}


def stuck(*things):
    trouble = tuple(f"{each} is still running: it costs money." for each in things)
    return {"latch": LATCH, "trouble": trouble, "trouble_since": at(-10)}


def pages(*ticks, every=timedelta(minutes=5)):
    given, counts = facts({}, {}), []
    for changes in ticks:
        given.switch = given.switch.changed(**changes)
        actions = after_enforcing(given)
        given.switch = given.switch.changed(
            outbox=given.switch.outbox.plus(a.alert for a in actions)
        )
        given.now += every
        counts.append([action.kind for action in actions].count("page"))
    return counts


@pytest.mark.parametrize("on", [burning, stuck])
def test_only_what_is_new_today_pages(on):
    assert pages(on(APP, NOTEBOOK), on(APP), on(NOTEBOOK)) == [1, 0, 0]
    assert pages(on(APP), on(APP, NOTEBOOK), on(NOTEBOOK)) == [1, 1, 0]
    assert pages(on(APP), on(APP), every=timedelta(days=1)) == [1, 1]


def test_a_second_kill_on_one_day_pages_again():
    assert pages(burning(APP), burning(APP, latch=LATCH.changed(at=at(5)))) == [1, 1]


@pytest.mark.parametrize(("billed", "meters"), [(13, []), (21, [SQL])])
def test_what_may_be_a_wrong_price_is_no_burner(billed, meters):
    given = calibrated(each_day({SQL: billed}, UNSETTLED), each_day({SQL: 10}, UNSETTLED))
    assert given.unexplained
    assert [draw.meter for draw in unseen_under(given, LATCH)] == meters


def test_once_the_price_has_settled_a_small_excess_is_a_burner():
    billed = each_day({SQL: 10}) | each_day({SQL: 13}, UNSETTLED)
    given = calibrated(billed, each_day({SQL: 10}, range(11, 20)))
    assert [draw.meter for draw in unseen_under(given, LATCH)] == [SQL]


@pytest.mark.parametrize(("since", "burners"), [({Meter.OTHER: 0}, 0), ({SQL: 1}, 1)])
def test_a_burner_is_one_until_the_bill_shows_that_the_kill_ended_it(since, burners):
    given = calibrated(each_day({SQL: 12}, UNSETTLED) | {20: since}, each_day({}, range(18, 21)))
    assert given.unexplained
    assert len(unseen_under(given, LATCH.changed(at=NOW - timedelta(hours=36)))) == burners
