"""One large CSV through the Function's event handler, with Azurite for storage."""

import argparse
import json
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

from azure.storage.blob import BlobServiceClient

from benchmarks.measure import measure, workspace
from benchmarks.workload import write_project
from lakeweir.adapters.azure.blob import BlobStore
from lakeweir.cloud.intake.events import missed
from lakeweir.ingest.ledger.records import Ledger
from tests.standins.azure.azurite import Azurite
from tests.standins.azure.identity import ManagedIdentity
from tests.standins.certificate import Certificate

_HANDLE = """
import pathlib, sys
from lakeweir.app.functions import on_event
on_event(pathlib.Path.cwd(), sys.argv[1].encode(), "benchmark")
"""


def upload(landing: Path, account: BlobServiceClient) -> None:
    for file in landing.iterdir():
        with file.open("rb") as content:
            account.get_blob_client("landing", file.name).upload_blob(content)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=22_000_000)
    rows = parser.parse_args().rows
    with workspace() as root:
        with ProcessPoolExecutor(1) as pool:  # A child's peak memory starts at its parent's.
            pool.submit(write_project, root, rows, rows).result()
        certificate, landing = Certificate(root), root / "landing/payment"
        with Azurite.started(root, certificate) as azurite, closing(ManagedIdentity()) as identity:
            os.environ.update(certificate.environment | identity.environment, WEIR_ENV="dev")
            settings = {"name": "benchmark", "environments": {"dev": {"storage": azurite.blob_url}}}
            (root / "weir.yml").write_text(json.dumps(settings))
            upload(landing, account := azurite.empty_account())
            measured = measure([sys.executable, "-c", _HANDLE, missed("0000.manifest.json")], root)
            accepted = Ledger(BlobStore(account.get_container_client("lake"))).accepted()
    if [each.reading.rows for each in accepted] != [rows]:
        sys.exit("The delivery was not accepted whole.")
    size = accepted[0].manifest.files[0].bytes
    print(f"{rows:,} rows, {size / 1e9:.2f} GB of CSV, {os.cpu_count()} cores")
    print(f"{measured.seconds:.0f} s, peak {measured.peak_bytes / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
