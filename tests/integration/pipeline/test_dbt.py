import pytest

from lakeweir.ingest import sweep
from lakeweir.transform.dbt.runner import Dbt
from tests.lakehouse import Lakehouse
from tests.shop import HEADER


def test_dbt_starts_only_for_a_delivery_that_a_model_reads(shop, monkeypatch):
    with (shop.root / "rules/rules.yml").open("a") as rules:
        rules.write("  memo: {key: id, columns: {id: text}}\n")
    shop.run()
    monkeypatch.setattr(Dbt, "_invoke", lambda *_: pytest.fail("dbt started"))
    shop.drop("memo", "one", "id\na\n")
    assert {step["step"] for step in shop.run()["built"]} == {"stg_memo", "memo"}


def test_a_project_without_models_never_starts_dbt(tmp_path, monkeypatch):
    monkeypatch.setattr(Dbt, "_invoke", lambda *_: pytest.fail("dbt started"))
    house = Lakehouse(tmp_path, "source: s\nentities: {memo: {key: id, columns: {id: text}}}")
    house.drop("memo", "one", "id\na\n")
    house.run()
    assert house.rows("select id from silver.memo") == [("a",)]


def test_dbt_logs_its_statements_when_it_is_told_to_debug(shop, monkeypatch):
    monkeypatch.setenv("DBT_DEBUG", "true")
    shop.drop("sale", "three", HEADER + "e,1,2026-06-03,pen,1.00,GBP\n")
    shop.run()
    assert "fct_sale__stage" in (shop.root / ".weir/dbt/logs/dbt.log").read_text()


def test_dbt_starts_beside_a_long_intake_and_still_builds_what_is_edited_meanwhile(
    shop, monkeypatch
):
    warm_up = Dbt.warm_up

    def and_then_edit(dbt):
        warm_up(dbt)
        shop.edit("dbt/models/labels.sql", "upper", "lower")

    monkeypatch.setattr(Dbt, "warm_up", and_then_edit)
    monkeypatch.setattr(sweep, "_SECONDS_WORTH", 0)
    shop.drop("item", "more", "item,label\ncap,Cap\n")
    shop.run()
    assert shop.value("select label from gold.labels where item = 'cap'") == "cap"
