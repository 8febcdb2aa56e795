"""The launcher spreads its share of the budget over the month. A run of an hour costs 4.60."""

from datetime import timedelta

import pytest

from lakeweir.guard.ports import Meter
from tests.unit.ingest.dock import GOOD


@pytest.fixture
def paced(guarded):
    rates = {"fixed_per_day": 0, "nat_per_day": 0, "sql_dbu": "0.70", "job_dbu": "0.45"}
    guarded.configure(batch={"rows": 1}, budget={"monthly": 200, "rates": rates})
    started = guarded.now - timedelta(hours=1)
    guarded.compute_api.add_run(guarded.job, started, guarded.now)
    guarded.deliver("payment", "1", GOOD)
    return guarded


def launches_after(paced, **wait):
    paced.tick(**wait)
    paced.launcher().tick()
    return len(paced.jobs.runs) - 1


def test_a_batch_waits_for_its_turn_and_the_status_says_why(paced):
    assert launches_after(paced, hours=2) == 0
    said = paced.dev("status").out
    assert "The next run is due at 2026-06-11 10:00 UTC: a run costs about USD 4.60" in said
    assert paced.causes() == []
    assert launches_after(paced, hours=20) == 1


def test_a_larger_share_loads_sooner(paced):
    budget = {
        "monthly": 200,
        "pipeline_percent": 100,
        "rates": {"sql_dbu": "0.70", "job_dbu": "0.45"},
    }
    paced.configure(budget=budget)
    assert [launches_after(paced, hours=hours) for hours in (2, 16)] == [0, 1]


def test_no_run_starts_that_would_come_near_the_kill(paced):
    paced.charge(175, Meter.SQL)
    assert (launches_after(paced, days=3), paced.causes()) == (0, ["BUDGET_SPENT"])
    assert paced.status()["latch"] is None
