import pytest

from tests.intake.dock import ACCEPTED, GOOD, Dock

HELD = ("held", "SCHEMA_DRIFT")


@pytest.mark.parametrize(
    ("text", "detail"),
    [
        ("ref,amount\na,1\n", "has no column for id; its columns are ref, amount"),
        ("id,amt\na,1\n", "has no column for amount"),
        ("id,amt\n", "has no column for amount"),
        ("id,amount,Amount\na,1,2\n", "amount could be read from amount or amount#2"),
    ],
)
def test_a_needed_column_that_is_absent_or_doubled_holds_the_delivery(dock, text, detail):
    dock.drop("payment", "1", text, totals=[{"column": "amount", "sum": 1 if "1" in text else 0}])
    attempt = dock.attempt()
    assert (attempt.status, attempt.cause) == HELD
    assert detail in attempt.detail


def test_a_changed_rule_releases_a_held_delivery(dock):
    dock.drop("payment", "1", "id,Amt\na,1\n")
    assert dock.verdict() == HELD
    dock.change_rules("amount: money", "amount: {type: money, from: [amount, amt]}")
    assert dock.verdict() == ACCEPTED
    assert dock.bronze("amt") == ["1"]


def test_an_optional_column_may_be_absent_and_an_undeclared_one_is_kept(dock):
    dock.drop("payment", "1", "I.D.,amount,Größe,,\na,1,XL,,\n")
    assert dock.verdict() == ACCEPTED
    assert dock.ledger.accepted()[0].reading.sources[0].columns == ("i_d", "amount", "grösse")


@pytest.mark.parametrize(
    "entity",
    [
        "currency: {code: GBP}, columns: {id: text, n: decimal, net: {type: money, compute: n}}",
        "currency: {column: ccy}, columns: {id: text, ccy: text, amount: money}",
        "columns: {item: text, size: integer}",
    ],
    ids=["an input of computed money", "the currency", "every column"],
)
def test_a_delivery_is_held_when_it_lacks(tmp_path, entity):
    rules = f"source: s\nentities:\n  line: {{kind: lines, files_overlap: false, {entity}}}"
    dock = Dock(tmp_path, rules)
    dock.drop("line", "1", GOOD)
    assert dock.verdict() == HELD
