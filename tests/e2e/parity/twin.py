"""A project on the Databricks stand-in, driven like a `Lakehouse`."""

from contextlib import contextmanager
from dataclasses import replace

from databricks.sdk import WorkspaceClient
from databricks.sdk.config import Config

from lakeweir.adapters.databricks.warehouse.dbt import dbt_target
from lakeweir.adapters.databricks.warehouse.tables import DatabricksWarehouse
from lakeweir.adapters.local.folder import FolderStore
from lakeweir.app.session.local import now
from lakeweir.pipeline.run import Pipeline
from lakeweir.pipeline.steps.intake import Everything
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from lakeweir.transform.dbt.runner import Dbt
from tests.standins.databricks.connector import connect_dbt_to_stand_in
from tests.standins.databricks.warehouse import SqlWarehouse
from tests.standins.rest import RefusedError, RestServer

TOKEN, WAREHOUSE, CATALOG = "made-up-token", "0123abcd", "weir_test"
LAKE_URL = "abfss://lake@account.dfs.core.windows.net"


def require_token(request):
    if request.headers.get("authorization") != f"Bearer {TOKEN}":
        raise RefusedError(401, "UNAUTHENTICATED", "Invalid access token.")


class _MoreFollows(Everything):
    def has_more(self):
        return True


def amid_a_backlog(pipeline):
    """Its runs check only the deliveries and days that they touched."""
    return replace(pipeline, feed=_MoreFollows(**vars(pipeline.feed)))


class Workspace:
    def __init__(self, engine, lake):
        self.lake, self.server = lake, RestServer(require_token)
        self.server.route("GET", "/.well-known/databricks-config", lambda _: {}, public=True)
        self.stand_in = SqlWarehouse(
            self.server,
            engine,
            warehouse_id=WAREHOUSE,
            catalog=CATALOG,
            lake_url=LAKE_URL,
            lake=lake,
        )
        login = {"host": self.server.url, "token": TOKEN, "auth_type": "pat"}
        self.client = WorkspaceClient(config=Config(**login, retry_timeout_seconds=10))

    def warehouse(self, **options):
        return DatabricksWarehouse(self.client, WAREHOUSE, CATALOG, LAKE_URL, self.lake, **options)

    def close(self):
        self.server.close()


class Twin(Workspace):
    def __init__(self, engine, root):
        self.layout = Layout(root)
        super().__init__(engine, FolderStore(self.layout.lake))
        self.rows = self.stand_in.rows
        connect_dbt_to_stand_in()

    @contextmanager
    def pipeline(self):
        layout = self.layout
        dbt = Dbt(layout.dbt, layout.dbt_work, dbt_target(self.client, WAREHOUSE, CATALOG))
        given = load_project(layout), FolderStore(layout.landing), self.lake
        with self.warehouse() as warehouse:
            yield Pipeline(*given, warehouse, dbt, now, Everything(*given, now))

    def run(self, **options):
        with self.pipeline() as pipeline:
            return pipeline.run(**options)
