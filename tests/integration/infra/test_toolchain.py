import json
import re
from contextlib import closing
from pathlib import Path

import pytest

from tests.integration.infra.toolchain import terraform
from tests.standins.databricks.metastore import Metastore
from tests.standins.rest import RestServer
from tools.toolchain import DATABRICKS_VERSION, Toolchain, choose_databricks, main

HEADER = """
terraform {
  required_providers {
    databricks = { source = "databricks/databricks" }
  }
}
"""
MISTAKES = """
resource "databricks_catalogue" "misspelt" {}
resource "databricks_catalog" "unknown_argument" { isolated = true }
resource "databricks_catalog" "wrong_type" { force_destroy = "never" }
resource "databricks_schema" "incomplete" { name = "gold" }
resource "databricks_grants" "without_a_block" { catalog = "books" }
"""
CREDENTIALS = """
variable "host" {}
variable "purposes" { type = map(string) }
provider "databricks" { host = var.host }
resource "databricks_credential" "this" {
  for_each = var.purposes
  name     = each.key
  purpose  = each.value
}
"""


@pytest.fixture
def toolchain(tmp_path, monkeypatch):
    """Empty, on a machine that has no program but those in its `bin`."""
    toolchain = Toolchain(tmp_path / "a folder/infra")
    toolchain.bin.mkdir(parents=True)
    monkeypatch.setenv("PATH", str(toolchain.bin))
    return toolchain


def fake(toolchain, program, script=""):
    """Gives the file in which it notes its arguments."""
    file, calls = toolchain.bin / program, toolchain.bin / f"{program}.calls"
    file.write_text(f'#!/bin/sh\necho "$@" >> "{calls}"\n{script}\n')
    file.chmod(0o755)
    return calls


def mirrors(configuration):
    return [Path(path) for path in re.findall(r'path = "(.*)"', configuration.read_text())]


def test_it_needs_the_stand_ins_python(toolchain):
    with pytest.raises(SystemExit, match=r"Run `make \.venv/provider/\.ready` first"):
        main([str(toolchain.home), "--no-registry"])


def test_the_real_provider_is_used_where_the_registry_gives_it(toolchain):
    asked = toolchain.home / "asked.json"
    calls = fake(toolchain, "terraform", f'/bin/cp "${{1#-chdir=}}"/*.tf.json "{asked}"')
    assert "the real one" in choose_databricks(toolchain, ask_registry=True)
    assert calls.read_text().endswith(f"providers mirror {toolchain.real_mirror}\n")
    assert json.loads(asked.read_text())["terraform"]["required_providers"] == {
        "databricks": {"source": "databricks/databricks", "version": DATABRICKS_VERSION}
    }
    assert mirrors(toolchain.configuration) == [toolchain.conda_mirror, toolchain.real_mirror]
    assert mirrors(toolchain.stand_in_configuration)[1:] == [toolchain.stand_in_mirror]


def test_the_stand_in_is_used_where_the_registry_does_not(toolchain):
    fake(toolchain, "terraform", "exit 1")
    assert "a stand-in" in choose_databricks(toolchain, ask_registry=True)
    assert mirrors(toolchain.configuration) == [toolchain.conda_mirror, toolchain.stand_in_mirror]


def test_a_registry_that_never_answers_is_given_up(toolchain, monkeypatch):
    monkeypatch.setattr("tools.toolchain._REGISTRY_PATIENCE_SECONDS", 0.05)
    fake(toolchain, "terraform", "exec /bin/sleep 10")
    assert "a stand-in" in choose_databricks(toolchain, ask_registry=True)


def test_the_registry_can_be_left_unasked(toolchain):
    calls = fake(toolchain, "terraform")
    assert "not asked" in choose_databricks(toolchain, ask_registry=False)
    assert not calls.exists()


def test_the_stand_in_holds_a_configuration_to_the_real_schema(tmp_path):
    (tmp_path / "main.tf").write_text(HEADER + MISTAKES)
    terraform(tmp_path, "init", stand_in=True)
    verdict = terraform(tmp_path, "validate", "-json", stand_in=True, check=False)
    assert sorted(each["summary"] for each in json.loads(verdict.stdout)["diagnostics"]) == [
        "Incorrect attribute value type",
        "Insufficient grant blocks",
        "Invalid resource type",
        "Missing required argument",
        "Unsupported argument",
    ]


def test_the_stand_in_changes_and_deletes_and_refuses_a_value_that_the_sdk_lacks(tmp_path):
    (tmp_path / "main.tf").write_text(HEADER + CREDENTIALS)
    terraform(tmp_path, "init", stand_in=True)
    with closing(RestServer()) as server:
        here = Metastore().mount(server, number=1)

        def apply(**purposes):
            given = f"-var=host={server.url}", f"-var=purposes={json.dumps(purposes)}"
            return terraform(tmp_path, "apply", "-auto-approve", *given, stand_in=True, check=False)

        apply(changed="SERVICE", dropped="SERVICE")
        assert "SERVICES is not a value" in apply(changed="STORAGE", misspelt="SERVICES").stderr
    assert [each.fields["purpose"] for each in here.metastore.securables.values()] == ["STORAGE"]
    assert here.terraform.deleted == [("credential", "dropped")]
