from copy import deepcopy

import pytest

from lakeweir.adapters.azure.resources import ResourceManager
from lakeweir.core.errors import ServiceError
from tests.standins.azure.arm import (
    GATEWAY,
    GROUP,
    LAKE,
    NETWORK,
    PUBLIC_IP,
    SUBNETS,
    WORKSPACE,
    Arm,
)
from tests.standins.azure.identity import MadeUpCredential
from tests.standins.azure.management import SUBSCRIPTION


@pytest.fixture
def arm(azure):
    return Arm(azure)


@pytest.fixture
def resources(azure, arm):
    return ResourceManager(MadeUpCredential(), SUBSCRIPTION, f"{azure.url}/")


def test_a_trial_is_one_until_it_is_upgraded_and_unknown_once_gone(arm, resources):
    assert resources.is_trial(WORKSPACE)
    arm.set_sku("premium")
    assert not resources.is_trial(WORKSPACE)
    with pytest.raises(ServiceError, match="does not exist"):
        resources.is_trial(f"{WORKSPACE}-2")


def test_a_delete_is_one_request_without_force_and_is_done_only_on_a_404(azure, arm, resources):
    resources.delete(WORKSPACE)
    sent = [(request.method, request.path, request.fields) for request in azure.requests]
    assert sent == [("DELETE", WORKSPACE, {"api-version": "2026-01-01"})]
    assert resources.presence(WORKSPACE) == "deleting"
    arm.finish()
    assert resources.presence(WORKSPACE) == "gone"
    assert azure.calls("/operations") == []


def test_a_deletion_that_failed_leaves_it_present(arm, resources):
    resources.delete(WORKSPACE)
    arm.finish(failing=True)
    assert resources.presence(WORKSPACE) == "present"


@pytest.mark.parametrize("missing", [f"{GATEWAY}-2", GATEWAY.replace("weir-dev", "no-group")])
def test_what_is_gone_or_has_lost_its_group_needs_nothing_more(resources, missing):
    resources.delete(missing)
    assert (resources.presence(missing), resources.detach(missing)) == ("gone", True)


@pytest.mark.parametrize("call", ["presence", "detach", "delete"])
def test_a_404_for_the_subscription_is_not_gone(azure, arm, call):
    resources = ResourceManager(MadeUpCredential(), "mistyped", azure.url)
    with pytest.raises(ServiceError, match="SubscriptionNotFound"):
        getattr(resources, call)(GATEWAY.replace(SUBSCRIPTION, "mistyped"))


@pytest.mark.parametrize(
    ("status", "message"),
    [(403, "needs a role that may read it"), (404, "refused"), (429, "busy"), (503, "could not")],
)
def test_no_other_failure_is_gone_and_none_is_retried(azure, resources, status, message):
    azure.fail("workspaces", status)
    with pytest.raises(ServiceError, match=message):
        resources.presence(WORKSPACE)
    assert len(azure.requests) == 1


@pytest.mark.parametrize(
    "other",
    [
        LAKE,
        GROUP,
        NETWORK,
        SUBNETS[0],
        WORKSPACE.replace(SUBSCRIPTION, "another"),
        WORKSPACE.removesuffix("weir"),
        f"{WORKSPACE}?forceDeletion=true",
        "",
    ],
)
def test_nothing_else_can_be_deleted(azure, resources, other):
    with pytest.raises(ServiceError, match="is not a workspace, NAT gateway or public IP"):
        resources.delete(other)
    assert azure.requests == []


def test_detaching_takes_one_subnet_at_a_time_and_keeps_all_else(arm, resources):
    arm.properties(SUBNETS[0])["addedNextYear"] = {"isKept": True, "unset": None}
    expected = [deepcopy(arm.properties(subnet)) for subnet in SUBNETS]
    for properties, is_last in zip(expected, [False, True], strict=True):
        del properties["natGateway"]
        assert resources.detach(GATEWAY.lower()) is is_last
        assert [arm.properties(subnet) for subnet in SUBNETS] == expected


def test_detaching_waits_for_a_change_that_is_under_way(azure, arm, resources):
    arm.is_slow_to_detach = True
    for _ in SUBNETS:
        assert [resources.detach(GATEWAY), resources.detach(GATEWAY)] == [False, False]
        arm.finish()
    assert resources.detach(GATEWAY)
    puts = [(r.path, r.headers["if-match"]) for r in azure.requests if r.method == "PUT"]
    assert puts == [(subnet, 'W/"1"') for subnet in SUBNETS]


def test_the_gateway_goes_only_once_detached_and_the_ip_only_after_it(arm, resources):
    with pytest.raises(ServiceError, match="CannotDeleteNatGatewayAssociatedToSubnet"):
        resources.delete(GATEWAY)
    assert [resources.detach(GATEWAY) for _ in SUBNETS] == [False, True]
    resources.delete(GATEWAY)
    with pytest.raises(ServiceError, match="PublicIPAddressCannotBeDeleted"):
        resources.delete(PUBLIC_IP)
    arm.finish()
    resources.delete(PUBLIC_IP)
    arm.finish()
    assert [arm.has(r) for r in (GATEWAY, PUBLIC_IP, LAKE)] == [False, False, True]
    assert arm.deletes == [GATEWAY, GATEWAY, PUBLIC_IP, PUBLIC_IP]
