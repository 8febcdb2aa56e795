"""Lines that are almost totals, balances or records: each is read rightly or holds the file."""

import pytest

from lakeweir.ingest.formats import csv as delimited
from tests.unit.ingest.tables import FORMATS, LINES, Read, as_csv, table

WRONG, DOUBTFUL = "FILE_TOTAL_MISMATCH", "DOUBTFUL_ROW"
HEAD = "date,text,amount"
POUNDS = f"currency: {{code: GBP}}\n{LINES}"


def repeated(amount, times):
    return " / ".join(f"d{n % 28 + 1},Oak,{amount}" for n in range(times))


def outcome_of(rows, saved=as_csv, rules=POUNDS, head=HEAD):
    return Read(rules, *saved(table(f"{head} / {rows}"))).outcome


in_every_format = pytest.mark.parametrize("saved", FORMATS.values(), ids=FORMATS)

PAYEES = {
    "equal to the only other": ("d1,Shell,50.00 / d8,TOTAL,50.00", DOUBTFUL),
    "the same, newest first": ("d8,TOTAL,50.00 / d1,Shell,50.00", DOUBTFUL),
    "twice, and equal": ("d1,Oak,7.00 / d2,Total,9.00 / d3,Elm,5.00 / d4,Total,5.00", DOUBTFUL),
    "equal to two before": ("d1,Oak,20.00 / d2,Elm,30.00 / d3,TOTAL,50.00 / d4,Ash,9.00", DOUBTFUL),
    "first, and equal to two": ("d1,TOTAL,50.00 / d2,Oak,20.00 / d3,Elm,30.00", DOUBTFUL),
    "like opening and closing": (
        "d1,Old Balance Inn,30.00 / d2,Elm,40.00 / d3,Closing balance fee,70.00",
        DOUBTFUL,
    ),
    "nobody's name": ("d1,Shell,50.00 / d30,Grand total,50.00", (1, 50)),
    "a dated total of all": ("d1,Oak,20.00 / d2,Elm,30.00 / d30,Total,50.00", (2, 50)),
    "a dated total of each day": (
        "d1,Oak,20.00 / d1,Elm,30.00 / d1,Total,50.00 / d2,Ash,9.00 / d2,Total,9.00",
        (3, 59),
    ),
    "at both ends": ("d1,Saldo Bar,30.00 / d2,Elm,40.00 / d3,Balance transfer,70.00", DOUBTFUL),
    "below an opening balance": (
        "d1,Saldo anterior,30.00 / d2,Elm,40.00 / d3,Saldo Bar,70.00",
        DOUBTFUL,
    ),
    "counted by a total": (
        "d1,Saldo Bar,30.00 / d2,Elm,40.00 / d3,Balance transfer,70.00 / ,Total,140.00",
        (3, 140),
    ),
    "first in a new account": (
        "d1,Opening balance,0.00 / d1,Saldo Bar,50.37 / d2,Elm,4.00 / d30,Closing balance,54.37",
        (2, 54.37),
    ),
    "balances too exact for payees": (
        "d1,Balance at first light,912.44 / d2,Elm,40.17 / d3,Balance at dusk,952.61",
        (1, 40.17),
    ),
    "shoes among the records": ("d1,Oak,1.00 / d2,New Balance,89.00 / d3,Elm,4.00", (3, 94)),
    "shoes bought last": ("d1,Oak,1.00 / d2,Elm,4.00 / d3,New Balance,89.00", (3, 94)),
    "a card's new balance": (
        "d1,Previous balance,90.00 / d2,Oak,10.00 / d30,New balance,100.00",
        (1, 10),
    ),
}


@in_every_format
@pytest.mark.parametrize(("rows", "outcome"), PAYEES.values(), ids=PAYEES)
def test_a_payee_is_never_dropped_for_its_name(saved, rows, outcome):
    assert outcome_of(rows, saved) == outcome


@pytest.mark.parametrize(
    ("rows", "outcome"),
    [
        ("d1,Oak,15.00,Food / d2,Total,30.00,Car / d3,Elm,20.00,Food", (3, 65)),
        ("d1,Total,12.00,Car / d2,Oak,15.00,Food / d3,Elm,20.00,Food", (3, 47)),
        ("d1,Oak,15.00,Food / d2,Elm,20.00,Food / d3,Total,12.00,Car", (3, 47)),
        ("d1,Oak,15.00,Food / d2,Elm,20.00,Food / d30,Total,35.00,All", (2, 35)),
        ("d1,Oak,15.00,Food / d2,Elm,20.00,Food / d30,Total,45.00,All", DOUBTFUL),
        ("d1,Oak,-15.00,Food / d2,Elm,20.00,Pay / d30,Total,7.00,All", DOUBTFUL),
        ("d1,Oak,15.00,Food / d2,Elm,20.00,Food / d30,Grand total,12.00,All", WRONG),
    ],
)
def test_a_payee_called_total_may_have_a_category(rows, outcome):
    rules = "columns: {date: date, text: text, amount: money, kind: text}"
    assert outcome_of(rows, rules=rules, head=f"{HEAD},kind") == outcome


@pytest.mark.parametrize(("balance", "outcome"), [("200.00", (2, 100)), ("150.00", DOUBTFUL)])
def test_a_payee_that_moves_the_running_balance_is_a_record(balance, outcome):
    rows = f"d1,Shell,50.00,150.00 / d8,TOTAL,50.00,{balance}"
    assert outcome_of(rows, head=f"{HEAD},balance") == outcome


def test_a_payee_is_no_balance_where_balances_have_a_column_of_their_own():
    rows = "d1,Saldo Bar,50.37,50.37 / d2,Elm,4.00,54.37 / d30,Closing balance,,54.37"
    assert outcome_of(rows, head=f"{HEAD},balance") == (2, 54.37)


def test_a_payee_is_no_total_of_another_column():
    rules = "columns: {date: date, text: text, paid: money, got: money}"
    rows = "d1,Oak,40.00, / d2,Elm,,10.00 / d3,Ash,5.00, / d4,TOTAL,10.00,"
    assert outcome_of(rows, rules=rules, head="date,text,paid,got") == DOUBTFUL


def test_a_pattern_settles_that_a_dated_line_is_the_total_of_one_record():
    rules = f"{POUNDS}\nfile: {{skip_rows: TOTAL}}"
    assert outcome_of("d1,Shell,50.00 / d8,TOTAL,50.00", rules=rules) == (1, 50)


UNDATED = {
    "an amount and a rate": (",USD 254.00 @ 1.27,254.00", DOUBTFUL),
    "a rate alone": (',"Wechselkurs 0,7874",254.00', DOUBTFUL),
    "a sign": (",$254.00,254.00", DOUBTFUL),
    "a code alone": (",Amount in USD,254.00", DOUBTFUL),
    "yen": (',"JPY 38,000",38000', DOUBTFUL),
    "the booked amount again": (",EUR 236.00 at 1.18,200.00", DOUBTFUL),
    "a purchase abroad": (",Books USD 12.70 @ 1.27,10.00", (4, 222)),
    "the entity's own currency": (",Cash GBP 10.00,10.00", (4, 222)),
    "a word like a code": (",TOP UP,10.00", (4, 222)),
    "a fee": (",Fee of 2.75%,5.50", (4, 217.5)),
}


@in_every_format
@pytest.mark.parametrize(("line", "outcome"), UNDATED.values(), ids=UNDATED)
def test_a_foreign_amount_on_a_second_line_holds_the_file(saved, line, outcome):
    assert outcome_of(f"d1,Oak,3.00 / d2,Hotel,200.00 / {line} / d3,Elm,9.00", saved) == outcome


def test_a_total_that_names_a_currency_continues_no_line():
    assert outcome_of("d1,Oak,3.00 / d2,Elm,9.00 / ,Total USD,12.00", rules=LINES) == (2, 12)


@pytest.mark.parametrize("block", [9_000, 2**23])
def test_a_foreign_amount_is_found_deep_in_a_file_and_its_remedy_settles_it(block, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", block)
    half = repeated("2.00", 1500)
    content = as_csv(table(f"{HEAD} / {half} / ,USD 2.54,2.54 / {half}"))
    (hold,) = Read(POUNDS, *content).holds
    assert (hold.cause, hold.row) == (DOUBTFUL, 1502)
    assert not Read(f"{POUNDS}\n{hold.remedy.split('`')[1]}", *content).holds


SIXTHS = repeated("16.67", 6)
VARIED = " / ".join(f"d1,Oak,{n + 5}.25" for n in range(400))
ROUNDED = {
    "two pence over six": (f"{SIXTHS} / ,Total,100.00", (6, 100.02)),
    "three pence over six": (f"{SIXTHS} / ,,100.05", (6, 100.02)),
    "four pence over six": (f"{SIXTHS} / ,Total,100.06", WRONG),
    "a label in no list": (f"{SIXTHS} / ,Iomlán,100.00", (6, 100.02)),
    "subtotals": (
        f"{SIXTHS} / ,Subtotal,100.00 / {repeated('3.33', 3)} / ,Subtotal,10.00 / ,Total,110.00",
        (9, 110.01),
    ),
    "many that err the same way": (f"{repeated('16.67', 120)} / ,Total,2000.00", (120, 2000.4)),
    "many whose errors cancel": (f"{VARIED} / ,Total,81900.09", (400, 81900)),
    "a small line lost among those": (f"{VARIED} / ,Total,81900.99", WRONG),
    "a gap as large as a record": (f"{SIXTHS} / d7,Interest,0.02 / ,Total,100.06", WRONG),
    "whole pounds": (f"{repeated('17.00', 6)} / ,Total,102.02", WRONG),
    "amounts with more places": (f"{repeated('16.675', 6)} / ,Total,100.07", WRONG),
    "one record": ("d1,Oak,16.67 / ,Total,16.68", WRONG),
    "balances": (f"d1,Opening balance,5.00 / {SIXTHS} / d30,Closing balance,105.00", WRONG),
}


@in_every_format
@pytest.mark.parametrize(("rows", "outcome"), ROUNDED.values(), ids=ROUNDED)
def test_a_total_may_be_out_by_what_rounding_its_records_explains(saved, rows, outcome):
    assert outcome_of(rows, saved) == outcome


@pytest.mark.parametrize(("code", "outcome"), [("JPY", (6, 10002)), ("GBP", WRONG)])
def test_rounding_is_to_the_minor_unit_of_the_currency(code, outcome):
    rules = f"currency: {{code: {code}}}\n{LINES}"
    assert outcome_of(f"{repeated('1667', 6)} / ,Total,10000", rules=rules) == outcome
