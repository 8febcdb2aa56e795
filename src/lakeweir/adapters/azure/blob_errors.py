"""What Blob storage's errors mean."""

from collections.abc import Iterator
from contextlib import contextmanager

from azure.core.exceptions import AzureError, ClientAuthenticationError, ResourceNotFoundError
from azure.storage.blob import BlobClient, ContainerClient

from lakeweir.core.errors import ServiceError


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
