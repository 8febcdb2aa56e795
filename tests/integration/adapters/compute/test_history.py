import pytest

from lakeweir.guard.ports import Activity
from tests.integration.adapters.compute.scenes import DAY, HOUR, NOW


@pytest.mark.parametrize("order", ["started", "ended"])
def test_runs_include_those_that_began_earlier_without_reading_all(
    compute_api, workspace, server, order
):
    workspace.runs_listed_by, since = order, NOW - DAY
    expected = {
        Activity("recent", NOW - 2 * HOUR, NOW - HOUR),
        Activity("across", since - 5 * DAY, since + HOUR),
        Activity("endless", since - 40 * DAY, None),
    }
    for run in expected:
        workspace.add_run(run.owner, run.start, run.end)
    for days in range(1, 50):
        workspace.add_run("earlier", since - days * DAY, since - days * DAY + HOUR)
    found = compute_api.runs(since)
    assert (set(found), len(found)) == (expected, 3)
    assert len(server.requests) < 10


def test_queries_are_read_across_pages_and_past_the_thirty_day_limit(compute_api, workspace):
    warehouse, since = workspace.add_warehouse("bi"), NOW - 35 * DAY
    expected = {
        Activity("warehouse/bi", since + n * DAY, since + n * DAY + HOUR) for n in range(35)
    }
    expected.add(Activity("warehouse/bi", NOW, None))
    for query in expected:
        workspace.add_query(warehouse, query.start, query.end)
    workspace.add_query(warehouse, since - HOUR, since)
    workspace.add_query(None)
    found = compute_api.queries(since)
    assert (set(found), len(found)) == (expected, 36)


def test_a_query_belongs_to_its_warehouse_or_notebook_and_is_counted_once(compute_api, workspace):
    workspace.add_query(workspace.add_warehouse("bi"), notebook_id="1")
    workspace.add_query(None, notebook_id="2", job_info={})
    workspace.add_query(None, notebook_id="3", job_info={"job_id": "7", "job_run_id": "8"})
    workspace.add_query(None, notebook_id="4", pipeline_info={"pipeline_id": "events"})
    assert {query.owner for query in compute_api.queries(NOW)} == {"warehouse/bi", "notebook/2"}


def test_a_run_has_its_job_and_the_machines_of_its_own_clusters(compute_api, workspace):
    def cluster(node_type, workers):
        return {"new_cluster": {"node_type_id": node_type, "num_workers": workers}}

    job = workspace.add_job("classic")
    tasks = [cluster("Standard_DS3_v2", 1), cluster("Standard_DS4_v2", 1), {}]
    shared = [cluster("Standard_E16ds_v5", 2) | {"job_cluster_key": "main"}]
    workspace.add_run(job, tasks=[t | {"task_key": "a"} for t in tasks], job_clusters=shared)
    workspace.add_run("serverless", ended=NOW, tasks=[{"task_key": "a"}])
    assert compute_api.runs(NOW) == [
        Activity("classic", NOW, None, job.id, machines=3 * 4 + 2 * 2),
        Activity("serverless", NOW, NOW),
    ]
