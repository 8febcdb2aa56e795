import pytest

from lakeweir.adapters.databricks.jobs import DatabricksWorkspace
from lakeweir.core.errors import ServiceError
from lakeweir.guard.ports import Kind
from tests.integration.adapters.compute.scenes import add_one_of_each, only, states


def test_the_launchers_run_is_cancelled_and_its_next_is_skipped(compute_api, workspace, client):
    job, launcher = workspace.add_job("load"), DatabricksWorkspace(client)
    first = launcher.run_now(job.id, "first")
    assert (launcher.run_now(job.id, "first"), launcher.run_state(first).is_over) == (first, False)
    compute_api.change(only(compute_api, Kind.JOB), {"max_concurrent_runs": 0})
    compute_api.stop(only(compute_api, Kind.RUN))
    assert "USER_CANCELED" in launcher.run_state(first).detail
    assert "MAX_CONCURRENT" in launcher.run_state(launcher.run_now(job.id, "second")).detail


@pytest.mark.parametrize("kind", [Kind.RUN, Kind.PIPELINE, Kind.WAREHOUSE, Kind.CLUSTER])
def test_a_stop_does_not_wait_and_is_refused_only_while_it_matters(
    compute_api, workspace, server, kind
):
    add_one_of_each(workspace)
    workspace.is_slow, compute = True, only(compute_api, kind)
    server.fail("/(stop|cancel|delete)$", 400)
    with pytest.raises(ServiceError, match=f"refused to stop {kind} one"):
        compute_api.stop(compute)
    compute_api.stop(compute)
    assert states(compute_api, kind) == {"one": "stopping"}
    workspace.settle()
    server.fail("/(stop|cancel|delete)$", 400)
    compute_api.stop(compute)
    assert states(compute_api, kind) == ({} if kind == Kind.RUN else {"one": "stopped"})
