"""Publishes a package to the Function app and the workspace, with `az` and `databricks`."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence

from lakeweir.cloud.deploy.package.build import Package
from lakeweir.cloud.deploy.programs import run_program
from lakeweir.core.errors import ServiceError
from lakeweir.project.settings.environments import Environment

# After publishing, `az` waits for the app's host to answer: in some releases, for ever.
_AZ_SECONDS = 30 * 60
_LOCKED = re.compile("deploy lock (force.)?acquired by")


def publish_functions(package: Package, environment: Environment, app: str) -> None:
    let_functions_start(package, environment, app)
    options = f"--src={package.functions}", "--build-remote=true"
    try:
        _az(package, environment, app, "deployment source config-zip", *options)
    except ServiceError as error:
        where = "If the app does not start, runbooks/guard-silent.md shows how to read its log."
        raise ServiceError(f"{error}\n{where}") from error


def let_functions_start(package: Package, environment: Environment, app: str) -> None:
    """Delete Terraform's keyless `AzureWebJobsStorage` setting, which stops the Function app."""
    setting = "--setting-names=AzureWebJobsStorage"
    _az(package, environment, app, "config appsettings delete", setting)


def _az(package: Package, environment: Environment, app: str, verb: str, *options: str) -> None:
    group = environment.names.foundation_group
    place = f"--subscription={environment.subscription}", f"--resource-group={group}"
    given = *verb.split(), *place, f"--name={app}", *options, "--only-show-errors"
    command = ["az", "functionapp", *given]
    run_program(command, package.functions.parent, timeout_seconds=_AZ_SECONDS)


def publish_job(package: Package, workspace_url: str, variables: Mapping[str, str]) -> int:
    """Deploy the bundle, and return the job's id."""
    options = [f"--target={'prod' if variables['environment'] == 'prod' else 'dev'}"]
    options += [f"--var={name}={value}" for name, value in variables.items()]
    # The same login as Terraform's, whatever profiles the user has for other workspaces.
    sign_in = {"DATABRICKS_HOST": workspace_url, "DATABRICKS_AUTH_TYPE": "azure-cli"}
    deploy = ["databricks", "bundle", "deploy", *options]
    try:
        run_program(deploy, package.bundle, sign_in)
    except ServiceError as error:
        if not _LOCKED.search(str(error)):
            raise
        raise ServiceError(f"{error}\n{_to_unlock(deploy, sign_in)}\n") from error
    command = ["databricks", "bundle", "summary", "--output=json", *options]
    summary = json.loads(run_program(command, package.bundle, sign_in))
    return int(summary["resources"]["jobs"]["pipeline"]["id"])


def _to_unlock(deploy: Sequence[str], sign_in: Mapping[str, str]) -> str:
    """Return advice on breaking the deployment lock of `databricks bundle`, which never expires."""
    forced = shlex.join([*map("=".join, sign_in.items()), *deploy, "--force-lock"])
    return (
        "Another deployment is under way, or one was killed. Once you are sure that none is "
        f"running, take its lock:\n  weir package && (cd dist/bundle && {forced})"
    )
