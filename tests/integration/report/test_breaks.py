"""Invoices against a bank statement, as a controller reads them in the report."""

import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from lakeweir.cli.session import Session
from lakeweir.core.chain import chain_head
from lakeweir.outputs.report import breaks, quarantine
from tests.integration.report.browser import cells, chromium, downloaded, opened
from tests.integration.report.page import report_of
from tests.lakehouse import Lakehouse

RULES = """
source: shop
entities:
  invoice:
    key: id
    currency: {column: currency}
    max_quarantined_percent: 50
    columns: {id: text, day: date, total: money, currency: text}
  bank:
    key: id
    currency: {code: GBP}
    columns: {id: text, day: date, paid: money}
business_checks:
  paid:
    ours: {from: silver.invoice, key: id, amount: total, currency: currency, day: day}
    theirs: {from: silver.bank, where: paid > 0, key: id, amount: paid, currency: GBP, day: day}
    due: {days: 3}
    tolerance: {amount: 5}
"""
CATALOG = """
entities:
  invoice: {owner: Sales, columns: {id: {personal: none}}}
  bank: {owner: Treasury, columns: {id: {personal: none}}}
"""
FORMULA = '=1+1;@x"'
INVOICES = f'''id,day,total,currency
"=1+1;@x""",2026-06-01,1200,GBP
short-1,2026-06-01,700,GBP
short-2,2026-06-01,700,GBP
near,2026-06-02,50,GBP
euros,2026-06-02,9,EUR
new,{datetime.now(UTC).date() - timedelta(days=1)},5000,GBP
unread,2026-06-03,lots,GBP
undated,soon,1,GBP
'''
BANK = """id,day,paid
short-1,2026-06-01,690
short-2,2026-06-01,600
near,2026-06-02,52
unread,2026-06-03,30
debit,2026-06-03,-9000
"""


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    house = Lakehouse(tmp_path_factory.mktemp("books"), RULES)
    house.write("catalog/all.yml", CATALOG)
    house.drop("invoice", "june", INVOICES)
    house.drop("bank", "june", BANK, rows={"june.csv": 9})
    house.run(status=1)
    house.drop("bank", "june", BANK)
    house.run(status=1)
    return house


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("report")


@pytest.fixture(scope="module")
def page(books, folder):
    return report_of(books, folder)


def test_the_money_in_doubt_is_by_currency_and_leaves_out_timing(page):
    assert "Money in doubt 10,342.00 GBP 9.00 EUR" in page.text("answer")
    assert "Only timing, and not in doubt: 5,000.00 GBP" in page.text("answer")


def test_one_list_goes_by_money_and_each_example_has_its_cause(page):
    listed = page.text("answer").partition("Where to look first")[2]
    lines = (
        "9,000.00 GBP In no check: Bank.",
        "Needs attention Ask Treasury",
        "1,200.00 GBP Only ours in Paid. We have it, and the other side is overdue.",
        "112.00 GBP Amount mismatch in Paid.",
        "3 breaks. The largest: short-2 on 1 June 2026, ours 700.00 and theirs 600.00 GBP.",
        "30.00 GBP Quarantined",
        "9.00 EUR Only ours",
    )
    places = [listed.index(line) for line in lines]
    assert places == sorted(places)
    assert "Fails the check Ask Sales or Treasury to chase the other side." in listed


def added(source, pattern):
    sums = Counter()
    for amount, code in re.findall(pattern + r"([\d,.]+)\s([A-Z]{3})", source):
        sums[code] += Decimal(amount.replace(",", ""))
    return sums


@pytest.mark.parametrize("is_all_cited", [True, False])
def test_the_list_adds_up_and_has_a_quarantined_row_once(tmp_path, is_all_cited):
    house = Lakehouse(tmp_path / "books", RULES.replace("max_quarantined_percent: 50", ""))
    undated = "undated,soon,1,GBP\n"
    house.drop("invoice", "june", INVOICES.replace(undated, "") if is_all_cited else INVOICES)
    house.drop("bank", "june", BANK)
    house.run(status=1)
    page = report_of(house, tmp_path)
    text = page.text("answer")
    headline = added(page.source.partition('class="doubt"')[2].partition("</ul>")[0], "<li>")
    assert added(page.source, 'class="sum">') == headline == {"GBP": 10342, "EUR": 9}
    assert "In quarantine: june.csv row 8 in june. ✕ Fails the check Ask" in text
    assert "for a corrected file." in text
    for said in (
        "1 problem marked below may put more in doubt.",
        "Not known May put more in doubt Rows left out of Invoice.",
        "in quarantine (the first is row 8 of june.csv).",
        "account for 1 row. None accounts for the other 1.",
    ):
        assert (said in text) != is_all_cited
    assert ('<li id="open-ended">' in page.source) != is_all_cited


def test_each_break_says_whether_it_fails_its_check(page):
    text = page.text("breaks")
    assert "Amount mismatch Fails the check 700.00 690.00 +10.00 GBP" in text
    assert "Amount mismatch Within the limit 50.00 52.00 −2.00 GBP" in text
    assert "Not due Only timing 5,000.00 0.00 +5,000.00 GBP" in text
    assert "3 items, 2 of them over the limit" in text
    assert "In GBP: 1 line is in no check, with 9,000.00" in text


def test_a_refused_delivery_says_when_a_good_copy_came(page):
    assert "A file has more or fewer rows than its manifest." in page.text("deliveries")
    assert "✓ Yes Loaded on" in page.text("deliveries")


def test_the_footer_has_the_head_of_the_chain(books, page):
    head = chain_head(Session(books.root).lake)
    assert head
    assert f"<code>{head}</code>" in page.source.partition("<footer>")[2]


def test_a_decision_shows_at_once_without_its_author(books, tmp_path):
    house = books.copy_to(tmp_path / "books")
    said = house.weir("break", "accept", "paid", "near", "--reason", "rounding", "--by", "Quill")
    assert said.status == 0, said.err
    page = report_of(house, tmp_path)
    assert "Written off, waiting for the next run" in page.text("breaks")
    assert "1 decided" in page.text("answer")
    assert "Quill" not in page.source


def test_past_the_limits_it_says_what_is_left_out(books, tmp_path, monkeypatch):
    monkeypatch.setattr(breaks, "MOST_BREAKS", 2)
    monkeypatch.setattr(quarantine, "MOST_ROWS", 1)
    page = report_of(books, tmp_path)
    assert "hold 2 of the 7 open breaks" in page.text("breaks")
    assert "june.csv row 4 in june june.csv row 3 in june" in page.text("breaks")
    assert "short-1" not in page.text("breaks")
    assert "hold 1 of the 2 quarantined rows" in page.text("quarantine")
    assert "Money in doubt 10,342.00 GBP 9.00 EUR" in page.text("answer")


@pytest.mark.usefixtures("page")
def test_the_table_sorts_filters_downloads_and_opens_for_print(folder):
    with chromium() as browser, opened(browser, folder / "report.html") as page:
        table = page.locator("#open-breaks")

        def items():
            return [row[0] for row in cells(table.locator("table"))]

        assert items() == [FORMULA, "short-2", "unread", "short-1", "euros", "near", "new"]
        table.get_by_role("button", name="Difference").click()
        assert items()[:2] == ["new", FORMULA]
        table.get_by_role("button", name="Difference").click()
        assert items()[:2] == ["near", "euros"]
        table.get_by_label("Effect").select_option("Only timing")
        assert items() == ["new"]
        page.click("#answer a:text('Amount mismatch')")
        assert items() == ["near", "short-1", "short-2"]

        name, rows = downloaded(table, ".download-found")
        assert (name, [row["Item"] for row in rows]) == ("open-breaks-3-of-7.csv", items())
        name, rows = downloaded(table)
        assert (name, len(rows)) == ("open-breaks.csv", 7)
        assert (rows[0]["Item"], rows[0]["Ours"]) == ("'=1+1;'@x\"", "1200.00")
        assert rows[2]["Difference"] == "-30.00"

        table.locator(".clear").click()
        table.locator("input").fill("UNREAD")
        table.locator("a").click()
        assert [row[3] for row in cells(page.locator("#quarantined-rows table"))] == [
            "june.csv row 8 in june"
        ]

        menu, heading = (page.locator(each).bounding_box() for each in ("nav", "#quarantine h3"))
        assert heading["y"] >= menu["y"] + menu["height"]

        page.click("#open-all")
        assert (page.locator("details:not([open])").count(), len(items())) == (0, 7)
