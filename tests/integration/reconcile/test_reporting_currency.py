"""Converting to a reporting currency, from the rates' file to the summary."""

from datetime import date
from decimal import Decimal

import pytest

from lakeweir.reconcile.layers import TOTALS_FILE
from tests.lakehouse import Lakehouse

SETTINGS = """name: t
money_on_one_fact: true
reporting_currency:
  code: EUR
  rates: fx
  quoted: units_per_reporting
"""
RULES = """
source: s
entities:
  sale:
    key: id
    currency: {column: currency}
    columns: {id: text, day: date, currency: text, total: money}
  fx:
    key: [day, currency]
    version: seq
    columns: {day: date, currency: text, seq: integer, rate: {type: decimal, scale: 6}}
"""
FACT = """{{ config(materialized='incremental', meta={
    'grain': 'id', 'table_reason': 'a test', %s
    'mirrors': {'table': 'sale', 'key': 'id', 'amounts': 'total'},
    'converts': {'total_eur': 'total'}, 'rate_for': 'day',
}) }}
with sales as (
    select id, day, currency, total, '{{ invocation_id }}' as _run_id from {{ ref('sale') }} %s
)
{{ weir_convert('sales') }}
"""
BY_DAY = FACT % ("'days': {'column': 'day', 'follows': {'sale': 'day', 'fx': 'day'}},", "")
MERGING = FACT % (
    "",
    "{% if is_incremental() %} where id not in (select id from {{this}}) {% endif %}",
)
SUMMARY = """{{ config(materialized='incremental', meta={
    'grain': 'day', 'table_reason': 'a test', 'days': {'column': 'day'},
    'sums': {'table': 'fact', 'by': 'day', 'rows': 'sales', 'amounts': 'total_eur'},
}) }}
select day, count(*) as sales, sum(total_eur) as total_eur from {{ ref('fact') }} group by day
"""
UNDECLARED = """
{{ config(materialized='table', meta={'grain': 'total', 'table_reason': 'a test'}) }}
select sum(total_eur) as total from {{ ref('fact') }}
"""
SALES, RATES = "id,day,currency,total\n", "day,currency,seq,rate\n"
CONVERTED = "select id, exchange_rate, exchange_rate_day, total_eur from gold.fact order by id"
THURSDAY = date(2026, 4, 2)


def project(root, fact=BY_DAY):
    house = Lakehouse(root, RULES, SETTINGS)
    for name, model in {"fact": fact, "daily": SUMMARY, "ever": UNDECLARED}.items():
        house.write(f"dbt/models/{name}.sql", model)
    return house


def over_easter(house):
    house.drop("fx", "1", RATES + "2026-04-01,USD,1,4\n2026-04-02,USD,1,2\n2026-04-03,USD,1,0\n")
    sales = "a,2026-04-02,USD,-0.05\nb,2026-04-06,USD,10\nc,2026-04-06,EUR,7\nd,2026-04-06,JPY,\n"
    house.drop("sale", "1", SALES + sales)
    house.run()
    return house


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return over_easter(project(tmp_path_factory.mktemp("reporting")))


@pytest.fixture
def house(built, tmp_path):
    return built.copy_to(tmp_path / "house")


def test_a_rate_is_carried_over_easter_and_a_summary_adds_across_currencies(house):
    assert house.rows(CONVERTED) == [
        ("a", 2, THURSDAY, Decimal("-0.03")),
        ("b", 2, THURSDAY, 5),
        ("c", 1, None, 7),
        ("d", None, None, None),
    ]
    assert house.value("select total from gold.ever") == Decimal("11.97")
    assert house.weir("export").status == 0
    totals = next(house.root.glob(f"export*/**/{TOTALS_FILE}")).read_text()
    assert "11.97" in totals
    assert house.weir("report", "--out", house.root / "report.html").status == 0


def test_a_rate_that_is_corrected_to_zero_is_no_longer_carried(house):
    house.drop("fx", "2", RATES + "2026-04-02,USD,2,0\n")
    assert "no rate for USD on 2026-04-06" in str(house.run(status=1))


def test_a_missing_rate_holds_the_table_back_until_it_comes(house):
    before = house.contents("gold")
    house.drop("sale", "2", SALES + "e,2026-04-07,USD,9\n")
    said = house.weir("run")
    assert said.status == 1
    assert "no rate for USD on 2026-04-07" in " ".join((said.out + said.err).split())
    assert house.contents("gold") == before
    house.drop("fx", "2", RATES + "2026-04-07,USD,1,3\n")
    house.run()
    assert house.value("select total_eur from gold.fact where id = 'e'") == 3


@pytest.mark.parametrize("merges", [False, True])
def test_late_and_corrected_rates_reach_every_row(built, tmp_path, merges):
    root = tmp_path / "house"
    house = over_easter(project(root, MERGING)) if merges else built.copy_to(root)
    for delivery, rate, total in (("2", "2026-04-02,USD,2,5", 2), ("3", "2026-04-04,USD,1,1", 10)):
        house.drop("fx", delivery, f"{RATES}{rate}\n")
        house.run()
        assert house.value("select total_eur from gold.fact where id = 'b'") == total
    # The second rate is for 4 April, so a fact that is built by day has left 2 April alone.
    assert house.value("select count(distinct _run_id) from gold.fact") == (1 if merges else 2)
    incremental = house.contents("gold")
    house.run("--full-refresh")
    assert house.contents("gold") == incremental


@pytest.mark.parametrize(
    ("damage", "detail"),
    [
        ("total_eur = -0.02 where id = 'a'", "1 row has a total_eur that is not total"),
        ("total_eur = 1 where id = 'd'", "1 row has a rate"),
        ("exchange_rate = 4, total_eur = 2.5 where id = 'b'", "fx, e.g. USD on 2026-04-06"),
        ("exchange_rate = 7, total_eur = 1 where id = 'c'", "fx, e.g. EUR on 2026-04-06"),
    ],
)
def test_the_ladder_converts_again(house, damage, detail):
    house.damage(f"update gold.fact set {damage}")
    said = house.weir("reconcile")
    assert said.status == 1
    assert detail in " ".join(said.out.split())


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("weir.yml", "EUR", "XAU", "weir.yml:4: reporting_currency.code: 'XAU' is not"),
        ("weir.yml", "fx", "fxs", "weir.yml:5: reporting_currency.rates: no entity 'fxs'"),
        ("weir.yml", "  quoted: units_per_reporting", "", "quoted: is required"),
        ("weir.yml", "fx", "fx\n  day: on_day", "weir.yml:6: reporting_currency.day: fx has no"),
        ("weir.yml", "fx", "fx\n  rate: seq", "fx.seq is integer, and must be decimal"),
        ("rules/rules.yml", "[day, currency]", "[day, currency, rate]", "could hold two rates"),
        ("dbt/models/fact.sql", "'total'}, 'rate_for': 'day'", "'total'}", "rate_for: is required"),
        ("dbt/models/fact.sql", "'total_eur': 'total'", "'x': 'id'", "id is not mirrored"),
        ("dbt/models/fact.sql", "{{ weir_convert('sales') }}", "from sales", "reads no rates"),
    ],
)
def test_check_names_each_mistake(tmp_path, file, old, new, message):
    house = project(tmp_path)
    house.edit(file, old, new)
    said = house.weir("check")
    assert said.status == 2
    assert message in " ".join((said.out + said.err).split())
