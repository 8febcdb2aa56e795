"""The demo's report in Chromium."""

import csv
import re
from decimal import Decimal
from pathlib import Path

import pytest

from lakeweir.cli.session import Session
from lakeweir.ingest.ledger.records import Ledger
from lakeweir.outputs.report.page import figure
from tests.integration.report.browser import cells, chromium, opened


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


def test_it_opens_with_the_answer_and_leads_to_the_first_problem(page):
    assert page.inner_text("h1").startswith("Not yet.")
    page.locator("summary", has_text="more problems").press("Enter")
    link = page.locator(".problems a").nth(1)
    link.press("Enter")
    bridge = page.locator(f"{link.get_attribute('href')}[open]")
    assert bridge.locator("summary").first.inner_text().startswith(link.inner_text())
    bridge.locator(".chart svg text", has_text="Theirs").first.wait_for()


def test_a_break_opens_to_the_row_of_the_delivered_file(page, demo):
    house = demo[0]
    key, theirs, code = house.rows(
        "select item_key, theirs, currency from ops.reconciliation_breaks "
        "where cause = 'UNKNOWN_SETTLEMENT' order by abs(amount) desc, item_key limit 1"
    )[0]
    bridge = page.locator(".bridge", has=page.get_by_text(f"payment_vs_settlement {code}"))
    if bridge.get_attribute("open") is None:
        bridge.locator("summary").first.press("Enter")
    item = bridge.locator(".items tr", has_text=key)
    assert not item.is_visible()
    bridge.locator(".cause summary", has_text="Unknown settlement").press("Enter")

    said = item.locator(".places").inner_text()
    file, row, delivery = re.fullmatch(r"theirs: (\S+) row (\d+) in (\S+)", said).groups()
    lake = Session(house.root).lake
    accepted = Ledger(lake).find("settlement_line", delivery)
    assert [each.path for each in accepted.manifest.files] == [file]
    original = house.root / ".weir/lake" / accepted.archive[0]
    header, *lines = csv.reader(original.read_text().splitlines())
    line = dict(zip(header, lines[int(row) - 2], strict=True))
    assert key.partition("/")[2] in line.values()
    assert Decimal(line["gross"]) == theirs == number(item.locator(".n").nth(1).inner_text())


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

    ages = {row[0]: number(row[1]) + number(row[3]) for row in cells(page.locator(".ages"))}
    causes = house.rows("select cause, count(*) from ops.reconciliation_breaks group by all")
    assert ages == {cause.replace("_", " ").capitalize(): count for cause, count in causes}
    reasons = page.locator(".reason summary .n").all_text_contents()
    quarantined = "select count(*) from silver.quarantine group by reason order by 1 desc"
    assert [(number(count),) for count in reasons] == house.rows(quarantined)

    statements = page.locator(".bridge .statement").evaluate_all(
        "all => all.map(table => [...table.rows].map(row => row.cells[1].textContent))"
    )
    assert len(statements) > 9
    for statement in statements:
        ours, *steps, theirs = map(number, statement)
        assert (ours + sum(steps), steps[-1]) == (theirs, 0)
    sides = page.locator(".bridge > summary", has_text="payout_vs_bank GBP").locator(".n")
    assert [tuple(map(number, sides.all_text_contents()[:2]))] == house.rows(
        "select expected, actual from ops.reconciliation_results "
        "where check_name = 'payout_vs_bank' and currency = 'GBP'"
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
    column = table.locator("thead th").all_text_contents().index("GGR")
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
    page.fill("#search", "jackpot_contributions")
    assert page.locator(".entry:visible summary b").all_inner_texts() == ["gold.daily_casino"]
    page.locator(".entry:visible summary").click()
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
