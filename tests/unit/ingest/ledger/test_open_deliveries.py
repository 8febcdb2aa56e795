"""Waiting, rejected and held deliveries, which stay in landing."""

import shutil

from lakeweir.ingest.ledger.decisions import DeliveryDecision
from tests.unit.ingest.dock import ACCEPTED, GOOD, OTHER, Dock, amend_file

MISCOUNTED = ("rejected", "ROW_COUNT_MISMATCH")


def test_an_open_delivery_is_looked_at_again_only_when_its_files_or_the_rules_change(dock):
    manifest = dock.drop("payment", "1", GOOD, rows=9)
    assert dock.verdict() == MISCOUNTED
    dock.drop("payment", "2", OTHER)
    dock.change_rules("source: shop", "source: shop  # A comment changes no rule.")
    assert dock.verdicts() == {"2": ACCEPTED}
    assert dock.sweep().strays == ()

    dock.change_rules("amount: money", "amount: {type: money, min: 0}")
    assert dock.verdict() == MISCOUNTED
    amend_file(manifest, rows=2)
    assert dock.verdict() == ACCEPTED


def test_the_projects_time_zone_is_one_of_those_rules(tmp_path):
    dock = Dock(tmp_path, settings="name: test\ntimezone: Europe/London")
    dock.drop("stock", "1", GOOD, as_of="2026-10-25T01:30:00")
    assert "the clocks change" in dock.attempt().detail
    dock.edit("weir.yml", "Europe/London", "Asia/Tokyo")
    assert dock.verdict() == ACCEPTED
    assert dock.ledger.accepted()[0].as_of.isoformat() == "2026-10-24T16:30:00+00:00"


def test_an_open_delivery_does_not_use_up_its_id(dock):
    dock.drop("payment", "1", GOOD, rows=9)
    dock.sweep()
    dock.drop("payment", "1", OTHER, folder="again")
    assert dock.verdict() == ACCEPTED
    assert dock.open_ids() == ["1"]


def test_a_delivery_that_its_sender_takes_back_is_no_longer_open(dock):
    manifest = dock.drop("payment", "1", GOOD, rows=9)
    dock.sweep()
    shutil.rmtree(manifest.parent)
    dock.sweep()
    assert dock.open_ids() == []


def test_setting_aside_keeps_every_byte_and_leaves_the_id_free(dock):
    sent = dock.drop("payment", "1", GOOD, rows=9).read_text()
    dock.sweep()
    dock.retire("1")
    assert dock.in_landing() == dock.open_ids() == []
    (decision,) = DeliveryDecision.read_all(dock.lake)
    kept = dock.layout.lake / decision.kept_in / "payment/1"
    assert {f.name: f.read_text() for f in kept.iterdir()} == {
        "1.csv": GOOD,
        "sent.manifest.json": sent,
    }
    dock.drop("payment", "1", GOOD)
    assert dock.verdict() == ACCEPTED


def test_setting_aside_leaves_a_file_that_a_newer_manifest_names(dock):
    manifest = dock.drop("payment", "1", GOOD, rows=9)
    dock.sweep()
    amend_file(shutil.copy(manifest, manifest.with_name("fixed.manifest.json")), rows=2)
    dock.retire("1")
    assert dock.verdict() == ACCEPTED


def test_accepting_leaves_a_file_that_an_open_delivery_names_too(dock):
    manifest = dock.drop("payment", "1", {"a.csv": GOOD}, folder="in", rows=9)
    manifest.rename(manifest.with_name("open.manifest.json"))
    dock.drop("payment", "2", {"a.csv": GOOD}, folder="in")
    assert dock.verdicts() == {"1": MISCOUNTED, "2": ACCEPTED}
    assert dock.in_landing() == ["in/a.csv", "in/open.manifest.json"]


def _drop_cut(dock, folder):
    manifest = dock.drop("payment", "1", GOOD, folder=folder)
    (manifest.parent / "1.csv").write_text(GOOD[:-3])


def test_a_damaged_transfer_is_set_aside_once_the_same_files_have_come_whole(dock):
    _drop_cut(dock, "first")
    dock.sweep()
    dock.drop("payment", "1", GOOD, folder="again")
    assert dock.sweep().strays == ()
    assert (dock.open_ids(), dock.in_landing()) == ([], [])
    (decision,) = DeliveryDecision.read_all(dock.lake)
    assert (dock.layout.lake / decision.kept_in / "first/1.csv").read_text() == GOOD[:-3]


def test_it_stays_open_when_other_files_take_its_id(dock):
    _drop_cut(dock, "first")
    dock.sweep()
    dock.drop("payment", "1", OTHER, folder="again")
    dock.sweep()
    assert dock.open_ids() == ["1"]


def test_it_stays_open_when_it_is_the_later_of_the_two(dock):
    dock.drop("payment", "1", GOOD)
    dock.sweep()
    _drop_cut(dock, "later")
    dock.sweep()
    assert dock.open_ids() == ["1"]
