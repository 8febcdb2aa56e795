"""Each release's stored project is opened, sent more, and run."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from lakeweir.cloud.runs.backlog import Backlog
from lakeweir.cloud.runs.launches import Order
from lakeweir.core.errors import UsageError
from lakeweir.guard.generation import read_generation
from lakeweir.ingest.pull.window import cursor_path
from lakeweir.transform.dbt.generate import generated_files
from tests.e2e.release import shelf
from tests.e2e.release.hosting import Hosting
from tests.e2e.release.kinds import LAKE
from tests.e2e.release.test_records import values
from tests.lakehouse import Lakehouse

LATER = datetime(2026, 6, 12, 12, tzinfo=UTC)
HEADER = "id,seq,day,amount,currency\n"
_REWRITTEN = tuple(LAKE + folder for folder in ("state/", "open/"))
PROBLEMS = {
    "0.1.0": ["FILE_MISSING", "SETTLEMENT_OVERDUE"],
    "0.2.0": ["FILE_MISSING", "MUCH_QUARANTINED", "SETTLEMENT_OVERDUE"],
}
VERIFIED = {"0.1.0": (11, 22), "0.2.0": (17, 32)}
"""How many deliveries and files. A purged delivery has no files."""
OF_THE_CLUB = {
    "0.1.0": [],
    "0.2.0": [("release", "emptied", "secretary"), ("retire", "wrong", "secretary")],
}
"""The decisions in its second source."""


@pytest.fixture(scope="module")
def carried_on(release, tmp_path_factory):
    books = Lakehouse(shelf.unpack(release, tmp_path_factory.mktemp("books")))
    (first,) = books.root.glob(f"{LAKE}archive/payment/first-*/*/*.csv")
    books.drop("payment", "first", first.read_text(), as_of="2026-06-01T18:00:00Z")
    books.write("landing/payment/late/late.csv", HEADER + "P-10,1,2026-06-02,0.40,GBP\n")
    books.drop("payment", "next", HEADER + "P-8,2,2026-06-02,8.00,GBP\nP-7,1,2026-06-02,5,GBP\n")
    books.drop("payment", "mistaken", HEADER + "P-9,1,2026-06-02,999.00,GBP\n")
    assert books.weir("generate", "--days", 2, "--rows", 1000, "--debug").status == 0
    books.outcome = books.run("--as-of", LATER.isoformat(), status=1)
    return books


def test_it_says_where_things_stood_before_any_run(release, stored):
    status = stored.weir("status", "--json").json
    causes = [problem["cause"] for problem in status["problems"]]
    assert causes == PROBLEMS[release.name]
    verified = stored.weir("verify", "--json").json
    assert verified["ok"]
    assert (verified["deliveries"], verified["files"]) == VERIFIED[release.name]


def test_the_guard_holds_its_latch_until_a_person_lifts_it(stored):
    hosting = Hosting(stored.root, LATER)
    hosting.wait(30)
    hosting.launcher.tick()
    with pytest.raises(
        UsageError, match=r"The kill switch has held since .* operator asked for it"
    ):
        hosting.launcher.carry_out(Order(), lambda: None)
    assert (hosting.runs, read_generation(hosting.lake).number) == (0, 2)

    switch = hosting.guard.tick().facts.switch
    assert switch.latch.at == datetime(2026, 6, 11, 2, 15, tzinfo=UTC)
    assert not any(each.kind in ("kill", "alert") for each in hosting.mail), "it was mailed before"
    assert hosting.cloud.survey("warehouse") == [], "the latch had stopped it, and it ran again"
    hosting.guard.resume("operator resumed", None)
    (warehouse,) = hosting.cloud.survey("warehouse")
    assert hosting.cloud.controls(warehouse)["permissions"] == [["user", "analyst", "CAN_USE"]]
    assert hosting.environment.why_nothing_may_start(read_generation(hosting.lake)) is None


def test_the_cloud_knows_what_is_left_to_load_and_where_each_pull_stands(stored):
    hosting = Hosting(stored.root, LATER)
    for backlog in (Backlog.read(hosting.lake), Backlog.glance(hosting.lake)):
        assert sorted(each.entity for each in backlog.deliveries) == ["payment", "refund"]
    (pull,) = (p for source in hosting.project.sources for p in source.pulls if p.kind == "rest")
    assert hosting.lake.stat(cursor_path(pull))


def test_its_figures_carry_on_exactly(carried_on):
    first, second = date(2026, 6, 1), date(2026, 6, 2)
    assert carried_on.rows("select * from gold.daily order by all") == [
        (first, "EUR", 1, Decimal("9.00")),
        (first, "GBP", 4, Decimal("171.00")),
        (second, "EUR", 1, Decimal("3.00")),
        (second, "GBP", 3, Decimal("13.40")),
    ]
    assert carried_on.rows("select id, amount from silver.refund") == [("R-1", Decimal("2.50"))]
    assert carried_on.rows("select note, gross from silver.settlement order by gross") == [
        (None, 9),
        (None, 50),
        ("Café", 110),
    ]
    towns = "select town, _valid_to::date from silver.shop_history order by _valid_from"
    assert carried_on.rows(towns) == [("Leeds", second), ("York", None)]
    assert carried_on.value("select count(*) from bronze.payment") == 13 + 3
    status = carried_on.weir("status", "--json").json
    assert list(status["rungs"].values())[1:4] == ["PASS", "FAIL", "PASS"]
    of_silver = [p["cause"] for p in status["problems"] if "bronze_to_silver" in p["subject"]]
    assert of_silver == ["MUCH_QUARANTINED"]


def test_every_decision_still_holds(release, carried_on):
    rows = carried_on.rows
    assert rows("select action, delivery, decided_by from ops.decisions order by decided_at") == [
        ("retire", "mistaken", "controller"),
        ("set_aside", "short", "controller"),
        ("resolve", "first", "controller"),
        *OF_THE_CLUB[release.name],
    ]
    retired = "select _delivery, id from set_aside.payment where _disposition = 'retired'"
    assert sorted(rows(retired)) == [("first", "P-6"), ("mistaken", "P-9"), ("third", "P-8")]
    assert rows("select item_key, amount from ops.reconciliation_breaks order by all") == [
        ("P-10", Decimal("0.40")),
        ("P-11", 3),
        ("P-7", 5),
        ("P-8", 8),
    ]
    decided = "select action, list(item_key order by item_key) from ops.break_decisions group by 1"
    assert dict(rows(decided)) == {"accept": ["P-4"], "match": ["P-2", "P-3", "T-1"]}


def test_what_it_had_accepted_is_known_when_it_comes_again(carried_on):
    latest = "select delivery, arg_max(coalesce(cause, status), recorded_at) from ops.deliveries"
    verdicts = dict(carried_on.rows(f"{latest} where entity in ('payment', 'shop') group by 1"))
    assert verdicts == {
        **dict.fromkeys(("first", "2026-06-01", "2026-06-02"), "RESEND"),
        **dict.fromkeys(("second", "third", "third-again", "under-the-latch"), "accepted"),
        **dict.fromkeys(("late", "next"), "accepted"),
        "mistaken": "DELIVERY_CONFLICT",
        "short": "ROW_COUNT_MISMATCH",
    }


def test_nothing_was_changed_or_lost_but_that_the_ledger_notes_a_new_reading(release, carried_on):
    before = shelf.contents(release)
    replaced = (*_REWRITTEN, "landing/", "dbt/models/weir/", "dbt/macros/weir/")
    for path, content in before.items():
        if path.startswith(f"{LAKE}ledger/"):
            now = json.loads((carried_on.root / path).read_bytes())
            assert values(json.loads(content)) - values(now) == set(), path
        elif not path.startswith(replaced):
            assert (carried_on.root / path).read_bytes() == content, path
    parts = [path for path in before if path.startswith(f"{LAKE}bronze/")]
    assert len(list(carried_on.root.glob(f"{LAKE}bronze/*/*"))) == len(parts) + 2
    runs = {path.split("/")[-1].removesuffix(".json") for path in before if "/runs/" in path}
    known = {run for (run,) in carried_on.rows("select run_id from ops.pipeline_runs")}
    assert known == runs | {carried_on.outcome["run_id"]}


def test_the_run_has_refreshed_the_generated_files(carried_on):
    dbt = carried_on.root / "dbt"
    found = {f.relative_to(dbt).as_posix(): f.read_text("utf-8") for f in dbt.glob("*/weir/**/*.*")}
    assert found == dict(generated_files(Hosting(carried_on.root, LATER).project))
