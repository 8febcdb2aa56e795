"""The page of a close, and closed periods in the ordinary report."""

from decimal import Decimal

from lakeweir.outputs.report import render_close
from lakeweir.periods import BreakTotal, Close, Figure, OpenItem
from tests.integration.report.page import Page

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
