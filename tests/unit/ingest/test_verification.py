"""A delivery against its own manifest."""

import gzip

import pytest

from tests.unit.ingest.dock import ACCEPTED, GOOD, OTHER, amend, amend_file
from tests.unit.ingest.files import parquet, workbook


def test_an_accepted_delivery_moves_to_the_archive_and_lands_with_its_lineage(dock):
    sent = dock.drop("payment", "1", GOOD, schema_version="v2").read_bytes()
    assert dock.verdict() == ACCEPTED
    lineage = ("_delivery", "_source_file", "_source_row", "_schema_version", "_run_id")
    assert dock.bronze("id", "amount", *lineage) == [
        ("a", "10.00", "1", "1.csv", 2, "v2", "run"),
        ("b", "312.40", "1", "1.csv", 3, "v2", "run"),
    ]
    archive = (dock.layout.lake / entry.path for entry in dock.lake.list("archive"))
    assert {file.read_bytes() for file in archive} == {sent, GOOD.encode()}
    assert dock.in_landing() == []
    assert dock.verdicts() == {}


def test_files_of_every_format_land_as_one_delivery(dock):
    files = {
        "a.csv.gz": gzip.compress(b"amount,id\n1,a\n"),
        "b.xlsx": workbook(June=[["ID", "Amount"], ["b", 2]]),
        "sub/c.jsonl": '{"id": "c", "amount": 3}',
        "d.parquet": parquet({"id": ["d"], "amount": [4]}),
    }
    dock.drop("payment", "1", files, rows=1, totals=[{"column": "amount", "sum": 10}])
    assert dock.verdict() == ACCEPTED
    assert dock.bronze("id", "amount", "_source_file") == [
        ("a", "1", "a.csv.gz"),
        ("b", "2", "b.xlsx#June"),
        ("c", "3", "sub/c.jsonl"),
        ("d", "4", "d.parquet"),
    ]


@pytest.mark.parametrize(
    ("arrived", "cause", "detail"),
    [
        (GOOD[:-5], "SHORT_READ", "1.csv has 22 bytes, and its manifest says 27"),
        (GOOD + "\n", "SIZE_MISMATCH", "1.csv has 28 bytes, and its manifest says 27"),
        (GOOD.replace("312", "812"), "HASH_MISMATCH", "1.csv has SHA-256"),
    ],
)
def test_a_damaged_file_is_rejected_and_the_good_one_then_loads(dock, arrived, cause, detail):
    file = dock.drop("payment", "1", GOOD).with_name("1.csv")
    file.write_text(arrived)
    attempt = dock.attempt()
    assert (attempt.status, attempt.cause) == ("rejected", cause)
    assert detail in attempt.detail
    assert file.read_text() == arrived
    assert [*dock.lake.list("bronze"), *dock.lake.list("archive")] == []

    file.unlink()
    dock.write(file, GOOD)
    assert dock.verdict() == ACCEPTED
    assert dock.bronze("amount") == ["10.00", "312.40"]
    assert dock.open_ids() == []


def test_a_manifest_waits_for_its_file(dock):
    file = dock.drop("payment", "1", GOOD).with_name("1.csv")
    file.unlink()
    assert dock.verdict() == ("waiting", "FILE_MISSING")
    file.write_text(GOOD)
    assert dock.verdict() == ACCEPTED


def test_one_corrupt_file_keeps_its_whole_delivery_out_and_no_other(dock):
    manifest = dock.drop("payment", "1", {"good.csv": GOOD, "bad.csv": GOOD})
    manifest.with_name("bad.csv").write_text(GOOD.upper())
    dock.drop("payment", "2", OTHER)
    assert dock.verdicts() == {"1": ("rejected", "HASH_MISMATCH"), "2": ACCEPTED}
    assert dock.bronze("id") == ["c"]
    assert len(dock.in_landing()) == 3
    assert list((dock.layout.lake / ".drafts").iterdir()) == []


def test_a_header_without_rows_is_accepted_on_two_days(dock):
    dock.drop("payment", "monday", "id,amount\n")
    dock.drop("payment", "tuesday", "id,amount\n")
    assert dock.verdicts() == {"monday": ACCEPTED, "tuesday": ACCEPTED}


def test_a_malformed_row_counts_as_a_record_and_lands_with_its_raw_text(dock):
    dock.drop("payment", "1", "id,amount\na,1,234.50\nb,2\n")
    assert dock.verdict() == ACCEPTED
    assert set(dock.bronze("id", "_malformed")) == {(None, "a,1,234.50"), ("b", None)}


CAUSES = [
    *("FILE_MISSING", "SHORT_READ", "SIZE_MISMATCH", "HASH_MISMATCH", "UNREADABLE_FILE"),
    *("ROW_COUNT_MISMATCH", "TOTAL_MISMATCH", "DELIVERY_CONFLICT", "FINGERPRINT_MISMATCH"),
    "SCHEMA_DRIFT",
]


@pytest.mark.parametrize("first", CAUSES)
def test_of_several_causes_the_first_is_given(dock, first):
    faults = CAUSES[CAUSES.index(first) :]
    dock.drop("payment", "earlier", GOOD, fingerprint="one")
    dock.sweep()
    # Each fault has a file of its own, and the last to apply comes first in the manifest.
    files = {f"{cause}.csv": OTHER for cause in reversed(faults)}
    spoiled = {
        "SCHEMA_DRIFT.csv": "amount\n0\n",
        "ROW_COUNT_MISMATCH.csv": GOOD,
        "UNREADABLE_FILE.csv": b"\xff",
    }
    manifest = dock.drop("payment", "1", {n: spoiled.get(n, files[n]) for n in files}, rows=1)
    damage = {
        "FILE_MISSING": lambda file: file.unlink(),
        "SHORT_READ": lambda file: file.write_text(OTHER[:-1]),
        "SIZE_MISMATCH": lambda file: file.write_text(OTHER * 2),
        "HASH_MISMATCH": lambda file: file.write_text(OTHER.upper()),
        "TOTAL_MISMATCH": lambda _: amend(manifest, totals=[{"column": "amount", "sum": -1}]),
        "DELIVERY_CONFLICT": lambda _: amend(manifest, delivery="earlier"),
        "FINGERPRINT_MISMATCH": lambda _: amend(manifest, fingerprint="two"),
    }
    for cause in damage.keys() & faults:
        damage[cause](manifest.with_name(f"{cause}.csv"))
    status = {"FILE_MISSING": "waiting", "SCHEMA_DRIFT": "held"}.get(first, "rejected")
    assert dock.verdict() == (status, first)


def test_a_wrong_row_count_gives_both_counts(dock):
    amend_file(dock.drop("payment", "1", GOOD), rows=3)
    assert dock.attempt().detail == "1.csv has 2 records, and its manifest says 3"


@pytest.mark.parametrize("text", ["=1+1", "<script>", "'; drop table x; --", "{{ 1 }}", "é [*] %s"])
def test_text_stays_text_in_a_value_an_id_and_a_file_name(dock, text):
    dock.drop("payment", text, {f"{text}.csv": f"id,amount,{text}\n{text},1,x\n"}, folder="in")
    assert dock.verdict() == ACCEPTED
    assert dock.bronze("id", "_delivery", "_source_file") == [(text, text, f"{text}.csv")]
    (accepted,) = dock.ledger.accepted()
    assert accepted.reading.sources[0].columns[2].replace("_", "").isalnum()
    assert all(entry.path.isascii() and " " not in entry.path for entry in dock.lake.list())
