"""`weir deliver` and the run parse a file once between them, and come to the same result."""

import gzip
import shutil

import pytest

from tests.unit.ingest.dock import ACCEPTED, GOOD, OTHER, Dock
from tests.unit.ingest.files import workbook

STATEMENT = "Payments\nid,amount\nOpening balance,5.01\na,10.00\nb,1,2,3\nClosing balance,15.01\n"
FILES = {
    "a.csv": STATEMENT,
    "empty.csv": "id,amount\n",
    "held.csv": f"{GOOD}Total,350.00\nPage 1 of 3\n",
    "long.csv.gz": gzip.compress(
        b"id,amount\n" + b"".join(b"k%d,1.25\n" % n for n in range(60_000))
    ),
    "a.jsonl": '{"id": "a", "amount": 1.10}\n{"id": "b", "note": {"x": 1}}\n',
    "a.xlsx": workbook(June=[["id", "amount"], ["a", 1.5]], July=[["amount", "id"], [2, "b"]]),
}


def deliver(dock, name="a.csv", content=GOOD):
    assert dock.weir("deliver", "payment", dock.write(f"inbox/{name}", content)).status == 0


def outcome(dock):
    attempt = dock.attempt()
    readings = [each.reading.changed(parts=()) for each in dock.ledger.accepted()]
    rows = dock.bronze("_source_file", "_source_row", "_malformed", "id", "amount")
    return attempt.cause, attempt.holds, readings, rows


def kept(dock):
    return sorted(dock.layout.parse_cache.glob("*"))


@pytest.mark.parametrize("name", FILES)
def test_the_run_parses_nothing_again_and_finds_the_same(dock, tmp_path, monkeypatch, name):
    afresh = Dock(tmp_path / "afresh")
    deliver(afresh, name, FILES[name])
    shutil.rmtree(afresh.layout.parse_cache)
    expected = outcome(afresh)
    deliver(dock, name, FILES[name])
    monkeypatch.delattr("lakeweir.ingest.verify.scan.read_chunks")
    assert outcome(dock) == expected
    assert kept(dock) == []


def test_a_file_that_is_changed_in_landing_is_still_rejected(dock):
    deliver(dock)
    (landed,) = dock.layout.landing.rglob("a.csv")
    landed.write_text(GOOD.replace("10.00", "99.00"))
    assert dock.verdict() == ("rejected", "HASH_MISMATCH")


def test_rules_that_changed_since_are_the_ones_that_count(dock):
    deliver(dock, content="id,amount\na,N/A\n")
    dock.change_rules("file: {}", "file: {nulls: [N/A]}")
    assert (dock.verdict(), dock.bronze("amount")) == (ACCEPTED, [None])


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b.replace(b"312.40", b"999.99")])
def test_a_damaged_entry_is_passed_over(dock, damage):
    deliver(dock)
    for file in kept(dock):
        file.write_bytes(damage(file.read_bytes()))
    assert (dock.verdict(), dock.bronze("amount")) == (ACCEPTED, ["10.00", "312.40"])


def test_a_cache_that_cannot_be_written_stops_nothing(dock):
    dock.write(".weir/parsed", "in the way")
    deliver(dock, content=OTHER)
    assert dock.verdict() == ACCEPTED


def test_an_unreadable_file_leaves_nothing_behind(dock):
    content = b"id,amount\n" + b"a,1\n" * 400_000 + b"\xe9,1\n"
    assert dock.weir("deliver", "payment", dock.write("a.csv", content)).status == 1
    assert kept(dock) == []
