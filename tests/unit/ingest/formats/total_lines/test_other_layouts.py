"""Totals and balances beside other columns, in titles, and under `skip_rows` or `where`."""

import pytest

from tests.unit.ingest.formats.total_lines.samples import DOUBTFUL, HEAD, ODD, TWO, VARIED, WRONG
from tests.unit.ingest.tables import LINES, WITH_LINES, Read, as_csv, table

IN_AND_OUT = """columns: {date: date, text: text, paid_in: money, paid_out: money,
  amount: {type: money, compute: "coalesce(paid_in, 0) - coalesce(paid_out, 0)"}}"""
MOVES = "date,text,paid_in,paid_out / d1,Oak,10.00, / d2,Elm,,4.00 / d3,Ash,1.00,"
DIRECTED = """columns: {date: date, text: text, way: text, amount: money,
  signed: {type: money, compute: "case when way = 'D' then -amount else amount end"}}"""
WAYS = "date,text,way,amount / d1,Opening balance,C,90.00 / d1,Oak,C,10.00 / d2,Elm,D,4.00"
CURRENCIES = "currency: {column: ccy}\ncolumns: {date: date, ccy: text, amount: money}"
MIXED = "date,ccy,amount / d1,EUR,10.00 / d2,USD,7.00 / d3,EUR,1.00"
RUNNING = "date,text,amount,balance / d1,Oak,10.00,100.00 / d2,Elm,-4.00,96.00"
BALANCED = "columns: {date: date, text: text, amount: money, balance: money}"
PRICED = """columns: {date: date, qty: integer, price: money,
  value: {type: money, compute: qty * price}}"""
SKIPPING = f"{LINES}\nfile: {{skip_rows: ['Total', Iomlán]}}"

SWEPT = "d1,Oak,C,37.63 / d1,Elm,C,17.16 / d1,Ash,C,32.68 / d1,Sweep,D,87.47"
STAFF = "text,amount / Sales,410.50 / Ann,200.00 / Bob,210.50 / Ops,520.25 / Cy,200.25 / Di,320.00"
NAMES = "key: text\ncolumns: {text: text, amount: money}"

FULL = "key: id\ncolumns: {id: text, date: date, text: text, amount: money}"
SPLIT = f"d1,Yew,37.49 / ,Food,27.49 / ,Soap,10.00 / {TWO}"
ROLLING = "date,text,account,fee,amount,balance / " + " / ".join(
    f"d{n},Shop {n},A,,{n}.00,{10 + n * (n + 1) // 2}.00" for n in range(1, 6)
)
NUMBERED = "id,date,text,amount / 1,d1,Oak,10.00 / 2,d1,Elm,25.50 / 3,d2,Ash,7.00"
VOIDED = f"{FULL}\nwhere: text <> 'Elm'"

OF_OTHER_TABLES = {
    "an overdraft among the debits": (
        IN_AND_OUT,
        "date,text,paid_in,paid_out / d1,Opening balance,10.00, / d1,Oak,,14.00 / d2,Elm,1.00,"
        " / d30,Closing balance,,3.00",
        (2, 15),
    ),
    "payees that move the running balance": (
        LINES,
        f"{HEAD},balance / d1,Saldo Bar,3.00,13.00 / d2,Elm,4.00,17.00 / d2,Balance Gym,7.00,24.00",
        (3, 14),
    ),
    "a payment and its parts": (LINES, f"{HEAD} / {SPLIT}", DOUBTFUL),
    "a rule for those parts": (
        f"{LINES}\nwhere: date is not null",
        f"{HEAD} / {SPLIT}",
        (5, 110.48),
    ),
    "a date once a day": (
        LINES,
        f"{HEAD} / d1,Oak,4.00 / ,Bus,2.50 / ,Tea,1.50 / {TWO}",
        (5, 43.5),
    ),
    "a running balance that jumps": (LINES, f"{ROLLING} / d3,Yew,A,,2.00,90.00", WRONG),
    "one that rolls on": (LINES, f"{ROLLING} / d3,Yew,A,,2.00,27.00", (6, 17)),
    "one of another account": (LINES, f"{ROLLING} / d3,Yew,B,,2.00,90.00", (6, 17)),
    "one less a fee": (LINES, f"{ROLLING} / d3,Yew,A,0.50,2.00,26.50", (6, 17)),
    "one out of order": (
        LINES,
        f"{ROLLING} / d3,Yew,A,,2.00,34.00 / d3,Fir,A,,7.00,32.00",
        (7, 24),
    ),
    "a sweep beside fees of nought": (
        "columns: {date: date, text: text, amount: money, fee: money}",
        f"{HEAD},fee / d1,Oak,37.63,0 / d1,Elm,17.16,0 / d1,Ash,32.68,0 / d1,Sweep,-87.47,0",
        (4, 0),
    ),
    "a trailer with a key": (FULL, f"{NUMBERED} / 999,,,42.50", DOUBTFUL),
    "a trailer and a lost line": (FULL, f"{NUMBERED} / 999,,,47.50", DOUBTFUL),
    "a record with only a key": (FULL, f"{NUMBERED} / 4,,,7.50", (4, 50)),
    "a total of what where keeps": (VOIDED, f"{NUMBERED} / Total,,,17.00", (3, 42.5)),
    "a total of all the same": (VOIDED, f"{NUMBERED} / Total,,,42.50", (3, 42.5)),
    "a total of neither": (VOIDED, f"{NUMBERED} / Total,,,35.50", WRONG),
    "balances pages apart": (
        LINES,
        f"Opening balance,90.00 / {HEAD} / {TWO} / {HEAD} / d3,Ash,4.00 / ,Closing balance,129.50",
        (3, 39.5),
    ),
    "a section that is money out": (
        LINES,
        f"Opening balance,90.00 / {HEAD} / {TWO} / {HEAD} / d3,Ash,4.00 / ,Closing balance,121.50",
        WRONG,
    ),
    "a pattern for each day's sum": (
        f"{LINES}\nfile: {{skip_rows: Lá}}",
        f"{HEAD} / {ODD} / d3,Lá,87.47 / {TWO} / d4,Lá,35.50 / d5,Oak,1.00 / d5,Lá,1.00",
        (6, 123.97),
    ),
    "a sweep by its direction": (DIRECTED, f"date,text,way,amount / {SWEPT}", (4, 174.94)),
    "a sweep by a column that is not read": (LINES, f"date,text,way,amount / {SWEPT}", (4, 174.94)),
    "a sweep by its column": (
        IN_AND_OUT,
        "date,text,paid_in,paid_out / d1,Oak,37.63, / d1,Elm,17.16, / d1,Ash,32.68,"
        " / d1,Sweep,,87.47",
        (4, 174.94),
    ),
    "a sweep by the running balance": (
        LINES,
        f"{HEAD},balance / d1,Oak,37.63,37.63 / d1,Elm,17.16,54.79 / d1,Ash,32.68,87.47"
        " / d1,Sweep,87.47,0.00",
        (4, 174.94),
    ),
    "departments above their staff": (NAMES, STAFF, DOUBTFUL),
    "patterns for those": (f"{NAMES}\nfile: {{skip_rows: [^Sales, ^Ops]}}", STAFF, (4, 930.75)),
    "patterns for two balances": (
        f"{LINES}\nfile: {{skip_rows: [Tús, Deireadh]}}",
        f"{HEAD} / d1,Tús,90.00 / {TWO} / d30,Deireadh,125.50",
        (2, 35.5),
    ),
    "a pattern for tax": (
        f"{LINES}\nfile: {{skip_rows: VAT}}",
        f"{HEAD} / {TWO} / ,Subtotal,35.50 / ,VAT,7.10 / ,Total due,42.60",
        (2, 35.5),
    ),
    "a transfer below a balance": (
        LINES,
        "Neuer Kontostand,94.00 / date,kind,text,amount / d2,Übertrag,Miete,-7.00"
        " / d1,Karte,Elm,1.00",
        (2, -6),
    ),
    "in and out": (IN_AND_OUT, f"{MOVES} / ,,11.00,4.00", (3, 15)),
    "out is wrong": (IN_AND_OUT, f"{MOVES} / ,Totals,11.00,6.00", WRONG),
    "their net": (IN_AND_OUT, f"{MOVES} / ,Total,7.00,", (3, 15)),
    "their balances": (
        IN_AND_OUT,
        f"Opening balance:,90.00 / {MOVES} / ,Closing balance,97.00,",
        (3, 15),
    ),
    "directed amounts": (DIRECTED, f"{WAYS} / d30,Closing balance,C,96.00", (2, 14)),
    "directed and short": (DIRECTED, f"{WAYS} / d30,Closing balance,C,95.00", WRONG),
    "each currency": (CURRENCIES, f"{MIXED} / ,EUR,11.00 / ,USD,7.00", (3, 18)),
    "each in its label": (CURRENCIES, f"{MIXED} / Total EUR,,11.00 / Total USD,,7.00", (3, 18)),
    "currencies swapped": (CURRENCIES, f"{MIXED} / Total,USD,11.00 / Total,EUR,7.00", WRONG),
    "a running balance": (BALANCED, f"{RUNNING} / d30,Closing balance,,96.00", (2, 6)),
    "beside a total": (BALANCED, f"{RUNNING} / ,Total,6.00,96.00", (2, 6)),
    "its lost end": (BALANCED, f"{RUNNING} / d30,Closing balance,,92.00", WRONG),
    "its lost end, undeclared": (LINES, f"{RUNNING} / d30,Closing balance,,92.00", WRONG),
    "its lost end, in a title": (LINES, f"Closing balance:,92.00 / {RUNNING}", WRONG),
    "its lost end, in no list": (BALANCED, f"{RUNNING} / ,Deiridh,,92.00", WRONG),
    "today's balance": (BALANCED, f"Account balance:,5.00 / {RUNNING}", (2, 6)),
    "titles": (
        LINES,
        f"Opening balance,90.00 / Closing balance,125.50 / {HEAD} / {TWO}",
        (2, 35.5),
    ),
    "wrong titles": (
        LINES,
        f"Opening balance: 90.00 / Closing balance: 99.00 / {HEAD} / {TWO}",
        WRONG,
    ),
    "a total in a title": (LINES, f"Total:,40.00 / {HEAD} / {TWO}", WRONG),
    "fewer fields": (LINES, f"{HEAD} / {TWO} / Iomlán,35.50", (2, 35.5)),
    "fewer fields, wrong": (LINES, f"{HEAD} / {TWO} / Total,40.00", WRONG),
    "one field": (LINES, f"{HEAD} / {TWO} / Total: 35.50 / 2 records / *** END ***", (2, 35.5)),
    "an empty day": (LINES, f"{HEAD} / No transactions found", (0, 0)),
    "a formula never calculated": (LINES, f"{HEAD} / {TWO} / ,Total,=SUM(C2:C3)", (2, 35.5)),
    "a column that is not read": (
        PRICED,
        "date,qty,price,net / d1,2,1.50,3.00 / d2,1,4.00,4.00 / Total,3,,7.00",
        (2, 5.5),
    ),
    "decimal commas": (
        f"{LINES}\nfile: {{decimal_mark: ','}}",
        f'{HEAD} / d1,Oak,"1.000,50 €" / d2,Elm,"2,25-" / ,,"998,25 €"',
        (2, 998.25),
    ),
    "pence": (LINES, f"{HEAD} / d1,Oak,1050 / d2,Elm,200 / ,,1251", WRONG),
    "a date and no key": (
        "key: id\ncolumns: {id: text, date: date, amount: money}",
        "id,date,amount / k1,d1,10.00 / k2,d2,25.50 / ,d30,35.50",
        (2, 35.5),
    ),
    "bets on totals": (
        "key: id\ncolumns: {id: text, date: date, text: text, amount: money}",
        "id,date,text,amount / k1,d1,Win,5.00 / k2,d1,Win,5.00 / k3,d1,Total goals,10.00"
        " / k4,d1,Win,5.00 / k5,d1,Total cards,5.00",
        (5, 30),
    ),
    "names alone": (LINES, "text,amount / Oak,10.00 / Elm,25.50 / Total,35.50", (2, 35.5)),
    "a pattern and a payee": (SKIPPING, f"{HEAD} / {TWO} / d3,Total Gym,9.00", (3, 44.5)),
    "a pattern, a payee and a total": (
        SKIPPING,
        f"{HEAD} / {TWO} / d3,Total Gym,35.50 / ,Total,71.00",
        (3, 71),
    ),
    "a pattern that settles a doubt": (
        SKIPPING,
        f"{HEAD} / {VARIED} / d30,Iomlán,285.00",
        (9, 285),
    ),
    "a pattern that names a record": (SKIPPING, f"{HEAD} / d1,Iomlán,3.00 / {TWO}", DOUBTFUL),
    "a pattern and a wrong total": (SKIPPING, f"{HEAD} / {TWO} / ,Total,40.00", WRONG),
    "a pattern for another total": (
        f"{LINES}\nfile: {{skip_rows: ^Total this year}}",
        f"{HEAD} / {TWO} / ,Total this year,900.00",
        (2, 35.5),
    ),
}


@pytest.mark.parametrize("saved", WITH_LINES.values(), ids=WITH_LINES)
@pytest.mark.parametrize(
    ("rules", "rows", "outcome"), OF_OTHER_TABLES.values(), ids=OF_OTHER_TABLES
)
def test_totals_are_checked_in_whatever_columns_they_stand(saved, rules, rows, outcome):
    assert Read(rules, *saved(table(rows))).outcome == outcome


@pytest.mark.parametrize(
    ("last", "offered", "withheld"),
    [
        ("d30,Iomlán,500.00", "`where`", "give file.skip_rows"),
        (",Total,40.00", "exported again", "skip_rows"),
        (",Total for May,40.00", "give file.skip_rows", "`where`"),
    ],
)
def test_a_remedy_offers_a_pattern_only_where_one_would_settle_it(last, offered, withheld):
    (hold,) = Read(SKIPPING, *as_csv(table(f"{HEAD} / {TWO} / {last}"))).holds
    assert offered in hold.remedy
    assert withheld not in hold.remedy
