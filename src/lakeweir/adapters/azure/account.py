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
"""What a sender can bring about in its own container, or a deployment that has yet to finish."""


def quiet_sdk_logs() -> None:
    """Keep the SDKs from logging every request, since logs are billed by volume."""
    for name in ("azure.core", "azure.identity", "azure.storage", "urllib3"):
        logging.getLogger(name).setLevel(logging.ERROR)


class StorageAccount:
    """Separate containers, so that each sender and each reader needs a role on only one."""

    def __init__(self, url: str, credential: TokenCredential, senders: Iterable[str] = ()) -> None:
        service = BlobServiceClient(url, credential, initial_backoff=1, increment_base=2)
        lake = service.get_container_client("lake")
        self.lake, self.leases = BlobStore(lake), BlobLeases(lake)
        self.landing = SenderContainers(service, senders)
        self.export = BlobStore(service.get_container_client("export"))


class SenderContainers:
    """Landing as one store. A sender's container that cannot be reached holds up no other."""

    def __init__(self, service: BlobServiceClient, senders: Iterable[str]) -> None:
        self._own = BlobLanding(service.get_container_client("landing"))
        self._of_senders = {
            sender_folder(name): BlobLanding(service.get_container_client(sender_container(name)))
            for name in senders
        }
        self.unlisted: dict[str, str] = {}
        """The folders that the last listing passed over, and why."""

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
        """Return the sender's folder, if any, its container, and the path in that."""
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
