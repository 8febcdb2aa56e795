"""Crashes, senders who are still writing, and a second handler."""

from itertools import count

import pytest

from lakeweir.core.decisions import Signature
from lakeweir.ingest.ledger.decisions import DeliveryDecision
from lakeweir.ingest.ledger.register import Retirement
from tests.unit.ingest.dock import ACCEPTED, GOOD, OTHER, Dock
from tests.unit.ingest.interference import Busy, Crash, Fuse, Watched, once

ALTERED = GOOD.replace("312", "999")


def crashes(tmp_path, prepare, work):
    """A dock for each write that `work` makes, left as a crash at that write would leave it."""
    for writes in count():
        dock, fuse = Dock(tmp_path / str(writes)), Fuse(writes)
        prepare(dock)
        try:
            work(dock, Watched(dock.landing, fuse), Watched(dock.lake, fuse))
        except Crash:
            yield dock
        else:
            assert writes > 1
            return


def test_the_next_sweep_heals_a_crash_at_any_write(tmp_path):
    def prepare(dock):
        dock.drop("payment", "fixed", OTHER, rows=9)
        dock.sweep()
        dock.drop("payment", "fixed", OTHER, fingerprint="x")
        dock.drop("payment", "two files", {"a.csv": GOOD, "b.csv": "amount,id\n1,z\n"})
        dock.drop("payment", "again", "id,amount\nd,1\n", folder="first")
        dock.drop("payment", "again", "id,amount\nd,1\n", folder="second")
        dock.drop("payment", "bad", OTHER, rows=9)

    def sweep(dock, landing, lake):
        dock.sweep(landing=landing, lake=lake)

    for dock in crashes(tmp_path, prepare, sweep):
        dock.sweep()
        assert sorted(dock.bronze("id")) == ["a", "b", "c", "d", "z"]
        assert dock.open_ids() == ["bad"]
        assert [p for p in dock.in_landing() if "json" in p] == ["payment/bad/sent.manifest.json"]
        for accepted in dock.ledger.accepted():
            sizes = [dock.lake.stat(path).size for path in accepted.archive]
            assert sizes == [file.bytes for file in accepted.manifest.files]
        assert dock.verdicts() == {}


def test_a_crash_while_reading_again_leaves_the_old_rows_until_the_new_are_whole(tmp_path):
    def prepare(dock):
        dock.drop("payment", "1", {"a.csv": "id,amount\né,1\n", "b.csv": "amount,id\n1,é\n"})
        dock.sweep()
        dock.change_rules("file: {}", "file: {nulls: é}")

    for dock in crashes(tmp_path, prepare, lambda dock, _, lake: dock.reread(lake)):
        assert dock.bronze("id") == ["é", "é"]
        dock.reread()
        assert dock.bronze("id") == [None, None]


def test_a_crash_while_setting_aside_loses_no_file(tmp_path):
    def prepare(dock):
        dock.drop("payment", "1", GOOD, rows=9)
        dock.sweep()

    def set_aside(dock, landing, lake):
        retirement = Retirement.of(lake, "payment", "1")
        retirement.carry_out(
            landing,
            lake,
            retirement.decision(Signature(reason="why", decided_by="ada", decided_at=dock.now())),
        )

    for dock in crashes(tmp_path, prepare, set_aside):
        dock.sweep()
        if dock.open_ids():
            dock.retire("1")
        kept = dock.layout.lake / DeliveryDecision.read_all(dock.lake)[-1].kept_in
        assert (kept / "payment/1/1.csv").read_text() == GOOD


@pytest.mark.parametrize(
    ("after", "verdicts"),
    [(None, []), (12, ["HASH_MISMATCH"]), (len(GOOD), [None])],
    ids=["before it is opened", "half way", "once it is read"],
)
def test_of_a_file_overwritten_meanwhile_what_was_hashed_lands_or_nothing(dock, after, verdicts):
    file = dock.drop("payment", "1", GOOD).with_name("1.csv")
    landing = Busy(
        dock.layout.landing, after, lambda: file.write_text(ALTERED + "\n" * (not after))
    )
    assert [attempt.cause for attempt in dock.sweep(landing=landing).attempts] == verdicts
    assert dock.bronze("amount") == (["10.00", "312.40"] if verdicts == [None] else [])
    for accepted in dock.ledger.accepted():
        assert (dock.layout.lake / accepted.archive[0]).read_text() == GOOD
    assert file.read_text().startswith(ALTERED)


def test_a_manifest_replaced_meanwhile_keeps_the_files_that_it_names(dock):
    manifest = dock.drop("payment", "1", {"a.csv": GOOD})
    second = manifest.read_text().replace('"1"', '"second"')
    dock.sweep(landing=Busy(dock.layout.landing, 5, lambda: manifest.write_text(second)))
    assert dock.verdicts() == {"second": ACCEPTED}


@pytest.mark.parametrize(("theirs", "cause"), [(GOOD, "RESEND"), (OTHER, "DELIVERY_CONFLICT")])
def test_of_two_handlers_with_one_id_only_one_lands(dock, tmp_path, theirs, cause):
    rival = Dock(tmp_path / "rival")
    rival.drop("payment", "1", theirs)
    dock.drop("payment", "1", GOOD)
    lake = Watched(dock.lake, once(lambda: rival.sweep(lake=dock.lake)))
    assert [attempt.cause for attempt in dock.sweep(lake=lake).attempts] == [cause]
    assert len(dock.bronze("id")) == theirs.count("\n") - 1


def test_no_crash_leaves_an_accepted_file_in_landing_as_if_it_had_never_loaded(tmp_path):
    def sweep(dock, landing, lake):
        dock.sweep(landing=landing, lake=lake)

    for dock in crashes(tmp_path, lambda dock: dock.drop("payment", "1", GOOD), sweep):
        assert (dock.sweep().strays, dock.in_landing()) == ((), [])
