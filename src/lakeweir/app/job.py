"""The job's entry point. `root` is the folder that holds the project."""

import argparse
import shutil
import tempfile
from functools import partial
from pathlib import Path

from databricks.sdk import WorkspaceClient

from lakeweir.adapters.databricks.compute.inventory import DatabricksComputeApi
from lakeweir.adapters.databricks.jobs import DatabricksWorkspace
from lakeweir.adapters.databricks.sign_in import ServiceCredential
from lakeweir.adapters.databricks.warehouse.dbt import dbt_target
from lakeweir.adapters.databricks.warehouse.tables import DatabricksWarehouse
from lakeweir.app.bootstrap.azure import open_environment
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.logs import logged_failure
from lakeweir.cloud.runs.job import Job
from lakeweir.cloud.runs.launches import RECEIPT, Order, read_order, read_receipt
from lakeweir.cloud.smoke import SMOKE_PROJECT, smoke_environment, smoke_generation
from lakeweir.core.records import read_record, replace_record
from lakeweir.guard.estimate.hourly_cost import tariff_of
from lakeweir.guard.estimate.prices import PRICES, Prices, rates_of
from lakeweir.guard.generation import Generation, require_generation
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project, load_settings
from lakeweir.project.settings.budget import Rates
from lakeweir.transform.dbt.runner import Dbt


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
        client = WorkspaceClient()
        credential = ServiceCredential(client, given.credential)
        environment = open_environment(load_settings(Layout(root)), given.environment, credential)
        generation = require_generation(environment.lake, given.environment)
        order = read_order(environment.lake, given.token)
        # An installed wheel is no place to write to.
        copy = shutil.copytree(SMOKE_PROJECT if order.smoke else root, Path(scratch, "project"))
        run = partial(_run, Layout(copy.resolve()), client, order, given.token)
        if order.smoke:
            run(
                own := smoke_environment(environment, order.smoke),
                smoke_generation(generation, order.smoke),
            )
            if receipt := read_receipt(own.lake, given.token):
                replace_record(environment.lake, RECEIPT, receipt)
        else:
            run(environment, generation)


def _run(
    layout: Layout,
    client: WorkspaceClient,
    order: Order,
    token: str,
    environment: CloudEnvironment,
    generation: Generation,
) -> None:
    project = load_project(layout)
    place = client, generation.warehouse_id, generation.catalog
    dbt = Dbt(layout.dbt, layout.dbt_work, dbt_target(*place))
    workspace = DatabricksWorkspace(lambda: client)
    listed = read_record(environment.lake, PRICES, Prices) or Prices()
    prices = Rates(), "USD"
    if budget := environment.budget:
        prices = rates_of(budget, environment.settings.region, listed), budget.currency
    tariff = tariff_of(DatabricksComputeApi(lambda: client), generation.warehouse_id, *prices)
    with DatabricksWarehouse(*place, generation.lake_url, environment.lake) as warehouse:
        Job(project, environment, generation, workspace, warehouse, dbt, tariff).run(order, token)
