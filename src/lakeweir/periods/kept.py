"""Write and read the files that a close keeps: its rows, its pins and the project's own files."""

import hashlib
import io
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, BinaryIO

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
    """Delete the files that no close names. Only the holder of the lake's lock may."""
    recorded = {file.path for close in closes for file in kept_files(close)}
    for entry in list(lake.list(REPORTED)):
        if entry.path not in recorded:
            lake.delete(entry)


def kept_files(close: Close) -> list[Stored]:
    return [Stored(close.path_of(name), f.bytes, f.sha256) for name, f in close.files.items()]


@contextmanager
def verified_copy(lake: Store, close: Close, name: str) -> Iterator[IO[bytes]]:
    """Open a copy of a close's file, or raise if it is not the one that was kept."""
    with tempfile.TemporaryFile() as copy:
        if entry := lake.stat(close.path_of(name)):
            with lake.open(entry) as file:
                shutil.copyfileobj(file, copy)
        copy.seek(0)
        if hashlib.file_digest(copy, "sha256").hexdigest() != close.files[name].sha256:
            gone = f"{close.path_of(name)} is gone, or has been changed."
            raise DataError(f"{gone} Restore it from a backup.")
        copy.seek(0)
        yield copy


def copy_kept(lake: Store, close: Close, name: str, target: Store) -> None:
    with verified_copy(lake, close, name) as file, drafted(target, name) as draft:
        shutil.copyfileobj(file, draft)
        draft.replace()


def replace_kept(lake: Store, close: Close, name: str, content: bytes) -> Close:
    """Write a new version of a close's file beside the old. Return the record that names it."""
    old, sha256 = close.files[name], hashlib.sha256(content).hexdigest()
    new = KeptFile(bytes=len(content), sha256=sha256, was=(*old.was, old.sha256))
    close = close.changed(files=close.files | {name: new})
    with drafted(lake, close.path_of(name), content) as draft:
        draft.replace()
    return close


def unpack_project(lake: Store, close: Close, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(read_kept(lake, close, PROJECT))) as archive:
        archive.extractall(folder)


def read_kept(lake: Store, close: Close, name: str) -> bytes:
    with verified_copy(lake, close, name) as file:
        return file.read()


def read_pins(lake: Store, close: Close) -> Pins:
    return parse_record(Pins, read_kept(lake, close, PINS), f"{close.kept_in}/{PINS}")
