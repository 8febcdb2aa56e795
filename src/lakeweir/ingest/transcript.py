"""A transcript takes the place of an original that held erased values.

It is a zip of the file's rows as they were read, in Parquet, with the reader's notes on them. So
one mechanism serves every format, and nothing survives in a part of the file that no reader saw.
"""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from typing import Any, BinaryIO

import pyarrow.parquet as pq
from pydantic import create_model

from lakeweir.core.records import Value
from lakeweir.ingest.readers import Chunk, UnreadableError

_NOTED: dict[str, Any] = {f.name: (f.type, ...) for f in fields(Chunk) if f.name != "rows"}
Notes: Any = create_model("Notes", __base__=Value, **_NOTED)
"""Everything in a `Chunk` but its rows."""


def notes_of(chunk: Chunk) -> Any:
    return Notes(**{name: getattr(chunk, name) for name in _NOTED})


def write_transcript(chunks: Iterable[Chunk], file: BinaryIO, scrub: Callable[[str], str]) -> None:
    """Write the chunks. `scrub` takes erased values out of their notes, which are JSON."""
    with zipfile.ZipFile(file, "w") as archive:
        for number, chunk in enumerate(chunks, start=1):
            pq.write_table(chunk.rows, rows := io.BytesIO(), compression="zstd")
            archive.writestr(zipfile.ZipInfo(f"{number:06}.parquet"), rows.getvalue())
            notes = scrub(notes_of(chunk).model_dump_json())
            archive.writestr(zipfile.ZipInfo(f"{number:06}.json"), notes)


def read_transcript(source: BinaryIO, nulls: Iterable[str]) -> Iterator[Chunk]:
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(source, copy)
        try:
            with zipfile.ZipFile(copy) as archive:
                names = archive.namelist()
                for rows, notes in zip(names[::2], names[1::2], strict=True):
                    table = pq.ParquetFile(io.BytesIO(archive.read(rows))).read()
                    noted = Notes.model_validate_json(archive.read(notes))
                    yield Chunk(table, **dict(noted)).with_nulls([*nulls])
        except zipfile.BadZipFile as error:
            raise UnreadableError("is a damaged transcript") from error
