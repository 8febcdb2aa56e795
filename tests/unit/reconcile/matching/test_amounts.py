"""What a quarantined row's amount explains, and which currency an amount is in."""

import pytest

from tests.lakehouse import Lakehouse

RULES = """
source: books
entities:
  invoice:
    key: ref
    version: seq
    currency: {column: currency}
    columns: {ref: text, seq: integer, day: date, total: money, currency: text}
  receipt:
    kind: lines
    files_overlap: false
    currency: {code: GBP}
    columns: {ref: text, day: date, paid_in: money, paid_out: money}
business_checks:
  direct:
    ours: &invoices {from: silver.invoice, key: ref, amount: total, currency: GBP, day: day}
    theirs: &receipts
      from: silver.receipt
      key: ref
      amount: coalesce(paid_in, 0) - coalesce(paid_out, 0)
      currency: GBP
      day: day
  mirrored:
    ours: {<<: *invoices, from: gold.fct_invoice, amount: billed}
    theirs: *receipts
  modelled:
    ours: *invoices
    theirs: {<<: *receipts, from: recon.net, amount: net, upstream: receipt}
  converted:
    ours: {<<: *invoices, amount: total * 0.005 * 200}
    theirs: *receipts
  turned:
    ours: {<<: *invoices, amount: -total * -1}
    theirs: *receipts
"""
FACT = """
{{ config(meta={
    'grain': 'ref',
    'table_reason': 'small',
    'mirrors': {'table': 'invoice', 'key': 'ref', 'amounts': {'billed': 'total'}},
}, materialized='table') }}
select ref, day, total as billed, currency from {{ ref('invoice') }}
"""
NET = """
{{ config(schema='recon') }}
select ref, day, coalesce(paid_in, 0) - coalesce(paid_out, 0) as net from {{ ref('receipt') }}
"""
# key: (our versions, their lines, the cause). A `?` for a day puts the row in quarantine.
CASES = {
    "all": ([",700"], ["?,700,"], "QUARANTINED"),
    "crumb": ([",700"], ["?,2,"], "ONLY_OURS"),
    "penny-short": ([",700"], ["?,699.99,"], "ONLY_OURS"),
    "rest": ([",700"], [",500,", "?,200,"], "QUARANTINED"),
    "two-rows": ([",700"], ["?,500,", "?,200,"], "QUARANTINED"),
    "unreadable": ([",700"], [",n/a,"], "QUARANTINED"),
    "paid-out": ([",700"], ["?,,700"], "ONLY_OURS"),
    "ours": (["?,700"], [",700,"], "QUARANTINED"),
    "our-crumb": (["?,2"], [",700,"], "ONLY_THEIRS"),
    "repriced": ([",700", "?,650"], [",650,"], "STALE_VERSION"),
    "still-unpaid": ([",700", "?,650"], [], "ONLY_OURS"),
}


def dated(line):
    day, _, rest = line.partition(",")
    return f"{'someday' if day else '2026-03-02'},{rest}"


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    house = Lakehouse(tmp_path_factory.mktemp("amounts"), RULES)
    house.write("dbt/models/fct_invoice.sql", FACT)
    house.write("dbt/models/net.sql", NET)
    invoices = ["ref,seq,day,total,currency", "yen,1,2026-03-02,700,JPY"]
    receipts = ["ref,day,paid_in,paid_out", "yen,2026-03-02,700,"]
    for key, (ours, theirs, _) in CASES.items():
        invoices += (f"{key},{seq},{dated(line)},GBP" for seq, line in enumerate(ours))
        receipts += (f"{key},{dated(line)}" for line in theirs)
    house.drop("invoice", "i", "\n".join(invoices) + "\n")
    house.drop("receipt", "r", "\n".join(receipts) + "\n")
    house.run("--as-of", "2026-04-01", status=1)
    return house


def breaks(house, check, key, column="cause"):
    query = f"select {column} from ops.reconciliation_breaks where check_name = '{check}'"
    return [value for (value,) in house.rows(f"{query} and item_key = '{key}'")]


@pytest.mark.parametrize("check", ["direct", "mirrored"])
@pytest.mark.parametrize("key", CASES)
def test_a_quarantined_row_explains_a_break_only_as_far_as_its_amount_goes(house, check, key):
    assert breaks(house, check, key) == [CASES[key][-1]]


@pytest.mark.parametrize("key", ["all", "crumb", "penny-short", "two-rows", "unreadable"])
def test_behind_a_model_a_row_explains_at_most_all_of_its_money(house, key):
    assert breaks(house, "modelled", key) == [CASES[key][-1]]


def test_a_row_that_is_too_small_is_still_named(house):
    (note,) = breaks(house, "direct", "crumb", "note")
    assert note.startswith("a quarantined row does not cover it: day ")
    assert note.endswith("r.csv row 4 in r")


@pytest.mark.parametrize(
    ("check", "causes"),
    [
        ("direct", ["CURRENCY_MISMATCH"] * 2),
        ("mirrored", ["CURRENCY_MISMATCH"] * 2),
        ("turned", ["CURRENCY_MISMATCH"] * 2),
        ("converted", []),
    ],
)
def test_a_code_in_a_check_relabels_only_money_that_it_converts(house, check, causes):
    assert breaks(house, check, "yen") == causes
