"""The peak memory of `weir pull` on one large table of a real PostgreSQL server."""

import argparse
import os
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.measure import WEIR, measure, workspace
from benchmarks.workload import HERE, write_project
from lakeweir.adapters.local.folder import FolderStore
from lakeweir.ingest.ledger.records import Accepted, Ledger
from lakeweir.ingest.sweep import Intake
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from tests.standins.postgres import Database, Server

_PULL = """
pull:
  - kind: postgres
    entity: payment
    connection: {secret: BENCHMARK_DATABASE}
    table: payment
    incremental: {column: changed_at, overlap: 1h}
"""


def move_into(database: Database, landing: Path) -> None:
    with database.connect() as connection:
        connection.execute((HERE / "sql/payment_table.sql").read_text())
        for file in sorted(landing.rglob("*.csv")):
            copy_in = connection.cursor().copy("copy payment from stdin (format csv, header)")
            with file.open("rb") as source, copy_in as copy:
                shutil.copyfileobj(source, copy)
    shutil.rmtree(landing)


def verified(layout: Layout) -> list[Accepted]:
    landing, lake = FolderStore(layout.landing), FolderStore(layout.lake)
    Intake(load_project(layout), landing, lake, lambda: datetime.now(UTC), "benchmark").sweep()
    return list(Ledger(lake).accepted())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    rows = parser.parse_args().rows
    with workspace() as root, Server.started() as server:
        database = server.empty_database()
        with ProcessPoolExecutor(1) as pool:  # A child's peak memory starts at its parent's.
            pool.submit(write_project, root, rows).result()
        move_into(database, root / "landing")
        with (root / "rules/rules.yml").open("a") as rules:
            rules.write(_PULL)
        os.environ["BENCHMARK_DATABASE"] = database.url()
        measured = measure([*WEIR, "pull"], root)
        accepted = verified(Layout(root))
    if [each.reading.rows for each in accepted] != [rows]:
        sys.exit("The delivery was not accepted whole.")
    manifest = accepted[0].manifest
    size, totals = manifest.files[0].bytes, len(manifest.totals)
    print(f"{rows:,} rows, {size / 1e9:.2f} GB of CSV, {totals} totals, {os.cpu_count()} cores")
    print(f"{measured.seconds:.0f} s, at most {measured.peak_bytes / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
