"""BAI2, as banks write it."""

from decimal import Decimal

import pytest

from lakeweir.ingest.readers import UnreadableError
from tests.unit.ingest.files import chunks
from tests.unit.ingest.formats.banks.swift_files import (
    amounts_in,
    bai2,
    entries_in,
    green_total,
    holds_on,
    mutations,
    notes_on,
)

CHEQUE = "16,475,3025,Z,B17,1041,Cheque paid, thank you/"
SALE = "16,165,1000,,,,/"


def report(*lines, total=4025, account="9001,,", group="1,260303,,USD,2"):
    body = [f"03,{account}/", *(lines or (CHEQUE, SALE))]
    count = len(body) + 1
    trailers = [f"49,{total},{count}/", f"98,{total},1,{count + 2}/", f"99,{total},1,{count + 4}/"]
    headers = ["01,BANK,FIRM,260304,0600,1,,,2/", f"02,FIRM,BANK,{group}/"]
    return "".join(f"{line}\n" for line in (*headers, *body, *trailers))


WHOLE = report()
BALANCED = report(account="9001,,010,10000,,,015,7975,,,100,1000,1,,400,3025,1,", total=26025)


def test_an_entry_gives_the_common_columns():
    assert holds_on(BALANCED) == []
    assert entries_in(BALANCED)[0] == {
        "account": "9001",
        "booking_date": "2026-03-03",
        "amount": "-30.25",
        "currency": "USD",
        "bank_reference": "B17",
        "reference": "1041",
        "text": "Cheque paid, thank you",
        "code": "475",
        "balance": "69.75",
    }


@pytest.mark.parametrize(
    "content",
    [
        WHOLE.replace("\n", "\r\n") + "\x1a",
        WHOLE.replace("\n", "    \n\n"),
        WHOLE.replace("\n", ""),
        WHOLE.replace("/", ""),
        report("16,475,+0003025/", "88,Z,B17/", "88,,Cheque", SALE),
        report("16,475,3025,Z,,,A text with\na line break", SALE),
        report("88,010,100,,,/", "88,040,5/", "88,100/", "88,1000,1,Z/", CHEQUE, SALE, total=5130),
        report(account="9001,,400,3025,1,S,1,2,3,100,1000,,D,2,0,4,1,6,045,-25,,", total=8025),
    ],
)
def test_line_ends_and_continuations_change_no_entry(content):
    assert amounts_in(content) == ["-30.25", "10.00"]


@pytest.mark.parametrize(
    ("funds", "value_date"),
    [
        ("", None),
        ("1", None),
        ("S,500,,500", None),
        ("D,2,0,400,3,600", None),
        ("V,260305,", "2026-03-05"),
        ("V,260305,2400", "2026-03-05"),
    ],
)
def test_a_funds_type_takes_its_own_fields_and_no_others(funds, value_date):
    content = report(f"16,165,1000,{funds},B/1,R1,Sale/", total=1000)
    (entry,) = entries_in(content)
    assert holds_on(content) == []
    assert entry.get("value_date") == value_date
    assert (entry["bank_reference"], entry["reference"], entry["text"]) == ("B/1", "R1", "Sale")


def test_a_text_goes_on_in_the_next_record():
    full = "88," + "x" * 74 + "INV"
    content = report("16,165,1000,Z,,,From A/", full, "88,OICE 7, 8", total=1000)
    assert entries_in(content)[0]["text"] == f"From A {'x' * 74}INVOICE 7, 8"


@pytest.mark.parametrize(
    ("code", "amount"),
    [(108, "0.05"), (399, "0.05"), (409, "-0.05"), (699, "-0.05"), (925, "0.05"), (965, "-0.05")],
)
def test_the_type_code_gives_the_sign(code, amount):
    assert amounts_in(report(f"16,{code},5,Z/", total=5)) == [amount]


@pytest.mark.parametrize(
    ("of_group", "of_account", "currency", "amount"),
    [("", "", "USD", "10.00"), ("JPY", "", "JPY", "1000"), ("JPY", "KWD", "KWD", "1.000")],
)
def test_the_currency_gives_the_decimals(of_group, of_account, currency, amount):
    content = report(SALE, total=1000, group=f"1,260303,,{of_group}", account=f"9,{of_account}")
    (entry,) = entries_in(content)
    assert (entry["currency"], entry["amount"]) == (currency, amount)


def test_a_message_is_a_note():
    content = report(CHEQUE, "16,890,,,,,Closed on Monday/", SALE)
    assert amounts_in(content) == ["-30.25", "10.00"]
    assert notes_on(content) == [("note", "2026-03-03 0 Closed on Monday")]


@pytest.mark.parametrize(
    ("line", "total", "closing", "amounts"),
    [("16,890,5/", 5, 0, []), ("16,475,-5/", -5, 5, ["0.05"]), ("16,100,5/", 5, 5, ["0.05"])],
)
def test_an_amount_without_a_clear_side_is_held_unless_balances_agree(
    line, total, closing, amounts
):
    (hold,) = holds_on(report(line, total=total))
    assert hold.startswith("DOUBTFUL_ROW has an amount in line 4")
    account = f"9001,,010,0,,,015,{closing},,"
    assert amounts_in(report(line, total=total + closing, account=account)) == amounts


def test_a_test_group_has_no_records():
    content = report(group="4,260303")
    assert amounts_in(content) == []
    assert [kind for kind, _ in notes_on(content)] == ["test", "test"]


@pytest.mark.parametrize(("status", "word", "rows"), [(2, "deletion", 0), (3, "correction", 2)])
def test_a_group_that_changes_an_earlier_one_is_held(status, word, rows):
    content = report(group=f"{status},260303")
    assert holds_on(content) == [
        f"DOUBTFUL_ROW has a {word} of the report for 2026-03-03, in line 2"
    ]
    assert len(entries_in(content)) == rows


@pytest.mark.parametrize(
    ("old", "new", "what"),
    [
        ("49,26025,4", "49,26024,4", "26024 as the control total in line 6"),
        ("49,26025,4", "49,26025,5", "5 as the number of records in line 6"),
        ("98,26025,1,6", "98,1,1,6", "1 as the control total in line 7"),
        ("98,26025,1,6", "98,26025,2,6", "2 as the number of accounts in line 7"),
        ("98,26025,1,6", "98,26025,1,7", "7 as the number of records in line 7"),
        ("99,26025,1,8", "99,,1,8", "0 as the control total in line 8"),
        ("99,26025,1,8", "99,26025,2,8", "2 as the number of groups in line 8"),
        ("99,26025,1,8", "99,26025,1,9", "9 as the number of records in line 8"),
        ("10000,,,015,7975", "10001,,,015,7974", "79.74 as the closing balance"),
        ("1000,1,,400,3025", "1001,1,,400,3024", "10.01 as the total of the credits"),
        ("3025,1,", "3025,2,", "2 as the number of the debits"),
    ],
)
def test_every_total_and_count_is_verified(old, new, what):
    assert holds_on(BALANCED.replace(old, new))[0].startswith(f"FILE_TOTAL_MISMATCH gives {what}")


def test_joined_files_are_each_verified_and_never_count_twice():
    assert len(amounts_in(WHOLE + report(group="1,260304"))) == 4
    assert holds_on(WHOLE + WHOLE)[0].startswith("REPEATED_ROWS")


def test_only_a_final_report_joins_the_chain_of_statements():
    (final,) = chunks(BALANCED)[0].statements
    assert (final.opening, final.closing) == (Decimal("100.00"), Decimal("79.75"))
    assert chunks(BALANCED.replace("USD,2/", "USD,3/"))[0].statements == ()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (WHOLE.partition("49,")[0], "is cut short: it ends before record 49"),
        (WHOLE.partition("99,")[0], "is cut short: it ends before record 99"),
        (WHOLE.replace("03,9001,,/\n", ""), "record 16 where 03 or 98 must be, in line 3"),
        (WHOLE + SALE, "a record after its last trailer, in line 9"),
        (report("16,475,30.25/"), "no whole number, in line 4"),
        (report("16,,3025/"), "an entry without a type code"),
        (report("16,475,3025,Q/"), "an unknown funds type"),
        (report("17,475,3025/"), "a line that is no BAI2 record"),
        (report(account="9001,XYZ"), "an unknown currency"),
        (report(group="1,261303"), "a day that does not exist"),
        (report(group="5,260303"), "a known status"),
    ],
)
def test_what_cannot_be_read_is_refused_and_never_skipped(content, message):
    with pytest.raises(UnreadableError, match=message):
        chunks(content)


def test_a_table_whose_lines_are_numbered_is_a_table():
    content = "01,a,b,260303,1200,5\n02,a,b,260304,1200,6\n"
    assert chunks(content, header=["id", "a", "b", "day", "time", "amount"])[0].format == "CSV"


def test_a_record_has_a_limit():
    assert amounts_in(report(SALE, *["88,a"] * 9_999, total=1000)) == ["10.00"]
    with pytest.raises(UnreadableError, match="limit of 10,000 lines"):
        chunks(report(SALE, *["88,a"] * 10_000))


def test_a_long_file_is_read_whole():
    assert len(amounts_in(bai2(2_500))) == 2_500


def test_no_damage_changes_the_total_unnoticed():
    totals = {green_total(each, "a.bai") for each in mutations(BALANCED.encode(), 500)}
    assert totals == {None, Decimal("-20.25")}
