"""What stops a first deployment, and that the workspace is guarded all the same."""

from contextlib import closing

import pytest

from lakeweir.core.errors import ServiceError
from lakeweir.guard.generation import GENERATION, read_generation
from tests.integration.cloud.deploying import ADMINS, Deploying
from tests.integration.cloud.unrecorded import GATEWAY, PUBLIC_IP, WORKSPACE, Unrecorded
from tests.standins.databricks.compute_api import GUARD
from tests.standins.databricks.metastore_access import DEFAULT_RIGHTS

CATALOG = "databricks_catalog.books"


@pytest.fixture
def empty(guarded, monkeypatch, tmp_path):
    return Deploying(guarded, monkeypatch, tmp_path)


def fail_applying(empty, stack, *errors):
    apply, left = empty.terraform._apply, list(errors)

    def failing(name, *more):
        if name == stack and left:
            del empty.terraform._plans[name]
            raise left.pop(0)()
        return apply(name, *more)

    empty.terraform._apply = failing


def is_guarded_without_a_job(empty):
    generation = read_generation(empty.cloud.lake)
    return bool(generation.trial_ends_at and not generation.has_job and empty.admins == ADMINS)


@pytest.mark.parametrize("offer", ["FreeTrial_2014-09-01", "AzureForStudents_2018-01-01"])
@pytest.mark.parametrize("options", [(), ("--dry-run",)])
def test_an_offer_that_cannot_host_it_stops_it_before_anything_is_planned(empty, offer, options):
    empty.account.offer, empty.account.spending_limit = offer, "On"
    said = empty.deploy(*options)
    assert (said.status, "select Upgrade" in said.err, empty.steps) == (2, True, 0)


def test_a_spending_limit_is_reported_and_stops_nothing(empty):
    empty.account.offer, empty.account.spending_limit = "MSDN_2014-09-01", "On"
    said = empty.deploy()
    assert (said.status, "spending limit is on" in said.err) == (0, True)


def test_without_a_metastore_it_guards_the_workspace_and_says_what_an_admin_must_do(empty):
    empty.metastore.is_attached = False
    for _ in range(2):
        said = empty.deploy()
        assert (said.status, "Planning catalog" in said.err) == (2, False)
        assert "the metastore of uksouth, then Workspaces, and assign" in said.err
        assert is_guarded_without_a_job(empty)
    empty.metastore.is_attached = True
    assert empty.deploy().status == 0
    generation = read_generation(empty.cloud.lake)
    assert (generation.number, generation.has_job, generation.replaces) == (1, True, None)


def test_a_metastore_that_is_attached_a_little_late_is_waited_for(empty):
    empty.cloud.server.fail("current-metastore-assignment", 404, times=3)
    assert (empty.deploy().status, len(empty.pauses)) == (0, 3)


def test_only_the_rights_that_the_plan_needs_are_asked_for(empty):
    empty.metastore.grants = {"_workspace_admins_databricks_2": DEFAULT_RIGHTS}
    said = empty.deploy()
    assert f"GRANT CREATE CATALOG ON METASTORE TO `{GUARD}`;" in said.err
    assert (said.status, CATALOG in empty.terraform.existing) == (2, False)
    assert is_guarded_without_a_job(empty)
    empty.metastore.grants = {GUARD: {"CREATE_CATALOG"}}
    assert empty.deploy().status == 0
    empty.metastore.grants = {}
    assert empty.deploy().status == 0


@pytest.mark.parametrize("way", ["group", "owner", "all", "unlisted"])
def test_rights_that_are_held_another_way_or_are_not_shown_stop_nothing(empty, way):
    grants = {"group": {"users": DEFAULT_RIGHTS}, "all": {GUARD: {"ALL_PRIVILEGES"}}}
    empty.metastore.grants = grants.get(way, {})
    empty.metastore.owner = GUARD if way == "owner" else "others"
    empty.cloud.server.fail("effective-permissions", 403, times=way == "unlisted")
    assert empty.deploy().status == 0


def test_a_workspace_whose_catalog_failed_is_stopped_and_torn_down(empty):
    cloud = empty.cloud
    fail_applying(empty, "catalog", lambda: ServiceError("No CREATE CATALOG on Metastore 'uk'."))
    said = empty.deploy()
    assert (said.status, "prints the statement" in said.err) == (3, True)
    cloud.compute_api.add_warehouse("bi")
    assert (cloud.dev("guard", "kill", "--yes").status, cloud.running()) == (0, set())
    assert cloud.tear(days=5) == ["teardown"]
    assert cloud.arm.deletes == [read_generation(cloud.lake).workspace_id]


@pytest.mark.parametrize("ending", [ServiceError("It timed out."), KeyboardInterrupt()], ids=repr)
def test_a_workspace_that_terraform_did_not_record_is_guarded(empty, services, ending):
    with closing(Unrecorded(empty.cloud, services.certificate)) as new:
        fail_applying(empty, "workspace", lambda: new.build() or ending)
        assert empty.deploy().status != 0
        assert is_guarded_without_a_job(empty)
        assert read_generation(empty.cloud.lake).deletable == [WORKSPACE, GATEWAY, PUBLIC_IP]
        assert GUARD in new.compute_api.members["admins"], "It signed in by its role in Azure."
        fail_applying(empty, "workspace", lambda: ServiceError("It needs to be imported."))
        assert "Adopt it first" in empty.deploy().err


@pytest.mark.parametrize("ending", [ServiceError("No role."), KeyboardInterrupt()], ids=repr)
def test_a_failed_apply_that_has_updated_the_app_does_not_leave_the_guard_stopped(empty, ending):
    app = "azurerm_function_app_flex_consumption.the-app"
    empty.terraform.stacks["foundation"].append(app)
    empty.deploy()
    empty.terraform.updated.add(app)
    empty.clis.has_keyless_setting = True  # As the provider's update leaves it.
    fail_applying(empty, "foundation", lambda: ending)
    assert (empty.deploy().status != 0, empty.clis.has_keyless_setting) == (True, False)


def test_between_stacks_that_are_applied_by_hand_it_guards_and_checks(empty, services):
    fail_applying(empty, "workspace", lambda: ServiceError("Not yet."))
    empty.deploy()
    empty.clis.apps.clear()
    said = empty.deploy("--guard-only")
    assert (said.status, "has no workspace" in said.out, len(empty.clis.apps)) == (0, True, 1)
    with closing(Unrecorded(empty.cloud, services.certificate)) as new:
        new.build()
        new.metastore.grants = {GUARD: DEFAULT_RIGHTS - {"CREATE_SERVICE_CREDENTIAL"}}
        said = empty.deploy("--guard-only")
        assert (said.status, "GRANT CREATE SERVICE CREDENTIAL ON" in said.err) == (2, True)
        assert is_guarded_without_a_job(empty)
        new.metastore.grants = {GUARD: DEFAULT_RIGHTS}
        assert "dev is guarded" in empty.deploy("--guard-only").out


@pytest.mark.parametrize("flag", ["--guard-only", "--no-apply"])
def test_a_step_by_hand_names_the_missing_stack_and_is_itself_what_to_run_again(empty, flag):
    said = empty.deploy(flag)
    assert (said.status, "The stack bootstrap is not applied" in said.err) == (2, True)
    empty.deploy()
    empty.fails_at = empty.steps + 2
    assert f"`weir deploy {flag} --env dev` is safe to run again" in empty.deploy(flag).err


@pytest.mark.parametrize("stack", ["foundation", "workspace", "catalog"])
def test_a_stack_whose_apply_stopped_half_way_is_not_called_deployed(empty, stack):
    empty.deploy()
    empty.cloud.lake.delete(empty.cloud.lake.stat(GENERATION))
    empty.terraform.stacks[stack].append("its.last")
    said = empty.deploy("--no-apply")
    assert f"{stack} is only partly applied, and lacks its.last" in said.err
    assert (said.status, is_guarded_without_a_job(empty)) == (2, True)


def test_nor_is_one_that_has_only_some_of_its_outputs(empty):
    empty.deploy()
    whole = empty.terraform._outputs
    empty.terraform._outputs = lambda s: {"nat_gateway_id": "id"} if s == "workspace" else whole(s)
    said = empty.deploy("--no-apply")
    assert (said.status, "The stack workspace is not applied" in said.err) == (2, True)


def test_the_step_that_an_alert_names_says_that_it_has_guarded_an_unfinished_workspace(empty):
    fail_applying(empty, "catalog", lambda: ServiceError("Not yet."))
    empty.deploy()
    empty.admins.clear()
    assert "The workspace is guarded meanwhile" in empty.deploy("--no-apply").err
    assert is_guarded_without_a_job(empty)


@pytest.mark.parametrize(
    ("stack", "error"),
    [
        ("foundation", 'Code: "Managed Identity\nAuthorization Error"'),
        ("catalog", "The Managed Identity does not have the required permissions."),
    ],
)
def test_an_apply_waits_for_a_role_to_hold(empty, stack, error):
    fail_applying(empty, stack, *[lambda: ServiceError(error)] * 2)
    said = empty.deploy()
    assert (said.status, said.err.count("for a new role to hold"), len(empty.pauses)) == (0, 1, 2)


def test_the_functions_wait_for_their_role_for_ten_minutes_and_no_longer(empty, monkeypatch):
    def refuse(*_):
        raise ServiceError("InaccessibleStorageException: 403")

    monkeypatch.setattr("lakeweir.cloud.deploy.deployment.publish_functions", refuse)
    assert (empty.deploy().status, sum(empty.pauses)) == (3, 600)
