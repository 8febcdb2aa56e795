"""Payments against a gateway's settlements. Each payment plays one case; 1 June is a Monday."""

import pytest

from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse
from lakeweir.project.layout import Layout
from lakeweir.project.settings.environments import DuckDBSettings
from tests.lakehouse import Lakehouse

RULES = r"""
source: s
entities:
  payment:
    key: id
    version: seq
    currency: {column: currency}
    columns:
      id: text
      seq: integer
      gateway: text
      day: date
      amount: money
      currency: {type: text, allowed: [GBP, EUR]}
  settlement:
    key: line
    currency: {column: currency}
    columns: {line: integer, text: text, gateway: text, day: date, gross: money, currency: text}
business_checks:
  settled:
    ours: {from: silver.payment, key: id, amount: amount, currency: currency, day: day}
    theirs:
      from: silver.settlement
      key: [{column: text, extract: 'P-\w+'}]
      amount: gross
      currency: currency
      day: day
    per: gateway
    due: {business_days: 2}
    causes:
      not_due: SETTLEMENT_NOT_DUE
      only_ours: SETTLEMENT_OVERDUE
      only_theirs: UNKNOWN_SETTLEMENT
      theirs_less: PARTIAL_SETTLEMENT
      theirs_repeated: SETTLED_TWICE
"""
PAYMENTS = """id,seq,gateway,day,amount,currency
P-equal,1,a,2026-06-01,100,GBP
P-split,1,a,2026-06-01,30,GBP
P-overdue,1,a,2026-06-01,11,GBP
P-partial,1,a,2026-06-01,50,GBP
P-more,1,a,2026-06-01,100,GBP
P-twice,1,a,2026-06-01,7,GBP
P-euros,1,a,2026-06-01,9,GBP
P-bad,1,a,2026-06-01,75,GPB
P-stale,1,a,2026-06-01,20,GBP
P-stale,2,a,2026-06-01,2x,GBP
P-fixed,1,a,2026-06-01,x,GBP
P-fixed,1,a,2026-06-01,13,GBP
P-young,1,a,2026-06-04,370,GBP
P-big,1,b,2026-06-02,1000000,GBP
P-small,1,b,2026-06-02,999,GBP
"""
SETTLEMENTS = """line,text,gateway,day,gross,currency
1,paid P-equal today,a,2026-06-03,100.000,GBP
2,P-split,a,2026-06-02,10,GBP
3,P-split,a,2026-06-03,20,GBP
4,P-partial,a,2026-06-03,45,GBP
5,P-more,a,2026-06-03,117.40,GBP
6,P-twice,a,2026-06-03,7,GBP
7,P-twice,a,2026-06-03,7,GBP
8,P-euros,a,2026-06-03,9,EUR
9,P-bad,a,2026-06-03,75,GBP
10,P-stale,a,2026-06-03,25,GBP
11,P-unknown,a,2026-06-03,3,GBP
12,no reference,a,2026-06-03,24,GBP
13,P-big,b,2026-06-04,1000000,GBP
"""
SETTINGS = "name: test\ntimezone: Europe/London\nholidays: [2026-06-08]"
KEYLESS = "their line without a key: 2026-06-03 24.00 dfb79dd4"
AS_OF = ("--as-of", "2026-06-09T12:00Z")


@pytest.fixture(scope="session")
def built_books(tmp_path_factory):
    books = Lakehouse(tmp_path_factory.mktemp("books"), RULES, SETTINGS)
    books.drop("payment", "p", PAYMENTS)
    books.drop("settlement", "s", SETTLEMENTS, as_of="2026-06-01T12:00Z")
    books.run(*AS_OF, status=1)
    return books


@pytest.fixture
def books(built_books, tmp_path):
    return built_books.copy_to(tmp_path / "books")


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    with DuckDBWarehouse(Layout(tmp_path_factory.mktemp("items")), DuckDBSettings()) as warehouse:
        warehouse.create_schemas(["recon", "business", "ops"])
        yield warehouse


def breaks(house, *keys):
    rows = house.rows("select item_key, cause, amount from ops.reconciliation_breaks order by all")
    return [(cause, amount) for key, cause, amount in rows if key in keys]
