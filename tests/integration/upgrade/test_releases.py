"""Real releases: the stored ones, and the one that is installed."""

import re
import shutil

import pytest
import yaml

from lakeweir.cloud.deploy.doctor.release import require_release
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from lakeweir.project.scaffold.create import ensure_operations
from lakeweir.project.scaffold.release import WORKFLOW, installed_release
from lakeweir.transform.dbt.generate import refresh_generated
from tests.e2e.release import shelf
from tests.integration.infra.toolchain import ROOT, run
from tests.integration.upgrade.projects import FIRST, RELEASED, actions, files, made_by
from tests.lakehouse import Lakehouse, weir

INSTALLED = installed_release()
CURRENT = {path: text.encode() for path, text in INSTALLED.files.items()}


@pytest.fixture
def old(tmp_path):
    return made_by(FIRST, tmp_path / "books")


def test_the_package_has_the_files_of_every_release():
    listed = set(re.findall(r"(?m)^## (\d\S*)", (ROOT / "CHANGELOG.md").read_text()))
    step = "run `python -m tests.e2e.release.store` before a release"
    assert RELEASED.keys() == {release.name for release in shelf.RELEASES}, step
    assert listed - {INSTALLED.version} <= RELEASED.keys(), step
    stored = RELEASED.get(INSTALLED.version, INSTALLED)
    assert stored.files == INSTALLED.files, "this version is released: raise it in pyproject.toml"


@pytest.mark.parametrize("version", RELEASED)
def test_an_unedited_project_ends_with_what_a_new_one_has(version, tmp_path):
    project = made_by(version, tmp_path / "books")
    said = project.weir("upgrade", "--json")
    assert (said.status, said.json["from"], said.json["to"]) == (0, version, INSTALLED.version)
    assert files(project, "infra", "runbooks") == CURRENT
    layout = Layout(project.root)
    assert refresh_generated(load_project(layout), layout.dbt) == []
    assert (layout.schemas / "weir.json").exists()


def test_every_choice_of_a_project_without_a_record_is_merged(old):
    chosen = {
        "bootstrap": {"operators": '["a"]'},
        "foundation": {"export_readers": '["b"]', "soft_delete_days": "30", "daily_log_gb": "1"},
        "workspace": {"nat_gateway": "true", "private_endpoints": "true"},
        "catalog": {"analysts": '["c"]', "auto_stop_minutes": "5", "read_billing": "true"},
    }
    paths = {stack: old.root / f"infra/envs/dev/{stack}.tfvars" for stack in chosen}
    for stack, file in paths.items():
        for name, value in chosen[stack].items():
            file.write_text(re.sub(rf"(?m)^({name} *= ).*", rf"\g<1>{value}", file.read_text()))
    said = old.weir("upgrade")
    assert said.status == 0, said.out
    for stack, file in paths.items():
        values = dict(re.findall(r"(?m)^(\w+) *= (.*)", file.read_text()))
        assert chosen[stack].items() <= values.items()
    assert "USD 35" not in paths["workspace"].read_text()


def test_a_list_of_senders_which_the_release_has_moved_is_a_conflict_and_is_not_lost(old):
    old.edit(path := "infra/envs/dev/foundation.tfvars", "senders        = []", 'senders = ["a"]')
    said = old.weir("upgrade")
    assert (said.status, 'senders = ["a"]' in (old.root / path).read_text()) == (2, True)
    assert "Senders are declared in weir.yml" in said.out


@pytest.mark.parametrize("command", ["deploy", "rebuild"])
def test_old_terraform_stops_a_deployment_before_anything_is_asked_of_azure(
    old, command, monkeypatch
):
    signs_in = property(lambda _: pytest.fail("It began to sign in."))
    monkeypatch.setattr("lakeweir.cli.session.CloudSession.credential", signs_in)
    before, said = files(old), old.weir(command, "--env", "dev", "--yes")
    assert (said.status, files(old)) == (2, before)
    assert "infra/ is behind the installed Lakeweir" in said.err
    assert "Run `weir upgrade`." in said.err


def test_terraform_that_was_copied_by_hand_is_current_and_old_runbooks_are_only_told(old):
    shutil.rmtree(old.root / "infra")
    shutil.copytree(ROOT / "infra", old.root / "infra")
    assert re.match(r"runbooks/.* behind .* `weir upgrade`", require_release(Layout(old.root)))
    assert {path.split("/")[0] for path in actions(old.weir("upgrade", "--json"))} == {"runbooks"}


def test_a_project_without_terraform_gets_none_until_it_deploys(old):
    shutil.rmtree(old.root / "infra")
    assert old.weir("upgrade").status == 0
    assert not (old.root / "infra").exists()
    assert ensure_operations(Layout(old.root))
    assert files(old, "infra", "runbooks") == CURRENT
    assert require_release(Layout(old.root)) is None


def test_a_new_project_is_up_to_date_whatever_is_edited(tmp_path):
    weir("init", tmp_path)
    project = Lakehouse(tmp_path)
    project.write("infra/stacks/workspace/variables.tf", "# Ours now.\n")
    assert require_release(Layout(tmp_path)) is None
    assert actions(project.weir("upgrade", "--json")) == {}
    assert not (tmp_path / ".github").exists()


def test_init_writes_a_workflow_that_passes_actionlint(tmp_path):
    assert 'under "Yours"' in weir("init", tmp_path, "--workflows").out
    run("actionlint", tmp_path, WORKFLOW)


def test_the_workflow_checks_first_and_then_deploys_as_this_repositorys_does():
    jobs = yaml.safe_load(installed_release(workflows=True).files[WORKFLOW])["jobs"]
    ours = yaml.safe_load((ROOT / ".github/workflows/deploy.yml").read_text())["jobs"]
    gate = {"needs": "check", "if": "github.event_name == 'push' && vars.AZURE_TENANT_ID != ''"}
    assert jobs.pop("check")["permissions"] == {"contents": "read"}
    assert jobs == ours | {"reviewed": ours["reviewed"] | gate}


def test_an_existing_project_gets_the_workflow_when_it_asks_and_keeps_its_edits(old):
    assert WORKFLOW not in actions(old.weir("upgrade", "--json"))
    assert actions(old.weir("upgrade", "--workflows", "--json")) == {WORKFLOW: "added"}
    old.edit(WORKFLOW, 'COMMIT: ""', "COMMIT: abc")
    assert actions(old.weir("upgrade", "--json")) == {}
    assert "COMMIT: abc" in (old.root / WORKFLOW).read_text()
    (old.root / WORKFLOW).unlink()
    assert actions(old.weir("upgrade", "--json")) == {}
    assert actions(old.weir("upgrade", "--workflows", "--json")) == {WORKFLOW: "added"}
