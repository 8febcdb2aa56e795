"""Money with a currency of its own, beside the entity's, from the file to the export."""

import json
from decimal import Decimal

import pytest

from tests.lakehouse import Lakehouse

RULES = """
source: s
entities:
  payout:
    key: id
    version: _as_of
    currency: {column: currency}
    balance: {column: balance, amount: net}
    columns:
      id: text
      day: date
      currency: text
      net: {type: money, minor_units: true}
      balance: money
      paid_in: text
      gross: {type: money, currency: {column: paid_in}}
      fee: {type: money, currency: {code: USD}}
"""
MIRROR = "'grain': 'id', 'mirrors': {'table': 'payout', 'key': 'id', "
MODELS = {
    "fact": (
        MIRROR + "'amounts': ['net', 'gross', 'fee'], 'currency': {'gross_ccy': 'paid_in'}}",
        "select id, day, currency, net, paid_in as gross_ccy, gross, fee from {{ ref('payout') }}",
    ),
    "daily": (
        "'grain': ['day', 'currency', 'gross_ccy'], "
        "'sums': {'table': 'fact', 'by': 'day', 'rows': 'n', 'amounts': ['net', 'gross', 'fee']}",
        "select day, currency, gross_ccy, count(*) as n, sum(net) as net, sum(gross) as gross, "
        "sum(fee) as fee from {{ ref('fact') }} group by 1, 2, 3",
    ),
    "mixed": (
        "'grain': 'currency', "
        "'sums': {'table': 'payout', 'amounts': {'gross': 'gross', 'rest': 'net - fee'}}",
        "select currency, sum(gross) as gross, sum(net - fee) as rest "
        "from {{ ref('payout') }} group by 1",
    ),
}
HEADER = "id,day,currency,net,balance,paid_in,gross,fee\n"


def run_own_currencies(house):
    """The later statement comes first, so there is a gap until the second run."""
    for name, (meta, select) in MODELS.items():
        config = f"materialized='table', meta={{'table_reason': 'a test', {meta} }}"
        house.write(f"dbt/models/{name}.sql", f"{{{{ config({config}) }}}}\n{select}")
    first = "d,2026-06-03,EUR,400,110,JPY,700,1\na,2026-06-01,EUR,100,101,GBP,9,1\n"
    totals = [{"column": "net", "sum": 500}, {"column": "gross", "currency": "JPY", "sum": 700}]
    house.drop("payout", "1", HEADER + first, as_of="2026-06-09T00:00Z", totals=totals)
    reports = [house.run(status=1)]
    second = "a,2026-06-01,EUR,100,101,GBP,8,1\nb,2026-06-01,EUR,500,106,GBP,4,1\n"
    house.drop("payout", "2", HEADER + second, as_of="2026-06-02T00:00Z")
    return [*reports, house.run(status=1)]


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    house = Lakehouse(tmp_path_factory.mktemp("currencies"), RULES)
    house.reports = run_own_currencies(house)
    return house


def figures(report, check):
    return {
        (c["rung"], c["currency"]): (c["status"], Decimal(c["actual"]))
        for c in report["checks"]
        if c["check_name"] == check
    }


def test_each_amount_is_compared_in_its_own_currency_on_every_rung(house):
    report = house.reports[-1]
    assert figures(report, "payout.gross") == {
        ("source_to_file", "JPY"): ("PASS", 700),
        **{(rung, "JPY"): ("PASS", 700) for rung in ("file_to_bronze", "bronze_to_silver")},
        **{(rung, "GBP"): ("PASS", 21) for rung in ("file_to_bronze", "bronze_to_silver")},
    }
    assert figures(report, "payout.net")["source_to_file", "EUR"] == ("PASS", 5)
    for model, rung in (("fact", "silver_to_gold"), ("daily", "gold_to_report")):
        assert {
            (column, currency): found
            for column in ("rows", "net", "gross", "fee")
            for (at, currency), found in figures(report, f"{model}.{column}").items()
            if at == rung
        } == {
            ("rows", None): ("PASS", 3),
            ("net", "EUR"): ("PASS", 10),
            ("gross", "GBP"): ("PASS", 13),
            ("gross", "JPY"): ("PASS", 700),
            ("fee", "USD"): ("PASS", 3),
        }


def test_a_summary_that_adds_currencies_fails_and_nothing_else_does(house):
    failed = {c["check_name"] for c in house.reports[-1]["checks"] if c["status"] == "FAIL"}
    assert failed == {"mixed.gross", "mixed.rest"}


def test_a_balance_fails_until_the_missing_statement_comes(house):
    before, after = (figures(report, "payout.roll_forward") for report in house.reports)
    assert before == {("source_to_file", "EUR"): ("FAIL", 5)}
    assert after == {("source_to_file", "EUR"): ("PASS", 10)}


def test_explain_goes_by_the_columns_own_currency(house):
    splits = house.weir("explain", "payout.gross", "--json").json["splits"]
    shares = {s["currency"]: [Decimal(x["amount"]) for x in s["shares"]] for s in splits}
    assert shares == {"GBP": [8], "JPY": []}


def test_an_export_totals_each_amount_in_its_own_currency_or_not_at_all(house, tmp_path):
    house.copy_to(tmp_path / "copy").weir("export", "--out", tmp_path / "out")
    tables = json.loads((tmp_path / "out/reconciliation.json").read_text())["tables"]
    totals = {t["table"]: [(x["column"], x["currency"]) for x in t["totals"]] for t in tables}
    assert totals["gold.daily"] == [
        *(("net", "EUR"), ("gross", "GBP"), ("gross", "JPY"), ("fee", "USD"))
    ]
    assert "gross" not in dict(totals["gold.mixed"])
