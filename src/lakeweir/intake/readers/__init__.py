"""Every format is read as a stream of all-text chunks."""

import gzip
import io
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import BinaryIO, cast

from lakeweir.intake.endings import JSON
from lakeweir.intake.readers.bounds import bounded
from lakeweir.intake.readers.chunk import Chunk, UnreadableError
from lakeweir.intake.readers.delimited import read_delimited
from lakeweir.intake.readers.growth import Growth, Sent, Unpacked
from lakeweir.intake.readers.json_lines import read_json
from lakeweir.intake.readers.parquet import read_parquet
from lakeweir.intake.readers.summaries import without_summaries
from lakeweir.intake.readers.workbook import read_workbook
from lakeweir.project.rules import Entity

__all__ = ["Chunk", "UnreadableError", "read_chunks"]

_UNSUPPORTED = (
    *(".xls", ".xlsb", ".ods", ".numbers", ".pdf", ".doc", ".docx", ".htm", ".html", ".xml"),
    *(".zip", ".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".zst"),
    *(".avro", ".orc", ".feather", ".sqlite", ".ofx", ".qfx", ".qif", ".mt940"),
)


def read_chunks(stream: BinaryIO, name: str, entity: Entity) -> Iterator[Chunk]:
    """Read a file front to back, once. Its name tells the format; any other ending is CSV."""
    growth = Growth()
    sent = cast(BinaryIO, Sent(stream, growth))
    for chunk in bounded(_read_format(sent, name, entity, growth), growth):
        yield chunk.with_nulls(entity.file.nulls)


def _read_format(stream: BinaryIO, name: str, entity: Entity, growth: Growth) -> Iterator[Chunk]:
    suffix = PurePosixPath(name).suffix.lower()
    try:
        if suffix == ".gz":
            unpacked = io.BufferedReader(Unpacked(stream, growth), 2**20)
            yield from _read_format(unpacked, name[:-3], entity, growth)
        elif suffix in (".xlsx", ".xlsm", ".parquet"):
            # These keep their index at the end, so they are read from a private copy.
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(stream, copy)
                copy.flush()  # Here, where a full disk is not taken for a damaged file.
                file = cast(BinaryIO, copy)
                if suffix == ".parquet":
                    yield from without_summaries(read_parquet(file, entity, growth), entity)
                else:
                    yield from read_workbook(file, entity, growth)
        elif suffix in JSON:
            yield from without_summaries(read_json(stream, entity), entity)
        elif suffix in _UNSUPPORTED:
            raise UnreadableError(
                f"is a {suffix} file, which is not read; send CSV, xlsx, JSON or Parquet"
            )
        else:
            yield from read_delimited(stream, entity, growth)
    except UnicodeError as error:
        raise UnreadableError(
            f"is not {entity.file.encoding} text; set file.encoding to the encoding that it was "
            "saved in, such as cp1252 or utf-16"
        ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UnreadableError(f"is not a whole gzip file ({error})") from error
