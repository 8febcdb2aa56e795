"""Azurite, Microsoft's storage emulator, taking tokens over HTTPS as Azure does."""

import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from azure.storage.blob import BlobServiceClient
from azure.storage.queue import QueueClient

from tests.standins.azure.identity import MadeUpCredential

_PROGRAMS = Path(__file__).parents[3] / ".venv/azurite/node_modules/.bin"


@dataclass(frozen=True)
class Azurite:
    blob_url: str
    queue_url: str

    @classmethod
    @contextmanager
    def started(cls, folder, certificate):
        with (
            _service("blob", folder, certificate) as blob_url,
            _service("queue", folder, certificate) as queue_url,
        ):
            yield cls(blob_url, queue_url)

    def empty_account(self):
        """With the containers that Terraform makes."""
        service = BlobServiceClient(self.blob_url, MadeUpCredential())
        for container in list(service.list_containers()):
            service.delete_container(container)
        for name in ("landing", "lake", "export"):
            service.create_container(name)
        return service

    def empty_queue(self, name):
        queue = QueueClient(self.queue_url, name, MadeUpCredential())
        queue.create_queue()
        queue.clear_messages()
        return queue


@contextmanager
def _service(name, folder, certificate):
    assert _PROGRAMS.exists(), "Run `make .venv/azurite/.ready` first."
    command = [_PROGRAMS / f"azurite-{name}", f"--{name}Host=127.0.0.1", f"--{name}Port=0"]
    command += ["--silent", "--skipApiVersionCheck", "--disableTelemetry", "--oauth=basic"]
    command += [f"--location={folder}", f"--cert={certificate.chain}", f"--key={certificate.key}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            listening = (re.search(r"listens on (https://\S+)", line) for line in process.stdout)
            yield f"{next(filter(None, listening))[1]}/devstoreaccount1"
        finally:
            process.kill()
