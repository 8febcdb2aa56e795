"""The Databricks job's entry point. `root` is the folder that holds the project."""

import argparse
import shutil
import tempfile
from pathlib import Path

from lakeweir.app.bootstrap.azure import open_environment
from lakeweir.app.bootstrap.job import job_credential, open_job
from lakeweir.cloud.logs import logged_failure
from lakeweir.cloud.runs import RECEIPT, read_order, read_receipt
from lakeweir.cloud.smoke import SMOKE_PROJECT, smoke_environment, smoke_generation
from lakeweir.core.records import replace_record
from lakeweir.guard.generation import require_generation
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project, load_settings


def main(root: Path) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--environment", required=True)
    parser.add_argument("--credential", required=True)
    parser.add_argument("--token", default="", help="Empty for a run that was started by hand.")
    given, _ = parser.parse_known_args()
    with (
        logged_failure("The run", token=given.token),
        tempfile.TemporaryDirectory(prefix="weir-", ignore_cleanup_errors=True) as scratch,
    ):
        credential = job_credential(given.credential)
        environment = open_environment(load_settings(Layout(root)), given.environment, credential)
        lake = environment.lake
        generation = require_generation(lake, given.environment)
        order = read_order(lake, given.token)
        # dbt writes to the project, and an installed wheel must not be written to.
        copy = shutil.copytree(SMOKE_PROJECT if order.smoke else root, Path(scratch, "project"))
        if order.smoke:
            environment = smoke_environment(environment, order.smoke)
            generation = smoke_generation(generation, order.smoke)
        project = load_project(Layout(copy.resolve()))
        with open_job(project, environment, generation, credential.client) as job:
            job.run(order, given.token)
        if order.smoke and (receipt := read_receipt(environment.lake, given.token)):
            replace_record(lake, RECEIPT, receipt)
