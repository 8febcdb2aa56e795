"""What Azurite lacks, played in the SDK's transport: a hierarchical namespace, and lost replies."""

import io
from urllib.parse import parse_qs, unquote, urlsplit

import requests
from azure.core.exceptions import ServiceResponseError
from azure.core.pipeline.transport import RequestsTransport
from azure.core.rest._requests_basic import RestRequestsTransportResponse

_FOLDER = {"hdi_isfolder": "true"}


class Hierarchy(RequestsTransport):
    """A write makes its folders. They outlive their files, and can be deleted only when empty."""

    def __init__(self, account):
        super().__init__()
        self._account = account
        self.lost_replies = 0
        """To the next writes, which are carried out."""
        self.refusal = None
        """The status and the code that every write gets."""

    def everything(self, container):
        return sorted(self._account.get_container_client(container).list_blob_names())

    def send(self, request, **options):
        url = urlsplit(request.url)
        container, _, path = unquote(url.path).split("/", 2)[2].partition("/")
        blobs = self._account.get_container_client(container)
        is_write = request.method == "PUT" and parse_qs(url.query).get("comp") in (
            None,
            ["blocklist"],
        )
        if is_write and self.refusal:
            return _refusal(request, *self.refusal)
        if (is_write or request.method == "DELETE") and any(
            blobs.list_blob_names(name_starts_with=f"{path}/")
        ):
            return _refusal(request, 409, "DirectoryIsNotEmpty")
        while is_write and (path := path.rpartition("/")[0]):
            if not (folder := blobs.get_blob_client(path)).exists():
                folder.upload_blob(b"", metadata=_FOLDER, overwrite=True)
        reply = super().send(request, **options)
        if is_write and self.lost_replies:
            self.lost_replies -= 1
            raise ServiceResponseError("The connection was reset.")
        return reply


def _refusal(request, status, code):
    reply = requests.Response()
    reply.status_code, reply.reason = status, code
    reply.raw = io.BytesIO(f"<Error><Code>{code}</Code><Message>No.</Message></Error>".encode())
    reply.headers.update({"x-ms-error-code": code, "Content-Type": "application/xml"})
    response = RestRequestsTransportResponse(request=request, internal_response=reply)
    response._content = reply.content
    return response
