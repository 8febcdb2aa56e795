"""The whole pipeline on the 1,067,371 lines of UCI Online Retail II.

The reference figures were computed from the same files with Python's `csv` and `Decimal`.
"""

import os
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from tests.e2e.examples.retail import failing_gates, new_project
from tests.lakehouse import LINEAGE_OF_THE_RUN

DATA = os.environ.get("WEIR_RETAIL_DATA")
SHEETS = ("year_2009_2010.csv.gz", "year_2010_2011.csv.gz")
NET_SALES = Decimal("19057376.198")

pytestmark = [
    pytest.mark.skipif(
        not DATA,
        reason="Download Online Retail II (https://doi.org/10.24432/C5CG6D), save its two sheets "
        f"as {' and '.join(SHEETS)} (UTF-8, dates as 2009-12-01 07:45:00), "
        "and set WEIR_RETAIL_DATA to their folder.",
    ),
]


def deliver_sheets(lakehouse):
    said = lakehouse.weir("deliver", "transaction_line", *(Path(DATA, name) for name in SHEETS))
    assert said.status == 0, said.err


def checksums(lakehouse):
    """Of every table, whatever the order of its rows and whichever run wrote them."""
    tables = lakehouse.rows(
        "select schema_name || '.' || table_name, list(column_name order by column_name) "
        "from duckdb_columns() "
        "where schema_name in ('bronze', 'silver', 'set_aside', 'gold') group by all"
    )
    sums = {}
    for table, columns in tables:
        kept = ", ".join(f'"{name}"' for name in columns if name not in LINEAGE_OF_THE_RUN)
        sums[table] = lakehouse.rows(f"select count(*), sum(hash({kept})) from {table}")
    return sums


@pytest.fixture(scope="module")
def retail(tmp_path_factory):
    lakehouse = new_project(tmp_path_factory)
    deliver_sheets(lakehouse)
    lakehouse.run()
    return lakehouse


@pytest.fixture(scope="module")
def first_checksums(retail):
    sums = checksums(retail)
    assert {
        "bronze.transaction_line",
        "silver.transaction_line",
        "gold.dim_customer",
        "gold.fct_transaction_line",
    } < sums.keys()
    return sums


def test_bronze_holds_every_line_of_both_sheets(retail):
    assert retail.rows(
        "select _source_file, count(*), sum(quantity::integer * price::decimal(18, 3)) "
        "from bronze.transaction_line group by rollup (_source_file) order by 1 nulls last"
    ) == [
        (SHEETS[0], 525_461, Decimal("9539484.634")),
        (SHEETS[1], 541_910, Decimal("9747765.934")),
        (None, 1_067_371, Decimal("19287250.568")),
    ]


def test_only_the_lines_that_both_sheets_share_are_set_aside(retail):
    assert retail.rows(
        "select _disposition, count(*), sum(amount), min(invoiced_at)::date, "
        "max(invoiced_at)::date from set_aside.transaction_line group by all"
    ) == [("duplicate", 22_523, Decimal("377488.450"), date(2010, 12, 1), date(2010, 12, 9))]


@pytest.mark.parametrize("table", ["silver.transaction_line", "gold.fct_transaction_line"])
def test_lines_and_amounts_of_each_type_match_the_reference(retail, table):
    assert retail.rows(
        f"select line_type, count(*), sum(amount) from {table} "
        "group by rollup (line_type) order by 1 nulls last"
    ) == [
        ("bad_debt", 6, Decimal("-147614.080")),
        ("cancellation", 19_165, Decimal("-1465303.660")),
        ("sale", 1_022_284, Decimal("20522679.858")),
        ("stock_adjustment", 3_393, 0),
        (None, 1_044_848, Decimal("18909762.118")),
    ]


@pytest.mark.parametrize("table", ["gold.fct_transaction_line", "gold.mart_daily_sales"])
def test_net_sales_match_the_reference(retail, table):
    assert retail.value(f"select sum(net_sales) from {table}") == NET_SALES


def test_invoices_customers_and_stock_codes_match_the_reference(retail):
    assert retail.value("select count(distinct invoice) from silver.transaction_line") == 53_628
    assert retail.value("select count(*) from silver.customer") == 5_942
    assert retail.value("select count(*) from gold.dim_customer where is_current") == 5_942
    assert retail.value("select count(*) from silver.product") == 5_131


def test_history_knows_the_customers_who_were_seen_in_several_countries(retail):
    movers = "select customer_id from gold.dim_customer group by 1 having count(*) > 1"
    assert len(retail.rows(movers)) == 13


def test_every_line_meets_its_customer_in_the_country_on_the_invoice(retail):
    assert retail.rows(
        "select count(*), count_if(line.country <> customer.country) "
        "from gold.fct_transaction_line line join gold.dim_customer customer using (customer_key)"
    ) == [(1_044_848 - 235_287, 0)]


def test_lines_without_a_customer_count_as_sales_and_not_towards_customers(retail):
    ((lines, anonymous_sales),) = retail.rows(
        "select count(*), sum(amount) filter (line_type in ('sale', 'cancellation')) "
        "from silver.transaction_line where customer_id is null"
    )
    daily = retail.value("select sum(net_sales_without_customer) from gold.mart_daily_sales")

    assert lines == 235_287
    assert daily == anonymous_sales > 0
    assert retail.rows("select count(*), sum(net_sales) from gold.mart_customer_value") == [
        (5_942, NET_SALES - anonymous_sales)
    ]


def test_repeats_inside_a_sheet_are_kept_with_a_warning(retail):
    assert failing_gates(retail.weir("status", "--json").json, "warn") == {
        ("transaction_line", "no_exact_duplicate_lines"): 11_812
    }


def test_a_tenth_of_a_penny_survives(retail):
    assert retail.value("select count(*) from gold.fct_transaction_line where price = 0.001") == 18


def test_a_cancellation_with_a_positive_quantity_is_still_a_cancellation(retail):
    assert retail.rows(
        "select line_type from silver.transaction_line where invoice like 'C%' and quantity > 0"
    ) == [("cancellation",)]


def test_postage_and_fees_are_not_products(retail):
    codes = "stock_code in ('POST', 'DOT', 'M', 'BANK CHARGES')"
    assert retail.value(f"select count(*) from gold.dim_product where {codes}") == 4
    assert retail.value(f"select count(*) from gold.mart_product_sales where {codes}") == 0


def test_each_rung_up_to_the_reports_passes(retail):
    rungs = retail.weir("reconcile", "--json").json["rungs"]
    climbed = ["source_to_file", "file_to_bronze", "bronze_to_silver", "silver_to_gold"]
    assert {rungs[rung] for rung in [*climbed, "gold_to_report"]} == {"PASS"}


def test_a_second_run_changes_nothing(retail, first_checksums):
    retail.run()

    assert checksums(retail) == first_checksums


def test_a_resend_changes_nothing(retail, first_checksums):
    deliver_sheets(retail)

    assert [attempt["status"] for attempt in retail.run()["attempts"]] == ["resent"]
    assert checksums(retail) == first_checksums


def test_a_full_refresh_changes_nothing(retail, first_checksums):
    built = {step["step"] for step in retail.run("--full-refresh")["built"]}

    assert {"transaction_line", "dim_customer", "fct_transaction_line"} < built
    assert checksums(retail) == first_checksums
