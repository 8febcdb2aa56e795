"""The reference project, on one small dirty month that every test here shares."""

import random
import re
import shutil
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest
import yaml

from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse
from lakeweir.cli.session import Session
from lakeweir.generate.answers import read_restated
from lakeweir.generate.score import score
from lakeweir.periods import find_close
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from tests.e2e.lumen_ridge.month import SIZE
from tests.lakehouse import Lakehouse, weir
from tests.unit.outputs.powerbi import examples as power_bi
from tests.unit.transform.catalog.examples import assert_described_and_applied_once

CAUSES = {
    **dict.fromkeys(
        ("casino_vs_wallet", "sportsbook_vs_wallet", "payment_vs_wallet"),
        ("MISSING_IN_WALLET", "MISSING_IN_PRODUCT", "DUPLICATE_POSTING"),
    ),
    "wallet_roll_forward": ("BALANCE_BREAK",),
    "payment_vs_settlement": (
        *("SETTLEMENT_NOT_DUE", "SETTLEMENT_OVERDUE", "PARTIAL_SETTLEMENT", "UNKNOWN_SETTLEMENT"),
    ),
    **dict.fromkeys(
        ("payout_vs_bank", "banking_vs_bank"),
        ("IN_TRANSIT", "MISSING_IN_BANK", "UNIDENTIFIED_BANK_LINE"),
    ),
    "slip_vs_bets": ("SLIP_MISMATCH",),
    "cash_vs_shift": ("CASH_SHORT", "CASH_OVER", "SHIFT_NOT_CLOSED"),
}


def figures(house):
    breaks = house.rows("from ops.reconciliation_breaks order by all")
    return house.contents("silver", "gold") | {"breaks": breaks}


def faults(house):
    project = load_project(Layout(house.root))
    with DuckDBWarehouse(project.layout, project.settings.duckdb) as warehouse:
        return score(project, warehouse).faults


def test_every_planted_fault_is_found_with_its_cause_and_nothing_else_is(demo):
    _, result = demo
    planted = result["faults"]["planted"]
    assert result["faults"] == {
        "planted": planted,
        "found": planted,
        "missed": 0,
        "false_alarms": 0,
    }
    found = {(line["subject"], line["cause"]) for line in result["findings"]}
    assert {(check, cause) for check, causes in CAUSES.items() for cause in causes} <= found
    assert {cause for _, cause in found} >= {
        *("RESEND", "SHORT_READ", "HASH_MISMATCH", "DUPLICATE", "CURRENT", "CHANGED"),
        *("MISSING_KEY", "BAD_VALUE", "NOT_ALLOWED", "PARENT_MISSING", "CONFLICTING_DUPLICATE"),
        *("QUARANTINED", "STALE_VERSION", "AMOUNT_MISMATCH", "CURRENCY_MISMATCH"),
    }


def test_the_planted_restatement_is_what_weir_changes_finds(demo):
    house, result = demo
    key = read_restated(Layout(house.root).answer_key)
    assert {each.cause for each in key} == {"LATE_ROWS", "CORRECTED"}
    planted = Counter()
    for each in key:
        planted[each.table, each.column, each.currency, each.cause] += each.amount
    found = {
        (figure["table"], figure["column"], figure["currency"], part["cause"]): Decimal(
            part["amount"]
        )
        for figure in house.weir("changes", "2026-06", "--json").json["figures"]
        for part in figure["parts"]
    }
    assert found == planted
    scored = [line for line in result["findings"] if line["kind"] == "restatement"]
    assert sum(line["found"] for line in scored) == len(found)
    (june,) = house.weir("period", "list", "--json").json
    assert (result["closed"], june["state"]) == (["2026-06"], "changed")


def test_a_close_keeps_only_reference_data_whole(demo):
    house = demo[0]
    close = find_close(Session(house.root).lake, "2026-06")
    entities = load_project(Layout(house.root)).entities
    whole = {table for table, date in close.dated_by.items() if date is None}
    snapshots = {f"silver.{name}" for name, each in entities.items() if each.kind == "snapshot"}
    assert {table for table in whole if not table.startswith("gold.dim_")} == snapshots
    assert close.dated_by["gold.fct_casino_round"] == "placed_day"


def test_the_demo_and_its_report_say_that_what_fails_is_planted(demo):
    _, result = demo
    assert (result["rungs"]["business"], result["is_planted"]) == ("FAIL", True)
    assert "made-up data are planted" in Path(result["report"]).read_text("utf-8")


def test_every_table_holds_its_grain_and_every_summary_equals_its_fact(demo):
    house, result = demo
    assert list(result["rungs"].values())[:5] == ["PASS", "PASS", "FAIL", "PASS", "PASS"]
    failing = "select distinct cause from ops.reconciliation_results where status = 'FAIL'"
    # In a month this small, one planted row is over 1% of its delivery.
    assert house.rows(f"{failing} and rung <> 'business'") == [("MUCH_QUARANTINED",)]
    gated = house.rows(
        "select model from ops.dq_results where check_name = 'unique_grain' and status = 'PASS'"
    )
    tables = {name.partition(".")[2] for name in house.contents("silver", "gold")} - {"quarantine"}
    assert {model for (model,) in gated} >= tables
    proven = house.rows(
        "select distinct split_part(check_name, '.', 1) from ops.reconciliation_results "
        "where rung = 'gold_to_report'"
    )
    assert len(proven) == 7


def test_every_business_check_is_explained_to_the_penny(demo):
    house, _ = demo
    splits = house.weir("explain", "business", "--json").json["splits"]
    assert {split["check_name"] for split in splits} == set(CAUSES)
    assert {float(split["unexplained"]) for split in splits} == {0}


def test_the_score_drops_when_a_check_is_disabled(demo, tmp_path):
    house = demo[0].copy_to(tmp_path / "blind")
    for file in (house.root / "rules").glob("*.yml"):
        if "slip_vs_bets" in (rules := yaml.load(file.read_text(), yaml.BaseLoader)).get(
            "business_checks", ()
        ):
            del rules["business_checks"]["slip_vs_bets"]
            file.write_text(yaml.safe_dump(rules, sort_keys=False))
    house.weir("run", "--as-of", demo[1]["as_of"])
    lost = sum(line["planted"] for line in demo[1]["findings"] if line["subject"] == "slip_vs_bets")
    assert faults(house)["missed"] == lost > 0


def test_a_duplicated_dimension_row_stops_the_build_before_a_fact_doubles(demo, tmp_path):
    house = demo[0].copy_to(tmp_path / "doubled")
    twice = "{{ ref('shop_history') }} cross join (values (1), (2)) as twice (n)"
    house.edit("dbt/models/gold/retail/dim_shop.sql", "{{ ref('shop_history') }}", twice)
    result = house.run("--as-of", demo[1]["as_of"], status=1)
    assert result["problems"][0]["subject"] == "dim_shop failed the gate unique_grain"
    assert "fct_retail_bet" in {step["step"] for step in result["not_built"]}
    assert house.contents("gold") == demo[0].contents("gold")


@pytest.mark.parametrize("order", ["day by day", "shuffled"])
def test_any_order_of_loading_gives_the_same_figures_without_the_answer_key(demo, tmp_path, order):
    weir("init", tmp_path / "ridge", "--example", "lumen-ridge")
    house = Lakehouse(tmp_path / "ridge")
    house.weir("generate", *SIZE)
    shutil.rmtree(house.root / ".weir/answer-key")
    held = (house.root / "landing").rename(tmp_path / "held")
    shutil.copytree(house.root / ".weir/after-close", held, dirs_exist_ok=True)
    deliveries = sorted(held.glob("*/*"))
    if order == "shuffled":
        random.Random(1).shuffle(deliveries)
        batches = [deliveries[start::3] for start in range(3)]
    else:
        days = {folder: re.search(r"\d{4}-\d\d-\d\d", folder.name)[0] for folder in deliveries}
        batches = [[f for f in deliveries if days[f] == day] for day in sorted({*days.values()})]
    for batch in batches:
        for folder in batch:
            target = house.root / "landing" / folder.relative_to(held)
            target.parent.mkdir(parents=True, exist_ok=True)
            folder.rename(target)
        assert house.weir("run", "--as-of", demo[1]["as_of"]).status in (0, 1)
    assert figures(house) == figures(demo[0])


def test_a_business_check_reaches_the_fact_behind_its_working_model(demo):
    query = (
        "select reconciliation_status from ops.catalog where table_name = 'gold.fct_casino_round'"
    )
    assert demo[0].value(query) == "FAIL"


def test_every_table_and_column_is_described(demo, tmp_path):
    assert_described_and_applied_once(demo[0].copy_to(tmp_path / "ridge"))


@pytest.fixture(scope="module")
def generated(demo, tmp_path_factory):
    return power_bi.generate(demo[0], tmp_path_factory.mktemp("powerbi"))


@pytest.mark.parametrize("claim", power_bi.CLAIMS)
def test_power_bi(claim, generated):
    claim(generated)
