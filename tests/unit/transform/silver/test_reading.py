import csv
import io
import json
import random
from datetime import datetime
from decimal import Decimal

import duckdb
import pytest

from tests.lakehouse import Lakehouse
from tests.unit.transform.silver.reading_cases import CASES, Refused

KEYWORDS = [
    word
    for (word,) in duckdb.execute(
        "select distinct keyword_name from duckdb_keywords() where keyword_category <> 'unreserved'"
    ).fetchall()
]
RULES = f"""
  from_json:
    {{key: id, currency: {{code: GBP}}, columns: {{id: text, amount: money}}}}
  swapped:
    key: id
    currency: {{column: currency}}
    columns:
      id: text
      stake: {{type: money, from: [stake, wager]}}
      payout: money
      currency: text
      größe: integer
  fuzzed:
    key: id
    currency: {{column: currency}}
    columns:
      id: text
      amount: money
      currency: text
      units: {{type: money, minor_units: true, join: [sign, count], currency: {{column: other}}}}
      other: text
  gateway:
    key: id
    currency: {{column: currency}}
    file: {{zones: {{PST: "-08:00"}}}}
    columns:
      id: text
      currency: text
      amount: {{type: money, scale: 3, minor_units: true}}
      fee_currency: {{type: text, from: "Currency#2"}}
      fee: {{type: money, currency: {{column: fee_currency}}}}
      net: {{type: money, scale: 3, compute: "amount - coalesce(fee, 0)"}}
      ms: {{type: timestamp, epoch: ms}}
      us: {{type: timestamp, epoch: us}}
      local: {{type: timestamp, join: [Date, Time, Zone]}}
  coins:
    key: id
    where: currency <> 'USD'
    currency: {{column: currency}}
    columns:
      id: text
      currency: text
      amount: money
      coin: {{type: text, pattern: '.+'}}
      fee: {{type: money, currency: {{column: coin}}}}
      points: {{type: money, currency: {{code: PTS}}}}
  order:
    key: [order, group]
    where: '"select" = ''x'''
    columns: {{{", ".join(f"'{word}': text" for word in KEYWORDS)}}}
  arithmetic:
    key: id
    where: n + n <> 0
    columns:
      id: text
      m: decimal
      r: {{type: decimal, scale: 12}}
      n: integer
      quotient: {{type: decimal, compute: "round(m / r, 2)"}}
      product: {{type: decimal, compute: "round(m * r, 2)"}}
  computed:
    key: id
    currency: {{code: GBP}}
    where: kind <> 'fee' and units > 0
    columns:
      id: text
      kind: text
      units: integer
      paid_in: money
      paid_out: money
      net: {{type: money, compute: paid_in - paid_out}}
      each: {{type: money, compute: net / units}}
    checks:
      - {{name: not_too_much, expect: "each < 100 or kind = '{{{{ x }}}}'"}}
"""
FUZZED = ["id", "amount", "currency", "sign", "count", "other"]
GATEWAY = """\
id,amount,currency,fee,currency,ms,us,date,time,zone
pounds,1050,gbp,£0.20,gbp,1767261600123,1767261600123456,2026/01/01,23:30:00,PST
yen,1050,JPY,0,USD,1767261600123.5,,2026/01/01,23:30:00,
dinars,1050,KWD,,,,,,,
1E15,1,GBP,,,,,,,
gold,1050,XAU,,,,,,,
bare,1050,,,,,,,,
bare_fee,1050,GBP,1,,,,,,
two_currencies,1050,GBP,1,USD,,,,,
wrong_sign,1050,GBP,£1,USD,,,,,
dateless,1050,GBP,,,,,,23:30:00,PST
1.23457E+15,1,GBP,,,,,,,
"1,23457e+15",1,GBP,,,,,,,
"""


COINS = """\
id,currency,amount,coin,fee,points
lower,chf,1,usdt,1,
gold,XAU,1,,,
own,PTS,1,,,
dollars,USD,1,,,
sign,$,1,,,
name,A Fenn,1,,,
unknown,BTC,1,,,
signed_fee,GBP,1,£,1,
"""


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def fuzzed_rows():
    chance = random.Random(1)
    pieces = ["1", "0", "25", "000", ",000", ".5", ".", ",", "-", "(", ")", "£", "$", " ", "GBP"]
    for number in range(5000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 5)))
        count = "".join(chance.choices(pieces[:6], k=chance.randint(1, 7)))
        units = chance.choice(["-", ""]), count, chance.choice(["GBP", "jpy", "KWD", "XAU", ""])
        yield number, text, chance.choice(["GBP", "usd", ""]), *units


def with_every_case_delivered(root):
    entities = "".join(
        f"  {name}:\n    key: id\n    currency: {{code: GBP}}\n    file: {file}\n"
        f"    columns: {{id: integer, value: {column}}}\n"
        for name, (column, file, _) in CASES.items()
    )
    house = Lakehouse(root, f"source: s\nentities:\n{entities}{RULES}")
    for name, (_, _, cases) in CASES.items():
        text = as_csv(["id", "value"], *enumerate(text for text, _ in cases))
        house.release_in_advance(house.drop(name, "d", text))
    amounts = [*["7"] * 30_000, "1.5", "883406386745030.3"]
    lines = "".join(f'{{"id": {n}, "amount": {amount}}}\n' for n, amount in enumerate(amounts))
    house.drop("from_json", "d", {"d.jsonl": lines}, rows=len(amounts))
    house.drop("swapped", "1", "id,stake,payout,currency,GRÖSSE\na,1,2,GBP,5\nb,1,2,GBP,5,9\n")
    text = 'PAYOUT,Wager,I.D.,Currency,"{{ x }}\'"\n4,3,c,eur,y\nx,,d,,z\n'
    hostile = {"'; drop table x; -- {{ 1 }}.csv": text}
    house.drop("swapped", "{{ 2 }}'", hostile, folder="hostile")
    house.release_in_advance(house.drop("fuzzed", "d", as_csv(FUZZED, *fuzzed_rows())))
    house.release_in_advance(house.drop("gateway", "d", GATEWAY))
    house.drop("coins", "d", COINS)
    house.drop("order", "d", as_csv(KEYWORDS, ["x"] * len(KEYWORDS)))
    house.drop(
        "computed",
        "d",
        "id,kind,units,paid_in,paid_out\n"
        "even,sale,4,11,1\nthirds,sale,3,11,1\nhalf_empty,sale,1,11,\nlarge,sale,1,200,0\n"
        ",fee,1,x,\nnone,sale,0,1,1\ndoubtful,sale,x,1,1\nvast,sale,1,-90071992547409.93,0\n",
    )
    house.drop(
        "arithmetic",
        "d",
        "id,m,r,n\nfine,1000000,0.000012345678,1\nnear_half,1.00,200.01,1\nhalf,-1,200,1\n"
        "tiny,10,0.0000000001,1\nhuge,999999999999999.99,999999999999.5,1\n"
        "doubled,1,1,9000000000000000000\n",
    )
    return house


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    house = with_every_case_delivered(tmp_path_factory.mktemp("reading"))
    house.run_dirty()
    return house


@pytest.mark.parametrize(
    ("entity", "row", "text", "expected"),
    [(name, n, *case) for name, (_, _, cases) in CASES.items() for n, case in enumerate(cases)],
)
def test_a_value_is_read_exactly_or_quarantined(house, entity, row, text, expected):
    current = house.rows(f"select value from silver.{entity} where id = {row}")
    if not isinstance(expected, Refused):
        assert current == [(expected,)]
        return
    ((reason, column, detail, raw),) = house.rows(
        "select reason, column_name, detail, raw_record from silver.quarantine "
        f"where entity = '{entity}' and _source_row = {row + 2}"
    )
    assert (current, reason, column) == ([], expected.reason, "value")
    assert expected.advice in detail
    assert json.loads(raw).get("value", "") == text.strip()


def test_json_amounts_keep_their_digits_after_thousands_of_whole_ones(house):
    last = house.rows(
        "select amount from silver.from_json where id in ('30000', '30001') order by 1"
    )
    assert last == [(Decimal("1.50"),), (Decimal("883406386745030.30"),)]


def test_columns_bind_by_name_in_any_order_case_and_spelling(house):
    rows = house.rows("select id, stake, payout, currency, größe from silver.swapped order by id")
    assert rows == [("a", 1, 2, "GBP", 5), ("c", 3, 4, "EUR", None)]


def test_a_row_with_a_field_too_many_is_quarantined_with_its_raw_text(house):
    query = "select reason, raw_record, _source_row from silver.quarantine where _delivery = '1'"
    assert house.rows(query) == [("MALFORMED_ROW", "b,1,2,GBP,5,9", 3)]


def test_code_in_a_header_a_file_name_or_an_id_stays_text(house):
    assert house.rows(
        "select _delivery, _source_file, raw_record from silver.quarantine "
        "where entity = 'swapped' and _delivery <> '1'"
    ) == [("{{ 2 }}'", "'; drop table x; -- {{ 1 }}.csv", '{"i_d":"d","payout":"x","x":"z"}')]


def test_any_sql_keyword_can_name_an_entity_or_a_column(house):
    assert house.rows('select "order", "select" from silver."order"') == [("x", "x")]


@pytest.mark.parametrize(
    ("column", "currencies"), [("amount", {"GBP", "USD", None}), ("units", {"GBP", "JPY", "KWD"})]
)
def test_intake_and_silver_agree_on_which_amounts_are_readable(house, column, currencies):
    checks = [
        c
        for c in house.weir("status", "--json").json["checks"]
        if c["check_name"] == f"fuzzed.{column}"
    ]
    landed = [check for check in checks if check["rung"] == "file_to_bronze"]
    assert {check["currency"] for check in landed if Decimal(check["actual"])} == currencies
    assert {check["status"] for check in landed} == {"PASS"}


def test_minor_units_go_by_each_rows_currency(house):
    assert house.rows("select id, amount, fee_currency, net from silver.gateway order by id") == [
        ("1E15", Decimal("0.01"), None, Decimal("0.01")),
        ("dinars", Decimal("1.050"), None, Decimal("1.050")),
        ("pounds", Decimal("10.50"), "GBP", Decimal("10.30")),
        ("yen", 1050, "USD", 1050),
    ]


def test_a_currency_is_of_iso_4217_or_one_that_the_rules_allow(house):
    assert house.rows("select id, currency, coin from silver.coins order by id") == [
        ("gold", "XAU", None),
        ("lower", "CHF", "USDT"),
        ("own", "PTS", None),
    ]
    assert house.rows(
        "select id, _fault.reason, _fault.column_name from set_aside.coins "
        "where _disposition = 'quarantined' order by id"
    ) == [
        ("name", "NOT_ALLOWED", "currency"),
        ("sign", "NOT_ALLOWED", "currency"),
        ("signed_fee", "NOT_ALLOWED", "coin"),
        ("unknown", "NOT_ALLOWED", "currency"),
    ]


def test_times_are_read_from_counts_and_from_several_headers(house):
    times = house.rows(
        "select ms, us, local from silver.gateway where local is not null order by id"
    )
    at = datetime.fromisoformat
    assert times == [
        (at("2026-01-01 10:00:00.123"), at("2026-01-01 10:00:00.123456"), at("2026-01-02 07:30")),
        (at("2026-01-01 10:00:00.1235"), None, at("2026-01-01 23:30")),
    ]


@pytest.mark.parametrize(
    ("key", "reason", "column", "advice"),
    [
        ("gold", "BAD_VALUE", "amount", "ISO 4217"),
        ("bare", "MISSING_REQUIRED", "currency", "money needs its currency"),
        ("bare_fee", "MISSING_REQUIRED", "fee_currency", "money needs its currency"),
        ("two_currencies", "BAD_VALUE", "net", "fee in another currency"),
        ("wrong_sign", "BAD_VALUE", "fee", "currency"),
        ("dateless", "BAD_VALUE", "local", '"23:30:00 PST" is not a timestamp'),
    ],
)
def test_nothing_is_assumed_of_a_currency_or_a_missing_part(house, key, reason, column, advice):
    (fault,) = house.rows(f"select _fault.* from set_aside.gateway where id = '{key}'")
    assert fault[:2] == (reason, column)
    assert advice in fault[2]


def test_an_id_that_a_spreadsheet_rounded_is_no_key(house):
    details = house.rows("select _fault.detail from set_aside.gateway where id is null")
    assert ["a spreadsheet rounded" in detail for (detail,) in details] == [True, True]


def test_computed_money_is_exact_even_through_a_division(house):
    assert house.rows("select id, net, each from silver.computed order by id") == [
        ("even", 10, Decimal("2.50")),
        ("vast", Decimal("-90071992547409.93"), Decimal("-90071992547409.93")),
    ]


def test_where_excludes_a_row_only_on_values_that_could_be_read(house):
    assert house.rows(
        "select id, _disposition, _fault.reason, _fault.column_name from set_aside.computed "
        "order by _source_row"
    ) == [
        ("thirds", "quarantined", "LOST_PRECISION", "each"),
        ("half_empty", "quarantined", "MISSING_REQUIRED", "net"),
        ("large", "quarantined", "CHECK_FAILED", None),
        (None, "excluded", None, None),
        ("none", "excluded", None, None),
        ("doubtful", "quarantined", "BAD_VALUE", "units"),
    ]


def test_a_quotient_is_rounded_once_whatever_the_scale_of_its_divisor(house):
    assert dict(house.rows("select id, quotient from silver.arithmetic")) == {
        "fine": round(Decimal(1000000) / Decimal("0.000012345678"), 2),
        "near_half": 0,
        "half": Decimal("-0.01"),
        "tiny": 10**11,
    }


def test_a_row_on_which_arithmetic_overflows_is_quarantined_and_stops_no_other(house):
    assert house.rows("select id, _fault.reason from set_aside.arithmetic order by id") == [
        ("doubled", "LOST_PRECISION"),
        ("huge", "LOST_PRECISION"),
    ]
