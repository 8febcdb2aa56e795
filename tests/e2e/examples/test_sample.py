"""The story that `make demo` tells, with expectations worked out in Python from the sample."""

import runpy
from collections import Counter, defaultdict
from datetime import date, datetime
from types import SimpleNamespace

import pytest

from tests.e2e.examples.retail import new_project, send_sample
from tests.unit.outputs.powerbi import examples as power_bi
from tests.unit.transform.catalog.examples import assert_described_and_applied_once


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    lakehouse = new_project(tmp_path_factory)
    send_sample(lakehouse)
    cut = lakehouse.run(status=1)
    last_day = lakehouse.value("select max(invoice_date) from gold.mart_daily_sales")
    send_sample(lakehouse, "--repair")
    return SimpleNamespace(
        lakehouse=lakehouse, cut=cut, last_day_while_cut=last_day, repaired=lakehouse.run()
    )


@pytest.fixture(scope="module")
def shop(demo):
    return demo.lakehouse


@pytest.fixture(scope="module")
def lines(shop):
    return runpy.run_path(shop.root / "sample.py")["trade"]()


def is_sale(line):
    return line.invoice.isdigit() and line.quantity > 0


def net_sales(lines, by):
    totals = defaultdict(int)
    for line in lines:
        if is_sale(line) or line.invoice.startswith("C"):
            totals[by(line)] += line.quantity * line.price
    return totals


def attempts(report):
    return sorted((a["delivery"], a["status"], a["cause"] or "") for a in report["attempts"])


def test_the_cut_file_is_rejected_and_holds_up_no_other(demo):
    assert attempts(demo.cut) == [
        ("2011-03", "accepted", ""),
        ("2011-04", "accepted", ""),
        ("2011-05", "accepted", ""),
        ("2011-05", "resent", "RESEND"),
        ("2011-06", "rejected", "SHORT_READ"),
    ]
    assert [problem["cause"] for problem in demo.cut["problems"]] == ["SHORT_READ"]
    assert demo.last_day_while_cut == date(2011, 5, 31)


def test_sending_it_whole_clears_the_problem(demo):
    assert attempts(demo.repaired) == [("2011-06", "accepted", "")]
    assert demo.repaired["problems"] == []


def test_each_bad_row_is_quarantined_with_its_reason(shop):
    assert shop.rows("select reason, column_name from silver.quarantine order by _source_row") == [
        ("MISSING_REQUIRED", "stock_code_as_sent"),
        ("BAD_VALUE", "invoiced_at"),
        ("LOST_PRECISION", "quantity"),
        ("NOT_ALLOWED", "line_type"),
    ]


def test_overlapping_days_count_once_and_repeats_inside_a_file_count_each_time(shop, lines):
    traded = Counter((line.invoice, line.stock_code, line.quantity) for line in lines)
    kept = shop.rows("select invoice, stock_code_as_sent, quantity from silver.transaction_line")

    assert Counter(kept) == traded
    assert max(traded.values()) > 1
    assert shop.value("select count_if(_disposition = 'duplicate') from set_aside.transaction_line")


def test_daily_sales_fall_on_the_uk_date_and_include_lines_without_a_customer(shop, lines):
    daily = shop.rows("select invoice_date::text, net_sales from gold.mart_daily_sales")

    assert dict(daily) == net_sales(lines, by=lambda line: line.invoiced_at[:10])
    assert shop.rows(
        "select invoice_date, invoiced_at::text from gold.fct_transaction_line "
        "where invoice = '800002'"
    ) == [(date(2011, 4, 11), "2011-04-10 23:30:00")]


def test_customer_value_leaves_out_lines_without_a_customer(shop, lines):
    expected = net_sales(lines, by=lambda line: line.customer_id)

    assert expected.pop(None) > 0
    assert (
        dict(shop.rows("select customer_id, net_sales from gold.mart_customer_value")) == expected
    )


def test_product_sales_ignore_the_case_of_a_code_and_leave_out_postage(shop, lines):
    expected = net_sales(lines, by=lambda line: line.stock_code.upper())

    assert expected.pop("POST") > 0
    assert dict(shop.rows("select stock_code, net_sales from gold.mart_product_sales")) == expected


def test_cohorts_count_the_customers_who_come_back(shop, lines):
    months = defaultdict(set)
    for line in filter(is_sale, lines):
        months[line.customer_id].add(datetime.fromisoformat(line.invoiced_at).month)
    del months[None]
    sizes = Counter(map(min, months.values()))
    active = Counter((min(own), month - min(own)) for own in months.values() for month in own)

    assert shop.rows(
        "select month(cohort_month), months_since_first_order, cohort_size, active_customers "
        "from gold.mart_customer_cohorts order by all"
    ) == sorted((cohort, age, sizes[cohort], n) for (cohort, age), n in active.items())


def test_a_customer_who_moves_away_and_back_has_three_stays(shop):
    assert shop.rows(
        "select invoice, customer.country, valid_from::text, valid_to::text, is_current "
        "from gold.dim_customer customer join gold.fct_transaction_line using (customer_key) "
        "where customer.customer_id = 20999 order by valid_from"
    ) == [
        ("800001", "United Kingdom", "2011-03-08 10:15:00", "2011-04-10 23:30:00", False),
        ("800002", "EIRE", "2011-04-10 23:30:00", "2011-06-14 15:40:00", False),
        ("800003", "United Kingdom", "2011-06-14 15:40:00", None, True),
    ]


def test_the_calendar_covers_the_whole_year(shop):
    days = [date.fromordinal(date(2011, 1, 1).toordinal() + n) for n in range(365)]

    assert shop.rows(
        "select calendar_date, month_start, iso_weekday, is_weekend from gold.dim_date order by 1"
    ) == [(day, day.replace(day=1), day.isoweekday(), day.isoweekday() > 5) for day in days]


def test_every_campaign_table_and_row_says_that_it_is_simulated(shop):
    tables = shop.rows(
        "select table_name from duckdb_tables() "
        "where schema_name = 'gold' and table_name like '%campaign%'"
    )

    assert tables
    for (table,) in tables:
        assert "simulated" in table
        assert shop.rows(f"select distinct is_simulated from gold.{table}") == [(True,)]


def test_a_campaign_spends_on_each_day_from_its_first_to_its_last(shop):
    assert shop.rows(
        "select campaign_id, min(spend_date), max(spend_date), sum(spend) "
        "from gold.fct_simulated_campaign_spend group by 1 order by 1"
    ) == shop.rows(
        "select campaign_id, starts_on, ends_on, (ends_on - starts_on + 1) * daily_spend "
        "from seeds.simulated_campaigns order by 1"
    )


def test_the_last_month_arriving_first_gives_the_same_tables(shop, tmp_path_factory):
    other = new_project(tmp_path_factory)
    send_sample(other, "--repair")
    other.run()
    send_sample(other)
    send_sample(other, "--repair")
    other.run()

    assert other.contents("silver", "gold") == shop.contents("silver", "gold")


def test_every_table_and_column_is_described(shop, tmp_path):
    assert_described_and_applied_once(shop.copy_to(tmp_path / "shop"))


@pytest.fixture(scope="module")
def generated(shop, tmp_path_factory):
    return power_bi.generate(shop, tmp_path_factory.mktemp("powerbi"))


@pytest.mark.parametrize("claim", power_bi.CLAIMS)
def test_power_bi(claim, generated):
    claim(generated)
