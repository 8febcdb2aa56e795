"""Apps, Lakebase and endpoints: what each is taken to use, and turning it off and on."""

from decimal import Decimal

import pytest

from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import RefusedError
from lakeweir.guard.ports import ENDPOINTS, Kind
from tests.integration.adapters.compute.scenes import only, states

ANN = ("user", "ann@example.com", "CAN_MANAGE")
LLAMA = {"foundation_model": {"name": "llama"}}


@pytest.fixture
def services(workspace):
    return workspace.services


def dbus(compute_api, kind):
    return {
        each.name: str(each.dbus) for each in compute_api.survey(kind) if each.state == "running"
    }


def test_an_app_uses_its_size_for_each_instance(compute_api, services):
    services.add_app("plain")
    services.add_app("large", compute_size="LARGE").readings["active_instances"] = 3
    services.add_app("new", state="NEXT_YEAR", compute_size="NEXT_YEAR")
    services.add_app("off", state="STOPPED")
    assert dbus(compute_api, Kind.APP) == {"plain": "0.5", "large": "3", "new": "1"}


def test_lakebase_uses_its_least_units_on_each_node(compute_api, services):
    services.add_instance("orders", capacity="CU_2", effective_node_count=3)
    services.add_instance("off", state="STOPPED")
    for branch in "abc":
        services.add_project("carts", branch=branch, autoscaling_limit_min_cu=2)
    services.add_project("idle", state="IDLE")
    carts = {f"carts/{branch}/primary": "0.426" for branch in "abc"}
    assert dbus(compute_api, Kind.DATABASE) == {"orders": "6"} | carts


@pytest.mark.parametrize(
    ("entity", "expected"),
    [
        ({"workload_size": "Small"}, "4"),
        ({"workload_size": "Large"}, "16"),
        ({"workload_size": "Large", "scale_to_zero_enabled": True}, "4"),
        ({"min_provisioned_concurrency": 12}, "12"),
        ({"workload_size": "Medium", "workload_type": "GPU_SMALL"}, "20.96"),
        ({"workload_size": "Small", "workload_type": "GPU_LARGE"}, "78.6"),
        ({"workload_size": "Small", "workload_type": "GPU_NEXT_YEAR"}, "10.48"),
        (LLAMA | {"provisioned_model_units": 50}, "20"),
    ],
)
def test_a_served_model_uses_at_least_its_smallest_size(compute_api, services, entity, expected):
    services.add_serving("churn", **entity)
    assert dbus(compute_api, Kind.SERVING) == {"churn": expected}


def test_an_endpoint_that_does_not_bill_by_the_hour_is_not_counted(compute_api, services):
    services.add_serving("per-token", more={"creator": None}, **LLAMA)
    services.add_serving("external", external_model={"name": "other"})
    services.add_serving("asleep").readings["deployment_state_message"] = "Scaled to zero"
    services.add_serving("failed").readings["deployment"] = "DEPLOYMENT_FAILED"
    assert states(compute_api, Kind.SERVING) == {"asleep": "stopped", "failed": "stopped"}
    asleep, failed = map(compute_api.controls, compute_api.survey(Kind.SERVING))
    assert (asleep, failed) == ({"started": True}, {"started": False})


def test_vector_search_uses_a_unit_once_it_has_an_index(compute_api, services):
    services.add_search("empty")
    services.add_search("manuals", indexes=2)
    services.add_search("big", indexes=1, endpoint_type="STORAGE_OPTIMIZED")
    assert dbus(compute_api, Kind.VECTOR_SEARCH) == {"empty": "0", "manuals": "4", "big": "18.29"}


def test_a_feature_that_is_off_has_nothing_and_a_failing_list_raises(compute_api, services, server):
    services.add_instance("orders")
    services.turned_off |= {"postgres", "vector-search"}
    server.fail("serving-endpoints", 404)
    server.fail("apps", 403)
    assert [compute_api.survey(kind) for kind in ENDPOINTS] == [[], []]
    assert only(compute_api, Kind.DATABASE).dbus == Decimal(1)
    with pytest.raises(ServiceError, match="could not list its apps"):
        compute_api.survey(Kind.APP)


@pytest.mark.parametrize(
    ("kind", "add"),
    [(Kind.APP, "app"), (Kind.DATABASE, "instance"), (Kind.DATABASE, "project")],
)
def test_each_is_turned_off_without_waiting_and_on_again(
    compute_api, workspace, services, kind, add
):
    thing, workspace.is_slow = getattr(services, f"add_{add}")("one"), True
    before, compute = dict(thing.settings), only(compute_api, kind)
    compute_api.change(compute, {"started": False})
    assert (only(compute_api, kind).state, compute_api.controls(compute)["started"]) == (
        "stopping",
        False,
    )
    workspace.settle()
    assert only(compute_api, kind).state == "stopped"
    compute_api.change(compute, {"started": True})
    assert (compute_api.controls(compute)["started"], thing.settings) == (True, before)


def test_an_app_that_is_still_stopping_is_not_given_up(compute_api, workspace, services):
    app, workspace.is_slow = services.add_app("board", grants=[ANN]), True
    saved = compute_api.controls(compute := only(compute_api, Kind.APP))
    compute_api.change(compute, {"started": False, "permissions": []})
    assert app.grants == set()
    with pytest.raises(ServiceError, match="still stopping") as raised:
        compute_api.change(compute, saved)
    assert (isinstance(raised.value, RefusedError), app.grants) == (False, {ANN})


def test_only_custom_models_have_a_stop(compute_api, services):
    services.add_serving("churn")
    services.add_serving("llama", provisioned_model_units=50, **LLAMA)
    churn, llama = compute_api.survey(Kind.SERVING)
    assert compute_api.controls(llama) == {}
    for is_started, state in [(False, "stopped"), (True, "running")]:
        compute_api.change(churn, {"started": is_started})
        assert states(compute_api, Kind.SERVING) == {"churn": state, "llama": "running"}
