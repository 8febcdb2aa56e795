"""What every `Store` promises. An adapter's tests subclass this, and provide an empty `store`."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from lakeweir.core.ports import ChangedError
from lakeweir.core.records import drafted


def put(store, path, content=b"one"):
    with drafted(store, path, content) as draft:
        draft.replace()
    return store.stat(path)


def get(store, path):
    with store.open(store.stat(path)) as file:
        return file.read()


def paths(store, folder=""):
    return sorted(entry.path for entry in store.list(folder))


class StoreContract:
    def test_an_empty_store_has_nothing(self, store):
        assert (paths(store), paths(store, "a"), store.stat("a/b")) == ([], [], None)

    @pytest.mark.parametrize("path", ["a", "a/b/c.csv", "é 日本/#1 100%+?.csv", ".hidden/.file"])
    @pytest.mark.parametrize("content", [b"", b"\0\r\n\xff"])
    def test_a_file_is_read_as_it_was_written(self, store, path, content):
        entry = put(store, path, content)
        assert (entry.path, entry.size, get(store, path)) == (path, len(content), content)
        assert entry.modified.utcoffset() == timedelta(0)
        assert list(store.list()) == [entry]

    def test_a_listing_has_the_files_below_a_folder_and_not_those_named_like_it(self, store):
        for path in ("pay/a", "pay/deep/b", "payment/c", "pay.csv"):
            put(store, path)
        assert paths(store, "pay") == ["pay/a", "pay/deep/b"]
        shallow = [list(store.list(folder, deep=False)) for folder in ("pay", "", "gone")]
        assert shallow == [[store.stat("pay/a")], [store.stat("pay.csv")], []]

    def test_a_folder_is_no_file(self, store):
        put(store, "a/b")
        assert (store.stat("a"), store.stat("a/b/c")) == (None, None)

    def test_a_draft_is_unseen_until_it_is_published_whole(self, store):
        with drafted(store, "a") as draft:
            assert [draft.write(b"one"), draft.write(b"two")] == [3, 3]
            draft.close()
            assert (paths(store), store.stat("a")) == ([], None)
            assert draft.create()
        assert get(store, "a") == b"onetwo"

    def test_a_discarded_draft_changes_nothing(self, store):
        entry = put(store, "a")
        with drafted(store, "a", b"other") as draft:
            draft.discard()
        assert list(store.list()) == [entry]

    def test_create_leaves_a_taken_path_alone(self, store):
        put(store, "a", b"first")
        with drafted(store, "a", b"second") as draft:
            assert not draft.create()
        assert get(store, "a") == b"first"

    def test_of_many_who_create_one_path_exactly_one_wins(self, store):
        def create(content):
            with drafted(store, "a/b", content) as draft:
                return draft.create() and content

        with ThreadPoolExecutor(8) as pool:
            winners = list(filter(None, pool.map(create, [b"%d" % n for n in range(8)])))
        assert winners == [get(store, "a/b")]

    def test_a_replaced_version_can_be_neither_opened_nor_deleted(self, store):
        old, new = put(store, "a", b"one"), put(store, "a", b"two")
        assert old.etag != new.etag
        with pytest.raises(ChangedError):
            store.open(old).read()
        store.delete(old)
        assert get(store, "a") == b"two"

    def test_a_replacement_of_one_version_leaves_any_other_alone(self, store):
        old, new, gone = put(store, "a", b"one"), put(store, "a", b"two"), put(store, "b")
        store.delete(gone)
        for seen, content in ((new, b"three"), (old, b"four"), (new, b"five"), (gone, b"six")):
            with drafted(store, seen.path, content) as draft:
                draft.replace(seen)
        assert (paths(store), get(store, "a")) == (["a"], b"three")

    def test_a_deleted_file_is_gone_and_may_be_deleted_again(self, store):
        entry, other = put(store, "a/b/c"), put(store, "a/b/d")
        store.delete(entry)
        store.delete(entry)
        assert list(store.list()) == [other]
        with pytest.raises(ChangedError):
            store.open(entry).read()
