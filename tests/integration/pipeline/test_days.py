"""Models by touched business day. `built_at` shows which days a run really replaced."""

import re

import pytest

from tests.lakehouse import Lakehouse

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
BY_DAY = """
{{ config(materialized='incremental', meta={
    'grain': 'id', 'table_reason': 'a test', 'days': {'column': 'day', 'follows': %s},
}) }}
"""
# Any day of these can change with any other. Each test compares them with a full refresh.
BEYOND_THEIR_DAYS = {
    "latest_region": BY_DAY % {"shop": "as_of"}
    + "select f.id, day, s.region from {{ ref('fct_sale') }} as f, {{ ref('shop') }} as s",
    "all_sales": BY_DAY % {}
    + "select id, day, (select count(*) from {{ ref('sale') }}) as n from {{ ref('fct_sale') }}",
    "running": "{{ config(materialized='ephemeral') }} select id, day, "
    "sum(amount) over (order by day) as so_far from {{ ref('fct_sale') }}",
    "sales_so_far": BY_DAY % {} + "select * from {{ ref('running') }}",
}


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
    for name, model in BEYOND_THEIR_DAYS.items():
        house.write(f"dbt/models/{name}.sql", model)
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


def test_days_that_lie_apart_are_read_by_ranges_of_the_time_itself(house, built):
    sell(house, "2", ("early", 1, "05 00:30", 2), ("late", 1, "20 23:30", 2))
    house.run()
    (compiled,) = house.root.glob(".weir/dbt/target/compiled/**/fct_sale.sql")
    assert re.findall(
        r"sold_at (>=|<) timestamp '2026-06-(..) 00:00:00'", compiled.read_text()
    ) == [
        *((">=", "02"), ("<", "07")),
        *((">=", "18"), ("<", "23")),
    ]
    assert replaced_days(house, built) == [5, 20]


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


def test_the_first_and_last_days_of_the_calendar_are_replaced_like_any_other(house):
    header, days = (
        "id,seq,sold_at,shop,amount\n",
        "select cast(day as string), amount from gold.fct_sale",
    )
    house.drop("sale", "2", header + "last,1,9999-12-31 23:00:00Z,x,2\n")
    house.run()
    assert house.rows(f"{days} where id = 'last'") == [("10000-01-01", 2)]

    # No file can hold the year 1, though `compute` can make it.
    house.drop("sale", "3", header + "last,2,2026-06-10 01:00,x,3\n")
    house.damage("update silver.sale set sold_at = timestamp '0001-01-01' where id = 'last'")
    house.run()
    assert house.rows(f"{days} where id = 'last'") == [("2026-06-10", 3)]


def test_a_day_that_is_not_a_date_fails_a_gate(house):
    timed = BY_DAY % {"sale": "sold_at"} + "select id, sold_at as day from {{ ref('sale') }}"
    house.write("dbt/models/timed.sql", timed)
    (problem,) = house.run(status=1)["problems"]
    assert "day is timestamp, but days.column must be a date" in str(problem)
    assert house.rows("from duckdb_tables() where table_name like 'timed%'") == []


def test_a_model_that_cannot_be_replaced_by_day_is_refused(house):
    house.edit("dbt/models/fct_sale.sql", "'sale': 'sold_at'", "'sale': 'sold_on'")
    running = SUMMARY.lstrip().replace("count(*)", "sum(count(*)) over (order by day)")
    house.write("dbt/models/daily.sql", running)
    house.edit("dbt/models/all_sales.sql", "ref('sale')", "this")
    said = house.weir("check").err
    assert "cannot follow 'sold_on'; did you mean 'sold_at'?" in said
    assert "dbt/models/daily.sql:5: daily has a window across days, and would go stale" in said
    assert "all_sales reads its own table" in said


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
