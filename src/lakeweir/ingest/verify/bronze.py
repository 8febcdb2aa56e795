"""Write a delivery's rows to Bronze, as the all-text Parquet that both engines load."""

import hashlib
import io
import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lakeweir.core.ports import Draft, Store
from lakeweir.ingest.ledger.records import Part
from lakeweir.ingest.manifest import Manifest
from lakeweir.ingest.readers import Chunk


@dataclass(frozen=True)
class Stamp:
    run_id: str
    at: datetime


class _Sink(io.RawIOBase):
    def __init__(self, path: str, draft: Draft, columns: tuple[str, ...]) -> None:
        self.path, self.draft, self.columns, self.size = path, draft, columns, 0
        self.hash, self.rows = hashlib.sha256(), 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.draft.write(data)
        self.hash.update(data)
        self.size += len(data)
        return len(data)


class BronzeWriter:
    """Drafts Parquet files, a new one whenever the columns change. `publish` makes them visible."""

    def __init__(self, lake: Store, manifest: Manifest, stamp: Stamp) -> None:
        self._lake = lake
        self._prefix = f"bronze/{manifest.entity}/{stamp.at:%Y%m%d}-{secrets.token_hex(8)}"
        self._lineage = {
            "_delivery": manifest.delivery,
            "_schema_version": manifest.schema_version,
            "_run_id": stamp.run_id,
        }
        self._ingested_at = pa.scalar(stamp.at, pa.timestamp("us"))
        self._sinks: list[_Sink] = []
        self._writer: pq.ParquetWriter | None = None

    def write(self, source_file: str, chunk: Chunk) -> None:
        rows = chunk.rows
        if not rows.num_rows and self._sinks:
            return
        first = pa.repeat(pa.scalar(0, pa.int32()), rows.num_rows)
        for name, text in (self._lineage | {"_source_file": source_file}).items():
            constant = pa.DictionaryArray.from_arrays(first, pa.array([text or ""], pa.string()))
            rows = rows.append_column(
                name, constant if text else pa.nulls(len(rows), constant.type)
            )
        rows = rows.append_column("_ingested_at", pa.repeat(self._ingested_at, rows.num_rows))
        constants = [*self._lineage, "_source_file", "_ingested_at"]
        if self._writer is None or self._sinks[-1].columns != chunk.columns:
            self._end_part()
            path = f"{self._prefix}-{len(self._sinks)}.parquet"
            self._sinks.append(_Sink(path, self._lake.draft(path), chunk.columns))
            self._writer = pq.ParquetWriter(
                self._sinks[-1],
                rows.schema,
                compression="zstd",
                store_schema=False,
                use_dictionary=[*constants, *_repetitive(chunk)],
                column_encoding={"_source_row": "DELTA_BINARY_PACKED"},
                # Statistics of the sender's text cost more than they save.
                write_statistics=["_delivery", "_source_file", "_source_row"],
            )
        self._writer.write_table(rows)
        self._sinks[-1].rows += rows.num_rows

    def finish(self) -> tuple[Part, ...]:
        self._end_part()
        return tuple(
            Part(
                path=s.path, bytes=s.size, sha256=s.hash.hexdigest(), columns=s.columns, rows=s.rows
            )
            for s in self._sinks
        )

    def publish(self) -> None:
        for sink in self._sinks:
            sink.draft.create()

    def discard(self) -> None:
        try:
            self._end_part()
        finally:
            for sink in self._sinks:
                sink.draft.discard()

    def _end_part(self) -> None:
        if writer := self._writer:
            self._writer = None
            writer.close()
            self._sinks[-1].draft.close()


def _repetitive(chunk: Chunk) -> list[str]:
    """The columns worth dictionary-encoding: those with few distinct values in the first rows."""
    names = chunk.columns if chunk.rows.num_rows > 1000 else ()
    return [name for name in names if pc.count_distinct(chunk.rows[name][:1000]).as_py() < 400]
