"""The demo's report in Chromium."""

import csv
import re
from decimal import Decimal
from pathlib import Path

import pytest

from lakeweir.cli.session import Session
from lakeweir.ingest.ledger.records import Ledger
from lakeweir.outputs.report.page import figure
from tests.integration.report.browser import cells, chromium, downloaded, opened


def number(text):
    return Decimal(text.replace(",", "").replace("−", "-").replace("–", "0"))


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def page(browser, demo):
    with opened(browser, Path(demo[1]["report"]), color_scheme="dark") as page:
        yield page


def test_it_opens_with_the_money_in_doubt_and_leads_to_its_breaks(page, demo):
    assert page.inner_text("h1").startswith("Not yet.")
    due = demo[0].rows(
        "select sum(abs(amount)), currency from ops.reconciliation_breaks where is_due "
        "group by all order by 1 desc"
    )
    shown = (text.split() for text in page.locator(".doubt li").all_inner_texts())
    assert [(number(amount), code) for amount, code in shown] == due
    concern = page.locator(".concerns li", has=page.locator("a[href='#open-breaks']")).first
    concern.locator(".subject").press("Enter")
    rows = cells(page.locator("#open-breaks table"))
    assert {row[3] for row in rows} == {concern.locator(".subject").inner_text()}
    amount, _ = concern.locator(".sum").inner_text().split()
    assert sum(abs(number(row[7])) for row in rows) == number(amount)


def test_the_downloads_hold_every_break_and_every_row_that_one_cites(page, demo):
    _, breaks = downloaded(page.locator("#open-breaks"))
    assert sorted((Decimal(row["Difference"]), row["Currency"]) for row in breaks) == sorted(
        demo[0].rows("select amount, currency from ops.reconciliation_breaks")
    )
    assert all(row["Owner"] for row in breaks)
    _, rows = downloaded(page.locator("#quarantined-rows"))
    assert len(rows) == demo[0].value("select count(*) from silver.quarantine")
    cited = {row["Quarantined row"] for row in breaks} - {""}
    assert cited
    assert cited <= {row["File and row"] for row in rows}


def test_a_break_names_the_row_of_the_delivered_file(page, demo):
    house = demo[0]
    key, theirs = house.rows(
        "select item_key, theirs from ops.reconciliation_breaks "
        "where cause = 'UNKNOWN_SETTLEMENT' order by abs(amount) desc, item_key limit 1"
    )[0]
    page.locator("#open-breaks .clear").dispatch_event("click")
    page.fill("#open-breaks input", key)
    (item,) = cells(page.locator("#open-breaks table"))
    file, row, delivery = re.fullmatch(r"(\S+) row (\d+) in (\S+)", item[13]).groups()
    lake = Session(house.root).lake
    accepted = Ledger(lake).find("settlement_line", delivery)
    assert [each.path for each in accepted.manifest.files] == [file]
    original = house.root / ".weir/lake" / accepted.archive[0]
    header, *lines = csv.reader(original.read_text().splitlines())
    line = dict(zip(header, lines[int(row) - 2], strict=True))
    assert key.partition("/")[2] in line.values()
    assert Decimal(line["gross"]) == theirs == number(item[6])


def test_the_figures_equal_the_tables(page, demo):
    house = demo[0]
    lines = cells(page.locator("#rows .accounts").first)
    assert len(lines) == house.value("select count(distinct entity) from ops.deliveries")
    counts = (
        f"select '{entity}', count(*), (select count(*) from silver.{entity}) from bronze.{entity}"
        for entity, *_ in lines
    )
    shown = [(line[0], number(line[1]), number(line[-3])) for line in lines]
    assert sorted(shown) == sorted(house.rows(" union all ".join(counts)))

    ages = {row[0]: number(row[1]) for row in cells(page.locator(".ages"))}
    causes = house.rows("select cause, count(*) from ops.reconciliation_breaks group by all")
    assert ages == {cause.replace("_", " ").capitalize(): count for cause, count in causes}
    reasons = page.locator(".reasons td.n").all_text_contents()
    quarantined = "select count(*) from silver.quarantine group by reason order by 1 desc"
    assert [(number(count),) for count in reasons] == house.rows(quarantined)

    statements = page.locator(".bridge .statement").evaluate_all(
        "all => all.map(table => [...table.rows].map(row => row.cells[1].textContent))"
    )
    assert len(statements) > 9
    for statement in statements:
        theirs, *steps, ours = map(number, statement)
        assert (theirs + sum(steps), steps[-1]) == (ours, 0)
    sides = page.locator(".bridge > summary", has_text="Payout vs bank GBP").locator(".n")
    assert [tuple(map(number, sides.all_text_contents()[:2]))] == house.rows(
        "select expected, actual from ops.reconciliation_results "
        "where check_name = 'payout_vs_bank' and currency = 'GBP' "
        "order by run_id desc limit 1"
    )


def test_a_chart_shows_the_chosen_figure_in_the_chosen_currency(page, demo):
    summary = page.locator(".summary", has_text="Daily casino")
    summary.get_by_label("Figure", exact=True).select_option("GGR")
    summary.get_by_label("Currency").select_option("EUR")
    days = demo[0].rows(
        "select business_day::text, sum(ggr) from gold.daily_casino where currency = 'EUR' "
        "group by all order by 1 desc"
    )
    table = summary.locator(".series:not([hidden]) table")
    column = table.locator("thead th").all_text_contents().index("GGREUR")
    assert [(row[0], number(row[column])) for row in cells(table)] == days
    assert number(summary.locator("output b").inner_text()) == days[0][1]
    zero = float(summary.locator(".axis").get_attribute("y1"))
    boxes = summary.locator(".column").evaluate_all(
        "all => all.map(bar => [bar.y.baseVal.value, bar.height.baseVal.value])"
    )
    drawn = [2 * (zero - top) - height for top, height in boxes]
    figures = [float(ggr) for _, ggr in reversed(days)]
    scale = max(map(abs, drawn)) / max(map(abs, figures))
    assert drawn == pytest.approx([each * scale for each in figures], abs=0.01)

    summary.locator(".plot").focus()
    page.keyboard.press("ArrowLeft")
    assert summary.locator(".tip").inner_text() == f"{days[1][0]}: {figure(days[1][1])} EUR"


def test_a_count_does_not_read_as_money(page):
    summary = page.locator(".summary", has_text="Daily payments")
    summary.get_by_label("Figure", exact=True).select_option("Payments (count)")
    assert re.fullmatch(
        r"[\d,]+ payments in [A-Z]{3} on .+", summary.locator("output").inner_text()
    )


def test_pointing_at_a_step_shows_its_figure_and_unit(page):
    page.locator("#rows .step").first.hover()
    delivered = page.inner_text("#rows [data-step=Delivered] td")
    assert page.inner_text("#rows .tip") == f"Delivered: {delivered} rows"
    page.mouse.move(0, 0)
    assert page.inner_text("#rows .tip") == ""


def test_on_a_phone_every_chart_fits_and_a_tap_shows_a_figure(browser, demo):
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True}
    with opened(browser, Path(demo[1]["report"]), **phone) as page:
        page.locator(".bridge").evaluate_all("all => all.forEach(each => { each.open = true; })")
        outside = page.locator(".plot text").evaluate_all(
            """all => all.filter(text => text.getBoundingClientRect().left < 0
                || text.getBoundingClientRect().right > 360).map(text => text.textContent)"""
        )
        assert outside == []
        summary = page.locator(".summary").first
        summary.locator(".column").first.tap(force=True)
        day, amount, *_ = cells(summary.locator(".series:not([hidden]) table"))[-1]
        assert summary.locator(".tip").inner_text().startswith(f"{day}: {amount}")
        assert summary.locator("output b").inner_text() == amount
        page.locator("#spend .dot").nth(2).tap(force=True)
        _, billed, estimated = cells(page.locator("#spend .by-day"))[2]
        said = f"Day 3: {estimated} USD estimated, {billed} USD billed"
        assert page.inner_text("#spend .tip") == said
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_charts_are_legible_in_the_dark_and_on_paper(page):
    ink = "text => getComputedStyle(text).fill"
    label = page.locator("#spend .chart text", has_text="Budget 200.00")
    assert label.evaluate(ink) == page.evaluate("getComputedStyle(document.body).color")
    page.emulate_media(media="print")
    assert (label.is_visible(), label.evaluate(ink)) == (True, "rgb(32, 29, 26)")
    page.emulate_media(media="screen")


def test_the_keyboard_reads_a_day_of_the_ladder(page):
    page.focus("#ladder .calendar .scrolls")
    for key in ("ArrowLeft", "ArrowDown", *["ArrowLeft"] * 14):
        page.keyboard.press(key)
    said = page.inner_text("#ladder .readout")
    assert re.fullmatch(r"File to Bronze, \d+ May 2026\. Passed", said)


def test_the_catalog_is_searched_and_followed_upstream(page):
    page.fill("#search", "gold.daily_casino.jackpot_contributions")
    assert page.locator(".entry:visible summary b").all_inner_texts() == ["gold.daily_casino"]
    assert page.locator(".found:visible th").inner_text().startswith("jackpot_contributions")
    page.locator(".entry:visible .lineage a", has_text="gold.fct_casino_round").click()
    assert page.inner_text(".entry:target[open] summary b") == "gold.fct_casino_round"


def test_it_reads_on_a_phone_without_scripts(browser, demo):
    phone = {"viewport": {"width": 360, "height": 700}, "java_script_enabled": False}
    with opened(browser, Path(demo[1]["report"]), **phone) as page:
        assert page.locator("h1").is_visible()
        assert page.locator("#spend").get_by_text("none of this was spent").is_visible()
        page.locator(".summary summary").first.click()
        assert page.locator(".summary table").first.is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_no_player_is_in_it(demo):
    source = Path(demo[1]["report"]).read_text(encoding="utf-8")
    people = demo[0].rows("select player_id, full_name from silver.player")
    assert people
    assert not [text for person in people for text in person if text in source]
