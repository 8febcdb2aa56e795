"""Running Terraform and its linters as `tools.toolchain` installed them, and on loopback only."""

import os
import re
import shutil
import subprocess

from tools.toolchain import ROOT, Toolchain

TOOLCHAIN = Toolchain(ROOT / ".venv/infra")
STACKS = ("bootstrap", "foundation", "workspace", "catalog")

_SIGN_INS = ("ARM_", "AZURE_", "DATABRICKS_", "ACTIONS_ID_TOKEN_", "TF_")
_SETTINGS = {
    "CHECKPOINT_DISABLE": "1",
    "TF_IN_AUTOMATION": "1",
    "TF_INPUT": "0",
    "TF_CLI_ARGS": "-no-color",
    "TF_VAR_role_wait_seconds": "0",
    "TFLINT_DISABLE_VERSION_CHECK": "1",
    "ARM_USE_CLI": "false",
    "ARM_USE_MSI": "false",
    "ARM_USE_OIDC": "false",
    "ARM_PROVIDER_ENHANCED_VALIDATION": "false",
    # These processes live for seconds, and would spend a fifth of them collecting garbage.
    "GOGC": "off",
    "GOMEMLIMIT": "512MiB",
}


def settings(*, stand_in=False):
    """The variables with which any process finds these programs and their providers."""
    configuration = TOOLCHAIN.stand_in_configuration if stand_in else TOOLCHAIN.configuration
    assert configuration.exists(), "Run `make .venv/infra/.ready` first."
    path = f"{TOOLCHAIN.bin}{os.pathsep}{os.environ['PATH']}"
    return _SETTINGS | {"PATH": path, "TF_CLI_CONFIG_FILE": str(configuration)}


def environment(*, stand_in=False):
    """This process's own, with `settings` and without whatever could sign in somewhere."""
    own = {name: value for name, value in os.environ.items() if not name.startswith(_SIGN_INS)}
    return own | settings(stand_in=stand_in)


def copy_infra(project):
    """Terraform writes beside the files that it reads."""
    leftovers = shutil.ignore_patterns(".terraform*", "*.tfstate*", "*_override.tf")
    return shutil.copytree(ROOT / "infra", project / "infra", ignore=leftovers)


def run(program, folder, *arguments, env=None, stand_in=False, check=True):
    """`env` is added to `environment`."""
    done = subprocess.run(
        [TOOLCHAIN.bin / program, *arguments],
        cwd=folder,
        env=environment(stand_in=stand_in) | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert not (check and done.returncode), f"{done.args}\n{done.stdout}{done.stderr}"
    return done


def terraform(folder, command, *arguments, **options):
    done = run("terraform", folder, command, *arguments, **options)
    if command == "init" and (lock := folder / ".terraform.lock.hcl").exists():
        # With checksums, every later command would spend half its time hashing azurerm's 370 MB.
        lock.write_text(re.sub(r"  hashes = \[.*?\]\n", "", lock.read_text(), flags=re.S))
    return done
