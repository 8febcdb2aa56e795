"""The estimate: what is counted, and for how long."""

from datetime import date
from decimal import Decimal
from types import SimpleNamespace

import pytest

from lakeweir.core.errors import ServiceError
from lakeweir.guard.estimate.metering import measure
from lakeweir.guard.estimate.usage import Usage
from lakeweir.guard.ports import Activity, Compute, Kind, Meter
from lakeweir.project.settings.budget import Rates
from tests.unit.guard.test_rule import JOBS, NOW, SQL, at

# A minute of a warehouse, a notebook, a machine or a DBU an hour costs 1.
RATES = Rates(sql_dbu=15, interactive_dbu=15, serving_dbu=60, machine_hour=60, fixed_per_day=0)


def minutes_counted(looks, queries=(), idle=10):
    """`looks` says at which minutes a warehouse that costs 1 a minute was seen, and how."""
    usage, rates = Usage.first(NOW).changed(read_at=NOW), Rates(sql_dbu=15, fixed_per_day=0)
    for minute, state in looks.items():

        def history(since, minute=minute):
            return [
                Activity("warehouse/w", at(start), at(end) if end <= minute else None)
                for start, end in queries
                if since <= at(start) <= at(minute)
            ]

        seen = Compute(Kind.WAREHOUSE, "w", "w", state, size="2X-Small", idle_minutes=idle)
        compute_api = SimpleNamespace(
            require_full_view=lambda: None,
            runs=lambda since: [],
            queries=history,
            survey=lambda kind, seen=seen: [seen] * (kind == Kind.WAREHOUSE),
        )
        usage = measure(usage, compute_api, rates, at(minute), has_nat=False, free_until=None)
    return {day.day: round(meters.get(SQL, 0), 3) for day, meters in usage.payable.items()}


ON, OFF = "running", "stopped"


@pytest.mark.parametrize(
    ("looks", "queries", "idle", "minutes"),
    [
        ({5: ON, 10: ON, 15: OFF}, [(1, 2)], 10, 11),
        ({5: ON, 10: ON, 15: OFF}, [(1, 2), (1, 3), (2, 3)], 10, 12),
        ({5: OFF}, [(1, 2)], 1, 2),
        ({5: ON, 10: OFF, 15: OFF, 20: OFF}, [(1, 6)], 120, 9),
        (dict.fromkeys(range(5, 65, 5), ON), [(0, 27), (27, 54), (54, 99)], 1, 60),
        ({5: ON, 10: ON, 15: ON}, [], 0, 15),
        ({600: OFF}, [(10, 70), (300, 330)], 10, 110),
        ({600: OFF}, [(10, 11)], 0, 6),
    ],
    ids=[
        "it idles after its query",
        "queries side by side count once",
        "on and off between two looks",
        "stopped by hand, and counted up to the look that saw it",
        "long queries one after another",
        "started by hand",
        "while the guard was down",
        "it never stops itself, and is off",
    ],
)
def test_a_warehouse_is_counted_for_as_long_as_it_was_on(looks, queries, idle, minutes):
    assert minutes_counted(looks, queries, idle) == {21: minutes}


def test_usage_is_split_at_midnight():
    assert minutes_counted({1500: OFF}, [(1430, 1450)]) == {21: 10, 22: 20}


def test_the_first_look_counts_what_ran_earlier_in_the_month():
    runs = [Activity("nightly", at(-1440), at(-1380))]
    compute_api = SimpleNamespace(
        require_full_view=lambda: None,
        runs=lambda since: [run for run in runs if run.end >= since],
        queries=lambda since: [],
        survey=lambda kind: [],
    )
    usage = measure(
        Usage.first(NOW), compute_api, Rates(job_dbu=1), NOW, has_nat=False, free_until=None
    )
    assert usage.payable == {date(2026, 6, 20): {JOBS: 4}}


def look(usage, minute, *listed, queries=(), runs=(), failing=None, **more):
    def survey(kind):
        if kind == failing:
            raise ServiceError("It is down.")
        return [each for each in listed if each.kind == kind]

    compute_api = SimpleNamespace(
        require_full_view=lambda: None,
        runs=lambda since: runs,
        queries=lambda since: queries,
        survey=survey,
    )
    usage = usage or Usage.first(NOW).changed(read_at=NOW)
    return measure(usage, compute_api, RATES, at(minute), has_nat=False, free_until=None, **more)


def cost(usage, meter):
    return round(usage.payable[NOW.date()].get(meter, 0), 3)


ENDPOINT = Compute(Kind.SERVING, "e", "e", ON, dbus=Decimal(1))


def test_a_notebook_counts_from_its_first_query_until_ten_minutes_after_its_last():
    queries = [Activity("notebook/7", at(1), at(2)), Activity("notebook/7", at(8), at(9))]
    usage = look(None, 10, queries=queries)
    assert [draw.name for draw in usage.running] == ["notebook 7"]
    usage = look(usage, 60)
    assert (cost(usage, Meter.INTERACTIVE), usage.running) == (18, ())


def test_the_machines_of_a_classic_run_and_warehouse_count_beside_their_dbus():
    warehouse = Compute(Kind.WAREHOUSE, "w", "w", ON, at(0), "2X-Small", machines=4)
    usage = look(None, 5, warehouse, runs=[Activity("job", at(0), at(2), machines=3)])
    assert (cost(usage, SQL), cost(usage, Meter.MACHINES)) == (5, 4 * 5 + 3 * 2)


def test_a_warehouse_that_was_deleted_since_the_last_look_is_priced_as_it_was():
    usage = look(None, 5, Compute(Kind.WAREHOUSE, "w", "w", size="Small"))
    usage = look(usage, 600, queries=[Activity("warehouse/w", at(10), at(20))])
    assert cost(usage, SQL) == 3 * (10 + 5)


@pytest.mark.parametrize(("stopped_by", "minutes"), [(None, 600), (at(100), 100)])
def test_what_went_while_the_guard_was_down_counts_for_as_long_as_it_may_have_run(
    stopped_by, minutes
):
    usage = look(look(None, 5, ENDPOINT), 600, stopped_by=stopped_by)
    assert cost(usage, Meter.SERVING) == minutes


def test_a_list_that_fails_keeps_its_things_running_and_hides_no_others():
    warehouse = Compute(Kind.WAREHOUSE, "w", "w", ON, at(5), "2X-Small")
    usage = look(look(None, 5, ENDPOINT), 20, warehouse, failing=Kind.SERVING)
    assert (cost(usage, Meter.SERVING), cost(usage, SQL), usage.failure) == (20, 15, "It is down.")


def test_only_the_pipelines_own_finished_runs_are_its_loads():
    runs = [Activity("a", at(0), at(2), 1), Activity("b", at(1), at(2), 2)]
    usage = look(None, 5, runs=[*runs, Activity("a", at(3), None, 1)], job_id=1)
    assert usage.loads == {at(0): at(2)}
