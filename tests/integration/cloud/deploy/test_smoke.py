"""`weir smoke`, with the real handler, job and guard behind it."""

import uuid

import pytest

from lakeweir.app import functions
from lakeweir.cloud.smoke import smoke_environment
from lakeweir.guard.enforcement.state import read_switch
from lakeweir.guard.storage import InLake
from tests.integration.adapters.store_contract import paths
from tests.integration.cloud.harness import LAKE_URL, WAREHOUSE
from tests.integration.cloud.job_runner import JobRunner
from tests.integration.cloud.unattended import Unattended
from tests.standins.databricks.warehouse import SqlWarehouse


@pytest.fixture
def azure(guarded, monkeypatch):
    guarded.change_generation(smoke_catalog="weir_dev_smoke")
    return Unattended(guarded, monkeypatch)


def verdicts(said):
    return [check["status"] for check in said.json["checks"]]


def test_it_goes_the_whole_way_and_leaves_the_project_as_it_was(guarded, azure, sail):
    # The project's own catalog does not exist here, so any statement about it would fail.
    place = {"warehouse_id": WAREHOUSE, "catalog": "weir_dev_smoke", "lake_url": LAKE_URL}
    warehouse = SqlWarehouse(guarded.server, sail, **place, lake=guarded.lake)
    guarded.runner, settings = JobRunner(guarded), guarded.configuration()

    said = guarded.dev("smoke", "--kill", "--yes", "--json")
    assert (said.status, verdicts(said)) == (0, ["PASS"] * 6), said.out
    assert warehouse.rows("select count(*), sum(amount) from silver.puff") == [(3, 13)]
    assert guarded.configuration() == settings
    assert [subject.partition(":")[0] for subject in guarded.mail()] == [
        "Compute is stopped",
        "Resumed",
    ]
    assert list(guarded.account.get_container_client("landing").list_blobs()) == []
    assert {path.split("/")[0] for path in paths(guarded.lake)} == {"guard", "state"}
    assert (guarded.verdicts(), guarded.causes(), paths(guarded.environment.export)) == ([], [], [])

    again = guarded.dev("smoke", "--yes")
    assert (again.status, again.out.count("PASS")) == (0, 5), again.out
    assert warehouse.rows("select count(*) from bronze.puff") == [(3,)]


def test_without_events_it_fails_and_the_rest_is_not_green(guarded, azure):
    azure.has_events = False
    said = guarded.dev("smoke", "--yes", "--json")
    assert (said.status, verdicts(said)) == (3, ["FAIL", *["NOT_CHECKED"] * 3, "PASS"])
    assert "event subscription" in said.json["checks"][0]["detail"]
    assert guarded.jobs.runs == []


def test_a_new_environment_passes_before_its_first_charge(guarded, azure):
    azure.has_events, guarded.bill.lines = False, []
    assert verdicts(guarded.dev("smoke", "--yes", "--json"))[-1] == "PASS"


def test_a_handler_that_accepts_a_corrupt_file_is_found_out(guarded, azure, monkeypatch):
    monkeypatch.setattr("lakeweir.ingest.verify.delivery.raise_first", lambda faults: None)
    checks = guarded.dev("smoke", "--yes", "--json").json["checks"]
    assert checks[2]["detail"] == "Expected HASH_MISMATCH, found accepted."


def test_a_guard_that_stops_nothing_is_found_out_and_the_latch_is_lifted(
    guarded, azure, monkeypatch
):
    def dies_under_the_latch(root, run_id, guard=functions.guard):
        if not read_switch(InLake(guarded.lake)).latch:
            guard(root, run_id)

    azure.has_events = False
    monkeypatch.setattr(functions, "guard", dies_under_the_latch)
    said = guarded.dev("smoke", "--kill", "--yes", "--json")
    assert said.json["checks"][-1]["detail"].startswith("The guard stopped nothing")
    assert read_switch(InLake(guarded.lake)).latch is None


def test_the_result_can_be_shared(guarded, azure):
    azure.has_events = False
    guarded.azure.fail("CostManagement", 403, times=99)
    guarded.server.fail("/api/", 403, times=999)
    said = guarded.dev("smoke", "--yes")
    assert "FAIL         the guard reads" in said.out
    for private in ("127.0.0.1", "11111111", "devstoreaccount1", "example.com"):
        assert private not in said.out


def test_it_starts_nothing_unasked_or_under_the_latch(guarded, azure):
    assert "Pass --yes" in guarded.dev("smoke").err
    assert guarded.dev("smoke", "--dry-run").out.startswith("Not started")
    guarded.dev("guard", "kill", "--yes")
    said = guarded.dev("smoke", "--kill", "--yes")
    assert (said.status, "The kill switch has held" in said.err) == (2, True)
    assert (guarded.jobs.runs, guarded.in_landing()) == ([], [])


def test_only_a_tests_own_folder_is_kept_from_the_project(cloud):
    test = smoke_environment(cloud.environment, uuid.uuid4().hex)
    test.landing.draft("left/behind.csv").replace()
    cloud.upload("_smoke/alarms.csv", b"")
    assert (cloud.in_landing(), paths(test.landing)) == (["_smoke/alarms.csv"], ["left/behind.csv"])
