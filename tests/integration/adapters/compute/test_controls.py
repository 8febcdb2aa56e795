import json
from copy import deepcopy

import pytest

from lakeweir.core.errors import ServiceError
from lakeweir.guard.ports import Kind
from tests.integration.adapters.compute.scenes import CLASSIC, add_one_of_each, only
from tests.standins.databricks.compute_api import ADMIN, GUARD, OWNER

NIGHTLY = {"quartz_cron_expression": "0 0 2 * * ?", "timezone_id": "Africa/Nairobi"}
ANN, BI = ("user", "ann@example.com", "CAN_USE"), ("service_principal", "bi", "CAN_MANAGE")


def test_a_job_is_held_and_restored_with_all_its_other_settings(compute_api, workspace):
    job = workspace.add_job(
        "load",
        max_concurrent_runs=3,
        queue={"enabled": True},
        tags={"team": "books"},
        schedule=NIGHTLY | {"pause_status": "UNPAUSED", "added_next_year": 1},
        trigger={"periodic": {"interval": 1, "unit": "DAYS"}, "pause_status": "PAUSED"},
        triggers=[{"schedule": NIGHTLY, "pause_status": s} for s in ("PAUSED", "UNPAUSED")],
    )
    original, compute = deepcopy(job.settings), only(compute_api, Kind.JOB)
    saved = compute_api.controls(compute)
    assert saved == {"max_concurrent_runs": 3, "queue": True, "schedule": True} | {
        "trigger": False,
        "triggers.0": False,
        "triggers.1": True,
    }
    held = dict.fromkeys(saved, False) | {"max_concurrent_runs": 0}
    compute_api.change(compute, held)
    assert compute_api.controls(compute) == held
    compute_api.change(compute, saved)
    assert job.settings == original


def test_what_somebody_edited_or_removed_meanwhile_stays_so(compute_api, workspace):
    job = workspace.add_job("load", schedule=dict(NIGHTLY), continuous={})
    compute = only(compute_api, Kind.JOB)
    compute_api.change(compute, {"schedule": False, "continuous": False})
    job.settings["schedule"]["timezone_id"] = "UTC"
    del job.settings["continuous"]
    compute_api.change(compute, {"schedule": True, "continuous": True})
    assert job.settings["schedule"] == NIGHTLY | {"timezone_id": "UTC", "pause_status": "UNPAUSED"}
    assert "continuous" not in job.settings


def test_a_jobs_limit_drops_last_and_rises_first(compute_api, workspace, server):
    workspace.add_job("stream", continuous={})
    compute = only(compute_api, Kind.JOB)
    compute_api.change(compute, {"max_concurrent_runs": 0, "continuous": False})
    compute_api.change(compute, {"continuous": True, "max_concurrent_runs": 1})
    fields = [field for request in server.writes for field in request.fields["new_settings"]]
    assert fields == ["continuous", "max_concurrent_runs", "max_concurrent_runs", "continuous"]


def test_one_refused_setting_does_not_spare_the_others(compute_api, workspace, server):
    job = workspace.add_job("load", schedule=dict(NIGHTLY))
    server.fail("jobs/update", 400)
    with pytest.raises(ServiceError, match="refused to change job load"):
        compute_api.change(
            only(compute_api, Kind.JOB), {"schedule": False, "max_concurrent_runs": 0}
        )
    assert job.settings["max_concurrent_runs"] == 0


def test_a_warehouse_without_grants_wakes_only_for_admins_and_its_owner(compute_api, workspace):
    admins = ("group", "admins", "CAN_MANAGE")
    warehouse = workspace.add_warehouse("bi", state="STOPPED", grants=[ANN, BI, admins])
    original, compute = set(warehouse.grants), only(compute_api, Kind.WAREHOUSE)
    saved = json.loads(json.dumps(compute_api.controls(compute)))
    sizing = {"size": "2X-Small", "min_clusters": 1, "max_clusters": 1}
    assert saved == {"permissions": [list(BI), list(ANN)]} | sizing
    compute_api.change(compute, {"permissions": []})
    assert (warehouse.grants, warehouse.state) == (original - {ANN, BI}, "STOPPED")
    woken = [warehouse.connect(user) for user in (ANN[1], BI[1], ADMIN, OWNER)]
    assert woken == [False, False, True, True]
    compute_api.change(compute, saved)
    assert warehouse.grants == original


def test_a_warehouse_with_no_owner_loses_its_grants_too(compute_api, workspace):
    warehouse = workspace.add_warehouse("starter")
    warehouse.grants = {ANN}
    compute_api.change(only(compute_api, Kind.WAREHOUSE), {"permissions": []})
    assert warehouse.grants == {("service_principal", GUARD, "IS_OWNER")}


def test_a_user_who_has_left_does_not_lock_the_others_out(compute_api, workspace):
    cluster, compute = (
        workspace.add_cluster("lab", grants=[ANN, BI]),
        only(compute_api, Kind.CLUSTER),
    )
    saved = compute_api.controls(compute)
    compute_api.change(compute, {"permissions": []})
    assert cluster.grants == set()
    workspace.former_users.add(BI[1])
    with pytest.raises(ServiceError, match="bi does not exist"):
        compute_api.change(compute, saved)
    assert cluster.grants == {ANN}


@pytest.mark.parametrize(("state", "is_running"), [("STOPPED", False), ("RUNNING", True)])
def test_shrinking_a_warehouse_keeps_its_settings_and_state(
    compute_api, workspace, state, is_running
):
    tags = {"custom_tags": [{"key": "team", "value": "books"}]}
    warehouse = workspace.add_warehouse(
        "bi", cluster_size="Large", max_num_clusters=4, auto_stop_mins=5, tags=tags, next_year=1
    )
    expected = warehouse.settings | {"cluster_size": "2X-Small", "max_num_clusters": 1}
    compute, warehouse.state = only(compute_api, Kind.WAREHOUSE), state
    compute_api.change(compute, {"size": "2X-Small", "max_clusters": 1})
    assert (warehouse.settings, warehouse.is_running) == (expected, is_running)


def test_an_edit_whose_reply_is_lost_leaves_the_warehouse_stopped(compute_api, workspace, server):
    warehouse = workspace.add_warehouse("bi", state="STOPPED")
    server.fail("/edit", 500, after_acting=True)
    with pytest.raises(ServiceError, match="could not change warehouse bi"):
        compute_api.change(only(compute_api, Kind.WAREHOUSE), {"size": "Small"})
    assert (warehouse.settings["cluster_size"], warehouse.state) == ("Small", "STOPPED")


def test_a_pool_is_emptied_with_its_other_settings_kept(compute_api, workspace):
    pool = workspace.add_pool("spare", idle=2, max_capacity=9, custom_tags={"a": "b"}, next_year=1)
    expected, compute = pool.settings | {"min_idle_instances": 0}, only(compute_api, Kind.POOL)
    assert compute_api.controls(compute) == {"min_idle": 2}
    compute_api.change(compute, {"min_idle": 0})
    assert (pool.settings, only(compute_api, Kind.POOL).state) == (expected, "stopped")


def test_nothing_is_sent_where_there_is_nothing_to_change(compute_api, workspace, server):
    add_one_of_each(workspace)
    for compute in (only(compute_api, kind) for kind in CLASSIC):
        compute_api.change(compute, compute_api.controls(compute))
    compute_api.stop(only(compute_api, Kind.JOB))
    compute_api.stop(only(compute_api, Kind.POOL))
    assert server.writes == []
