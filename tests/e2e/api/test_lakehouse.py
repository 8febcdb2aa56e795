"""The calls, their results and their exceptions."""

import pickle
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from lakeweir.api import DataError, Delivery, Lakehouse, ProblemsError, ServiceError, UsageError
from tests.shop import HEADER

pytestmark = [pytest.mark.filterwarnings("error::UserWarning")]


def test_a_delivery_is_loaded_and_then_there_is_nothing_to_do(shop):
    house = Lakehouse(shop.root / "rules")
    file = shop.write("new.csv", HEADER + "e,1,2026-06-03,pen,0.10,GBP\n")
    sent = house.deliver("sale", file)
    assert house.status().verdict == "behind"
    run = house.run()
    assert run
    assert run.deliveries == (Delivery(entity="sale", id=sent.id, status="accepted"),)
    assert "fct_sale" in run.built
    assert run.quarantined_rows == 1
    gold = [c.actual for c in run.checks if (c.rung, c.currency) == ("silver_to_gold", "GBP")]
    assert gold == [Decimal("12.60")]
    shop.write("landing/stray.csv", "")
    again = house.run()
    assert (again.run_id, again.checks) == (None, run.checks)
    assert again.warnings == ("landing/stray.csv is not loaded, since no manifest names it.",)
    assert b"pydantic" not in pickle.dumps(run)
    assert b"lakeweir.reconcile" not in pickle.dumps(run)


def test_a_path_may_start_at_the_home_folder(shop, monkeypatch):
    monkeypatch.setenv("HOME", str(shop.root))
    shop.write("new.csv", HEADER + "e,1,2026-06-03,pen,0.10,GBP\n")
    assert Lakehouse("~").deliver("sale", "~/new.csv").status == "delivered"


def test_a_run_with_a_problem_raises_and_its_result_is_false(shop):
    house = Lakehouse(shop.root)
    shop.drop("sale", "short", HEADER + "e,1,2026-06-03,pen,1,GBP\n", rows=2)
    with pytest.raises(ProblemsError) as raised:
        house.run()
    error = pickle.loads(pickle.dumps(raised.value))
    assert str(error) == "Needs attention:\n  sale short is rejected (ROW_COUNT_MISMATCH)"
    assert error.result.deliveries == (Delivery(entity="sale", id="short", status="rejected"),)
    assert not house.run(fail_on=None)
    assert not house.status()
    assert house.status().problems == error.result.problems


def test_a_model_that_does_not_build_raises_whatever_fails_the_pipeline(shop):
    shop.write("dbt/models/labels.sql", "select missing from {{ ref('dim_item') }}")
    with pytest.raises(ProblemsError, match="BUILD_FAILED"):
        Lakehouse(shop.root).run(fail_on="pipeline")


def test_each_good_file_is_delivered_before_a_bad_one_raises(shop):
    house, good = Lakehouse(shop.root), shop.write("a.csv", HEADER + "e,1,2026-06-03,pen,1,GBP\n")
    with pytest.raises(DataError, match=r"gone\.csv is not a file"):
        house.deliver_each("sale", [shop.root / "gone.csv", good])
    assert [each.status for each in house.deliver_each("sale", [good])] == ["in landing"]
    assert house.deliver_each("sale", shop.root.glob("*.none")) == ()


@pytest.mark.parametrize(
    "value",
    [
        *map(Decimal, ("12345678901234567890.123456789", "-0.0001", "1E+2")),
        *("it's ?", None, date(2026, 6, 1), datetime(2026, 6, 1, 9, tzinfo=UTC)),
    ],
)
def test_a_parameter_comes_back_exactly(built_shop, value):
    house = Lakehouse(built_shop.root)
    assert house.query("select ? as v", [value]) == [{"v": value}]
    assert house.query_arrow("select ? as v", [value]).to_pylist() == [{"v": value}]


def test_arrow_has_decimals_and_each_name_once_even_without_rows(built_shop):
    query = "select amount, amount from silver.sale where currency = ?"
    table = Lakehouse(built_shop.root).query_arrow(query, ["EUR"])
    assert table.to_pandas().to_dict("records") == [{"amount": 4, "amount_1": 4}]
    assert isinstance(table.to_pandas()["amount"][0], Decimal)
    assert Lakehouse(built_shop.root).query_arrow(query, ["USD"]).schema == table.schema


@pytest.mark.parametrize(
    "query",
    [
        "pivot (select currency, amount from silver.sale) on currency using sum(amount)",
        "select count(*) as n, sum(cast(10 as bigint)) as total from bronze.sale",
        "describe silver.sale",
    ],
)
def test_arrow_and_rows_agree(built_shop, query):
    house = Lakehouse(built_shop.root)
    assert house.query_arrow(query).to_pylist() == house.query(query) != []


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda house: house.query("delete from silver.sale"), "cannot change anything"),
        (lambda house: house.query_arrow("delete from silver.sale"), "cannot change anything"),
        (lambda house: house.query_arrow(f"from read_text('{__file__}')"), "disabled"),
        (lambda house: house.query("from silver.sales"), "does not exist"),
        (lambda house: house.query("select ?, ?", [1]), "parameter"),
        (lambda house: house.query("select ?", "GBP"), "as a list"),
        (lambda house: house.run(fail_on="pipelines"), "did you mean 'pipeline'"),
        (lambda house: house.run(as_of="soon"), "expected a time"),
        (lambda house: house.deliver("sales", "a.csv"), "did you mean 'sale'"),
        (lambda house: house.deliver("sale", []), "at least one file"),
        (lambda house: house.deliver_each("sale", [], sender="acme"), "No sender 'acme'"),
        (lambda house: house.pull(), "No source"),
    ],
)
def test_a_mistake_is_a_usage_error(built_shop, call, says):
    with pytest.raises(UsageError, match=says):
        call(Lakehouse(built_shop.root))


def test_our_own_kinds_of_error_leave_as_public_ones_that_can_be_pickled(tmp_path):
    (tmp_path / "weir.yml").write_text("name: books\nzone: UTC")
    with pytest.raises(UsageError, match=r"weir\.yml:2: ") as raised:
        Lakehouse(tmp_path).run()
    assert type(raised.value) is UsageError
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)

    (tmp_path / "weir.yml").write_text("name: books")
    with pytest.raises(UsageError, match="prod"):
        Lakehouse(tmp_path, "prod").status()
    (tmp_path / ".weir").mkdir(exist_ok=True)
    (tmp_path / ".weir/warehouse.duckdb").write_text("not a database")
    with pytest.raises(ServiceError, match="delete it"):
        Lakehouse(tmp_path).query("select 1")
