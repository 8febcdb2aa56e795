"""The order of a deployment, what it refuses, and taking it up again after a failure."""

import os
import shutil
from decimal import Decimal
from itertools import count

import pytest

from lakeweir.adapters.databricks.administration import Administration
from lakeweir.app.session.azure_runner import AzureRunner
from lakeweir.cloud.deploy.programs import run_program
from lakeweir.cloud.runs.replay import Comparison, comparison_path
from lakeweir.core.errors import ServiceError
from lakeweir.core.records import read_record, replace_record
from lakeweir.guard.estimate.prices import PRICES, Prices
from lakeweir.guard.generation import GENERATION, read_generation
from lakeweir.pipeline.outcome import Outcome
from lakeweir.pipeline.totals import Difference
from lakeweir.transform.results import Step
from tests.integration.cloud.deploying import ADMINS, Deploying
from tests.standins.azure import arm, retail_prices
from tests.standins.azure.cost import QUERY


@pytest.fixture
def empty(guarded, monkeypatch, tmp_path):
    return Deploying(guarded, monkeypatch, tmp_path)


@pytest.fixture
def deployed(empty):
    assert empty.deploy().status == 0
    empty.clis.apps.clear()
    empty.clis.jobs.clear()
    return empty


def test_it_shows_the_plan_and_the_idle_cost_and_changes_nothing_unasked(empty):
    said = empty.cloud.dev("deploy")
    assert (said.status, "Pass --yes" in said.err) == (2, True)
    assert "workspace: 3 to create" in said.out
    assert ["Total", "37.30"] in [line.split() for line in said.out.splitlines()]
    shown = empty.deploy("--dry-run", "--json").json
    assert shown["idle_cost"]["items"][0] == {"item": "NAT gateway", "count": 1, "monthly": "32.85"}
    assert (shown["deployed"], empty.terraform.existing, empty.clis.apps) == (False, set(), {})
    assert list(empty.cloud.root.rglob("*_override.tf")) == []


def test_it_shows_the_regions_prices_and_leaves_them_and_the_idle_cost_for_the_guard(empty):
    lake = empty.cloud.lake
    empty.terraform.stacks["workspace"].append("azurerm_private_endpoint.lake")
    line = "Prices are Azure's for uksouth, as of 2026-06-10"
    assert (line in empty.deploy("--dry-run").out, lake.stat(PRICES)) == (True, None)
    assert "USD 0.70 in a warehouse and 0.45 in a job" in empty.deploy().out
    stored = read_record(lake, PRICES, Prices)
    assert (stored.region, stored.listed["sql_dbu"]) == ("uksouth", Decimal("0.70"))
    assert stored.idle == {"nat_per_day": Decimal("1.2"), "fixed_per_day": Decimal("0.266")}

    empty.cloud.azure.fail(retail_prices.PRICES)
    said = empty.deploy("--no-apply")
    assert (said.status, line in said.err, "status 503" in said.err) == (0, True, True)
    assert read_record(lake, PRICES, Prices).changed(failed_at=None, failure="") == stored


def test_azures_own_budget_is_converted_to_the_bills_currency_at_a_steady_rate(empty):
    cloud = empty.cloud
    assert (empty.deploy().status, empty.terraform.defaults) == (0, {})
    cloud.bill.currency, empty.account.groups = "JPY", ["weir-dev"]
    assert "The bill is in JPY, so Azure's own budget is 34,980." in empty.deploy().out
    converted = {"foundation": {"TF_VAR_exchange_rate": "174.900000"}}
    assert empty.terraform.defaults == converted
    cloud.tick()
    assert cloud.status()["doubts"] == []

    cloud.price_list.per_dollar["JPY"] = "140"
    cloud.azure.fail(QUERY, 403, times=9)
    empty.terraform.defaults.clear()
    assert (empty.deploy().status, empty.terraform.defaults) == (0, converted)


def test_it_is_safe_to_run_again_after_a_failure_at_any_step(empty):
    assert empty.deploy().status == 0
    whole = empty.terraform.existing, ADMINS, read_generation(empty.cloud.lake)
    for step in count(1):
        empty.start_afresh()
        empty.fails_at = step
        if (failed := empty.deploy()).status == 0:
            break
        assert (failed.status, "is safe to run again" in failed.err) == (3, True), failed.err
        left = read_generation(empty.cloud.lake)
        assert not (left and left.has_job)
        if "Planning catalog" in failed.err:
            assert (left.trial_ends_at, empty.admins) == (whole[2].trial_ends_at, ADMINS)
        assert (again := empty.deploy()).status == 0, (step, again.err)
        assert (empty.terraform.existing, empty.admins, read_generation(empty.cloud.lake)) == whole
        assert (empty.terraform.workspaces, len(empty.clis.apps)) == (1, 1)
    assert step > 30


def test_another_machine_finds_the_state_and_has_nothing_to_apply(deployed):
    before = read_generation(deployed.cloud.lake)
    shutil.rmtree(deployed.cloud.root / ".weir")
    said = deployed.deploy()
    assert (said.out.count("no changes"), "Applying" in said.err) == (4, False)
    assert (read_generation(deployed.cloud.lake), len(deployed.clis.jobs)) == (before, 1)


@pytest.mark.parametrize(
    ("address", "argument", "advice"),
    [
        ("azurerm_databricks_workspace.this", "sku", "set `trial: false`"),
        ("azurerm_storage_container.lake", "name", "Undo that change"),
        ("databricks_catalog.books", "storage_root", "Undo that change"),
    ],
)
def test_a_plan_that_would_lose_data_is_refused_whole(deployed, address, argument, advice):
    deployed.terraform.forced[address] = argument
    said = deployed.deploy()
    assert (said.status, "Applying" in said.err, deployed.clis.apps) == (2, False, {})
    assert f"would replace {address} because of {argument}" in said.err
    assert advice in said.err


def test_a_choice_that_is_turned_off_is_destroyed_and_costs_nothing_more(deployed):
    deployed.terraform.stacks["workspace"].remove("azurerm_nat_gateway.this")
    said = deployed.deploy()
    assert ("- azurerm_nat_gateway.this" in said.out, "32.85" in said.out) == (True, False)
    assert "azurerm_nat_gateway.this" not in deployed.terraform.existing


def test_under_the_kill_switch_the_workspace_is_left_alone(deployed):
    deployed.cloud.dev("guard", "kill", "--yes")
    said = deployed.deploy("--json")
    assert said.json["held_back"].startswith("The kill switch has held")
    assert (said.status, said.json["deployed"]) == (2, False)
    assert (len(deployed.clis.apps), deployed.clis.jobs) == (1, {})
    assert deployed.deploy("--dry-run").status == 0
    assert "The kill switch has held" in deployed.cloud.dev("rebuild", "--yes").err


@pytest.mark.parametrize("by_teardown", [True, False])
def test_it_never_brings_a_workspace_back(deployed, by_teardown):
    cloud = deployed.cloud
    if by_teardown:
        cloud.dev("teardown", "--yes", "--no-wait")
        cloud.arm.finish()
        cloud.tear()
        assert read_generation(cloud.lake) is None
    deployed.terraform.delete_workspace()
    said = deployed.deploy()
    assert "`weir rebuild --env dev` brings it back" in said.err
    assert (said.status, deployed.terraform.workspaces, len(deployed.clis.apps)) == (2, 1, 1)
    plans = cloud.dev("rebuild", "--dry-run", "--json").json["plans"]
    assert (plans["foundation"], len(plans["workspace"])) == ([], 1)


def test_a_rebuild_needs_a_workspace_to_have_gone(empty):
    assert "has never had a workspace" in empty.cloud.dev("rebuild", "--yes").err
    empty.deploy()
    assert "still has its workspace" in empty.cloud.dev("rebuild", "--yes").err


@pytest.fixture
def gone(deployed, monkeypatch):
    """Its workspace was deleted by hand. The drill has the real job; this one does `on_run`."""
    deployed.terraform.delete_workspace()
    deployed.on_run = lambda: ()
    monkeypatch.setattr(AzureRunner, "run", lambda *_, **__: Outcome("1", None, deployed.on_run()))
    return deployed


def compares(cloud, *differences):
    comparison = Comparison(teardown="teardowns/1.json", compared=5, differences=differences)
    replace_record(cloud.lake, comparison_path(read_generation(cloud.lake)), comparison)
    return ()


def test_a_rebuild_goes_on_after_each_failure_and_is_never_green_twice(gone, monkeypatch):
    def fail(*_):
        raise ServiceError("No.")

    cloud = gone.cloud
    with monkeypatch.context() as patch:
        patch.setattr(Administration, "make_admin", fail)
        assert "`weir rebuild --env dev` is safe to run" in cloud.dev("rebuild", "--yes").err

    gone.on_run = lambda: (Step(step="daily", status="error", started_at=cloud.now, seconds=1),)
    said = cloud.dev("rebuild", "--yes")
    assert (said.status, "No total was compared" in said.out) == (3, True)

    gone.on_run = lambda: compares(cloud)
    said = cloud.dev("rebuild", "--yes")
    assert (said.status, "All 5 totals are the same" in said.out) == (0, True)
    assert (read_generation(cloud.lake).number, gone.terraform.workspaces) == (2, 2)

    said = cloud.dev("rebuild", "--yes")
    assert (said.status, "When it was rebuilt, its totals" in said.err) == (2, True)


def test_a_rebuild_whose_totals_differ_says_which(gone):
    gone.on_run = lambda: compares(gone.cloud, Difference(total="sales", before=10, after=7))
    said = gone.cloud.dev("rebuild", "--yes")
    assert (said.status, ["sales", "10", "7"] in map(str.split, said.out.splitlines())) == (1, True)


@pytest.mark.parametrize("options", [(), ("--no-apply",)])
@pytest.mark.parametrize(
    ("lake", "project", "environment", "refusal"),
    [
        ("devstoreaccount1", "test", "prod", "belongs to prod of the project test"),
        ("devstoreaccount1", "other", "dev", "belongs to dev of the project other"),
        ("earlier", "test", "dev", "is deployed already, with `storage: earlier`"),
    ],
)
def test_a_wrong_storage_is_refused(empty, options, lake, project, environment, refusal):
    tags = {"application": "lakeweir", "project": project, "environment": environment, "lake": lake}
    empty.account.groups, empty.account.tags = [f"{lake}-state"], {f"{lake}-state": tags}
    said = empty.deploy(*options)
    assert (said.status, refusal in said.err, empty.steps) == (2, True, 0)


def test_missing_choices_are_not_taken_for_the_defaults(deployed):
    (deployed.cloud.root / "infra/envs/dev/workspace.tfvars").unlink()
    said = deployed.deploy()
    assert (said.status, "There is no infra/envs/dev/workspace.tfvars" in said.err) == (2, True)


@pytest.mark.parametrize(
    ("error", "command"),
    [
        ("Error acquiring the state lock", "/infra/stacks/bootstrap force-unlock ID"),
        ("this resource needs to\nbe imported", "import -var-file=../../envs/dev/bootstrap.tfvars"),
        ("Error: Instance cannot be destroyed", "/infra/stacks/bootstrap untaint ADDRESS"),
        ("Only one system topic is\nallowed per source.", "az eventgrid system-topic delete"),
        ("409 ScopeLocked", "az lock delete --name keep-the-lake"),
    ],
)
def test_what_trying_again_does_not_fix_comes_with_its_command(empty, error, command):
    def fail(*_):
        raise ServiceError(error)

    empty.terraform._plan = fail
    assert command in empty.deploy().err


def test_the_plain_paths_last_step_keeps_the_kill_and_needs_a_workspace(deployed):
    cloud = deployed.cloud
    cloud.dev("guard", "kill", "--yes")
    cloud.job.settings["max_concurrent_runs"] = 1  # As publishing leaves it.
    assert "The kill switch still holds" in deployed.deploy("--no-apply").err
    assert cloud.job.settings["max_concurrent_runs"] == 0
    del cloud.arm.resources[arm.WORKSPACE.lower()]
    assert "`weir rebuild --env dev` brings it back" in deployed.deploy("--no-apply").err


def test_the_last_step_of_the_plain_path_needs_the_stacks_and_applies_none(deployed):
    lake, before = deployed.cloud.lake, read_generation(deployed.cloud.lake)
    lake.delete(lake.stat(GENERATION))
    deployed.admins.clear()
    said = deployed.deploy("--no-apply")
    assert ("Planning" in said.err, "deployed and guarded" in said.out) == (False, True)
    assert (read_generation(lake), deployed.admins) == (before, ADMINS)
    deployed.terraform.workspaces += 1  # And so its catalog's state is a new one.
    assert "The stack catalog is not applied" in deployed.deploy("--no-apply").err


@pytest.mark.parametrize(("key", "named"), [("region", "dev.region"), ("budget", "`budget`")])
def test_a_missing_setting_is_named(empty, key, named):
    empty.cloud.configure(teardown=False, **{key: {} if key == "budget" else None})
    said = empty.deploy()
    assert (said.status, named in said.err, empty.steps) == (2, True, 0)


def test_a_missing_program_is_named(empty, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    assert "Not installed: terraform, az, databricks" in empty.deploy().err


def test_a_program_that_fails_is_quoted(tmp_path):
    with pytest.raises(ServiceError, match="`sh -c` failed:\n\nno such group"):
        run_program(["sh", "-c", "echo progress; echo no such group >&2; exit 1"], tmp_path)


@pytest.mark.parametrize(("is_serverless", "minutes"), [(True, 1), (False, 10)])
def test_the_starter_warehouse_is_made_small_and_private_once(empty, is_serverless, minutes):
    compute_api, large = empty.cloud.compute_api, {"cluster_size": "Small", "max_num_clusters": 2}
    starter = compute_api.add_warehouse(
        f"{'Serverless ' * is_serverless}Starter Warehouse",
        warehouse_id="starter",
        state="STOPPED",
        enable_serverless_compute=is_serverless,
        **large,
    )
    other = compute_api.add_warehouse("bi", **large)
    assert empty.deploy().status == 0
    sizing = [starter.settings[key] for key in (*large, "auto_stop_mins")]
    assert (sizing, starter.state) == (["2X-Small", 1, minutes], "STOPPED")
    assert [each.connect("ada@example.com") for each in (starter, other)] == [False, True]
    assert other.settings["cluster_size"] == "Small"

    starter.settings["cluster_size"] = "Medium"
    assert (empty.deploy().status, starter.settings["cluster_size"]) == (0, "Medium")
