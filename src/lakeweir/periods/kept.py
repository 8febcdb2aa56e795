"""Write and read the files that a close keeps: its rows, its pins and the project's own files."""

import hashlib
import io
import tempfile
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from lakeweir.core.errors import DataError
from lakeweir.core.ports import Store, Warehouse
from lakeweir.core.records import document_of, drafted, parse_record
from lakeweir.ingest.integrity import Hashed, Stored
from lakeweir.periods.records import Close, KeptFile
from lakeweir.periods.sources import Pins
from lakeweir.project.files import Files

REPORTED = "reported"
PINS, PROJECT = "pins.json", "project.zip"
BREAKS_KEPT = "ops.reconciliation_breaks"
"""The name under which the breaks that were open at the period's end are kept."""
_VIEW = "batch.closing"


def table_file(table: str) -> str:
    return f"{table}.parquet"


@dataclass(frozen=True)
class Keeper:
    """Writes one close's files. Nothing refers to them until the close is recorded."""

    lake: Store
    folder: str
    files: dict[str, KeptFile] = field(default_factory=dict)

    @classmethod
    def of(cls, lake: Store, period: str, run_id: str) -> "Keeper":
        return cls(lake, f"{REPORTED}/{period}/{run_id}")

    def keep_tables(self, warehouse: Warehouse, queries: Mapping[str, str]) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "rows.parquet")
            for table, sql in queries.items():
                warehouse.replace_view(_VIEW, sql)
                warehouse.write_parquet(_VIEW, file)
                with file.open("rb") as rows:
                    self._keep(table_file(table), rows)
        warehouse.drop(_VIEW)

    def keep_sources(self, pins: Pins, project: Files) -> None:
        self._keep(PINS, io.BytesIO(document_of(pins)))
        self._keep(PROJECT, io.BytesIO(_zipped(project)))

    def _keep(self, name: str, content: BinaryIO) -> None:
        with drafted(self.lake, f"{self.folder}/{name}") as draft:
            hashed = Hashed(content, draft)
            self.files[name] = KeptFile(sha256=hashed.finish(), bytes=hashed.size)
            draft.replace()


def is_kept_already(lake: Store, close: Close, pins: Pins, project: Files) -> bool:
    """Whether a close was made from just these deliveries, decisions, rules and models."""
    theirs = read_pins(lake, close)
    is_alike = (theirs.deliveries, theirs.decisions) == (pins.deliveries, pins.decisions)
    return is_alike and read_kept(lake, close, PROJECT) == _zipped(project)


def _zipped(files: Files) -> bytes:
    """Pack files with no times, so that the same files give the same bytes."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path, content in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def forget_unrecorded(lake: Store, closes: Iterable[Close]) -> None:
    """Delete the files of closes that were cut short. Only the holder of the lake's lock may."""
    recorded = {close.kept_in for close in closes}
    for entry in list(lake.list(REPORTED)):
        if entry.path.rpartition("/")[0] not in recorded:
            lake.delete(entry)


def kept_files(close: Close) -> list[Stored]:
    return [Stored(f"{close.kept_in}/{n}", f.bytes, f.sha256) for n, f in close.files.items()]


def copy_kept(lake: Store, close: Close, name: str, target: Store) -> None:
    """Copy a file of a close, or raise if it is not the one that was kept."""
    if entry := lake.stat(f"{close.kept_in}/{name}"):
        with lake.open(entry) as file, drafted(target, name) as draft:
            if Hashed(file, draft).finish() == close.files[name].sha256:
                return draft.replace()
    raise _not_as_kept(close, name)


def unpack_project(lake: Store, close: Close, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(read_kept(lake, close, PROJECT))) as archive:
        archive.extractall(folder)


def _not_as_kept(close: Close, name: str) -> DataError:
    path = f"{close.kept_in}/{name}"
    return DataError(f"{path} is gone, or has been changed. Restore it from a backup.")


def read_kept(lake: Store, close: Close, name: str) -> bytes:
    """Return a small file of a close, or raise if it is not the one that was kept."""
    path, content = f"{close.kept_in}/{name}", None
    if entry := lake.stat(path):
        with lake.open(entry) as file:
            content = file.read()
    if content is None or hashlib.sha256(content).hexdigest() != close.files[name].sha256:
        raise _not_as_kept(close, name)
    return content


def read_pins(lake: Store, close: Close) -> Pins:
    return parse_record(Pins, read_kept(lake, close, PINS), f"{close.kept_in}/{PINS}")
