"""The real azurerm provider on the loopback subscription, and Terraform's reading of weir.yml."""

import json
from datetime import datetime

import pytest
import yaml

from lakeweir.cloud.deploy.pricing import idle_prices
from lakeweir.cloud.deploy.terraform.plan import Plan
from lakeweir.project.settings.budget import Rates
from lakeweir.project.settings.environments import Settings
from lakeweir.project.settings.list_prices import per_day
from tests.integration.infra.azure import AZURE_STACKS
from tests.integration.infra.toolchain import copy_infra, terraform
from tests.standins.azure.management import SUBSCRIPTION

ENVIRONMENTS = {
    "defaults": {"storage": "abc"},
    "odd_amount": {"storage": "booksdevwithalongername1", "budget": {"monthly": 33.3}},
    "own_alerts": {"storage": "books1", "budget": {"alerts": [199.99, 58, 58.5, 300]}},
    "one_alert": {"storage": "https://books2.blob.core.windows.net/", "budget": {"alerts": 20}},
    "seven_alerts": {
        "storage": "https://127.0.0.1:10000/books3",
        "budget": {"monthly": 1000, "alerts": [900, 100, 200, 300, 1000, 570, 290]},
    },
}
EVERY_ENVIRONMENT = """
module "settings" {
  source   = "./infra/modules/settings"
  for_each = yamldecode(file("weir.yml")).environments

  environment   = each.key
  settings_file = "weir.yml"
}

output "settings" {
  value = module.settings
}
"""


@pytest.fixture(scope="module")
def readings(tmp_path_factory):
    """Python's and Terraform's, of one file."""
    project = tmp_path_factory.mktemp("settings")
    shared = {"subscription": SUBSCRIPTION, "region": "UK South", "recipients": "ops@example.com"}
    environments = {name: shared | own for name, own in ENVIRONMENTS.items()}
    document = {"name": "books", "budget": {"monthly": 200}, "environments": environments}
    (project / "weir.yml").write_text(yaml.safe_dump(document))
    (project / "main.tf").write_text(EVERY_ENVIRONMENT)
    copy_infra(project)
    terraform(project, "init")
    terraform(project, "apply", "-auto-approve")
    by_terraform = json.loads(terraform(project, "output", "-json", "settings").stdout)
    return Settings.model_validate(document), by_terraform


@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_terraform_and_python_give_the_same_names(readings, name):
    settings, by_terraform = readings
    environment, theirs = settings.environment(name), by_terraform[name]
    shared = ("storage", "foundation_group", "workspace_group", "state_group", "state_account")
    shared += ("key_vault", "second_line", "workspace")
    assert [theirs["names"][key] for key in shared] == [
        getattr(environment.names, key) for key in shared
    ]
    assert theirs["region"] == environment.region


@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_azure_acts_at_the_budget_and_warns_at_four_more_alerts_rounded_down(readings, name):
    settings, by_terraform = readings
    budget = settings.budget_of(name)
    percents = sorted({int(alert * 100 / budget.monthly) for alert in budget.alerts} - {100})
    expected = {"monthly": float(budget.monthly), "thresholds": sorted([*percents[-4:], 100])}
    assert by_terraform[name]["budget"] == expected


@pytest.mark.parametrize("stack", AZURE_STACKS)
@pytest.mark.parametrize("environment", ["dev", "prod"])
def test_each_stack_is_planned_on_an_empty_subscription(plans, environment, stack):
    plan = plans[environment, stack]
    assert plan["complete"]
    assert {tuple(each["change"]["actions"]) for each in plan["resource_changes"]} == {("create",)}


def test_the_budget_starts_on_the_first_of_the_month_in_which_it_is_planned(plans):
    plan = plans["prod", "foundation"]
    budget = planned(plan, "azurerm_consumption_budget_subscription.this")
    first = f"{datetime.fromisoformat(plan['timestamp']):%Y-%m}-01T00:00:00Z"
    assert budget["time_period"][0]["start_date"] == first


def test_azures_budget_is_converted_to_the_bills_currency_and_rounded_up(plans):
    address = "azurerm_consumption_budget_subscription.this"
    amounts = [planned(plans[name, "foundation"], address)["amount"] for name in ("dev", "prod")]
    assert amounts == [200, 451]


def test_the_default_idle_cost_is_that_of_the_default_plans(plans):
    def of(name):
        return per_day(idle_prices(Plan.of(s, plans[name, s], None) for s in AZURE_STACKS))

    assert of("dev") == {"fixed_per_day": Rates().fixed_per_day}, "see `usual` in list_prices.py"
    assert of("prod")["nat_per_day"] == Rates().nat_per_day


def test_a_managed_group_is_named_after_the_second_in_which_it_is_planned(plans):
    plan = plans["dev", "workspace"]
    workspace = planned(plan, "azurerm_databricks_workspace.this")
    second = f"{datetime.fromisoformat(plan['timestamp']):%Y%m%d-%H%M%S}"
    assert workspace["managed_resource_group_name"] == f"ridgedev-managed-{second}"


def planned(plan, address):
    return next(c["change"]["after"] for c in plan["resource_changes"] if c["address"] == address)
