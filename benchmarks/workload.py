"""Payments in twelve columns, delivered as CSV files with manifests."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import duckdb

HERE = Path(__file__).parent
_TOTALS = "select currency, sum(try_cast(amount as decimal(18, 2))) from payments group by 1"


def sql(name: str) -> str:
    return (HERE / f"sql/{name}.sql").read_text()


@dataclass(frozen=True)
class Files:
    """A kind of file: its rows, and how they are saved."""

    rows: str = sql("payments")
    spelled: str = "from payments"
    options: str = "header"
    rules: str = ""


_ACCENTED = f"select * replace ('Réglé à Besançon ' || reference as reference) from ({Files.rows})"
KINDS = {
    "clean": Files(),
    "quoted": Files(options="force_quote *"),
    "european": Files(
        _ACCENTED, sql("european"), "delimiter ';'", "file: {decimal_mark: ',', date_order: dmy}"
    ),
    "dirty": Files(sql("dirty_payments")),
}


def write_project(
    root: Path, rows: int, rows_per_file: int = 1_000_000, kind: str = "clean"
) -> None:
    files, landing = KINDS[kind], root / "landing/payment"
    landing.mkdir(parents=True)
    (root / "weir.yml").write_text("name: benchmark\n")
    (root / "rules").mkdir()
    (root / "rules/rules.yml").write_text(f"{(HERE / 'rules.yml').read_text()}    {files.rules}\n")
    with duckdb.connect() as connection:
        connection.execute("set enable_progress_bar = false")
        for first in range(0, rows, rows_per_file):
            last = min(rows, first + rows_per_file)
            connection.execute(
                f"create or replace table payments as {files.rows}", {"first": first, "last": last}
            )
            file = landing / f"{first // rows_per_file:04}.csv"
            connection.execute(f"copy ({files.spelled}) to ? ({files.options})", [str(file)])
            write_manifest(file, last - first, connection.sql(_TOTALS).fetchall())


def write_manifest(
    file: Path, rows: int, totals: Iterable[tuple[str, object]], **fields: str
) -> None:
    with file.open("rb") as content:
        sha256 = hashlib.file_digest(content, "sha256").hexdigest()
    manifest = {
        "manifest_version": 1,
        "entity": "payment",
        "delivery": file.stem,
        "files": [
            {"path": file.name, "bytes": file.stat().st_size, "sha256": sha256, "rows": rows}
        ],
        "totals": [{"column": "amount", "currency": c, "sum": str(total)} for c, total in totals],
    }
    file.with_suffix(".manifest.json").write_text(json.dumps(manifest | fields))
