"""Models by touched business day. `built_at` shows which days a run really replaced."""

import pytest

from tests.lakehouse import Lakehouse

pytestmark = pytest.mark.slow

RULES = """
source: s
entities:
  sale:
    key: id
    version: seq
    currency: {code: GBP}
    columns: {id: text, seq: integer, sold_at: timestamp, shop: text, amount: money}
  shop:
    {kind: snapshot, key: id, columns: {id: text, region: text}}
  rate:
    {key: id, columns: {id: text}}
"""
FACT = """
{{ config(materialized='incremental', meta={
    'grain': 'id', 'table_reason': 'a test',
    'days': {'column': 'day', 'follows': {'sale': 'sold_at', 'shop': 'as_of'}},
    'mirrors': {'table': 'sale', 'key': 'id', 'amounts': 'amount'},
    'gates': [{'name': 'not_banned', 'expect': "region <> 'banned'"}],
}) }}
-- depends_on: {{ ref('rate') }}
select sale.id, {{ weir_business_day('sold_at') }} as day, region, amount
from (select * from {{ ref('sale') }} where {{ weir_may_be_touched('sold_at') }}) as sale
left join {{ ref('shop_history') }} as shop
    on shop.id = shop and sold_at >= _valid_from and sold_at < coalesce(_valid_to, 'infinity')
"""
SUMMARY = """
{{ config(materialized='incremental', meta={
    'grain': ['day', 'region'], 'table_reason': 'a test', 'days': {'column': 'day'},
    'sums': {'table': 'fct_sale', 'by': ['day', 'region'], 'rows': 'sales', 'amounts': 'amount'},
}) }}
select day, region, count(*) as sales, sum(amount) as amount, '{{ invocation_id }}' as _run_id
from {{ ref('fct_sale') }} group by day, region
"""


def sell(house, delivery, *sales):
    lines = (f"{key},{seq},2026-06-{at},x,{amount}\n" for key, seq, at, amount in sales)
    house.drop("sale", delivery, "id,seq,sold_at,shop,amount\n" + "".join(lines))


def move_shop(house, day, region):
    house.drop("shop", day, f"id,region\nx,{region}\n", as_of=f"2026-06-{day}T00:00Z")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    house = Lakehouse(tmp_path_factory.mktemp("days"), RULES, "name: t\ntimezone: Asia/Tokyo")
    house.write("dbt/models/fct_sale.sql", FACT)
    house.write("dbt/models/daily.sql", SUMMARY)
    move_shop(house, "01", "north")
    sell(house, "1", *((f"s{day}", 1, f"{day} 01:00", 1) for day in ("05", "10", "15", "20", "25")))
    house.run()
    return house


@pytest.fixture
def house(built, tmp_path):
    return built.copy_to(tmp_path / "house")


def replaced_days(house, built):
    """Which days are new, once it is seen that a full refresh would give the same."""
    first = built.value("select any_value(_run_id) from gold.daily")
    days = house.rows(f"select distinct day(day) from gold.daily where _run_id <> '{first}'")
    incremental = house.contents("gold")
    house.run("--full-refresh")
    assert house.contents("gold") == incremental
    return sorted(day for (day,) in days)


def test_a_late_row_replaces_only_its_own_day(house, built):
    sell(house, "2", ("late", 1, "10 00:30", 2))
    house.run()
    assert replaced_days(house, built) == [10]


def test_a_correction_replaces_its_old_day_and_its_new_one(house, built):
    sell(house, "2", ("s10", 2, "20 23:30", 1))
    house.run()
    assert house.rows("select day(day), sales from gold.daily where day(day) in (10, 20)") == [
        (20, 2)
    ]
    assert replaced_days(house, built) == [20]


def test_a_snapshot_replaces_the_days_from_its_own_time_on(house, built):
    move_shop(house, "18", "south")
    house.run()
    assert replaced_days(house, built) == [20, 25]


def test_a_change_that_a_model_does_not_follow_replaces_every_day(house, built):
    house.drop("rate", "1", "id\n1\n")
    house.run()
    assert replaced_days(house, built) == [5, 10, 15, 20, 25]


def test_days_that_were_touched_behind_a_failed_gate_are_not_forgotten(house, built):
    sell(house, "2", ("late", 1, "10 02:00", 2))
    move_shop(house, "24", "banned")
    house.run(status=1)
    house.weir("delivery", "retire", "shop", "24", "--reason", "a test")
    house.run()
    assert replaced_days(house, built) == [10, 25]


def test_a_model_that_follows_no_such_column_is_refused(house):
    house.edit("dbt/models/fct_sale.sql", "'sale': 'sold_at'", "'sale': 'sold_on'")
    assert "cannot follow 'sold_on'; did you mean 'sold_at'?" in house.weir("check").err


def test_money_must_be_on_exactly_one_fact(house):
    house.write("weir.yml", "name: t\nmoney_on_one_fact: true")
    house.edit("dbt/models/fct_sale.sql", "region, amount\n", "region, amount, amount as joined\n")
    assert [p["subject"] for p in house.run(status=1)["problems"]] == [
        "silver_to_gold fct_sale.money"
    ]

    house.write("dbt/models/fct_again.sql", FACT)
    expected = "sale.amount is on fct_again and fct_sale, and money is on exactly one"
    assert expected in house.weir("check").err
    (house.root / "dbt/models/fct_again.sql").unlink()
    house.edit(
        "rules/rules.yml", "amount: money", "amount: {type: money, control: true}, fee: money"
    )
    assert house.weir("check").err.splitlines() == [
        "rules/rules.yml:8: sale.amount is on fct_sale, and a control total is on none",
        "rules/rules.yml:8: sale.fee is on no fact, and money is on exactly one; "
        "mirror it, or mark it `control: true`",
    ]
