import json
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from lakeweir.pipeline import run as running
from lakeweir.transform.dbt.runner import Dbt
from tests.lakehouse import Lakehouse, weir
from tests.shop import HEADER

LAYERS = ("bronze", "silver", "set_aside", "gold")


def built(result):
    return {step["step"] for step in result["built"]}


@pytest.fixture
def without_dbt(monkeypatch):
    monkeypatch.setattr(Dbt, "parse", lambda _: pytest.fail("dbt started"))


def test_a_run_with_nothing_new_does_not_start_dbt_and_records_nothing(shop, without_dbt):
    assert shop.run()["run_id"] is None
    assert shop.value("select count(distinct run_id) from ops.pipeline_runs") == 1


def test_a_resent_delivery_is_recorded_and_builds_nothing(shop, without_dbt):
    before = shop.contents(*LAYERS)
    shop.drop("item", "items", {"renamed.csv": "item,label\npen,Pen\nink,Ink\n"})
    shop.run()
    assert shop.contents(*LAYERS) == before
    assert shop.rows(
        "select status, cause from ops.deliveries where entity = 'item' order by recorded_at"
    ) == [("accepted", None), ("resent", "RESEND")]


def test_only_what_lies_downstream_of_a_new_delivery_is_built(shop):
    shop.drop("sale", "three", HEADER + "e,1,2026-06-03,pen,1,GBP\n")
    assert built(shop.run()) == {"stg_sale", "sale", "fct_sale", "daily"}


def test_a_later_rule_promotes_an_undeclared_column_without_a_new_delivery(shop):
    shop.drop("item", "more", "Item,Label,Unit Weight\ncap,Cap,12\n")
    warned = [(g["name"], g["detail"]) for g in shop.run()["gates"] if g["failing"]]
    assert warned == [("undeclared_columns", "kept in Bronze only: unit_weight")]

    shop.edit("rules/rules.yml", "label: text", "label: text, unit_weight: integer")
    shop.run()
    assert shop.rows("select item from silver.item where unit_weight = 12") == [("cap",)]


def test_a_changed_file_option_reads_the_archive_again(shop):
    bronze = shop.root / ".weir/lake/bronze"
    shop.drop("item", "more", {"more.csv": "item,label\ncup,Café\n".encode("mac_roman")}, rows=1)
    for encoding, label in (("cp1252", "CafŽ"), ("mac_roman", "Café")):
        shop.edit(
            "rules/rules.yml", "kind: lines", f"kind: lines\n    file: {{encoding: {encoding}}}"
        )
        shop.run()
        assert shop.rows("select label from gold.dim_item where item = 'cup'") == [(label,)]
        shop.edit("rules/rules.yml", f"\n    file: {{encoding: {encoding}}}", "")
        parts = {folder.name: len(list(folder.iterdir())) for folder in bronze.iterdir()}
        assert parts == {"item": 2, "sale": 2}, "replaced parts are removed"


def test_a_table_with_no_written_reason_fails_the_build_and_the_check(shop):
    shop.edit("dbt/models/models.yml", "        table_reason: queried often\n", "")
    shop.edit("dbt/models/models.yml", "meta: {grain: item}", "meta: {grian: item}")
    expected = [
        "dbt/models/models.yml:10: fct_sale: meta.table_reason: is required of a table",
        "dbt/models/models.yml:24: labels: meta.grain: is required",
        "dbt/models/models.yml:24: labels: meta.grian: unknown key; did you mean 'grain'?",
    ]
    for command in ("check", "run"):
        said = shop.weir(command)
        assert said.status == 2
        found = said.err.splitlines()
        assert [line[: len(start)] for line, start in zip(found, expected, strict=True)] == expected


def test_a_view_that_joins_is_refused_since_no_gate_could_protect_it(shop):
    sql = "select item from {{ ref('dim_item') }} join {{ ref('sale') }} using (item)"
    shop.write("dbt/models/labels.sql", sql)
    said = shop.weir("check")
    assert (said.status, "make it a table" in said.err) == (2, True)


def test_a_model_that_does_not_build_is_named_and_keeps_its_last_figures(shop):
    before = shop.contents("gold")
    shop.edit("dbt/models/daily.sql", "sum(amount)", "sum(amuont)")
    (problem,) = shop.run(status=3)["problems"]
    assert problem["detail"].startswith("dbt/models/daily.sql")
    assert shop.contents("gold") == before
    assert shop.weir("status").status == 1

    shop.edit("dbt/models/daily.sql", "sum(amuont)", "sum(amount)")
    shop.run()


def test_a_grain_that_names_no_column_leaves_no_ungated_rows_behind(shop):
    shop.edit("dbt/models/models.yml", "grain: sale_id", "grain: sale_number")
    assert "sale_number" in shop.run(status=3)["problems"][0]["detail"]
    assert not [table for table in shop.contents("gold") if "stage" in table]


def test_models_may_lie_in_any_folder_and_be_ephemeral(shop):
    shop.write(
        "dbt/models/my marts, v2/euros.sql",
        "{{ config(materialized='ephemeral') }} from {{ ref('sale') }} where currency = 'EUR'",
    )
    shop.write(
        "dbt/models/my marts, v2/euro_ids.sql",
        "{{ config(meta={'grain': 'id'}) }} select id from {{ ref('euros') }}",
    )
    shop.run()
    shop.drop("sale", "three", HEADER + "e,1,2026-06-03,pen,1,EUR\n")
    assert "euro_ids" in built(shop.run())
    assert shop.rows("from gold.euro_ids order by id") == [("c",), ("e",)]


def test_a_business_day_takes_its_cut_off_from_the_local_time(shop):
    shop.write("weir.yml", "name: test\ntimezone: Europe/London")
    sql = """
    {{ config(meta={'grain': 'at_utc'}) }}
    select
        at_utc,
        day({{ weir_business_day('at_utc') }}) as calendar_day,
        day({{ weir_business_day('at_utc', cutoff_hours=4) }}) as trading_day,
        day({{ weir_business_day('at_utc', zone="'Asia/Tokyo'") }}) as tokyo_day
    from unnest(['2026-03-29 02:59', '2026-03-29 03:00', '2026-03-29 23:30']::timestamp[]) t(at_utc)
    """
    shop.write("dbt/models/days.sql", sql)
    shop.run()
    days = shop.rows("select * exclude at_utc from gold.days order by at_utc")
    assert days == [(29, 28, 29), (29, 29, 29), (30, 29, 30)]


def test_a_table_named_without_ref_is_refused_since_its_reader_would_go_stale(shop):
    shop.write("dbt/models/labels.sql", "-- from gold.old\nselect item\nfrom gold.dim_item")
    said = shop.weir("check")
    assert said.err.startswith("dbt/models/labels.sql:3: labels reads gold.dim_item by name")


def test_what_dbt_builds_by_hand_is_neither_exported_as_sound_nor_kept(shop):
    good = shop.contents("gold")
    shop.drop("item", "none", "item,label\n")
    shop.run()
    shop.edit("dbt/models/fct_sale.sql", " amount,", " amount * 2 as amount,")
    command = [
        Path(sys.executable).with_name("dbt"),
        "build",
        "--project-dir",
        "dbt",
        "--profiles-dir",
        ".weir/dbt",
    ]
    subprocess.run(command, cwd=shop.root, check=True, capture_output=True)
    shop.edit("dbt/models/fct_sale.sql", " amount * 2 as amount,", " amount,")

    assert shop.weir("export", "--json").json["ladder"]["silver_to_gold"] == "FAIL"
    shop.run()
    assert shop.contents("gold") == good


def test_status_says_when_an_edit_or_a_lost_database_awaits_a_run(shop):
    def is_behind():
        return shop.weir("status", "--json").json["is_behind"]

    assert not is_behind()
    shop.edit("rules/rules.yml", "1000", "2000")
    assert is_behind()
    shop.edit("rules/rules.yml", "2000", "1000")
    (shop.root / ".weir/warehouse.duckdb").unlink()
    assert is_behind()


def test_a_removed_model_takes_its_table_with_it(shop):
    (shop.root / "dbt/models/labels.sql").unlink()
    shop.run()
    assert "gold.labels" not in shop.contents("gold")


def test_an_incremental_model_merges_on_its_grain_and_can_remove(shop):
    sql = """
    {{ config(materialized='incremental', meta={'grain': 'id', 'table_reason': 'a test'}) }}
    select id, amount, {{ is_incremental() | lower }} as merged, amount = 0 as _remove
    from {{ ref('sale') }} {% if is_incremental() %} where _delivery = 'three' {% endif %}
    """
    shop.write("dbt/models/nonzero.sql", sql)
    shop.run()
    shop.drop("sale", "three", HEADER + "a,3,2026-06-01,pen,0,GBP\nb,3,2026-06-01,pen,3,GBP\n")
    shop.run()
    assert shop.rows("from gold.nonzero order by id") == [("b", 3, True), ("c", 4, False)]

    shop.edit("rules/rules.yml", "amount: money", "amount: {type: money, scale: 3}")
    shop.run()
    assert shop.rows("from gold.nonzero order by id") == [("b", 3, False), ("c", 4, False)]

    shop.weir("delivery", "retire", "sale", "one", "--reason", "sent in error")
    shop.weir("run")
    assert shop.rows("select id from gold.nonzero") == [("b",)]


def test_models_see_the_as_of_time_and_are_built_again_when_it_moves(shop):
    sql = "{{ config(meta={'grain': 'as_of'}) }} select as_of from {{ source('batch', 'run') }}"
    shop.write("dbt/models/today.sql", sql)
    shop.run("--as-of", "2026-06-09T12:00:00+02:00")
    assert shop.value("from gold.today") == datetime.fromisoformat("2026-06-09 10:00")
    assert shop.run("--as-of", "2026-06-09T10:00:00Z")["run_id"] is None
    assert built(shop.run("--as-of", "2026-06-10")) == {"today"}


@pytest.mark.parametrize("step", ["land", "hand_over", "write_progress", "publish_quarantine"])
def test_a_run_that_fails_midway_is_a_problem_until_the_next_one_finishes_it(
    shop, monkeypatch, step
):
    def no_space(*_):
        raise OSError("No space left on device")

    shop.drop("sale", "three", HEADER + "a,3,2026-06-03,pen,1,GBP\n")
    with monkeypatch.context() as patch:
        patch.setattr(running, step, no_space)
        assert shop.weir("run").status == 3
    assert shop.weir("status", "--json").json["problems"][0]["cause"] == "UNFINISHED"

    shop.run()
    healed = shop.contents(*LAYERS)
    assert shop.value("select amount from gold.fct_sale where sale_id = 'a'") == 1
    shop.run("--full-refresh")
    assert shop.contents(*LAYERS) == healed


def test_an_entity_taken_out_of_the_rules_keeps_its_tables_until_its_deliveries_are_retired(
    tmp_path,
):
    rules = "source: s\nentities:\n  a: {key: id, columns: {id: text}}\n"
    house = Lakehouse(tmp_path / "with, a comma", rules)
    house.drop("a", "1", "id\nx\n")
    house.run()
    house.edit("rules/rules.yml", "  a:", "  b:")
    (problem,) = house.run(status=1)["problems"]
    assert (problem["cause"], "`renamed_from: a`" in problem["detail"]) == ("NO_RULES", True)
    assert house.rows("select id from silver.a") == [("x",)]
    assert house.weir("delivery", "retire", "a", "1", "--reason", "closed").status == 0
    house.run()
    assert set(house.contents("silver")) == {"silver.b", "silver.quarantine"}
    assert house.rows("select id from bronze.a") == [("x",)]


def test_an_empty_project_runs_and_claims_nothing(tmp_path):
    assert weir("init", tmp_path / "1 new").status == 0
    result = Lakehouse(tmp_path / "1 new").run()
    assert set(result["rungs"].values()) == {"NOT_CHECKED"}


def test_every_stored_record_carries_its_format_version(shop):
    shop.weir("delivery", "retire", "two", "--reason", "a test")
    shop.weir("export")
    lake = shop.root / ".weir/lake"
    records = [f for f in lake.rglob("*.json") if f.relative_to(lake).parts[0] != "archive"]
    assert {f.relative_to(lake).parts[0] for f in records} == {
        "chain",
        "ledger",
        "decisions",
        "runs",
        "state",
    }
    assert {json.loads(file.read_text())["format_version"] for file in records} == {2}
