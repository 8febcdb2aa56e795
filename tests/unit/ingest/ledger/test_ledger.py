"""A delivery against those that came before it."""

import json
import os

import pytest

from lakeweir.core.errors import ServiceError
from lakeweir.core.records import FORMAT_VERSION
from lakeweir.ingest.ledger.batch import Batch
from lakeweir.ingest.ledger.decisions import DeliveryDecision, SourceRow
from tests.unit.ingest.dock import ACCEPTED, GOOD, OTHER

RESENT = ("resent", "RESEND")
CONFLICT = ("rejected", "DELIVERY_CONFLICT")


def retirements(dock):
    batch = Batch(
        dock.now(), tuple(dock.ledger.accepted()), tuple(DeliveryDecision.read_all(dock.lake))
    )
    return {accepted.delivery: batch.retirement(accepted) for accepted in batch.deliveries}


def test_a_resent_delivery_is_cleared_and_lands_nothing(dock):
    dock.drop("payment", "1", GOOD, as_of="2026-06-09T10:00:00Z")
    dock.sweep()
    before = list(dock.lake.list("bronze"))
    dock.drop("payment", "1", {"renamed.csv": GOOD}, as_of="2026-06-09T12:00:00+02:00")
    assert dock.verdict() == RESENT
    assert list(dock.lake.list("bronze")) == before
    assert dock.in_landing() == dock.open_ids() == []


def test_the_same_files_in_another_order_are_a_resend(dock):
    dock.drop("payment", "1", {"a.csv": GOOD, "b.csv": OTHER})
    dock.sweep()
    dock.drop("payment", "1", {"b.csv": OTHER, "a.csv": GOOD})
    assert dock.verdict() == RESENT


def test_of_two_rivals_for_one_id_the_one_that_came_first_lands(dock):
    os.utime(dock.drop("payment", "1", GOOD, folder="z"), (0, 0))
    dock.drop("payment", "1", OTHER, folder="a")
    dock.sweep()
    assert dock.bronze("id") == ["a", "b"]


def test_two_copies_in_one_sweep_land_once(dock):
    dock.drop("payment", "1", GOOD, folder="here")
    dock.drop("payment", "1", GOOD, folder="there")
    assert [attempt.status for attempt in dock.sweep().attempts] == ["accepted", "resent"]
    assert dock.bronze("id") == ["a", "b"]


@pytest.mark.parametrize(
    ("files", "fields", "difference"),
    [
        (OTHER, {}, "other bytes"),
        ({"a.csv": GOOD, "b.csv": GOOD}, {}, "other bytes"),
        (GOOD, {"as_of": "2026-06-09"}, "another as_of"),
        (GOOD, {"supersedes": "0"}, "another supersedes"),
    ],
)
def test_an_accepted_id_with_anything_else_is_a_conflict(dock, files, fields, difference):
    dock.drop("payment", "1", GOOD)
    dock.sweep()
    dock.drop("payment", "1", files, **fields)
    attempt = dock.attempt()
    assert (attempt.status, attempt.cause) == CONFLICT
    assert difference in attempt.detail
    assert dock.bronze("id") == ["a", "b"]


def test_a_delivery_is_its_entity_and_id_and_not_its_content(dock):
    ids = ["a/b", "a-b", "A-B", "../a-b"]
    for number, delivery in enumerate(ids):
        dock.drop("payment", delivery, {"a.csv": GOOD}, folder=str(number))
    dock.drop("stock", "a-b", GOOD, as_of="2026-06-09")
    assert [attempt.status for attempt in dock.sweep().attempts] == ["accepted"] * 5


@pytest.mark.parametrize(
    "order", [("first", "correction"), ("correction", "first")], ids=" then ".join
)
def test_a_correction_retires_what_it_supersedes_whichever_arrives_first(dock, order):
    sent = {"first": (GOOD, None), "correction": ("id,amount\na,11\n", "first")}
    for delivery in order:
        text, supersedes = sent[delivery]
        dock.drop("payment", delivery, text, supersedes=supersedes)
        assert dock.verdict() == ACCEPTED
    assert sorted(dock.bronze("id")) == ["a", "a", "b"]
    assert retirements(dock) == {"first": "superseded by correction", "correction": None}

    dock.retire("correction")
    assert retirements(dock) == {
        "first": "superseded by correction",
        "correction": "retired by ada",
    }


@pytest.mark.parametrize("length", [1, 2, 3])
def test_the_delivery_that_would_close_a_circle_of_supersedes_is_rejected(dock, length):
    verdicts = []
    for number in range(length):
        dock.drop("payment", str(number), GOOD, supersedes=str((number + 1) % length))
        verdicts.append(dock.verdict())
    assert verdicts == [ACCEPTED] * (length - 1) + [CONFLICT]


def test_each_decision_about_rows_adds_to_the_last_and_retires_no_other_row(dock):
    dock.drop("payment", "1", GOOD)
    dock.sweep()
    (accepted,) = dock.ledger.accepted()
    rows = [SourceRow(file="1.csv", row=row) for row in (2, 3)]
    who = {"reason": "why not", "decided_by": "ada", "decided_at": dock.now()}
    decisions = tuple(
        DeliveryDecision(action="resolve", entity="payment", delivery="1", rows=(row,), **who)
        for row in rows
    )
    batches = [Batch(dock.now(), (accepted,), decisions[:count]) for count in range(3)]
    assert [batch.resolved_rows(accepted) for batch in batches] == [[], rows[:1], rows]
    assert [batch.retirement(accepted) for batch in batches] == [None] * 3
    assert len({batch.state_of(accepted) for batch in batches}) == 3


def test_a_retired_id_cannot_be_sent_again(dock):
    dock.drop("payment", "1", GOOD)
    dock.sweep()
    dock.retire("1")
    dock.drop("payment", "1", GOOD)
    assert dock.verdict() == CONFLICT


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ("casino:1", "casino:1", ACCEPTED),
        ("casino:1", "casino:2", ("rejected", "FINGERPRINT_MISMATCH")),
        ("1", "2", ("rejected", "FINGERPRINT_MISMATCH")),
        ("casino:1", "bank:2", ACCEPTED),
        ("casino:1", None, ACCEPTED),
    ],
)
def test_a_lake_takes_one_fingerprint_of_each_generator(dock, first, second, verdict):
    dock.drop("payment", "1", GOOD, fingerprint=first)
    dock.sweep()
    dock.drop("payment", "2", GOOD, fingerprint=second)
    assert dock.verdict() == verdict


def test_a_held_delivery_claims_no_fingerprint(dock):
    dock.drop("payment", "1", "id\na\n", fingerprint="one")
    dock.sweep()
    dock.drop("payment", "2", GOOD, fingerprint="two")
    assert dock.verdict() == ACCEPTED


@pytest.fixture
def every_record(dock):
    dock.drop("payment", "1", GOOD, fingerprint="one")
    dock.drop("payment", "2", GOOD, rows=9)
    dock.sweep()
    dock.retire("1")
    paths = (entry.path for entry in dock.lake.list())
    records = [p for p in paths if not p.startswith(("archive/", "bronze/"))]
    return {path.partition("/")[0]: dock.layout.lake / path for path in records}


def test_every_stored_record_has_its_format_version(every_record):
    versions = {
        kind: json.loads(f.read_text())["format_version"] for kind, f in every_record.items()
    }
    kinds = ["ledger", "attempts", "open", "fingerprints", "decisions", "chain", "state"]
    assert versions == dict.fromkeys(kinds, FORMAT_VERSION)


@pytest.mark.parametrize("kind", ["ledger", "attempts", "open", "decisions"])
def test_a_record_from_a_newer_lakeweir_is_refused(dock, every_record, kind):
    every_record[kind].write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    said = dock.weir("delivery", "show", "1")
    assert said.status == 3
    assert "Upgrade Lakeweir" in said.err


def test_a_damaged_ledger_stops_the_sweep_and_is_not_taken_for_an_unused_id(dock):
    dock.drop("payment", "1", GOOD)
    dock.sweep()
    (entry,) = dock.lake.list("ledger")
    (dock.layout.lake / entry.path).write_text("{")
    dock.drop("payment", "1", GOOD)
    with pytest.raises(ServiceError, match="is damaged"):
        dock.sweep()
    assert len(dock.in_landing()) == 2


def test_prod_refuses_synthetic_data_and_takes_real_data(dock):
    dock.drop("payment", "made-up", GOOD, fingerprint="online:abc")
    dock.drop("payment", "real", GOOD)
    causes = {
        attempt.delivery: attempt.cause for attempt in dock.sweep(environment="prod").attempts
    }
    assert causes == {"made-up": "FINGERPRINT_MISMATCH", "real": None}


def test_each_version_of_a_record_is_read_once(dock, monkeypatch):
    for delivery in "12":
        dock.drop("payment", delivery, GOOD)
    dock.sweep()
    first, second = dock.ledger.accepted()
    dock.ledger.amend(amended := second.changed(archive=()))
    opened, open_ = [], dock.lake.open
    monkeypatch.setattr(dock.lake, "open", lambda entry: opened.append(entry.path) or open_(entry))
    assert (dock.ledger.accepted(), opened) == ([first, amended], [second.path])
