import pytest

from lakeweir.transform.dbt.runner import Dbt
from tests import shop as shops
from tests.lakehouse import Lakehouse

CATALOG = """
owner: Sales desk
entities:
  sale:
    meaning: A sale.
    columns:
      id: {meaning: The receipt's number., personal: pseudonym}
      amount: What was paid.
glossary:
  Takings: {meaning: All that came in., columns: daily.revenue}
"""
COMMENT = "select comment from duckdb_columns() where column_name = 'sale_id'"


@pytest.fixture
def without_dbt(monkeypatch):
    monkeypatch.setattr(Dbt, "parse", lambda _: pytest.fail("dbt was started"))


def files(house):
    return {file: file.read_bytes() for file in house.root.rglob("*") if file.is_file()}


def listed(house, table, columns):
    (row,) = house.rows(f"select {columns} from ops.catalog where table_name = '{table}'")
    return row


def test_a_project_with_no_catalog_is_listed_all_the_same(built_shop):
    columns = "grain, personal, failure_rate, reconciliation_status, refreshed_at is not null"
    assert listed(built_shop, "silver.sale", columns) == ("id", None, 0.2, "EXPLAINED", True)
    assert listed(built_shop, "gold.daily", columns) == ("day, currency", None, 0, "PASS", True)
    assert listed(built_shop, "gold.labels", columns) == ("item", None, 0, "NOT_CHECKED", True)
    assert listed(built_shop, "bronze.item", columns)[-2:] == ("PASS", True)


def test_the_list_follows_an_edit_and_a_fault_only_warns(shop, without_dbt):
    shop.write("catalog/shop.yml", CATALOG)
    assert shop.run()["catalog_warnings"] == []
    assert listed(shop, "silver.sale", "owner, personal") == ("Sales desk", "pseudonym")
    before = files(shop)
    shop.run()
    assert files(shop) == before

    shop.edit("catalog/shop.yml", "owner:", "ownr:")
    shop.run()
    assert listed(shop, "silver.sale", "owner, failing_rows") == (None, 1)
    status = shop.weir("status")
    assert (status.status, "catalog/shop.yml:2: ownr: unknown key" in status.out) == (0, True)
    assert shop.weir("catalog", "apply").status == 2


def test_once_applied_comments_and_the_list_outlive_even_the_database(shop, monkeypatch):
    monkeypatch.setattr(Dbt, "render", lambda *_: pytest.fail("a model was traced again"))
    shop.write("catalog/shop.yml", CATALOG)
    before = files(shop)
    assert "Would send" in shop.weir("catalog", "apply", "--dry-run").out
    assert files(shop) == before
    assert "gold.fct_sale" in shop.weir("catalog", "apply", "--json").json["personal_objects"]
    (shop.root / ".weir/warehouse.duckdb").unlink()
    shop.run()
    assert shop.value(COMMENT) == "The receipt's number."
    assert listed(shop, "gold.fct_sale", "personal") == ("pseudonym",)
    assert shop.weir("catalog", "apply", "--json").json["statements"] == []


def test_show_searches_and_a_tables_name_shows_its_lineage(shop, without_dbt):
    shop.write("catalog/shop.yml", CATALOG)

    def found(*words):
        tables = shop.weir("catalog", "show", "--json", *words).json["tables"]
        return {table["name"]: [column["name"] for column in table["columns"]] for table in tables}

    assert found("takings") == {"gold.daily": ["revenue"]}
    assert found("NUMBER", "receipt")["gold.fct_sale"] == ["sale_id"]
    assert found("no such words") == {}
    assert list(found("sale")) == ["silver.sale"]
    assert "Takings: All that came in." in shop.weir("catalog", "show", "came").out
    shown = shop.weir("catalog", "show", "fct_sale").out
    for text in (
        "sale_id  (varchar, key, personal: pseudonym)",
        "from silver.sale.id",
        "gold.daily",
    ):
        assert text in shown


def test_check_follows_macros_and_ephemeral_models_in_a_project_that_never_ran(tmp_path):
    house = Lakehouse(tmp_path, shops.RULES)
    house.write("catalog/shop.yml", CATALOG.replace("daily.revenue", "hashes.hashed"))
    house.write("dbt/macros/hash.sql", "{% macro hashed(c) %}md5({{ c }}){% endmacro %}")
    models = {
        "step": "{{ config(materialized='ephemeral') }} select * from {{ ref('sale') }}",
        "hashes": "{{ config(meta={'grain': 'hashed'}) }} select\n{{ hashed('id') }} as hashed\n"
        "from {{ ref('step') }} where {{ weir_is_touched('day') }}",
        "asks": "{{ config(meta={'grain': 'day'}) }} select "
        "{{ weir_list(weir_columns(ref('sale'))) }} from {{ ref('sale') }}",
    }
    for name, sql in models.items():
        house.write(f"dbt/models/{name}.sql", sql)
    before = files(house)
    said = house.weir("check", "--json")
    asks, hashes = said.json["problems"]
    assert "cannot be compiled without data, so silver.sale.id (pseudonym) may" in asks["message"]
    assert (said.status, hashes["file"], hashes["line"]) == (2, "dbt/models/hashes.sql", 2)
    assert files(house) == before
