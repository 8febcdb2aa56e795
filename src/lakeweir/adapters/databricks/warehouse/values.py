"""Converting a result's values to the Python and Arrow types that DuckDB gives."""

from collections.abc import Callable
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

import pyarrow as pa
from databricks.sdk.service.sql import ColumnInfo


def as_on_duckdb(piece: pa.Table) -> pa.Table:
    fields = ((field.name, _type_on_duckdb(field.type)) for field in piece.schema)
    return piece.cast(pa.schema(fields))


def _type_on_duckdb(kind: pa.DataType) -> pa.DataType:
    """Return the type without time zones, and with every field of a struct nullable."""
    if pa.types.is_struct(kind):
        return pa.struct((field.name, _type_on_duckdb(field.type)) for field in kind)
    return pa.timestamp(kind.unit) if pa.types.is_timestamp(kind) else kind


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("tinyint", "smallint", "int", "bigint"), int),
    **dict.fromkeys(("float", "double"), float),
    **dict.fromkeys(("timestamp", "timestamp_ntz"), _moment),
    "boolean": lambda text: text == "true",
    "date": date.fromisoformat,
    "decimal": Decimal,
}


def reader_of(column: ColumnInfo) -> Callable[[str], Any]:
    """Return a column's parser, by its type's SQL name, since the SDK's enum lacks some."""
    return _READERS.get((column.type_text or "").partition("(")[0].lower(), str)
