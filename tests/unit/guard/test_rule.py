"""The pure decision, and the estimate that it goes by."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest

from lakeweir.guard.enforcement.state import Latch, Switch, Teardowns
from lakeweir.guard.estimate.bill import Bill
from lakeweir.guard.estimate.prices import Prices
from lakeweir.guard.estimate.usage import Draw, Usage
from lakeweir.guard.generation import Generation
from lakeweir.guard.ports import Charges, Meter
from lakeweir.guard.rule.decide import decide
from lakeweir.guard.rule.facts import Facts, Policy
from lakeweir.guard.rule.teardown import noting_the_bill, order_due
from lakeweir.project.settings.budget import Budget, DeclaredBudget, Rates
from tests.standins.azure.arm import WORKSPACE

NOW = datetime(2026, 6, 21, tzinfo=UTC)
JUNE = date(2026, 6, 1)
SQL, JOBS = Meter.SQL, Meter.JOBS


def facts(billed, estimated, *, read_at=NOW, burn=0, fixed=0):
    """Amounts are by day of June, and then by meter."""

    def days(given):
        return {
            JUNE.replace(day=d): {m: Decimal(a) for m, a in ms.items()} for d, ms in given.items()
        }

    feed = SimpleNamespace(charges=lambda *_: Charges("USD", days(billed)))
    usage = Usage.first(NOW).changed(
        payable=days(estimated), running=(Draw(SQL, "", Decimal(burn)),)
    )
    budget = Budget.of(DeclaredBudget(monthly=200, alerts=[], rates=Rates(fixed_per_day=fixed)))
    bill = Bill().read_again(feed, "USD", Prices(), read_at)
    return Facts(NOW, Policy(budget), None, bill, usage, Switch())


def kinds(*given, **more):
    known = facts(*given, **more)
    return [action.kind for action in decide(known, known.spend(JUNE))]


def test_spend_is_the_larger_of_billed_and_estimated_for_each_day_and_meter():
    given = facts({19: {SQL: 10, JOBS: 1}, 20: {SQL: 3}}, {19: {SQL: 4, JOBS: 2}, 20: {SQL: 5}})
    assert given.spend(JUNE) == 10 + 2 + 5


@pytest.mark.parametrize(("seconds", "spend"), [(0, 9), (1, 4)])
def test_a_days_bill_stands_alone_once_it_was_read_over_72_hours_later(seconds, spend):
    read_at = datetime(2026, 6, 14, 0, 0, seconds, tzinfo=UTC)
    assert facts({10: {SQL: 4}}, {10: {SQL: 9}}, read_at=read_at).spend(JUNE) == spend


def test_a_day_that_the_bill_leaves_out_is_not_free():
    assert facts({2: {SQL: 4}}, {1: {SQL: 9}}).spend(JUNE) == 13


@pytest.mark.parametrize(("spend", "expected"), [("179.99", []), ("180", ["kill"])])
def test_the_kill_counts_the_fixed_costs_still_to_come(spend, expected):
    assert kinds({1: {SQL: spend}}, {}, fixed=1) == expected


@pytest.mark.parametrize(("burn", "expected"), [(120, []), (121, ["kill"])])
def test_it_fires_sooner_if_a_quarter_of_an_hour_would_pass_the_budget(burn, expected):
    assert kinds({}, {20: {SQL: 170}}, burn=burn) == expected


def test_a_trial_makes_dbus_free_and_not_the_machines_under_them():
    draws = [Draw(Meter.CLUSTERS, "c", Decimal(5)), Draw(Meter.MACHINES, "c", Decimal(3))]
    given = facts({}, {})
    given.usage = given.usage.plus([(draw, NOW, at(60)) for draw in draws], free_until=at(600))
    assert given.spend(JUNE) == 3
    assert given.cost_of(draws, until=at(120)) == 6


def generation(number):
    names = dict.fromkeys(("workspace_url", "warehouse_id", "catalog", "lake_url"), "made up")
    return Generation(number=number, workspace_id=WORKSPACE, job_id=1, **names)


@pytest.mark.parametrize("successor", [None, generation(2)], ids=["torn down", "rebuilt"])
def test_the_latch_outlasts_its_workspace(successor):
    latch = Latch(at=NOW, reason="too much")
    switch = Switch(latch=latch.changed(stopped=frozenset({"warehouse/w"})), generation=1)
    assert switch.for_generation(successor).latch == latch


def teardowns_ordered(*ticks):
    """Each tick gives the workspace's number, and June's bill and estimate."""
    teardowns, ordered = Teardowns(), []
    for number, billed, estimated in ticks:
        given = facts({20: {SQL: billed}}, {20: {SQL: estimated}})
        given.generation, given.policy = generation(number), replace(given.policy, tears_down=True)
        teardowns = noting_the_bill(given, teardowns)
        ordered.append(bool(order_due(given, teardowns, given.generation, is_trial=False)))
    return ordered


def test_a_bill_that_is_corrected_to_below_the_budget_orders_no_teardown():
    assert teardowns_ordered((1, 200, 0), (1, "199.99", 300)) == [True, False]


def test_the_workspace_to_go_is_the_one_that_stands_when_the_bill_reaches_the_budget():
    assert teardowns_ordered((1, 0, 300), (2, 200, 300), (3, 200, 300)) == [False, True, False]


def at(minute):
    return NOW + timedelta(minutes=minute)


@pytest.mark.parametrize(("a_day", "expected"), [(7, []), (8, ["kill"])])
def test_room_is_kept_for_two_days_of_notebooks_that_no_bill_has_shown(a_day, expected):
    given = facts({1: {SQL: 185 - a_day}}, {})
    notebook = Draw(Meter.INTERACTIVE, "notebook 1", Decimal(a_day))
    given.usage = given.usage.plus([(notebook, at(-120), at(-60))], None)
    assert [action.kind for action in decide(given, given.spend(JUNE))] == expected


def test_a_bill_that_was_converted_at_a_rough_rate_orders_no_teardown():
    given = facts({20: {SQL: 250}}, {})
    given.generation, given.policy = generation(1), replace(given.policy, tears_down=True)
    noted = noting_the_bill(given, Teardowns())
    assert order_due(given, noted, given.generation, is_trial=False)
    given.bill = given.bill.changed(is_rough=True)
    assert not order_due(given, noted, given.generation, is_trial=False)
