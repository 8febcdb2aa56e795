"""Each layer is damaged on purpose, and its rung must say so."""

from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from tests.shop import HEADER


def failures(shop, rung):
    """What fails on a rung, which must be the first that does."""
    said = shop.weir("reconcile", "--json")
    assert (said.status, said.json["first_failing_rung"]) == (1, rung)
    return {
        (check["check_name"], check["cause"])
        for check in said.json["checks"]
        if check["status"] == "FAIL" and check["rung"] == rung
    }


def archived_file(shop):
    return next((shop.root / ".weir/lake/archive/sale").rglob("one*.csv"))


def bronze_file(shop):
    return next((shop.root / ".weir/lake/bronze/sale").glob("*.parquet"))


def test_an_intact_lake_accounts_for_every_row_key_and_amount(shop):
    said = shop.weir("reconcile", "--json")
    assert said.status == 0
    assert list(said.json["rungs"].values())[:5] == ["PASS", "PASS", "EXPLAINED", "PASS", "PASS"]
    terms = {
        (check["check_name"], check["currency"]): {
            term: Decimal(value) for term, value in check["terms"].items() if Decimal(value)
        }
        for check in said.json["checks"]
        if check["terms"]
    }
    assert terms == {
        ("item.rows", None): {"current": 2},
        ("sale.rows", None): {"current": 3, "superseded": 1, "quarantined": 1},
        ("sale.keys", None): {"current": 3, "quarantined": 1},
        ("sale.amount", "EUR"): {"current": 4},
        ("sale.amount", "GBP"): {"current": Decimal("12.50"), "superseded": 9, "quarantined": 7},
    }


def test_a_cut_file_fails_source_to_file_until_it_is_sent_whole(shop):
    text = HEADER + "e,1,2026-06-03,pen,312.40,GBP\n"
    manifest = shop.drop("sale", "three", text)
    (manifest.parent / "three.csv").write_text(text[:-9])
    shop.run(status=1)
    assert failures(shop, "source_to_file") == {("landing:sale", "SHORT_READ")}

    (manifest.parent / "three.csv").write_text(text)
    assert shop.run()["rungs"]["source_to_file"] == "PASS"
    assert shop.value("select amount from gold.fct_sale where sale_id = 'e'") == Decimal("312.40")


def test_a_changed_archive_fails_source_to_file_until_it_is_restored(shop):
    file = archived_file(shop)
    original = file.read_text()
    file.write_text(original.replace("9.00", "8.00"))
    assert failures(shop, "source_to_file") == {("sale.archive", "HASH_MISMATCH")}
    shop.run(status=1)

    file.write_text(original)
    shop.run()


def test_a_lost_archive_file_fails_source_to_file(shop):
    archived_file(shop).unlink()
    assert failures(shop, "source_to_file") == {("sale.archive", "FILE_MISSING")}


def test_a_lost_bronze_file_fails_file_to_bronze_and_comes_back_from_the_archive(shop):
    before = shop.contents("bronze", "silver", "gold")
    bronze_file(shop).unlink()
    assert failures(shop, "file_to_bronze") == {("sale.rows", "NOT_LANDED")}
    shop.run()
    assert shop.contents("bronze", "silver", "gold") == before


def test_a_full_refresh_fixes_a_bronze_file_whose_size_does_not_show_its_damage(shop):
    before, file = shop.contents("bronze", "silver", "gold"), bronze_file(shop)
    file.write_bytes(bytes(file.stat().st_size))
    assert failures(shop, "file_to_bronze") == {("sale.rows", "NOT_LANDED")}
    shop.run("--full-refresh")
    assert shop.contents("bronze", "silver", "gold") == before


def test_a_changed_amount_in_bronze_fails_file_to_bronze_and_is_fixed(shop):
    before = shop.contents("bronze", "silver", "gold")
    rows = pq.read_table(bronze_file(shop))
    lowered = pc.replace_substring_regex(rows["amount"], "^.*$", "0.01")
    at = rows.column_names.index("amount")
    pq.write_table(rows.set_column(at, "amount", lowered), bronze_file(shop))
    assert failures(shop, "file_to_bronze") == {("sale.amount", "NOT_LANDED")}
    shop.run()
    assert shop.contents("bronze", "silver", "gold") == before


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("from landed union all from landed where _delivery = 'two'", "DUPLICATE_LOAD"),
        ("from landed where id <> 'b'", "NOT_LANDED"),
    ],
)
def test_bronze_with_other_rows_than_the_ledger_fails_file_to_bronze(shop, rows, cause):
    shop.damage(
        f"create table landed as from bronze.sale; create or replace view bronze.sale as {rows}"
    )
    assert failures(shop, "file_to_bronze") == {("sale.rows", cause), ("sale.amount", cause)}
    shop.run()  # No delivery touches the entity, and it is landed again all the same.


@pytest.mark.parametrize(
    ("damage", "checks"),
    [
        ("delete from silver.sale where id = 'b'", ["rows", "amount", "keys"]),
        ("insert into silver.sale from silver.sale where id = 'b'", ["rows", "amount", "keys"]),
        ("update silver.sale set amount = amount + 0.01 where id = 'b'", ["amount"]),
        ("update silver.sale set currency = 'EUR' where id = 'b'", ["amount"]),
        ("update silver.sale set id = 'z' where id = 'b'", ["keys"]),
        ("update silver.sale set amount = 12.5 - amount where currency = 'GBP'", ["amount"]),
        ("delete from set_aside.sale where _disposition = 'superseded'", ["rows", "amount"]),
        ("drop table silver.sale", ["rows"]),
    ],
)
def test_damaged_silver_fails_bronze_to_silver(shop, damage, checks):
    shop.damage(damage)
    expected = {(f"sale.{check}", "NOT_LOADED_TO_SILVER") for check in checks}
    assert failures(shop, "bronze_to_silver") == expected


def test_a_retirement_that_silver_has_not_seen_fails_bronze_to_silver(shop):
    shop.weir("delivery", "retire", "two", "--reason", "a test")
    assert failures(shop, "bronze_to_silver") == {("sale.rows", "NOT_LOADED_TO_SILVER")}


@pytest.mark.parametrize(
    ("damage", "checks", "cause"),
    [
        ("delete from gold.fct_sale where sale_id = 'b'", ["rows", "amount"], "MISSING_IN_GOLD"),
        (
            "insert into gold.fct_sale from gold.fct_sale limit 1",
            ["rows", "amount"],
            "EXTRA_IN_GOLD",
        ),
        (
            "update gold.fct_sale set amount = 12.5 - amount where currency = 'GBP'",
            ["amount"],
            "VALUE_MISMATCH",
        ),
        (
            "update gold.fct_sale set currency = 'USD' where sale_id = 'c'",
            ["amount"],
            "VALUE_MISMATCH",
        ),
        ("alter table gold.fct_sale alter amount type double", ["amount"], "VALUE_MISMATCH"),
        ("drop table gold.fct_sale", ["rows"], "MISSING_IN_GOLD"),
    ],
)
def test_a_damaged_fact_fails_silver_to_gold(shop, damage, checks, cause):
    shop.damage(damage)
    assert failures(shop, "silver_to_gold") == {(f"fct_sale.{check}", cause) for check in checks}


@pytest.mark.parametrize(
    ("damage", "checks"),
    [
        ("update gold.daily set revenue = revenue + 0.01", ["revenue"]),
        ("update gold.daily set sales = 3 - sales", ["rows"]),
        ("update gold.daily set day = day + 1", ["rows", "revenue"]),
        ("update gold.daily set currency = 'GBP'", ["rows", "revenue"]),
    ],
)
def test_a_damaged_summary_fails_gold_to_report(shop, damage, checks):
    shop.damage(damage)
    assert failures(shop, "gold_to_report") == {(f"daily.{c}", "REPORT_MISMATCH") for c in checks}


def test_a_summary_that_adds_currencies_together_fails_gold_to_report(shop):
    shop.edit("dbt/models/models.yml", "grain: [day, currency]", "grain: sales")
    shop.edit("dbt/models/models.yml", "by: day, ", "")
    sql = "select count(*) as sales, sum(amount) as revenue from {{ ref('fct_sale') }}"
    shop.write("dbt/models/daily.sql", sql)
    (problem,) = shop.run(status=1)["problems"]
    assert (problem["cause"], "several currencies" in problem["detail"]) == (
        "REPORT_MISMATCH",
        True,
    )


def test_a_changed_export_fails_gold_to_report_until_it_is_written_again(shop):
    assert shop.weir("export").status == 0
    file = shop.root / "export/fct_sale.parquet"
    pq.write_table(pq.read_table(file).slice(1), file)
    (shop.root / "export/reconciliation.json").write_text("{}")
    assert failures(shop, "gold_to_report") == {
        ("export:fct_sale.parquet", "REPORT_MISMATCH"),
        ("export:reconciliation.json", "REPORT_MISMATCH"),
    }
    assert shop.weir("export", "--json").json["open_problems"] == []
    assert shop.weir("status").status == 0


def test_an_export_with_every_row_and_one_more_fails_gold_to_report(shop):
    shop.weir("export")
    file = shop.root / "export/fct_sale.parquet"
    rows = pq.read_table(file)
    pq.write_table(pa.concat_tables([rows, rows.slice(0, 1)]), file)
    assert failures(shop, "gold_to_report") == {("export:fct_sale.parquet", "REPORT_MISMATCH")}


def test_an_export_that_is_older_than_gold_is_not_checked_and_not_green(shop):
    shop.weir("export")
    shop.drop("sale", "three", HEADER + "e,1,2026-06-03,pen,1,GBP\n")
    assert shop.run()["rungs"]["gold_to_report"] == "NOT_CHECKED"


def test_a_check_that_cannot_run_is_a_problem_and_stops_no_other(shop):
    shop.edit("dbt/models/models.yml", "{revenue: amount}", "{revenue: amuont}")
    result = shop.run(status=1)
    assert [result["rungs"][r] for r in ("silver_to_gold", "gold_to_report")] == [
        "PASS",
        "NOT_CHECKED",
    ]
    assert "amuont" in result["problems"][0]["detail"]


def test_damage_stays_a_problem_until_a_full_refresh_fixes_it(shop):
    before = shop.contents("silver", "gold")
    shop.damage("delete from silver.sale where id = 'b'")
    shop.weir("reconcile")
    assert [shop.weir(command).status for command in ("status", "run")] == [1, 1]
    shop.run("--full-refresh")
    assert shop.contents("silver", "gold") == before
    assert shop.rows(
        "select distinct expected, actual from ops.reconciliation_results "
        "where status = 'FAIL' and check_name = 'sale.rows'"
    ) == [(5, 4)]


def test_a_fact_that_drops_its_currency_fails_and_is_exported_without_a_total(shop):
    shop.write(
        "dbt/models/bare.sql",
        """
    {{ config(meta={
        'grain': 'id', 'mirrors': {'table': 'sale', 'key': 'id', 'amounts': 'amount'}
    }) }}
    select id, amount from {{ ref('sale') }}
    """,
    )
    shop.run(status=1)
    assert failures(shop, "silver_to_gold") == {("bare.currency", "VALUE_MISMATCH")}
    assert shop.weir("export", "--json").json["tables"][0]["totals"] == []
