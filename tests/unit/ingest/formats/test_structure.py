"""Files that are cut, run together, or have records where the rules do not look."""

import csv
import io
import json

import openpyxl
import pytest

from lakeweir.ingest.formats import csv as delimited
from tests.unit.ingest.dock import ACCEPTED
from tests.unit.ingest.files import parquet, workbook
from tests.unit.ingest.tables import KEYED, LINES, WITH_LINES, Read, as_csv, table

CUT, UNREAD = "CUT_SHORT", "UNREAD_ROWS"
BODY = "id,text,amount\nk1,Oak,10.00\nk2,Elm,25.50\n"
DATED = "text,amount,date\nOak,10.00,2026-06-01\nElm,25.50,2026-06-02\n"

ENDS = {
    "in a key": (KEYED, BODY + "k", CUT),
    "in a text": (KEYED, BODY + "k3,As", CUT),
    "before an amount": (KEYED, BODY + "k3,Ash,", CUT),
    "in the pounds": (KEYED, BODY + "k3,Ash,12", CUT),
    "at the point": (KEYED, BODY + "k3,Ash,12.", CUT),
    "in the pence": (KEYED, BODY + "k3,Ash,12.5", CUT),
    "in a date": (LINES, DATED + "Ash,1.00,2026-06-1", CUT),
    "in a first date": (LINES, "date,amount\n2026-06-01,1\n202", CUT),
    "in a first text": (LINES, DATED + "Ash and Son", CUT),
    "in a total": (KEYED, BODY + "Total,,35", "FILE_TOTAL_MISMATCH"),
    "whole": (KEYED, BODY + "k3,Ash,12.50", (3, 48)),
    "with a line break": (KEYED, BODY + "k3,Ash,12\n", (3, 47.5)),
    "with a quote": (KEYED, BODY + 'k3,Ash,"12"', (3, 47.5)),
    "among amounts of any length": (KEYED, BODY + "k3,Ash,1.5\nk4,Yew,2", (4, 39)),
    "with an empty text": (KEYED, "id,amount,text\nk1,1.00,Oak\nk2,2.00,", (2, 3)),
    "with one record": (KEYED, "id,text,amount\nk1,Oak,12", (1, 12)),
    "with a footer": (KEYED, BODY + "Go raibh maith agat", (2, 35.5)),
    "with a known footer": (LINES, DATED + "End of report", (2, 35.5)),
    "with the end-of-file byte of DOS": (KEYED, BODY + "\x1a", (2, 35.5)),
    "with that byte after a value": (KEYED, BODY + "k3,Ash,12.50\x1a", (3, 48)),
    "with a short total": (KEYED, BODY + "Total,35.5", (2, 35.5)),
}


@pytest.mark.parametrize(("rules", "text", "outcome"), ENDS.values(), ids=ENDS)
def test_a_last_line_is_held_against_the_others(rules, text, outcome):
    assert Read(rules, text).outcome == outcome


def test_json_lines_that_end_inside_an_object_were_cut():
    assert Read(KEYED, '{"id": "k1", "amount": 1}\n{"id": "k2", "am', "a.jsonl").outcome == CUT


def test_a_senders_own_manifest_vouches_for_a_last_line(dock):
    text = "id,amount\na,10.00\nb,25.50\nc,12"
    dock.drop("payment", "theirs", text)
    dock.weir("deliver", "payment", dock.write("a.csv", text.replace("c", "d")), "--id", "ours")
    assert dock.verdicts() == {"theirs": ACCEPTED, "ours": ("held", CUT)}


REMARKS = {
    "a count": ("", "(2 rows affected)", (2, 35.5)),
    "a higher count": ("", "(3 rows affected)", CUT),
    "one in thousands": ("", '"1,002 rows selected."', CUT),
    "one with a time": ("", "2 rows in set (0.01 sec)", (2, 35.5)),
    "a higher one with a time": ("", "3 rows in set (0.01 sec)", CUT),
    "one in German": ("", "(3 Zeilen)", CUT),
    "a count on top": ("Number of transactions: 2", "", (2, 35.5)),
    "a higher count on top": ("Number of transactions:,8", "", CUT),
    "a title like a count": ("Line 40", "", (2, 35.5)),
    "a part": ("Showing 1-2 of 250 results", "", CUT),
    "the whole": ("Showing 1-2 of 2 results", "", (2, 35.5)),
    "a week": ("Week 23 of 52", "", (2, 35.5)),
    "a first page": ("", "Page 1 of 3", CUT),
    "a last page": ("Page 1 of 3", "Seite 3/3", (2, 35.5)),
    "a heading that is printed once": ("Page 1 of 3", "", (2, 35.5)),
    "a limit": ("", "Exported data exceeded the allowed volume.", CUT),
    "an error": ("", "ERROR: canceling statement due to statement timeout", CUT),
    "a disclaimer": ("", "Errors and omissions excepted", (2, 35.5)),
    "a filter": ("", "Rows with no amount are omitted", (2, 35.5)),
}


@pytest.mark.parametrize("saved", WITH_LINES.values(), ids=WITH_LINES)
@pytest.mark.parametrize(("title", "footer", "outcome"), REMARKS.values(), ids=REMARKS)
def test_a_file_that_says_that_there_is_more_is_held(saved, title, footer, outcome):
    rows = csv.reader(f"{title}\n{BODY}\n{footer}".splitlines())
    assert Read(KEYED, *saved([*rows])).outcome == outcome


WRAPPED = f"{KEYED}\nfile: {{records: data}}"
DATA = [{"id": "k1", "amount": 10}, {"id": "k2", "amount": 25.5}]
ENVELOPES = {
    "a count and a total": ({"total_count": 2, "totalAmount": 35.5}, (2, 35.5)),
    "a total that counts": ({"total": 2, "has_more": False, "next": "c2"}, (2, 35.5)),
    "an order": ({"subtotal": 35.5, "tax": 7.1, "total": 42.6}, (2, 35.5)),
    "no more": ({"links": {"next": None}, "errors": [], "error": "none"}, (2, 35.5)),
    "another total": ({"summary": {"total_amount": 40.5}}, "FILE_TOTAL_MISMATCH"),
    "other balances": ({"opening_balance": 1.5, "closing_balance": 9.5}, "FILE_TOTAL_MISMATCH"),
    "a higher count": ({"meta": {"totalCount": 9}}, CUT),
    "one of pages": ({"page": 1, "total": 9}, CUT),
    "the first of three": ({"pagination": {"page": 1, "pageCount": 3}}, CUT),
    "the last of three": ({"pagination": {"page": 3, "pageCount": 3}}, (2, 35.5)),
    "a flag": ({"has_more": True}, CUT),
    "a link": ({"@odata.nextLink": "page2"}, CUT),
    "errors": ({"errors": [{"message": "rate limit exceeded"}]}, CUT),
}


@pytest.mark.parametrize(("around", "outcome"), ENVELOPES.values(), ids=ENVELOPES)
def test_what_json_says_around_its_records_is_checked(around, outcome):
    for whole in ({"data": DATA} | around, around | {"data": DATA}):
        assert Read(WRAPPED, json.dumps(whole), "a.json").outcome == outcome


@pytest.mark.parametrize(
    ("pages", "verdict"),
    [
        ([{"has_more": True, "count": 4}, {"has_more": False, "count": 4}], ACCEPTED),
        ([{"has_more": True}, {"has_more": True}], ("held", CUT)),
        ([{"count": 5}, {"count": 5}], ("held", CUT)),
        ([{"currency": "gbp"}], ACCEPTED),
        ([{"currency": "usd"}], ("held", "OTHER_CURRENCY")),
    ],
)
def test_the_pages_of_a_delivery_are_judged_together(dock, pages, verdict):
    dock.change_rules("file: {}", "file: {records: data}")
    files = []
    for n, around in enumerate(pages):
        data = [{"id": f"{n}{row['id']}", "amount": row["amount"] + n} for row in DATA]
        files.append(dock.write(f"{n}.json", json.dumps({"data": data} | around)))
    dock.weir("deliver", "payment", *files)
    assert dock.verdict() == verdict


@pytest.mark.parametrize(
    ("rows", "amounts"),
    [
        ("k1,10.00,Oak,\nk2,25.50,,\n", ["10.00", "25.50"]),
        ("k1,10.00,Oak,\nk2,25.50,Elm\n", [None, "25.50"]),
        ("k1,1,234.50,\nk2,-2,000,\n", [None, None]),
        ("k1,12,50,\n", [None]),
    ],
)
def test_rows_may_all_end_in_a_delimiter_unless_a_number_was_split(rows, amounts):
    assert [row["amount"] for row in Read(KEYED, f"id,amount,text\n{rows}").rows] == amounts


@pytest.mark.parametrize(
    ("header", "row", "amount"),
    [
        ("id,amount,text,", "k3,3.00,Ash", "3.00"),
        ("id,amount,text,", 'k3,3.00,""', "3.00"),
        ("id,amount,text,", "k3,Ash", None),
        ("id,amount,text", "k3,3.00,Ash", "3.00"),
        ("id,amount,text", "k3,Ash", None),
    ],
)
def test_a_row_may_lack_the_delimiter_that_the_others_end_in(header, row, amount):
    read = Read(KEYED, f"{header}\nk1,1.00,Oak,\nk2,2.00,,\n{row}\nk4,4.00,Elm,\n")
    assert {each["amount"] for each in read.rows} == {"1.00", "2.00", amount, "4.00"}


@pytest.mark.parametrize("row", ["k3,3.00,\n", "k3,3.00,As"])
def test_a_short_row_that_has_the_last_delimiter_or_no_line_break_is_not_whole(row):
    read = Read(KEYED, f"id,amount,text,\nk1,1.00,Oak,\nk2,2.00,,\n{row}")
    assert [each["amount"] for each in read.rows] == ["1.00", "2.00", None]


QUOTES = {
    "ditto marks": ('k3,",1.00\nk4,Ash,2.00\nk5,",3.00\n', "STRAY_QUOTE"),
    "in two rows running": ('k3,",1.00\r\nk4,",3.00\r\n', "STRAY_QUOTE"),
    "inches": ('k3,"Big nail,1.00\nk4,Nail 6",3.00\n', "STRAY_QUOTE"),
    "in other columns": ('k3,"Ash,1.00\nk4,Yew,3.00"\n', "STRAY_QUOTE"),
    "an address": ('k3,"Ash, 12\nFlat 2, High St",1.00\n', (3, 36.5)),
    "a list": ('k3,"Paid:\nnails, 2, 1.00\nglue, 1, 2.00\n",3.00\n', (3, 38.5)),
}


@pytest.mark.parametrize(("rows", "outcome"), QUOTES.values(), ids=QUOTES)
def test_a_value_of_several_lines_is_held_if_they_read_as_records(rows, outcome):
    assert Read(KEYED, BODY + rows).outcome == outcome


DATED_KEYS = "key: id\ncolumns: {id: text, date: date, text: text, amount: money}"
ABOVE = {
    "a record": (KEYED, "17,Ash,3.00", UNREAD),
    "one of whole pounds": (KEYED, "17,Ash,3", UNREAD),
    "one without text": (LINES, "d1,,3.00", UNREAD),
    "another table": (LINES, "Betrag,Tag,Name / 3.25,d1,Ash", UNREAD),
    "one with another delimiter": (KEYED, "k7|Ash|3.00", UNREAD),
    "a title": (KEYED, "Payments,June,2026", (1, 10)),
    "an account": (LINES, "Account,12345678,GBP", (1, 10)),
    "a period": (LINES, "Period,d1,d30", (1, 10)),
    "a balance": (LINES, "d30,Balance,512.00", (1, 10)),
    "a limit": (LINES, "Overdraft limit:,d30,500.00", (1, 10)),
    "a dated figure": (DATED_KEYS, "Credit limit,d30,,500.00", (1, 10)),
    "a dated record": (DATED_KEYS, "k0,d30,,500.00", UNREAD),
    "a named line": (f"{KEYED}\nfile: {{skip_rows: '^H1 Batch'}}", "H1,Batch,3.00", (1, 10)),
    "a matched record": (f"{LINES}\nfile: {{skip_rows: Total}}", "d1,Total Gym,3.00", UNREAD),
}


@pytest.mark.parametrize("saved", WITH_LINES.values(), ids=WITH_LINES)
@pytest.mark.parametrize(("rules", "above", "outcome"), ABOVE.values(), ids=ABOVE)
def test_a_line_above_the_header_is_held_if_it_looks_like_a_record(saved, rules, above, outcome):
    body = "id,text,amount / k1,Oak,10.00" if "key" in rules else "date,text,amount / d2,Oak,10.00"
    body = "id,date,text,amount / k1,d2,Oak,10.00" if rules == DATED_KEYS else body
    assert Read(rules, *saved(table(f"{above} / {body}"))).outcome == outcome


ACCOUNTS = r"""file: {above_header: {account: 'Account\W*(\d+)'}}
columns: {account: text, date: date, text: text, amount: money}"""
FIRST = "Oak Bank / Account:,11 / Opening balance:,5.00 / date,text,amount / d1,Oak,10.00"
SECTIONS = {
    "the same header": ("Account:,22 / date,text,amount / d2,Elm,4.00", "22"),
    "all titles again": (
        ",Closing balance,15.00 / / Oak Bank / Account:,22 / Opening balance:,1.00 /"
        " date,text,amount / d2,Elm,4.00 / ,Closing balance,5.00",
        "22",
    ),
    "another order": (",Total,10.00 / Account:,22 / AMOUNT,Date,Text / 4.00,d2,Elm", "22"),
    "a column more": ("Account:,22 / ref,date,text,amount / r1,d2,Elm,4.00", "22"),
    "a column less": ("Account:,22 / amount,date / 4.00,d2", "22"),
    "no header": ("Account:,22 / d2,Elm,4.00", "22"),
    "a new page": ("Page 2 of 2 / date,text,amount / d2,Elm,4.00", "11"),
    "no titles": ("date,text,amount / d2,Elm,4.00", "11"),
    "other titles": ("Savings / date,text,amount / d2,Elm,4.00", None),
}


@pytest.mark.parametrize("saved", WITH_LINES.values(), ids=WITH_LINES)
@pytest.mark.parametrize(("second", "account"), SECTIONS.values(), ids=SECTIONS)
def test_each_section_is_read_under_its_own_titles_and_header(saved, second, account):
    read = Read(ACCOUNTS, *saved(table(f"{FIRST} / {second}")))
    assert read.outcome == (2, 14)
    found = [(row.get("account"), row["date"]) for row in read.rows]
    assert found == [("11", "2026-06-01"), (account, "2026-06-02")]


@pytest.mark.parametrize("block", range(100, 180, 7))
def test_titles_belong_to_their_header_wherever_a_block_ends(block, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", block)
    text = " / ".join(FIRST.replace("11", f"{n}") + " / ,Closing balance,15.00" for n in range(9))
    read = Read(ACCOUNTS, *as_csv(table(text)))
    assert read.outcome == (9, 90)
    assert sorted(row["account"] for row in read.rows) == [*"012345678"]


def test_a_section_that_lacks_a_column_is_recorded(dock):
    dock.drop("payment", "1", "id,amount,qty\na,1,2\nid,amount\nb,2\n", rows=2)
    assert dock.verdict() == ACCEPTED
    (source,) = dock.ledger.accepted()[0].reading.sources
    assert source.layouts == (("id", "amount", "qty"), ("id", "amount"))


def edited(content, change):
    change(book := openpyxl.load_workbook(io.BytesIO(content)))
    book.save(saved := io.BytesIO())
    return saved.getvalue()


JUNE = [["id", "text", "amount"], ["k1", "Oak", 10.5]]
OTHER_SHEETS = {
    "renamed": ([["id", "who", "value"], ["k2", "Elm", 4]], UNREAD),
    "in another language": ([["Nr", "Name", "Betrag"], ["k2", "Elm", 4]], UNREAD),
    "and in another order": ([["Betrag", "Nr", "Name"], [4.5, "k2", "Elm"]], UNREAD),
    "without a header": ([["k2", "Elm", 4], ["k3", "Ash", 5]], UNREAD),
    "pasted as text": ([["id,text,amount"], ["k2,Elm,4.00"]], UNREAD),
    "notes": ([["Exported by accounts"], ["Version", 2]], (1, 10.5)),
    "a summary": ([["Records", 1], ["Total", 10.5]], (1, 10.5)),
    "a pivot": ([["Who", "Sum of value"], ["Oak", 10.5]], (1, 10.5)),
}


@pytest.mark.parametrize(("rows", "outcome"), OTHER_SHEETS.values(), ids=OTHER_SHEETS)
def test_a_sheet_that_is_left_out_is_held_if_it_looks_like_data(rows, outcome):
    book = workbook(June=JUNE, Other=rows)
    assert Read(KEYED, book, "a.xlsx").outcome == outcome
    assert Read(f"{KEYED}\nfile: {{sheet: June}}", book, "a.xlsx").outcome == (1, 10.5)


@pytest.mark.parametrize(("first", "outcome"), [("USD", (1, 10.5)), ("Elm", UNREAD)])
def test_a_sheet_of_exchange_rates_is_no_data(first, outcome):
    june = table("id,date,text,amount / k1,d2,Oak,10.50")
    book = workbook(June=june, Other=table(f"Of,On,At / {first},d30,1.27"))
    assert Read(DATED_KEYS, book, "a.xlsx").outcome == outcome


@pytest.mark.parametrize(
    ("row", "outcome"),
    [
        (["k2,Elm,4.00"], UNREAD),
        (["k2", "Elm", 4, None, "checked on the 3rd"], (2, 14.5)),
        (["k2", "Elm", 4, None, "or 4.50"], (2, 10.5)),
    ],
)
def test_a_remark_in_the_margin_spoils_no_row_and_a_pasted_line_is_held(row, outcome):
    assert Read(KEYED, workbook(June=[*JUNE, row]), "a.xlsx").outcome == outcome


PAID = [["id", "amount"], ["a1", 10.5], ["a2", 30]]
MORE = [["id", "amount"], ["a3", 2.25], ["a4", 1]]
WRONG = ("held", "FILE_TOTAL_MISMATCH")
BOOKS = {
    "of all sheets": ([{"A": PAID, "B": [*MORE, ["Total", 3.25], ["Total", 43.75]]}], ACCEPTED),
    "of all files": ([{"A": PAID}, {"B": [*MORE, ["Total", 43.75]]}], ACCEPTED),
    "of more than all": ([{"A": PAID}, {"B": [*MORE, ["Total", 44.75]]}], WRONG),
    "on a summary": ([{"A": PAID, "Summary": [["Total", 40.5]]}, {"B": MORE}], ACCEPTED),
    "on a summary of more": ([{"A": PAID, "Summary": [["Total", 43.75]]}], WRONG),
    "with tax": ([{"A": PAID, "Summary": [["Net", 40.5], ["Total", 43.75]]}], ACCEPTED),
    "of something else": ([{"A": PAID, "Budget": [["Total", 900]]}], ACCEPTED),
}


@pytest.mark.parametrize(("books", "verdict"), BOOKS.values(), ids=BOOKS)
def test_a_total_may_be_of_other_sheets_and_files(dock, books, verdict):
    files = [dock.root / f"{n}.xlsx" for n in range(len(books))]
    for file, sheets in zip(files, books, strict=True):
        file.write_bytes(workbook(**sheets))
    dock.weir("deliver", "payment", *files)
    assert dock.verdict() == verdict


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
@pytest.mark.parametrize(
    ("rows", "outcome"), [(JUNE, UNREAD), (JUNE[:1], (1, 10.5)), ([["Oak"], ["Elm"]], (1, 10.5))]
)
def test_a_hidden_sheet_is_not_read_and_is_held_if_it_has_records(state, rows, outcome):
    book = edited(workbook(June=JUNE, Old=rows), lambda b: setattr(b["Old"], "sheet_state", state))
    read = Read(KEYED, book, "a.xlsx")
    assert (read.outcome, len(read.rows)) == (outcome, 1)


@pytest.mark.parametrize(
    ("ids", "outcome"),
    [
        ([5.500123000111222e18], "DAMAGED_IDS"),
        ([5500123000111220], "DAMAGED_IDS"),
        ([5500123000111220, 5500123000111221], (2, 2)),
        (["5500123000111222000", 550012300011122], (2, 2)),
    ],
)
def test_ids_that_a_workbook_has_rounded_are_held(ids, outcome):
    book = workbook(June=[JUNE[0], *([each, "Oak", 1] for each in ids)])
    assert Read(KEYED, book, "a.xlsx").outcome == outcome


@pytest.mark.parametrize(("key", "outcome"), [(5.5e18, "DAMAGED_IDS"), (55.0, (1, 1))])
def test_so_are_ids_that_were_kept_as_floats(key, outcome):
    assert Read(KEYED, parquet({"id": [key], "amount": [1]}), "a.parquet").outcome == outcome
    assert Read(KEYED, f'{{"id": {key}, "amount": 1}}', "a.jsonl").outcome == outcome


@pytest.mark.parametrize(("shown", "key"), [("00000", "00417"), (r"00\-00\-00", "00-04-17")])
def test_leading_zeros_that_are_a_display_format_belong_to_an_id_and_not_to_an_amount(shown, key):
    def display(book):
        for cell in book["June"][2]:
            cell.number_format = shown

    book = edited(workbook(June=[JUNE[0], [417, "Oak", 12]]), display)
    (row,) = Read(KEYED, book, "a.xlsx").rows
    assert (row["id"], row["amount"]) == (key, "12")
