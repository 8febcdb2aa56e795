"""The verdict and the ladder's days, as a small project goes wrong in one way after another."""

from tests.integration.report.page import report_of
from tests.lakehouse import Lakehouse
from tests.shop import HEADER, RULES


def test_a_project_that_never_ran_is_told_to_run(tmp_path):
    said = Lakehouse(tmp_path, RULES).weir("report")
    assert (said.status, said.err) == (2, "Nothing has been built yet. Run `weir run` first.\n")
    assert not (tmp_path / "report.html").exists()


def test_a_folder_is_no_place_for_the_file(tmp_path):
    said = Lakehouse(tmp_path, RULES).weir("report", "--out", tmp_path)
    assert (said.status, "is a folder" in said.err) == (2, True)


def test_sound_figures_are_trusted_until_something_waits(shop, tmp_path):
    page = report_of(shop, tmp_path)
    assert "Yes. Every delivered row is accounted for" in page.text("answer")
    assert "The figures lack 1 quarantined row" in page.text("answer")
    assert "#periods" not in page.source
    assert page.days("ladder", "Gold to report") == ["pass", "pass"]
    assert page.days("ladder", "Bronze to Silver") == ["explained"]
    assert page.days("ladder", "Business") == []
    assert "This covers 1 June 2026 to 2 June 2026" in page.text("answer")
    assert "in GBP Day Revenue GBP Sales count 2026-06-01 12.50 2" in page.text("daily")
    assert "in EUR Day Revenue EUR Sales count 2026-06-02 4.00 1" in page.text("daily")

    shop.drop("sale", "three", HEADER + "e,1,2026-06-03,pen,1.00,GBP\n")
    said = shop.weir("report", "--json")
    assert (said.status, said.json["is_behind"]) == (0, True)
    assert "The figures are behind." in (shop.root / "report.html").read_text(encoding="utf-8")


def test_a_failure_is_placed_on_its_day_or_on_none(shop, tmp_path):
    shop.damage("update gold.fct_sale set amount = 5 where sale_id = 'c'")
    assert shop.weir("reconcile").status == 1
    page = report_of(shop, tmp_path)
    assert "Not known May put more in doubt Silver to Gold: fct_sale.amount" in page.text("answer")
    assert "It is about 1.00 EUR, which is not in the total." in page.text("answer")
    assert "Money in doubt Not known" in page.text("answer")
    assert page.days("ladder", "Silver to Gold") == ["unplaced", "unplaced"]
    assert page.days("ladder", "Gold to report") == ["pass", "fail"]
    assert "Daily ✕ Failed" in page.text("daily")


def test_what_a_failed_gate_holds_back_is_not_green(shop, tmp_path):
    shop.drop("sale", "three", HEADER + "e,1,2026-06-03,pen,5000,GBP\n")
    shop.run(status=1)
    page = report_of(shop, tmp_path)
    assert "sale failed the gate plausible" in page.text("answer")
    assert "row 2 of three.csv in delivery three" in page.text("answer")
    assert page.days("ladder", "Bronze to Silver") == ["fail"]
    assert page.days("ladder", "Gold to report") == ["not_checked", "not_checked"]
    assert "Daily ? Not checked" in page.text("daily")
