"""Files that come without a manifest, on a laptop."""

import hashlib
import os
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count

import pytest

from lakeweir.ingest.ledger.verification import verified_against
from tests.unit.ingest.dock import ACCEPTED, GOOD, OTHER, RULES, Dock
from tests.unit.ingest.interference import Crash, Fuse, Watched

CUT = GOOD[:-9]
LONG_AGO = datetime(2026, 6, 1, 12, tzinfo=UTC)


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.fixture
def dock(tmp_path):
    rules = RULES.replace("key: id", "key: id\n    without_manifest: true")
    return Dock(tmp_path / "project", rules)


def declare(dock, options):
    rules = dock.root / "rules/rules.yml"
    rules.write_text(rules.read_text().replace("manifest: true", f"manifest: {options}"))


def leave(dock, path, content=GOOD):
    file = dock.write(f"landing/{path}", content)
    os.utime(file, (LONG_AGO.timestamp(),) * 2)


def causes(dock):
    return [each.attempt.cause for each in dock.ledger.open_deliveries()]


def test_each_file_becomes_a_delivery_that_we_counted(dock):
    leave(dock, "payment/june.csv")
    leave(dock, "payment/2026/07/july.csv", OTHER)
    assert [*dock.verdicts().values()] == [ACCEPTED, ACCEPTED]
    accepted = dock.ledger.accepted()
    assert sorted((a.manifest.files[0].rows, verified_against(a)) for a in accepted) == [
        (1, ()),
        (2, ()),
    ]
    assert (dock.in_landing(), dock.verdicts()) == ([], {})


def test_a_name_that_is_used_again_is_new_only_with_new_content(dock):
    verdicts = []
    for content in (GOOD, OTHER, GOOD):
        leave(dock, "payment/export.csv", content)
        verdicts.append(dock.verdict())
    assert verdicts == [ACCEPTED, ACCEPTED, ("resent", "RESEND")]


def test_a_file_that_was_delivered_by_hand_counts_once(dock):
    dock.weir("deliver", "payment", dock.write("june.csv", GOOD))
    leave(dock, "payment/june.csv")
    assert sorted(each.status for each in dock.sweep().attempts) == ["accepted", "resent"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"id,amount\n\xe9,1\n", "UNREADABLE_FILE"), ("id,sum\nx,1\n", "SCHEMA_DRIFT")],
)
def test_a_file_that_does_not_load_outlasts_the_next_of_its_name(dock, content, cause):
    leave(dock, "payment/export.csv", content)
    assert dock.verdict()[1] == cause
    leave(dock, "payment/export.csv")
    assert (dock.verdict(), causes(dock)) == (ACCEPTED, [cause])
    dock.change_rules("file: {}", "file: {encoding: cp1252}")
    dock.change_rules("amount: money", "amount: {type: money, from: [amount, sum]}")
    assert (dock.verdict(), dock.in_landing()) == (ACCEPTED, [])


@pytest.mark.parametrize(
    ("path", "content"),
    [
        *((f"payment/june.csv{end}", GOOD) for end in (".part", ".TMP", ".filepart", "._COPYING_")),
        ("payment/.june.csv.Xy12", GOOD),
        ("payment/_temporary/0/june.csv", GOOD),
        ("payment/june.csv", ""),
        (f"payment/{'0' * 20}-{'0' * 8}/being-delivered.csv", GOOD),
        ("refund/june.csv", GOOD),
        ("june.csv", GOOD),
    ],
)
def test_what_is_unfinished_or_anothers_is_left_alone(dock, path, content):
    leave(dock, path, content)
    assert (dock.verdicts(), dock.in_landing()) == ({}, [path])


def test_a_senders_manifest_keeps_its_files(dock):
    dock.drop("payment", "june", GOOD, rows=9)
    assert dock.verdicts() == {"june": ("rejected", "ROW_COUNT_MISMATCH")}
    assert dock.verdicts() == {}


def test_only_the_files_that_the_rule_names_wait_for_a_run_and_others_are_a_problem(dock):
    declare(dock, "{files: '*.CSV'}")
    leave(dock, "payment/june.csv")
    status = dock.weir("status", "--json").json
    assert (status["is_behind"], status["problems"]) == (True, [])
    leave(dock, "payment/june.pdf", "%PDF")
    assert dock.sweep().strays == ("payment/june.pdf",)
    assert [p["cause"] for p in dock.weir("status", "--json").json["problems"]] == ["NO_MANIFEST"]


def test_a_run_waits_for_a_new_file_and_leaves_it_if_it_grows(dock):
    file, pauses = dock.write("landing/payment/june.csv", CUT), []
    swept = dock.sweep(pause=lambda _: file.write_text(GOOD))
    assert (swept.attempts, swept.strays) == ((), ())
    assert dock.sweep(pause=pauses.append).attempts[0].status == "accepted"
    assert (pauses, dock.bronze("id")) == ([5], ["a", "b"])


def test_a_file_that_needs_longer_to_settle_is_taken_early_only_with_its_checksum(dock):
    declare(dock, "{settle_seconds: 600}")
    dock.write("landing/payment/june.csv.sha256", sha256(GOOD))
    dock.write("landing/payment/june.csv", CUT)
    dock.write("landing/payment/july.csv", OTHER)
    assert dock.verdicts() == {}
    dock.write("landing/payment/june.csv", GOOD)
    assert (dock.verdict(), dock.in_landing()) == (ACCEPTED, ["payment/july.csv"])


@pytest.mark.parametrize(
    ("options", "name", "as_of"),
    [
        ("true", "stock_20260605.csv", "2026-06-05 00"),
        ("{as_of: '%Y/%m/%d'}", "2026/06/05/stock.csv", "2026-06-05 00"),
        ("{as_of: modified}", "stock.csv", "2026-06-01 12"),
    ],
)
def test_a_snapshot_takes_its_time_as_the_rule_says(dock, options, name, as_of):
    declare(dock, options)
    leave(dock, f"stock/{name}", "id,qty\na,1\n")
    dock.sweep()
    assert [f"{each.as_of:%Y-%m-%d %H}" for each in dock.ledger.accepted()] == [as_of]


def test_a_snapshot_without_a_day_is_rejected_once_until_the_rule_gives_one(dock):
    leave(dock, "stock/05.06.2026.csv", "id,qty\na,1\n")
    assert dock.verdicts() == {"05.06.2026.csv": ("rejected", "BAD_MANIFEST")}
    assert dock.verdicts() == {}
    declare(dock, "{as_of: '%d.%m.%Y'}")
    assert (dock.verdict(), causes(dock)) == (ACCEPTED, [])


@pytest.mark.parametrize("name", ["june.csv.sha256", "june.sha256", "SHA256SUMS"])
def test_a_checksum_that_comes_first_is_checked_and_cleared(dock, name):
    leave(dock, f"payment/{name}", f"{sha256(GOOD)}  june.csv\n")
    assert dock.sweep().strays == ()
    leave(dock, "payment/june.csv", CUT)
    assert dock.verdicts() == {"june.csv": ("rejected", "HASH_MISMATCH")}
    assert dock.verdicts() == {}
    leave(dock, "payment/june.csv")
    assert (dock.verdict(), dock.in_landing(), causes(dock)) == (ACCEPTED, [], [])
    assert verified_against(*dock.ledger.accepted()) == ("checksum",)


def test_a_list_stays_until_all_its_files_have_come(dock):
    leave(dock, "payment/SHA256SUMS", f"{sha256(GOOD)}  a.csv\n{sha256(OTHER)}  b.csv\n")
    leave(dock, "payment/a.csv")
    assert (dock.verdict(), dock.in_landing()) == (ACCEPTED, ["payment/SHA256SUMS"])
    leave(dock, "payment/b.csv", OTHER)
    assert (dock.verdict(), dock.in_landing()) == (ACCEPTED, [])


@pytest.mark.parametrize("name", ["June.csv.sha256", "June.sha256"])
def test_a_late_checksum_is_held_against_what_was_taken(dock, name):
    leave(dock, "payment/June.csv")
    delivery = dock.attempt().delivery
    leave(dock, f"payment/{name}", sha256(OTHER))
    attempt = dock.attempt()
    assert (attempt.cause, delivery in attempt.detail) == ("HASH_MISMATCH", True)
    leave(dock, f"payment/{name}", sha256(GOOD))
    leave(dock, "payment/June.csv.md5", "0" * 32)
    assert (dock.verdicts(), dock.in_landing(), causes(dock)) == ({}, [], [])
    leave(dock, f"payment/{name}", sha256(OTHER))  # That of the next file of this name.
    assert (dock.verdicts(), causes(dock)) == ({}, [])


def test_a_file_can_be_made_to_wait_for_its_checksum(dock):
    declare(dock, "{wait_for_checksum: true, as_of: modified}")
    leave(dock, "payment/june.csv")
    assert dock.verdict() == ("waiting", "FILE_MISSING")
    leave(dock, "payment/june.csv.sha256", sha256(GOOD))
    assert (dock.verdict(), dock.in_landing(), causes(dock)) == (ACCEPTED, [], [])
    leave(dock, "payment/june.csv.sha256", sha256(GOOD))  # The next may have the same bytes.
    assert (dock.verdicts(), dock.in_landing()) == ({}, ["payment/june.csv.sha256"])


def test_a_file_that_became_no_delivery_can_be_set_aside(dock):
    leave(dock, "stock/stock.csv")
    dock.sweep()
    dock.retire("stock.csv")
    assert (dock.in_landing(), causes(dock)) == ([], [])


def test_a_crash_at_any_write_lands_the_file_once(dock):
    for writes in count():
        content, fuse = f"id,amount\n{writes},1\n", Fuse(writes)
        leave(dock, "payment/export.csv", content)
        leave(dock, "payment/export.csv.sha256", sha256(content))
        with suppress(Crash):
            dock.sweep(landing=Watched(dock.landing, fuse), lake=Watched(dock.lake, fuse))
            break
        dock.sweep()
        assert (dock.in_landing(), causes(dock)) == ([], [])
    assert sorted(map(int, dock.bronze("id"))) == [*range(writes + 1)]


@pytest.mark.parametrize(
    ("options", "message"),
    [("{as_of: today}", "expected name, modified or"), ("{file: a}", "did you mean 'files'")],
)
def test_a_faulty_rule_is_explained(dock, options, message):
    declare(dock, options)
    assert message in dock.weir("check").err
