"""How large a Parquet file's rows may be, told before they are read.

A dictionary or a run holds a value once, however many rows have it.
"""

from collections.abc import Iterator
from math import ceil
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lakeweir.core import limits
from lakeweir.ingest.readers.chunk import require
from lakeweir.ingest.readers.growth import Growth

_OFFSET = 8


def widest_row(file: BinaryIO, metadata: pq.FileMetaData, growth: Growth) -> int:
    """In bytes, if each value were the longest of its dictionary. Refuses what the index shows."""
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
    """A column's first row comes with its whole dictionary."""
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
