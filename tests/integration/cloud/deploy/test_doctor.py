"""`weir doctor`."""

import re
import shlex
import shutil
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from lakeweir.adapters.azure.resources import ResourceManager
from lakeweir.cloud.deploy.doctor.subscription import PROVIDERS
from lakeweir.cloud.deploy.doctor.tools import OLDEST_TERRAFORM
from lakeweir.core.records import drafted
from lakeweir.guard.generation import GENERATION
from tests.integration.cloud.unrecorded import Unrecorded
from tests.lakehouse import weir
from tests.standins.azure import arm
from tests.standins.azure.account_checks import SCOPE, AccountChecks
from tests.standins.azure.identity import MadeUpCredential
from tests.standins.azure.management import SUBSCRIPTION
from tests.standins.databricks.metastore_access import MetastoreAccess
from tests.standins.databricks.metastore_directory import Directory

STACKS = Path(__file__).parents[4] / "infra/stacks"
LAKE = "devstoreaccount1"
OURS = arm.WORKSPACE.replace("weir-dev", f"{LAKE}-workspace")
TO_GUARD = "weir deploy --no-apply --env dev"
NOT_YET = dict.fromkeys(("data access", "bill", "guard", "second line", "metastore"), "NOT_CHECKED")
LOGIC_APP = f"{SCOPE}/resourceGroups/{LAKE}/providers/Microsoft.Logic/workflows/{LAKE}-second-line"


class Programs:
    """The only ones on PATH."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        shutil.copy(shutil.which("az"), folder)
        self.install("terraform", "echo Terraform v1.15.2; echo on linux_amd64")
        self.install("databricks", "echo Databricks CLI v1.13.0")

    def install(self, name, script):
        (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / name).chmod(0o755)


class Report:
    def __init__(self, said):
        self.status, self._checks = said.status, {c["check"]: c for c in said.json["checks"]}
        assert said.json["ok"] == (said.status == 0)

    @property
    def not_green(self):
        return {name: c["status"] for name, c in self._checks.items() if c["status"] != "PASS"}

    def detail(self, check):
        return self._checks[check]["detail"]

    def fix(self, check):
        return self._checks[check]["fix"]


@pytest.fixture
def programs(services, tmp_path, monkeypatch):
    programs = Programs(tmp_path / "bin")
    monkeypatch.setenv("PATH", str(programs.folder))
    return programs


@pytest.fixture
def empty(guarded, programs):
    """A subscription that has nothing of this environment, and a login that is its Owner."""
    guarded.account_checks = AccountChecks(guarded.azure)
    guarded.bill.lines.clear()
    guarded.configure(region="UK South")
    return guarded


@pytest.fixture
def deployed(empty):
    names = empty.environment.settings.names
    for group, account in ((LAKE, LAKE), (names.state_group, names.state_account)):
        path = f"resourceGroups/{group}/providers/Microsoft.Storage/storageAccounts/{account}"
        empty.arm.add(f"{SCOPE}/{path}")
    empty.account_checks.roles.append(("Storage Blob Data Contributor", SCOPE))
    empty.account_checks.taken = {LAKE, names.state_account}
    empty.bill.charge(datetime.now(UTC).date(), 1, group=LAKE)
    empty.arm.add_workspace(OURS, empty.server.url.removeprefix("http://"))
    empty.change_generation(workspace_id=OURS)
    empty.arm.add(LOGIC_APP, state="Enabled", definition={"triggers": {"timer": {}}})
    identity = {"userAssignedIdentities": {"its id": {"clientId": "second-line"}}}
    empty.arm.resources[LOGIC_APP.lower()]["identity"] = identity
    empty.metastore = MetastoreAccess(empty.server)
    held = {"workspace-access", "databricks-sql-access"}
    empty.second_line = Directory(empty.server).add(
        "second-line", "second line", entitlements=held, is_admin=True
    )
    return empty


def doctor(cloud):
    return Report(cloud.dev("doctor", "--json", "--debug"))


def grant(cloud, commands):
    for command in commands:
        *_, role, _, scope = shlex.split(command)
        cloud.account_checks.roles.append((role, scope))


def test_without_an_environment_it_checks_the_programs_and_says_how_to_go_on(programs, tmp_path):
    said = weir("doctor", "--project", tmp_path)
    assert (said.status, said.out.count("PASS")) == (0, 3)
    assert "`weir doctor --env NAME`" in said.out


def test_a_program_that_is_missing_old_or_broken_is_not_green(programs):
    programs.install("terraform", "exit 1")
    report = Report(weir("doctor", "--json"))
    assert (report.status, report.not_green) == (3, {"terraform": "NOT_CHECKED"})
    programs.install("terraform", "echo Terraform v1.8.5")
    programs.install("databricks", "echo Version 0.18.0")
    (programs.folder / "az").unlink()
    report = Report(weir("doctor", "--json"))
    assert report.not_green == dict.fromkeys(("terraform", "az", "databricks"), "FAIL")
    assert (report.status, report.fix("databricks")[0]) == (2, "pip uninstall databricks-cli")


@pytest.mark.parametrize(("version", "status"), [("0.297.1", 2), ("0.297.2", 0)])
def test_a_databricks_cli_that_has_bundles_may_still_be_too_old(programs, version, status):
    programs.install("databricks", f"echo Databricks CLI v{version}")
    assert Report(weir("doctor", "--json")).status == status


def test_it_asks_for_what_the_stacks_do():
    registered = re.findall(r'(?i)"(microsoft\.\w+)",', (STACKS / "bootstrap/main.tf").read_text())
    assert {*map(str.lower, registered)} == {*map(str.lower, PROVIDERS)}
    for file in STACKS.glob("*/versions.tf"):
        assert f'required_version = ">= {OLDEST_TERRAFORM}"' in file.read_text()


def test_an_owner_may_begin_on_an_empty_subscription_and_nothing_is_registered_for_them(empty):
    assert ((report := doctor(empty)).status, report.not_green) == (0, NOT_YET)
    empty.account_checks.unregistered = set(PROVIDERS)
    report, unknown = doctor(empty), {"region": "NOT_CHECKED", "storage names": "NOT_CHECKED"}
    assert (report.status, report.not_green) == (0, NOT_YET | unknown)
    assert report.detail("providers").startswith("The first deployment will register")
    sent = {r.path.rpartition("/")[2] for r in empty.azure.requests if r.method != "GET"}
    assert sent == {"query", "checkNameAvailability"}


def test_a_bill_in_another_currency_is_no_fault(empty):
    empty.account_checks.groups = ["shop"]
    empty.bill.charge(datetime.now(UTC).date(), 5, group="shop", currency="GBP")
    assert re.search(r"(?m)^PASS +bill .* converted from GBP to USD", empty.dev("doctor").out)


def test_everything_that_is_wrong_is_reported_at_once_with_its_fix(empty, monkeypatch):
    account = empty.account_checks
    account.state, account.roles = "PastDue", [("Reader", SCOPE)]
    account.unregistered, account.taken, account.groups = {"Microsoft.App"}, {LAKE}, ["shop"]
    empty.bill.charge(datetime.now(UTC).date(), 5, group="shop", currency="HKD")
    empty.arm.add_workspace(OURS)
    empty.configure(region="ukwest")
    monkeypatch.setenv("WEIR_SMTP_PASSWORD", "mistyped")
    said = empty.dev("doctor")
    failing = "subscription, roles, providers, region, storage names, bill, guard, mail"
    assert ", ".join(re.findall(r"(?m)^FAIL +(.+?)  ", said.out)) == failing
    for words in (
        f'az role assignment create --assignee OBJECT_ID --role "Owner" --scope {SCOPE}',
        f"az provider register --namespace Microsoft.App --subscription {SUBSCRIPTION}",
        "ukwest has no Flex Consumption",
        "give `budget` and its `rates` in HKD",
        "The workspace is unguarded",
    ):
        assert words in said.out
    assert (said.status, "mistyped" in said.out) == (2, False)


def test_a_contributor_a_region_without_databricks_and_a_sponsorship_will_not_do(empty):
    empty.account_checks.roles = [("Contributor", SCOPE)]
    empty.account_checks.offer = "Sponsored_2016-01-01"
    empty.configure(region="uksuoth")
    report = doctor(empty)
    assert report.not_green == NOT_YET | dict.fromkeys(("roles", "region", "bill"), "FAIL")
    assert "did you mean 'uksouth'?" in report.fix("region")[0]


@pytest.mark.parametrize(
    ("offer", "limit", "status", "words"),
    [
        ("FreeTrial_2014-09-01", "On", 2, "An Azure free account cannot host"),
        ("FreeTrial_2014-09-01", "Off", 0, "no spending limit"),
        ("MSDN_2014-09-01", "On", 0, "spending limit is on"),
        ("MSDN_2014-09-01", "CurrentPeriodOff", 0, "spending limit comes back"),
    ],
)
def test_a_free_account_fails_and_a_spending_limit_is_reported(empty, offer, limit, status, words):
    empty.account_checks.offer, empty.account_checks.spending_limit = offer, limit
    report = doctor(empty)
    assert (report.status, words in report.detail("offer")) == (status, True)
    assert ("select Upgrade" in str(report.fix("offer"))) == bool(status)


def test_the_metastore_is_checked_as_soon_as_there_is_a_workspace(empty, services):
    with closing(Unrecorded(empty, services.certificate)) as new:
        new.build()
        new.metastore.is_attached, new.metastore.grants = False, {}
        assert "accounts.azuredatabricks.net" in doctor(empty).fix("metastore")[0]
        new.metastore.is_attached = True
        report = doctor(empty)
        assert report.not_green["metastore"] == "FAIL"
        assert report.fix("metastore")[-1].count("CREATE") == 4
        new.server.fail("effective-permissions", 403)
        assert doctor(empty).not_green["metastore"] == "NOT_CHECKED"
        new.metastore.grants = {"users": {"ALL_PRIVILEGES"}}
        assert "metastore" not in doctor(empty).not_green


def test_what_needs_a_missing_setting_or_password_is_not_checked(empty, monkeypatch):
    monkeypatch.delenv("WEIR_SMTP_PASSWORD")
    empty.configure(region=None)
    report, unknown = doctor(empty), {"region": "NOT_CHECKED", "mail": "NOT_CHECKED"}
    assert report.not_green == NOT_YET | unknown | {"settings": "FAIL"}
    empty.write("weir.yml", f"name: test\nenvironments: {{dev: {{management: {empty.azure.url}}}}}")
    report = doctor(empty)
    assert (len(report.fix("settings")), len(report.not_green)) == (5, 13)


def test_without_a_login_to_the_subscription_nothing_in_it_is_green(empty, programs):
    empty.azure.fail(f"{SCOPE}$")
    outage = doctor(empty)
    empty.configure(subscription="00000000-0000-0000-0000-000000000000")
    unseen = doctor(empty)
    programs.install("az", "echo Please run az login >&2; exit 1")
    signed_out = doctor(empty)
    reports = outage, unseen, signed_out
    assert [(each.status, len(each.not_green)) for each in reports] == [(3, 12), (2, 12), (2, 12)]
    assert "SubscriptionNotFound" in unseen.detail("login")
    assert signed_out.fix("login") == ["az login"]


def test_a_sound_environment_is_all_green_and_is_left_as_it_was(deployed):
    deployed.tick()
    files, calls = list(deployed.lake.list()), len(deployed.server.requests)
    assert ((report := doctor(deployed)).status, report.not_green) == (0, {})
    asked = {(r.method, r.path.rpartition("/")[2]) for r in deployed.server.requests[calls:]}
    reads = {("GET", "ServicePrincipals"), ("GET", "current-metastore-assignment")}
    assert (list(deployed.lake.list()), asked) == (files, reads)
    assert deployed.mailbox.messages == []


def test_later_deployments_need_no_owner_and_the_fixes_are_enough(deployed):
    deployed.tick()
    deployed.account_checks.roles = []
    deployed.account_checks.unregistered = {"Microsoft.App"}
    deployed.azure.fail("/query$", 403)
    report = doctor(deployed)
    assert report.not_green == dict.fromkeys(("roles", "data access", "providers", "bill"), "FAIL")
    grant(deployed, report.fix("roles") + report.fix("data access") + report.fix("bill"))
    assert doctor(deployed).not_green == {"providers": "FAIL"}
    at_the_top = [role for role, scope in deployed.account_checks.roles if scope == SCOPE]
    assert at_the_top == ["Cost Management Reader"]


def test_it_says_plainly_when_and_why_the_workspace_is_unguarded(deployed):
    def why(**also):
        report = doctor(deployed)
        assert (report.not_green, report.fix("guard")[0]) == ({"guard": "FAIL"} | also, TO_GUARD)
        assert report.detail("guard").startswith("The workspace is unguarded: ")
        return report.detail("guard")

    assert "has never ticked" in why()
    deployed.server.fail("", 403, times=99)
    deployed.tick()
    deployed.server.recover()
    assert "cannot read it" in why()
    deployed.wait(minutes=16)
    assert "has not ticked since 2026-06-10 12:00 UTC" in why()
    deployed.arm.add_workspace(OURS, "rebuilt.example.com")
    assert f"does not name {OURS}" in why(metastore="NOT_CHECKED")


def test_a_guard_that_was_only_just_deployed_is_not_checked_yet(deployed):
    deployed.now = datetime.now(UTC)
    assert "Ask again in five minutes" in doctor(deployed).detail("guard")


def test_a_tick_from_before_the_deployment_proves_nothing(deployed):
    deployed.tick()
    time.sleep(1)  # Storage gives times in whole seconds.
    deployed.change_generation(job_id=2)
    assert doctor(deployed).not_green == {"guard": "NOT_CHECKED"}
    deployed.configure(teardown=True)
    deployed.guarding.teardown.tick(by_order_of="ada")
    assert doctor(deployed).detail("guard") == "It is tearing the workspace down."


def test_a_record_that_is_stale_or_damaged_fails_and_none_after_a_teardown_passes(deployed):
    deployed.tick()
    del deployed.arm.resources[OURS.lower()]
    assert doctor(deployed).fix("guard") == ["weir rebuild --env dev"]
    with drafted(deployed.lake, GENERATION, b"{") as draft:
        draft.replace()
    assert "state/generation.json is damaged" in doctor(deployed).detail("guard")
    deployed.lake.delete(deployed.lake.stat(GENERATION))
    assert doctor(deployed).not_green == {"metastore": "NOT_CHECKED"}


def test_the_second_line_is_not_green_beside_a_workspace_that_no_record_names(deployed):
    deployed.lake.delete(deployed.lake.stat(GENERATION))
    deployed.arm.add_workspace(OURS, "")
    assert doctor(deployed).not_green["second line"] == "NOT_CHECKED"


def test_a_second_line_that_is_no_admin_disabled_or_missing_fails(deployed):
    def finding():
        report = doctor(deployed)
        assert report.not_green == {"second line": "FAIL"}
        return f"{report.detail('second line')} {report.fix('second line')}"

    deployed.tick()
    deployed.second_line.is_admin = False
    assert re.search("not a workspace admin.*--no-apply", finding())
    deployed.compute_api.members["admins"].clear()
    assert doctor(deployed).not_green == {"second line": "NOT_CHECKED"}
    deployed.arm.properties(LOGIC_APP)["state"] = "Disabled"
    assert "is disabled" in finding()
    del deployed.arm.resources[LOGIC_APP.lower()]
    assert "There is no Logic App" in finding()


def test_azure_gives_a_trials_end_and_a_groups_workspaces_from_every_page(guarded):
    resources = ResourceManager(MadeUpCredential(), SUBSCRIPTION, guarded.azure.url)
    guarded.arm.add_workspace(trial := f"{arm.WORKSPACE}-2", sku="trial")
    assert [each.id for each in resources.workspaces_in("weir-dev")] == [arm.WORKSPACE, trial]
    assert resources.trial_end(trial) == datetime(2026, 6, 15, 9, 30, 0, 123456, UTC)
    assert (resources.trial_end(arm.WORKSPACE), resources.workspaces_in("none")) == (None, [])
