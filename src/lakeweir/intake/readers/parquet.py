"""Parquet, with each typed value written out as text that loses nothing."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lakeweir.intake.readers.chunk import (
    ROWS_PER_CHUNK,
    Chunk,
    UnreadableError,
    number_text,
    records,
    row_numbers,
    texts,
)
from lakeweir.project.headers import bronze_names
from lakeweir.project.rules import Entity


def read_parquet(file: BinaryIO, entity: Entity) -> Iterator[Chunk]:
    try:
        # Spark writes INT96 times. As nanoseconds, its 9999-12-31 would wrap round to 1816.
        parquet = pq.ParquetFile(
            file, pre_buffer=False, buffer_size=2**20, coerce_int96_timestamp_unit="us"
        )
        yield _chunk(parquet.schema_arrow.empty_table(), 1, entity)
        first_row = 1
        for batch in parquet.iter_batches(ROWS_PER_CHUNK, use_threads=False):
            batch.validate(full=True)  # A string column may hold bytes that are not UTF-8.
            yield _chunk(pa.Table.from_batches([batch]), first_row, entity)
            first_row += batch.num_rows
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise UnreadableError(f"is not a Parquet file that can be read ({error})") from error


def _chunk(table: pa.Table, first_row: int, entity: Entity) -> Chunk:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    values = (_text(column, entity.file.decimal_mark) for column in table.columns)
    columns = dict(zip(bronze_names(table.column_names), values, strict=True))
    return Chunk(records(row_numbers(first_row, table.num_rows), columns, keep_empty=True))


def _text(column: pa.ChunkedArray, mark: str) -> pa.Array:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _text(column.cast(kind.value_type), mark)
    if pa.types.is_timestamp(kind) and kind.tz:
        return column.cast(pa.timestamp(kind.unit, "UTC")).cast(pa.string())
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        text = column.cast(pa.string())
        if pc.any(pc.match_substring(text, "e", ignore_case=True)).as_py():
            return texts([t and number_text(Decimal(t), mark) for t in text.to_pylist()])
        return pc.replace_substring(text, ".", mark)
    if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
        return texts([_described(value) for value in column.to_pylist()])
    try:
        return column.cast(pa.string())
    except pa.ArrowInvalid:  # Some bytes are not text.
        return texts([_described(value) for value in column.to_pylist()])


def _described(value: object) -> str | None:
    if isinstance(value, list | dict):
        return json.dumps(value, default=str, ensure_ascii=False, separators=(",", ":"))
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return value.hex()
    return None if value is None else str(value)
