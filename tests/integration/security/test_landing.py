"""Whatever a sender does to its part of a landing folder stays there, and holds up nobody else."""

import os
import re

import pytest
from hypothesis import example, given, strategies as st

from lakeweir.adapters.local import folder
from lakeweir.core.ports import ChangedError, OutsideStoreError
from lakeweir.core.records import safe_name
from lakeweir.ingest.ledger import clearing
from tests.integration.adapters.store_contract import put
from tests.integration.security.files import contents, forbid
from tests.unit.ingest.dock import ACCEPTED, GOOD, OTHER, amend_file


@given(st.text())
@example("../..\\x")
def test_any_name_is_one_plain_segment_in_the_lake(name):
    assert re.fullmatch(r"\w[\w-]{19,60}", safe_name(name), re.ASCII)


def test_names_that_are_paths_write_only_to_the_deliverys_own_places(dock, tmp_path):
    up = "../../../../../out"
    fields = {"supersedes": f"{up}2", "schema_version": up, "fingerprint": f"{up}:1"}
    dock.drop("payment", up, {"a.csv": GOOD}, folder="..\\..", **fields)
    assert dock.verdict() == ACCEPTED
    assert list(tmp_path.iterdir()) == [dock.root]
    written = {entry.path.partition("/")[0] for entry in dock.lake.list()}
    assert written == {"archive", "bronze", "fingerprints", "ledger"}


def test_an_id_that_is_used_again_leaves_its_archive_as_it_was(dock):
    dock.drop("payment", "a/b", {"a.csv": GOOD}, folder="1")
    dock.sweep()
    archived = contents(dock.layout.lake / "archive")
    for number, name in enumerate(("a/b", "a-b", "A/B"), start=2):
        dock.drop("payment", name, {"a.csv": OTHER}, folder=str(number))
    conflict = ("rejected", "DELIVERY_CONFLICT")
    assert dock.verdicts() == {"a/b": conflict, "a-b": ACCEPTED, "A/B": ACCEPTED}
    assert archived.items() < contents(dock.layout.lake / "archive").items()


def test_a_link_in_place_of_the_drafts_folder_is_neither_emptied_nor_written_to(dock, tmp_path):
    (theirs := tmp_path / "theirs").mkdir()
    for name in ("books.csv", "0" * 24):
        (theirs / name).touch()
        os.utime(theirs / name, (0, 0))
    before = contents(theirs)
    dock.layout.landing.mkdir()
    (dock.layout.landing / ".drafts").symlink_to(theirs)
    dock.landing.forget_old_drafts()
    with pytest.raises(OutsideStoreError):
        dock.landing.draft("a.csv")
    assert contents(theirs) == before


def test_only_old_drafts_are_forgotten(dock):
    files = [dock.write(f"landing/.drafts/{name}", "") for name in ("0" * 24, "a.csv", "1" * 24)]
    for file in files[:2]:
        os.utime(file, (0, 0))
    dock.landing.forget_old_drafts()
    assert [file.exists() for file in files] == [False, True, True]


@pytest.mark.parametrize("kind", ["pipe", "folder", "link"])
def test_what_is_swapped_in_as_a_file_is_opened_is_not_read(dock, tmp_path, monkeypatch, kind):
    (outside := tmp_path / "outside").write_text("theirs")
    file = dock.write("landing/a.csv", "ours")
    makers = {"pipe": os.mkfifo, "folder": os.mkdir, "link": lambda at: at.symlink_to(outside)}
    if kind == "link":  # The listing then has the version of what is outside.
        file.unlink()
        file.symlink_to(outside)
    (entry,) = dock.landing.list()
    file.unlink()
    file.touch()

    def look_then_swap(*_):
        file.unlink()
        makers[kind](file)
        return entry

    monkeypatch.setattr(folder, "_entry_at", look_then_swap)
    with pytest.raises(ChangedError):
        dock.landing.open(entry)


def test_an_endless_chain_of_links_holds_up_no_other_delivery(dock):
    manifest = dock.drop("payment", "1", GOOD)
    amend_file(manifest, path="0")
    for number in range(1500):
        manifest.with_name(str(number)).symlink_to(str(number + 1))
    dock.drop("payment", "2", OTHER)
    verdicts = dock.verdicts()
    assert verdicts["2"] == ACCEPTED != verdicts["1"]


@pytest.mark.parametrize(("seconds", "year"), [(2**60, 9999), (-(2**60), 1970)])
def test_a_file_may_claim_any_time(seconds, year):
    status = os.stat_result((0,) * 10, {"st_mtime": seconds, "st_mtime_ns": 0, "st_ctime_ns": 0})
    assert folder._entry("a", status).modified.year == year


def test_a_folder_swapped_for_a_link_before_it_is_cleared_costs_nothing(dock, monkeypatch):
    sent, carry_out = dock.drop("payment", "1", GOOD).parent, clearing._carry_out

    def swap_then_clear(*arguments):
        sent.symlink_to(sent.rename(dock.root / "outside"))
        carry_out(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(clearing, "_carry_out", swap_then_clear)
        assert dock.verdict() == ACCEPTED
    assert len(contents(dock.root / "outside")) == 2
    dock.drop("payment", "2", OTHER)
    assert dock.verdict() == ACCEPTED


def test_files_that_may_not_be_deleted_stay_as_a_resend(dock, monkeypatch):
    forbid(monkeypatch, "unlink", dock.drop("payment", "1", GOOD).parent)
    assert dock.verdict() == ACCEPTED
    dock.drop("payment", "2", OTHER)
    assert dock.verdicts() == {"1": ("resent", "RESEND"), "2": ACCEPTED}


@pytest.mark.parametrize("call", ["scandir", "stat"])
def test_a_ledger_that_may_not_be_read_is_not_an_empty_one(dock, monkeypatch, call):
    put(dock.lake, "ledger/payment/1.json")
    forbid(monkeypatch, call, dock.layout.lake / "ledger/payment")
    said = dock.weir("delivery", "list")
    assert (said.status, "Permission denied" in said.err, "ledger" in said.err) == (3, True, True)


def test_a_locked_folder_in_landing_is_a_problem_and_other_senders_load(shop, monkeypatch):
    forbid(monkeypatch, "scandir", shop.drop("item", "locked", "item,label\nnib,Nib\n").parent)
    forbid(monkeypatch, "scandir", shop.write("landing/lost+found/a", "").parent)
    shop.drop("item", "open", "item,label\ncap,Cap\n")
    for _ in ("loading", "with nothing new"):
        (problem,) = shop.run(status=1)["problems"]
        assert problem["subject"] == "landing/item/locked/ cannot be read"
    assert shop.rows("select item from silver.item order by 1") == [("cap",), ("ink",), ("pen",)]
