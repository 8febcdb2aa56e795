"""Checks that Terraform and the Azure and Databricks CLIs are installed and recent enough."""

import re
import shutil
from pathlib import Path

from lakeweir.cloud.deploy.doctor.findings import Finding, examine, failed, passed
from lakeweir.cloud.deploy.programs import run_program
from lakeweir.core.errors import ServiceError

OLDEST_TERRAFORM = "1.9"
_FIRST_WITH_BUNDLES = "0.205"
# Earlier ones, unless patched, check their own download of Terraform with a key that has expired.
_OLDEST_DATABRICKS = "0.297.2"
_INSTALL = {
    "terraform": "https://developer.hashicorp.com/terraform/install",
    "az": "https://learn.microsoft.com/cli/azure/install-azure-cli",
    "databricks": "https://learn.microsoft.com/azure/databricks/dev-tools/cli/install",
}


def examine_tools() -> dict[str, Finding]:
    checks = {"terraform": _terraform, "az": _az, "databricks": _databricks}
    return {
        name: examine(check) if shutil.which(name) else failed("Not on PATH.", _install(name))
        for name, check in checks.items()
    }


def _terraform() -> Finding:
    if _is_older(version := _version_of("terraform"), OLDEST_TERRAFORM):
        detail = f"It is {version}, and the stacks need {OLDEST_TERRAFORM} or later."
        return failed(detail, _install("terraform"))
    return passed(version)


def _az() -> Finding:
    """Report the path of `az` without running it, which is slow. Signing in tests it later."""
    return passed(str(shutil.which("az")))


def _databricks() -> Finding:
    if _is_older(version := _version_of("databricks"), _FIRST_WITH_BUNDLES):
        detail = f"{shutil.which('databricks')} is the legacy CLI, {version}, which has no bundles."
        return failed(detail, "pip uninstall databricks-cli", _install("databricks"))
    if _is_older(version, _OLDEST_DATABRICKS):
        detail = f"It is {version}, and the job's bundle needs {_OLDEST_DATABRICKS} or later."
        return failed(detail, _install("databricks"))
    return passed(version)


def _version_of(program: str) -> str:
    try:  # Terraform would otherwise ask its makers for a newer one.
        output = run_program([program, "--version"], Path(), {"CHECKPOINT_DISABLE": "1"})
    except OSError as error:
        raise ServiceError(f"{program} does not start: {error}") from error
    if not (version := re.search(r"\d+\.\d+\.\d+", output)):
        raise ServiceError(f"`{program} --version` gave no version.")
    return version[0]


def _is_older(version: str, than: str) -> bool:
    return [*map(int, version.split("."))] < [*map(int, than.split("."))]


def _install(program: str) -> str:
    return f"Install it from {_INSTALL[program]}"
