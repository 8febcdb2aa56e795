"""Reads Parquet, writing each typed value as text that loses nothing."""

import json
from collections.abc import Iterator, Sequence
from decimal import Decimal
from math import ceil
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lakeweir.core import limits
from lakeweir.ingest.formats._format import Format, starts_with
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.chunk import ROWS_PER_CHUNK, Chunk, number_text, pages, records, texts
from lakeweir.ingest.readers.limits import Growth, UnreadableError, is_our_fault, require
from lakeweir.ingest.readers.table.columns import key_columns
from lakeweir.ingest.readers.table.faults import damaged_ids
from lakeweir.ingest.readers.total_lines import without_total_lines
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import bronze_names

_LARGEST_BATCH = 256 * 2**20

_OFFSET = 8


def _read(file: BinaryIO, entity: Entity, growth: Growth) -> Iterator[Chunk]:
    try:
        # Spark writes INT96 times. As nanoseconds, its 9999-12-31 would wrap round to 1816.
        parquet = pq.ParquetFile(
            file, pre_buffer=False, buffer_size=2**20, coerce_int96_timestamp_unit="us"
        )
        widest = _widest_row(file, parquet.metadata, growth)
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
    """Hold the file if a key column stores long ids as floats, which may have rounded them."""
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
    return records(pa.arange(first_row, first_row + table.num_rows), columns, keep_empty=True)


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


def _widest_row(file: BinaryIO, metadata: pq.FileMetaData, growth: Growth) -> int:
    """Estimate the largest row's bytes before reading any, and refuse a file that is too large.

    A dictionary stores a value once for many rows, so each value counts as its longest entry.
    """
    require(limits.COLUMNS, metadata.num_columns)
    fixed = [max(metadata.schema.column(at).length, 0) for at in range(metadata.num_columns)]
    widest = values = 0
    for number in range(metadata.num_row_groups):
        group = metadata.row_group(number)
        if group.num_rows <= 0:
            continue
        columns = [group.column(at) for at in range(metadata.num_columns)]
        unpacked = sum(column.total_uncompressed_size for column in columns)
        values += sum(column.num_values for column in columns)
        growth.require(limits.AS_TEXT, max(values, unpacked))
        per_row = [ceil(column.num_values / group.num_rows) for column in columns]
        require(limits.JSON_VALUES, sum(per_row))
        longest = _longest_entries(file, metadata, number, columns)
        sizes = (n * (max(a, b) + _OFFSET) for n, a, b in zip(per_row, fixed, longest, strict=True))
        widest = max(widest, sum(sizes) + unpacked // group.num_rows)
    return widest


def _longest_entries(
    file: BinaryIO, metadata: pq.FileMetaData, group: int, columns: list[pq.ColumnChunkMetaData]
) -> list[int]:
    """Measure each column's longest dictionary entry. Reading one row loads the dictionary."""
    encoded = [at for at, column in enumerate(columns) if _has_dictionary_of_text(column)]
    parquet = pq.ParquetFile(file, metadata=metadata, read_dictionary=encoded, buffer_size=2**16)
    longest = [0] * len(columns)
    for at in encoded:
        first = next(parquet.reader.iter_batches(1, [group], [at], use_threads=False), None)
        entries = _dictionaries(first.column(0)) if first else ()
        lengths = (pc.max(pc.binary_length(each)).as_py() or 0 for each in entries)
        longest[at] = max(lengths, default=0)
    return longest


def _has_dictionary_of_text(column: pq.ColumnChunkMetaData) -> bool:
    has_dictionary = any(encoding.endswith("_DICTIONARY") for encoding in column.encodings)
    return has_dictionary and column.physical_type == "BYTE_ARRAY"


def _dictionaries(array: pa.Array) -> Iterator[pa.Array]:
    if pa.types.is_dictionary(array.type):
        yield array.dictionary
    elif pa.types.is_struct(array.type):
        for at in range(array.type.num_fields):
            yield from _dictionaries(array.field(at))
    elif pa.types.is_nested(array.type):
        yield from _dictionaries(array.values)


FORMAT = Format(
    name="Parquet",
    endings=(".parquet",),
    signature=starts_with(b"PAR1\x15"),
    read=lambda file: without_total_lines(_read(file.copy, file.entity, file.growth), file.entity),
    has_typed_numbers=True,
    most_in_a_function=150 * 2**20,
)
