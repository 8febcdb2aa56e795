"""Invoices against two banks, whose statements overlap and have one file name."""

from tests.lakehouse import Lakehouse

RULES = r"""
source: books
entities:
  invoice:
    key: number
    version: seq
    currency: {column: currency}
    columns: {number: text, seq: integer, day: date, total: money, currency: text}
  north: &statement
    kind: lines
    files_overlap: true
    currency: {code: GBP}
    columns: {day: date, payer: text, reference: text, amount: money}
  south: *statement
business_checks:
  paid:
    ours: {from: silver.invoice, key: number, amount: total, currency: GBP, day: day}
    theirs: {from: recon.banks, key: reference, amount: amount, currency: GBP, day: day}
"""
BANKS = """
{{ config(schema='recon') }}
{% set columns = 'day, payer, reference, amount, _delivery, _source_file, _source_row' %}
select {{ columns }} from {{ ref('north') }} union all select {{ columns }} from {{ ref('south') }}
"""
INVOICES = """number,seq,day,total,currency
A1,1,2026-03-02,310.00,GBP
A2,1,2026-03-02,45.00,GBP
A3,1,2026-03-03,80.00,GBP
"""
HEADER = "day,payer,reference,amount\n"
NORTH = f"""{HEADER}2026-03-04,Orchard,,300.00
2026-03-05,Fee,,-4.00
2026-03-05,Fee,,-4.00
2026-03-06,Quay,,45.00
"""
SOUTH = f"""{HEADER}2026-03-09,Refund,,-300.00
2026-03-09,Mill,A3,80.00
"""
AS_OF = ("--as-of", "2026-04-01")


def create(root):
    house = Lakehouse(root, RULES)
    house.write("dbt/models/banks.sql", BANKS)
    house.drop("invoice", "march", INVOICES)
    house.drop("north", "march", {"statement.csv": NORTH})
    house.drop("south", "march", {"statement.csv": SOUTH})
    return house


def download_again(house):
    """Its id sorts first, so its copies are the ones that stand. Each is on another row."""
    earlier = HEADER + "2026-03-03,Interest,,0.00\n"
    house.drop("north", "april", {"export.csv": NORTH.replace(HEADER, earlier)})
