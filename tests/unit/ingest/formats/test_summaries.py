"""A file's own totals and balances: never records, and always checked."""

import pytest

from lakeweir.ingest.readers.csv import reader as delimited
from lakeweir.ingest.readers.summaries import runs
from tests.unit.ingest.tables import FORMATS, KEYED, LINES, WITH_LINES, Read, as_csv, table

WRONG, DOUBTFUL = "FILE_TOTAL_MISMATCH", "DOUBTFUL_ROW"
TWO = "d1,Oak,10.00 / d2,Elm,25.50"
THREE = f"{TWO} / d3,Ash,-4.00"
VARIED = " / ".join(f"d{n},Shop {n},{n * n}.00" for n in range(1, 10))
ODD = "d1,Oak,37.63 / d2,Elm,17.16 / d3,Ash,32.68"
DAYS = "d1,Oak,37.63 / d1,{0},137.63 / d2,Elm,-17.16 / d2,{0},120.47 / d3,Ash,2.50 / d3,{0},122.97"

OF_LINES = {
    "a sale that says so": (f"{TWO} / d2,Sold as 22467,0.00 / d3,Ash,-4.00", (4, 31.5)),
    "free lines without a text": (
        f"{TWO} / {'d2,,0.00 / ' * 6}d3,Ash,-4.00",
        (9, 31.5),
    ),
    "a dated sum of three": (f"{ODD} / d30,Net movement,87.47", DOUBTFUL),
    "a dated sum of three, on top": (f"d30,Iomlán,87.47 / {ODD}", DOUBTFUL),
    "a sum of round amounts": (
        "d1,Oak,10.00 / d2,Elm,20.00 / d3,Ash,30.00 / d4,Yew,60.00",
        (4, 120),
    ),
    "a sum of equal prices": ("d1,Oak,4.99 / d2,Elm,4.99 / d3,Ash,4.99 / d4,Yew,14.97", (4, 29.94)),
    "a sweep of the takings": (f"{ODD} / d3,Sweep,-87.47", (4, 0)),
    "equal takings after a sweep": (
        f"{ODD} / d3,Sweep,-87.47 / d4,Oak,9.13 / d4,Elm,9.13",
        (6, 18.26),
    ),
    "a sweep each day": (
        f"{ODD} / d3,Sweep,-87.47 / {TWO} / d4,Sweep,-35.50 / {THREE} / d5,Sweep,-31.50",
        (11, 0),
    ),
    "dated groups below their sums": (f"d1,North,87.47 / {ODD} / d1,South,35.50 / {TWO}", DOUBTFUL),
    "dated groups and a grand total": (
        f"{ODD} / d3,North,87.47 / {TWO} / d3,South,35.50 / d3,All,122.97",
        DOUBTFUL,
    ),
    "dated balances without a label": (f"d1,,90.00 / {TWO} / d30,,125.50", DOUBTFUL),
    "dated balances of unlike labels": (f"d1,Tús,90.00 / {TWO} / d30,Deireadh,125.50", DOUBTFUL),
    "the same, newest first": (
        "d9,Deireadh,150.00 / d2,Oak,-50.00 / d2,Elm,120.00 / d1,Tús,80.00",
        DOUBTFUL,
    ),
    "daily balances in many words": (DAYS.format("End of day balance"), (3, 22.97)),
    "daily balances in no list": (DAYS.format("Iarmhéid"), (3, 22.97)),
    "daily balances without a label": (DAYS.format(""), (3, 22.97)),
    "daily balances called a total": (
        f"d1,Saldo anterior,100.00 / {DAYS.format('Saldo total disponível dia')}",
        (3, 22.97),
    ),
    "a lost line among those": (f"{DAYS.format('Lá')} / d4,Yew,1.00 / d4,Lá,130.00", WRONG),
    "a balance from before": (f"d1,Balance from previous statement,90.00 / {TWO}", (2, 35.5)),
    "one in more words": (f"d1,Previous balance of your card,90.00 / {TWO}", DOUBTFUL),
    "a transfer called a balance": (
        "d1,Opening balance,90.00 / d1,Oak,10.00 / d2,Übertrag,-7.00 / d2,Elm,1.00"
        " / d30,Closing balance,94.00",
        (3, 4),
    ),
    "tax between two totals": (f"{TWO} / ,Subtotal,35.50 / ,VAT,7.10 / ,Total due,42.60", DOUBTFUL),
    "a figure below the total": (f"{TWO} / Total,,35.50 / Year to date,,912.44", (2, 35.5)),
    "a month with no money in": (
        "d1,Oak,-10.00 / d2,Elm,-2.00 / ,Total debits,12.00 / ,Total credits,0.00",
        (2, -12),
    ),
    "dated sums of each day": (f"{ODD} / d3,Lá,87.47 / {TWO} / d4,Lá,35.50", DOUBTFUL),
    "a formula filled down": (f"{TWO} / ,,0 / ,,0.00 / ,,0 / ,,35.50", (2, 35.5)),
    "a control total that is not nought": (f"{TWO} / ,,0.00", WRONG),
    "a row of units": (f"dd/mm/yyyy,,£ / {TWO}", (2, 35.5)),
    "small print": (f'{TWO} / "Interest is 1.25% a year, and the limit 500.00",,', (2, 35.5)),
    "a final balance that was paid": (f"{TWO} / d3,Final balance,70.00", DOUBTFUL),
    "one that closes": (f"d1,Initial balance,9.00 / {TWO} / d3,Final balance,44.50", (2, 35.5)),
    "a closing balance among records": (f"{TWO} / d2,Saldo final,70.00 / d3,Ash,4.00", DOUBTFUL),
    "a closing balance alone": (f"{TWO} / d30,Closing balance,70.00", (2, 35.5)),
    "two payees like balances": (
        "d1,Oak,1.00 / d1,Saldo Bar,3.00 / d2,Elm,4.00 / d2,Balance transfer,7.00 / d3,Ash,2.00",
        (5, 17),
    ),
    "a payee like a subtotal": (
        f"{TWO} / d2,Subtotal Cafe,3.00 / d3,Ash,4.00 / ,Total,42.50",
        (4, 42.5),
    ),
    "two days' balances called a total": (
        "d1,Saldo anterior,9.00 / d1,Oak,1.00 / d1,Saldo total disponível,10.00 / d2,Elm,4.00"
        " / d2,Saldo total disponível,14.00",
        (2, 5),
    ),
    "one day's balance": (f"{TWO} / d2,End of day balance,70.00", (2, 35.5)),
    "a payee like a balance, and a balance": (
        f"d1,Balance transfer,8.00 / {TWO} / d30,Closing balance,70.00",
        (3, 43.5),
    ),
    "a payee that the opening balance leads to": (
        "d1,Opening balance,9.00 / d1,Oak,1.00 / d1,Saldo Bar,10.00 / d2,Elm,4.00"
        " / d30,Closing balance,24.00",
        (3, 15),
    ),
    "figures below a total in no list": (f"{ODD} / Staff,,87.47 / Pension,,9.10", (3, 87.47)),
    "a text that wraps": (f"d1,Yew,3.00 / ,Ref 123 card 4242, / {TWO}", (3, 38.5)),
    "a larger pending payment": ("d1,Oak,10.00 / ,Elm pending,20.00", (2, 30)),
    "a label": (f"{TWO} / ,Total,35.50", (2, 35.5)),
    "no label": (f"{THREE} / ,,31.50", (3, 31.5)),
    "a label that no list has": (f"{TWO} / ,Iomlán,35.50", (2, 35.5)),
    "such a label for a date": (f"{TWO} / Cyfanswm,,35.50", (2, 35.5)),
    "a date and a label": (f"{TWO} / d30,Gesamtsumme,35.50", (2, 35.5)),
    "a date and another script": (f"{TWO} / d30,合計,35.50", (2, 35.5)),
    "a month": (f"{TWO} / d30,Summe Juni,35.50", (2, 35.5)),
    "ruled off": (f"---,---,--- / {TWO} / ,,===== / ,,35.50", (2, 35.5)),
    "an average below it": (f"{TWO} / ,Total,35.50 / ,Average,17.75", DOUBTFUL),
    "two words": (f"d1,Opening,90.00 / {TWO} / d30,Closing,125.50", (2, 35.5)),
    "a card's lost end": (f"d1,Previous balance,90.00 / {TWO} / d30,New balance,135.50", WRONG),
    "a count": (f"{TWO} / Total,2,35.50", (2, 35.5)),
    "a count in words": (f"{TWO} / ,2 payments,35.50", (2, 35.5)),
    "on top": (f",Iomlán,35.50 / {TWO}", (2, 35.5)),
    "at both ends": (f",Total,35.50 / {TWO} / ,Total,35.50", (2, 35.5)),
    "of one record": ("d1,Oak,10.00 / ,Total,10.00", (1, 10)),
    "of one record, bare": ("d1,Oak,10.00 / ,,10.00", (1, 10)),
    "of nothing": (",Total,0.00", (0, 0)),
    "of nought": ("d1,Oak,10.00 / d2,Elm,-10.00 / ,,0.00", (2, 0)),
    "above a footer": (f"{TWO} / ,,35.50 / Printed by accounts on 2026-07-01,,", (2, 35.5)),
    "over a record without a date": (f"{TWO} / ,Yew,7.00 / ,Total,42.50", (3, 42.5)),
    "over one that looks like it": ("d1,Oak,10.00 / d2,Total,10.00 / ,Total,20.00", (2, 20)),
    "in, out and net": (
        f"{THREE} / ,Total in,35.50 / ,Total out,4.00 / ,Total net,31.50",
        (3, 31.5),
    ),
    "subtotals": (f"{TWO} / ,Oak,35.50 / d3,Ash,4.00 / ,Ash,4.00 / ,,39.50", (3, 39.5)),
    "subtotals first": (f",Oak,35.50 / {TWO} / ,Ash,4.00 / d3,Ash,4.00 / ,Total,39.50", (3, 39.5)),
    "dated subtotals": (
        f"{TWO} / d2,Total North,35.50 / d3,Ash,4.00 / d3,Total South,4.00",
        (3, 39.5),
    ),
    "daily totals": (f"{TWO} / d2,,35.50 / {THREE} / d3,,31.50 / {TWO} / d4,,35.50", (7, 102.5)),
    "a day's total that is out": (
        f"{TWO} / d2,,35.50 / {TWO} / d3,,36.50 / {TWO} / d4,,35.50",
        WRONG,
    ),
    "a total without its last group": (
        f"{TWO} / ,,35.50 / d3,Ash,4.00 / ,,4.00 / ,Total,35.50",
        WRONG,
    ),
    "daily balances": (
        f"d1,Saldo,90.00 / {TWO} / d2,Saldo,125.50 / d3,Ash,4.00 / d3,Saldo,129.50",
        (3, 39.5),
    ),
    "a day that is out": (
        f"d1,Saldo,90.00 / {TWO} / d2,Saldo,125.50 / d3,Ash,4.00 / d3,Saldo,139.50",
        WRONG,
    ),
    "balances that were paid": (
        "d1,Balance,10.00 / d2,Deposit,5.00 / d3,Balance,70.00 / d4,Balance,9.00",
        (4, 94),
    ),
    "a total that leaves the first out": (f"d1,Yew,3.00 / {TWO} / ,Total,35.50", WRONG),
    "a status like a footer": (f"{TWO} / d3,Created,0.00", (3, 35.5)),
    "under headings": (
        f"North,, / {TWO} / ,,35.50 / South,, / d3,Ash,4.00 / ,,4.00",
        (3, 39.5),
    ),
    "in a block": (f"{THREE} / ,Total Oak,6.00 / ,Total Elm,25.50 / ,Total,31.50", (3, 31.5)),
    "balances": (f"d1,Opening balance,90.00 / {THREE} / d30,Closing balance,121.50", (3, 31.5)),
    "newest first": (f"d30,Endsaldo,121.50 / {THREE} / d1,Anfangssaldo,90.00", (3, 31.5)),
    "in French": (f"d1,Ancien solde,90.00 / {TWO} / d30,Nouveau solde,125.50", (2, 35.5)),
    "in Chinese": (f"d1,期初余额,90.00 / {TWO} / d30,期末余额,125.50", (2, 35.5)),
    "in no list": (f",Iarmhéid tosaigh,90.00 / {TWO} / ,Iarmhéid deiridh,125.50", (2, 35.5)),
    "as of a day": (f"d1,Saldo per 01.06.,90.00 / {TWO} / d30,Saldo per 30.06.,125.50", (2, 35.5)),
    "of a quiet month": ("d1,Opening balance,90.00 / d30,Closing balance,90.00", (0, 0)),
    "only an opening one": (f"d1,Balance brought forward,90.00 / {TWO}", (2, 35.5)),
    "both at the foot": (f"{TWO} / ,Opening balance,90.00 / ,Closing balance,125.50", (2, 35.5)),
    "with a total": (
        f",Opening balance,90.00 / {TWO} / ,Total,35.50 / ,Closing balance,125.50",
        (2, 35.5),
    ),
    "carried forward": (
        f",Opening balance,90.00 / {TWO} / ,Carried forward,125.50 / ,Brought forward,125.50"
        " / d3,Balance transfer,4.00 / ,Closing balance,129.50",
        (3, 39.5),
    ),
    "a lost line": (f"{TWO} / ,Total,40.00", WRONG),
    "a lost line, no label": (f"{TWO} / ,,40.00", WRONG),
    "a lost line, no known label": (f"{TWO} / ,Iomlán,40.00", DOUBTFUL),
    "a lost line, a label for a date": (f"{TWO} / Cyfanswm,,40.00", WRONG),
    "a lost line, on top": (f",Total,40.00 / {TWO}", WRONG),
    "a lost line, on top and bare": (f",,40.00 / {TWO}", WRONG),
    "a repeated line": (f"{TWO} / d2,Elm,25.50 / ,,35.50", WRONG),
    "all lines lost": (",Total,40.00", DOUBTFUL),
    "a lost group": (f"{TWO} / ,Total for Oak,35.50 / ,Total,39.50", WRONG),
    "a wrong subtotal": (f"{TWO} / ,,36.50 / {TWO} / ,,35.50 / {TWO} / ,,35.50", WRONG),
    "a lost end": (f"d1,Opening balance,90.00 / {TWO} / d30,Closing balance,121.50", WRONG),
    "a lost end, no list": (f",Iarmhéid tosaigh,90.00 / {TWO} / ,Iarmhéid deiridh,99.00", WRONG),
    "a turned sign": (f"d1,Opening balance,90.00 / {TWO} / d30,Closing balance,54.40", WRONG),
    "a dated sum without text": (f"{TWO} / d30,,35.50", DOUBTFUL),
    "a dated label that disagrees": (f"{TWO} / d30,Total,40.00", DOUBTFUL),
    "a sum of many": (f"{VARIED} / d30,Iomlán,285.00", DOUBTFUL),
    "dated balances in no list": (
        f"d1,Iarmhéid tosaigh,90.00 / {TWO} / d30,Iarmhéid deiridh,125.50",
        DOUBTFUL,
    ),
    "a payment that equals the others": (f"{TWO} / d3,Total Fitness,35.50", (3, 71)),
    "a first that equals the others": (f"d1,Yew,35.50 / {TWO}", (3, 71)),
    "a payout of all the others": (f"{VARIED} / d30,Payout,-285.00", (10, 0)),
    "a filling station": ("d1,Oak,10.00 / d2,TOTAL,10.00 / d3,Elm,7.00", (3, 27)),
    "a shoe shop": (f"d1,Balance transfer,8.00 / {TWO} / d3,New Balance Leeds,70.00", (4, 113.5)),
    "payees like a count or a footer": ("d1,Line 4,10.00 / d2,Page 3,10.00", (2, 20)),
    "a payee that twice equals the others": (
        f"{TWO} / d3,Total Gym,35.50 / {TWO} / d4,Total Gym,35.50",
        (6, 142),
    ),
    "a lost line, on top in no list": (f",Iomlán,40.00 / {TWO}", DOUBTFUL),
    "an undated line like a footer": (f"{TWO} / ,End of year bonus,3.00", DOUBTFUL),
    "a pending payment": (f"{TWO} / ,Pending,3.00", (3, 38.5)),
    "a pending payment on top": (f",Pending,3.00 / {TWO}", (3, 38.5)),
    "a date only once a day": ("d1,Bus,2.00 / ,Bus,2.00 / d2,Bus,2.00 / ,Bus,2.00", (4, 8)),
    "a date that cannot be read": (f"{TWO} / soon,Yew,900.00", (3, 935.5)),
    "a footer": (f"{TWO} / End of statement,,", (2, 35.5)),
    "a footer in no list": (f"{TWO} / ,Go raibh maith agat,", (2, 35.5)),
    "a count of records": (f"{TWO} / ,Records,2", (2, 35.5)),
    "a wrong count": (f"{TWO} / ,Records,9", WRONG),
}
OF_KEYS = {
    "a label": ("k1,Oak,10.00 / k2,Elm,25.50 / TOTAL,,35.50", (2, 35.5)),
    "a label that no list has": ("k1,Oak,10.00 / k2,Elm,25.50 / Iomlán,,35.50", (2, 35.5)),
    "a label with a year": ("k1,Oak,10.00 / k2,Elm,25.50 / Total 2026,,35.50", (2, 35.5)),
    "a trailer": ("k1,Oak,10.00 / k2,Elm,25.50 / T,2,35.50", (2, 35.5)),
    "keys of letters": ("a,Oak,10.00 / b,Elm,25.50 / Summe,,35.50", (2, 35.5)),
    "a lost line": ("k1,Oak,10.00 / k2,Elm,25.50 / Iomlán,,40.00", WRONG),
    "a count for a key": ("k1,Oak,10.00 / k2,Elm,25.50 / 2,,35.50", DOUBTFUL),
    "a key, a label and a lost line": ("k1,Oak,10.00 / k2,Elm,25.50 / k9,Total,40.00", DOUBTFUL),
    "a record without text": ("k1,Oak,10.00 / k2,Elm,25.50 / k3,,35.50", (3, 71)),
    "a record without a key": ("k1,Oak,10.00 / k2,Elm,25.50 / ,Yew,900.00", (3, 935.5)),
    "a key of another shape": ("k1,Oak,10.00 / k2,Elm,25.50 / CASH,Yew,900.00", (3, 935.5)),
    "a journal's opening entry": ("k1,Opening balance,10.00 / k2,Elm,25.50", (2, 35.5)),
    "a heading": ("k1,Oak,10.00 / 5000 Purchases,, / k2,Elm,25.50", (2, 35.5)),
    "a customer called Total": ("k1,Oak,10.00 / k2,Total,25.50", (2, 35.5)),
}


@pytest.mark.parametrize("saved", FORMATS.values(), ids=FORMATS)
@pytest.mark.parametrize(("rows", "outcome"), OF_LINES.values(), ids=OF_LINES)
def test_lines_are_told_from_their_totals_and_balances(saved, rows, outcome):
    assert Read(LINES, *saved(table(f"date,text,amount / {rows}"))).outcome == outcome


@pytest.mark.parametrize("saved", FORMATS.values(), ids=FORMATS)
@pytest.mark.parametrize(("rows", "outcome"), OF_KEYS.values(), ids=OF_KEYS)
def test_records_with_keys_are_told_from_their_totals(saved, rows, outcome):
    assert Read(KEYED, *saved(table(f"id,text,amount / {rows}"))).outcome == outcome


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
HEAD = "date,text,amount"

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


@pytest.mark.parametrize("block", [3_000, 2**23])
@pytest.mark.parametrize("size", [3, 700])
@pytest.mark.parametrize("lost", [0, 1])
def test_groups_are_added_up_wherever_a_block_ends(block, size, lost, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", block)
    monkeypatch.setattr(runs, "_IN_MEMORY", 20_000)
    groups = 2100 // size
    group = [*(["2026-06-01", "Oak", "1.25"] for _ in range(size)), ["", "", f"{1.25 * size}"]]
    rows = [HEAD.split(","), *group * groups, ["", "Iomlán", "2625.00"]]
    del rows[1002 : 1002 + lost]
    assert Read(LINES, *as_csv(rows)).outcome == (WRONG if lost else (2100, 2625))


@pytest.mark.parametrize("block", [9_000, 2**23])
@pytest.mark.parametrize(("last", "outcome"), [("9000.00", DOUBTFUL), ("8000.00", (3001, 17000))])
def test_a_dated_sum_is_doubted_however_long_the_file(block, last, outcome, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", block)
    rows = [["2026-06-01", "Oak", f"{n % 5 + 1}.00"] for n in range(3000)]
    assert (
        Read(LINES, *as_csv([HEAD.split(","), *rows, ["2026-06-30", "Yew", last]])).outcome
        == outcome
    )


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


@pytest.mark.parametrize("block", [9_000, 2**23])
@pytest.mark.parametrize(("lost", "outcome"), [(0, (2400, 3000)), (1, WRONG)])
def test_daily_balances_in_no_list_are_checked_to_the_end(block, lost, outcome, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", block)
    rows, balance = [HEAD.split(",")], 1000
    for day in range(600):
        amounts = [1.25 + (day % 2 - 0.5) * n for n in range(4)]
        balance += sum(amounts)
        rows += [["2026-06-01", "Oak", f"{amount:.2f}"] for amount in amounts]
        rows += [["2026-06-01", "Iarmhéid", f"{balance:.2f}"]]
    del rows[2502 : 2502 + lost]
    assert Read(LINES, *as_csv(rows)).outcome == outcome


def test_a_long_file_in_which_many_rows_have_no_date_loads_whole():
    rows = [["" if n % 3 else "2026-06-01", "Oak", f"{n * 7 % 5 + 1}.00"] for n in range(6000)]
    assert Read(LINES, *as_csv([HEAD.split(","), *rows])).outcome == (6000, 18000)


def test_a_total_in_a_key_of_its_own_is_checked_in_json():
    records = '{"id": "k1", "amount": 0.1}\n{"id": "k2", "amount": 0.2}\n'
    assert Read(KEYED, records + '{"total": 0.30000000000000004}', "a.jsonl").outcome == (2, 0.3)
    assert Read(KEYED, records + '{"total": 0.5}', "a.jsonl").outcome == WRONG
