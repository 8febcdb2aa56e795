"""The page of a close, and closed periods in the ordinary report."""

from decimal import Decimal

import pytest

from lakeweir.app.bootstrap.local import Laptop
from lakeweir.core.decisions import record_all
from lakeweir.outputs.report import render_close
from lakeweir.periods import (
    BreakTotal,
    Bridged,
    Change,
    Close,
    Figure,
    OpenItem,
    Period,
    Restatement,
)
from lakeweir.pipeline.state import read_current_state
from lakeweir.project.layout import Layout
from tests.integration.periods.books import open_firm
from tests.integration.periods.test_bridge import change_everything
from tests.integration.report.page import Page, report_of

BRIDGE = "lakeweir.outputs.report.periods.bridge_of"
CATALOG = "entities: {invoice: {columns: {id: {personal: none}}}}"
PAYERS = """
{{ config(materialized='table', meta={
    'grain': ['day', 'reference'], 'table_reason': 'test', 'period': 'day',
    'sums': {'table': 'bank', 'by': ['reference'], 'amounts': ['amount']},
}) }}
select day, reference, 'USD' as currency, sum(amount) as amount
from {{ ref('bank') }} group by day, reference
"""
HOSTILE = "<img src=x onerror=alert(1)>"


def january(firm):
    return Close.model_validate_json((firm.root / ".weir/lake/closes/2026-01/v1.json").read_bytes())


def test_the_page_of_a_close_needs_only_its_record_and_never_changes(firm):
    said, file = firm.ok("report", "--as-reported", "2026-01"), firm.root / "report-2026-01-v1.html"
    assert (said["file"], said["version"]) == (str(file), 1)
    written, close = file.read_bytes(), january(firm)
    page = Page(written.decode())
    assert "1 January 2026 to 31 January 2026" in page.text("close")
    assert "Closed by ada" in page.text("close")
    invoices = "silver.invoice Dated by issued_at Rows 5 total EUR 60.00 total USD 337.00"
    assert invoices in page.text("figures")
    for pinned in (close.chain_head, *(each.sha256 for each in close.files.values())):
        assert pinned in page.text("pinned")

    firm.send("bank", "late", "2026-01-07,w,3")
    firm.changed()
    firm.ok("close", "2026-01")
    (firm.root / ".weir/warehouse.duckdb").unlink()
    firm.write("rules/broken.yml", "entities: [")
    assert firm.ok("report", "--as-reported", "2026-01")["file"].endswith("2026-01-v2.html")
    file.unlink()
    firm.ok("report", "--as-reported", "2026-01-v1")
    assert (file.read_bytes(), (firm.root / "report.html").exists()) == (written, False)
    said = firm.weir("report", "--as-reported", "2026-02")
    assert (said.status, "2026-02 is not closed" in said.err) == (2, True)


def unsettled(close):
    kind = {"check_name": "paid", "cause": "ONLY_OURS", "is_due": True, "breaks": 2}
    shifted = Figure(table="silver.fee", column="amount", currency="Ann Lee", amount=Decimal(1))
    return close.changed(
        reason=HOSTILE,
        figures=(*close.figures, shifted),
        undated={"silver.invoice": 3},
        open_items=(OpenItem(subject=HOSTILE, cause="NOT_LOADED", detail="Why.", next_step=""),),
        breaks=tuple(
            BreakTotal(**kind, currency=currency, age_days=age, amount=Decimal("1.25"))
            for currency, age in (("USD", 7), ("USD", 8), ("USD", None), ("Ann Lee", 0))
        ),
    )


def test_the_page_shows_what_was_unsettled_and_keeps_text_as_text(closed_firm):
    page = Page(render_close(unsettled(january(closed_firm))))
    assert "closed with 1 open item" in page.text("close")
    assert f"{HOSTILE} NOT_LOADED Why." in page.text("open-items")
    assert "Paid Only ours +3.75 USD Due 2 2 – 2" in page.text("breaks")
    assert "silver.invoice issued_at 3" in page.text("undated")
    assert ({"img", "script"} & page.tags, "Ann Lee" in page.source) == (set(), False)


def test_a_period_that_has_not_changed_is_listed_with_no_query(closed_firm, tmp_path, monkeypatch):
    monkeypatch.setattr(BRIDGE, lambda *_, **__: pytest.fail("It asked for a bridge."))
    page = report_of(closed_firm, tmp_path)
    assert "Yes. Every delivered row" in page.text("answer")
    assert "January 2026 Version 1. ✓ As reported Version 1 was closed by ada" in page.text(
        "periods"
    )


def test_a_change_is_on_the_first_screen_and_bridged_until_it_is_acknowledged(firm, tmp_path):
    change_everything(firm)
    firm.changed()
    page = report_of(firm, tmp_path)
    answer, periods = page.text("answer"), page.text("periods")
    assert "Yes, today’s. But a reported month has changed." in answer
    assert "Money in doubt None found" in answer
    assert "+3,753.08 USD January 2026" in answer
    assert "weir period acknowledge 2026-01" in answer
    assert "total USD As reported 337.00 Late rows Rows of the period came after" in periods
    places = "(jan.csv row 2, in delivery jan), and now 90.00 (late.csv row 3, in delivery late)"
    assert f"Key ••• counted 100.00 {places}. −40.00" in periods
    assert "−7.00 Now 4,090.08" in periods

    firm.send("bank", "short", "2026-02-07,w,3", rows=9)
    answer = report_of(firm, tmp_path).text("answer")
    assert ("The figures are behind." in answer, "+3,753.08 USD" in answer) == (True, True)
    firm.weir("run")
    answer = report_of(firm, tmp_path).text("answer")
    assert "Not yet." in answer
    assert ("1 problem marked below" in answer, "+3,753.08 USD" in answer) == (True, True)

    firm.ok("period", "acknowledge", "2026-01", "--by", "grace", "--reason", HOSTILE)
    firm.write("catalog/firm.yml", CATALOG)
    page = report_of(firm, tmp_path)
    periods = page.text("periods")
    assert "January 2026 is no longer" not in page.text("answer")
    assert "acknowledged by grace" in periods
    assert f"{HOSTILE} silver.invoice total went from 337.00 to 4,090.08 USD." in periods
    assert f"Key 1 counted 100.00 {places}" in periods
    assert "Key ••• counted 0.00, and now 4.40" in periods


def test_a_bridge_that_fails_leaves_the_amounts_and_says_so(firm, tmp_path):
    firm.send("bank", "late", "2026-01-07,w,3")
    firm.changed()
    (kept,) = (firm.root / ".weir/lake").glob("reported/**/*bank.parquet")
    kept.write_bytes(b"damaged")
    periods = report_of(firm, tmp_path).text("periods")
    assert "could not be read. weir changes 2026-01 says why." in periods
    assert "As reported 19.00 Not explained here +3.00 Now 22.00" in periods


def test_a_hundred_changed_periods_make_a_small_report(firm, tmp_path, monkeypatch):
    change_everything(firm)
    firm.changed()
    lake, close = Laptop(Layout(firm.root)).lake(), january(firm)
    figures = [Bridged.model_validate(each) for each in firm.bridge() if each["parts"]]
    figures = [each.changed(currency=f"Ann {n}") for n in range(10) for each in figures]
    changes = tuple(Change(**each.model_dump(exclude={"parts"})) for each in figures)
    months, asked = list(Period("2017-09").until("2025-12")), []
    record_all(lake, [close.changed(period=m, version=v) for m in months for v in range(1, 6)])
    restated = tuple(Restatement(period=month, version=5, changes=changes) for month in months)
    state = read_current_state(lake).changed(restated=restated)
    monkeypatch.setattr("lakeweir.pipeline.health.read_current_state", lambda _: state)
    monkeypatch.setattr(BRIDGE, lambda close, *_, **__: asked.append(close.period) or figures)
    page = report_of(firm, tmp_path)
    assert (len(months), asked) == (100, months[:-13:-1])
    assert "And 95 earlier months" in page.text("answer")
    assert page.text("periods").count("no room for the causes") == 88
    assert (len(page.source.encode()) < 700_000, "Ann" in page.source) == (True, False)
    print("SIZE", len(page.source.encode()))


def test_a_models_grain_is_masked_unless_the_catalog_clears_it(tmp_path):
    firm = open_firm(tmp_path)
    firm.write("dbt/models/payers.sql", PAYERS)
    firm.run()
    firm.ok("close", "2026-01")
    firm.send("bank", "late", "2026-01-07,Quillfeather,3")
    firm.changed()
    page = report_of(firm, tmp_path)
    assert "gold.payers amount USD As reported 19.00" in page.text("periods")
    assert "Quillfeather" not in page.source
    plain = "{day: {personal: none}, reference: {personal: none}}"
    firm.write("catalog/firm.yml", f"models: {{payers: {{columns: {plain}}}}}")
    assert "2026-01-07/Quillfeather counted 0.00" in report_of(firm, tmp_path).text("periods")
