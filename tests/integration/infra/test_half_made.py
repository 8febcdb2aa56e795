"""The real Terraform, on a stack that needs no provider, when an apply stops half way."""

import re
import subprocess
from dataclasses import replace

import pytest

from lakeweir.cloud.deploy.terraform.remedies import require_data_kept
from lakeweir.cloud.deploy.terraform.stacks import Stack
from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.project.layout import Layout
from lakeweir.project.settings.environments import Environment
from tests.integration.infra import toolchain

HALF_MADE = """
terraform {
  backend "azurerm" {}
}
variable "environment" {}
resource "terraform_data" "this" {
  for_each = toset(["main"])
  provisioner "local-exec" { command = "exit 1" }
  lifecycle { prevent_destroy = PROTECTED }
}
"""


@pytest.fixture
def half_made(tmp_path, monkeypatch):
    for name, value in toolchain.settings().items():
        monkeypatch.setenv(name, value)

    def make(*, is_protected):
        main = HALF_MADE.replace("PROTECTED", str(is_protected).lower())
        for path, text in {"stacks/first/main.tf": main, "envs/dev/first.tfvars": ""}.items():
            (file := tmp_path / "infra" / path).parent.mkdir(parents=True)
            file.write_text(text)
        stack = Stack("first", Layout(tmp_path), "dev", Environment(storage="books"))
        with stack.locally():
            stack.plan()
            with pytest.raises(ServiceError, match="provisioner"):
                stack.apply()
        return stack

    return make


def plan_of(stack):
    with stack.locally():
        return stack.plan()


def follow(advice):
    (command,) = re.findall(r"^  (TF_DATA_DIR=.*)", advice, re.MULTILINE)
    subprocess.run(["sh", "-c", command], check=True, capture_output=True)


def test_what_holds_data_and_is_half_made_is_kept_by_the_command_that_is_given(half_made):
    stack = half_made(is_protected=False)
    plan = plan_of(stack)
    catalog = replace(plan.resources[0], type="databricks_catalog")
    with pytest.raises(UsageError, match="has left it half made") as refusal:
        require_data_kept(replace(plan, resources=(catalog,)), stack.by_hand)
    follow(str(refusal.value))
    assert plan_of(stack).changes == []


def test_so_is_what_terraform_itself_refuses_to_destroy(half_made):
    stack = half_made(is_protected=True)
    with pytest.raises(ServiceError, match="calls it tainted") as refusal:
        plan_of(stack)
    follow(str(refusal.value).replace("ADDRESS", """'terraform_data.this["main"]'"""))
    assert plan_of(stack).changes == []
