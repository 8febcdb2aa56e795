"""What Terraform's own tools say of every stack and module."""

import json
import re

import pytest

from tests.integration.infra.toolchain import STACKS, copy_infra, run, terraform
from tools.toolchain import ROOT

TESTED = sorted(
    {f"stacks/{stack}" for stack in STACKS}
    | {f"modules/{file.parts[-3]}" for file in ROOT.glob("infra/modules/*/tests/*.tftest.hcl")}
)


@pytest.fixture(scope="module")
def infra(tmp_path_factory):
    return copy_infra(tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="module", params=TESTED)
def folder(request, infra):
    terraform(infra / request.param, "init", "-backend=false")
    return infra / request.param


def test_every_file_is_formatted(infra):
    assert terraform(infra, "fmt", "-check", "-recursive", "-diff").stdout == ""


def test_it_is_valid_without_a_warning(folder):
    assert json.loads(terraform(folder, "validate", "-json").stdout)["diagnostics"] == []


def test_its_own_tests_pass(folder):
    assert re.search(r"Success! [1-9]\d* passed, 0 failed\.", terraform(folder, "test").stdout)


def test_tflint_finds_nothing(infra):
    options = "--recursive", "--format=compact", f"--config={infra / '.tflint.hcl'}"
    assert run("tflint", infra, *options).stdout.strip() == ""
