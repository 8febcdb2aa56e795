"""A file of any other format, unpacked on the way."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator

from lakeweir.ingest.formats import read_file
from lakeweir.ingest.formats._format import File, Format, starts_with
from lakeweir.ingest.readers.chunk import Chunk, UnreadableError
from lakeweir.ingest.readers.growth import Unpacked


def _unpack(file: File) -> Iterator[File]:
    unpacked = io.BufferedReader(Unpacked(file.stream, file.growth), 2**20)
    yield file.holding(re.sub(r"(?i)\.gz$", "", file.name), unpacked)


def _read(file: File) -> Iterator[Chunk]:
    try:
        yield from read_file(next(_unpack(file)))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UnreadableError(f"is not a whole gzip file ({error})") from error


FORMAT = Format(
    name="gzip", endings=(".gz",), signature=starts_with(b"\x1f\x8b"), read=_read, unpack=_unpack
)
