"""The catalog stack through two workspaces: a person's, and the one that CI rebuilds.

Terraform and the azurerm provider are real. The Databricks provider is always the stand-in.
"""

import json
from contextlib import ExitStack, closing
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest

from lakeweir.adapters.databricks.administration import Administration
from lakeweir.adapters.databricks.sign_in import workspace_client
from lakeweir.pipeline.steps.land import SCHEMAS
from tests.integration.infra.azure import write_settings
from tests.integration.infra.toolchain import copy_infra, terraform
from tests.standins.azure.identity import MadeUpCredential, require_databricks_token
from tests.standins.azure.management import SUBSCRIPTION
from tests.standins.azure.subscription import Subscription
from tests.standins.certificate import Certificate
from tests.standins.databricks.metastore import ACCOUNT, OPERATOR, Attachment, Metastore
from tests.standins.rest import RestServer

CATALOG, FIRST, SECOND = "ridgedev_lakehouse", 1, 2
CHOICES = '-var=engineers=["engineers"]', '-var=analysts=["analysts"]'


@dataclass
class Workspace:
    folder: Path
    environment: dict
    server: RestServer
    here: Attachment

    def terraform(self, command, *arguments, check=True):
        """Like the real backend, it keeps one state for each workspace."""
        own = f"-state={self.here.number}.tfstate", f"-var=workspace_url={self.server.url}"
        arguments = command, "-var-file=../../envs/dev/catalog.tfvars", *CHOICES, *own, *arguments
        return terraform(self.folder, *arguments, env=self.environment, stand_in=True, check=check)

    def apply(self, *arguments, check=True):
        """Terraform's messages."""
        done = self.terraform("apply", "-auto-approve", "-json", *arguments, check=check)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def reclaim(self, securables):
        administration = Administration(workspace_client(self.server.url, MadeUpCredential()))
        wanted = sorted((f"databricks_{kind}", name) for kind, name in securables)
        return ["/".join(each) for each in wanted if administration.reclaim(*each)]


def add_foundation(subscription):
    """The three resources that the stack looks up. Gives the job's and the deployer's ids."""

    def put(group, resource):
        scope = f"/subscriptions/{SUBSCRIPTION}/resourceGroups/{group}"
        subscription.resources.put(scope, {"location": "uksouth"})
        return subscription.resources.put(f"{scope}/providers/{resource}", {"location": "uksouth"})

    put("ridgedev", "Microsoft.Databricks/accessConnectors/ridgedev-connector")
    identities = "Microsoft.ManagedIdentity/userAssignedIdentities"
    job = put("ridgedev", f"{identities}/ridgedev-job")
    deployer = put("ridgedev-state", f"{identities}/ridgedev-deployer")
    return job["properties"]["clientId"], deployer["properties"]["clientId"]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    project, metastore = tmp_path_factory.mktemp("project"), Metastore(["engineers", "analysts"])
    certificate, folder = Certificate(project), copy_infra(project) / "stacks/catalog"
    with ExitStack() as servers, pytest.MonkeyPatch.context() as patch:
        subscription = servers.enter_context(closing(Subscription(certificate)))
        for name, value in certificate.environment.items():
            patch.setenv(name, value)
        write_settings(project, subscription.server.url)
        (folder / "local_override.tf").write_text('terraform {\n  backend "local" {}\n}\n')
        terraform(folder, "init", stand_in=True)

        def new_workspace(number, signed_in):
            server = RestServer(require_databricks_token, certificate)
            servers.callback(server.close)
            here = metastore.mount(server, number=number, signed_in=signed_in)
            return Workspace(folder, subscription.environment, server, here)

        job, deployer = add_foundation(subscription)
        yield SimpleNamespace(new_workspace=new_workspace, job=job, deployer=deployer)


@pytest.fixture(scope="module")
def first(world):
    workspace = world.new_workspace(FIRST, OPERATOR)
    messages = workspace.apply()
    securables = deepcopy(workspace.here.metastore.securables)
    return SimpleNamespace(here=workspace.here, messages=messages, securables=securables)


@pytest.fixture(scope="module")
def rebuilt(world, first):
    workspace = world.new_workspace(SECOND, world.deployer)
    refused = workspace.apply(check=False)
    adopt = f"-var=adopt={json.dumps(workspace.reclaim(first.securables))}"
    return SimpleNamespace(workspace=workspace, refused=refused, messages=workspace.apply(adopt))


def last(messages, kind):
    return [message for message in messages if message["type"] == kind][-1]


def test_the_outputs_name_what_was_made(first):
    outputs = last(first.messages, "outputs")["outputs"]
    assert {name: output["value"] for name, output in outputs.items()} == {
        "catalog": CATALOG,
        "smoke_catalog": f"{CATALOG}_smoke",
        "service_credential": "ridgedev_job",
        "warehouse_id": "warehouse",
    }


def test_the_schemas_are_those_that_a_run_needs(first):
    made = {name for kind, name in first.securables if kind == "schema"}
    assert made == {f"{CATALOG}.{schema}" for schema in SCHEMAS}


def test_no_other_workspace_reaches_anything(first):
    bindable = [each for (kind, _), each in first.securables.items() if kind != "schema"]
    assert [(each.is_isolated, each.workspaces) for each in bindable] == [(True, {FIRST})] * 6


def test_analysts_reach_gold_and_nothing_else(first):
    held = {name: each.grants.get("analysts") for (_, name), each in first.securables.items()}
    assert {name: privileges for name, privileges in held.items() if privileges} == {
        CATALOG: {"USE_CATALOG"},
        f"{CATALOG}.gold": {"USE_SCHEMA", "SELECT"},
    }


def test_the_deployer_is_an_admin_and_the_job_is_not(world, first):
    admins = {name: each.is_admin for name, each in first.here.directory.principals.items()}
    assert admins == {world.deployer: True, world.job: False}


def test_the_job_may_stop_the_warehouse_and_people_may_use_it(world, first):
    permissions = first.here.terraform.made["permissions", "/sql/warehouses/warehouse"]
    assert {frozenset(filter(None, each.values())) for each in permissions["access_control"]} == {
        frozenset({OPERATOR, "IS_OWNER"}),
        frozenset({world.job, "CAN_MANAGE"}),
        frozenset({"engineers", "CAN_USE"}),
        frozenset({"analysts", "CAN_USE"}),
    }


def test_a_new_workspace_fails_unless_it_adopts(rebuilt):
    errors = [message["@message"] for message in rebuilt.refused if message["@level"] == "error"]
    assert "Error: storage_credential 'ridgedev_storage' already exists" in errors


def test_with_adoption_everything_survives_as_it_was(first, rebuilt):
    changes = last(rebuilt.messages, "change_summary")["changes"]
    assert (changes["import"], changes["change"], changes["remove"]) == (
        len(first.securables),
        0,
        0,
    )
    assert {
        key: (each.fields, each.grants) for key, each in first.here.metastore.securables.items()
    } == {key: (each.fields, each.grants) for key, each in first.securables.items()}


def test_after_a_rebuild_by_ci_the_first_deployer_may_still_run_the_job(world, rebuilt):
    name = f"accounts/{ACCOUNT}/servicePrincipals/{world.job}/ruleSets/default"
    rules = rebuilt.workspace.here.terraform.made["access_control_rule_set", name]["grant_rules"]
    both = {f"users/{OPERATOR}", f"servicePrincipals/{world.deployer}"}
    assert [set(rule["principals"]) for rule in rules] == [both, both]


def test_the_other_deployer_then_finds_nothing_to_change(rebuilt):
    rebuilt.workspace.here.signed_in = OPERATOR
    assert "No changes." in rebuilt.workspace.terraform("plan").stdout
