"""Saving a definition, deleting, and making again."""

import json
from copy import deepcopy

import pytest

from lakeweir.core.errors import ServiceError
from lakeweir.guard.ports import Kind
from tests.integration.adapters.compute.scenes import only
from tests.standins.databricks.compute_api import GUARD, OWNER, USERS

ANN = ("user", "ann@example.com", "CAN_MANAGE")
TAGS = [{"key": "team", "value": "books"}]
SECRET = {"KEY": "{{secrets/books/key}}", "TRACING": "true"}
TABLE = {"inference_table_config": {"enabled": True, "catalog_name": "books"}}


def save_and_delete(compute_api, kind):
    compute = only(compute_api, kind)
    definition = json.loads(json.dumps(compute_api.definition(compute)))
    compute_api.delete(compute)
    return compute, definition


def test_a_warehouse_comes_back_stopped_with_its_settings_owner_and_grants(compute_api, workspace):
    tags = {"custom_tags": TAGS}
    old = workspace.add_warehouse("bi", cluster_size="Large", grants=[USERS, ANN], tags=tags)
    compute, definition = save_and_delete(compute_api, Kind.WAREHOUSE)
    compute_api.delete(compute)
    assert workspace.warehouses == {}
    new = workspace.warehouses[compute_api.create(compute, definition)]
    assert (new.settings, new.grants, new.state) == (old.settings, old.grants, "STOPPED")
    assert new.id != old.id


@pytest.mark.parametrize("after_acting", [False, True])
@pytest.mark.parametrize("call", ["warehouses$", "/stop$", "permissions"])
@pytest.mark.parametrize("passing", range(3))
def test_a_failed_call_leaves_one_warehouse_whole(
    compute_api, workspace, server, call, passing, after_acting
):
    old = workspace.add_warehouse("bi", grants=[USERS, ANN])
    compute, definition = save_and_delete(compute_api, Kind.WAREHOUSE)
    server.delay(call, 0, times=passing)
    server.fail(call, 500, after_acting=after_acting)
    made = []
    for _ in range(3):
        try:
            made.append(compute_api.create(compute, definition))
        except ServiceError as error:
            assert "told to fail" in str(error)  # noqa: PT017
    (new,) = workspace.warehouses.values()
    assert (set(made), new.grants, new.state) == ({new.id}, old.grants, "STOPPED")


def test_a_warehouse_that_is_still_being_deleted_is_not_taken_for_the_new_one(
    compute_api, workspace
):
    workspace.add_warehouse("bi")
    workspace.is_slow = True
    compute, definition = save_and_delete(compute_api, Kind.WAREHOUSE)
    with pytest.raises(ServiceError, match="still deleting"):
        compute_api.create(compute, definition)
    workspace.settle()
    assert compute_api.create(compute, definition) != compute.id


def test_an_owner_who_has_left_holds_up_nothing(compute_api, workspace):
    workspace.add_warehouse("bi")
    compute, definition = save_and_delete(compute_api, Kind.WAREHOUSE)
    workspace.former_users.add(OWNER)
    new = workspace.warehouses[compute_api.create(compute, definition)]
    assert new.grants == {("service_principal", GUARD, "IS_OWNER"), USERS}


@pytest.mark.parametrize(
    ("kind", "add", "settings"),
    [
        (Kind.SERVING, "serving", {"more": {"tags": TAGS}, "environment_vars": SECRET}),
        (Kind.SERVING, "serving", {"provisioned_model_units": 50}),
        (Kind.VECTOR_SEARCH, "search", {"custom_tags": TAGS, "budget_policy_id": "policy"}),
    ],
)
def test_an_endpoint_comes_back_under_its_name(compute_api, workspace, kind, add, settings):
    old = deepcopy(getattr(workspace.services, f"add_{add}")("one", grants=[ANN], **settings))
    compute, definition = save_and_delete(compute_api, kind)
    assert compute_api.survey(kind) == []
    assert [compute_api.create(compute, definition) for _ in range(2)] == ["one", "one"]
    new = workspace.services.by_name()["one"]
    assert (new.settings, new.grants) == (old.settings, {ANN})


@pytest.mark.parametrize(
    ("kind", "add", "settings"),
    [
        (Kind.SERVING, "serving", {"environment_vars": SECRET | {"TOKEN": "in plain text"}}),
        (Kind.SERVING, "serving", {"more": {"ai_gateway": TABLE}}),
        (Kind.VECTOR_SEARCH, "search", {"indexes": 1}),
    ],
)
def test_what_holds_data_or_a_secret_has_no_definition(compute_api, workspace, kind, add, settings):
    getattr(workspace.services, f"add_{add}")("one", **settings)
    assert compute_api.definition(only(compute_api, kind)) is None
