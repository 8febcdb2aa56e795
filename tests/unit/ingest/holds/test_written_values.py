"""What one file's dates, numbers and ids give away."""

from datetime import date
from decimal import Decimal

import pytest

from lakeweir.ingest.holds.content import content_options
from tests.unit.ingest.files import parquet, workbook
from tests.unit.ingest.values import causes, entity, holds, json_lines, table

JUNE = [f"{day:02}/06/2026" for day in range(1, 31)]
AMOUNT = entity("id: text, amount: money")
PENCE = entity("id: text, amount: {type: money, minor_units: true}")


def dated(order="dmy", kind="date"):
    return entity(f"id: text, day: {kind}", f"file: {{date_order: {order}, century: 2000}}")


@pytest.mark.parametrize(
    ("order", "days"),
    [
        ("dmy", ["06/01/2026", "06/13/2026"]),
        ("mdy", ["1.6.26", "2.6.26", "25.6.26"]),
        ("dmy", ["6-1-2026 9:05 PM", "6-30-2026 11:00 AM"]),
        ("dmy", ["Mon, 06/01/2026", "Mon, 06/15/2026"]),
        ("dmy", ["06/02/2026"] * 3000 + ["06/13/2026"] + ["06/03/2026"] * 3000),
        ("dmy", ["2026-06-01"] * 3000 + ["06/02/2026", "06/13/2026"] + ["2026-06-01"] * 3000),
        ("dmy", JUNE * 20 + ["07/12/2026", "07/13/2026", "07/14/2026"]),
        ("dmy", [*JUNE, "07/01/2026", "07/02/2026", "07/13/2026"]),
        ("dmy", [*JUNE, "07/01/2026", "07/02/2026", "07/03/2026"]),
        ("dmy", ["2026-01-06", "2026-13-06", "2026-14-06"]),
        ("null", ["13/06/2026", "06/14/2026"]),
    ],
)
def test_dates_that_show_another_order_hold_the_file(order, days):
    assert causes(dated(order), table("day", *days)) == ["OTHER_DATE_ORDER"]


@pytest.mark.parametrize(
    ("order", "days"),
    [
        ("dmy", JUNE),
        ("dmy", ["01/06/2026", "31/31/2026", "soon", "30/02/2026", "00/00/0000"]),
        ("dmy", [*JUNE[:14], "06/15/2026", *JUNE[15:]]),
        ("dmy", ["06/15/2026", *JUNE * 20, "06/16/2026"]),
        ("dmy", ["01/01/2026", "01/02/2026", "01/03/2026", "01/04/2026"]),
        ("dmy", ["31/12/24", "31/12/25", "31/12/26"]),
        ("dmy", ["06/01/2026", *JUNE]),
        ("dmy", ["2026-06-01", "2026-06-02", "13/06/2026", "9 Jun 2026"]),
        ("dmy", ["2026-06-01", "2026-13-01"]),
        ("null", ["06/13/2026", "06/14/2026", "06/01/2026"]),
        ("ymd", ["26/06/01", "26/06/13"]),
    ],
)
def test_ordinary_dates_and_a_slip_among_them_hold_nothing(order, days):
    assert causes(dated(order), table("day", *days)) == []


def test_a_hold_names_the_row_and_the_rule():
    (hold,) = holds(dated(), table("day", "06/01/2026", "06/13/2026"))
    assert (hold.file, hold.row) == ("a.csv", 3)
    assert "'06/13/2026'" in hold.detail
    assert "`file.date_order: mdy`" in hold.remedy


@pytest.mark.parametrize(("month_first", "found"), [(True, ["OTHER_DATE_ORDER"]), (False, [])])
def test_a_workbook_that_took_the_first_twelve_days_for_months_is_held(month_first, found):
    cells = [date(2026, day, 6) if month_first else date(2026, 6, day) for day in (1, 2)]
    rows = [[f"k{at}", cell] for at, cell in enumerate([*cells, "13/06/2026"])]
    assert causes(dated(), {"a.xlsx": workbook(S=[["id", "day"], *rows])}) == found


@pytest.mark.parametrize(
    ("mark", "amounts"),
    [
        (".", ["1,250", "99,50"]),
        (".", ["£1.250", "(1.200,75)"]),
        (",", ["1,250", "12.5"]),
        (",", ["1.250", "1,200.75"]),
        (".", ["12,50", "99,50", "7"]),
        (".", ["1.250", "300", "2.500"]),
        (".", ["5"] * 3000 + ["1.250"] + ["5"] * 99 + ["99,50"] + ["5"] * 3000),
        (".", ["5.25"] * 3000 + ["1.250", "99,50"]),
    ],
)
def test_numbers_that_show_the_other_decimal_mark_hold_the_file(mark, amounts):
    rules = entity("id: text, amount: money", f"file: {{decimal_mark: '{mark}'}}")
    assert causes(rules, table("amount", *amounts)) == ["OTHER_DECIMAL_MARK"]


def test_one_column_can_give_away_the_decimal_mark_of_another():
    rules = entity("id: text, amount: money, rate: decimal")
    assert causes(rules, table("amount;rate", "1.250;2", "2.500;1,5")) == ["OTHER_DECIMAL_MARK"]


@pytest.mark.parametrize(
    "amounts",
    [
        ["1,250", "300"],
        ["1,250", "1,200.75", "0.5"],
        ["1.250", "300.000", "0"],
        ["10.00", "20.00", "99,50"],
        ["10", "20", "99,50"],
        ["1,250", "12.50"] * 50 + ["99,50"],
        ["1,250", "1,2,3", "n/a"],
    ],
)
def test_ordinary_numbers_and_a_slip_among_them_hold_nothing(amounts):
    assert causes(AMOUNT, table("amount", *amounts)) == []


@pytest.mark.parametrize("mark", ".,")
def test_typed_numbers_are_in_no_doubt(mark):
    rules = entity("id: text, amount: money", f"file: {{decimal_mark: '{mark}'}}")
    files = {
        "a.json": '[{"id": "a", "amount": 1.250}, {"id": "b", "amount": 300}]',
        "b.parquet": parquet({"id": ["a", "b"], "amount": [Decimal("1.250"), Decimal("99.5")]}),
        "c.xlsx": workbook(S=[["id", "amount"], ["a", 1.125], ["b", 99.5], ["c", 300]]),
    }
    assert causes(rules, files) == []


@pytest.mark.parametrize(
    ("files", "is_held"),
    [
        (table("amount", "25.00", "100.00"), True),
        (json_lines({"amount": 25}, {"amount": 3.99}), True),
        (table("amount", *["25"] * 997, "3.99", "1.5", "7.25"), True),
        (table("amount", *["1050"] * 999, "10.5"), False),
        (table("amount", "1050.0", "2000.0"), False),
        (table("amount", "1,050", "-7"), False),
    ],
    ids=range(6),
)
def test_pounds_where_the_rules_count_pence_hold_the_file(files, is_held):
    assert causes(PENCE, files) == ["OTHER_UNIT"] * is_held


@pytest.mark.parametrize(
    ("ids", "is_held"),
    [
        (["1.23457E+15", "7"], True),
        (["7"] * 500 + ["1,2e+17"] + ["8"] * 500, True),
        (["1.234567890123457E15"], True),
        (["4400123000111220", "4400123000111230", "4400123000999990"], True),
        (["4400123000111220", "4400123000111220"], True),
        (["4400123000111222000"], True),
        (["123457000000", "987654000000"], True),
        (["4400123000111220", "4400123000111221", "4400123000111230"], False),
        (["4400123000111220"], False),
        (["1780000000123000000", "1780000000456000000"], False),
        (["100000000000", "200000000000"], False),
        (["12E45", "1E10", "E+1", "a+b@example.com"], False),
    ],
)
def test_rounded_ids_hold_the_file(ids, is_held):
    text = "id;amount\n" + "".join(f"{each};1.00\n" for each in ids)
    assert causes(AMOUNT, text) == ["DAMAGED_IDS"] * is_held


def test_text_that_is_no_part_of_any_key_may_look_rounded():
    assert causes(entity("id: text, note: text"), table("note", "1.23457E+15")) == []


@pytest.mark.parametrize(
    ("columns", "more", "changes"),
    [
        ("id: text, amount: money", "file: {date_order: dmy}", True),
        ("id: text, amount: money", "currency: {code: EUR}", True),
        ("id: text, amount: money", "where: amount > 0", True),
        ("id: text, amount: money, currency: text", "", True),
        ("id: text, amount: {type: money, minor_units: true}", "", True),
        ("id: text, amount: {type: money, min: '0'}", "max_shrink_percent: 5", False),
    ],
)
def test_values_are_judged_again_only_when_a_rule_that_they_depend_on_changes(
    columns, more, changes
):
    assert (content_options(entity(columns, more)) != content_options(AMOUNT)) == changes


def test_a_dash_for_no_cents_agrees_with_the_total_below_it():
    rules = entity("id: text, amount: money", "file: {decimal_mark: ','}")
    assert causes(rules, table("amount", "1 200,50", "90,-", "7,--") + "Sum;1 297,50\n") == []


@pytest.mark.parametrize(
    ("code", "amounts", "is_held"),
    [
        ("CLP", ["1.250", "12.000"], True),
        ("CLP", ["1250.000", "12.000"], False),
        ("GBP", ["1.250", "12.000"], False),
    ],
)
def test_three_decimals_in_a_currency_without_any_are_thousands(code, amounts, is_held):
    rules = entity("id: text, amount: money", f"currency: {{code: {code}}}")
    assert causes(rules, table("amount", *amounts)) == (["OTHER_DECIMAL_MARK"] if is_held else [])


def test_seconds_where_the_rules_count_milliseconds_are_held():
    rules = entity("id: text, at: {type: timestamp, epoch: ms}")
    assert causes(rules, table("at", "1780090000")) == ["OTHER_UNIT"]
    assert causes(rules, table("at", "1780090000", *["1780090000000"] * 9)) == []
