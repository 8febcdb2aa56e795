import csv
import io
import json
import subprocess
import sys
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lakeweir.adapters.duckdb import file as adapter
from tests.lakehouse import weir


def test_json_gives_decimals_as_strings_and_times_in_iso_8601(built_shop):
    query = "select amount, day, day + time '10:00' as t, 1 as t from silver.sale where id = 'b'"
    assert built_shop.weir("sql", query, "--json").json == [
        {"amount": "2.50", "day": "2026-06-01", "t": "2026-06-01T10:00:00", "t_1": 1}
    ]


def test_csv_keeps_a_formula_as_text_and_a_negative_number_as_a_number(built_shop):
    said = built_shop.weir(
        "sql", "--csv", """select '=1+1' as "@a", -5.10 as b, '-5.10' as c, 'x,"y' as d"""
    )
    assert list(csv.reader(io.StringIO(said.out))) == [
        ["'@a", "b", "c", "d"],
        ["'=1+1", "-5.10", "-5.10", 'x,"y'],
    ]


def test_a_table_shows_control_characters_and_does_not_send_them(built_shop):
    assert built_shop.weir("sql", "select chr(27) || '[2J' as a").out == "a\n\\x1b[2J\n"


def test_a_long_table_says_that_it_is_cut(built_shop):
    lines = built_shop.weir("sql", "from range(1001)").out.splitlines()
    assert (len(lines), lines[-1].startswith("Only the first 1,000")) == (1002, True)


def test_bronze_can_be_queried_in_a_project_that_was_moved(shop):
    moved = shop.root.rename(shop.root.with_name("moved"))
    said = weir("--json", "--project", moved, "sql", "select count(*) as n from bronze.sale")
    assert said.json == [{"n": 5}]


@pytest.mark.parametrize(
    "statement",
    [
        "delete from silver.sale",
        "select 1; drop table silver.sale",
        "copy silver.sale to '{root}/.weir/lake/leak.csv'",
        "attach '{root}/other.duckdb'",
        "from read_text('{root}/weir.yml')",
        "select nothing from nowhere",
    ],
)
def test_sql_changes_nothing_and_reads_nothing_but_the_lake(built_shop, statement):
    files = set(built_shop.root.rglob("*"))
    said = built_shop.weir("sql", statement.format(root=built_shop.root), "--json")
    assert (said.status, said.json["ok"]) == (2, False)
    assert built_shop.value("select count(*) from silver.sale") == 3
    assert set(built_shop.root.rglob("*")) == files


def test_while_the_database_is_held_status_works_and_queries_give_up(shop, monkeypatch):
    monkeypatch.setattr(adapter, "_PATIENCE_SECONDS", 0)
    hold = (
        "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    )
    command = [sys.executable, "-c", hold, shop.root / ".weir/warehouse.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        assert shop.weir("status").status == 0
        for said in (shop.weir("sql", "select 1"), shop.weir("run")):
            assert (said.status, "is in use" in said.err) == (3, True)


def test_an_export_holds_gold_and_the_totals_to_reproduce(shop, tmp_path):
    assert shop.weir("export", "--out", tmp_path / "out").status == 0
    totals = json.loads((tmp_path / "out/reconciliation.json").read_text())
    tables = {table["table"]: table for table in totals["tables"]}
    assert set(tables) == {"gold.daily", "gold.dim_item", "gold.fct_sale", "gold.labels"}
    assert tables["gold.daily"]["totals"] == [
        {"column": "revenue", "currency": "EUR", "sum": "4.00"},
        {"column": "revenue", "currency": "GBP", "sum": "12.50"},
    ]
    assert (totals["format_version"], totals["ladder"]["silver_to_gold"]) == (1, "PASS")
    daily = pq.read_table(tmp_path / "out/daily.parquet")
    assert sorted(daily["revenue"].to_pylist()) == [4, Decimal("12.50")]
    assert not any(map(pa.types.is_floating, daily.schema.types))


def test_a_query_keeps_to_the_projects_memory_limit(shop):
    shop.write("weir.yml", "name: test\nduckdb: {memory_limit: 300MiB}")
    said = shop.weir("sql", "select current_setting('memory_limit') as most", "--json")
    assert said.json == [{"most": "300.0 MiB"}]


def test_a_reader_that_stays_connected_stops_no_run_and_keeps_its_figures(shop, monkeypatch):
    monkeypatch.setattr(adapter, "_READERS_SECONDS", 0)
    read = (
        "import duckdb, sys; c = duckdb.connect(sys.argv[1], read_only=True); print(flush=True); "
        "sys.stdin.read(); print(c.execute('select count(*) from silver.sale').fetchall())"
    )
    command = [sys.executable, "-c", read, shop.root / ".weir/warehouse.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        shop.drop("sale", "more", "id,seq,day,item,amount,currency\nz,1,2026-06-03,pen,1,GBP\n")
        shop.run()
        assert shop.value("select count(*) from silver.sale") == 4
        assert reader.communicate()[0].strip() == b"[(3,)]"
