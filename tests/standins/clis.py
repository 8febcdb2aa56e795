"""The Azure and Databricks CLIs, for the four commands that a deployment gives them."""

import json
import os
import zipfile
from argparse import ArgumentParser

import yaml

from lakeweir.cloud.deploy.programs import run_program
from lakeweir.core.errors import ServiceError
from tests.standins.databricks.jobs import JOB


class Clis:
    def __init__(self):
        self.apps, self.jobs = {}, {}
        """What was published: file names by app, and the bundle's variables by workspace."""
        self.is_locked = False
        """As a `bundle deploy` that was killed leaves it."""
        self.has_keyless_setting = True

    def az(self, arguments, folder, environment):
        parser = ArgumentParser(allow_abbrev=False)
        for option in ("--subscription", "--resource-group", "--name"):
            parser.add_argument(option, required=True)
        parser.add_argument("--only-show-errors", action="store_true")
        if arguments[:4] == ["functionapp", "config", "appsettings", "delete"]:
            parser.add_argument("--setting-names", choices=["AzureWebJobsStorage"], required=True)
            parser.parse_args(arguments[4:])
            self.has_keyless_setting = False
            return ""
        assert arguments[:4] == ["functionapp", "deployment", "source", "config-zip"]
        assert not self.has_keyless_setting, "The host cannot start."
        parser.add_argument("--src", required=True)
        parser.add_argument("--build-remote", choices=["true"], required=True)
        given = parser.parse_args(arguments[4:])
        with zipfile.ZipFile(given.src) as archive:
            self.apps[given.resource_group, given.name] = archive.namelist()
        return ""

    def databricks(self, arguments, folder, environment):
        bundle = yaml.safe_load((folder / "databricks.yml").read_text())
        parser, host = ArgumentParser(allow_abbrev=False), environment["DATABRICKS_HOST"]
        parser.add_argument("group", choices=["bundle"])
        parser.add_argument("verb", choices=["deploy", "summary"])
        parser.add_argument("--target", choices=bundle["targets"])
        parser.add_argument("--var", action="append")
        parser.add_argument("--output", choices=["json"])
        parser.add_argument("--force-lock", action="store_true")
        given = parser.parse_args(arguments)
        variables = dict(each.split("=") for each in given.var)
        required = {name for name, each in bundle["variables"].items() if "default" not in each}
        assert required <= variables.keys() <= bundle["variables"].keys()
        if given.verb == "deploy":
            if self.is_locked and not given.force_lock:
                raise ServiceError("deploy lock acquired by ann@example.com at 2026-06-01.")
            self.jobs[host], self.is_locked = variables, False
            return "Deployment complete!"
        assert (host in self.jobs, given.output) == (True, "json")
        (key,) = yaml.safe_load((folder / "jobs/pipeline.yml").read_text())["resources"]["jobs"]
        return json.dumps({"resources": {"jobs": {key: {"id": str(JOB)}}}})


def put_in_place(programs, patch, folder):
    """These programs, by name, are run in this process, and any other as it is."""

    def run(command, cwd, environment=None, log=None, timeout_seconds=None):
        name, *arguments = map(str, command)
        assert timeout_seconds or name != "az", "It may never end."
        if name in programs:
            return programs[name](arguments, cwd, environment)
        return run_program(command, cwd, environment, log, timeout_seconds)

    for module in ("terraform.stacks", "package.publishing"):
        patch.setattr(f"lakeweir.cloud.deploy.{module}.run_program", run)
    (folder / "bin").mkdir()
    for name in programs:
        (folder / "bin" / name).touch(0o755)
    patch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{folder / 'bin'}")
