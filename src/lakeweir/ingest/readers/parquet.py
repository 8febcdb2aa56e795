"""Parquet, with each typed value written out as text that loses nothing."""

import json
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lakeweir.core import limits
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.chunk import (
    ROWS_PER_CHUNK,
    Chunk,
    UnreadableError,
    is_our_fault,
    number_text,
    pages,
    records,
    row_numbers,
    texts,
)
from lakeweir.ingest.readers.growth import Growth
from lakeweir.ingest.readers.parquet_sizes import widest_row
from lakeweir.ingest.readers.table.columns import key_columns
from lakeweir.ingest.readers.table.faults import damaged_ids
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import bronze_names

_LARGEST_BATCH = 256 * 2**20


def read_parquet(file: BinaryIO, entity: Entity, growth: Growth) -> Iterator[Chunk]:
    try:
        # Spark writes INT96 times. As nanoseconds, its 9999-12-31 would wrap round to 1816.
        parquet = pq.ParquetFile(
            file, pre_buffer=False, buffer_size=2**20, coerce_int96_timestamp_unit="us"
        )
        widest = widest_row(file, parquet.metadata, growth)
        if widest > _LARGEST_BATCH:
            raise UnreadableError(f"has {limits.RECORD}, going by its longest values")
        schema = parquet.schema_arrow
        yield Chunk(_records(schema.empty_table(), 1, entity), headers=tuple(schema.names))
        at_once = min(ROWS_PER_CHUNK, _LARGEST_BATCH // max(widest, 1))
        tables = _tables(parquet, at_once, entity)
        floats = [field.name for field in parquet.schema_arrow if pa.types.is_floating(field.type)]
        for page in filter(None, pages(tables, lambda t: t.nbytes, ROWS_PER_CHUNK // at_once)):
            rows = pa.concat_tables(page)
            yield Chunk(rows, holds=tuple(_rounded_ids(rows, bronze_names(floats), entity)))
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        if is_our_fault(error):
            raise
        raise UnreadableError(f"is not a Parquet file that can be read ({error})") from error


def _rounded_ids(rows: pa.Table, floats: Sequence[str], entity: Entity) -> Iterator[Hold]:
    """A column of ids becomes floats in a script as soon as one of them is missing."""
    for name in key_columns(entity, floats):
        is_long = pc.match_substring_regex(rows[name], "^(?:9[0-9]{15}|[0-9]{17})")
        if found := rows["_source_row"].filter(is_long)[:1].to_pylist():
            yield damaged_ids(found[0], name)


def _tables(parquet: pq.ParquetFile, at_once: int, entity: Entity) -> Iterator[pa.Table]:
    first_row = 1
    for batch in parquet.iter_batches(at_once, use_threads=False):
        batch.validate(full=True)  # A string column may hold bytes that are not UTF-8.
        yield _records(pa.Table.from_batches([batch]), first_row, entity)
        first_row += batch.num_rows
    if first_row - 1 < parquet.metadata.num_rows:
        raise ValueError(f"it says {parquet.metadata.num_rows} rows, and has {first_row - 1}")


def _records(table: pa.Table, first_row: int, entity: Entity) -> pa.Table:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    values = (_text(column, entity.file.decimal_mark) for column in table.columns)
    columns = dict(zip(bronze_names(table.column_names), values, strict=True))
    return records(row_numbers(first_row, table.num_rows), columns, keep_empty=True)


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
