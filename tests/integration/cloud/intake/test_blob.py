"""The Blob store and its leases, on Azurite."""

import gzip
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from azure.storage.blob import ContentSettings

from lakeweir.adapters.azure import blob
from lakeweir.adapters.azure.account import StorageAccount
from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import ChangedError
from lakeweir.core.records import drafted
from tests.integration.adapters.store_contract import StoreContract, get, paths, put
from tests.standins.azure.identity import DATABRICKS, token_for

BLOCK = 2**17


@pytest.fixture
def store(cloud, monkeypatch):
    monkeypatch.setattr(blob, "_BLOCK", BLOCK)
    return cloud.landing


class TestBlobStore(StoreContract):
    pass


@pytest.mark.parametrize("size", [BLOCK - 1, BLOCK, 2 * BLOCK, 3 * BLOCK + 5])
def test_a_file_of_several_blocks_is_read_as_it_was_written(store, size):
    content = random.Random(size).randbytes(size)
    with drafted(store, "a") as draft:
        for start in range(0, size, 50_000):
            draft.write(content[start : start + 50_000])
        assert paths(store) == []
        assert draft.create()
    assert get(store, "a") == content


def test_a_file_replaced_half_way_is_never_read_as_a_mix(store):
    with store.open(put(store, "a", b"1" * 2 * BLOCK)) as file:
        assert file.read(10) == b"1" * 10
        put(store, "a", b"2" * 2 * BLOCK)
        with pytest.raises(ChangedError):
            file.read()


def test_of_two_large_drafts_the_first_to_be_created_stays_whole(store):
    with drafted(store, "a", b"1" * BLOCK) as first, drafted(store, "a", b"2" * BLOCK) as second:
        assert [first.create(), second.create()] == [True, False]
    assert get(store, "a") == b"1" * BLOCK


def test_a_content_encoding_does_not_change_the_bytes(cloud, store):
    packed, encoded = gzip.compress(b"id\n1\n" * 99), ContentSettings(content_encoding="gzip")
    cloud.account.get_blob_client("landing", "a.gz").upload_blob(packed, content_settings=encoded)
    assert get(store, "a.gz") == packed


def test_a_folder_of_a_hierarchical_namespace_is_no_file(cloud, store):
    folder = cloud.account.get_blob_client("landing", "pay")
    folder.upload_blob(b"", metadata={"hdi_isfolder": "true"})
    assert (paths(store), store.stat("pay")) == ([], None)


def test_a_missing_container_is_an_error_and_never_an_empty_lake(cloud):
    cloud.account.delete_container("lake")
    with pytest.raises(ServiceError, match=r"devstoreaccount1/lake .*ContainerNotFound"):
        paths(cloud.lake)
    with pytest.raises(ServiceError, match="ContainerNotFound"):
        cloud.lake.stat("state/generation.json")


def test_a_token_that_storage_refuses_says_how_to_sign_in(cloud):
    class ForAnotherService:
        def get_token(self, *_, **__):
            return token_for(DATABRICKS)

    with pytest.raises(ServiceError, match="az login"):
        paths(StorageAccount(cloud.environment.settings.storage, ForAnotherService()).lake)


def test_a_lease_has_one_holder_and_leaves_nothing_behind(cloud):
    leases = cloud.environment.leases
    with ExitStack() as stack, ThreadPoolExecutor(8) as pool:
        held = pool.map(lambda _: stack.enter_context(leases.hold("a/b")), range(8))
        assert sum(held) == 1
        assert stack.enter_context(leases.hold("another"))
    assert paths(cloud.lake, "leases") == []
    with leases.hold("a/b") as is_held:
        assert is_held
