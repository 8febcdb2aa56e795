"""No file counts twice, and none is lost, whatever becomes of it or of the pull."""

import shutil
from itertools import count

import pytest

from lakeweir.ingest.pull.puller import BusyError
from tests.integration.pull.files.sender import Sender, rows
from tests.integration.pull.pulling import Pulling, rules_with
from tests.unit.ingest.interference import Crash, Fuse, Watched

MISHAPS = {
    "touched": lambda sender: sender.put("one.csv", rows("ab")),
    "renamed": lambda sender: sender.rename("one.csv", "done.csv"),
    "renamed and touched": lambda s: (s.rename("one.csv", "x.csv"), s.put("x.csv", rows("ab"))),
    "cursor lost": Sender.lose_cursor,
    "renamed and cursor lost": lambda s: (s.rename("one.csv", "x.csv"), s.lose_cursor()),
    "gone and back": lambda s: (s.rename("one.csv", ".x"), s.pull(), s.rename(".x", "one.csv")),
    "folder respelt": lambda sender: sender.declare(folder=f"{sender.folder}/."),
}


@pytest.mark.parametrize("is_accepted", [False, True], ids=["in landing", "accepted"])
@pytest.mark.parametrize("mishap", MISHAPS.values(), ids=MISHAPS)
def test_a_file_is_not_taken_again(local, mishap, is_accepted):
    local.put("one.csv", rows("ab"))
    local.pull()
    if is_accepted:
        local.pulling.sweep()
    mishap(local)
    assert (local.pull(), local.problems, local.ids()) == ([], [], "ab")
    assert (local.pull(), local.reads) == ([], [])


def test_a_full_pull_reads_again_and_takes_only_what_has_changed_unseen(remote):
    remote.put("one.csv", rows("a"))
    remote.put("two.csv", rows("b"), modified=5)
    remote.pull()
    remote.put("two.csv", rows("b", "2.00"), modified=5)
    assert remote.pull(full=True) == ["two.csv"]
    assert remote.counting() == [("a", "1.00"), ("b", "2.00")]


def test_what_was_delivered_by_hand_is_not_taken_and_is_corrected_like_any_other(local):
    local.put("one.csv", rows("ab"))
    assert local.pulling.weir("deliver", "payment", str(local.folder / "one.csv")).status == 0
    assert local.pull() == []
    local.put("one.csv", rows("abc"))
    assert (local.pull(), local.ids()) == (["one.csv"], "abc")


@pytest.mark.parametrize("sweeps_between", [False, True])
def test_a_crash_at_any_write_loses_and_doubles_nothing(tmp_path, sweeps_between):
    for writes in count():
        pulling, folder = Pulling(tmp_path / str(writes)), tmp_path / f"outbox-{writes}"
        folder.mkdir()
        sender = Sender(pulling, folder, {"kind": "folder", "folder": str(folder)})
        sender.put("one.csv", rows("a"))
        sender.pull()
        sender.put("one.csv", rows("ab"))
        sender.put("two.csv", rows("c"))
        fuse = Fuse(writes)
        try:
            sender.pull(landing=Watched(pulling.landing, fuse), lake=Watched(pulling.lake, fuse))
            break
        except Crash:
            if sweeps_between:
                pulling.sweep()
        sender.put("two.csv", rows("cd"))
        sender.pull()
        assert (sender.ids(), pulling.in_landing(), sender.problems) == ("abcd", [], [])
    assert writes >= 5


def test_a_second_pull_at_once_takes_nothing(local):
    def pull_again(_):
        with pytest.raises(BusyError):
            local.pulling.outcomes()

    local.put("one.csv", rows("a"))
    assert (local.pull(pause=pull_again), local.ids()) == (["one.csv"], "a")


def test_a_delivery_that_is_lost_from_landing_is_taken_again(local):
    local.put("one.csv", rows("a"))
    local.pull()
    shutil.rmtree(local.pulling.layout.landing / "payment")
    assert (local.pull(), local.ids()) == (["one.csv"], "a")


@pytest.mark.parametrize("content", [rows("a"), "id,other\na,1\n"], ids=["accepted", "held"])
def test_what_a_person_has_retired_does_not_come_back(local, content):
    local.put("one.csv", content)
    local.pull()
    local.pulling.retire(local.pulling.attempt().delivery)
    assert local.pull() == []
    local.lose_cursor()
    assert (local.pull(), local.pulling.in_landing()) == ([], [])


@pytest.mark.parametrize("forgets", [False, True], ids=["", "cursor lost"])
def test_a_corrected_file_supersedes_the_last_even_if_it_goes_back_to_the_first(sender, forgets):
    for amount in ("1.00", "2.00", "1.00", "2.00"):
        sender.put("one.csv", rows("ab", amount))
        assert sender.pull() == ["one.csv"]
        assert sender.counting() == [("a", amount), ("b", amount)]
        if forgets:
            sender.lose_cursor()
    assert sender.pull() == []


@pytest.mark.parametrize("good_first", [False, True])
def test_a_correction_takes_over_from_one_that_was_held(local, good_first):
    for content in [rows("a")] * good_first + ["id,other\na,1\n", rows("a", "3.00")]:
        local.put("one.csv", content)
        local.pull()
        local.pulling.sweep()
    assert local.counting() == [("a", "3.00")]
    assert len(local.pulling.open_ids()) == (0 if good_first else 1)  # A run sets that aside.


def test_a_second_correction_waits_until_the_first_has_been_verified(local):
    for amount in ("1.00", "2.00", "3.00"):
        local.put("one.csv", rows("a", amount))
        local.pull()
    assert (local.waiting, local.counting()) == (["one.csv"], [("a", "2.00")])
    assert (local.pull(), local.counting()) == (["one.csv"], [("a", "3.00")])


@pytest.mark.parametrize(("replaced", "ids"), [("next", "abbc"), ("correction", "bc")])
def test_a_window_that_moves_on_under_one_name_is_asked_about(local, replaced, ids):
    local.put("export.csv", rows("ab"))
    local.pull()
    local.put("export.csv", rows("bc"))
    assert (local.pull(), local.ids()) == ([], "ab")
    assert "lacks 1 of the old file's keys, and has 1 new" in local.problems[0]
    local.declare(replaced=replaced)
    assert (local.pull(), local.ids()) == (["export.csv"], ids)


def test_lines_of_other_times_under_one_name_are_asked_about(local):
    local.declare(entity="line")
    for line in ("a,2026-06-01 09:00", "b,2026-06-01 09:00", "b,2026-06-02 09:00"):
        local.put("export.csv", f"id,at\n{line}\n")
        local.pull()
        assert bool(local.problems) == ("06-02" in line)


def test_undated_lines_are_asked_about_unless_the_file_has_only_grown(local):
    local.declare(entity="line")
    local.pulling.change_rules(
        "files_overlap: true, columns: {id: text, at: timestamp}",
        "files_overlap: false, columns: {id: text}",
    )
    for content, ids in (("id\na\n", "a"), ("id\na\nb\n", "ab"), ("id\nc\n", "ab")):
        local.put("payroll.csv", content)
        local.pull()
        assert local.ids() == ids
    assert "no key or date to tell by" in local.problems[0]


def test_a_name_with_a_day_is_corrected_without_a_question(local):
    local.declare(as_of="name")
    for names in ("ab", "bc"):
        local.put("2026-06-01.csv", rows(names))
        local.pull()
    assert local.ids() == "bc"


def test_files_that_are_rotated_each_count_once(sender):
    sender.put("export.csv", rows("a"))
    sender.pull()
    for new in "bc":
        if new == "c":
            sender.rename("export.1.csv", "export.2.csv")
        sender.rename("export.csv", "export.1.csv")
        sender.put("export.csv", rows(new))
        assert sender.pull() == ["export.csv"]
    sender.lose_cursor()
    assert (sender.pull(), sender.ids()) == ([], "abc")


@pytest.mark.parametrize("names", ["sss", "abc"], ids=["one name", "three names"])
def test_a_snapshot_may_return_to_an_earlier_state(local, names):
    local.declare(entity="stock", as_of="modified")
    for name, quantity in zip(names, "121", strict=True):
        for file in local.folder.iterdir():
            file.unlink()
        local.put(name, f"id,qty\nx,{quantity}\n")
        assert local.pull() == [name]
    assert [name for _, name in local.times()] == list(names)
    assert local.ids() == "xxx"


def test_two_folders_may_use_the_same_names_and_the_same_bytes(local, tmp_path):
    other = Sender(local.pulling, tmp_path / "other", {})
    other.folder.mkdir()
    pulls = ({"kind": "folder", "folder": str(each.folder)} for each in (local, other))
    local.pulling.write("rules/rules.yml", rules_with(*pulls))
    for each, names in ((local, "a"), (other, "b")):
        each.put("sales.csv", rows(names))
        each.put("returns.csv", rows(""))
    assert (len(local.pull()), local.problems, local.ids()) == (4, [], "ab")
