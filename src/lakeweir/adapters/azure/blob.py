"""A `Store` in a Blob container, with or without a hierarchical namespace."""

import io
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC
from typing import Any, BinaryIO

from azure.core import MatchConditions
from azure.core.exceptions import (
    AzureError,
    ClientAuthenticationError,
    HttpResponseError,
    ResourceExistsError,
    ResourceModifiedError,
    ResourceNotFoundError,
)
from azure.storage.blob import BlobBlock, BlobClient, BlobProperties, ContainerClient

from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import ChangedError, Entry, OutsideStoreError

_BLOCK = 8 * 2**20
_KEPT_IN_MEMORY = 2**16
_OURS = ("lake", "landing", "export")


class BlobStore:
    def __init__(self, container: ContainerClient) -> None:
        self._container = container

    def list(self, folder: str = "", *, deep: bool = True) -> Iterator[Entry]:
        prefix = f"{folder}/" if folder else None
        listing = self._container.list_blobs if deep else self._container.walk_blobs
        with storage_failures(self._container):
            for blob in listing(prefix, include=["metadata", "copy"]):
                if isinstance(blob, BlobProperties) and _is_whole_file(blob):
                    yield _entry(blob.name, blob)

    def stat(self, path: str) -> Entry | None:
        if not _is_addressable(path):
            return None
        with storage_failures(self._container), unless_gone():
            blob = self._container.get_blob_client(path).get_blob_properties()
            return _entry(path, blob) if _is_whole_file(blob) else None
        return None

    def open(self, entry: Entry) -> BinaryIO:
        return io.BufferedReader(_Download(self._blob(entry.path), entry))

    def draft(self, path: str) -> "BlobDraft":
        return BlobDraft(self._blob(path))

    def delete(self, entry: Entry) -> None:
        with storage_failures(self._container), unless_gone(), suppress(ResourceModifiedError):
            self._blob(entry.path).delete_blob(**_pinned(entry))

    def _blob(self, path: str) -> BlobClient:
        if not _is_addressable(path):
            raise OutsideStoreError(f"{path} may lead outside {self._container.container_name}/")
        return self._container.get_blob_client(path)


class BlobLanding(BlobStore):
    """A store that also deletes emptied folders, which a hierarchical namespace would keep."""

    def delete(self, entry: Entry) -> None:
        super().delete(entry)
        folder = entry.path.rpartition("/")[0]
        # Senders may rely on a top-level folder. Azure deletes the others only when they are empty.
        with suppress(AzureError):
            while "/" in folder:
                blob = self._container.get_blob_client(folder)
                if not _is_folder(found := blob.get_blob_properties()):
                    return
                blob.delete_blob(**_pinned(_entry(folder, found)))
                folder = folder.rpartition("/")[0]


class _Download(io.RawIOBase):
    """A stream that fetches one block at a time, all from the same version of the blob."""

    def __init__(self, blob: BlobClient, entry: Entry) -> None:
        self._blob, self._entry, self._fetched = blob, entry, 0
        self._block = self._fetch()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._block and self._fetched < self._entry.size:
            self._block = self._fetch()
        data, self._block = self._block[: len(buffer)], self._block[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)

    def _fetch(self) -> memoryview:
        # No range of an empty blob can be asked for.
        span = (self._fetched, _BLOCK) if self._entry.size else ()
        with storage_failures(self._blob), unless_gone(), suppress(ResourceModifiedError):
            # As stored: a sender's Content-Encoding must not change the bytes that are hashed.
            download = self._blob.download_blob(*span, **_pinned(self._entry), decompress=False)
            block = download.readall()
            self._fetched += len(block)
            return memoryview(block)
        raise ChangedError(f"{self._entry.path} changed while it was being read. Try again.")


class BlobDraft:
    """A blob being written as staged blocks, which nobody sees until they are committed."""

    def __init__(self, blob: BlobClient) -> None:
        self._blob = blob
        self._unsent = bytearray()
        self._blocks: list[BlobBlock] = []
        self._mark = {"draft": secrets.token_hex(16)}

    def write(self, data: bytes, /) -> int:
        self._unsent += data
        if len(self._unsent) >= _BLOCK:
            self._stage()
        return len(data)

    def close(self) -> None:
        if len(self._unsent) > _KEPT_IN_MEMORY:
            self._stage()

    def create(self) -> bool:
        with storage_failures(self._blob):
            try:
                self._publish(match_condition=MatchConditions.IfMissing, metadata=self._mark)
            except HttpResponseError as error:
                # To the SDK every 409 means "exists", and after a lost reply it sends again. And
                # whoever commits a blob first drops the blocks that others have staged for it.
                is_conflict = isinstance(error, ResourceExistsError | ResourceModifiedError)
                if is_conflict or error_code(error) == "InvalidBlockList":
                    with unless_gone():
                        if not _is_folder(found := self._blob.get_blob_properties()):
                            return found.metadata == self._mark
                raise
        return True

    def replace(self, only: Entry | None = None) -> None:
        with storage_failures(self._blob):
            if only is None:
                self._publish()
                return
            with unless_gone(), suppress(ResourceModifiedError):
                self._publish(**_pinned(only))

    def discard(self) -> None:
        self._unsent.clear()
        self._blocks.clear()

    def _stage(self) -> None:
        self._blocks.append(block := BlobBlock(secrets.token_hex(16)))
        with storage_failures(self._blob):
            self._blob.stage_block(block.id, bytes(self._unsent))
        self._unsent.clear()

    def _publish(self, **options: Any) -> None:
        if not self._blocks:
            may_overwrite = options.get("match_condition") != MatchConditions.IfMissing
            self._blob.upload_blob(bytes(self._unsent), overwrite=may_overwrite, **options)
            return
        if self._unsent:
            self._stage()
        self._blob.commit_block_list(self._blocks, **options)


@contextmanager
def storage_failures(client: BlobClient | ContainerClient) -> Iterator[None]:
    """Turn the SDK's errors into a `ServiceError` that says what to do."""
    try:
        yield
    except AzureError as error:
        code, place = error_code(error), f"{client.account_name}/{client.container_name}"
        if code.startswith("Authorization"):
            advice = "This login needs the role Storage Blob Data Contributor there."
        elif isinstance(error, ClientAuthenticationError):
            advice = "Sign in with `az login`."
        elif code == "ContainerNotFound" and not client.container_name.startswith(_OURS):
            advice = "Check the container's name, or create it."
        else:
            advice = "Check the environment's `storage` in weir.yml, and try again."
        reason = code or str(error).partition("\n")[0]
        raise ServiceError(f"Storage {place} cannot be used ({reason}). {advice}") from error


def error_code(error: AzureError) -> str:
    code = getattr(error, "error_code", None) or ""
    return str(getattr(code, "value", code))


@contextmanager
def unless_gone() -> Iterator[None]:
    """Ignore a missing blob, but not a missing container, which must never look empty."""
    try:
        yield
    except ResourceNotFoundError as error:
        if error_code(error) != "BlobNotFound":
            raise


def _is_addressable(path: str) -> bool:
    """Whether a path stays in its container. A URL resolves `..` before it is sent."""
    return {"", ".", ".."}.isdisjoint(re.split(r"[/\\]", path))


def _is_whole_file(blob: BlobProperties) -> bool:
    """Whether a listed blob is a real file, and not a folder or an unfinished copy."""
    return not _is_folder(blob) and blob.copy.status != "pending"


def _is_folder(blob: BlobProperties) -> bool:
    return "hdi_isfolder" in (blob.metadata or {})


def _entry(path: str, blob: BlobProperties) -> Entry:
    return Entry(path, blob.size, blob.etag.strip('"'), blob.last_modified.astimezone(UTC))


def _pinned(entry: Entry) -> dict[str, Any]:
    return {"etag": f'"{entry.etag}"', "match_condition": MatchConditions.IfNotModified}
