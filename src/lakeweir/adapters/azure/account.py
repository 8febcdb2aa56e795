"""An environment's storage account and its containers. It is reached with tokens, never a key."""

import logging
from collections.abc import Iterable

from azure.core.credentials import TokenCredential
from azure.storage.blob import BlobServiceClient

from lakeweir.adapters.azure.blob import BlobStore
from lakeweir.adapters.azure.leases import BlobLeases
from lakeweir.adapters.azure.sender_containers import SenderContainers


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
