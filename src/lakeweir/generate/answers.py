"""The answer key: everything that a run over generated data ought to find.

It lies outside landing and the lake, so the pipeline has no way to read it.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from lakeweir.core.records import Exact, Value

Kind = Literal["delivery", "quarantine", "duplicate", "current", "history", "break"]
"""The kinds of expected finding. Each gives subject, key and cause its own meaning:

delivery     entity, delivery id, the cause in `ops.deliveries`
quarantine   entity, the row's key, the reason
duplicate    entity, the row's key, DUPLICATE
current      entity, the key of a late or early row that must be current and fresh, CURRENT
history      entity, the key of a snapshot row, CHANGED; once for each interval after its first
break        check, item key, the cause in `ops.reconciliation_breaks`

A compound key is its parts joined by `/`, and an empty part is empty text.
"""

_SCHEMA = pa.schema(dict.fromkeys(("fault", "kind", "subject", "key", "cause"), pa.string()))
_PLANTED = b"faults_were_planted"


class Restated(Value):
    """An amount by which a figure of a closed period must change, and the bridge's cause for it."""

    fault: str
    period: str
    table: str
    column: str
    currency: str | None
    cause: str
    amount: Exact


_RESTATED = TypeAdapter(list[Restated])


class AnswerKey:
    """One generator's part of the answer key, written as it goes."""

    def __init__(self, folder: Path, generator: str, *, plant: bool) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        schema = _SCHEMA.with_metadata({_PLANTED: b"true"} if plant else {})
        self._writer = pq.ParquetWriter(folder / f"{generator}.parquet", schema)
        self._restated_file = folder / f"{generator}.restated.json"
        self.restated: list[Restated] = []

    def add(self, fault: str, kind: Kind, subject: str, keys: Iterable[str], cause: str) -> None:
        listed = keys if isinstance(keys, pa.Array | pa.ChunkedArray) else pa.array(keys)
        if count := len(listed):
            before = (pa.repeat(text, count) for text in (fault, kind, subject))
            columns = [*before, listed.cast(pa.string()), pa.repeat(cause, count)]
            self._writer.write_table(pa.table(columns, _SCHEMA))

    def close(self) -> None:
        self._writer.close()
        self._restated_file.write_bytes(_RESTATED.dump_json(self.restated, indent=2))


def read_restated(folder: Path) -> list[Restated]:
    files = sorted(folder.glob("*.restated.json"))
    return [each for file in files for each in _RESTATED.validate_json(file.read_bytes())]


def has_planted_faults(folder: Path) -> bool:
    # The key of clean data is not empty either: it lists the items that are not due yet.
    for file in folder.glob("*.parquet"):
        with suppress(pa.ArrowInvalid):  # Its generator was interrupted.
            if _PLANTED in (pq.read_schema(file).metadata or {}):
                return True
    return False
