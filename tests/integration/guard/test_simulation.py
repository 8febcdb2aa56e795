"""`weir guard simulate`, and a few of the benchmark's months."""

from datetime import timedelta
from decimal import Decimal

import pytest

from benchmarks.months import (
    BEYOND_REACH,
    BUDGET,
    dearer_month,
    month_of_deliveries,
    random_month,
    result_of,
)
from lakeweir.guard.simulation import run
from lakeweir.guard.simulation.scenario import Scenario
from tests.lakehouse import Lakehouse, weir


@pytest.fixture
def simulate(tmp_path):
    project = Lakehouse(tmp_path, "", "name: test\nbudget: {monthly: 200}")

    def simulate(scenario):
        if "\n" in scenario:
            scenario = project.write("scenario.yml", f"start: 2026-06-01T00:00:00Z\n{scenario}")
        said = project.weir("guard", "simulate", scenario, "--json")
        assert said.status == 0, said.err
        return said.json

    return simulate


def kinds(story):
    return [event["threshold"] or event["kind"] for event in story["events"]]


def june(story):
    return Decimal(story["months"][0]["spend"])


def test_a_quiet_month_costs_what_arithmetic_says_and_raises_nothing(simulate):
    story = simulate("quiet-month")
    a_day = Decimal("0.5") * 4 * Decimal("0.45") + Decimal("0.4") * 4 * Decimal("0.70")
    assert (kinds(story), june(story)) == ([], 30 * (a_day + Decimal("0.10")))


def test_the_largest_warehouse_that_the_guard_prices_can_be_simulated(simulate):
    workload = "{kind: warehouse, size: 5X-Large, hours_per_day: 0.05}"
    story = simulate(f"days: 1\nfixed_per_day: 0\nworkloads: [{workload}]")
    assert june(story) == Decimal("0.05") * 1042 * Decimal("0.70")


@pytest.mark.parametrize("name", ["runaway-warehouse", "reconnecting-dashboard", "cost-api-outage"])
def test_it_stops_in_time_where_the_bill_alone_is_too_late(simulate, name):
    story = simulate(name)
    assert 185 < june(story) < 200 < june(story["bill_only"])
    assert kinds(story).count("resolved") == (name == "cost-api-outage")
    assert [kind for kind in kinds(story) if kind not in ("warning", "resolved")] == [
        "100",
        "150",
        "176",
        "kill",
        "190",
    ]


def test_a_trial_is_free_and_its_gateway_ends_at_the_teardown(simulate):
    story = simulate("trial-rehearsal")
    (teardown,) = (event for event in story["events"] if event["kind"] == "teardown")
    assert teardown["at"] == "2026-06-14T00:00:00+00:00"
    assert abs(june(story) - (13 * Decimal("1.17") + 3)) < Decimal("0.05")


def test_mail_waits_for_its_outage_and_a_resume_lets_the_work_go_on(simulate):
    story = simulate(
        "days: 6\nworkloads: [{kind: Warehouse, size: x-small, hours_per_day: 24}]\n"
        "outages: [{of: mail, from_day: 1, days: 3}]\nresumes: [{on_day: 5, budget: 300}]"
    )
    assert kinds(story) == [
        "100",
        "150",
        "176",
        "kill",
        "resume",
        "190",
        "200",
        "225",
        "264",
        "285",
        "kill",
    ]
    assert story["events"][0]["mailed_at"] == "2026-06-04T00:00:00+00:00"
    assert 285 < june(story) < 300


def test_the_screen_has_a_timeline_a_chart_and_both_guards_and_needs_no_project(tmp_path):
    scenario = tmp_path / "short.yml"
    scenario.write_text(
        "start: 2026-06-01\ndays: 3\nworkloads: [{kind: warehouse, size: Small, hours_per_day: 24}]"
    )
    said = weir("guard", "simulate", scenario, "--project", tmp_path)
    assert (said.status, "uses USD 200" in said.err) == (0, True)
    assert all(part in said.out for part in ("Compute is stopped", "####", "xxxx", "Bill only"))


def test_a_faulty_scenario_names_each_place(tmp_path):
    scenario = tmp_path / "bad.yml"
    scenario.write_text("start: June\ndays: 3\nworkloads:\n- {kind: job, hours: 2, size: Smal}")
    said = weir("guard", "simulate", scenario)
    assert said.status == 2
    assert all(s in said.err for s in ("bad.yml:1: start", "bad.yml:4", "did you mean 'Small'"))
    assert "did you mean 'quiet-month'" in weir("guard", "simulate", "quiet").err


RUNAWAY = "{kind: warehouse, size: Large, from_day: 2, hours_per_day: 24, admin: true}"


def reasons(story):
    return "\n".join(event["reason"] for event in story["events"])


@pytest.mark.parametrize(
    ("more", "workload", "said"),
    [
        ("region: West Europe", RUNAWAY, "was restarted under the kill switch, and is deleted"),
        ("bill_currency: JPY", RUNAWAY, "committed to USD 19"),
        ("outages: [{of: guard, from_day: 2, days: 1}]", RUNAWAY, "the second line fired"),
        ("", "{kind: app, dbus_per_hour: 1, hours_per_day: 24}", "committed to USD 190"),
        (
            "",
            "{kind: serving, dbus_per_hour: 80, hours_per_day: 24}",
            "has no stop, and is deleted",
        ),
        ("", "{kind: notebook, hours_per_day: 4}", "could be spent before everything stops"),
        (
            "",
            "{kind: warehouse, size: Small, hours_per_day: 0.4, times_per_day: 144, "
            "idle_minutes: 1, admin: true, from_day: 1.0007}",
            "was restarted under the kill switch, and is deleted",
        ),
    ],
    ids=["europe", "yen", "silent guard", "app", "serving", "notebook", "between ticks"],
)
def test_it_holds_when_an_assumption_fails(simulate, more, workload, said):
    story = simulate(f"days: 30\n{more}\nworkloads: [{workload}]")
    assert ("kill" in kinds(story), june(story) < 200) == (True, True)
    assert june(story) > 170 or "guard" in more  # Its stops and starts are counted as one stretch.
    assert said in reasons(story)


def test_without_a_price_list_it_stops_early_and_says_why(simulate):
    outage = "{of: price_api, from_day: 1, days: 9}"
    story = simulate(f"days: 3\noutages: [{outage}]\nworkloads: [{RUNAWAY}]")
    assert (june(story) < 140, "prices cannot be read" in reasons(story)) == (True, True)


def test_a_silent_guard_in_a_quiet_month_costs_no_warehouse_and_no_kill(simulate):
    story = simulate(
        "days: 5\ndeliveries: {}\noutages: [{of: guard, from_day: 2, days: 1}]\n"
        "workloads: [{kind: warehouse, hours_per_day: 1, times_per_day: 4, admin: true}]"
    )
    assert (kinds(story), "deleted" in story["events"][0]["detail"]) == (["warning"], False)
    assert story["loads"][-1] > "2026-06-05"


def test_what_nothing_stops_pages_with_the_kill_and_gives_its_cost(simulate):
    story = simulate("days: 4\nworkloads: [{kind: notebook, admin: true, hours_per_day: 24}]")
    kill, page = (next(e for e in story["events"] if e["kind"] == k) for k in ("kill", "page"))
    assert (page["mailed_at"], "notebook 1 (USD 3.80 an hour)" in page["reason"]) == (
        kill["at"],
        True,
    )


@pytest.mark.parametrize(
    "month",
    [
        *map(random_month, (*range(12), 124, 225, 325, 1642, 2568)),
        *map(dearer_month, (0, 1, 2, 225)),
    ],
)
def test_a_random_month_stays_in_budget_with_no_needless_kill_and_no_alert_lost(month):
    judged = result_of(month)
    assert judged.spend <= 200
    assert (judged.killed_needlessly, judged.alerts_lost) == (False, 0)


@pytest.mark.parametrize("changes", [{}, {"batch_minutes": 0}, {"run_minutes": 30}])
def test_loading_alone_never_sets_off_the_kill_and_comes_at_least_daily(changes):
    month = month_of_deliveries(1) | {"region": "westeurope", "trial_days": None, "nat_per_day": 0}
    judged = result_of(
        month | {"deliveries": month["deliveries"] | changes, "upgraded_on_day": None}
    )
    assert (judged.was_killed, judged.longest_between_loads <= timedelta(days=1)) == (False, True)


def test_runs_that_are_too_dear_to_be_daily_are_spread_over_the_month(simulate):
    story = simulate("days: 30\ndeliveries: {run_minutes: 60, size: Medium}")
    assert ("kill" in kinds(story), story["loads"][-1] > "2026-06-24") == (False, True)


@pytest.mark.parametrize("seed", range(4))
def test_the_ticks_that_are_passed_over_would_have_changed_nothing(seed):
    scenario = Scenario.model_validate(random_month(seed, has_runaway=True))
    quick, whole = (run.simulate(scenario, BUDGET, every_tick=each) for each in (False, True))
    assert (quick.months, quick.loads) == (whole.months, whole.loads)
    assert [(e.kind, e.at) for e in quick.events] == [(e.kind, e.at) for e in whole.events]


def test_a_new_notebook_of_mostly_plain_python_is_given_room_before_the_bill_shows_it():
    month = random_month(102899)
    (notebook,) = (each for each in month["workloads"] if each["kind"] == "notebook")
    judged = result_of(month)
    assert notebook["sql_percent"] < 25
    assert (judged.spend < 200, judged.killed_needlessly) == (True, False)


def test_the_judge_can_fail_a_month():
    month = BEYOND_REACH["an admin's notebook runs all day"](1)
    judged = result_of(month | {"outages": [{"of": "mail", "from_day": 1, "days": 99}]})
    assert (judged.spend > 200, judged.alerts_lost) == (True, 5)
