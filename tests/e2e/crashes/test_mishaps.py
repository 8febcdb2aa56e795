"""After each, the next run heals, or says what is wrong and what to do."""

import errno
import os
import shutil
import signal
from pathlib import Path
from unittest.mock import patch

import pytest

from lakeweir.project.layout import Layout
from lakeweir.project.scaffold.create import ensure_dbt_project
from tests.e2e.crashes.running import Running
from tests.lakehouse import Lakehouse
from tests.unit.ingest.interference import Crash

DATABASE, LAKE = ".weir/warehouse.duckdb", ".weir/lake"
FULL = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def first(books, pattern):
    return min(books.root.glob(f"{LAKE}/{pattern}"))


def flip_a_byte(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)


def test_a_kill_in_every_step_loses_and_doubles_nothing(next_week, books):
    for step in ("intake", "land", "plan", "build", "reconcile"):
        run = Running(books.root)
        run.signal(signal.SIGKILL, step, 0.02)
        assert run.wait()[0] == -signal.SIGKILL
        assert books.weir("status", "--json").json["is_behind"]
    next_week.require_healed()


def test_a_run_that_dies_before_it_copies_its_records_is_finished_by_the_next(next_week, books):
    with patch("lakeweir.pipeline.run.refresh_ops", side_effect=Crash), pytest.raises(Crash):
        books.weir("run", "--as-of", "2026-07-01")
    next_week.require_healed()


@pytest.mark.parametrize(("step", "seconds"), [("intake", 0.02), ("build", 0.3)])
def test_ctrl_c_ends_a_run_cleanly(next_week, books, step, seconds):
    run = Running(books.root)
    run.signal(signal.SIGINT, step, seconds)
    assert run.wait() == (130, "Interrupted. Nothing is lost.\n")
    next_week.require_healed()


@pytest.mark.parametrize("room", [4_000, 150_000])
def test_a_full_disk_is_named(next_week, books, room):
    status, said = Running(books.root, largest_file=room).wait()
    assert (status, "The disk is full" in said) == (3, True), said
    next_week.require_healed()


def test_a_disk_that_fills_on_the_first_run_leaves_no_half_of_a_dbt_project(tmp_path):
    def write_nothing(file, *_, **__):
        file.touch()
        raise FULL

    with patch.object(Path, "write_bytes", write_nothing), pytest.raises(OSError, match="No space"):
        ensure_dbt_project(Layout(tmp_path), "books")
    ensure_dbt_project(Layout(tmp_path), "books")
    assert "name: books" in (tmp_path / "dbt/dbt_project.yml").read_text()


def test_a_disk_that_fills_while_dbt_parses_is_not_blamed_on_the_project(books):
    with patch("dbt.parser.manifest.ManifestLoader.get_full_manifest", side_effect=FULL):
        said = books.weir("run")
    assert (said.status, "The disk is full" in said.err) == (3, True), said


def test_of_two_runs_at_once_one_waits_or_gives_up(next_week, books):
    endings = [run.wait() for run in (Running(books.root), Running(books.root))]
    loaded = [said for status, said in endings if status == next_week.status]
    refused = [said for status, said in endings if status == 3 and "is in use" in said]
    assert loaded
    assert len(loaded + refused) == 2
    next_week.require_healed()


def test_a_deleted_database_is_built_again(next_week, books):
    (books.root / DATABASE).unlink()
    next_week.require_healed()


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: b"?" * 100 + content[100:],
        lambda content: content[: 2**19] + content[2**19 :][::-1],
    ],
    ids=["emptied", "cut short", "its header", "its blocks"],
)
def test_a_damaged_database_is_named_with_its_remedy(books, damage):
    books.write(DATABASE, damage((books.root / DATABASE).read_bytes()))
    status, said = Running(books.root).wait()
    assert (status, said.count("delete it, and `weir run` builds it again")) == (3, 1), said
    assert books.weir("verify").status == 0


def test_verify_counts_what_it_has_hashed(books):
    files = [*books.root.glob(f"{LAKE}/archive/**/*.csv"), *books.root.glob(f"{LAKE}/bronze/*/*")]
    size = sum(file.stat().st_size for file in files)
    said = books.weir("verify", "--json")
    hashed = {"deliveries": 9, "files": 18, "bytes": size, "closes": 0}
    assert said.json == {"ok": True, **hashed, "damage": []}
    assert said.status == 0


@pytest.mark.parametrize(
    ("pattern", "damage", "cause", "remedy"),
    [
        ("archive/sale/**/*.csv", flip_a_byte, "HASH_MISMATCH", "backup"),
        ("archive/sale/**/*.csv", os.remove, "FILE_MISSING", "backup"),
        ("archive/sale/**/*.csv", lambda file: os.truncate(file, 9), "SHORT_READ", "backup"),
        ("bronze/sale/*", flip_a_byte, "HASH_MISMATCH", "--full-refresh"),
        ("ledger/sale/*", os.remove, "RECORD_LOST", "backup"),
        ("ledger/sale/*", lambda file: os.truncate(file, 9), "RECORD_DAMAGED", "backup"),
    ],
)
def test_verify_names_the_damaged_file(books, pattern, damage, cause, remedy):
    damage(file := first(books, pattern))
    path, said = file.relative_to(books.root / LAKE).as_posix(), books.weir("verify")
    found = books.weir("verify", "--json").json["damage"]
    assert [(each["path"], each["cause"]) for each in found] == [(path, cause)]
    assert (said.status, path in said.out, remedy in said.out) == (1, True, True)


def test_a_lost_ledger_record_stops_the_run_until_it_is_restored(next_week, books):
    before, record = books.contents("silver", "gold"), first(books, "ledger/sale/*")
    content = record.read_bytes()
    record.unlink()
    status, said = Running(books.root).wait()
    assert (status, record.name in said) == (1, True)
    assert books.contents("silver", "gold") == before
    record.write_bytes(content)
    next_week.require_healed()


def test_a_record_that_only_a_killed_run_had_seen_is_missed_too(books):
    known = {*books.root.glob(f"{LAKE}/ledger/*/*")}
    run = Running(books.root)
    run.signal(signal.SIGKILL, "plan", 0)
    run.wait()
    for record in {*books.root.glob(f"{LAKE}/ledger/*/*")} - known:
        record.unlink()
    status, said = Running(books.root).wait()
    assert (status, "lost control records" in said) == (1, True)


def test_a_moved_project_does_not_look_back(next_week, books, tmp_path):
    moved = Lakehouse(shutil.move(books.root, tmp_path / "déjà vu (1)"))
    assert moved.weir("sql", "from bronze.sale limit 1").status == 0
    assert Running(moved.root).wait()[0] == next_week.status
    assert not books.root.exists()
    shutil.copytree(moved.root, books.root)
    shutil.rmtree(moved.root)
    next_week.require_healed()


def test_what_a_killed_run_was_writing_is_cleared_away_later(books):
    old, new = (books.write(f"{LAKE}/.drafts/{digit * 24}", "half a file") for digit in "01")
    os.utime(old, (0, 0))
    Running(books.root).wait()
    assert (old.exists(), new.exists()) == (False, True)
