"""`weir deliver --each`."""

import hashlib

import pytest

from tests.unit.ingest.dock import ACCEPTED, GOOD, OTHER


def each(dock, files, *options, entity="payment"):
    paths = [dock.write(f"inbox/{name}", content) for name, content in files.items()]
    return dock.weir("deliver", "--each", entity, *paths, *options)


def statuses(said):
    return [file["status"] for file in said.json["files"]]


def test_each_file_becomes_a_delivery_of_its_own(dock):
    said = each(dock, {"a.csv": GOOD, "b.csv": OTHER})
    assert said.out == "Delivered 3 records of payment as 2 deliveries. `weir run` loads them.\n"
    assert [*dock.verdicts().values()] == [ACCEPTED, ACCEPTED]


def test_a_second_time_delivers_nothing_twice_before_or_after_a_run(dock):
    files = {"a.csv": GOOD, "copy of a.csv": GOOD}
    assert statuses(each(dock, files, "--json")) == ["delivered", "in landing"]
    assert statuses(each(dock, files, "--json")) == ["in landing", "in landing"]
    assert dock.verdict() == ACCEPTED
    said = each(dock, files | {"b.csv": OTHER}, "--json")
    assert (said.status, statuses(said)) == (0, ["accepted", "accepted", "delivered"])
    assert dock.verdict() == ACCEPTED


def test_a_file_that_was_delivered_alone_is_known(dock):
    dock.weir("deliver", "payment", dock.write("june.csv", GOOD))
    dock.sweep()
    assert "1 file had been delivered already" in each(dock, {"a.csv": GOOD}).out


def test_a_bad_file_stops_no_other_and_fails_the_command(dock):
    sums = f"{hashlib.sha256(GOOD.encode()).hexdigest()}  c.csv\n{'0' * 64}  b.csv\n"
    files = {"a.csv": b"id,amount\n\xe9,1\n", "b.csv": OTHER, "SHA256SUMS": sums, "c.csv": GOOD}
    said = each(dock, files, "absent.csv", "--json")
    assert (said.status, said.json["ok"]) == (1, False)
    assert statuses(said) == ["failed", "failed", "delivered", "failed"]
    assert all(why in said.err for why in ("file.encoding", "SHA256SUMS says", "is not a file"))
    assert dock.verdict() == ACCEPTED


@pytest.mark.parametrize(
    ("entity", "names", "options", "days"),
    [
        ("stock", ["s_20260601.csv", "s_2026-06-02.csv"], [], ["2026-06-01", "2026-06-02"]),
        ("stock", ["01.06.26", "02.06.26"], ["--as-of", "%d.%m.%y"], ["2026-06-01", "2026-06-02"]),
        ("payment", ["2026-06-01.csv"], ["--as-of", "name"], ["2026-06-01"]),
        ("payment", ["2026-06-01.csv"], ["--as-of", "2026-06-09"], ["2026-06-09"]),
        ("payment", ["2026-06-01.csv"], [], [None]),
    ],
)
def test_a_deliverys_day_may_come_from_its_name(dock, entity, names, options, days):
    said = each(dock, dict.fromkeys(names, GOOD), "--json", *options, entity=entity)
    assert [file["as_of"] and file["as_of"][:10] for file in said.json["files"]] == days
    assert set(statuses(said)) == {"delivered"}


def test_a_delivery_that_is_expected_counts_for_the_day_in_its_name(dock):
    dock.change_rules("file: {}", "expected: {every: day}")
    said = each(dock, {"2026-06-01.csv": GOOD, "extra.csv": OTHER}, "--json")
    assert [file["as_of"] for file in said.json["files"]] == ["2026-06-01T00:00:00+00:00", None]


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--id", "1"], 2, "Deliver that file by itself"),
        (["--supersedes", "1"], 2, "Deliver that file by itself"),
        (["--as-of", "2026-06-09"], 2, "needs a time of its own"),
        (["--as-of", "%d.%m"], 2, "needs a year, a month and a day"),
        ([], 1, "03-04-2026.csv has no date such as 2026-06-09 in its name"),
    ],
)
def test_what_cannot_hold_for_each_file_is_refused(dock, options, status, message):
    said = each(dock, {"03-04-2026.csv": GOOD, "b.csv": OTHER}, *options, entity="stock")
    assert (said.status, dock.in_landing()) == (status, [])
    assert message in said.err
