"""However an export is laid out, the rules that are proposed for it read just its records."""

import csv
import gzip
import io
import json
import zipfile

import pytest
import yaml

from lakeweir.core.errors import DataError, UsageError
from lakeweir.project.values.shapes import number
from tests.unit.ingest.tables import Read, as_sheet

HEADER = "Date,Payee,Amount\n"
ROWS = "2026-06-13,Baker,-4.10\n2026-06-14,Wages,900.00\n2026-06-15,Garage,-30.25\n"
TABLE = HEADER + ROWS
AMOUNTS = ["-4.10", "900.00", "-30.25"]


def ending(text, rows=ROWS):
    return rows.replace("\n", f"{text}\n")


def german(text):
    return text.replace(",", ";").replace(".", ",")


OF_ANY_TABLE = {
    "a placeholder": "Column1,Column2,Column3\nStatement for June,,\nPrinted 1 July,,\n" + TABLE,
    "a placeholder right above": "Spalte1,Spalte2,Spalte3\n" + TABLE,
    "a placeholder from pandas": "Statement,Unnamed: 1,Unnamed: 2\n,,\n" + TABLE,
    "a placeholder of numbers": "0,1,2\n" + TABLE,
    "a placeholder of letters": "A,B,C\n" + TABLE,
    "a placeholder that is wider": "F1,F2,F3,F4\n" + ending(",", TABLE),
    "a title as wide": "Statement,Current account,Ann Lee\n" + TABLE,
    "a title that is wider": "Bank,Branch,Holder,Product,Office\n\n" + TABLE,
    "a wider account summary": (
        "Account,Holder,Currency,From,To,Limit\n4711,Ann Lee,GBP,2026-06-01,2026-06-30,500\n\n"
        + TABLE
    ),
    "a summary of several accounts": (
        "Product,Holder,Limit,Rate\nSaver,Ann,100,2\nCard,Ann,500,9\nLoan,Ann,900,5\n\n" + TABLE
    ),
    "labels with their values": (
        "From,2026-06-01\nTo,2026-06-30\nPrinted,2026-07-01\nBranch,12\nLimit,500.00\n\n" + TABLE
    ),
    "a title with line breaks": '"Ann Lee\n1 High Street, Leeds, LS1",,\n\n' + TABLE,
    "headings over the header": ",Details,Money\n" + TABLE,
    "a row of units": HEADER + ",,£\n" + ROWS,
    "rules": HEADER + "*****,*****,*****\n" + ROWS + "*****,*****,*****\n",
    "a wrapped description": TABLE.replace("-4.10\n", "-4.10\n,2 loaves at 2.05,\n"),
    "a wrapped word": TABLE.replace("-4.10\n", "-4.10\n,Leeds,\n,40021177,\n"),
    "every description wrapped": HEADER + ending("\n,FOR: 6.60 USD,"),
    "small print": TABLE + '\n"Deposits are protected up to £85,000. Company no. 1026167."\n',
    "a footer with a time": TABLE + "\nGenerated on 01/07/2026 09:14 by alee\n",
    "a table of totals": (
        TABLE + "\nSummary,,\nOpening Balance,Debits,Closing Bal\n5000.00,34.35,5865.65\n"
    ),
}
OF_TEXT = {
    "no header": ROWS,
    "no header, and a footer": ROWS + "End of statement\n",
    "semicolons in a description": TABLE.replace("Baker", "Inv 11;12;13;14;15;16"),
    "semicolons in every description": HEADER
    + ROWS.replace("r,", "r;1;2;3,").replace("s,", "s;4;5;6,"),
    "bars in a description": TABLE.replace("Baker", "a|b|c|d|e"),
    "commas in a description": german(TABLE).replace("Baker", "a, b, c, d, e"),
    "commas in the header": german(TABLE).replace("Payee", "Name, street, town, land"),
    "no header, and decimal commas": german(ROWS),
    "a wider line about the account": "4711,2026-06-01,2026-06-30,3,95.50\n\n" + TABLE,
    "amounts without a name": "Date,Payee,Change,,Left,\n"
    + "".join(
        f"2026-06-13,Baker,GBP,{amount},GBP,{left}\n"
        for amount, left in zip(AMOUNTS, ("95.90", "995.90", "965.65"), strict=True)
    ),
    "Excel's hint": "sep=;\n" + german(TABLE),
    "Excel's hint, and no header": "sep=;\n" + german(ROWS),
    "shorter rows": "Date,Payee,Amount,Client code,Originator,\n" + ending(","),
    "shorter rows, and no last line break": "Date,Payee,Amount,Note\n" + ROWS.rstrip(),
    "shorter rows, and a footer": "Date,Payee,Amount,Note\n" + ROWS + "Total,,865.65\n",
    "rows that end at their last value": (
        "Date,Payee,Amount,Note,Tag\n" + ROWS.replace("900.00", "900.00,June")
    ),
    "short wrapped rows": HEADER + ending("\n,card 4242 on 12/06/26"),
    "rows that end in delimiters": HEADER + ending(",,,"),
    "rows with a value more": HEADER + ending(",card"),
    "rows with some values more": HEADER + ending(",card").replace("0,card", "0,card,Leeds", 1),
    "rows with a number in front": HEADER
    + "".join(f"{n},{r}\n" for n, r in enumerate(ROWS.split())),
    "titles, and no header": "Statement,4711\nLimit,500.00\n\n" + ending(",card,Leeds"),
}


@pytest.fixture
def records(proposal):
    """What intake reads by the proposed rules: the holds, and each record's money."""

    def records(content, name="a.csv", **options):
        rules = yaml.load(proposal(content, name, currency="GBP", **options).rules, yaml.BaseLoader)
        read = Read(yaml.safe_dump(rules["entities"]["payment"]), content, name)
        money = next(n for n in read.entity.money_columns if n in read.entity.read_columns)
        (column,) = read.entity.columns[money].headers or (money,)
        found = [
            row["_malformed"] or str(number(row[column] or "", read.entity.file.decimal_mark))
            for row in read.rows
        ]
        return [hold.cause for hold in read.holds] + found

    return records


@pytest.mark.parametrize("text", (OF_ANY_TABLE | OF_TEXT).values(), ids=OF_ANY_TABLE | OF_TEXT)
def test_the_records_of_a_csv_file_are_found(records, text):
    assert records(text) == AMOUNTS


@pytest.mark.parametrize("text", OF_ANY_TABLE.values(), ids=OF_ANY_TABLE)
def test_the_records_of_a_sheet_are_found(records, text):
    rows = [*csv.reader(io.StringIO(text))]
    assert [*map(float, records(*as_sheet(rows)))] == [*map(float, AMOUNTS)]


def test_a_last_delimiter_after_the_currency_makes_no_column_of_money(rules):
    columns = rules("Date,Payee,Amount,Currency,\n" + ending(",GBP,"))["columns"]
    assert "currency_amount" not in columns


def test_a_sheet_may_have_no_header(records):
    sheet = as_sheet([*csv.reader(io.StringIO(ROWS))])
    assert [*map(float, records(*sheet, money=["column_3"]))] == [*map(float, AMOUNTS)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("name,tags\nAnn,a;b;c;d\nBob,e;1;2", ["name", "tags"]),
        ("name,team,bonus\nAnn,Sales,n/a\nBob,Sales,5\nCy,Ops,7", ["name", "team", "bonus"]),
        (
            "name,team,bonus\nBob,Sales,5\nAnn,Hall,none\nCy,Ops,7\nDi,Ops,8",
            ["name", "team", "bonus"],
        ),
        ("q1,q2,q3\n1,2,3\n4,5,6", ["q1", "q2", "q3"]),
        ("address1,address2\nHigh Street,Leeds\nLow Road,York", ["address1", "address2"]),
        ("client,team,30,qty\nAnn,Ops,1,2\nBob,Ops,3,4", ["client", "team", "30", "qty"]),
        ("code\nA1\nA2", ["code"]),
        ("Customer name\nAnn Lee\nBob Ray", ["customer_name"]),
    ],
)
def test_an_ordinary_header_stays_the_header(rules, text, names):
    assert list(rules(text)["columns"]) == names


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (TABLE.replace(",", "    "), "lined up with spaces"),
        (TABLE.replace(",", "~"), "another delimiter"),
        ("".join(f'"{line}"\n' for line in TABLE.split()), "each row in quotes"),
        ("Dear customer\nyour statement is ready to view\nplease sign in to see it\n", "is text"),
        ("Hello, Ann\nYour statement is ready.\nSign in, and see it, today.\nBye\n", "table"),
        (HEADER + ROWS.replace(".", ","), "numbers have commas"),
        (
            HEADER
            + ROWS.replace("r,", "r,Ltd,of,").replace("s,", "s,Ltd,of,").replace("e,", "e,a,b,"),
            "--header",
        ),
    ],
)
def test_text_that_is_no_table_is_named_and_refused(proposal, text, why):
    with pytest.raises(DataError, match=why):
        proposal(text)


def items(*amounts):
    return [{"date": "2026-06-13", "payee": f"P{a}", "amount": a} for a in amounts]


ALL, MORE = items(*AMOUNTS), items("-1.10", "-2.20", "-3.30", "-4.40")
REPLIES = {
    "more pending than booked": {"transactions": {"booked": ALL, "pending": MORE}},
    "pending in an object": {"pending": {"items": MORE}, "posted": {"items": ALL}},
    "more categories": {"categories": [{"id": n, "name": "x"} for n in range(9)], "data": ALL},
    "more balances": {
        "closingBalances": [{"day": "2026-06-13", "amount": "1.50"}] * 5,
        "rows": ALL,
    },
    "one for each account": {"giro": {"entries": ALL[:1]}, "card": {"entries": ALL[1:]}},
    "one for each page": {"page1": ALL[:2], "page2": ALL[2:]},
    "one for each sign": {"debits": [ALL[0], ALL[2]], "credits": [ALL[1]]},
}


def zipped(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("june.json", content)
    return file.getvalue()


@pytest.mark.parametrize("reply", REPLIES.values(), ids=REPLIES)
@pytest.mark.parametrize(
    ("pack", "name"), [(bytes, "a.txt"), (gzip.compress, "a.json"), (zipped, "a.zip")]
)
def test_the_arrays_of_a_reply_are_found_whatever_it_is_called(records, reply, pack, name):
    assert sorted(records(pack(json.dumps(reply, indent=1).encode()), name)) == sorted(AMOUNTS)


def test_arrays_that_may_not_all_count_are_asked_about(records):
    reply = json.dumps({"bokfort": ALL, "reservert": MORE})
    with pytest.raises(UsageError, match="--records bokfort,reservert"):
        records(reply, "a.json")
    assert records(reply, "a.json", options={"records": ["bokfort"]}) == AMOUNTS


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ({"booked": [], "pending": MORE}, "not booked yet"),
        ({"accounts": [{"name": "Giro", "balance": "9.50", "entries": ALL}]}, "under entries"),
        ([{"name": "Giro", "entries": ALL}], "under entries"),
    ],
)
def test_a_reply_whose_records_cannot_count_is_refused(proposal, reply, why):
    with pytest.raises(DataError, match=why):
        proposal(json.dumps(reply), "a.json")
