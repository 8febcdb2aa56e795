"""Whatever is wrong with one delivery, it gets a verdict and the others go on."""

import json
import os

import pytest

from lakeweir.adapters.local.folder import FolderStore
from tests.unit.ingest.dock import ACCEPTED, GOOD, OTHER, amend, amend_file

BAD = ("rejected", "BAD_MANIFEST")


def beside_a_good_delivery(dock):
    """Sweeps, and gives the attempt of the delivery that is not the good one."""
    dock.drop("payment", "good", OTHER)
    attempts = {attempt.delivery: attempt for attempt in dock.sweep().attempts}
    assert attempts.pop("good").status == "accepted"
    assert dock.verdicts() == {}
    (attempt,) = attempts.values()
    return attempt


@pytest.mark.parametrize(
    ("fields", "detail"),
    [
        ({"manifest_version": 2}, "manifest_version: should be 1; found 2"),
        ({"entity": "paymnet"}, "did you mean 'payment'?"),
        ({"entity": "../x"}, "no '../x' in the rules"),
        ({"entity": "stock"}, "as_of: is required for a snapshot"),
        ({"supercedes": "0"}, "supercedes: unknown key; did you mean 'supersedes'?"),
        ({"files": []}, "files: "),
        ({"files": "1.csv"}, "files: expected a list"),
        ({"delivery": None}, "delivery: is required"),
        ({"delivery": "a\nb"}, "holds a control character"),
        ({"delivery": "\ud800"}, "delivery: "),
        ({"\ud800": 1}, "string"),
        ({"as_of": "yesterday"}, "as_of: expected a time such as"),
        ({"as_of": "0001-01-01T00:00:00+10:00"}, "as_of: "),
        ({"totals": [{"column": "amout", "sum": 1}]}, "did you mean 'amount'?"),
        ({"totals": [{"column": "amount", "sum": "NaN"}]}, "totals[0].sum: "),
        ({"totals": [{"column": "amount", "sum": "1e999999999"}]}, "totals[0].sum: "),
    ],
    ids=ascii,
)
def test_a_faulty_field_is_named(dock, fields, detail):
    amend(dock.drop("payment", "1", GOOD), **fields)
    attempt = beside_a_good_delivery(dock)
    assert (attempt.status, attempt.cause) == BAD
    assert detail in attempt.detail


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda text: b"", id="empty"),
        pytest.param(lambda text: text[:-9], id="cut"),
        pytest.param(lambda text: b"[]", id="a list"),
        pytest.param(lambda text: b"\xff" + text, id="not text"),
        pytest.param(lambda text: b"[" * 99_999, id="bottomless"),
        pytest.param(lambda text: text.replace(b": 27", b": 1e999999999"), id="endless number"),
        pytest.param(lambda text: text.replace(b": 27", b": -27"), id="negative size"),
        pytest.param(lambda text: text.replace(b"{", b'{"delivery": "2",', 1), id="a key twice"),
    ],
)
def test_a_manifest_that_makes_no_sense_is_rejected(dock, spoil):
    manifest = dock.drop("payment", "1", GOOD)
    manifest.write_bytes(spoil(manifest.read_bytes()))
    attempt = beside_a_good_delivery(dock)
    assert (attempt.status, attempt.cause) == BAD


@pytest.mark.parametrize(
    "path",
    ["../x.csv", "a/../../x.csv", "..\\x.csv", "/x.csv", "C:\\x.csv", ".", "a\0", "x" * 300],
    ids=lambda path: ascii(path[:20]),
)
def test_a_path_must_be_a_file_in_the_manifests_folder(dock, path):
    outside = dock.write("landing/payment/x.csv", GOOD)
    amend_file(dock.drop("payment", "1", GOOD), path=path)
    attempt = beside_a_good_delivery(dock)
    assert (attempt.status, attempt.cause) == BAD
    assert outside.exists()


def test_a_file_listed_twice_is_rejected(dock):
    manifest = dock.drop("payment", "1", GOOD)
    (file,) = json.loads(manifest.read_text())["files"]
    amend(manifest, files=[file, file | {"path": "./1.csv"}])
    assert "1.csv is listed 2 times" in dock.attempt().detail


@pytest.mark.parametrize("name", ["1.csv", "sent.manifest.json"])
def test_a_link_that_leaves_landing_is_rejected_and_can_be_set_aside(dock, tmp_path, name):
    link = dock.drop("payment", "1", GOOD).with_name(name)
    link.symlink_to(outside := link.rename(tmp_path / name))
    attempt = beside_a_good_delivery(dock)
    assert (attempt.status, attempt.cause) == BAD
    dock.retire(attempt.delivery)
    assert outside.exists()
    assert dock.verdicts() == {}
    assert dock.open_ids() == []


@pytest.mark.parametrize(
    "make",
    [os.mkdir, os.mkfifo, lambda at: at.symlink_to(at), lambda at: at.symlink_to("nothing")],
    ids=["folder", "pipe", "circular link", "dangling link"],
)
def test_something_else_where_a_file_should_be_leaves_the_delivery_waiting(dock, make):
    file = dock.drop("payment", "1", GOOD).with_name("1.csv")
    file.unlink()
    make(file)
    make(file.with_name("odd.manifest.json"))
    assert beside_a_good_delivery(dock).cause == "FILE_MISSING"


def test_a_file_behind_a_linked_folder_is_noticed_when_it_comes(dock):
    manifest = dock.drop("payment", "1", GOOD)
    amend_file(manifest, path="linked/late.csv")
    manifest.with_name("real").mkdir()
    manifest.with_name("linked").symlink_to("real")
    assert dock.verdict() == ("waiting", "FILE_MISSING")
    manifest.with_name("1.csv").rename(manifest.parent / "real/late.csv")
    assert dock.verdict() == ACCEPTED


@pytest.mark.parametrize("operation", ["stat", "open"])
def test_a_file_that_may_not_be_read_is_rejected(dock, operation, monkeypatch):
    allowed = getattr(FolderStore, operation)

    def refuse(store, file):
        if getattr(file, "path", file) == "payment/1/1.csv":
            raise PermissionError(13, "Permission denied")
        return allowed(store, file)

    monkeypatch.setattr(FolderStore, operation, refuse)
    dock.drop("payment", "1", GOOD)
    attempt = beside_a_good_delivery(dock)
    assert attempt.cause == "UNREADABLE_FILE"
    assert attempt.detail == "payment/1/1.csv may not be read (Permission denied)"


def test_a_folder_whose_name_is_not_utf_8_is_taken_in_like_any_other(dock):
    try:
        dock.drop("payment", "1", GOOD, folder=os.fsdecode(b"caf\xe9"))
    except OSError:
        pytest.skip("This file system has no such names")
    assert beside_a_good_delivery(dock).status == "accepted"
    assert dock.in_landing() == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_is_read_as_other_programs_write_it(dock, encoding):
    manifest = dock.drop("payment", "1", {"sub/1.csv": GOOD})
    (file,) = json.loads(manifest.read_text())["files"]
    amend_file(manifest, path=".\\sub\\1.csv", sha256=file["sha256"].upper(), rows="2")
    amend(manifest, delivery=20260609, totals=None, supersedes=None)
    manifest.write_text(manifest.read_text(), encoding)
    manifest.rename(manifest.with_name("SENT.MANIFEST.JSON"))
    assert dock.verdicts() == {"20260609": ACCEPTED}


def test_a_rejected_delivery_keeps_an_id_that_was_written_as_a_number(dock):
    amend(dock.drop("payment", "1", GOOD, rows=9), delivery=20260609)
    assert dock.verdicts() == {"20260609": ("rejected", "ROW_COUNT_MISMATCH")}


def test_files_that_no_manifest_names_are_reported_and_left_unless_hidden(dock):
    for name in ("forgotten.csv", ".DS_Store", "._sent.manifest.json"):
        dock.write(f"landing/payment/{name}", "x")
    swept = dock.sweep()
    assert (swept.attempts, swept.strays) == ((), ("payment/forgotten.csv",))
    assert len(dock.in_landing()) == 3
