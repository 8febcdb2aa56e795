"""`weir backup` and `weir restore` with folders, and what `weir status` says of them."""

import hashlib
import shutil

import pytest

from lakeweir.adapters.local.folder import FolderDraft
from lakeweir.app.session import LocalSession, pass_on_erasures
from lakeweir.core import chain
from lakeweir.ingest.ledger import Ledger
from lakeweir.pipeline.backup.sending import Sender
from tests.integration.periods.books import Firm
from tests.integration.periods.conftest import closed_firm, firm  # noqa: F401
from tests.lakehouse import weir


@pytest.fixture
def books(firm, tmp_path):  # noqa: F811
    firm.copy = tmp_path / "copy"
    firm.lake = firm.root / ".weir/lake"
    firm.ok("backup", firm.copy)
    return firm


def restored(books, *options, name="new", status=0):
    folder = books.root.with_name(name)
    said = weir("restore", books.copy, folder, "--json", "--project", folder.parent, *options)
    assert said.status == status, said.err + said.out
    return Firm(folder), said.json


def held(books):
    return b"".join(file.read_bytes() for file in books.copy.rglob("*") if file.is_file())


def copy_of(books, file):
    (found,) = books.copy.rglob(hashlib.sha256(file.read_bytes()).hexdigest())
    return found


def original(books):
    return books.lake / Ledger(LocalSession(books.root).lake).find("invoice", "more").archive[0]


def test_a_lost_project_comes_back_with_its_totals_and_closes(books):
    for path in ("dbt/profiles.yml", "infra/a/terraform.tfstate", ".env", "landing/x.csv"):
        books.write(path, "hunter2")
    books.run()
    books.ok("backup", books.copy)
    assert b"hunter2" not in held(books)
    assert books.ok("backup", books.copy)["sent_files"] == 0
    assert LocalSession(books.root).bookmark.holds()
    shutil.rmtree(books.root)
    new, said = restored(books)
    assert (said["compared"] > 10, said["differences"], said["caveats"]) == (True, [], [])
    assert new.value("select sum(total) from silver.invoice") == 5097
    new.ok("verify", "--period", "2026-01")
    new.ok("backup", books.copy)
    assert "not an empty folder" in restored(books, status=2)[1]["error"]


def test_status_says_what_is_not_backed_up(books, closed_firm):  # noqa: F811
    assert "never taken" in closed_firm.weir("status").out
    assert "up to date" in books.weir("status").out
    books.send("bank", "late", "2026-02-07,w,3")
    books.run()
    books.ok("delivery", "retire", "late", "--reason", "wrong")
    lacking = books.ok("status")["backup"]
    assert (lacking["deliveries"], lacking["decisions"], lacking["closes"]) == (1, 1, 0)
    assert "1 delivery, 1 decision" in books.weir("status").out
    assert "waiting for a run" in books.ok("backup", books.copy)["caveats"][0]
    assert books.ok("status")["backup"]["bytes"] == 0
    assert restored(books)[1]["differences"]


def test_totals_that_differ_for_no_reason_fail_a_restore(books):
    inventory = books.copy / "weir-backup.json"
    inventory.write_text(inventory.read_text().replace('"totals": {', '"totals": {"x": "1",'))
    assert [each["total"] for each in restored(books, status=1)[1]["differences"]] == ["x"]


@pytest.mark.parametrize("moment", ["chain/", "ledger/", "archive/"])
def test_a_run_in_the_middle_of_a_backup_leaves_a_whole_copy(books, monkeypatch, moment):
    send, waiting = Sender._unchanged, [True]

    def interrupted(sender, entry):
        if entry.path.startswith(moment) and waiting and waiting.pop():
            books.send("bank", "late", "2026-02-07,w,3")
            books.edit(
                "rules/rules.yml", "owed: money}", "owed: money}\n    file: {skip_rows: [^loan]}"
            )
            LocalSession(books.root).runner.run(full_refresh=False, as_of=None, confirmation=None)
        return send(sender, entry)

    monkeypatch.setattr(Sender, "_unchanged", interrupted)
    books.ok("backup", books.copy)
    assert not waiting
    restored(books, "--no-build")[0].ok("verify")


def test_a_backup_that_dies_at_any_write_leaves_one_that_restores(books, monkeypatch):
    books.ok("delivery", "retire", "more", "--reason", "wrong")
    replace, shelf = FolderDraft.replace, shutil.copytree(books.copy, books.copy.with_name("shelf"))
    for last in range(20):
        writes = iter(range(last))

        def dying(draft, only=None, writes=writes):
            replace(draft, only)
            if next(writes, None) is None:
                raise KeyboardInterrupt

        shutil.rmtree(books.copy)
        shutil.copytree(shelf, books.copy)
        with monkeypatch.context() as patch:
            patch.setattr(FolderDraft, "replace", dying)
            status = books.weir("backup", books.copy).status
        restored(books, "--no-build", name=f"new{last}")[0].ok("verify")
        if status == 0:
            break
    assert (status, last > 3) == (0, True)


def test_what_the_lake_has_dropped_leaves_the_backup(books):
    file = books.write(".weir/lake/set-aside/x/cards.csv", "Ann Lee")
    books.ok("backup", books.copy)
    assert b"Ann Lee" in held(books)
    (books.copy / ".drafts/left").write_text("Ann Lee")
    file.write_text("erased")
    books.ok("backup", books.copy)
    assert b"Ann Lee" not in held(books)


def test_a_damaged_lake_never_replaces_a_good_backup(books):
    inventory = (books.copy / "weir-backup.json").read_bytes()

    def refused(status, why):
        said = books.weir("backup", books.copy)
        assert (said.status, why in said.err) == (status, True), said.err
        assert (books.copy / "weir-backup.json").read_bytes() == inventory

    original(books).write_bytes(original(books).read_bytes().replace(b"USD", b"EUR"))
    refused(1, original(books).name)
    shutil.rmtree(books.lake / "ledger/fee")
    refused(1, "is gone")
    shutil.rmtree(books.lake / "backups")
    refused(2, "another lake")


def test_an_older_copy_of_the_lake_does_not_replace_a_newer_backup(books):
    old, _ = restored(books, "--no-build")
    books.ok("delivery", "retire", "more", "--reason", "wrong")
    books.ok("backup", books.copy)
    said = old.weir("backup", books.copy)
    assert (said.status, "lacks records that the backup has" in said.err) == (1, True)


def test_a_damaged_copy_is_named_by_a_restore_and_repaired_by_a_recheck(books):
    copy = copy_of(books, original(books))
    copy.write_bytes(copy.read_bytes().replace(b"USD", b"EUR"))
    (damaged,) = restored(books, status=1)[1]["damaged"]
    assert books.root / damaged == original(books)
    assert books.ok("backup", books.copy, "--recheck")["sent_files"] == 1
    assert copy.read_bytes() == original(books).read_bytes()


def test_unfit_places_are_refused(books, tmp_path):
    for place, why in {
        books.root / "copy": "inside the project",
        tmp_path: "holds other files",
        tmp_path / "unplugged/copy": "does not exist",
        "https://127.0.0.1:1/account/copy?sig=secret": "no path, key or token",
    }.items():
        said = books.weir("backup", place)
        assert (said.status, why in said.err, "secret" in said.err) == (2, True, False), said.err


def test_later_erasures_reach_a_restored_lake(books, tmp_path):
    books.ok("backup", tmp_path / "unplugged")
    shutil.rmtree(tmp_path / "unplugged")
    session = LocalSession(books.root)
    chain.append(session.lake, lambda: {"erasures/people/1.json": b"{}"})
    assert [each.is_told for each in pass_on_erasures(session)] == [True, False]
    assert not (tmp_path / "unplugged").exists()
    chain.append(session.lake, lambda: {"erasures/people/2.json": b"{}"})
    assert restored(books, "--no-build")[1]["erasures_added"] == 1
    assert books.ok("restore", books.copy, tmp_path / "both", "--no-build")["erasures_added"] == 2
    Firm(tmp_path / "both").ok("verify")
