"""Each file that is wanted becomes a delivery, once it has stopped changing."""

import os
from datetime import UTC, datetime

import pytest

from tests.integration.pull.files.sender import rows
from tests.unit.ingest.interference import once

IN_2099 = 4_070_000_000


def state_of(folder):
    return {
        f.name: (f.read_bytes(), f.stat().st_mtime, f.stat().st_ctime) for f in folder.iterdir()
    }


def test_each_file_is_a_delivery_and_the_senders_copy_is_left_alone(sender):
    sender.put("one.csv", rows("ab"))
    sender.put("TWO.CSV", rows("c"))
    before = state_of(sender.folder)
    assert sender.pull() == ["one.csv", "TWO.CSV"]
    assert (sender.ids(), len(sender.pulling.ledger.accepted())) == ("abc", 2)
    assert state_of(sender.folder) == before


def test_an_unchanged_listing_costs_no_download_no_wait_and_no_write(sender):
    sender.put("one.csv", rows("ab"))
    sender.put_checksum("SHA256SUMS", one=rows("ab"))
    sender.pull()
    sender.pulling.sweep()
    lake = list(sender.pulling.lake.list())
    assert (sender.pull(), sender.reads, sender.pulling.pauses) == ([], [], [10])
    assert list(sender.pulling.lake.list()) == lake


def test_only_finished_files_that_match_are_taken(sender):
    unfinished = [".a.csv", "~$a.csv", "a.csv.part", "a.csv.TMP", "a.csv.filepart", "a.csv~"]
    for name in (*unfinished, "b.csv", "a-old.csv", "a.csv.md5", "a.manifest.json"):
        sender.put(name, rows("x"))
    (sender.folder / "a folder").mkdir()
    os.mkfifo(sender.folder / "a pipe")
    sender.declare(files=["A*", ".*", "~*"], ignore="*-old.*")
    assert (sender.pull(), sender.problems) == ([], [])
    sender.rename("a.csv.part", "a.csv")
    assert sender.pull() == ["a.csv"]


@pytest.mark.parametrize("modified", [1, IN_2099], ids=["long ago", "ahead"])
def test_a_growing_file_waits_and_a_still_one_does_not_whatever_their_times_say(sender, modified):
    sender.put("still.csv", rows("x"), modified)
    sender.put("growing.csv", rows("a"), modified)
    taken = sender.pull(pause=lambda _: sender.put("growing.csv", rows("ab"), modified))
    assert (taken, sender.waiting) == (["still.csv"], ["growing.csv"])
    assert (sender.pull(), sender.ids()) == (["growing.csv"], "abx")


def test_a_long_settling_time_is_not_waited_for_but_counted_between_pulls(local):
    local.declare(settle_seconds=100)
    local.put("one.csv", rows("a"))
    assert [local.pull() for _ in range(3)] == [[], [], ["one.csv"]]
    assert local.pulling.pauses == []


@pytest.mark.parametrize("content", [rows("abc"), rows("ax"), rows("a"), None])
def test_a_file_that_changes_during_its_download_is_left_for_later(sender, content):
    sender.put("one.csv", rows("ab"))
    gone = (sender.folder / "one.csv").unlink
    sender.while_reading = once(lambda: sender.put("one.csv", content) if content else gone())
    assert (sender.pull(), sender.waiting, sender.problems) == ([], ["one.csv"], [])
    assert sender.pulling.in_landing() == []


def test_a_file_of_several_blocks_comes_whole(sender):
    content = rows(f"{number:0100}" for number in range(25_000))
    sender.put("long.csv", content)
    sender.pull()
    assert next(sender.pulling.layout.landing.rglob("long.csv")).read_text() == content


@pytest.mark.parametrize(
    ("as_of", "names"),
    [("name", ["s_20260602.csv", "s_2026-06-01.csv"]), ("%d.%m.%Y", ["02.06.2026", "01.06.2026"])],
)
def test_the_day_comes_from_the_name_and_the_same_bytes_count_for_each_day(local, as_of, names):
    local.declare(entity="stock", as_of=as_of)
    for name in (*names, "readme.txt"):
        local.put(name, "id,qty\na,1\n")
    assert local.pull() == names
    days = [datetime(2026, 6, day, tzinfo=UTC) for day in (1, 2)]
    assert local.times() == list(zip(days, reversed(names), strict=True))
    assert "readme.txt has no date" in local.problems[0]
    assert "readme.txt" not in local.reads


def test_a_clock_that_is_ahead_dates_no_snapshot_in_the_future(sender):
    sender.declare(entity="stock", as_of="modified")
    sender.put("b.csv", "id,qty\na,1\n", IN_2099)
    sender.put("a.csv", "id,qty\na,2\n", IN_2099 + 1)
    sender.pull()
    (first, older), (second, newer) = sender.times()
    assert (older, newer, first) == ("b.csv", "a.csv", sender.pulling.time)
    assert first < second


def test_an_unreadable_file_stops_no_other_and_stays_in_view_until_the_rules_fit(sender):
    sender.put("bad.csv", rows("é").encode("cp1252"))
    sender.put("good.csv", rows("a"))
    assert sender.pull() == ["bad.csv", "good.csv"]
    assert set(sender.pulling.verdicts().values()) == {
        ("accepted", None),
        ("rejected", "UNREADABLE_FILE"),
    }
    assert (sender.pull(), sender.reads, len(sender.pulling.open_ids())) == ([], [], 1)
    sender.pulling.change_rules("file: {}", "file: {encoding: cp1252}")
    assert sender.ids() == "aé"


def test_a_link_is_not_followed_and_is_a_problem_each_time(sender, tmp_path):
    (tmp_path / "elsewhere.csv").write_text(rows("x"))
    (sender.folder / "link.csv").symlink_to(tmp_path / "elsewhere.csv")
    sender.put("one.csv", rows("a"))
    for _ in range(2):
        sender.pull()
        assert ["link.csv is a link" in each for each in sender.problems] == [True]
    assert sender.ids() == "a"


def test_any_name_stays_text_and_leads_nowhere(sender):
    names = [
        "x\\..\\..\\up.csv",
        "c:d.csv",
        "line\nbreak.csv",
        "*[x]?.csv",
        "$(x) {{y}}.csv",
        "円.csv",
    ]
    names += [os.fsdecode(b"caf\xe9.csv"), "x" * 251 + ".csv", "-rf"]
    for letter, name in zip("abcdefghi", names, strict=True):
        sender.put(name, rows(letter))
    assert (len(sender.pull()), sender.problems) == (9, [])
    assert {path.count("/") for path in sender.pulling.in_landing()} == {2}
    assert (sender.ids(), sender.pull()) == ("abcdefghi", [])


def test_a_name_that_cannot_be_kept_stops_no_other(local):
    local.put("\\" * 200, rows("x"))
    local.put("one.csv", rows("a"))
    assert (local.pull(), len(local.problems)) == (["one.csv"], 1)


def test_a_missing_folder_is_not_taken_for_an_empty_one(sender):
    sender.folder.rmdir()
    sender.pull()
    assert "cannot be listed" in sender.problems[0]


def test_landing_is_no_folder_to_pull_from(local):
    local.declare(folder="landing/inbox")
    local.pull()
    assert "is in landing" in local.problems[0]


def test_a_checksum_is_fetched_and_vouches_for_its_file(sender):
    sender.put("one.csv", rows("a"))
    sender.put_checksum("one.csv.sha256", one=rows("a"))
    sender.declare(files="*.csv")
    assert (sender.pull(), sender.ids()) == (["one.csv"], "a")
    (accepted,) = sender.pulling.ledger.accepted()
    assert accepted.manifest.files[0].sha256_from == "one.csv.sha256"


def test_a_file_that_fails_its_checksum_is_a_problem_until_it_is_whole(sender):
    sender.put("one.csv", rows("a"))
    sender.put("two.csv", rows("x"))
    sender.put_checksum("SHA256SUMS", one=rows("ab"), two=rows("x"))
    assert sender.pull() == ["two.csv"]
    assert (sender.pull(), sender.reads) == ([], ["SHA256SUMS"])
    assert "one.csv has SHA-256" in sender.problems[0]
    sender.put("one.csv", rows("ab"))
    assert (sender.pull(), sender.problems, sender.ids()) == (["one.csv"], [], "abx")


def test_a_checksum_that_comes_late_is_still_held_against_its_file(local):
    local.put("one.csv", rows("a"))
    local.pull()
    local.put_checksum("one.csv.sha256", one=rows("ab"))
    for _ in range(2):
        local.pull()
        assert "It was taken already" in local.problems[0]
        assert local.reads == ["one.csv.sha256"]


def test_a_file_may_wait_for_its_checksum(local):
    local.declare(wait_for_checksum=True)
    local.put("one.csv", rows("a"))
    assert (local.pull(), local.waiting, local.reads) == ([], ["one.csv"], [])
    local.put_checksum("one.csv.sha256", one=rows("a"))
    assert local.pull() == ["one.csv"]
