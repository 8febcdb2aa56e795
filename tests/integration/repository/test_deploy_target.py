"""`make deploy`, with scripts in place of `az` and `weir` that note how they were called."""

import json
import shutil

import pytest

from lakeweir.project.layout import Layout
from lakeweir.project.load import load_settings
from tests.integration.repository.targets import CHECKOUT, make, path_with
from tests.standins.azure.management import SUBSCRIPTION

PRIVATE = {
    "subscription": SUBSCRIPTION,
    "region": "uksouth",
    "storage": "booksdev",
    "recipients": ["ops@example.com"],
}


@pytest.fixture
def deploy(tmp_path):
    shutil.copy(CHECKOUT / "weir.yml", tmp_path)
    calls = tmp_path / "calls"
    calls.touch()

    def run(settings, environment="dev", az_status=0):
        note = f'echo "$(basename "$0") $*" >> {calls}'
        path = path_with(tmp_path, az=f"{note}; exit {az_status}", weir=note)
        given = {"WEIR_ENV": environment, "WEIR_SETTINGS": settings}
        made = make("deploy", f"PROJECT={tmp_path}", "WEIR=weir", PATH=path, **given)
        return made, calls.read_text().splitlines()

    return run


def test_it_completes_one_environment_fetches_tokens_and_then_deploys(deploy, tmp_path):
    made, (*tokens, last) = deploy(json.dumps(PRIVATE))
    assert made.returncode == 0, made.stdout
    assert last == f"weir deploy --env dev --yes --project {tmp_path}"
    assert len(tokens) == 3
    assert all(call.endswith("--output none") for call in tokens)

    before, after = (load_settings(Layout(root)) for root in (CHECKOUT, tmp_path))
    dev = after.environments["dev"]
    assert (dev.subscription, dev.names.storage, dev.trial) == (SUBSCRIPTION, "booksdev", True)
    assert after.environments["prod"] == before.environments["prod"]
    assert (after.budgets, after.holidays) == (before.budgets, before.holidays)


@pytest.mark.parametrize(
    ("settings", "environment", "reason"),
    [
        ("", "dev", "must be a JSON object"),
        ('["booksdev"]', "dev", "must be a JSON object"),
        ("{}", "staging", "'staging' is not one"),
        ('{"teardown": true}', "prod", "disagree on teardown"),
    ],
)
def test_a_bad_variable_stops_it_before_azure_is_called(deploy, settings, environment, reason):
    made, calls = deploy(settings, environment)
    assert (bool(made.returncode), calls) == (True, [])
    assert reason in made.stdout


def test_nothing_is_deployed_without_a_token(deploy):
    made, calls = deploy(json.dumps(PRIVATE), az_status=1)
    assert (bool(made.returncode), [call.split()[0] for call in calls]) == (True, ["az"])
