"""What becomes of each file, between two small releases that are made up for the purpose."""

import codecs
from itertools import count
from pathlib import Path

import pytest

from lakeweir.project.scaffold.release import Release
from tests.integration.upgrade.projects import actions, files
from tests.lakehouse import Lakehouse

MAIN, VARS, BOOK = "infra/stacks/a/main.tf", "infra/envs/dev/a.tfvars", "runbooks/book.md"
DROPPED, NEW = "infra/stacks/b/old.tf", "infra/stacks/b/new.tf"
OLD = {
    MAIN: "one = 1\n\ntwo = 2\n\nthree = 3\n",
    VARS: "# USD 35\nnat = false\ndays = 7\nids = []\n",
    BOOK: "# Title\n\nFirst.\n\nSecond.\n",
    DROPPED: "old = 1\n",
}
NEXT = {
    MAIN: "one = 10\n\ntwo = 2\n\nthree = 3\n",
    VARS: "# USD 37\nnat = false\ndays = 14\nids = []\nmore = 1\n",
    BOOK: "# Title\n\nFirst.\n\nSecond, and better.\n",
    NEW: "new = 1\n",
}
STOP = "infra/stacks/a/unfinished_upgrade.tf"


class Project(Lakehouse):
    def upgrade(self, *options, status=0):
        said = self.weir("upgrade", "--json", *options)
        assert said.status == status, said.err
        return actions(said)

    def text(self, path):
        return (self.root / path).read_text()

    def finding(self):
        checks = self.weir("doctor", "--json").json["checks"]
        return next(each for each in checks if each["check"] == "release")


@pytest.fixture
def install(monkeypatch):
    def install(version, texts):
        release = Release(version=version, files=texts)
        monkeypatch.setattr("lakeweir.project.upgrade.plan.installed_release", lambda **_: release)

    monkeypatch.setenv("PATH", "")  # Neither git nor any other program is needed.
    install("1.10.0", NEXT)
    return install


@pytest.fixture
def project(tmp_path, install):
    made = Project(tmp_path / "books")
    made.write("weir.yml", "name: books\n")
    made.write(".weir-release.json", Release(version="1.9.0", files=OLD).document())
    for path, text in OLD.items():
        made.write(path, text)
    return made


def test_what_nobody_edited_becomes_the_releases_and_a_second_upgrade_changes_nothing(project):
    project.write("infra/stacks/a/ours.tf", "ours = 1\n")
    replaced = dict.fromkeys((MAIN, VARS, BOOK), "replaced")
    assert project.upgrade() == replaced | {NEW: "added", DROPPED: "removed"}
    expected = NEXT | {"infra/stacks/a/ours.tf": "ours = 1\n"}
    assert files(project, "infra", "runbooks") == {p: t.encode() for p, t in expected.items()}
    before = files(project)
    assert "up to date with Lakeweir 1.10.0" in project.weir("upgrade").out
    assert files(project) == before


def test_an_edit_is_merged_and_the_file_as_it_was_is_kept(project):
    project.edit(MAIN, "three = 3", "three = 30")
    (project.root / MAIN).chmod(0o600)
    edited = project.text(MAIN)
    assert project.upgrade()[MAIN] == "merged"
    assert project.text(MAIN) == "one = 10\n\ntwo = 2\n\nthree = 30\n"
    assert (project.root / MAIN).stat().st_mode & 0o777 == 0o600
    assert project.text(f".weir/before-upgrade/{MAIN}") == edited


def test_a_variable_is_merged_with_changes_to_its_comment_and_its_neighbours(project):
    project.write(VARS, '# USD 35\nnat = true\ndays = 7\nids = [\n  "a",\n]\n')
    assert project.upgrade()[VARS] == "merged"
    assert project.text(VARS) == '# USD 37\nnat = true\ndays = 14\nids = [\n  "a",\n]\nmore = 1\n'


def test_two_values_for_one_variable_are_a_conflict(project):
    project.edit(VARS, "days = 7", "days = 30")
    assert project.upgrade(status=2)[VARS] == "conflict"
    assert {"days = 30", "days = 14"} <= set(project.text(VARS).splitlines())


def test_a_dropped_file_stays_if_it_was_edited(project):
    project.write(DROPPED, "old = 2\n")
    assert project.upgrade()[DROPPED] == "kept"
    assert project.upgrade() == {}
    assert project.text(DROPPED) == "old = 2\n"


def test_a_deleted_file_stays_deleted_and_a_deleted_folder_gets_no_new_file(project, install):
    for path in BOOK, DROPPED:
        (project.root / path).unlink()
    done = project.upgrade()
    assert (done[BOOK], done[NEW]) == ("skipped", "skipped")
    install("1.11.0", NEXT | {BOOK: "Another.\n"})
    project.upgrade()
    assert files(project, "infra", "runbooks").keys() == {MAIN, VARS}


def test_a_file_of_the_users_in_a_new_ones_place_is_a_conflict(project):
    project.write(NEW, "mine = 1\n")
    assert project.upgrade(status=2)[NEW] == "conflict"
    assert project.text(NEW) == "<<<<<<< yours\nmine = 1\n=======\nnew = 1\n>>>>>>> lakeweir\n"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.rstrip().encode(),
    ],
    ids=["crlf", "bom", "utf-16", "no last newline"],
)
def test_line_endings_and_a_byte_order_mark_are_no_edit(project, saved):
    for path in (*OLD, ".weir-release.json"):
        project.write(path, saved(project.text(path)))
    assert set(project.upgrade().values()) == {"replaced", "added", "removed"}


def test_a_merged_file_keeps_its_line_endings_its_mark_and_bytes_that_are_not_utf_8(project):
    def saved(text):
        return codecs.BOM_UTF8 + text.replace("Title", "£").replace("\n", "\r\n").encode("cp1252")

    project.write(BOOK, saved(OLD[BOOK]))
    assert project.upgrade()[BOOK] == "merged"
    assert (project.root / BOOK).read_bytes() == saved(NEXT[BOOK])


def test_a_linked_file_stays_a_link(project, tmp_path):
    (project.root / BOOK).symlink_to((project.root / BOOK).rename(tmp_path / "wiki.md"))
    project.upgrade()
    assert (tmp_path / "wiki.md").read_text() == NEXT[BOOK]


def test_a_conflict_is_shown_and_stops_everything_until_it_is_resolved(project):
    project.edit(MAIN, "one = 1", "one = 5")
    for _ in range(2):
        said = project.weir("upgrade")
        assert said.status == 2
        assert f"{MAIN}:1\n  <<<<<<< yours\n  one = 5\n  =======\n  one = 10\n" in said.out
        assert project.text(f".weir/before-upgrade/{MAIN}").startswith("one = 5\n")
    assert (project.root / STOP).exists()
    assert project.finding()["detail"] == f"An upgrade has left a conflict in {MAIN}."

    project.write(MAIN, resolved := NEXT[MAIN].replace("10", "5"))
    assert project.finding()["status"] == "FAIL"
    assert project.upgrade() == {}
    assert (project.text(MAIN), project.finding()["status"]) == (resolved, "PASS")
    assert not (project.root / STOP).exists()


@pytest.mark.parametrize(("path", "edit"), [(MAIN, "one = 1"), (BOOK, "Second.")])
def test_an_upgrade_with_a_conflict_also_says_to_commit_and_deploy(project, path, edit):
    project.edit(path, edit, "ours")
    assert "`weir deploy --env NAME`" in project.weir("upgrade").out


def test_an_upgrade_is_not_up_to_date_while_terraform_is_still_stopped(project):
    project.edit(MAIN, "one = 1", "one = 5")
    project.upgrade(status=2)
    project.write(MAIN, NEXT[MAIN])
    assert "would upgrade" in project.weir("upgrade", "--dry-run").out
    assert "Upgraded to Lakeweir 1.10.0. Commit" in project.weir("upgrade").out
    assert "up to date" in project.weir("upgrade").out


def test_a_release_that_comes_during_a_conflict_is_merged_after_it(project, install):
    project.edit(MAIN, "one = 1", "one = 5")
    project.upgrade(status=2)
    install("1.11.0", NEXT | {MAIN: NEXT[MAIN].replace("3", "33")})
    project.upgrade(status=2)
    project.write(MAIN, NEXT[MAIN].replace("10", "5"))
    assert project.upgrade() == {MAIN: "merged"}
    assert project.text(MAIN) == "one = 5\n\ntwo = 2\n\nthree = 33\n"


def test_a_conflict_in_a_runbook_is_told_and_stops_no_deployment(project):
    project.edit(BOOK, "Second.", "Ring us.")
    project.upgrade(status=2)
    found = project.finding()
    assert (found["status"], found["fix"]) == ("PASS", ["weir upgrade"])
    assert BOOK in found["detail"]
    assert not (project.root / STOP).exists()


def test_a_dry_run_says_the_same_and_changes_nothing(project):
    project.edit(MAIN, "one = 1", "one = 5")
    before = files(project)
    foreseen = project.weir("upgrade", "--dry-run", "--json")
    assert (foreseen.status, files(project)) == (0, before)
    assert foreseen.json["generated"]
    assert foreseen.json | {"dry_run": False} == project.weir("upgrade", "--json").json


def test_a_project_does_not_go_back_to_an_older_release(project, install):
    project.upgrade()
    install("1.9.0", OLD)
    before, said = files(project), project.weir("upgrade")
    assert (said.status, files(project)) == (2, before)
    assert "install 1.10.0 or later" in said.err
    assert project.finding()["status"] == "FAIL"


@pytest.mark.parametrize(
    ("old", "new"), [('"eN', '"AA'), ("1.9.0", "new"), ("runbooks/", "runbooks/../"), ("{", "")]
)
def test_a_damaged_record_is_named_and_nothing_is_changed(project, old, new):
    project.edit(".weir-release.json", old, new)
    before, said = files(project), project.weir("upgrade")
    assert (said.status, files(project)) == (3, before)
    assert ".weir-release.json is damaged" in said.err


class Killed(BaseException):
    pass


@pytest.mark.parametrize("one", ["one = 1", "one = 5"], ids=["clean", "conflict"])
def test_an_upgrade_that_is_killed_at_any_write_is_noticed_and_ends_the_same(
    project, tmp_path, monkeypatch, one
):
    project.write(MAIN, OLD[MAIN].replace("one = 1", one).replace("3", "30"))
    project.edit(VARS, "false", "true")
    whole = Project(project.copy_to(tmp_path / "whole").root)
    status = whole.weir("upgrade").status
    for path, content in files(whole, "dbt").items():
        project.write(path, content)

    for moment in count():
        cut, steps = Project(project.copy_to(tmp_path / str(moment)).root), count()

        def dying(real, steps=steps, moment=moment):
            def step(*given):
                if next(steps) == moment:
                    raise Killed
                return real(*given)

            return step

        with monkeypatch.context() as patch:
            for name in "replace", "unlink":
                patch.setattr(Path, name, dying(getattr(Path, name)))
            try:
                cut.weir("upgrade")
                break
            except Killed:
                pass
        assert cut.finding()["status"] == "FAIL"
        cut.upgrade(status=status)
        assert files(cut) == files(whole)
    assert moment > len(NEXT)
