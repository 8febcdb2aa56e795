"""The launcher of an environment's present workspace."""

from functools import cache

from azure.core.credentials import TokenCredential

from lakeweir.adapters.databricks.jobs import DatabricksWorkspace
from lakeweir.adapters.databricks.sign_in import workspace_client
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.runs.launcher import Launcher
from lakeweir.guard.generation import Generation


def open_launcher(
    environment: CloudEnvironment, generation: Generation, credential: TokenCredential
) -> Launcher:
    client = cache(lambda: workspace_client(generation.workspace_url, credential))
    return Launcher(environment, generation, DatabricksWorkspace(client))
