"""The recipes' files, delivered by the page's own commands. Totals were added up from the files."""

import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
import yaml

from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from tests.lakehouse import Lakehouse

CHECKOUT = Path(__file__).parents[3]
RECIPES = CHECKOUT / "examples/recipes"
PAGE = (CHECKOUT / "docs/guides/recipes.md").read_text("utf-8")

TOTALS = {
    "select currency, count(*), sum(amount), sum(refunded) from silver.charge group by 1": {
        "GBP": "2 174.99 25.00",
        "JPY": "1 1050 0",
        "KWD": "1 1.050 0",
    },
    "select gross_currency, sum(gross_credit) from silver.settlement_line "
    "where type = 'Settled' group by 1": {"EUR": "1449.00", "GBP": "80.00"},
    "select type, count(*), sum(net) from silver.settlement_line group by 1": {
        "Settled": "3 1537.48",
        "Refunded": "1 -50.00",
        "Fee": "2 -0.24",
        "MerchantPayout": "1 -1487.24",
    },
    "select currency, sum(gross), sum(fee), sum(net) from silver.wallet_activity group by 1": {
        "USD": "3000.00 -384.40 2615.60",
        "EUR": "89.00 -3.38 85.62",
    },
    "select currency, count(*), sum(total) from silver.shop_order group by 1": {"GBP": "3 253.39"},
    "select order_number, count(*), sum(amount) from silver.order_line group by 1": {
        "#1001": "2 126.04",
        "#1002": "3 55.45",
        "#1003": "1 64.00",
    },
    "select account, count(*), sum(paid_in), sum(paid_out), sum(amount) from silver.uk_bank_line "
    "group by 1": {"40417": "8 3828.81 2133.23 1695.58", "99999": "5 1488.31 102.98 1385.33"},
    "select currency, count(*), sum(amount) from silver.german_bank_line group by 1": {
        "EUR": "5 1119.24"
    },
    "select currency, count(*), sum(amount) from silver.statement_line group by 1": {
        "EUR": "4 -464.35",
        "USD": "2 820.50",
    },
    "select counterparty, count(*), sum(amount) from silver.card_line group by 1": {
        "PAPER & INK": "2 -30.50",
        "WEB HOSTING": "1 -19.00",
    },
    "select category, count(*), sum(amount) from silver.expense group by 1": {
        "Travel": "2 197.00",
        "Meals": "1 23.15",
        "Software": "1 59.99",
    },
    "select _source_file, count(*), sum(commission) from silver.commission group by 1": {
        "commissions-june.zip#north.csv": "2 25.65",
        "commissions-june.zip#south.csv": "1 31.10",
    },
    "select till, count(distinct _delivery), sum(amount) from silver.takings group by 1": {
        "front": "2 800.40",
        "cafe": "2 193.70",
    },
    "select plan, subscription_id, price from silver.subscription": {
        "team": "501 49.00",
        "business": "503 199.00",
        "starter": "505 7.50",
    },
}


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)


def arguments(command):
    """As a shell would expand them."""
    for word in shlex.split(command)[1:]:
        yield from sorted(map(str, Path().glob(word))) if "*" in word else [word]


def run_recipes(house):
    """With one more statement, of another account, from which a line of 780.25 was removed."""
    for part in ("rules", "files"):
        shutil.copytree(RECIPES / part, house.root / part)
    shutil.copy(RECIPES / "weir.yml", house.root)
    statement = (RECIPES / "files/uk-statement-8-to-30-june.csv").read_bytes()
    house.write("cut.csv", re.sub(b'"12 Jun.*\n', b"", statement).replace(b"40417", b"99999"))
    with chdir(house.root):
        for command in (*"".join(blocks("sh")).splitlines(), "weir deliver uk_bank_line cut.csv"):
            if command.startswith("python "):
                subprocess.run(command.replace("python", sys.executable, 1), shell=True, check=True)
                continue
            said = house.weir(*arguments(command))
            assert said.status == 0, said.err
    return house.run(status=1)


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    house = Lakehouse(tmp_path_factory.mktemp("recipes"))
    return house, run_recipes(house)


def test_the_page_shows_the_projects_own_rules():
    rules = [file.read_text("utf-8") for file in (RECIPES / "rules").iterdir()]
    assert sorted(blocks("yaml")) == sorted(rules)


def test_every_recipe_loads_to_its_exact_totals(loaded):
    house, _ = loaded
    assert house.rows("from silver.quarantine") == []
    for query, totals in TOTALS.items():
        expected = {name: [*map(Decimal, figures.split())] for name, figures in totals.items()}
        assert {name: figures for name, *figures in house.rows(query)} == expected, query


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("max(changed_at) from silver.charge", "2026-06-10 08:15"),
        ("min(booked_at) from silver.settlement_line", "2026-03-28 21:41:09"),
        ("max(booked_at) from silver.settlement_line", "2026-03-30 00:00:04"),
        ("min(happened_at) from silver.wallet_activity", "2026-03-07 00:45:10"),
        ("max(happened_at) from silver.wallet_activity", "2026-03-11 13:00:03"),
        ("max(created_at) from silver.shop_order", "2026-06-09 23:20:41"),
        ("max(committed_at) from silver.subscription", "2026-06-09 09:58:00.25"),
    ],
)
def test_times_are_stored_in_utc(loaded, query, expected):
    house, _ = loaded
    assert house.value(f"select {query}") == datetime.fromisoformat(expected)


def test_german_text_and_dates_are_read_as_they_were_written(loaded):
    house, _ = loaded
    query = "select booked_on, purpose from silver.german_bank_line where amount = -89"
    assert house.rows(query) == [(date(2026, 6, 11), "Abschlag 89 € Strom")]


def test_the_balance_finds_the_removed_line_and_nothing_else_is_wrong(loaded):
    house, report = loaded
    (problem,) = report["problems"]
    assert problem["cause"] == "BALANCE_BREAK"
    (split,) = house.weir("explain", "uk_bank_line.roll_forward", "--json").json["splits"]
    (gap,) = (item for share in split["shares"] for item in share["items"])
    assert abs(Decimal(gap["amount"])) == Decimal("780.25")
    assert all("cut.csv" in place for place in gap["places"])
    assert report["rungs"]["business"] == "PASS"


def test_a_small_sample_keeps_an_account_whole_so_that_its_balance_rolls(loaded, monkeypatch):
    house, _ = loaded
    entities = {
        name: {"columns": {column: {"personal": "none"} for column in entity.columns}}
        for name, entity in load_project(Layout(house.root)).entities.items()
    }
    house.write("catalog/all.yml", yaml.dump({"entities": entities}))
    monkeypatch.setenv("WEIR_MASK_KEY", "made up " * 5)
    sample = house.weir("sample", "--masked", "--percent", "0.01", "--json").json
    rows = {each["entity"]: each["rows"] for each in sample["entities"]}
    assert (rows["german_bank_line"], rows["wallet_activity"]) == (5, 1)
    assert rows["uk_bank_line"] in (11, 5)
