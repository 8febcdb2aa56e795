"""What an evidence pack holds: one close, in files that an auditor can read without Lakeweir."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from importlib import resources
from pathlib import Path

from lakeweir.core.chain import read_document
from lakeweir.core.errors import DataError, UsageError
from lakeweir.core.escaping import without_formula
from lakeweir.core.ports import Store, Warehouse
from lakeweir.core.records import parse_record
from lakeweir.ingest.ledger import LEDGER, Accepted
from lakeweir.outputs.evidence.folder import (
    RECORD,
    drafted_folder,
    is_intact,
    is_pack,
    require_exportable,
)
from lakeweir.outputs.report import render_close
from lakeweir.periods import BREAKS_KEPT, Close, Figure, OpenItem, Pins, table_file, unpack_project
from lakeweir.project.files import Files, write
from lakeweir.project.layout import Layout

_DELIVERED = ("entity", "delivery", "file", "bytes", "sha256", "archived_at", "left_out")


@dataclass(frozen=True)
class Pack:
    close: Close
    pins: Pins
    lake: Store
    with_silver: bool

    @property
    def tables(self) -> list[str]:
        """Gold's tables, Silver's if asked for or if there is no Gold, and the breaks."""
        gold = [table for table in self.pins.tables if table.startswith("gold.")]
        return [*(self.pins.tables if self.with_silver or not gold else gold), BREAKS_KEPT]

    def is_in(self, folder: Path, layout: Layout) -> bool:
        """Whether the folder has this pack, intact. Raise if it has anything else."""
        if is_pack(folder) and (folder / RECORD).read_bytes() == self._stored(self.close.path):
            if not is_intact(folder):
                raise UsageError(
                    f"The evidence pack in {folder} has been changed, and no export writes over "
                    "one. Name another folder with --out."
                )
            if all((folder / "tables" / table_file(table)).is_file() for table in self.tables):
                return True
        require_exportable(folder, layout)
        if folder.exists() and any(folder.iterdir()):
            raise UsageError(f"{folder} is not empty. An evidence pack needs a folder of its own.")
        return False

    def write(self, folder: Path, kept: Warehouse) -> None:
        """Write the whole pack or nothing. `kept` has its tables, as they were reported."""
        close = self.close
        deliveries = [parse_record(Accepted, self._stored(p), p) for p in self.pins.deliveries]
        with drafted_folder(folder) as draft:
            write(self._documents(deliveries), draft)
            unpack_project(self.lake, close, draft / "project")
            (draft / "tables").mkdir()
            for table in self.tables:
                kept.write_parquet(table, draft / "tables" / table_file(table))
            figures, items = (
                [dict(each).values() for each in own] for own in (close.figures, close.open_items)
            )
            _write_csv(draft / "figures.csv", Figure.model_fields, figures)
            _write_csv(draft / "open_items.csv", OpenItem.model_fields, items)
            _write_csv(draft / "deliveries.csv", _DELIVERED, self._delivered(deliveries))
            breaks = map(dict.values, kept.query(f"select * from {BREAKS_KEPT} order by all"))
            _write_csv(draft / "breaks.csv", kept.tables()[BREAKS_KEPT], breaks)

    def _documents(self, deliveries: Sequence[Accepted]) -> Files:
        """Of a ledger record only the manifest goes in, since the rest may quote raw rows."""
        close = self.close
        readme = (resources.files(__package__) / "README.txt").read_text("utf-8")
        files = {
            "README.txt": readme.format(close=close, open_items=len(close.open_items)).encode(),
            "report.html": render_close(close).encode(),
            RECORD: self._stored(close.path),
        }
        for each in deliveries:
            manifest = each.manifest.model_dump_json(indent=2, exclude_none=True)
            files[f"manifests{each.path.removeprefix(LEDGER)}"] = f"{manifest}\n".encode()
        for path in self.pins.decisions:
            files[f"decisions/{path.removeprefix('decisions/')}"] = self._stored(path)
        return files

    def _delivered(self, deliveries: Sequence[Accepted]) -> Iterator[Sequence[object]]:
        for each in deliveries:
            decided = self.pins.decided.get(each.path)
            entity = self.pins.renames.get(each.entity, each.entity)
            for file, archived in zip(each.manifest.files, each.archive, strict=True):
                left_out = (
                    why if name == file.path else f"{name}: {why}"
                    for name, why in (decided.files if decided else {}).items()
                    if name == file.path or name.startswith(f"{file.path}#")
                )
                claim = file.path, file.bytes, file.sha256
                yield entity, each.delivery, *claim, archived, "; ".join(left_out)

    def _stored(self, path: str) -> bytes:
        if (document := read_document(self.lake, path)) is None:
            raise DataError(f"{path} is gone. Restore it from a backup.")
        return document


def _write_csv(file: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    with file.open("w", encoding="utf-8-sig", newline="") as opened:
        csv.writer(opened).writerows(map(_cell, row) for row in (header, *rows))


def _cell(value: object) -> object:
    if isinstance(value, str):
        return without_formula(value)
    return f"{value:f}" if isinstance(value, Decimal) else value
