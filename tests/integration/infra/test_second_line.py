"""The definition that Terraform plans is run, and the real guard takes over from it."""

from contextlib import closing
from copy import deepcopy
from datetime import timedelta

import pytest

from lakeweir.cloud.runs.launches import read_launches
from lakeweir.core.records import drafted, read_record, replace_record
from lakeweir.guard.enforcement.heartbeat import HEARTBEAT, LOOKS_EVERY, SILENT_AFTER, Heartbeat
from lakeweir.guard.enforcement.second_line import NOTES
from lakeweir.guard.enforcement.state import read_switch
from lakeweir.guard.generation import GENERATION
from lakeweir.guard.storage import InLake
from tests.integration.adapters.store_contract import put
from tests.integration.cloud.guarded import Guarded
from tests.integration.cloud.harness import WAREHOUSE, Services
from tests.integration.infra.second_line import LogicApp, actions_of, planned
from tests.standins.azure.workflow import require_valid
from tests.standins.databricks.compute_api import ADMIN, USERS
from tests.unit.ingest.dock import GOOD


@pytest.fixture(scope="module")
def plan(plans):
    return plans["dev", "foundation"]


@pytest.fixture(scope="module")
def services(plan, tmp_path_factory):
    with Services.started(tmp_path_factory.mktemp("services")) as services:
        yield services


@pytest.fixture
def cloud(services, tmp_path, monkeypatch):
    """The guard has ticked once, and has seen all of this running."""
    with closing(Guarded.of_payments(tmp_path / "project", services)) as cloud:
        monkeypatch.setattr("lakeweir.app.bootstrap.azure.now", cloud.clock)
        compute_api = cloud.compute_api
        cloud.warehouse.state = "RUNNING"
        compute_api.add_run(cloud.job)
        compute_api.add_run(compute_api.add_job("stream", max_concurrent_runs=3))
        compute_api.add_run("one-off")
        compute_api.add_warehouse(
            "bi", cluster_size="X-Small", max_num_clusters=2, auto_stop_mins=10
        )
        compute_api.add_cluster("shared")
        cloud.tick()
        cloud.mail()
        yield cloud


@pytest.fixture
def app(plan, cloud):
    with closing(LogicApp(plan, cloud)) as app:
        yield app


ALL = {"lakeweir", WAREHOUSE, "stream", "one-off", "bi", "shared"}
OTHERS = {"stream", "one-off", "shared"}


def notes(cloud):
    return [entry.path for entry in cloud.lake.list(NOTES)]


def held_back(cloud):
    return cloud.environment.why_nothing_may_start(cloud.generation)


def end_the_safe_time(cloud):
    beat = read_record(cloud.lake, HEARTBEAT, Heartbeat)
    replace_record(cloud.lake, HEARTBEAT, beat.changed(safe_until=cloud.now))


def by_name(cloud):
    return {
        w.settings["name"]: (w.settings, w.grants) for w in cloud.compute_api.warehouses.values()
    }


def test_azure_would_take_the_definition(plan):
    require_valid(actions_of(plan))


def test_a_deployment_is_told_whom_to_make_an_admin(plan):
    output = plan["configuration"]["root_module"]["outputs"]["second_line_client_id"]
    assert "azurerm_user_assigned_identity.second_line.client_id" in str(output)


def test_it_looks_as_often_as_the_guard_assumes(plan):
    (timer,) = planned(plan, "azurerm_logic_app_trigger_recurrence").values()
    assert (timer["name"], timer["frequency"]) == ("timer", "Minute")
    assert timedelta(minutes=timer["interval"]) == LOOKS_EVERY


def test_until_the_guard_counts_as_silent_a_look_is_three_operations(cloud, app):
    cloud.server.requests.clear()
    assert app.look(seconds=SILENT_AFTER.total_seconds()).billed == 3
    assert (cloud.server.requests, notes(cloud)) == ([], [])
    app.look(seconds=1)
    assert cloud.running() == OTHERS


def test_it_needs_no_job_to_stop_a_workspace(cloud, app):
    cloud.change_generation(job_id=0, warehouse_id="", catalog="", lake_url="")
    end_the_safe_time(cloud)
    app.look(minutes=12)
    assert cloud.running() == set()


def test_a_silent_guard_gets_things_stopped_and_its_next_tick_undoes_that(cloud, app):
    before = cloud.configuration()
    assert app.look(minutes=12).errors == {}
    assert (cloud.running(), cloud.job.settings["max_concurrent_runs"]) == (OTHERS, 0)
    assert "second line" in held_back(cloud)
    cloud.server.requests.clear()
    assert (app.look(minutes=3).billed, cloud.server.writes) == (41, [])

    assert cloud.tick(minutes=1) == ["warning"]
    assert cloud.mail() == [
        "The second line fired at 2026-06-10 12:12 UTC, because the guard was silent"
    ]
    assert (cloud.configuration(), notes(cloud), held_back(cloud)) == (before, [], None)
    assert (app.look(minutes=2).billed, cloud.tick(minutes=3)) == (3, [])


def test_under_the_latch_one_missed_tick_is_enough_and_a_restart_is_deleted_at_once(cloud, app):
    assert cloud.dev("guard", "kill", "--reason", "a test", "--yes").status == 0
    cloud.tick(minutes=5)
    assert cloud.warehouse.connect(ADMIN)
    assert app.look(minutes=7).billed == 3
    app.look(seconds=1)
    assert set(by_name(cloud)) == {"bi"}


def test_a_damaged_heartbeat_is_replaced_by_the_next_tick(cloud, app):
    app.look(minutes=12)
    put(cloud.lake, HEARTBEAT, b"{")
    assert cloud.tick(minutes=1) == ["warning"]
    assert read_record(cloud.lake, HEARTBEAT, Heartbeat).at == cloud.now


def test_a_restart_is_only_stopped_while_that_is_safe_and_then_deleted_and_made_again(cloud, app):
    before = by_name(cloud)
    for _ in range(2):
        app.look(minutes=12)
        assert (cloud.running(), by_name(cloud)) == (OTHERS, before)
        assert cloud.warehouse.connect(ADMIN)
    end_the_safe_time(cloud)
    assert app.look(minutes=3).errors == {}
    assert (cloud.running(), set(by_name(cloud))) == (set(), {"bi"})
    assert {job.settings["max_concurrent_runs"] for job in cloud.compute_api.jobs.values()} == {0}

    cloud.tick(minutes=1)
    assert "It deleted warehouse lakeweir." in cloud.mailbox.messages[0].get_content()
    assert (by_name(cloud), cloud.running(), notes(cloud)) == (before, set(), [])
    assert [job.settings["max_concurrent_runs"] for job in cloud.compute_api.jobs.values()] == [
        1,
        3,
    ]
    assert cloud.launcher().generation.warehouse_id in cloud.compute_api.warehouses


def test_what_the_guard_never_saw_is_not_spared_but_gets_a_stop_before_a_deletion(cloud, app):
    warehouse = cloud.compute_api.add_warehouse("huge", cluster_size="4X-Large")
    cloud.compute_api.add_cluster("new")
    cloud.compute_api.add_cluster("of a run", cluster_source="JOB")
    app.look(minutes=12)
    assert (cloud.running(), "huge" in by_name(cloud)) == (OTHERS | {"of a run"}, True)
    warehouse.connect(ADMIN)
    app.look(minutes=3)
    assert "huge" not in by_name(cloud)


def test_apps_and_endpoints_are_spared_for_a_time_and_come_back(cloud, app):
    services = cloud.compute_api.services
    board = services.add_app("board")
    services.add_serving("model", grants=[USERS], workload_size="Small")
    before = deepcopy(services.serving["model"])
    cloud.tick(minutes=5)
    app.look(minutes=12)
    assert (board.state, set(services.serving)) == ("ACTIVE", {"model"})
    end_the_safe_time(cloud)
    assert app.look(minutes=3).errors == {}
    assert (board.state, services.serving) == ("STOPPED", {})
    cloud.tick(minutes=1)
    after = services.serving["model"]
    assert (board.state, after.settings, after.grants) == ("ACTIVE", before.settings, before.grants)


def test_an_endpoint_that_costs_nothing_or_could_not_be_made_again_is_left(cloud, app):
    services, table = cloud.compute_api.services, {"inference_table_config": {"enabled": True}}
    services.add_serving("secret", environment_vars={"KEY": "made-up"})
    services.add_serving("external", external_model={"provider": "custom"})
    services.add_serving("logged", more={"ai_gateway": table})
    services.add_serving("by the token", foundation_model={}, more={"creator": None})
    services.add_serving("asleep").readings["deployment_state_message"] = "Scaled to zero"
    services.add_serving("stopped").state = "STOPPED"
    kept = set(services.serving)
    services.add_serving("plain")
    assert app.look(minutes=12).errors == {}
    assert set(services.serving) == kept


def test_a_warehouse_whose_stop_failed_is_not_taken_for_restarted(cloud, app):
    end_the_safe_time(cloud)
    cloud.server.fail("/bi/stop", times=3)
    app.look(minutes=12)
    assert cloud.running() == {"bi"}
    app.look(minutes=3)
    assert (cloud.running(), "bi" in by_name(cloud)) == (set(), True)


@pytest.mark.parametrize("content", [None, b"{"], ids=["missing", "damaged"])
def test_without_a_heartbeat_it_waits_for_a_new_guard_and_then_only_stops(cloud, app, content):
    cloud.lake.delete(cloud.lake.stat(HEARTBEAT))
    if content:
        with drafted(cloud.lake, HEARTBEAT, content) as draft:
            draft.create()
    cloud.change_generation(guarded_since=cloud.now)
    app.look(minutes=10)
    assert (cloud.running(), notes(cloud)) == (ALL, [])
    for _ in range(2):
        cloud.warehouse.connect(ADMIN)
        app.look(minutes=3)
        assert (cloud.running(), set(by_name(cloud))) == (OTHERS, {"lakeweir", "bi"})


def test_a_deployment_that_is_under_way_is_no_silence(cloud, app):
    cloud.lake.delete(cloud.lake.stat(HEARTBEAT))
    app.look(minutes=12)
    assert (cloud.running(), notes(cloud)) == (ALL, [])


def test_a_lake_that_stumbles_is_no_silence(cloud, app):
    app.before_sending = lambda method, path: 503 if path == HEARTBEAT else None
    app.look(minutes=3)
    assert (cloud.running(), notes(cloud)) == (ALL, [])


def test_the_budgets_call_only_stops_and_becomes_a_latch(cloud, app):
    end_the_safe_time(cloud)
    assert app.look("budget", minutes=1).errors == {}
    assert cloud.running() == OTHERS
    assert cloud.tick(minutes=1) == ["kill"]
    assert read_switch(InLake(cloud.lake)).latch.reason == "Azure's own budget is spent"
    assert (cloud.running(), notes(cloud)) == (set(), [])
    assert cloud.dev("guard", "resume", "--yes", "--by", "ada").status == 0
    assert cloud.job.settings["max_concurrent_runs"] == 1


def test_the_budgets_call_is_kept_though_the_workspace_is_down_and_it_had_fired(cloud, app):
    app.look(minutes=12)
    cloud.server.fail("/api/", times=1000)
    app.look("budget", minutes=1)
    cloud.server.recover()
    assert cloud.tick(minutes=1) == ["kill"]


@pytest.mark.parametrize("failing", ["jobs/get", "jobs/update", "runs/list", "runs/cancel", "apps"])
def test_one_failing_call_spares_no_other(cloud, app, failing):
    end_the_safe_time(cloud)
    cloud.server.fail(failing, times=1000)
    app.look(minutes=12)
    assert cloud.running() == ({"lakeweir", "stream", "one-off"} if "runs" in failing else set())


def test_it_changes_nothing_that_it_could_not_save(cloud, app):
    end_the_safe_time(cloud)
    cloud.server.requests.clear()
    app.before_sending = lambda method, path: 409 if method == "PUT" else None
    app.look(minutes=12)
    assert cloud.server.writes == []

    app.before_sending = lambda method, path: None
    app.look(minutes=3)
    cloud.warehouse.connect(ADMIN)
    cloud.server.fail("/permissions/", times=1000)
    app.look(minutes=3)
    assert (cloud.running(), "lakeweir" in by_name(cloud)) == (set(), True)


def test_a_change_that_lands_after_the_guard_has_woken_is_undone_too(cloud, app):
    def wake(method, path):
        if path.endswith("jobs/update"):
            cloud.tick()

    app.before_sending = wake
    app.look(minutes=12)
    assert (cloud.job.settings["max_concurrent_runs"], bool(held_back(cloud))) == (0, True)
    cloud.tick(minutes=5)
    assert (cloud.job.settings["max_concurrent_runs"], held_back(cloud)) == (1, None)


@pytest.mark.parametrize(
    "url",
    [
        "https://workspace.invalid",
        "https://adb-1.1.azuredatabricks.net.invalid",
        "https://adb-1.1.azuredatabricks.net@workspace.invalid",
        "https://adb-1.invalid/.azuredatabricks.net",
        "no address",
    ],
)
def test_it_sends_nothing_to_a_host_that_is_no_workspace(cloud, app, url):
    cloud.change_generation(workspace_url=url)
    sent = []
    app.before_sending = lambda method, path: sent.append(path)
    app.look("budget", minutes=12)
    assert sent == [HEARTBEAT, GENERATION]


@pytest.mark.parametrize("is_recorded", [True, False])
def test_a_workspace_that_is_gone_leaves_no_note(cloud, app, is_recorded):
    cloud.server.fail("/api/", 403, times=1000)
    if not is_recorded:
        cloud.lake.delete(cloud.lake.stat(GENERATION))
    app.look(minutes=12)
    assert notes(cloud) == []


def test_old_notes_hold_up_no_deployment_and_no_new_generation(cloud, app):
    app.look("budget")
    assert cloud.environment.why_nothing_may_be_built(cloud.generation) is None
    cloud.change_generation(number=2)
    assert (held_back(cloud), cloud.tick(minutes=5)) == (None, [])
    app.look(minutes=12)
    assert (cloud.tick(minutes=1), notes(cloud)) == (["warning"], [])


@pytest.mark.parametrize("is_guard_first", [True, False])
def test_a_run_that_it_cancelled_is_no_failed_attempt(cloud, app, is_guard_first):
    cloud.compute_api.runs[0].end()
    cloud.configure(batch={"rows": 1})
    cloud.deliver("payment", "1", GOOD)
    cloud.launcher().tick()
    assert read_launches(cloud.lake).current
    app.look(minutes=12)
    if is_guard_first:
        cloud.tick(minutes=1)
    cloud.launcher().tick()
    launches = read_launches(cloud.lake)
    assert (launches.current, launches.failures, launches.retry_at) == (None, 0, None)
