"""Amounts of two and of eight places, side by side. A sum's type leaves no room for more."""

from decimal import Decimal

import pytest

from tests.lakehouse import Lakehouse

RULES = """
source: s
entities:
  trade:
    key: id
    currency: {code: BTC}
    columns: {id: text, day: date, amount: {type: money, scale: 8}, fee: money}
business_checks:
  fine:
    ours: {from: silver.trade, key: id, amount: amount, currency: BTC, day: day}
    theirs: {from: gold.rounded, key: id, amount: amount, currency: BTC, day: day}
  coarse:
    ours: {from: silver.trade, key: id, amount: fee, currency: BTC, day: day}
    theirs: {from: gold.rounded, key: id, amount: amount + 0, currency: BTC, day: day}
"""
ROUNDED = """
{{ config(meta={
    'grain': 'id', 'sums': {'table': 'trade', 'by': ['id', 'day'], 'amounts': 'amount'},
}) }}
select id, day, cast(sum(amount) as decimal(38, 2)) as amount from {{ ref('trade') }} group by 1, 2
"""
LOST = Decimal("0.00000001")


def run_mixed_scales(house):
    house.write("dbt/models/rounded.sql", ROUNDED)
    house.drop("trade", "1", "id,day,amount,fee\na,2026-06-01,1.00000001,3\n")
    house.run(status=1)


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    house = Lakehouse(tmp_path_factory.mktemp("scales"), RULES)
    run_mixed_scales(house)
    return house


def test_a_summary_that_rounds_its_source_fails_by_what_it_lost(house):
    assert house.rows(
        "select status, expected - actual from ops.reconciliation_results "
        "where check_name = 'rounded.amount'"
    ) == [("FAIL", LOST)]
    assert "0.00000001" in house.weir("explain", "rounded.amount").out


def test_a_break_keeps_the_places_of_its_finer_side_beside_a_coarser_check(house):
    breaks = house.rows("select check_name, amount from ops.reconciliation_breaks")
    assert dict(breaks) == {"fine": LOST, "coarse": 2}
