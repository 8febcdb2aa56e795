"""Checks the last exported files against the tables that they were made from."""

import hashlib
from collections.abc import Collection, Iterator
from pathlib import Path

from lakeweir.core.causes import Cause
from lakeweir.core.ports import QueryError, Store
from lakeweir.core.records import Record, read_record
from lakeweir.reconcile.memory import Kept
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Result, Rung

LATEST_EXPORT = "state/export.json"
TOTALS_FILE = "reconciliation.json"
_RUNG = Rung.GOLD_TO_REPORT


class Export(Record):
    folder: str
    """The export's folder, relative to the project if it is inside the project."""
    build_id: str | None
    files: dict[str, str]
    totals_sha256: str


def is_about_export(result: Result) -> bool:
    return result.check_name.startswith("export:")


def check_export(
    lake: Store, kept: Kept, root: Path, build_id: str | None, but: Collection[str] = ()
) -> Iterator[Result]:
    export = read_record(lake, LATEST_EXPORT, Export)
    if export is None or not (root / export.folder).is_dir():
        return  # There is no export, or it has been taken away: no report makes a claim here.
    if export.build_id != build_id:
        why = f"{export.folder} is older than Gold; `weir export` writes it again"
        yield Result.not_checked(_RUNG, "export:files", why)
        return
    for table, name in export.files.items():
        if table in but:
            continue
        file = root / export.folder / name
        status = file.stat() if file.is_file() else None
        subject = export.folder, name, status and (status.st_size, status.st_mtime_ns)
        yield from kept.results(subject, [table], _check_file(kept.queries, table, file))
    totals = root / export.folder / TOTALS_FILE
    intact = totals.is_file() and sha256_of(totals) == export.totals_sha256
    result = Result(rung=_RUNG, check_name=f"export:{TOTALS_FILE}")
    yield result.failing(Cause.REPORT_MISMATCH, [] if intact else ["is gone, or has been changed"])


def sha256_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _check_file(queries: Queries, table: str, file: Path) -> Iterator[Result]:
    check_name = f"export:{file.name}"
    try:
        relation = queries.warehouse.parquet_relation(file)
        (row,) = queries.run("compare_export", table=table, file=relation)
    except QueryError as error:
        why = str(error).partition("\n")[0] if file.exists() else "is gone"
        yield Result.failed(_RUNG, check_name, Cause.REPORT_MISMATCH, why)
        return
    differing = max(row["differing"], row["actual"] - row["expected"])
    where = {f"{differing:,} rows differ from {table}": row["expected"] - row["actual"]}
    result = Result.of(_RUNG, check_name, (row["expected"], row["actual"]))
    yield result.failing(Cause.REPORT_MISMATCH, where) if differing else result
