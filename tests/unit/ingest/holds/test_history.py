"""What shows only beside the entity's other deliveries."""

import random
from datetime import date, timedelta
from itertools import cycle

import pytest

from lakeweir.ingest.holds.history import unlike_the_others
from lakeweir.ingest.holds.history.amounts import unlike_the_last
from tests.unit.ingest.files import workbook
from tests.unit.ingest.values import accepted, causes, entity, json_lines, table, unlike

AMOUNT = entity("id: text, amount: money")
PENCE = entity("id: text, amount: {type: money, minor_units: true}")
DATED = entity("id: text, day: date", "file: {date_order: dmy, century: 2000}")
POUNDS = table("amount", "10.50", "20.00", "3.99")
MAY = table("day", "27/05/2026", "28/05/2026", "29/05/2026")


def ids(*values):
    return "id,amount\n" + "".join(f"{value},1.00\n" for value in values)


@pytest.mark.parametrize(
    ("deliveries", "held"),
    [
        ([ids("00123", "00124"), ids("123", "125")], [2]),
        ([ids("123"), ids("00123"), ids("124")], [1, 3]),
        ([ids("1"), ids("2"), ids("3"), ids("4"), ids("0004")], [5]),
        ([ids("001", "002", "003", "3", "4", "5")], [1]),
        ([ids("1001"), ids("1001.0")], [2]),
        ([ids("3-1", "3-2"), ids("2026-03-01", "2026-03-02")], [2]),
        ([ids("01-Mar", "Mar-45", "13-40")], [1]),
        ([ids("2026-03-01"), ids("2026-03-02", "2026-03-02b")], []),
        ([ids("3-1", "3-2"), ids("Inv-12", "4-1")], []),
        ([ids("0998", "0999"), ids("1000", "1001")], []),
        ([ids("0", "9"), ids("10", "11"), ids("A7")], []),
    ],
)
def test_ids_that_a_spreadsheet_has_rewritten_are_held(deliveries, held):
    assert unlike(AMOUNT, *deliveries) == dict.fromkeys(held, "DAMAGED_IDS")


def test_leading_zeros_mean_nothing_to_an_integer():
    assert unlike(entity("id: integer, amount: money"), ids("007"), ids("7")) == {}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (table("amount", "1050", "399"), "OTHER_UNIT"),
        (json_lines({"amount": 1250}, {"amount": -799}), "OTHER_UNIT"),
        (table("amount", *["1050.00", "399.00"] * 5), "OTHER_UNIT"),
        (table("amount", *["10.50"] * 3, *["1050"] * 3), "OTHER_UNIT"),
        ({"a.csv": POUNDS, "b.csv": table("amount", "1050", "399")}, "OTHER_UNIT"),
        (table("amount", "12", "30"), None),
        (table("amount", "1050"), None),
        (table("amount", "1050.00", "399.00"), None),
        (table("amount", "1050.25", "399"), None),
        (table("amount", "5000", "4000", "2500"), None),
    ],
    ids=range(10),
)
def test_pounds_that_become_pence_are_held(files, cause):
    assert unlike(AMOUNT, POUNDS, files) == ({2: cause} if cause else {})


def test_yen_are_no_pence():
    rules = entity("id: text, ccy: text, amount: money", "currency: {column: ccy}")
    files = table("ccy;amount", "GBP;10.50", "GBP;3.99"), table("ccy;amount", "JPY;1050", "JPY;399")
    assert unlike(rules, *files) == {}


def test_pence_that_become_whole_pounds_show_in_their_size():
    pence, pounds = (table("amount", *(n * unit for n in range(10, 40))) for unit in (100, 1))
    assert unlike(PENCE, pounds, pence) == {1: "OTHER_UNIT"}


def test_thousands_that_all_read_as_decimals_are_held():
    usual, grouped = table("amount", "1250.00", "980.50"), table("amount", "1.250", "2.500")
    assert unlike(AMOUNT, usual, grouped) == {2: "OTHER_DECIMAL_MARK"}


@pytest.mark.parametrize(
    ("others", "days", "is_held"),
    [
        ([MAY], ["06/01/2026", "06/02/2026", "06/03/2026"], True),
        ([MAY], ["06/01/2026", "06/02/2026"], True),
        ([MAY], ["26/06/01", "26/06/02", "26/06/03"], True),
        ([table("day", "28/05/2026"), table("day", "29/05/2026")], ["06/01/2026"], True),
        ([MAY], ["01/06/2026", "02/06/2026", "03/06/2026"], False),
        ([MAY], ["01/06/2026", "01/07/2026", "01/08/2026"], False),
        ([MAY], ["06/01/2026"], False),
        (
            [table("day", "15/04/2026", "15/05/2026")],
            ["06/01/2026", "06/02/2026", "06/03/2026"],
            False,
        ),
    ],
)
def test_dates_that_fit_the_other_days_only_in_another_order_are_held(others, days, is_held):
    found = unlike(DATED, table("day", *days), *others)
    assert found == ({1: "OTHER_DATE_ORDER"} if is_held else {})


FIRSTS = ["01/01/2026", "01/02/2026", "01/03/2026", "01/04/2026"]
NOW_AND_THEN = ["20/12/2025", "28/12/2025"]
EVERY_DAY = ["29/12/2025", "30/12/2025", "31/12/2025"]


@pytest.mark.parametrize(
    ("before", "days", "is_held"),
    [
        (NOW_AND_THEN, FIRSTS, False),
        (NOW_AND_THEN, FIRSTS[1:], False),
        (NOW_AND_THEN, ["01/01/2026", "01/04/2026", "01/07/2026", "01/10/2026"], False),
        (NOW_AND_THEN, ["01/02/2026", "01/05/2026", "01/09/2026"], True),
        (EVERY_DAY, FIRSTS, True),
    ],
    ids=["monthly", "from February", "quarterly", "uneven", "after daily lines"],
)
def test_the_first_of_each_month_is_believed_unless_the_other_dates_are_daily(
    before, days, is_held
):
    held = ["OTHER_DATE_ORDER"] if is_held else []
    assert [*unlike(DATED, table("day", *before), table("day", *days)).values()] == held
    assert causes(DATED, table("day", *before, *days)) == held


def test_the_first_of_each_month_is_believed_beside_a_whole_january():
    january = table("day", *(f"{day:02}/01/2026" for day in range(1, 32)))
    assert unlike(DATED, january, table("day", *FIRSTS)) == {}


def test_the_first_of_each_month_is_held_beside_a_date_in_the_other_order():
    assert causes(DATED, table("day", *FIRSTS, "01/13/2026")) == ["OTHER_DATE_ORDER"]


@pytest.mark.parametrize("seed", range(12))
def test_an_ordinary_run_of_files_holds_nothing(seed):
    chance = random.Random(seed)
    rules = entity("id: text, day: date, amount: money", "file: {date_order: dmy}")
    spell = chance.choice(["{:.2f}".format, "{:,.2f}".format, "{:.10g}".format])
    day, days_each, files = date(2026, 1, 1), chance.choice([1, 7, 30]), []
    for _ in range(25):
        count = chance.choice([1, 2, 3, 30])
        days = (day + timedelta(chance.randrange(days_each)) for _ in range(count))
        amounts = (
            round(chance.lognormvariate(4, 1.5), chance.choice([0, 2])) for _ in range(count)
        )
        rows = (f"{d:%d/%m/%Y};{spell(a)}" for d, a in zip(days, amounts, strict=True))
        files.append(table("day;amount", *rows))
        day += timedelta(days_each)
    assert [cause for file in files for cause in causes(rules, file)] == []
    assert unlike(rules, *files) == {}


SERIES = ["AB-17", "AB-18", "AB-19"]
UUIDS = ["0f8fad5b-d9cb-469f", "7c9e6679-7425-40de", "e4eaaaf2-d142-11e1"]


@pytest.mark.parametrize(
    ("first", "second", "is_held"),
    [
        (SERIES, [f"'{key}" for key in SERIES], True),
        (SERIES, [f'"=""{key}"""' for key in SERIES], True),
        (SERIES, ["ab-18"], True),
        (["17", "18", "19"], ["#18", "#20"], True),
        (["Ann", "Bob", "Eve"], ["ANN", "BOB", "EVE"], True),
        (UUIDS, [key.upper() for key in UUIDS[1:]], True),
        (SERIES, ["ab-20", "ab-21"], False),
        (SERIES, ["cd-17", "cd-18"], False),
        (["INV-1", "PAY-9"], ["ord-4", "ord-5"], False),
        (["1000", "1009"], ["1001-1", "1001-2"], False),
        (["a1Xb", "k9Qz", "Zz7y"], ["m4pq"], False),
    ],
    ids=range(11),
)
def test_keys_that_come_again_in_another_spelling_are_held(first, second, is_held):
    assert unlike(AMOUNT, ids(*first), ids(*second)) == ({2: "DAMAGED_IDS"} if is_held else {})


def test_a_key_that_is_computed_may_come_in_any_case():
    rules = entity("id: text, ref: {type: text, compute: upper(id)}, amount: money", "key: ref")
    assert unlike(rules, ids(*SERIES), ids("ab-18")) == {}


SIGNED = table("amount", "-10.50", "-20.00", "-3.99", "7.25")
SIZES = ["1.10", "2.20", "3.30", "4.40", "5.50", "6.60"]


def beside(header, *values):
    return table(f"amount;{header}", *map(";".join, zip(SIZES, cycle(values))))


@pytest.mark.parametrize(
    ("first", "second", "is_held"),
    [
        (SIGNED, beside("way", "D", "C"), True),
        (SIGNED, beside("way", "Debit"), True),
        (SIGNED, beside("way", "", "", "CR"), True),
        (SIGNED, beside("suunta", "otto", "pano"), True),
        (SIGNED, table("amount", *SIZES), False),
        (SIGNED, beside("shop", "Leeds", "York", "Hull"), False),
        (SIGNED, table("amount;way", "-1.10;D", "2.20;C"), False),
        (SIGNED, beside("card_type", "debit", "credit"), False),
        (table("amount", "-1.00", *SIZES), beside("channel", "web", "shop"), False),
        (POUNDS, beside("grade", "C", "D"), False),
    ],
    ids=range(10),
)
def test_a_sign_that_moves_to_a_new_column_is_held(first, second, is_held):
    assert unlike(AMOUNT, first, second) == ({2: "SCHEMA_DRIFT"} if is_held else {})


def test_debits_and_credits_are_not_added_up_even_in_a_first_file():
    assert causes(AMOUNT, beside("way", "DR", "CR")) == ["SCHEMA_DRIFT"]
    assert causes(AMOUNT, beside("way", *["Dr"] * 5, "Cr")) == ["SCHEMA_DRIFT"]
    assert causes(entity("id: text, amount: money, way: text"), beside("way", "DR", "CR")) == []
    two_sided = entity("id: text, debit: money, credit: money")
    assert causes(two_sided, table("debit;credit;way", "1.00;0.00;DR", "0.00;2.00;CR")) == []


@pytest.mark.parametrize(
    ("usual", "rows", "is_held"),
    [
        (";{}", [";-1.50", "4.00;", ";-2.50", ";-3.25"], True),
        ("0.00;{}", ["0.00;(1.50)", "0.00;(2.50)", "0.00;(3.25)"], True),
        (";{}", [";-1.50", ";-2.50"], False),
        (";{}", [";-1.50", ";2.50", ";-3.25", ";-4.25"], False),
        ("9.00;{}", ["-9.00;-1.50", "-9.00;-2.50", "-9.00;-3.25"], False),
    ],
    ids=["negative", "brackets", "two reversals", "mixed", "refunds with their fees"],
)
def test_money_out_that_changes_its_sign_is_held(usual, rows, is_held):
    net = "{type: money, compute: 'coalesce(came, 0) - coalesce(went, 0)'}"
    rules = entity(f"id: text, came: money, went: money, net: {net}")
    files = table("came;went", *map(usual.format, SIZES)), table("came;went", *rows)
    assert unlike(rules, *files) == ({2: "SCHEMA_DRIFT"} if is_held else {})


def test_a_file_that_turns_to_pence_partway_is_held():
    pounds = ["31.07", "12.99", "48.15", "7.42", "26.53"]
    assert unlike(AMOUNT, table("amount", *pounds, "2215", "1999", "4307")) == {1: "OTHER_UNIT"}
    assert unlike(AMOUNT, table("amount", *pounds, "1200", "2500", "4000")) == {}


def test_whole_numbers_under_a_header_of_cents_are_no_pounds():
    rules = "id: text, amount: {type: money, from: amount_cents%s}"
    cents = table("amount_cents", "1050", "399")
    assert causes(entity(rules % ""), cents) == ["OTHER_UNIT"]
    assert causes(entity(rules % ", minor_units: true"), cents) == []
    assert causes(AMOUNT, table("amount;exponent", "1050;2")) == ["OTHER_UNIT"]
    assert causes(AMOUNT, table("amount;exponent", "1050;0")) == []


@pytest.mark.parametrize(
    ("version", "is_held"), [("2062-06-01", True), ("2027-01-01", False), ("9999-12-31", False)]
)
def test_a_version_years_after_its_delivery_is_held(version, is_held):
    rules = entity("id: text, changed: timestamp, due: date", "version: changed")
    usual = ["2026-06-01 10:00:00;2062-06-01"] * 500
    rows = table("changed;due", *usual, f"{version} 10:00:00;2062-06-01", *usual)
    assert unlike(rules, rows) == ({1: "FUTURE_AS_OF"} if is_held else {})


def test_two_amounts_that_change_places_without_a_header_are_held():
    rules = entity("id: text, amount: money, fee: money", "file: {header: [id, amount, fee]}")

    def rows(form):
        return "".join(f"k{size},{form.format(size)}\n" for size in SIZES)

    assert unlike(rules, rows("9{},0.20"), rows("0.20,9{}")) == {2: "SCHEMA_DRIFT"}
    assert unlike(rules, rows("9{},0.20"), rows("0.20,{}").replace("0.20", "2.00")) == {}


def test_one_round_price_is_no_count_of_pence():
    monthly, annual = table("amount", *["9.99"] * 400), table("amount", *["499.00"] * 25)
    assert unlike(AMOUNT, monthly, annual) == {}


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("0.3{}", "OTHER_UNIT"),
        ("-30{}.25", "SCHEMA_DRIFT"),
        ("90{}.25", None),
    ],
)
def test_a_snapshot_whose_amounts_all_change_their_sort_is_held(form, cause):
    rules = entity("id: text, amount: money", "kind: snapshot")
    usual, odd = (table("amount", *map(each.format, range(6))) for each in ("30{}.25", form))
    hold = unlike_the_last(accepted(rules, odd), accepted(rules, usual))
    assert (hold and hold.cause) == cause


def test_a_snapshot_of_nothing_but_zeros_is_held():
    rules = entity("id: text, amount: money", "kind: snapshot")
    files = table("amount", *SIZES), table("amount", *["0.00"] * 6)
    assert unlike(rules, *files) == {2: "SCHEMA_DRIFT"}


@pytest.mark.parametrize(
    ("others", "held"),
    [([(), ("July",), ("July",)], [2]), ([("Copy",), ("Copy",)], []), ([("July",)], [])],
)
def test_a_new_sheet_of_records_is_held_although_the_rules_list_the_sheets(others, held):
    rules = entity("id: text, amount: money", "file: {sheet: June}")
    rows = [["id", "amount"], ["k1", 10.5]]
    books = [{"a.xlsx": workbook(**dict.fromkeys(("June", *more), rows))} for more in others]
    assert unlike(rules, *books) == dict.fromkeys(held, "UNREAD_ROWS")


OPEN = "id,amount\nOpening balance,9.00\nk1,1.50\nk2,2.25\n"
CLOSED = f"{OPEN}Closing balance,12.75\n"


@pytest.mark.parametrize(
    ("files", "held"),
    [([CLOSED, OPEN], ["1"]), ([OPEN, OPEN], []), ([CLOSED, "id,amount\nk3,1.75\n"], [])],
)
def test_a_statement_without_the_closing_balance_that_the_others_have_was_cut(files, held):
    ledger = [accepted(AMOUNT, text, str(at)) for at, text in enumerate(files)]
    assert not [*unlike_the_others(AMOUNT, ledger)]
    ours = [each.changed(manifest=_counted_here(each.manifest)) for each in ledger]
    found = unlike_the_others(AMOUNT, ours)
    assert {delivery: hold.cause for delivery, hold in found} == dict.fromkeys(held, "CUT_SHORT")


def _counted_here(manifest):
    files = tuple(file.model_copy(update={"counted_under": "rules"}) for file in manifest.files)
    return manifest.model_copy(update={"files": files})
