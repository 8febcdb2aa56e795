"""The real `az`, with no extension, parses each command that the product and its pages give."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from lakeweir.cloud.deploy.package import publishing
from lakeweir.cloud.deploy.package.build import Package
from tests.integration.vendor_tools.az_commands import (
    Command,
    commands_in,
    commands_in_file,
    shipped_files,
)
from tests.integration.vendor_tools.environments import ROOT, SCRIPTS, ask, environment

AN_ID = "/subscriptions/made-up/resourceGroups/group/providers/Microsoft.Web/sites/name"
MISTAKES = {
    "Run `az keyvault secret put`.": "'put' is missp",
    "az group list --tags lake=a": "unrecognized arguments: --tags",
    "az provider register --wait": "required: --namespace",
    "az functionapp start -g group": "--name",
    "az storage blob list -c lake --auth-mode entra": "'entra' is not a valid value",
    "id=$(az group list --query '[0.id')": "invalid jmespath",
}


@pytest.fixture(scope="module")
def given():
    """Each command, and a file that has it."""
    found = {
        command: file.relative_to(ROOT).as_posix()
        for file in shipped_files()
        for command in commands_in_file(file)
    }

    def note(command, *_, **__):
        found[Command(tuple(command[1:]))] = "src/lakeweir/cloud/deploy/package/publishing.py"

    place = SimpleNamespace(subscription="made-up", names=SimpleNamespace(foundation_group="group"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(publishing, "run_program", note)
        publishing.publish_functions(Package(*[Path("functions.zip")] * 3), place, "app")
    return found


@pytest.fixture(scope="module")
def refusals(given, tmp_path_factory):
    commands = [*given, *(command for text in MISTAKES for command in commands_in(text))]
    home = str(tmp_path_factory.mktemp("az"))
    settings = {
        "HOME": home,
        "AZURE_CONFIG_DIR": home,
        "AZURE_CORE_COLLECT_TELEMETRY": "no",
        "AZURE_CORE_ERROR_RECOMMENDATION": "off",
        "AZURE_EXTENSION_USE_DYNAMIC_INSTALL": "no",
    }
    python, typed = environment("az") / "bin/python", list(map(as_typed, commands))
    said = ask(python, SCRIPTS / "parse_az.py", given=typed, env=settings, cwd=home)
    return {
        command: refusal
        for command, refusal in zip(commands, said, strict=True)
        if refusal and (command.is_whole or "required" not in refusal)
    }


def as_typed(command):
    """az takes an id apart as it parses, so no placeholder will do for one."""
    pairs = zip(("", *command.words), command.words, strict=False)
    return [AN_ID if before == "--ids" else word for before, word in pairs]


def test_az_takes_every_command(given, refusals):
    assert {(given[c], *c.words): why for c, why in refusals.items() if c in given} == {}


@pytest.mark.parametrize(("text", "why"), MISTAKES.items())
def test_az_refuses_a_mistake(refusals, text, why):
    (command,) = commands_in(text)
    assert why in refusals[command]


def test_the_scan_finds_commands_however_they_are_written(given):
    found = {" ".join(command.words) for command in given}
    assert found >= {
        "group update --name VALUE --set tags.environment=retired",
        "functionapp list -g STORAGE --query [0].id -o tsv",
        "account get-access-token --resource $$audience --output none",
        "keyvault secret set --vault-name $vault -n smtp-password -f /dev/stdin -o none",
    }
    assert any("config-zip --subscription=made-up" in command for command in found)


def test_only_publishing_runs_az_itself():
    """Such a command is put together as it runs, so `given` must call what does that."""
    sources = (file for file in shipped_files() if file.suffix == ".py")
    running = [file.name for file in sources if re.search(r'[\[(]\s*"az",', file.read_text())]
    assert running == ["publishing.py"]
