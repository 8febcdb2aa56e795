"""An environment's storage account and its containers. It is reached with tokens, never a key."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from errno import EACCES
from typing import BinaryIO

from azure.core.credentials import TokenCredential
from azure.core.exceptions import AzureError
from azure.storage.blob import BlobServiceClient

from lakeweir.adapters.azure.blob import BlobLanding, BlobStore, error_code
from lakeweir.adapters.azure.leases import BlobLeases
from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import Draft, Entry
from lakeweir.project.settings.senders import sender_container, sender_folder, split_sender

_OUT_OF_REACH = (
    *("ContainerNotFound", "ContainerBeingDeleted", "AuthorizationPermissionMismatch"),
    *("LeaseIdMissing", "BlobArchived", "BlobBeingRehydrated"),
    "BlobUsesCustomerSpecifiedEncryption",
)
"""Error codes that mean only one sender's container or file is unusable, not the account."""


def quiet_sdk_logs() -> None:
    """Keep the SDKs from logging every request, since logs are billed by volume."""
    for name in ("azure.core", "azure.identity", "azure.storage", "urllib3"):
        logging.getLogger(name).setLevel(logging.ERROR)


def open_container(url: str, credential: TokenCredential) -> tuple[BlobStore, BlobLeases]:
    account, _, name = url.rpartition("/")
    container = _service(account, credential).get_container_client(name)
    return BlobStore(container), BlobLeases(container)


def _service(url: str, credential: TokenCredential) -> BlobServiceClient:
    return BlobServiceClient(url, credential, initial_backoff=1, increment_base=2)


class StorageAccount:
    """The landing, lake and export containers. Each sender or reader needs a role on only one."""

    def __init__(self, url: str, credential: TokenCredential, senders: Iterable[str] = ()) -> None:
        service = _service(url, credential)
        lake = service.get_container_client("lake")
        self.lake, self.leases = BlobStore(lake), BlobLeases(lake)
        self.landing = SenderContainers(service, senders)
        self.export = BlobStore(service.get_container_client("export"))


class SenderContainers:
    """Landing and each sender's own container, as one store. Unreachable senders are skipped."""

    def __init__(self, service: BlobServiceClient, senders: Iterable[str]) -> None:
        self._own = BlobLanding(service.get_container_client("landing"))
        self._of_senders = {
            sender_folder(name): BlobLanding(service.get_container_client(sender_container(name)))
            for name in senders
        }
        self.unlisted: dict[str, str] = {}
        """The senders' folders that the last listing could not read, and why."""

    def list(self, folder: str = "", *, deep: bool = True) -> Iterator[Entry]:
        prefix, _, below = self._find(f"{folder}/")
        if not prefix:
            yield from self._own.list(folder, deep=deep)
        for each in [prefix] if prefix else self._of_senders if deep and not folder else ():
            try:
                with _as_permission():
                    for entry in self._of_senders[each].list(below.removesuffix("/"), deep=deep):
                        yield replace(entry, path=each + entry.path)
                self.unlisted.pop(each, None)
            except PermissionError as error:
                self.unlisted[each] = str(error.strerror)

    def stat(self, path: str) -> Entry | None:
        prefix, store, below = self._find(path)
        if not prefix:
            return store.stat(path)
        with suppress(PermissionError), _as_permission():
            entry = store.stat(below)
            return entry and replace(entry, path=path)
        return None

    def open(self, entry: Entry) -> BinaryIO:
        prefix, store, below = self._find(entry.path)
        with _as_permission() if prefix else nullcontext():
            return store.open(replace(entry, path=below))

    def draft(self, path: str) -> Draft:
        _, store, below = self._find(path)
        return store.draft(below)

    def delete(self, entry: Entry) -> None:
        prefix, store, below = self._find(entry.path)
        with _as_permission() if prefix else nullcontext():
            store.delete(replace(entry, path=below))

    def _find(self, path: str) -> tuple[str, BlobLanding, str]:
        """Return (sender's folder or "", its container, path in the container) for a path."""
        sender, below = split_sender(path)
        if sender and (prefix := sender_folder(sender)) in self._of_senders:
            return prefix, self._of_senders[prefix], below
        return "", self._own, path


@contextmanager
def _as_permission() -> Iterator[None]:
    try:
        yield
    except ServiceError as error:
        cause = error.__cause__
        if isinstance(cause, AzureError) and (code := error_code(cause)) in _OUT_OF_REACH:
            raise PermissionError(EACCES, code) from error
        raise
