import pytest

from lakeweir.core.errors import ServiceError
from lakeweir.guard.ports import Compute, Kind
from tests.integration.adapters.compute.scenes import (
    CLASSIC,
    DAY,
    HOUR,
    NOW,
    add_one_of_each,
    only,
    states,
)
from tests.standins.databricks.compute_api import GUARD


def test_only_an_admin_has_the_full_view(compute_api, workspace):
    compute_api.require_full_view()
    workspace.members["admins"].remove(GUARD)
    with pytest.raises(ServiceError, match=f"{GUARD} is not a workspace admin"):
        compute_api.require_full_view()


def test_an_empty_workspace_has_nothing(compute_api):
    assert [compute_api.survey(kind) for kind in Kind] == [[]] * len(Kind)
    assert compute_api.runs(NOW) == compute_api.queries(NOW) == []


def test_a_survey_reads_every_page_and_changes_nothing(compute_api, workspace, server):
    for name in "abcde":
        add_one_of_each(workspace, name)
    for kind in CLASSIC:
        state = "stopped" if kind == Kind.JOB else "running"
        assert states(compute_api, kind) == dict.fromkeys("abcde", state)
    assert server.writes == []


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (Kind.RUN, {"QUEUED": "running", "BLOCKED": "running", "TERMINATING": "stopping"}),
        (Kind.WAREHOUSE, {"STARTING": "running", "STOPPING": "stopping", "STOPPED": "stopped"}),
        (Kind.CLUSTER, {"UNKNOWN": "running", "TERMINATING": "stopping", "TERMINATED": "stopped"}),
        (Kind.PIPELINE, {"DEPLOYING": "running", "FAILED": "stopped", "IDLE": "stopped"}),
    ],
)
def test_starting_and_unknown_states_are_running(compute_api, workspace, kind, expected):
    expected = expected | {"ADDED_NEXT_YEAR": "running"}
    for state in expected:
        getattr(workspace, f"add_{kind}")(state, state=state)
    assert states(compute_api, kind) == expected


def test_an_idle_pipeline_with_a_queued_update_is_running(compute_api, workspace):
    for update in ("QUEUED", "COMPLETED"):
        workspace.add_pipeline(update, state="IDLE", latest_updates=[{"state": update}])
    assert states(compute_api, Kind.PIPELINE) == {"QUEUED": "running", "COMPLETED": "stopped"}


def test_a_survey_gives_what_an_estimate_needs_and_counts_nothing_twice(compute_api, workspace):
    workspace.add_warehouse("bi", cluster_size="Large", min_num_clusters=2, auto_stop_mins=5)
    workspace.add_warehouse("old", state="DELETED")
    workspace.add_cluster(
        "lab", started=NOW - HOUR, autoscale={"min_workers": 1}, executors=[{}] * 3
    )
    for source in ("JOB", "PIPELINE", "SQL"):
        workspace.add_cluster(source, cluster_source=source)
    workspace.add_pool("spare", idle=3)
    workspace.add_run("going", NOW - HOUR)
    workspace.add_run("over", NOW - DAY, NOW - HOUR)
    assert [
        only(compute_api, kind) for kind in (Kind.WAREHOUSE, Kind.CLUSTER, Kind.POOL, Kind.RUN)
    ] == [
        Compute(Kind.WAREHOUSE, "bi", "bi", "running", size="Large", units=2, idle_minutes=5),
        Compute(Kind.CLUSTER, "lab", "lab", "running", NOW - HOUR, units=4),
        Compute(Kind.POOL, "spare", "spare", "running", units=3),
        Compute(Kind.RUN, "100", "going", "running", NOW - HOUR),
    ]


def test_classic_compute_has_machines_of_four_cores(compute_api, workspace):
    classic = {"enable_serverless_compute": False, "cluster_size": "Small", "min_num_clusters": 2}
    workspace.add_warehouse("classic", **classic)
    sizes = {"node_type_id": "Standard_D8ds_v5", "driver_node_type_id": "Standard_E16ds_v4"}
    workspace.add_cluster("its-own", cluster_source="PIPELINE", num_workers=2, **sizes)
    for cluster_id in ("its-own", "serverless"):
        workspace.add_pipeline(cluster_id, cluster_id=cluster_id)
    workspace.add_cluster("lab", num_workers=1, **sizes)
    workspace.add_pool("spare", idle=3, node_type_id="Standard_DS13_v2")
    assert only(compute_api, Kind.WAREHOUSE).machines == 2 * (16 + 4 * 8) / 4
    assert [each.machines for each in compute_api.survey(Kind.PIPELINE)] == [8, 0]
    assert [only(compute_api, kind).units for kind in (Kind.CLUSTER, Kind.POOL)] == [6, 6]
