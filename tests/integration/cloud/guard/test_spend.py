"""The bill and the estimate, through the real SDKs, and the mail that they lead to."""

import json
import logging
from datetime import timedelta

import pytest

from lakeweir.app import functions
from lakeweir.cli.commands.report import read_spend
from lakeweir.cli.session import CloudSession
from lakeweir.guard.ports import Meter
from tests.standins.azure.cost import QUERY
from tests.standins.databricks.compute_api import GUARD


def reached(amount, month="June"):
    return f"Spend in {month} has reached USD {amount}.00, of a budget of 200.00"


def test_a_bill_in_three_pages_and_another_order_counts_whole_with_the_managed_group(guarded):
    guarded.bill.page_size = 2
    guarded.bill.columns.reverse()
    for days_ago in (1, 2, 3, 4):
        guarded.charge("10.10", days_ago=days_ago)
    guarded.charge(5, Meter.MACHINES, group="Databricks-Managed")
    guarded.charge(900, group="somebody-elses")
    assert (guarded.tick(), guarded.status()["billed"]) == ([], "45.40")


def test_each_threshold_is_mailed_once_with_its_drivers_and_forecast(guarded):
    guarded.tick()
    guarded.compute_api.add_warehouse("ad-hoc", cluster_size="Medium")
    assert guarded.tick(minutes=5) == []
    assert [guarded.tick(hours=3) for _ in range(3)] == [[], ["alert"], ["alert"]]
    assert guarded.tick(minutes=5) == []
    first = guarded.mailbox.messages[0]
    assert guarded.mail() == [reached(100), reached(150)]
    assert "USD 102.20  warehouse ad-hoc (sql)" in first.get_content()
    assert "Forecast for the month" in first.get_content()


def test_status_shows_both_figures_and_a_trial_is_free_only_while_it_lasts(guarded):
    guarded.arm.set_sku("trial")
    guarded.change_generation(trial_ends_at=guarded.now + timedelta(hours=12))
    guarded.charge("0.25", Meter.OTHER)
    guarded.tick()
    guarded.compute_api.add_query(guarded.warehouse)
    guarded.warehouse.state = "RUNNING"
    guarded.tick(hours=10)
    status = guarded.status()
    figures = [status[name] for name in ("billed", "estimated", "at_list_price", "burn_per_hour")]
    assert figures == ["0.25", "0.00", "28.00", "2.80"]
    assert float(status["month_after_trial"]) > 200
    assert "After the trial" in guarded.dev("guard", "status").out
    guarded.tick(hours=10)
    assert guarded.status()["estimated"] == "22.40"


def test_the_report_has_the_guards_own_figures_once_there_are_any(guarded):
    assert "never ticked" in read_spend(CloudSession(guarded.root, "dev")).why
    guarded.charge("10.10", days_ago=1)
    guarded.tick()
    spend = read_spend(CloudSession(guarded.root, "dev"))
    assert (spend.simulated, str(spend.days[-2].billed)) == (None, "10.10")
    assert str(spend.spend) == guarded.status()["spend"]


def test_an_upgraded_trial_is_no_longer_free(guarded):
    guarded.change_generation(trial_ends_at=guarded.now + timedelta(days=9))
    guarded.tick()
    guarded.compute_api.add_run(guarded.job)
    guarded.tick(hours=2)
    assert guarded.status()["estimated"] == "3.60"


def test_an_unreadable_sku_is_reported_before_it_ends_what_is_free(guarded):
    guarded.arm.set_sku("trial")
    guarded.change_generation(trial_ends_at=guarded.now + timedelta(days=9))
    guarded.tick()
    guarded.compute_api.add_run(guarded.job)
    guarded.azure.fail("workspaces", 403, times=99)
    assert [guarded.tick(hours=hours) for hours in (1, 5)] == [[], ["warning"]]
    assert guarded.status()["estimated"] == "0.00"
    guarded.tick(hours=1)
    assert guarded.status()["estimated"] == "1.80"
    guarded.azure.recover()
    assert [guarded.tick(minutes=5) for _ in range(2)] == [["resolved"], []]
    assert guarded.mail()[-1] == "Resolved: whether the workspace is a trial is unknown"


def test_what_is_only_billed_is_forecast_and_named(guarded):
    guarded.configure(budget={"monthly": 400, "rates": {"fixed_per_day": 0, "nat_per_day": 0}})
    guarded.tick(days=-10)
    guarded.wait(days=10)
    for days_ago in range(1, 10):
        guarded.charge(10, Meter.SERVING, days_ago)
    guarded.tick()
    status = guarded.status()
    driver = {"name": "billed beyond the estimate", "meter": "serving", "at_list_price": "90.00"}
    assert (status["forecast"], status["drivers"]) == ("300.00", [driver])


def test_a_warehouse_that_can_outrun_a_tick_is_warned_of_once(guarded):
    guarded.compute_api.add_warehouse("huge", cluster_size="3X-Large", state="STOPPED")
    assert [guarded.tick(hours=1) for _ in range(2)] == [["warning"], []]


def test_queued_runs_cost_nothing(guarded):
    guarded.tick()
    for state in ("RUNNING", "QUEUED", "BLOCKED"):
        guarded.compute_api.add_run(guarded.job, state=state)
    guarded.tick(hours=1)
    assert guarded.status()["estimated"] == "1.80"


def test_an_empty_answer_is_unknown_and_not_zero_and_says_so_if_it_lasts(guarded):
    lines, guarded.bill.lines = guarded.bill.lines, []
    assert (guarded.tick(), guarded.status()["billed"]) == ([], None)
    guarded.bill.lines = lines
    guarded.charge(90)
    guarded.tick(minutes=15)
    guarded.bill.lines = []
    assert [guarded.tick(hours=hours) for hours in (1, 6, 6)] == [[], ["warning"], []]
    assert (guarded.mail(), guarded.status()["spend"]) == (["The bill cannot be read"], "90.00")


def test_a_throttled_query_waits_as_long_as_it_was_told(guarded):
    guarded.bill.throttle(qpu=2400)
    guarded.tick()
    guarded.tick(minutes=35)
    assert (len(guarded.azure.calls(QUERY)), guarded.status()["billed"]) == (1, None)
    guarded.tick(minutes=5)
    asked = len(guarded.azure.calls(QUERY))
    guarded.tick(minutes=15)
    assert (len(guarded.azure.calls(QUERY)), guarded.status()["billed"]) == (asked, "0.00")
    guarded.tick(minutes=5)
    assert len(guarded.azure.calls(QUERY)) > asked


def test_a_bill_without_an_exchange_rate_is_an_error_and_is_not_compared(guarded):
    guarded.configure(teardown=True)
    guarded.bill.lines.clear()
    assert [guarded.tick(hours=6) for _ in range(2)] == [[], ["warning"]]
    guarded.mail()
    guarded.bill.currency = "HKD"
    guarded.charge(500)
    guarded.wait(hours=1)
    said = guarded.dev("guard", "tick")
    assert (said.status, "bills in HKD, and gave no exchange rate" in said.out) == (3, True)
    assert (guarded.mail(), guarded.tear()) == (["The bill cannot be read"], [])
    assert guarded.status()["latch"] is None


def test_a_login_that_sees_only_a_part_is_not_believed(guarded):
    guarded.tick()
    guarded.compute_api.members["admins"].remove(GUARD)
    guarded.compute_api.add_run(guarded.job, ended=guarded.now + timedelta(minutes=20))
    assert [guarded.tick(minutes=minutes) for minutes in (5, 30)] == [[], ["warning"]]
    assert guarded.mail() == ["The workspace cannot be read"]
    guarded.compute_api.members["admins"].add(GUARD)
    guarded.tick(minutes=5)
    assert guarded.status()["estimated"] == "0.60"
    assert guarded.mail() == ["Resolved: the workspace cannot be read"]


def test_late_charges_for_may_count_for_may_and_only_alert(guarded):
    guarded.configure(teardown=True)
    guarded.wait(days=-10)
    guarded.charge(170)
    assert guarded.tick() == ["alert", "alert"]
    guarded.mail()
    guarded.charge(40)
    assert (guarded.tick(days=2), guarded.tear()) == (["alert"] * 3, [])
    assert guarded.mail() == [reached(amount, "May") for amount in (176, 190, 200)]
    assert (guarded.status()["spend"], guarded.status()["latch"]) == ("0.00", None)


def test_what_is_billed_day_after_day_is_committed_and_what_was_billed_once_is_not(guarded):
    guarded.tick()
    committed = []
    for _ in range(2):
        guarded.wait(days=1)
        guarded.charge(2, Meter.OTHER)
        assert guarded.tick() == []
        committed.append(guarded.status()["committed"])
    assert committed == ["2.00", "43.00"]  # With the first day, whose bill is not settled.


@pytest.mark.parametrize("timer", ["guard", "teardown"])
def test_each_timer_has_a_heartbeat_and_takes_turns(guarded, caplog, timer):
    caplog.set_level(logging.INFO, "lakeweir")
    with guarded.environment.leases.hold(timer):
        getattr(functions, timer)(guarded.root, "waits")
    getattr(functions, timer)(guarded.root, "ticks")
    logged = [json.loads(r.getMessage()) for r in caplog.records if r.name == "lakeweir"]
    assert logged == [{"event": "heartbeat", "timer": timer, "run_id": "ticks"}]


def test_a_guard_that_has_stopped_ticking_is_a_problem(guarded):
    assert guarded.status()["doubts"] == ["The guard has never ticked."]
    guarded.tick()
    guarded.wait(hours=1)
    assert guarded.causes() == ["GUARD_SILENT"]
