"""A project with no Gold, whose data holds a person and markup in every place that it can."""

import json
import shutil

import pytest

from tests.integration.report.page import report_of
from tests.lakehouse import Lakehouse

PERSON = "Quillfeather"
MARKUP = """<img src=x onerror="alert('{{ 7*7 }}')">&amp;\\=SUM(A1)`x`</script>"""
FILE = "<b onclick='x'>&lt;{{ 1 }}`a`.csv"
RULES = """
source: till
entities:
  sale:
    key: [shop, customer]
    currency: {column: currency}
    columns:
      shop: text
      customer: text
      clerk: text
      remark: text
      day: date
      amount: money
      currency: text
      status: text
  receipt:
    key: [shop, customer]
    currency: {code: GBP}
    columns: {shop: text, customer: text, clerk: text, day: date, amount: money}
    checks: [{name: small, expect: amount < 100, severity: warn}]
  member:
    key: name
    where: not has_left
    version: seq
    columns: {name: text, seq: integer, has_left: boolean}
business_checks:
  banked:
    ours: {from: silver.sale, key: [shop, customer], amount: amount, currency: currency, day: day}
    theirs:
      from: silver.receipt
      key: [shop, customer]
      amount: amount
      currency: GBP
      day: day
      show: [shop, customer]
    per: clerk
"""


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


@pytest.fixture(scope="module")
def till(tmp_path_factory):
    house = Lakehouse(tmp_path_factory.mktemp("till"), RULES)
    plain = {name: {"personal": "none"} for name in ("shop", "day", "amount")}
    people = {"customer": {"personal": "direct"}, "clerk": {"personal": "pseudonym"}}
    # `remark` has no class.
    columns = plain | people | {"currency": {"personal": "none"}, "remark": {"meaning": MARKUP}}
    columns["status"] = {"personal": "none"}
    entities = {
        "sale": {"meaning": MARKUP, "owner": MARKUP, "columns": columns},
        "receipt": {"columns": plain | people},
    }
    house.write("catalog/all.yml", json.dumps({"entities": entities, "glossary": {MARKUP: MARKUP}}))
    shop = quoted(MARKUP[:50])
    sales = (
        f"shop,customer,clerk,remark,day,amount,currency,{quoted(MARKUP)},{PERSON}",
        f"{shop},A {PERSON},{PERSON},,2026-06-01,5.00,GBP,,",
        f"{shop},B {PERSON},{PERSON},{PERSON},someday,6.00,GBP,{PERSON},{PERSON}",
        f"north,C {PERSON},{PERSON},,2026-06-01,{PERSON},GBP,,",
        f"north,D {PERSON},{PERSON},,{PERSON},7.00,{PERSON},,",
        f"north,E {PERSON},{PERSON},,2026-06-01,1.00,GBP,,",
        f"north,E {PERSON},{PERSON},,2026-06-01,2.00,GBP,,",
        f"north,F {PERSON},{PERSON},,2026-06-01,3.00,{PERSON},,",
        f"{PERSON},too few",
    )
    house.drop("sale", "sales", {FILE: "\n".join(sales) + "\n"})
    receipts = f"shop,customer,clerk,day,amount\nnorth,C {PERSON},{PERSON},2026-06-01,400\n"
    moved = f"shop,customer,clerk,day,amount,currency,status\nnorth,G,,paid,1.00,GBP,{PERSON}\n"
    house.drop("sale", "moved", moved)
    house.drop("receipt", "receipts", receipts)
    house.drop("receipt", "headless", f"north,{PERSON},{PERSON},2026-06-01,4\na,b,c,d,e\n")
    house.drop(
        "member", "miscounted", f"name,seq,has_left\n{PERSON},1,no\n", rows={"miscounted.csv": 9}
    )
    house.drop("member", "members", f"name,seq,has_left\n{PERSON},1,no\n{PERSON},2,yes\n")
    house.write("landing/odd/odd.manifest.json", json.dumps({"entity": "sale", PERSON: 1}))
    said = json.dumps(house.run(status=1))
    assert PERSON in said
    return house


@pytest.fixture(scope="module")
def page(till, tmp_path_factory):
    return report_of(till, tmp_path_factory.mktemp("report"))


def test_a_planted_name_is_nowhere_in_the_file(page):
    assert PERSON.lower() not in page.source.lower()


def test_what_is_masked_can_still_be_found(page):
    breaks = page.text("breaks")
    assert (
        "north/••• Banked 2026-06-01 Quarantined Fails the check 0.00 400.00 −400.00 GBP •••"
        in breaks
    )
    assert "shop: north · customer: ••• · receipts.csv row 2 in receipts" in breaks
    assert f"{FILE} row 4 in sales" in breaks
    quarantine = page.text("quarantine")
    assert "✕ amount: ••••••••••••" in quarantine
    assert "2 undeclared columns: •••" in quarantine
    assert f"{FILE} row 9 in sales the whole line: •••" in quarantine
    assert "undeclared_columns sale ! Warned 2 •••" in page.text("ladder")


def test_a_file_that_is_no_report_is_not_written_over(till):
    said = till.weir("report", "--out", till.root / "weir.yml")
    assert (said.status, (till.root / "weir.yml").read_text()) == (2, "name: test")


def test_markup_stays_text(page):
    assert not {"img"} & page.tags
    assert not {"onerror", "onclick", "src"} & page.attributes
    assert page.text("catalog").count(MARKUP) >= 5
    assert MARKUP[:50] in page.text("breaks")
    assert MARKUP[:50] in page.text("quarantine")
    assert FILE in page.text("breaks")


def test_deliveries_that_were_turned_away_are_the_first_problems(page):
    assert "Where to look first" in page.text("answer")
    assert page.text("answer").index("headless is") < page.text("answer").index("in Banked")
    assert page.days("deliveries", "receipt") == ["fail"]
    assert page.days("ladder", "Source to file") == ["fail"]


def test_a_message_that_names_only_files_and_counts_is_shown_as_it_is_mailed(page):
    assert "miscounted.csv has 1 records, and its manifest says 9" in page.text("answer")


def test_rungs_with_nothing_to_check_are_not_green(page):
    assert page.days("ladder", "Silver to Gold") == page.days("ladder", "Gold to report") == []
    assert "Facts against Silver ? Not checked none declared" in page.text("ladder")
    assert "No summary goes by day" in page.text("daily")
    assert "No budget is set" in page.text("spend")


@pytest.mark.parametrize("catalog", [None, "entities: {sale: {meening: x}}"])
def test_without_a_catalog_that_loads_every_value_is_masked(till, tmp_path, catalog):
    house = till.copy_to(tmp_path / "till")
    shutil.rmtree(house.root / "catalog")
    if catalog:
        house.write("catalog/all.yml", catalog)
    page = report_of(house, tmp_path)
    assert PERSON.lower() not in page.source.lower()
    assert "north" not in page.text("breaks") + page.text("quarantine")
    assert f"{FILE} row 4" in page.text("breaks")
    assert ("catalog/all.yml:1: " in page.text("catalog")) == bool(catalog)
