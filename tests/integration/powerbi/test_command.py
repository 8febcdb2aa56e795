import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
import yaml
from jsonschema import Draft202012Validator

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.cli.commands.powerbi import _connection
from lakeweir.cli.session import CloudSession
from lakeweir.core.records import replace_record
from lakeweir.guard.generation import GENERATION, Generation
from lakeweir.outputs.powerbi.own_tables import Connection
from lakeweir.project.settings.environments import Environment
from tests.lakehouse import Lakehouse, weir
from tests.shop import RULES
from tests.unit.outputs.powerbi.cafe import written

DIGEST = """
import hashlib
from tests.unit.outputs.powerbi.cafe import project
print(hashlib.sha256(repr(project().files).encode()).hexdigest())
"""


def test_the_bytes_do_not_depend_on_the_process():
    def digest(seed):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        return subprocess.check_output([sys.executable, "-c", DIGEST], env=environment)

    assert digest("1") == digest("2")


def test_before_a_run_it_says_to_run(tmp_path):
    said = Lakehouse(tmp_path, RULES).weir("powerbi")
    assert (said.status, "Run `weir run` first" in said.err) == (2, True)


def test_a_dry_run_in_an_environment_wakes_nothing(tmp_path):
    lakehouse = Lakehouse(tmp_path, RULES, "name: test\nenvironments: {dev: {storage: books}}")
    assert lakehouse.weir("powerbi", "--env", "dev", "--dry-run", "--json").json["started"] is False


def test_an_environment_gives_its_workspace_and_its_export_container(tmp_path):
    session = CloudSession(env="dev")
    session.lake = FolderStore(tmp_path)
    session.environment = SimpleNamespace(settings=Environment(storage="books"))
    group = "/subscriptions/s/resourceGroups/g"
    generation = Generation(
        number=1,
        workspace_id=f"{group}/providers/Microsoft.Databricks/workspaces/w",
        workspace_url="https://workspace.example.com/",
        job_id=1,
        warehouse_id="abc",
        catalog="books_dev",
        lake_url="abfss://lake@books.dfs.core.windows.net",
    )
    replace_record(session.lake, GENERATION, generation)
    export = "https://books.dfs.core.windows.net/export"
    assert _connection(session) == Connection(
        export, "workspace.example.com", "/sql/1.0/warehouses/abc", "books_dev"
    )


def test_a_person_generates_declares_edits_and_generates_again(shop):
    folder = shop.root / "powerbi"
    assert shop.weir("powerbi", "--dry-run", "--json").json["written"] is False
    assert not folder.exists()
    said = shop.weir("powerbi")
    assert ("declares no report" in said.err, str(shop.root / "export") in said.out) == (True, True)
    assert "'daily'[Currency]" in written(shop, folder, "summaries").measures["Revenue"]

    shop.write("powerbi.yml", "reports:\n  sales:\n    summaries: dayly")
    for command in ("check", "powerbi"):
        said = shop.weir(command, "--json")
        (problem,) = said.json["problems"]
        assert (said.status, problem["file"], problem["line"]) == (2, "powerbi.yml", 3)

    shop.edit("powerbi.yml", "dayly", "daily\n    dimensions: {dim_item: {show: label}}")
    shop.edit("powerbi/summaries.pbip", "1.0", "1.1")
    said = shop.weir("powerbi")
    assert (said.status, "summaries.pbip. Pass --yes" in said.err) == (2, True)
    assert not (folder / "sales.pbip").exists()
    assert shop.weir("powerbi", "--yes", "--json").json["edited"] == ["summaries.pbip"]
    assert {file.stem for file in folder.glob("[a-z]*")} == {"sales"}
    assert "dim_item" in written(shop, folder, "sales").model.tables
    said = shop.weir("powerbi")
    assert ("is up to date" in said.out, "waiting for `weir run`" in said.err) == (True, False)

    shop.drop("item", "later", "item\npen\n")
    for words in (["powerbi"], ["catalog", "show"]):
        assert "waiting for `weir run`" in shop.weir(*words).err
    shop.write("catalog/broken.yml", "entities: [")
    said = shop.weir("powerbi")
    assert (said.status, "catalog/broken.yml" in said.err) == (2, True)


@pytest.mark.parametrize("example", ["lumen-ridge", "online-retail"])
def test_an_example_comes_with_its_declaration_and_the_schema_that_it_names(tmp_path, example):
    assert weir("init", tmp_path, "--example", example).status == 0
    text = (tmp_path / "powerbi.yml").read_text()
    schema = json.loads((tmp_path / text.splitlines()[0].rpartition("=")[2]).read_text())
    validator = Draft202012Validator(schema)
    assert validator.is_valid(yaml.safe_load(text))
    assert not validator.is_valid(yaml.safe_load(text.replace("ratio:", "share:")))
