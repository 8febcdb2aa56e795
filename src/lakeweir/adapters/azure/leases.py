"""Locks that work across machines, as leases on empty blobs under `leases/`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from azure.core.exceptions import AzureError, HttpResponseError, ResourceExistsError
from azure.storage.blob import BlobClient, BlobLeaseClient, ContainerClient

from lakeweir.adapters.azure.blob import error_code, storage_failures
from lakeweir.core.errors import ServiceError
from lakeweir.core.records import safe_name

_SECONDS, _RENEWAL_SECONDS = 60, 15
# Our credentials' own errors pass through the SDK.
_FAILURES = (AzureError, ServiceError)


class BlobLeases:
    def __init__(self, container: ContainerClient) -> None:
        self._container = container

    @contextmanager
    def hold(self, name: str) -> Iterator[bool]:
        blob = self._container.get_blob_client(f"leases/{safe_name(name)}")
        with storage_failures(blob):
            lease = _acquire(blob)
        if lease is None:
            yield False
            return
        done = threading.Event()
        renewal = threading.Thread(target=_renew, args=(lease, done), daemon=True)
        renewal.start()
        try:
            yield True
        finally:
            done.set()
            renewal.join()
            with suppress(*_FAILURES):  # It runs out by itself.
                blob.delete_blob(lease=lease)


def _acquire(blob: BlobClient) -> BlobLeaseClient | None:
    while True:
        try:
            with suppress(ResourceExistsError):
                blob.upload_blob(b"")
            return blob.acquire_lease(_SECONDS)
        except HttpResponseError as error:
            if error_code(error) in ("LeaseAlreadyPresent", "LeaseIdMissing"):
                return None
            if error_code(error) != "BlobNotFound":  # Its last holder has just finished.
                raise


def _renew(lease: BlobLeaseClient, done: threading.Event) -> None:
    while not done.wait(_RENEWAL_SECONDS):
        with suppress(*_FAILURES):
            # The SDK would wait for one reply as long as the whole lease lasts.
            lease.renew(connection_timeout=5, read_timeout=10)
