"""Real git, in a project whose lake holds the only originals."""

import os
import shutil
import subprocess

import pytest

from tests.lakehouse import Lakehouse, weir

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")

_RULES = "{source: shop, entities: {sale: {key: id, columns: {id: text}}}}"


def git(folder, *arguments, check=True):
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-c", "user.name=ada", "-c", "user.email=ada@example.com", *arguments]
    return subprocess.run(
        command, cwd=folder, env=environment, check=check, capture_output=True, text=True
    )


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    starter = tmp_path_factory.mktemp("starter") / "shop"
    assert weir("init", starter).status == 0
    books = Lakehouse(tmp_path_factory.mktemp("books"), _RULES)
    shutil.copy(starter / ".gitignore", books.root)
    books.drop("sale", "one", "id\na\n")
    books.run()
    git(books.root, "init")
    git(books.root, "add", "-A")
    git(books.root, "commit", "-m", "Start")
    return books


@pytest.fixture
def books(loaded, tmp_path):
    return loaded.copy_to(tmp_path / "books")


@pytest.mark.parametrize("command", ["clean -fdx", "clean -fdX", "stash --all"])
def test_git_spares_the_lake_and_the_next_run_rebuilds(books, command):
    lake = books.root / ".weir/lake"
    for folder in sorted(filter(os.path.isdir, lake.rglob("*")), reverse=True):
        if not any(folder.iterdir()):
            folder.rmdir()  # As a zip may.
    before = files_in(lake)
    git(books.root, *command.split())
    assert files_in(books.root / ".weir") == before
    books.run()
    assert books.rows("select id from silver.sale") == [("a",)]
    assert books.weir("verify").status == 0


def test_git_sees_no_change_in_the_project(books):
    git(books.root, "add", "-A")
    assert git(books.root, "status", "--porcelain").stdout == ""
    assert git(books.root, "log", "--format=%s").stdout == "Start\n"
    assert ".weir/" not in git(books.root, "ls-files").stdout


def test_git_will_not_clean_from_inside_the_lake(books):
    before = files_in(lake := books.root / ".weir/lake")
    assert git(lake, "clean", "-fdx", check=False).returncode
    assert files_in(lake) == before


def test_what_is_not_spared(books):
    books.drop("sale", "two", "id\nb\n")
    git(books.root, "clean", "-fdx")
    assert not (books.root / "landing").exists()
    git(books.root, "clean", "-ffdx")
    assert not (books.root / ".weir").exists()


def test_any_run_marks_an_unmarked_lake_but_a_dry_run_does_not(books):
    marker = books.root / ".weir/lake/.git"
    whole = files_in(marker)
    shutil.rmtree(marker)
    assert books.weir("run", "--dry-run").status == 0
    assert not marker.exists()
    for _ in ("a run that opens the database", "a run with nothing to do"):
        books.run()
        assert files_in(marker) == whole
        shutil.rmtree(marker)
