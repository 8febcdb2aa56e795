"""Lines without a key, and the decisions about them, as downloads overlap and rules change."""

import shutil
from pathlib import Path

import pytest

from tests.unit.reconcile.matching import banks
from tests.unit.reconcile.matching.banks import AS_OF, HEADER

# As Lakeweir 0.1.0 wrote them for these files: Quay is matched to A2, and A1 and both fees are
# written off, one of the fees twice.
FIRST_FORMAT = Path(__file__).with_name("first_format")
OPEN = "select amount, place from ops.reconciliation_breaks order by all"
WRITTEN_OFF = "select sum(amount) from ops.break_decisions where action = 'accept' and applies"


def line(row):
    return f"their line without a key: statement.csv row {row} in march"


def decide(house, *words):
    return house.weir("break", *words, "--reason", "agreed")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    house = banks.create(tmp_path_factory.mktemp("banks"))
    house.run(*AS_OF, status=1)
    return house


@pytest.fixture(scope="module")
def settled(built, tmp_path_factory):
    house = built.copy_to(tmp_path_factory.mktemp("settled") / "books")
    listed = house.weir("break", "list", "--json").json
    (orchard,) = (each["item_key"] for each in listed if each["amount"] == "-300.00")
    (refund,) = (each["item_key"] for each in listed if each["amount"] == "300.00")
    for _ in range(2):
        assert decide(house, "match", "paid", orchard, "A1").status == 0
        assert decide(house, "match", "paid", "A2", line(5)).status == 0
        assert decide(house, "accept", "paid", line(3), line(4), refund).status == 0
    house.run(*AS_OF, status=1)
    assert decide(house, "accept", "paid", "A1").status == 0
    banks.download_again(house)
    house.run(*AS_OF)
    return house


@pytest.fixture
def house(settled, tmp_path):
    return settled.copy_to(tmp_path / "books")


def test_lines_of_two_tables_at_one_place_are_two_items_and_each_names_its_place(built):
    rows = {amount: place for amount, place in built.rows(OPEN) if abs(amount) == 300}
    assert rows == dict.fromkeys((-300, 300), "statement.csv row 2 in march")
    assert built.weir("break", "list").out.count("statement.csv row") == 5
    assert "theirs: statement.csv row 5 in march" in built.weir("explain", "paid", "--limit", 9).out
    assert "Name one by that key" in decide(built, "accept", "paid", line(2)).err


def test_decisions_survive_an_overlapping_download_and_count_once(settled):
    assert settled.value("select count(*) from silver.north where _delivery = 'april'") == 5
    assert (settled.rows(OPEN), settled.value(WRITTEN_OFF)) == ([], 4 + 4 + 300 + 10)
    told = settled.weir("explain", "paid", "--limit", 9).out
    assert "theirs: export.csv row 6 in april" in told
    assert told.count(" matched by ") == 2


def test_decisions_survive_a_new_column_and_a_new_name_for_their_check(house):
    house.edit("dbt/models/banks.sql", "'day, ", "'1 as version, day, ")
    house.edit("rules/rules.yml", "  paid:", "  receipts:\n    renamed_from: paid")
    house.run(*AS_OF)
    assert (house.rows(OPEN), house.value(WRITTEN_OFF)) == ([], 318)
    assert house.rows("select distinct check_name from ops.break_decisions") == [("receipts",)]


def test_decisions_of_a_check_that_is_gone_are_a_problem_until_they_are_withdrawn(house):
    rules = house.root / "rules/rules.yml"
    rules.write_text(rules.read_text().partition("business_checks")[0])
    (problem,) = house.run(*AS_OF, status=1)["problems"]
    assert problem["cause"] == "CHECK_NOT_DECLARED"
    assert "`renamed_from: paid`" in problem["detail"]
    assert "withdraw 6 decisions" in decide(house, "withdraw", "paid", "--all").out
    house.run(*AS_OF)
    assert house.rows("select distinct action from ops.break_decisions") == [("withdraw",)]


def test_two_checks_cannot_claim_the_same_decisions(house):
    house.edit("rules/rules.yml", "  paid:", "  paid: &paid")
    rules = house.root / "rules/rules.yml"
    rules.write_text(rules.read_text() + "  copy: {<<: *paid, renamed_from: paid}\n")
    assert "belong to the check paid already" in house.weir("check").err


def test_a_decision_whose_line_is_gone_is_reported_and_takes_no_other_line(house):
    corrected = HEADER + "2026-03-09,Mill,A3,80.00\n2026-03-09,Refund,,-290.00\n"
    house.drop("south", "corrected", corrected, supersedes="march")
    checks = house.run(*AS_OF, status=1)["checks"]
    assert [c["cause"] for c in checks if c["check_name"] == "paid.decisions"] == [
        "UNUSED_DECISION"
    ]
    assert (house.rows(OPEN), house.value(WRITTEN_OFF)) == (
        [(290, "corrected.csv row 3 in corrected")],
        18,
    )
    assert "write-off of 300.00 for 'their line" in house.weir("break", "list").err
    assert "1 decision applies to nothing" in house.weir("explain", "paid").out
    assert house.weir("report").status == 0

    key = house.value("select item_key from ops.break_decisions where not applies")
    assert "withdraw 1 decision" in decide(house, "withdraw", "paid", key).out
    assert house.weir("break", "list").err == ""


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("paid",), "Give either"),
        (("paid", "A1", "--all"), "Give either"),
        (("paid", "A3"), "No decision of paid names 'A3'"),
        (("payd", "--all"), "payd has no such decisions"),
    ],
)
def test_a_withdrawal_of_nothing_is_refused(settled, words, message):
    said = decide(settled, "withdraw", *words)
    assert (said.status, message in said.err) == (2, True)


def test_decisions_that_name_file_and_row_find_their_lines_after_those_have_moved(built, tmp_path):
    house = built.copy_to(tmp_path / "books")
    house.as_before_the_chain()
    shutil.copytree(FIRST_FORMAT, house.root / ".weir/lake/break-decisions")
    banks.download_again(house)
    house.run(*AS_OF, status=1)
    assert house.rows(OPEN) == [
        (-300, "export.csv row 3 in april"),
        (300, "statement.csv row 2 in march"),
    ]
    assert house.value(WRITTEN_OFF) == 310 + 4 + 4
    assert house.value("select bool_and(applies) from ops.break_decisions")
