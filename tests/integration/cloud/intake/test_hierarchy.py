"""The Blob store and its leases, on what Azure does and Azurite does not."""

import threading

import pytest
from azure.storage.blob import BlobLeaseClient, BlobServiceClient

from lakeweir.adapters.azure import account, blob, leases
from lakeweir.core.errors import ServiceError
from lakeweir.core.records import drafted
from tests.integration.adapters.store_contract import StoreContract, get, put
from tests.standins.azure.hierarchy import Hierarchy
from tests.standins.azure.identity import MadeUpCredential

BLOCK = 2**17
SIZES = pytest.mark.parametrize("size", [1, BLOCK], ids=["in one call", "in blocks"])


@pytest.fixture
def hierarchy(services):
    return Hierarchy(services.azurite.empty_account())


@pytest.fixture
def storage(services, hierarchy, monkeypatch):
    def client(*given, **options):
        at_once = {"initial_backoff": 0, "increment_base": 0, "random_jitter_range": 0}
        return BlobServiceClient(*given, **options | at_once, transport=hierarchy)

    monkeypatch.setattr(account, "BlobServiceClient", client)
    monkeypatch.setattr(blob, "_BLOCK", BLOCK)
    return account.StorageAccount(services.azurite.blob_url, MadeUpCredential())


@pytest.fixture
def store(storage):
    return storage.landing


class TestLanding(StoreContract):
    pass


def test_a_deliverys_folders_leave_landing_with_its_last_file(store, hierarchy):
    first, last = put(store, "pay/june/1/a"), put(store, "pay/june/1/b")
    store.delete(first)
    assert hierarchy.everything("landing") == ["pay", "pay/june", "pay/june/1", "pay/june/1/b"]
    store.delete(last)
    assert hierarchy.everything("landing") == ["pay"]


def test_a_file_that_is_named_like_a_folder_is_not_taken_for_one(cloud):
    put(cloud.landing, "pay/1", b"kept")
    cloud.landing.delete(put(cloud.landing, "pay/1/a"))
    assert get(cloud.landing, "pay/1") == b"kept"


@SIZES
def test_whoever_created_a_file_is_told_so_though_the_reply_was_lost(store, hierarchy, size):
    hierarchy.lost_replies = 1
    with drafted(store, "a", b"1" * size) as ours, drafted(store, "a", b"1" * size) as alike:
        assert [ours.create(), alike.create()] == [True, False]
    assert hierarchy.lost_replies == 0


@SIZES
def test_a_conflict_with_no_file_there_never_passes_for_a_file_that_is_stored(store, size):
    put(store, "a/b")
    with drafted(store, "a", b"1" * size) as draft, pytest.raises(ServiceError, match="Directory"):
        draft.create()


@pytest.mark.parametrize("refusal", [(404, "BlobNotFound"), (412, "ConditionNotMet")])
def test_a_refused_replacement_never_passes_for_done(store, hierarchy, refusal):
    hierarchy.refusal = refusal
    with pytest.raises(ServiceError, match=refusal[1]):
        put(store, "a")


@SIZES
def test_a_replacement_of_one_version_holds_for_any_size(store, size):
    seen = put(store, "a")
    for content in (b"1" * size, b"2" * size):
        with drafted(store, "a", content) as draft:
            draft.replace(seen)
    assert get(store, "a") == b"1" * size


@pytest.mark.parametrize("refusal", [(409, "BlobAlreadyExists"), (412, "LeaseIdMissing")])
def test_a_held_lease_is_seen_as_held_whichever_way_its_blob_refuses(storage, hierarchy, refusal):
    with storage.leases.hold("run") as first:
        hierarchy.refusal = refusal
        with storage.leases.hold("run") as second:
            assert (first, second) == (True, False)


def test_a_lease_is_renewed_again_after_a_sign_in_that_failed(storage, monkeypatch):
    failures, renewed = [ServiceError("No token was lent.")], threading.Event()

    def renew(lease, really=BlobLeaseClient.renew, **options):
        if failures:
            raise failures.pop()
        really(lease, **options)
        renewed.set()

    monkeypatch.setattr(BlobLeaseClient, "renew", renew)
    monkeypatch.setattr(leases, "_RENEWAL_SECONDS", 0.01)
    with storage.leases.hold("run"):
        assert renewed.wait(30)
