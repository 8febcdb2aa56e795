"""Parquet, which keeps its index at the end."""

from collections.abc import Iterator

from lakeweir.ingest.formats._format import File, Format, starts_with
from lakeweir.ingest.readers.chunk import Chunk
from lakeweir.ingest.readers.parquet import read_parquet
from lakeweir.ingest.readers.summaries import without_summaries


def _read(file: File) -> Iterator[Chunk]:
    return without_summaries(read_parquet(file.copy, file.entity, file.growth), file.entity)


FORMAT = Format(
    name="Parquet",
    endings=(".parquet",),
    signature=starts_with(b"PAR1\x15"),
    read=_read,
    has_typed_numbers=True,
    most_in_a_function=150 * 2**20,
)
