from contextlib import closing
from functools import cache

import pytest

from lakeweir.adapters.databricks.compute.inventory import DatabricksComputeApi
from lakeweir.adapters.databricks.sign_in import workspace_client
from tests.integration.adapters.compute.scenes import NOW
from tests.standins.azure.identity import MadeUpCredential, require_databricks_token
from tests.standins.databricks.compute_api import Workspace
from tests.standins.rest import RestServer


@pytest.fixture
def server():
    with closing(RestServer(require_databricks_token)) as server:
        yield server


@pytest.fixture
def workspace(server):
    workspace = Workspace(server, lambda: NOW)
    workspace.page_size = 2
    return workspace


@pytest.fixture
def client(server):
    return cache(lambda: workspace_client(server.url, MadeUpCredential()))


@pytest.fixture
def compute_api(client, workspace):
    return DatabricksComputeApi(client)
