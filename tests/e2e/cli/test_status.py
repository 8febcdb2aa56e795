import subprocess
import sys

from lakeweir.cli.app import app, narrowed
from tests.lakehouse import Lakehouse, weir


def test_the_summary_shows_where_every_row_and_amount_went(built_shop):
    lines = [" ".join(line.split()) for line in built_shop.weir("status").out.splitlines()]
    assert lines[:5] == [
        "delivered current superseded quarantined",
        "item rows 2 2 0 0",
        "sale rows 5 3 1 1",
        "amount EUR 4.00 4.00 0 0",
        "amount GBP 28.50 12.50 9.00 7.00",
    ]
    assert "Quarantine sale: 1 BAD_VALUE" in lines
    assert lines[-2:] == [
        "Left out, in quarantine: 1 row, with 7.00 GBP of sale.amount. See `weir quarantine list`.",
        "Every delivered row is accounted for.",
    ]


def test_before_the_first_run_nothing_is_green(tmp_path):
    house = Lakehouse(tmp_path, "")
    assert set(house.weir("status", "--json").json["rungs"].values()) == {"NOT_CHECKED"}
    for command in (["sql", "select 1"], ["quarantine", "list"], ["export"], ["reconcile"]):
        said = house.weir(*command)
        assert (said.status, "weir run" in said.err) == (2, True)


def test_outside_a_project_the_error_says_what_to_do(tmp_path):
    said = weir("status", "--project", tmp_path, "--json")
    assert (said.status, "weir init" in said.json["error"]) == (2, True)


def test_an_unknown_environment_is_a_usage_error(tmp_path):
    assert Lakehouse(tmp_path, "").weir("status", "--env", "prod").status == 2


def test_a_traceback_appears_only_with_debug(tmp_path):
    house = Lakehouse(tmp_path, "")
    house.write(".weir/lake/state/standing.json", "{")
    plain, debugged = house.weir("status"), house.weir("status", "--debug")
    assert (plain.status, "standing.json is damaged" in plain.err) == (3, True)
    assert ["Traceback" in said.err for said in (plain, debugged)] == [False, True]


def test_status_loads_neither_an_engine_nor_dbt(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "lakeweir", "status"]
    done = subprocess.run(
        command, cwd=Lakehouse(tmp_path, "").root, capture_output=True, text=True, check=True
    )
    loaded = {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}
    assert "lakeweir.pipeline.health" in loaded
    assert loaded.isdisjoint({"dbt", "duckdb", "pyarrow", "sqlglot", "jinja2"})


def test_only_the_command_that_is_named_is_built():
    assert [each.name for each in narrowed(["status", "--json"]).registered_commands] == ["status"]
    assert all(narrowed(given) is app for given in ([], ["--help", "status"], ["statsu"]))
