"""What actionlint does not hold the workflows to. They have never run on GitHub."""

import re
import shutil

import pytest
import yaml

from tests.integration.repository.targets import CHECKOUT, make

FOLDER = CHECKOUT / ".github/workflows"
WORKFLOWS = {file.stem: yaml.safe_load(file.read_text()) for file in FOLDER.glob("*.yml")}
JOBS = {name: job for workflow in WORKFLOWS.values() for name, job in workflow["jobs"].items()}
STEPS = [step for job in JOBS.values() for step in job.get("steps", ())]
ON = True  # As YAML 1.1 reads the key.


def targets_of(job):
    commands = (step["run"] for step in JOBS[job].get("steps", ()) if "run" in step)
    return [re.fullmatch(r"make(?: -C \w+)? ([a-z-]+)(?: \w+=[\w./]+)*", c)[1] for c in commands]


def test_every_command_is_one_make_target_with_nothing_interpolated():
    targets = {target for job in JOBS for target in targets_of(job)}
    assert targets <= set(re.findall(r"(?m)^([a-z-]+):", (CHECKOUT / "Makefile").read_text()))


def test_three_jobs_check_every_change():
    checks = WORKFLOWS["checks"]
    assert checks[ON] == {"pull_request": None, "push": {"branches": ["main"]}}
    assert {name: targets_of(name) for name, job in checks["jobs"].items() if "if" not in job} == {
        "python": ["clean-room", "python-checks"],
        "infrastructure": ["infra-checks"],
        "real-data": ["retail-twice"],
    }


def test_the_secret_scan_is_given_the_whole_history():
    assert JOBS["infrastructure"]["steps"][0]["with"]["fetch-depth"] == 0


def test_prod_follows_dev_which_follows_the_review_and_the_checks():
    assert WORKFLOWS["deploy"][ON] == "workflow_call"
    assert JOBS["deploy"]["needs"] == ["python", "infrastructure", "real-data"]
    assert JOBS["deploy"]["if"].startswith("github.event_name == 'push' &&")
    assert targets_of("reviewed") == ["reviewed"]
    assert (JOBS["dev"]["needs"], JOBS["prod"]["needs"]) == ("reviewed", "dev")
    ways_round = {"if", "continue-on-error"}
    assert not any(
        ways_round & part.keys() for part in (*STEPS, *WORKFLOWS["deploy"]["jobs"].values())
    )


@pytest.mark.parametrize("name", ["dev", "prod"])
def test_an_environment_is_deployed_under_its_own_gate_and_one_run_at_a_time(name):
    job = JOBS[name]
    assert (job["environment"], job["env"]) == (name, {"WEIR_ENV": name})
    assert job["concurrency"] == f"deploy-{name}"


def test_nothing_may_write_and_only_deployments_may_prove_their_identity():
    grants = {
        (name, scope)
        for name, holder in (*WORKFLOWS.items(), *JOBS.items())
        for scope, level in holder.get("permissions", {}).items()
        if level != "read"
    }
    assert grants == {(name, "id-token") for name in ("deploy", "dev", "prod")}
    assert all("permissions" in workflow for workflow in WORKFLOWS.values())


def test_no_credential_is_stored_or_left_in_a_checkout():
    assert set(re.findall(r"secrets\W+(\w+)", str(WORKFLOWS))) == {"WEIR_PRIVATE_NAMES"}
    checkouts = [step for step in STEPS if step.get("uses", "").startswith("actions/checkout@")]
    assert {step["with"]["persist-credentials"] for step in checkouts} == {False}


def test_every_action_is_pinned_to_a_commit():
    actions = {step["uses"] for step in STEPS if "uses" in step}
    assert [action for action in actions if not re.search("@[0-9a-f]{40}$", action)] == []


def lint_deploy_workflow(project, old, new):
    copy = shutil.copytree(FOLDER, project / ".github/workflows")
    (copy / "checks.yml").unlink()
    text = (copy / "deploy.yml").read_text()
    assert old in text
    (copy / "deploy.yml").write_text(text.replace(old, new))
    return make("actionlint", f"PROJECT={project}")


def test_the_deploy_workflow_stands_alone_in_another_project(tmp_path):
    made = lint_deploy_workflow(tmp_path, "on: workflow_call", "on: {push: {branches: [main]}}")
    assert made.returncode == 0, made.stdout


def test_actionlint_refuses_untrusted_text_in_a_command(tmp_path):
    made = lint_deploy_workflow(
        tmp_path, "reviewed\n        env", "${{ github.head_ref }}\n        env"
    )
    assert made.returncode
    assert "potentially untrusted" in made.stdout
