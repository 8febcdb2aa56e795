"""The adapters of the Databricks job, which is signed in as its own identity."""

from collections.abc import Iterator
from contextlib import contextmanager

from databricks.sdk import WorkspaceClient

from lakeweir.adapters.databricks.compute.inventory import DatabricksComputeApi
from lakeweir.adapters.databricks.jobs import DatabricksWorkspace
from lakeweir.adapters.databricks.sign_in import ServiceCredential
from lakeweir.adapters.databricks.warehouse.dbt import dbt_target
from lakeweir.adapters.databricks.warehouse.tables import DatabricksWarehouse
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.runs import Job
from lakeweir.core.records import read_record
from lakeweir.guard.estimate import PRICES, Prices, rates_of, tariff_of
from lakeweir.guard.generation import Generation
from lakeweir.project.load import Project
from lakeweir.project.settings.budget import Rates
from lakeweir.transform.dbt import Dbt


def job_credential(name: str) -> ServiceCredential:
    return ServiceCredential(WorkspaceClient(), name)


@contextmanager
def open_job(
    project: Project, environment: CloudEnvironment, generation: Generation, client: WorkspaceClient
) -> Iterator[Job]:
    place = client, generation.warehouse_id, generation.catalog
    dbt = Dbt(project.layout.dbt, project.layout.dbt_work, dbt_target(*place))
    workspace = DatabricksWorkspace(lambda: client)
    listed = read_record(environment.lake, PRICES, Prices) or Prices()
    prices = Rates(), "USD"
    if budget := environment.budget:
        prices = rates_of(budget, environment.settings.region, listed), budget.currency
    tariff = tariff_of(DatabricksComputeApi(lambda: client), generation.warehouse_id, *prices)
    with DatabricksWarehouse(*place, generation.lake_url, environment.lake) as warehouse:
        yield Job(project, environment, generation, workspace, warehouse, dbt, tariff)
