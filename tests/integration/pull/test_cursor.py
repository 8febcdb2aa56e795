"""Windows overlap, and the cursor moves last."""

import os
import subprocess
import sys
from datetime import timedelta
from threading import Event

import pytest

from tests.integration.pull.pulling import payment, payments, rules_with
from tests.unit.ingest.interference import Crash, Fuse, Watched


def windows(api):
    return [request.fields.get("since") for request in api.requests]


def test_a_late_commit_and_an_equal_timestamp_are_in_the_next_window(api, pulling):
    records = [payment("old", "06:00"), payment("newest", "09:00")]
    pulling.declare(api.serve("/p", records, changed="at"))
    pulling.pull()
    records += [payment("late", "08:00"), payment("equal", "09:00")]
    pulling.pull()
    assert windows(api) == [None, "2026-06-09T08:00:00Z"]
    assert pulling.landed() == ["old", "newest", "newest", "late", "equal"]


@pytest.mark.parametrize(
    ("value", "incremental", "since"),
    [
        ("2026-06-09T09:00:00.750+02:00", {}, "2026-06-09T06:00:00Z"),
        ("2026-06-09 09:00:00", {}, "2026-06-09T08:00:00"),
        ("2026-06-09", {"format": "date", "overlap": "2d"}, "2026-06-07"),
        (1780000000, {"format": "s"}, "1779996400"),
        (1780000000123, {"format": "ms"}, "1779996400123"),
        (1000, {"overlap": 50}, "950"),
        ("2099-01-01T00:00:00Z", {}, "2026-06-09T11:01:00Z"),
    ],
)
def test_a_window_starts_in_the_sources_own_terms_and_never_in_the_future(
    api, pulling, value, incremental, since
):
    api.route("GET", "/p", lambda _: {"data": [{"id": "a", "seen": {"at": value}}, {"id": "b"}]})
    pull = api.serve("/p", [], changed="seen.at")
    pulling.declare(pull, incremental=pull["incremental"] | incremental)
    pulling.pull()
    pulling.pull()
    assert windows(api) == [None, since]


def test_a_window_whose_delivery_was_set_aside_is_fetched_again(api, pulling):
    records = [payment("first", "03:00")]
    pulling.declare(api.serve("/p", records, changed="at"))
    pulling.pull()
    pulling.landed()
    records += [payment("lost", "05:00"), payment("newest", "09:00")]
    lost = pulling.pull()
    records.append(payment("later", "09:30"))
    pulling.pull()
    (file,) = pulling.layout.landing.glob(f"payment/{lost.delivery}*/*.jsonl")
    file.write_text("damaged")
    pulling.sweep()
    pulling.retire(lost.delivery)
    pulling.pull()
    assert set(pulling.landed()) == {"first", "lost", "newest", "later"}
    pulling.pull()
    assert windows(api)[-2:] == ["2026-06-09T02:00:00Z", "2026-06-09T08:30:00Z"]


def test_the_same_rows_are_one_delivery_a_day(api, pulling):
    pulling.declare(api.serve("/p", payments("ab"), changed="at"))
    first, second = pulling.pull(), pulling.pull()
    pulling.landed()
    third = pulling.pull()
    pulling.time += timedelta(days=1)
    tomorrows = pulling.pull()
    statuses = [each.status for each in (first, second, third, tomorrows)]
    assert statuses == ["delivered", "in landing", "accepted", "delivered"]
    assert first.delivery == third.delivery != tomorrows.delivery


def test_an_empty_window_is_delivered_and_keeps_the_cursor(api, pulling):
    records = payments("a")
    pulling.declare(api.serve("/p", records, changed="at"))
    pulling.pull()
    records.clear()
    assert pulling.pull().status == "delivered"
    pulling.pull()
    assert windows(api)[-1] == "2026-06-09T07:00:00Z"
    assert pulling.landed() == ["a"]


def test_snapshots_a_b_a_end_at_a_even_if_the_clock_goes_back(api, pulling):
    records = []
    pulling.declare(api.serve("/p", records), entity="stock")
    for qty in (1, 2, 1):
        records[:] = [{"id": "a", "qty": qty}]
        pulling.pull()
        pulling.time -= timedelta(minutes=5)
    assert pulling.landed("qty") == ["1", "2", "1"]
    times = [accepted.as_of for accepted in pulling.ledger.accepted()]
    assert times == sorted(set(times))


def test_other_parameters_or_full_start_from_the_beginning(api, pulling):
    pull = api.serve("/p", payments("a"), changed="at")
    pulling.declare(pull)
    pulling.pull()
    assert pulling.pull(full=True).status == "delivered"
    pulling.declare(pull, params={"status": "all"})
    pulling.pull()
    assert windows(api) == [None, None, None]


@pytest.mark.parametrize("is_swept", [False, True])
@pytest.mark.parametrize("writes", range(4))
def test_a_pull_that_dies_at_any_write_is_finished_by_the_next(api, pulling, writes, is_swept):
    pulling.declare(api.serve("/p", [payment("a", "01:00"), payment("b", "09:00")], changed="at"))
    fuse = Fuse(writes)
    with pytest.raises(Crash):
        pulling.pull(landing=Watched(pulling.landing, fuse), lake=Watched(pulling.lake, fuse))
    if is_swept:
        pulling.sweep()
    pulling.pull()
    assert pulling.landed() == ["a", "b"]


def test_a_file_that_never_got_its_manifest_is_cleared_away(api, pulling):
    records = payments("a")
    pulling.declare(api.serve("/p", records))
    with pytest.raises(Crash):
        pulling.pull(landing=Watched(pulling.landing, Fuse(1)))
    assert len(pulling.in_landing()) == 1
    records.append(payment("b"))
    pulling.pull()
    assert pulling.landed() == ["a", "b"]


def test_a_process_that_is_killed_midway_holds_the_source_only_while_it_lives(api, pulling):
    pulling.declare(api.serve("/p", payments("abc"), paging="cursor", size=2, changed="at"))
    is_midway, is_killed = Event(), Event()

    def stall():
        is_midway.set()
        is_killed.wait(60)

    api.at_request(2, stall)
    command = [sys.executable, "-m", "lakeweir", "pull", "--project", pulling.root]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(pulling.root)}) as process:
        try:
            assert is_midway.wait(60)
            meanwhile = pulling.weir("pull")
        finally:
            process.kill()
    is_killed.set()
    assert (meanwhile.status, "shop is being pulled already" in meanwhile.err) == (3, True)
    assert pulling.has_pulled_nothing()
    pulling.pull()
    assert pulling.landed() == list("abc")


def test_a_pull_that_fails_holds_up_no_other(api, pulling):
    stock = api.serve("/stock", [{"id": "a", "qty": 1}]) | {"entity": "stock"}
    gone = stock | {"entity": "payment", "url": f"{api.url}/gone"}
    pulling.write("rules/rules.yml", rules_with(gone, stock))
    said = pulling.weir("pull")
    assert said.status == 3
    assert f"payment: {api.url}/gone answered HTTP 404" in said.err
    assert pulling.landed() == ["a"]


def test_overlapping_windows_double_nothing_in_silver(api, pulling):
    events = [payment("a", "01:00"), payment("b", "09:00")]
    lines = [payment("x", "01:00"), payment("y", "09:00"), payment("y", "09:00")]
    pulls = (
        api.serve("/events", events, changed="at"),
        api.serve("/lines", lines, changed="at") | {"entity": "line"},
    )
    pulling.write("rules/rules.yml", rules_with(*pulls))
    assert pulling.weir("pull").status == 0
    events.append(payment("c", "09:00"))
    lines.append(payment("y", "09:00"))
    assert pulling.weir("pull").status == 0
    assert pulling.weir("run").status == 0
    both = "select id from silver.payment union all select id from silver.line order by id"
    assert "".join(row["id"] for row in pulling.weir("sql", both, "--json").json) == "abcxyyy"


def test_a_renamed_entity_is_pulled_on_from_where_it_was(api, pulling):
    pull = api.serve("/p", [payment("newest", "09:00")], changed="at")
    pulling.declare(pull)
    first = pulling.pull()
    pulling.landed()
    pulling.declare(pull, entity="receipt")
    pulling.change_rules("  payment:", "  receipt:\n    renamed_from: payment")
    assert (pulling.pull().delivery, windows(api)) == (
        first.delivery,
        [None, "2026-06-09T08:00:00Z"],
    )
    assert (pulling.verdict(), pulling.bronze("id")) == (("resent", "RESEND"), ["newest"])
