import pytest

from lakeweir.adapters.databricks.compute.inventory import DatabricksComputeApi
from lakeweir.core.errors import ServiceError
from lakeweir.guard.ports import Compute, Kind
from tests.integration.adapters.compute.scenes import NOW, only


def test_what_is_gone_has_no_controls_and_needs_no_change_or_stop(compute_api, workspace):
    workspace.add_warehouse("deleted", state="DELETED")
    ids = {Kind.DATABASE: "database/instances/7", Kind.ACCESS: "users/7"}
    gone = [Compute(kind, ids.get(kind, "7"), "") for kind in Kind]
    controls = {"max_concurrent_runs": 0, "permissions": [], "min_idle": 0}
    for compute in [Compute(Kind.WAREHOUSE, "deleted", ""), *gone]:
        compute_api.change(compute, controls)
        assert compute_api.controls(compute) == {}
        compute_api.stop(compute)


def test_a_404_about_something_that_is_still_listed_is_an_error(compute_api, workspace, server):
    workspace.add_warehouse("bi")
    server.fail("permissions", 404)
    with pytest.raises(ServiceError, match="refused to read warehouse bi"):
        compute_api.controls(only(compute_api, Kind.WAREHOUSE))


@pytest.mark.parametrize("status", [401, 403, 500])
def test_every_failure_is_a_service_error(compute_api, server, status):
    server.fail("", status, times=100)
    warehouse = Compute(Kind.WAREHOUSE, "bi", "bi")
    for call, *arguments in [
        (compute_api.require_full_view,),
        (compute_api.definition, warehouse),
        (compute_api.delete, warehouse),
        (compute_api.create, warehouse, {"settings": {}, "grants": []}),
        (compute_api.runs, NOW),
        (compute_api.queries, NOW),
        (compute_api.controls, warehouse),
        (compute_api.change, warehouse, {}),
        (compute_api.stop, warehouse),
        *((compute_api.survey, kind) for kind in Kind if kind != Kind.NOTEBOOK),
    ]:
        with pytest.raises(ServiceError, match="told to fail"):
            call(*arguments)


def test_a_reply_that_makes_no_sense_is_a_service_error(server, client):
    server.route("GET", "/api/2.2/jobs/get", lambda _: {})
    with pytest.raises(ServiceError, match=r"could not read job load.*settings"):
        DatabricksComputeApi(client).controls(Compute(Kind.JOB, "1", "load"))
