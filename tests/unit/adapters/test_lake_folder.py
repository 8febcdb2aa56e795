import errno
import os
import shutil
import stat

import pytest

from lakeweir.adapters.local.lake import LakeFolderStore
from tests.integration.adapters.store_contract import StoreContract, get, put


@pytest.fixture
def store(tmp_path):
    return LakeFolderStore(tmp_path)


class TestLakeFolderStore(StoreContract):
    pass


def test_a_write_mends_the_marker_and_no_listing_shows_it(store, tmp_path):
    put(store, "a")
    shutil.rmtree(tmp_path / ".git/refs")
    put(LakeFolderStore(tmp_path), "b")
    assert (tmp_path / ".git/refs").is_dir()
    assert sorted(entry.path for entry in store.list()) == ["a", "b"]


@pytest.mark.parametrize("path", [".git", ".git/HEAD"])
def test_a_repository_of_the_users_own_is_left_alone(store, tmp_path, path):
    (own := tmp_path / path).parent.mkdir(exist_ok=True)
    own.write_text("theirs")
    put(store, "a")
    assert {file for file in tmp_path.rglob("*") if file.is_file()} == {own, tmp_path / "a"}
    assert own.read_text() == "theirs"


def fail_on_folders(monkeypatch, number):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(number, os.strerror(number))

    monkeypatch.setattr(os, "fsync", fsync)


@pytest.mark.parametrize("number", [errno.EINVAL, errno.ENOTSUP, errno.EACCES])
def test_a_file_system_that_cannot_flush_a_folder_still_works(store, monkeypatch, number):
    fail_on_folders(monkeypatch, number)
    put(store, "a/b")
    assert get(store, "a/b") == b"one"
    store.delete(store.stat("a/b"))
    assert store.stat("a/b") is None


def test_a_failing_disk_fails_the_write(store, monkeypatch):
    put(store, "a")
    fail_on_folders(monkeypatch, errno.EIO)
    with pytest.raises(OSError, match="Input/output"):
        put(store, "b")
