"""The Blob calls of Terraform's azurerm backend, and the proxy through which it finds them."""

import select
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

from tests.standins.certificate import STORAGE_SUFFIX
from tests.standins.rest import RefusedError, Reply, RestServer

_XML = {"Content-Type": "application/xml"}


@dataclass
class Blob:
    content: bytes = b""
    metadata: dict = field(default_factory=dict)
    lease: str | None = None


class StateStorage(RestServer):
    def __init__(self, certificate, sign_in, resources):
        super().__init__(sign_in.require_storage_token, certificate)
        self.blobs = {}
        """By account and key."""
        self._resources = resources
        self.route("GET", "/([^/]+)", self._list)
        for method, handler in (("GET", self._get), ("HEAD", self._get), ("PUT", self._put)):
            self.route(method, "/([^/]+)/(.+)", handler)

    def refusal(self, error):
        body = f"<Error><Code>{error.code}</Code><Message>{error}</Message></Error>"
        return Reply(body.encode(), error.status, _XML | {"x-ms-error-code": error.code})

    def _list(self, request, container):
        account, prefix = self._account(request, container), request.fields.get("prefix", "")
        keys = (key for owner, key in self.blobs if owner == account and key.startswith(prefix))
        blobs = "".join(f"<Blob><Name>{key}</Name></Blob>" for key in keys)
        body = f"<EnumerationResults><Blobs>{blobs}</Blobs></EnumerationResults>"
        return Reply(body.encode(), headers=_XML)

    def _get(self, request, container, key):
        blob = self._find(self._account(request, container), key)
        status = {"x-ms-lease-status": "locked" if blob.lease else "unlocked"}
        return Reply(blob.content, headers=blob.metadata | status)

    def _put(self, request, container, key):
        account, part = self._account(request, container), request.fields.get("comp")
        blob = self._find(account, key) if part else self.blobs.setdefault((account, key), Blob())
        if blob.lease != request.headers.get("x-ms-lease-id"):
            raise RefusedError(409, "LeaseAlreadyPresent", "Another holds the lease.")
        if part == "lease":
            blob.lease = request.headers.get("x-ms-proposed-lease-id")
            return Reply(b"", 201, {"x-ms-lease-id": blob.lease}) if blob.lease else Reply(b"")
        blob.metadata = {n: v for n, v in request.headers.items() if n.startswith("x-ms-meta-")}
        if part == "metadata":
            return Reply(b"")
        blob.content = request.body
        return Reply(b"", 201)

    def _find(self, account, key):
        if (account, key) not in self.blobs:
            raise RefusedError(404, "BlobNotFound", "The specified blob does not exist.")
        return self.blobs[account, key]

    def _account(self, request, container):
        account = request.headers["host"].partition(".")[0]
        containers = self._resources.of_type(
            "Microsoft.Storage/storageAccounts/blobServices/containers"
        )
        wanted = f"/{account}/blobServices/default/containers/{container}"
        if not any(each["id"].endswith(wanted) for each in containers):
            raise RefusedError(404, "ContainerNotFound", "The specified container does not exist.")
        return account


class Fence(ThreadingTCPServer):
    """A proxy that leads every Blob host to one loopback server, and refuses any other host."""

    daemon_threads = True

    def __init__(self, storage_url):
        super().__init__(("127.0.0.1", 0), _Tunnel)
        self.storage = ("127.0.0.1", urlsplit(storage_url).port)
        url = f"http://127.0.0.1:{self.server_address[1]}"
        upper = {"HTTPS_PROXY": url, "HTTP_PROXY": url, "NO_PROXY": "127.0.0.1,localhost"}
        self.environment = upper | {name.lower(): value for name, value in upper.items()}
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Tunnel(StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        method, target, _ = self.rfile.readline().decode().split()
        while self.rfile.readline().strip():
            pass
        if method != "CONNECT" or not target.endswith(f".blob.{STORAGE_SUFFIX}:443"):
            self.wfile.write(b"HTTP/1.1 403 Tests reach loopback only\r\n\r\n")
            return
        with socket.create_connection(self.server.storage) as storage, suppress(OSError):
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            _relay({self.connection: storage, storage: self.connection})


def _relay(other_end):
    while True:
        for ready in select.select(list(other_end), [], [])[0]:
            if not (data := ready.recv(65536)):
                return
            other_end[ready].sendall(data)
