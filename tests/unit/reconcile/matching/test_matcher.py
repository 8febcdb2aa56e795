import re
from dataclasses import astuple
from datetime import date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from lakeweir.app.session import local
from lakeweir.core.ports import QueryError
from lakeweir.ingest.ledger.batch import Batch
from lakeweir.project.rules.entities import Expected
from lakeweir.reconcile.calendar import Calendar
from lakeweir.reconcile.matching.matcher import Matcher
from lakeweir.reconcile.matching.timing import Absences
from tests.lakehouse import Lakehouse
from tests.unit.reconcile.matching.conftest import AS_OF, KEYLESS, breaks


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("P-equal", []),
        ("P-split", []),
        ("P-overdue", [("SETTLEMENT_OVERDUE", 11)]),
        ("P-partial", [("PARTIAL_SETTLEMENT", 5)]),
        ("P-more", [("AMOUNT_MISMATCH", Decimal("-17.40"))]),
        ("P-twice", [("SETTLED_TWICE", -7)]),
        ("P-euros", [("CURRENCY_MISMATCH", -9), ("CURRENCY_MISMATCH", 9)]),
        ("P-bad", [("QUARANTINED", -75)]),
        ("P-stale", [("STALE_VERSION", -5)]),
        ("P-fixed", [("SETTLEMENT_OVERDUE", 13)]),
        ("P-young", [("SETTLEMENT_NOT_DUE", 370)]),
        ("P-unknown", [("UNKNOWN_SETTLEMENT", -3)]),
        (KEYLESS, [("UNKNOWN_SETTLEMENT", -24)]),
    ],
)
def test_each_difference_gets_its_cause(built_books, key, expected):
    assert breaks(built_books, key) == expected


def test_breaks_age_from_their_business_day(built_books):
    query = "select age_days, is_due from ops.reconciliation_breaks where item_key = '{}'"
    assert built_books.rows(query.format("P-overdue")) == [(8, True)]
    assert built_books.rows(query.format("P-young")) == [(5, False)]


def test_with_no_new_file_an_item_turns_overdue_when_its_last_local_day_ends(books, monkeypatch):
    # Thursday, and two business days with a holiday on Monday, is Tuesday. London is on UTC+1.
    for now, is_idle, cause in (
        ("2026-06-09T22:59Z", True, "SETTLEMENT_NOT_DUE"),
        ("2026-06-09T23:00Z", False, "SETTLEMENT_OVERDUE"),
    ):
        monkeypatch.setattr(local, "now", lambda now=now: datetime.fromisoformat(now))
        assert (books.run(status=1)["run_id"] is None) == is_idle
        assert breaks(books, "P-young") == [(cause, 370)]


def test_a_break_that_a_missing_delivery_could_explain_says_so(books):
    books.edit("rules/rules.yml", "key: line", "key: line\n    expected: {every: business_day}")
    for day in ("02", "04", "05"):
        books.drop(
            "settlement", day, "line,text,gateway,day,gross,currency\n", as_of=f"2026-06-{day}"
        )
    result = books.run(*AS_OF, status=1)
    assert result["first_failing_rung"] == "source_to_file"
    assert (result["problems"][0]["cause"], result["problems"][0]["detail"]) == (
        "DELIVERY_MISSING",
        "nothing for 2026-06-03",
    )
    assert breaks(books, "P-overdue") == [("DELIVERY_MISSING", 11)]
    assert breaks(books, "P-unknown") == [("UNKNOWN_SETTLEMENT", -3)]


def test_behind_a_failed_gate_a_check_is_not_checked(books):
    gate = "checks: [{name: small, expect: amount < 5, severity: error}]"
    books.edit("rules/rules.yml", "version: seq", f"version: seq\n    {gate}")
    assert books.run(*AS_OF, status=1)["rungs"]["business"] == "NOT_CHECKED"
    assert "settled was not checked" in books.weir("break", "list").err
    assert books.weir("break", "list", "settled").out == ""

    why = "silver.payment is not up to date"
    told = books.weir("explain", "settled").out.splitlines()
    assert told[:3] == ["settled (business): NOT_CHECKED", f"It was not checked: {why}", ""]
    (split,) = books.weir("explain", "settled", "--json").json["splits"]
    assert {split[name] for name in ("left", "right", "difference", "unexplained")} == {None}
    for action in ("accept", "match"):
        said = books.weir("break", action, "settled", "P-overdue", "P-unknown", "--reason", "x")
        assert (said.status, "was not checked" in said.err, why in said.err) == (2, True, True)


def test_a_check_that_no_run_has_seen_is_not_checked(books):
    books.edit("rules/rules.yml", "  settled:", "  renamed:")
    assert "It was not checked: no `weir run`" in books.weir("explain", "renamed").out


def test_a_day_without_a_delivery_is_awaited_until_its_grace_ends():
    expected = Expected(every="day", grace_hours=12, since=date(2026, 6, 7))
    calendar = Calendar(ZoneInfo("Europe/London"), frozenset())
    for now, missing, awaited in (("10:59", {7}, {8, 9}), ("11:00", {7, 8}, {9})):
        batch = Batch(datetime.fromisoformat(f"2026-06-09T{now}Z"), (), ())
        found = Absences.of("settlement", expected, batch, calendar)
        assert [{d.day for d in days} for days in astuple(found)] == [missing, awaited]


def test_an_amount_of_the_opposite_sign_is_an_exception_at_once(books):
    books.drop(
        "settlement", "t", "line,text,gateway,day,gross,currency\n20,P-young,a,2026-06-05,-99,GBP\n"
    )
    books.run(*AS_OF, status=1)
    assert books.value("select is_due from ops.reconciliation_breaks where item_key = 'P-young'")


def test_keyless_lines_do_not_cancel_on_a_side_without_lineage(books):
    sql = "{{ config(schema='recon') }} select text, gateway, day, gross, currency"
    books.write("dbt/models/bare.sql", sql + " from {{ ref('settlement') }}")
    books.edit("rules/rules.yml", "from: silver.settlement", "from: recon.bare")
    books.drop(
        "settlement", "t", "line,text,gateway,day,gross,currency\n20,none,a,2026-06-03,-24,GBP\n"
    )
    books.run(*AS_OF, status=1)
    query = "select amount from ops.reconciliation_breaks where item_key like 'their line%'"
    assert sorted(books.rows(query)) == [(-24,), (24,)]


SIDES = """
source: s
entities:
  line:
    key: [side, id]
    columns:
      {side: text, id: text, grp: text, a: {type: decimal, scale: 4}, b: {type: decimal, scale: 9}}
business_checks:
"""
CHECK = """
  NAME:
    ours: &NAME
      from: silver.line
      where: side = 'ours' and grp = 'NAME'
      key: id
      amount: a
      currency: GBP
      day: date '2026-06-01'
    theirs: {<<: *NAME, where: side = 'theirs' and grp = 'NAME', amount: b}
    tolerance: TOLERANCE
"""
TOLERANCES = {
    # name: (tolerance, [(ours, theirs)], status)
    "opposite_breaks_do_not_cancel": (
        "{percent: 0.1}",
        [(505000, 500000), (495000, 500000)],
        "FAIL",
    ),
    "at_the_limit": ("{percent: 0.1}", [(500500, 500000), (499500, 500000)], "EXPLAINED"),
    "a_penny_over": ("{percent: 0.1}", [("500500.01", 500000), (499500, 500000)], "FAIL"),
    "gross_ignores_signs": ("{percent: 0.1}", [(1000, 1000), (-999, -1000)], "EXPLAINED"),
    "trailing_zeros_are_equal": ("{amount: 0}", [("23.7989", "23.798900000")], "PASS"),
    "by_amount": ("{amount: 5}", [(6, 1)], "EXPLAINED"),
    "nothing_to_compare": ("{amount: 5}", [], "NOT_CHECKED"),
}


def test_tolerance_is_judged_on_absolute_differences_against_the_gross(tmp_path):
    checks = (CHECK.replace("NAME", n).replace("TOLERANCE", t[0]) for n, t in TOLERANCES.items())
    house = Lakehouse(tmp_path, SIDES + "".join(checks))
    lines = [
        f"ours,{name}{n},{name},{ours},\ntheirs,{name}{n},{name},,{theirs}\n"
        for name, (_, pairs, _) in TOLERANCES.items()
        for n, (ours, theirs) in enumerate(pairs)
    ]
    house.drop("line", "1", "side,id,grp,a,b\n" + "".join(lines))
    results = [check for check in house.run(status=1)["checks"] if check["rung"] == "business"]
    assert {r["check_name"]: r["status"] for r in results} == {
        n: t[2] for n, t in TOLERANCES.items()
    }
    assert "= 1.000% of gross" in results[0]["detail"]


def test_tolerance_holds_for_each_counterparty_and_day_by_itself(built_books):
    def status(day):
        return built_books.weir("explain", "settled", "--day", day, "--json").json["splits"][-1][
            "status"
        ]

    assert [status(f"2026-06-0{day}") for day in (1, 2, 4)] == ["FAIL", "EXPLAINED", "EXPLAINED"]


def test_a_side_that_names_no_table_is_refused_with_its_line(books):
    books.edit("rules/rules.yml", "from: silver.settlement", "from: silver.settlements")
    assert books.weir("check").err == (
        "rules/rules.yml:23: settled: no table silver.settlements; "
        "did you mean 'silver.settlement'?\n"
    )


def test_a_declaration_that_does_not_fit_its_table_is_a_problem(books):
    books.edit("rules/rules.yml", "amount: gross", "amount: gros")
    problems = books.run(*AS_OF, status=1)["problems"]
    (problem,) = (each for each in problems if each["subject"] == "business settled")
    assert (problem["cause"], "no column 'gros'" in problem["detail"]) == ("QUERY_FAILED", True)


def test_a_check_that_met_a_full_disk_is_made_by_the_next_run(books, monkeypatch):
    def no_space(*_):
        raise QueryError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Matcher, "_make", no_space)
        assert books.weir("reconcile", "--json").json["rungs"]["business"] == "NOT_CHECKED"
    assert books.run(*AS_OF, status=1)["rungs"]["business"] == "FAIL"


def test_items_are_added_up_again_only_for_the_days_on_which_a_side_has_changed(books, sent):
    def writes(*as_of):
        sent.clear()
        books.run("--as-of", *as_of, status=1)
        found = (re.match(r"(create or replace table|merge into) business\.(\w+)", s) for s in sent)
        return [(each[1].split()[0], each[2]) for each in found if each]

    assert writes("2026-06-09T13:00Z") == []
    assert writes("2026-06-10T13:00Z") == [("create", "settled")]
    books.drop(
        "settlement", "t", "line,text,gateway,day,gross,currency\n20,P-small,b,2026-06-04,999,GBP\n"
    )
    assert writes("2026-06-10T13:00Z") == [("merge", "settled__items"), ("create", "settled")]
    (merge,) = (sql for sql in sent if sql.startswith("merge into business"))
    assert set(re.findall(r"[<>]= date '([-\d]+)'", merge)) == {"2026-06-04"}
    assert breaks(books, "P-small") == []
