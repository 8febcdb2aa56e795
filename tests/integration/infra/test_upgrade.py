"""An environment that the last release built, and the plans for it after `weir upgrade`.

Terraform and the azurerm provider are real. The Databricks provider is always the stand-in.
"""

import json
from contextlib import closing
from types import SimpleNamespace

import pytest
import yaml

from lakeweir.cloud.deploy.terraform.plan import Plan
from lakeweir.cloud.deploy.terraform.remedies import require_data_kept
from lakeweir.project.scaffold.release import installed_release
from tests.integration.infra.azure import APPLY_FLAGS, skip_fixed_waits
from tests.integration.infra.toolchain import STACKS, terraform
from tests.integration.upgrade.projects import LAST, made_by
from tests.standins.azure.identity import require_databricks_token
from tests.standins.azure.management import SUBSCRIPTION
from tests.standins.azure.subscription import Subscription
from tests.standins.certificate import Certificate
from tests.standins.databricks.metastore import OPERATOR, Metastore
from tests.standins.rest import RestServer

RUNBOOK, OUR_LINE = "runbooks/teardown.md", "Ask the duty manager first.\n\n"
EDITS = {
    "foundation": ("soft_delete_days = 7", "soft_delete_days = 30"),
    "workspace": ("nat_gateway = false", "nat_gateway = true"),
    "catalog": ("analysts  = []", 'analysts  = ["analysts"]'),
}
HOLDS_DATA = {
    "bootstrap": {"azurerm_storage_account", "azurerm_storage_container"},
    "foundation": {"azurerm_storage_account", "azurerm_storage_container", "azurerm_key_vault"},
    "workspace": {"azurerm_databricks_workspace"},
    "catalog": {"databricks_catalog", "databricks_schema"},
}


def edited_project(root, management):
    project = made_by(LAST, root)
    settings = yaml.safe_load((root / "weir.yml").read_text())
    place = {"subscription": SUBSCRIPTION, "region": "uksouth", "management": management}
    settings["environments"]["dev"] |= place
    project.write("weir.yml", yaml.safe_dump(settings))
    for stack, edit in EDITS.items():
        project.edit(f"infra/envs/dev/{stack}.tfvars", *edit)
    project.write(RUNBOOK, OUR_LINE + (root / RUNBOOK).read_text())
    skip_fixed_waits(root)
    for stack in STACKS:
        project.write(
            f"infra/stacks/{stack}/local_override.tf", 'terraform {\nbackend "local" {}\n}'
        )
    return project


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgrade")
    certificate = Certificate(folder)
    with (
        closing(Subscription(certificate)) as subscription,
        closing(RestServer(require_databricks_token, certificate)) as workspace,
    ):
        Metastore(["analysts"]).mount(workspace, number=1, signed_in=OPERATOR)
        project = edited_project(folder / "books", subscription.server.url)

        def run(stack, *arguments):
            here = project.root / "infra/stacks" / stack
            return terraform(here, *arguments, env=subscription.environment, stand_in=True).stdout

        def start(stack, *arguments):
            own = [f"-var=workspace_url={workspace.url}"] if stack == "catalog" else []
            run(stack, "init")
            run(stack, *arguments, f"-var-file=../../envs/dev/{stack}.tfvars", *own)

        for stack in STACKS:
            start(stack, "apply", "-auto-approve", APPLY_FLAGS)
        said = project.weir("upgrade")
        assert said.status == 0, said.out + said.err
        plans = {}
        for stack in STACKS:
            start(stack, "plan", "-out=plan")
            plans[stack] = Plan.of(stack, json.loads(run(stack, "show", "-json", "plan")), folder)
    return SimpleNamespace(root=project.root, plans=plans)


@pytest.mark.parametrize("stack", STACKS)
def test_nothing_that_holds_data_is_replaced(upgraded, stack):
    plan = upgraded.plans[stack]
    require_data_kept(plan, "terraform")
    held = [each for each in plan.resources if each.type in HOLDS_DATA[stack]]
    assert [each.address for each in held if each.is_lost] == []
    assert {each.type for each in held if each.action != "create"} == HOLDS_DATA[stack]


def test_the_users_choices_still_hold_and_the_new_terraform_is_in_place(upgraded):
    resources = [each for plan in upgraded.plans.values() for each in plan.resources]
    (gateway,) = (each for each in resources if each.type == "azurerm_nat_gateway")
    assert gateway not in upgraded.plans["workspace"].changes
    accounts = (each for each in resources if each.type == "azurerm_storage_account")
    lake = next(each for each in accounts if each.name == "books")
    assert lake.values["blob_properties"][0]["delete_retention_policy"][0]["days"] == 30
    files = installed_release().files
    assert (upgraded.root / RUNBOOK).read_text() == OUR_LINE + files[RUNBOOK]
    for path in filter(lambda path: path.endswith(".tf"), files):
        assert (upgraded.root / path).read_text() == files[path]


def test_terraform_by_hand_refuses_every_stack_while_a_conflict_is_open(tmp_path):
    project = made_by(LAST, tmp_path)
    project.write("infra/stacks/own/main.tf", "locals {}\n")
    # Terraform itself would take the markers in a query for part of its text.
    project.write("infra/stacks/foundation/alerts/guard-silent.kql", "<<<<<<< yours\n")
    assert project.weir("upgrade").status == 2
    refused = terraform(tmp_path / "infra/stacks/own", "plan", check=False)
    assert (refused.returncode, "infra/ is half upgraded" in refused.stderr) == (1, True)
