"""Ahead of the run, in its process: parses the shipped project, and signs in twice as dbt does."""

import json
import shutil
from importlib.util import find_spec
from pathlib import Path

from databricks.sdk import WorkspaceClient
from dbt.adapters.databricks.credentials import DatabricksCredentials

from lakeweir.adapters.databricks.warehouse.dbt import dbt_target
from lakeweir.transform.dbt.runner import Dbt

project = Path(shutil.copytree(Path(__file__).with_name("project"), "project")).resolve()
(project / "dbt/models/sales.sql").write_text("select * from {{ ref('sale') }}")
target = dbt_target(WorkspaceClient(), "warehouse", "shop")
nodes = Dbt(project / "dbt", project / "work", target).parse()

place = {name: target[name] for name in ("host", "http_path", "schema")}
credentials = DatabricksCredentials(database="shop", token="from-the-profile", **place)
sign_in = credentials.authenticate().credentials_provider()
found = {
    "read": [parent for node in nodes for parent in node.parents],
    "sign_ins": [sign_in()["Authorization"] for _ in range(2)],
    "has_duckdb": find_spec("duckdb") is not None,
}
print(json.dumps(found))
