"""Totals and balances in a table with one amount: never records, and always checked."""

import pytest

from tests.unit.ingest.formats.total_lines.samples import DOUBTFUL, ODD, TWO, VARIED, WRONG
from tests.unit.ingest.tables import FORMATS, KEYED, LINES, Read, table

THREE = f"{TWO} / d3,Ash,-4.00"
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


def test_a_total_in_a_key_of_its_own_is_checked_in_json():
    records = '{"id": "k1", "amount": 0.1}\n{"id": "k2", "amount": 0.2}\n'
    assert Read(KEYED, records + '{"total": 0.30000000000000004}', "a.jsonl").outcome == (2, 0.3)
    assert Read(KEYED, records + '{"total": 0.5}', "a.jsonl").outcome == WRONG
