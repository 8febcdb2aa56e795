"""Each gate that the example declares is seen to fail, on bad input or on a broken model."""

import pytest

from tests.e2e.examples.retail import HEADER, RULES, failing_gates, new_project, send_sample

GOLD = "dbt/models/gold"
BUILT_IN = {
    "unique_grain",
    "rows_match_files",
    "unique_source_rows",
    "within_bronze",
    "lookalike_lines",
    "undeclared_columns",
}

# Careless edits as (file, old, new), and the gates that must stop them.
MISTAKES = {
    "amounts lose their sign and write-offs become sales": (
        [
            (RULES, "compute: quantity * price", "compute: abs(quantity) * price"),
            (RULES, "when quantity <= 0 then", "when quantity = 0 then"),
        ],
        {
            ("transaction_line", "amount_is_quantity_times_price"),
            ("transaction_line", "sale_quantity_is_positive"),
        },
    ),
    "dimensions lose rows and the fact rounds its amounts": (
        [
            (f"{GOLD}/sales/dim_date.sql", "12, 31)", "5, 31)"),
            (f"{GOLD}/sales/dim_product.sql", "left join", "inner join"),
            (f"{GOLD}/sales/dim_customer.sql", "is distinct from", "<>"),
            (
                f"{GOLD}/sales/fct_transaction_line.sql",
                "classified.amount,",
                "round(classified.amount, 2) as amount,",
            ),
        ],
        {
            ("fct_transaction_line", "date_exists"),
            ("fct_transaction_line", "product_exists"),
            ("fct_transaction_line", "customer_exists"),
            ("fct_transaction_line", "customer_history_covers_the_line"),
            ("fct_transaction_line", "amount_is_quantity_times_price"),
        },
    ),
    "seeds are mistyped and old stays are left open": (
        [
            ("dbt/seeds/non_product_codes.csv", "POST,postage", "POST,postage\nPOST,fee"),
            ("dbt/seeds/simulated_campaigns.csv", "2011-01-23", "2010-01-23"),
            (f"{GOLD}/sales/dim_customer.sql", "stays.valid_to is null as", "true as"),
        ],
        {
            ("dim_product", "unique_grain"),
            ("dim_simulated_campaign", "campaign_ends_after_it_starts"),
            ("dim_customer", "history_ends_in_the_current_country"),
        },
    ),
    "cohorts go by the last order": (
        [
            (
                f"{GOLD}/marts/mart_customer_value.sql",
                "month_start('totals.first_order_date')",
                "month_start('totals.last_order_date')",
            )
        ],
        {("mart_customer_cohorts", "whole_cohort_orders_in_its_first_month")},
    ),
}
TOO_MANY_BAD_ROWS = ("transaction_line", "max_quarantined_percent")
DUPLICATES = ("transaction_line", "no_exact_duplicate_lines")


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    lakehouse = new_project(tmp_path_factory)
    send_sample(lakehouse)
    send_sample(lakehouse, "--repair")
    lakehouse.run()
    return lakehouse


@pytest.fixture
def shop(sound, tmp_path):
    return sound.copy_to(tmp_path / "shop")


@pytest.mark.parametrize(("edits", "gates"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_fails_its_gates_and_is_not_published(shop, edits, gates):
    before = shop.contents("silver", "gold")
    for edit in edits:
        shop.edit(*edit)

    report = shop.run(status=1)

    assert failing_gates(report, "error").keys() == gates
    after = shop.contents("silver", "gold")
    stopped = {step["step"] for step in report["not_built"]}
    assert stopped >= {model for model, _ in gates}
    assert all(after[table] == before[table] for table in before if table.split(".")[1] in stopped)


def test_a_file_with_too_many_bad_rows_leaves_gold_as_it_was(shop):
    before = shop.contents("gold")
    good = "810001,10101,HERON TEA TOWEL,2,2011-07-01 09:00:00,2.95,20001,United Kingdom"
    shop.drop("transaction_line", "2011-07", "\n".join([HEADER, good, good.replace("2.95", "")]))

    assert failing_gates(shop.run(status=1), "error").keys() == {TOO_MANY_BAD_ROWS}
    assert shop.contents("gold") == before


def test_exact_duplicates_warn_and_stop_nothing(sound):
    report = sound.weir("status", "--json").json

    assert failing_gates(report, "warn").keys() == {DUPLICATES}
    assert report["ok"]


def test_no_declared_gate_is_left_untried(sound):
    gates = sound.weir("status", "--json").json["gates"]
    declared = {(gate["model"], gate["name"]) for gate in gates if gate["name"] not in BUILT_IN}
    tried = {gate for _, failing in MISTAKES.values() for gate in failing}

    assert declared - tried == {TOO_MANY_BAD_ROWS, DUPLICATES}


def test_the_ladder_finds_wrong_figures_that_pass_every_gate(shop):
    for file, old, new in [
        ("sales/fct_transaction_line", "'cancellation')", "'cancellation', 'bad_debt')"),
        ("marts/mart_daily_sales", "where is_trade", "where is_trade and customer_id is not null"),
        ("marts/mart_product_sales", " and is_product", ""),
        ("marts/mart_customer_value", "sum(net_sales)", "sum(abs(net_sales))"),
        ("marts/mart_customer_cohorts", "sum(amount)", "sum(price)"),
    ]:
        shop.edit(f"{GOLD}/{file}.sql", old, new)

    report = shop.run(status=1)

    assert failing_gates(report, "error") == {}
    assert {(c["rung"], c["check_name"]) for c in report["checks"] if c["status"] == "FAIL"} >= {
        ("silver_to_gold", "fct_transaction_line.net_sales"),
        ("gold_to_report", "mart_daily_sales.net_sales"),
        ("gold_to_report", "mart_product_sales.rows"),
        ("gold_to_report", "mart_customer_value.net_sales"),
        ("gold_to_report", "mart_customer_cohorts.gross_sales"),
    }
