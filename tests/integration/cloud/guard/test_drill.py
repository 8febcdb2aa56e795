"""An environment's life: deploy, load, teardown, rebuild. Terraform and its azurerm are real."""

from contextlib import closing
from datetime import timedelta
from decimal import Decimal

import pytest

from lakeweir.guard.generation import read_generation
from tests import shop
from tests.integration.cloud.subscribed import Subscribed
from tests.integration.cloud.unattended import Unattended
from tests.lakehouse import weir
from tests.standins.databricks.compute_api import ADMIN

SALES = "select sale_id, amount from gold.fct_sale order by sale_id"


@pytest.fixture
def cloud(services, sail, tmp_path, monkeypatch):
    assert weir("init", tmp_path / "shop").status == 0
    with closing(Subscribed(tmp_path / "shop", services, sail, monkeypatch)) as cloud:
        shop.declare(cloud)
        cloud.configure(trial=True, teardown=True)
        cloud.edit("infra/envs/dev/workspace.tfvars", "nat_gateway = false", "nat_gateway = true")
        Unattended(cloud, monkeypatch)
        yield cloud


def test_a_trial_ends_in_a_teardown_and_a_rebuild_has_the_same_totals(cloud):
    first = deploy(cloud)
    sales = load(cloud)
    let_the_trial_end(cloud, first)

    # The tables outlive the workspace, and someone spoils one. Senders go on sending.
    cloud.warehouse.rows("delete from silver.sale where id = 'a'")
    cloud.deliver("sale", "late", shop.HEADER + "z,1,2026-06-03,pen,7.00,GBP\n")
    rebuild(cloud, first)
    assert cloud.warehouse.rows(SALES) == [*sales, ("z", Decimal("7.00"))]
    assert cloud.dev("status").status == 0

    cloud.mailbox.messages.clear()
    for wait in ({"minutes": 5}, {"days": 2}):  # Past the end of the first trial.
        assert (cloud.tick(**wait), cloud.tear()) == ([], [])
    assert (cloud.resources.has(first.workspace_id), cloud.mail()) == (True, [])


def test_a_deployment_follows_a_warehouse_that_the_guard_has_made_again(cloud):
    old, made = deploy(cloud).warehouse_id, cloud.workspace.terraform.made
    cloud.compute_api.warehouses[old].settings["name"] = "lakeweir-dev"
    cloud.dev("guard", "kill", "--yes")
    assert cloud.compute_api.warehouses[old].connect(ADMIN)
    cloud.tick(minutes=5)
    applied = made.pop(("sql_endpoint", old))
    del made["permissions", f"/sql/warehouses/{old}"]
    said = cloud.dev("deploy", "--yes", "--json")
    assert (said.status, "catalog" in said.json["plans"], cloud.compute_api.warehouses) == (
        2,
        False,
        {},
    )

    assert cloud.dev("guard", "resume", "--yes").status == 0
    (new,) = cloud.compute_api.warehouses
    made["sql_endpoint", new] = applied | {"id": new}
    for options in (["--no-apply"], []):
        said = cloud.dev("deploy", "--yes", *options)
        assert (said.status, read_generation(cloud.lake).warehouse_id) == (0, new), said.err
    assert [id_ for kind, id_ in made if kind in ("sql_endpoint", "permissions")] == [
        new,
        f"/sql/warehouses/{new}",
    ]
    assert cloud.dev("deploy", "--dry-run", "--json").json["plans"]["catalog"] == []


def deploy(cloud):
    said = cloud.dev("deploy", "--yes", "--json")
    assert said.status == 0, said.err
    assert {"item": "NAT gateway", "count": 1, "monthly": "32.85"} in said.json["idle_cost"][
        "items"
    ]
    generation = read_generation(cloud.lake)
    assert (generation.number, generation.trial_ends_at) == (1, cloud.now + timedelta(days=14))
    cloud.assert_guarded()
    assert len(cloud.subscription.states) == 4
    assert list(cloud.root.rglob("*[0-9a-f].tfstate")) == []
    return generation


def load(cloud):
    cloud.deliver("item", "items", shop.ITEMS)
    cloud.deliver("sale", "one", shop.FIRST_SALES)
    cloud.deliver("sale", "two", shop.LATER_SALES)
    said = cloud.dev("run", "--yes")
    assert said.status == 0, said.out + said.err
    sales = cloud.warehouse.rows(SALES)
    assert len(sales) == 3
    return sales


def let_the_trial_end(cloud, generation):
    cloud.wait(days=13)
    for _ in range(8):
        cloud.tear(minutes=5)
    assert [cloud.resources.has(each) for each in generation.deletable] == [False] * 3
    assert read_generation(cloud.lake) is None
    assert "The teardown is finished" in cloud.mail()


def rebuild(cloud, first):
    said = cloud.dev("rebuild", "--yes", "--json")
    assert said.status == 0, said.out + said.err
    plans, totals = said.json["plans"], said.json["totals"]
    assert (plans["bootstrap"], plans["foundation"]) == ([], [])
    assert {(each["address"].partition(".")[0], each["action"]) for each in plans["workspace"]} == {
        ("azurerm_databricks_workspace", "create"),
        ("azurerm_nat_gateway", "create"),
        ("azurerm_nat_gateway_public_ip_association", "create"),
        ("azurerm_public_ip", "create"),
        ("azurerm_subnet_nat_gateway_association", "create"),
    }
    assert (totals["status"], totals["differences"], totals["changes"]) == ("PASS", [], [])
    assert totals["compared"] > 20

    second = read_generation(cloud.lake)
    assert (second.number, second.workspace_url) == (2, cloud.server.url)
    assert second.managed_resource_group_id != first.managed_resource_group_id
    assert cloud.workspace.terraform.deleted == []
    cloud.assert_guarded()
