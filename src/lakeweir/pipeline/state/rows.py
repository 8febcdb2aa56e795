"""Build the small Arrow tables that a run writes to the warehouse."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

TEXT, NUMBER, FLAG, TIME = pa.string(), pa.int64(), pa.bool_(), pa.timestamp("us")


def table_of(rows: Iterable[Sequence[object]], **columns: pa.DataType) -> pa.Table:
    records = [dict(zip(columns, row, strict=True)) for row in rows]
    return pa.Table.from_pylist(records, pa.schema(columns))
