import pytest

from tests.unit.ingest.dock import ACCEPTED, GOOD, Dock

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


@pytest.mark.parametrize(
    ("header", "advice"),
    [
        ("id,note,Amt,Account", "If amount is now amt, give it `from: [amount, amt]`"),
        ("id,count,Amount (GBP)", "give it `from: [amount, amount_gbp]`"),
        ("id,count,Amount (USD)", "amount_usd is in USD, unlike amount: give it its own entity"),
        ("id,note,ammount", "give it `from: [amount, ammount]`"),
        ("id,Betrag", "give it `from: [amount, betrag]`"),
        ("id,Betrag,Zweck", "zweck. If one was renamed, list it under `from`"),
        ("a,10.00", "name its columns in file.header"),
        ("id amount", "It reads as one column: file.delimiter"),
        ("id,amount,amount", 'Name one under `from`: "amount#1" or "amount#2"'),
    ],
)
def test_a_held_delivery_says_what_has_probably_changed(dock, header, advice):
    dock.drop("payment", "1", f"{header}\n", schema_version="7")
    detail = dock.attempt().detail
    assert detail.startswith("schema_version 7: 1.csv")
    assert advice in detail


def test_a_lone_json_record_with_renamed_columns_is_not_taken_for_a_wrapper(dock):
    dock.drop("payment", "1", {"a.json": '{"payment_id": "a", "amt": 1}'}, rows=1)
    assert "give it `from: [amount, amt]`" in dock.attempt().detail


def test_records_inside_one_object_are_held_until_the_rules_say_where(dock):
    dock.drop("payment", "1", {"a.json": '{"data": [{"id": "a", "amount": 1}]}'}, rows=1)
    assert "name it in file.records" in dock.attempt().detail
    dock.change_rules("file: {}", "file: {records: data}")
    assert dock.verdict() == ACCEPTED
    assert dock.bronze("id", "amount") == [("a", "1")]


@pytest.mark.parametrize(
    ("rows", "doubt"),
    [
        ("a,1,x\nb,2,y\n", "the header has 2 fields and each row 3"),
        ('"a,1"\n', "each row is one field"),
    ],
)
def test_a_file_in_which_no_row_fits_the_header_says_so(dock, rows, doubt):
    dock.drop("payment", "1", f"id,amount\n{rows}")
    dock.sweep()
    assert doubt in dock.warnings()["doubtful_rows"]


def test_a_new_column_warns_and_says_if_it_looks_like_one_that_has_gone(dock):
    dock.drop("payment", "1", "id,amount,Qty Sold,colour\na,1,2,red\n")
    dock.sweep()
    assert dock.warnings() == {
        "undeclared_columns": "kept in Bronze only: "
        "colour, qty_sold (is it qty? List it under `from`)"
    }


@pytest.mark.parametrize(
    ("columns", "text", "total"),
    [
        ("amount: {type: money, from: Sum#2}", "id,Sum,Sum\na,1,2\n", 2),
        ("amount: {type: money, from: Sum#1}", "id,Sum,Sum\na,1,2\n", 1),
        ("amount: money, n: {type: text, from: amount#2}", "id,amount,amount\na,1,2\n", 1),
        ("amount: {type: money, from: Sum#2}", "id,Sum#1,Sum #2\na,1,2\n", 2),
    ],
    ids=["the second", "the first", "the first, once the second is read", "spelled just so"],
)
def test_a_repeated_header_binds_by_its_number(dock, columns, text, total):
    dock.change_rules("amount: money", columns)
    dock.drop("payment", "1", text, totals=[{"column": "amount", "sum": total}])
    assert dock.verdict() == ACCEPTED


def test_a_nested_key_binds_by_its_path_and_a_null_object_is_no_new_column(dock):
    dock.change_rules("amount: money", "amount: {type: money, from: data.amount}")
    text = '[{"id": "a", "data": {"amount": 2.5}}, {"id": "b", "data": null}]'
    dock.drop("payment", "1", {"a.json": text}, rows=2, totals=[{"column": "amount", "sum": 2.5}])
    assert dock.verdict() == ACCEPTED
    assert dock.warnings() == {}


@pytest.mark.parametrize(
    ("header", "verdict"), [("id,amount,day,time", ACCEPTED), ("id,amount,day", HELD)]
)
def test_a_joined_column_needs_each_of_its_headers(dock, header, verdict):
    dock.change_rules("money,", "money, at: {type: timestamp, join: [day, time], required: true},")
    dock.drop("payment", "1", f"{header}\n")
    assert (dock.verdict(), dock.warnings()) == (verdict, {})


def test_a_needed_value_that_is_not_above_the_header_holds_the_delivery(dock):
    dock.change_rules("file: {}", r"file: {above_header: {id: 'Account (\d+)'}}")
    dock.drop("payment", "1", "Konto 7\namount\n1\n", rows=1)
    assert "No line above the header matches file.above_header.id" in dock.attempt().detail
    dock.change_rules("Account", "Konto")
    assert (dock.verdict(), dock.bronze("id", "amount")) == (ACCEPTED, [("7", "1")])


@pytest.mark.parametrize(
    ("header", "verdict"), [("id,op", ACCEPTED), ("id,op,qty", HELD), ("id,op,amt", HELD)]
)
def test_only_a_file_of_nothing_but_delete_markers_may_lack_its_money(dock, header, verdict):
    dock.change_rules("file: {}", "deleted_when: op = 'D'")
    dock.change_rules("amount: money", "op: text, amount: money")
    dock.drop("payment", "1", f"{header}\n")
    assert dock.verdict() == verdict
