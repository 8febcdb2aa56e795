"""checkov is slow to start, so one run scans the infrastructure and a careless stack beside it."""

import re

import pytest

from tests.integration.infra.policy.source import Source
from tests.integration.infra.toolchain import copy_infra
from tests.integration.repository.targets import make

CARELESS = """
resource "azurerm_storage_container" "careless" {
  container_access_type = "blob"
}
"""


def skips_without_a_reason(text):
    skips = re.findall(r"(?:checkov|bridgecrew|cortex):skip=(.*)", text)
    return [skip for skip in skips if not re.fullmatch(r"CKV\w+: ?(\S+ +){4,}\S+", skip)]


def test_it_reads_every_file_and_finds_fault_only_with_the_careless_stack(tmp_path):
    careless = copy_infra(tmp_path) / "stacks/careless"
    careless.mkdir()
    (careless / "main.tf").write_text(CARELESS)

    made = make("checkov", f"PROJECT={tmp_path}")

    assert made.returncode
    failed = set(re.findall(r"FAILED for resource: (\S+)", made.stdout))
    assert failed == {"azurerm_storage_container.careless"}, made.stdout
    assert "Parsing errors" not in made.stdout


def test_every_skip_gives_its_reason():
    assert skips_without_a_reason("\n".join(Source.read().files.values())) == []


@pytest.mark.parametrize("skip", ["CKV_AZURE_1", "CKV_AZURE_1:", "CKV_AZURE_1:Not needed"])
def test_a_word_or_two_is_no_reason(skip):
    assert skips_without_a_reason(f"  # checkov:skip={skip}\n") == [skip]
