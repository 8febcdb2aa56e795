"""A sender's `sha256sum` file is checked, wherever it names the file and however it is written."""

import hashlib

import pytest

from lakeweir.core import limits
from tests.unit.ingest.dock import ACCEPTED, GOOD, OTHER

RIGHT, WRONG = (hashlib.sha256(text.encode()).hexdigest() for text in (GOOD, OTHER))
FORMS = [
    ("june.csv.sha256", "{}  june.csv\n"),
    ("june.csv.sha256", "{}"),
    ("june.csv.sha256", "{}  -\n"),
    ("june.csv.sha256", "{}  export.tmp\n"),
    ("june.csv.sha256", "SHA256 hash of june.csv:\r\n{}\r\nCertUtil: done.\r\n"),
    ("JUNE.CSV.SHA256", "{} *JUNE.CSV\r\n"),
    ("june.csv.sha256sum", "{}  /srv/out/june.csv\n"),
    ("june.csv.sha256.txt", "SHA2-256(june.csv)= {}\n"),
    ("june.sha256", "{}\n"),
    ("SHA256SUMS", f"# June\n{'0' * 64}  may.csv\n{{}}  ./june.csv\n"),
    ("SHA256SUMS.txt", "SHA256 (june.csv) = {}\n"),
    ("sha256sum.txt", "{} *out/june.csv\n"),
    ("sha256sum", "{}\n"),
    ("SHA256SUMS-2026-06.txt", "{}  june.csv\n"),
    ("checksums.txt", "SHA256   {}   C:\\out\\june.csv\r\n"),
    ("batch-7.sha256", "{}  june.csv\n"),
]


def deliver(dock, beside):
    file = dock.write("inbox/june.csv", GOOD)
    for name, content in beside.items():
        dock.write(f"inbox/{name}", content)
    return dock.weir("deliver", "payment", file, "--json")


@pytest.mark.parametrize(("name", "form"), FORMS)
def test_a_checksum_that_differs_delivers_nothing_and_one_that_agrees_is_noted(dock, name, form):
    said = deliver(dock, {name: form.format(WRONG)})
    assert (said.status, dock.in_landing()) == (1, [])
    assert f"{name} says {WRONG}" in said.err
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        said = deliver(dock, {name: form.format(RIGHT.upper()).encode(encoding)})
        assert said.json["files"][0]["sha256_from"] == name
    assert dock.verdict() == ACCEPTED


@pytest.mark.parametrize(
    "beside",
    [
        {"SHA256SUMS": f"{WRONG}  may.csv\n"},
        {"may.csv.sha256": WRONG},
        {"june.sha256": WRONG, "june.pdf": "another file of that name"},
        {"SHA256SUMS": f"{WRONG}  2025/june.csv\n", "2025/june.csv": OTHER},
        {"june.csv.md5": "0" * 32, "june.csv.sha512": "0" * 128},
    ],
)
def test_a_checksum_of_something_else_is_no_evidence_either_way(dock, beside):
    assert deliver(dock, beside).json["files"][0]["sha256_from"] is None


def test_a_name_that_is_used_every_day_needs_only_one_list_to_agree(dock):
    lists = {"1.sha256": f"{WRONG}  june.csv\n", "2.sha256": f"{RIGHT}  june.csv\n"}
    assert deliver(dock, lists).json["files"][0]["sha256_from"] == "2.sha256"
    assert deliver(dock, {"june.csv.sha256": WRONG}).status == 1


@pytest.mark.parametrize(
    "content", ["", RIGHT[:40], " " * (limits.CHECKSUM_BYTES.most + 1)], ids=len
)
def test_a_files_own_checksum_that_cannot_be_read_delivers_nothing(dock, content):
    said = deliver(dock, {"june.csv.sha256": content})
    assert (said.status, dock.in_landing()) == (1, [])
    assert "june.csv.sha256" in said.err


def test_checksum_files_that_a_pattern_swept_in_are_no_data(dock):
    sums = [dock.write(f"inbox/{n}", f"{RIGHT}  june.csv") for n in ("SHA256SUMS", "june.csv.md5")]
    assert dock.weir("deliver", "payment", *sums).status == 2
    said = dock.weir("deliver", "payment", *sums, dock.write("inbox/june.csv", GOOD), "--json")
    assert [file["path"] for file in said.json["files"]] == ["june.csv"]


@pytest.mark.parametrize("name", ["checks.txt", "check.txt", "pay_check", "checksums.csv"])
def test_data_with_a_name_like_a_checksum_files_is_delivered(dock, name):
    assert dock.weir("deliver", "payment", dock.write(f"inbox/{name}", GOOD)).status == 0
