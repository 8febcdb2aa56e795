import os

import pytest

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.core.ports import OutsideStoreError
from tests.integration.adapters.store_contract import StoreContract, get, paths, put


@pytest.fixture
def root(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def store(root):
    return FolderStore(root)


class TestFolderStore(StoreContract):
    pass


@pytest.mark.parametrize("path", ["../outside", "a/../../outside", "link", "up/outside"])
def test_no_path_leads_out_of_the_store(store, root, path):
    put(store, "a/b")
    root.with_name("outside").write_text("theirs")
    (root / "link").symlink_to("../outside")
    (root / "up").symlink_to("..")
    for operation in (store.stat, store.draft):
        with pytest.raises(OutsideStoreError):
            operation(path)


def test_the_store_itself_may_be_a_link(root, tmp_path):
    root.mkdir()
    (tmp_path / "link").symlink_to(root)
    put(FolderStore(tmp_path / "link"), "a")
    assert (root / "a").read_text() == "one"


def test_deleting_a_link_leaves_what_it_points_to(store, root):
    put(store, "real")
    (root / "link").symlink_to("real")
    store.delete(store.stat("link"))
    assert paths(store) == ["real"]


def test_emptied_folders_go_but_for_the_top_one_that_senders_write_to(store, root):
    store.delete(put(store, "payment/2026/06/a.csv"))
    assert list((root / "payment").iterdir()) == []


def test_only_files_are_listed_and_only_the_stores_own_drafts_are_hidden(store, root):
    put(store, "theirs/.drafts/a")
    os.mkfifo(root / "pipe")
    (root / "dangling").symlink_to("nothing")
    assert paths(store) == ["theirs/.drafts/a"]
    assert get(store, "theirs/.drafts/a") == b"one"


def test_a_name_too_long_to_exist_is_absent(store):
    put(store, "a")
    assert store.stat("x" * 5000) is None
