"""Closing a period, what stops a close, and what a run says of a closed period."""

import pytest

from lakeweir.periods import Close
from tests.integration.periods.books import RULES, SETTINGS, Firm

LATE = "8,1,2026-01-15T12:00:00Z,USD,1061.40"
MATCHED = """
source: firm
entities:
  invoice:
    key: [id]
    currency: {code: USD}
    columns: {id: text, day: date, total: money}
  bank:
    key: [id]
    currency: {code: USD}
    columns: {id: text, day: date, amount: money}
business_checks:
  paid:
    ours: {from: silver.invoice, key: [id], amount: total, day: day, currency: "'USD'"}
    theirs: {from: silver.bank, key: [id], amount: amount, day: day, currency: "'USD'"}
    due: {days: 5}
"""


def open_items(firm, period):
    said = firm.weir("close", period, "--json", "--dry-run")
    assert said.status == bool(said.json["open_items"]), said.out
    return [(each["cause"], each["subject"]) for each in said.json["open_items"]]


def test_a_close_has_the_figures_of_the_month_in_the_projects_time_zone(firm):
    closed = firm.ok("close", "2026-1")
    assert (closed["outcome"], closed["version"], closed["decided_by"]) == ("unchanged", 1, "ada")
    assert {(f["table"], f["column"], f["currency"]): f["amount"] for f in closed["figures"]} == {
        ("silver.invoice", "rows", None): "5",
        ("silver.invoice", "total", "USD"): "337.00",
        ("silver.invoice", "total", "EUR"): "60.00",
        ("silver.fee", "rows", None): "1",
        ("silver.fee", "amount", "USD"): "1.10",
        ("silver.bank", "rows", None): "3",
        ("silver.bank", "amount", "USD"): "19.00",
        ("silver.balance_history", "rows", None): "2",
        ("silver.balance_history", "owed", "USD"): "30.00",
    }


def test_a_run_is_red_until_the_change_is_acknowledged_or_closed_again(firm):
    firm.send("invoice", "february", "9,1,2026-02-15T12:00:00Z,USD,999")
    assert firm.changed() == []
    firm.send("invoice", "late", LATE)
    said = firm.weir("run")
    assert said.status == 1
    assert "total was reported as 337.00 USD, and is now 1,398.40 (+1,061.40)" in said.out
    assert (firm.changed(), firm.weir("status", "--json").json["verdict"]) == (
        ["2026-01"],
        "restated",
    )

    firm.ok("period", "acknowledge", "2026-01", "--reason", "booked in February")
    assert (firm.weir("status").status, firm.ok("period", "list")[0]["state"]) == (
        0,
        "acknowledged",
    )
    assert firm.weir("period", "acknowledge", "2026-01", "--reason", "again").status == 2
    firm.send("invoice", "later", "10,1,2026-01-15T12:00:00Z,USD,0.01")
    assert firm.changed() == ["2026-01"]
    news = "total was acknowledged as 1,398.40 USD, and is now 1,398.41 (+0.01)"
    assert news in firm.weir("status").out
    assert news in firm.weir("changes", "2026-01").out.partition("since the close")[0]

    assert firm.ok("close", "2026-01", "--reason", "restated")["version"] == 2
    old = firm.weir("period", "acknowledge", "2026-01-v1", "--reason", "x")
    assert "2026-01-v1 has been replaced by 2026-01-v2" in old.err
    firm.ok("close", "2026-03")
    assert firm.changed() == []
    listed = firm.ok("period", "list")
    assert [(e["period"], e["state"], len(e["versions"])) for e in listed] == [
        *(("2026-01", "closed", 2), ("2026-02", "open", 0), ("2026-03", "closed", 1)),
    ]
    assert "replaced" in firm.weir("period", "list").out
    kinds = [each["kind"] for each in firm.ok("decision", "list")]
    assert kinds == ["close", "acknowledgement", "close", "close"]
    assert firm.weir("verify").status == 0


def test_a_close_outlasts_the_database_and_cannot_be_edited_unseen(firm):
    (firm.root / ".weir/warehouse.duckdb").unlink()
    assert firm.changed() == []
    assert not any(each["parts"] for each in firm.bridge())
    firm.edit(".weir/lake/closes/2026-01/v1.json", "337.00", "338.00")
    assert [d["cause"] for d in firm.weir("verify", "--json").json["damage"]] == ["RECORD_EDITED"]


def test_only_what_bears_on_the_period_stops_it(firm):
    firm.send("invoice", "bad", "11,1,2026-03-15T12:00:00Z,USD,lots", "12,1,never,USD,1")
    assert open_items(firm, "2026-02") == [("NOT_LOADED", "invoice bad is not loaded")]
    firm.changed()
    assert open_items(firm, "2026-02") == []
    assert open_items(firm, "2026-03") == [("QUARANTINED", "invoice bad has rows in quarantine")]
    assert "2 rows" in firm.weir("close", "2026-03").out
    assert firm.weir("close", "2026-03", "--with-open-items").status == 2
    assert len(firm.ok("period", "list")) == 1

    firm.ok("close", "2026-03", "--with-open-items", "--reason", "asked twice")
    (version,) = firm.ok("period", "list")[-1]["versions"]
    assert (version["reason"], version["open_items"][0]["cause"]) == ("asked twice", "QUARANTINED")

    firm.send("bank", "cut", "2026-04-01,q,1", rows=2)
    firm.weir("run")
    assert open_items(firm, "2026-02") == [("ROW_COUNT_MISMATCH", "bank cut is rejected")]


def test_breaks_are_kept_as_they_stood_at_the_cut_off(tmp_path):
    firm = Firm(tmp_path, MATCHED, SETTINGS)
    invoices = "1,2026-01-05,10", "2,2026-01-30,20", "3,2026-01-31,30", "4,2026-02-02,40"
    firm.drop("invoice", "i", "\n".join(["id,day,total", *invoices]))
    firm.drop("bank", "b", "id,day,amount\n1,2026-02-10,10\n2,2026-02-02,20\n")
    firm.run(status=1)
    today = firm.contents("business"), firm.ok("break", "list")

    assert "paid USD: what was overdue has been" in firm.weir("close", "2026-01", "--dry-run").out
    closed = firm.ok("close", "2026-01")
    assert [(b["amount"], b["age_days"], b["is_due"]) for b in closed["breaks"]] == [
        *(("10.00", 26, True), ("20.00", 1, False), ("30.00", 0, False)),
    ]
    assert (firm.contents("business"), firm.ok("break", "list")) == today
    assert open_items(firm, "2026-02") == [("ONLY_OURS", "business paid USD")]
    refused = firm.weir("close", "2026-02").out
    assert ("•••" in refused, "`weir explain paid`" in refused) == (False, True)


def test_a_missing_day_stops_its_own_period_alone(tmp_path):
    expected = "expected: {every: day, since: 2026-01-31, until: 2026-02-01, grace_hours: 48}"
    rules = MATCHED.partition("  bank:")[0] + f"    {expected}"
    firm = Firm(tmp_path, rules, SETTINGS)
    firm.drop("invoice", "i", "id,day,total\n1,2026-02-01,10\n", as_of="2026-02-01T20:00:00Z")
    firm.run(status=1)
    assert open_items(firm, "2026-01") == [("DELIVERY_MISSING", "invoice lacks a delivery")]
    assert open_items(firm, "2026-02") == []


def test_a_table_that_was_edited_by_hand_stops_a_close(firm):
    firm.damage("update silver.bank set amount = 6 where reference = 'y'")
    assert "NOT_LOADED_TO_SILVER" in dict(open_items(firm, "2026-01"))
    assert firm.weir("reconcile", "--json").json["problems"][-1]["cause"] == "PERIOD_CHANGED"


def test_a_second_date_must_be_chosen_unless_a_close_went_by_the_first(firm, tmp_path):
    second = "{day: date,", "{day: date, valued: {type: date, from: day},"
    firm.edit("rules/rules.yml", *second)
    assert "Run `weir run` first" in firm.weir("close", "2026-02").err
    assert firm.changed() == []

    other = Firm(tmp_path / "other", RULES.replace(*second), SETTINGS)
    other.send("bank", "jan", "2026-01-06,x,5", ",y,7")
    other.run()
    assert "`period: day` or `period: valued`" in other.weir("close", "2026-01").err
    other.edit("rules/rules.yml", "kind: lines", "kind: lines\n    period: valued")
    other.run()
    assert (
        "In no period: silver.bank has 1 row with no valued" in other.weir("close", "2026-01").out
    )
    other.edit("rules/rules.yml", "period: valued", "period: False")
    other.run(status=1)
    assert other.ok("close", "2026-01")["dated_by"]["silver.bank"] is None
    other.edit("rules/rules.yml", "period: False", "period: amount")
    assert "amount must be date or timestamp" in other.weir("check").err


def test_a_close_that_is_cut_short_leaves_nothing_behind(firm, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Close, "record", lambda *_: 1 / 0)
        assert firm.weir("close", "2026-02").status == 3
    assert len(firm.ok("period", "list")) == 1
    closed = firm.ok("close", "2026-02")
    kept = (firm.root / ".weir/lake/reported/2026-02").glob("*/*")
    assert (closed["version"], sorted(f.name for f in kept)) == (1, sorted(closed["files"]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("close", "January"), "Expected a month such as 2026-01"),
        (("close", "2026-01-31"), "Expected a month"),
        (("close", "2999-01"), "has not ended yet"),
        (("changes", "2026-02"), "2026-02 is not closed. The closed periods are 2026-01."),
        (("changes", "2026-01", "--table", "invoices"), "did you mean 'silver.invoice'"),
        (("changes", "2026-01-v2"), "has no version '2'. It has v1."),
        (("period", "acknowledge", "2026-01", "--reason", "x"), "is as it was reported"),
    ],
)
def test_a_mistake_is_named(closed_firm, arguments, message):
    said = closed_firm.weir(*arguments)
    assert (said.status, message in said.err) == (2, True), said.err
