"""Suggested matches: what is found, what is sure, and what `--apply` records."""

from decimal import Decimal

import pytest

from lakeweir.reconcile.suggest import suggest_matches
from tests.unit.reconcile.suggest.books import CHECKS, generate, item, receipt
from tests.unit.reconcile.suggest.project import write_project

ASH = item("INV-1165", "120.37", "Ashgrove Bakery Ltd")
ASH_AGAIN = item("INV-1166", "80.11", "Ashgrove Bakery Ltd", day=1)
TWIN = item("INV-1166", "120.37", "Ashgrove Bakery Ltd", day=-1)


def suggested(*breaks, checks=CHECKS):
    found = suggest_matches(breaks, checks)
    return {" ".join(key.split()[-1] for key in each.keys): each.sure for each in found}


@pytest.mark.parametrize(
    ("amount", "text", "sure", "why"),
    [
        ("120.37", "inv 001165", True, "The same amount, the same reference, 3 days apart."),
        ("120.37", "ref 1615", True, "a similar reference"),
        ("120.37", "BAKERY ÁSHGROVE", True, "the same name"),
        ("120.37", "FPI ASHGROVE BAK", True, "a similar name"),
        ("118.00", "ASHGROVE BAKERY 1165", True, "but for 2.37, which may be a fee"),
        ("118.00", "ASHGROVE BAKERY", False, "too little"),
        ("50.00", "INV 1165", False, "part payment that leaves 70.37"),
        ("120.37", "ASHGROVE BAKERY INV 7342", False, "too little"),
        ("120.37", "ASHGROVE DENTAL", False, "No reference or name"),
        ("120.37", "", False, "No reference or name"),
    ],
)
def test_one_receipt_is_sure_only_with_evidence(amount, text, sure, why):
    (found,) = suggest_matches([ASH, receipt(1, amount, text)], CHECKS)
    assert (found.sure, found.difference) == (sure, ASH.amount - Decimal(amount))
    assert why in found.why
    assert "ashgrove" not in found.why.lower()


@pytest.mark.parametrize("text", ["ASHGROVE BAKERY", "ASHGROVE BAKERY 1165", "INV 1165"])
def test_a_neighbouring_invoice_of_the_same_amount_is_a_rival(text):
    assert suggested(ASH, TWIN, receipt(1, "120.37", text)) == {"INV-1165 1": False}


def test_a_reference_to_a_real_invoice_is_not_surely_a_typo():
    assert suggested(ASH, ASH_AGAIN, receipt(1, "80.11", "ASHGROVE BAKERY 1165")) == {
        "INV-1166 1": False
    }


def test_two_receipts_for_one_invoice_are_rivals():
    twice = (receipt(n, "120.37", "INV 1165", day=n) for n in (1, 2))
    assert suggested(ASH, *twice) == {"INV-1165 1": False}


@pytest.mark.parametrize(
    ("text", "sure"), [("INV 1165/1166", True), ("ASHGROVE BAKERY", True), ("", False)]
)
def test_one_receipt_pays_several_invoices(text, sure):
    assert suggested(ASH, ASH_AGAIN, receipt(1, "200.48", text)) == {"INV-1165 INV-1166 1": sure}


def test_round_amounts_may_add_up_by_chance():
    invoices = item("INV-1", 200, "Ashgrove Bakery"), item("INV-2", 300, "Ashgrove Bakery")
    assert suggested(*invoices, receipt(1, 500, "ASHGROVE BAKERY")) == {"INV-1 INV-2 1": False}


def test_instalments_pay_one_invoice():
    parts = receipt(1, 60, "INV 1165"), receipt(2, "60.37", "INV 1165", day=30)
    assert suggested(ASH, *parts) == {"INV-1165 1 2": True}


def test_a_search_that_was_cut_short_is_not_sure():
    others = [item(f"INV-{n}", 1000 + n, "Ashgrove Bakery") for n in range(20)]
    strangers = [item(f"INV-X{n}", 5000 + n) for n in range(200)]
    (found,) = suggest_matches(
        [ASH, *others, *strangers, receipt(1, "120.37", "ASHGROVE BAKERY")], CHECKS
    )
    assert not found.sure
    assert "too many" in found.why


@pytest.mark.parametrize(
    "other", [{"currency": "EUR"}, {"counterparty": "b"}, {"decided": "matched by ada"}]
)
def test_other_currencies_other_counterparties_and_decided_items_are_left(other):
    ours = item("INV-1165", 10, counterparty="a")
    assert suggested(ours, receipt(1, 10, "INV 1165")) == {"INV-1165 1": True}
    assert suggested(ours, receipt(1, 10, "INV 1165", **other)) == {}


def test_no_counterparty_is_another_one_where_the_check_compares_them():
    checks = {"paid": CHECKS["paid"].model_copy(update={"per": "bank"})}
    assert suggested(ASH, receipt(1, "120.37", "INV 1165", counterparty="a"), checks=checks) == {}


def test_a_break_that_quarantined_rows_explain_is_not_sure():
    ours = item("INV-1165", 10, cause="QUARANTINED")
    assert suggested(ours, receipt(1, 10, "INV 1165")) == {"INV-1165 1": False}


@pytest.mark.parametrize(("all_equal", "share"), [(False, 0.95), (True, 0.85)])
def test_generated_books_are_matched_and_nothing_sure_is_wrong(all_equal, share):
    books = generate(1500, seed=7, all_equal=all_equal)
    found = suggest_matches(books.breaks, CHECKS)
    score = books.score(found)
    assert score["found"] >= share * score["pairs"]
    assert (score["wrong_and_sure"], score["sure"] > 200) == (0, True)
    keys = [key for each in found for key in each.keys]
    assert len(keys) == len(set(keys))
    assert suggest_matches(books.breaks[::-1], CHECKS) == found


def test_apply_records_the_sure_ones_once(tmp_path):
    unpaid, gone = item("INV-2001", 75, "Elm Vets"), item("INV-3001", "9.99", "Oak Wines")
    paid = (
        receipt(1, "118", "ASHGROVE BAKERY 1165"),
        receipt(2, 75),
        receipt(3, "9.99", "OAK WINES"),
    )
    project = write_project(tmp_path, [ASH, unpaid, gone, *paid])
    project.weir("run")
    project.weir("break", "accept", "paid", "INV-3001", "--reason", "bad debt")
    project.weir("run")

    def suggest(*words):
        return project.weir("break", "suggest", *words)

    listed = suggest("--json").json
    assert [(each["keys"][0], each["sure"]) for each in listed] == [
        ("INV-1165", True),
        ("INV-2001", False),
    ]
    assert "2 suggestions, 1 sure. Nothing was matched." in suggest("paid").out
    assert [suggest(*words).status for words in (["pain"], ["--reason", "x"])] == [2, 2]
    assert not suggest("--apply", "--dry-run", "--json").json["recorded"]
    (decision,) = suggest("--apply", "--by", "ada", "--json").json["decisions"]
    assert (decision["decided_by"], decision["keys"]) == ("ada", listed[0]["keys"])
    assert listed[0]["why"] in decision["reason"]
    assert suggest("--apply", "--json").json["decisions"] == []
    project.weir("run")
    left = project.rows("select item_key, amount from ops.reconciliation_breaks where ours > 0")
    assert dict(left) == {"INV-1165": Decimal("2.37"), "INV-2001": 75}
